"""Grading the mutants of an exercise's references. One that keeps full marks shows a hole in the suite."""

import textwrap
from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future
from pathlib import Path

from grader.authoring.equivalents import EQUIVALENTS, entries_to_paste, read_equivalents
from grader.authoring.mutants import Mutant, mutants_of
from grader.authoring.solutions import Problem
from grader.batch import worker
from grader.course.exercise import Exercise
from grader.errors import CourseError, GradeError
from grader.grading.session import Session
from grader.grading.verdict import first_failed_check
from grader.submission.files import Submission
from grader.suggestions import did_you_mean
from grader.wording import count

MUTANTS_PER_SANDBOX = 6  # enough to pay for its start, and few enough to keep every worker busy

# The id of the check that caught it, what stopped the grading, or None for full marks.
MutantResult = str | GradeError | None


class MutationTest:
    """The gradings of one exercise's mutants, queued."""

    def __init__(
        self,
        exercise: Exercise,
        folder: Path,
        references: Mapping[Path, Submission],
        job: worker.Job,
        executor: Executor,
    ) -> None:
        self._marks_file, self._references = folder / EQUIVALENTS, references
        self._marks = read_equivalents(self._marks_file)
        self._mutants = [
            (path, mutant)
            for path, reference in references.items()
            for mutant in mutants_of(reference, given=_given_files(exercise, reference))
        ]
        answers = [mutant.answer for _, mutant in self._mutants]
        self._results: list[Future[list[MutantResult]]] = [
            executor.submit(grade_mutants, job, answers[start : start + MUTANTS_PER_SANDBOX])
            for start in range(0, len(answers), MUTANTS_PER_SANDBOX)
        ]

    def outcome(self, sound: Collection[Path]) -> tuple[str, list[Problem]]:
        """A tally, and the problems. Only the mutants of `sound` references, which have full marks, show anything."""
        marked = {(mark.reference, mark.mutant) for mark in self._marks}
        results = (result for future in self._results for result in future.result())
        problems, unexplained = list(self._faulty_marks()), []
        caught = equivalent = total = 0
        for (path, mutant), result in zip(self._mutants, results, strict=True):
            if path not in sound:
                continue
            key, total, caught = (path.name, mutant.name), total + 1, caught + isinstance(result, str)
            if isinstance(result, CourseError):
                problems.append(_shown(path, mutant, f"breaks the suite, so such an answer gets no score. {result}"))
            elif isinstance(result, GradeError):
                raise type(result)(f"While grading the mutant {mutant.name} of {path.name}: {result}")
            elif result and key in marked:
                text = f"is marked in {EQUIVALENTS}, but fails {result}. Delete the mark, or fix the check."
                problems.append(_shown(path, mutant, text))
            elif key in marked:
                equivalent += 1
            elif not result:
                problems.append(_shown(path, mutant, "keeps full marks."))
                unexplained.append(key)
        if unexplained:
            text = "Add a check that catches each mutant above. If one is still right, add its entry here and say why:"
            problems.append(Problem(self._marks_file, f"{text}\n\n{entries_to_paste(unexplained)}\n"))
        rest = f", and {equivalent} marked as equivalent" if equivalent else ""
        return f"{caught} of {count(total, 'mutant')} caught{rest}.", problems

    def _faulty_marks(self) -> Iterator[Problem]:
        names: dict[str, list[str]] = {path.name: [] for path in self._references}
        for path, mutant in self._mutants:
            names[path.name].append(mutant.name)
        for mark in self._marks:
            if mark.reference not in names:
                guess = did_you_mean(mark.reference, names)
                text = f"There is no reference {mark.reference}.{guess} Fix or delete its marks."
            elif mark.mutant not in names[mark.reference]:
                text = f'{mark.reference} has no mutant "{mark.mutant}" any more. Delete that mark.'
            elif not (mark.reason or "").strip():
                text = f'The mark for "{mark.mutant}" of {mark.reference} has no `reason`. Say why it is still right.'
            else:
                continue
            yield Problem(self._marks_file, text)


def grade_mutants(job: worker.Job, answers: Sequence[Submission]) -> list[MutantResult]:
    """Runs in a worker. A course is trusted, so its mutants share a sandbox, until an error leaves that in doubt."""
    ((id, bundle),) = job.bundles.items()
    exercise, waiting, results = worker.exercise_from(id, bundle), deque(answers), list[MutantResult]()
    while waiting:
        with worker.open_sandbox(job) as sandbox:
            try:
                while waiting:
                    session = Session(sandbox, exercise, waiting.popleft(), real_time=False)
                    results.append(first_failed_check(session, bundle.seed))
            except GradeError as error:
                results.append(error)
    return results


def _given_files(exercise: Exercise, reference: Submission) -> set[str]:
    """The provided files, and those of the stub that the reference leaves as they are."""
    untouched = (name for name, content in exercise.stub_files.items() if reference.files.get(name) == content)
    return {*exercise.provided_files, *untouched}


def _shown(reference: Path, mutant: Mutant, text: str) -> Problem:
    diff = textwrap.indent(mutant.diff, "    ")
    return Problem(reference, f'The mutant at line {mutant.line}, "{mutant.name}", {text}\n{diff}')
