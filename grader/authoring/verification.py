"""Proving exercises: each stub and solution is graded as a student's would be, and held to the rules."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import NamedTuple

from grader.authoring import rules
from grader.authoring.edition import RECORD, released_files
from grader.authoring.lesson_points import lesson_states_the_points
from grader.authoring.mutation_testing import MutationTest
from grader.authoring.solutions import SOLUTIONS, Problem, read_solutions
from grader.batch import worker
from grader.course.course import Course
from grader.course.exercise import DRIVER, LESSON, MANIFEST, SECRET_SUITE, Exercise
from grader.errors import CourseError, GradeError, UsageError
from grader.grading.session import Session
from grader.grading.suite import check_suite
from grader.result import Result, SandboxKind
from grader.sandbox.choice import plan_sandbox
from grader.storage import write_tree
from grader.submission.files import Submission
from grader.submission.project import stub_submission
from grader.wording import Announce

SEEDS = ("first", "second", "third")  # fixed, so that a run can be repeated


class Proof(NamedTuple):
    subject: str
    problems: list[Problem]
    summary: str = ""
    broken: bool = False  # a manifest or a suite cannot be used, so the rules were not tried


def verify(
    course: Course,
    ids: Sequence[str],
    sandbox: SandboxKind | None,
    executor: Executor,
    announce: Announce,
    mutants: bool = False,
) -> Iterator[Proof]:
    """No `ids` means the whole course. Everything is queued first, so that no worker idles between exercises."""
    solutions = course.folder / SOLUTIONS
    if (course.folder / RECORD).exists():
        raise UsageError(f"{course.folder} is a students' edition. Verify the course that it was released from.")
    if not solutions.is_dir():
        raise UsageError(
            f"{course.folder} has no {SOLUTIONS}/, so there is nothing to prove it with. Give --course a folder "
            f"with {SOLUTIONS}/NAME/right-*.py and wrong-*.py, such as `grade new NAME --course DIR` makes."
        )
    verifications: dict[str, _Verification | CourseError] = {}
    for id in dict.fromkeys(ids or course.ids):
        try:
            verifications[id] = _Verification(course.exercise(id), solutions / id, sandbox, executor, announce, mutants)
        except CourseError as error:
            verifications[id] = error
    for id, queued in verifications.items():
        try:
            yield queued.proof() if isinstance(queued, _Verification) else _broken(course, id, queued)
        except CourseError as error:
            yield _broken(course, id, error)
    if not ids:
        yield from _solutions_without_exercise(course)


def _broken(course: Course, id: str, error: CourseError) -> Proof:
    return Proof(id, [Problem(course.exercises_folder / id, str(error))], broken=True)


def _solutions_without_exercise(course: Course) -> Iterator[Proof]:
    for folder in sorted((course.folder / SOLUTIONS).glob("*/")):
        if folder.name not in course.ids and any(folder.rglob("*.py")):
            text = f"There is no exercises/{folder.name}/{MANIFEST} for these solutions. Add it, or rename the folder."
            yield Proof(folder.name, [Problem(folder, text)])


class _Verification:
    """The gradings of one exercise, queued."""

    def __init__(
        self,
        exercise: Exercise,
        folder: Path,
        sandbox: SandboxKind | None,
        executor: Executor,
        announce: Announce,
        mutants: bool,
    ) -> None:
        check_suite(exercise)
        self._exercise, self._folder, self._executor = exercise, folder, executor
        self._solutions = solutions = read_solutions(folder, exercise)
        # A course is trusted, since its suites run on this machine anyway.
        self._plan = plan_sandbox(sandbox, [exercise], announce, own_work=True)
        stub = stub_submission(exercise)
        if sandbox is None:  # workers cannot fall back, so a container that does not start must show here
            with self._plan.open(announce) as opened:
                Session(opened, exercise, stub, False).wait_until_loaded()
        self._stub = self._queue(exercise, stub)
        self._references = {
            path: [self._queue(exercise, answer, seed) for seed in SEEDS]
            for path, answer in solutions.references.items()
        }
        self._wrong = {path: self._queue(exercise, answer) for path, (answer, _) in solutions.wrong.items()}
        self._in_edition: dict[Path, Callable[[], Result]] = {}
        released = released_files(exercise)
        driver_differs = exercise.files.get(DRIVER) != released.get(DRIVER)
        # A check may need a file, or a part of the driver, that is left out.
        if exercise.files.keys() - {SECRET_SUITE} != released.keys() or driver_differs:
            with tempfile.TemporaryDirectory() as scratch:
                write_tree(Path(scratch, exercise.id), released)
                edition = Exercise(Path(scratch, exercise.id))
            self._in_edition = {
                path: self._queue(edition, answer) for path, answer in list(solutions.references.items())[:1]
            }
        self._mutants = None
        if mutants:
            self._mutants = MutationTest(exercise, folder, solutions.references, self._job(exercise, {}), executor)

    def proof(self) -> Proof:
        exercise, stub = self._exercise, self._stub()
        references = {path: [result() for result in results] for path, results in self._references.items()}
        wrong = {path: result() for path, result in self._wrong.items()}
        problems = list(self._solutions.problems)

        def report(path: Path, rule: Iterator[str]) -> None:
            problems.extend(Problem(path, text) for text in rule)

        report(exercise.folder / MANIFEST, rules.manifest_repeats_no_key(exercise.files[MANIFEST]))
        report(exercise.folder / LESSON, lesson_states_the_points(exercise))
        report(exercise.folder / exercise.manifest.file, rules.stub_scores_nothing(stub))
        for path, results in references.items():
            report(path, rules.reference_gets_full_marks(results))
            report(path, rules.reference_has_a_margin(results))
        for path, result in self._in_edition.items():
            try:
                if references[path][0].full_marks:
                    report(path, rules.reference_passes_the_edition(result()))
            except CourseError as error:
                text = f"The students' edition lacks a file that its suite needs. List it in `provides`. {error}"
                problems.append(Problem(exercise.folder / MANIFEST, text))
        for path, (_, expected) in self._solutions.wrong.items():
            if expected:
                report(path, rules.wrong_answer_gets_its_finding(wrong[path], expected))
        report(self._folder, rules.every_check_catches_something(exercise.manifest.checks, list(wrong.values())))

        notes = dict.fromkeys(note for results in references.values() for result in results for note in result.notes)
        counts = f"the stub, {len(references)} right on {len(SEEDS)} seeds and {len(wrong)} wrong ({self._plan.kind})."
        if self._mutants:
            sound = [path for path, results in references.items() if results[0].full_marks]
            tally, found = self._mutants.outcome(sound)
            counts, problems = f"{counts} {tally}", problems + found
        return Proof(exercise.id, problems, " ".join(filter(None, [counts, self._plan.note, *notes])))

    def _job(self, exercise: Exercise, answers: dict[str, Submission], seed: str = SEEDS[0]) -> worker.Job:
        bundles = {exercise.id: worker.ExerciseBundle(exercise.files, exercise.digest, seed)}
        return worker.Job(self._plan.kind, bundles, worker.environment_of(self._plan), answers, reveal_secrets=True)

    def _queue(self, exercise: Exercise, answer: Submission, seed: str = SEEDS[0]) -> Callable[[], Result]:
        """Returns a function that waits for the result."""
        job = self._job(exercise, {exercise.id: answer}, seed)
        future: Future[worker.Outcomes] = self._executor.submit(worker.grade_student, job)

        def result() -> Result:
            outcome = future.result()[exercise.id]
            if isinstance(outcome, GradeError):
                raise type(outcome)(f"While grading {answer.name}: {outcome}")
            return outcome.result

        return result
