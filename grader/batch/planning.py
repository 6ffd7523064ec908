"""Which course a run uses, and which of its exercises count."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

from grader.batch.loading import Batch
from grader.batch.records import Assignment, Term
from grader.batch.store import CHANGES
from grader.batch.survey import Survey
from grader.batch.worker import ExerciseBundle
from grader.course.course import Course, in_natural_order
from grader.course.exercise import Exercise
from grader.errors import UsageError
from grader.grading.scenario import new_seed
from grader.intake import Wanted, stub_key, wanted_for
from grader.report.text import harmless
from grader.submission.courses import describe_course, is_bundled, refuse_inside_another_course
from grader.suggestions import did_you_mean


class UnclearExercises(UsageError):
    pass


class CourseInUse(NamedTuple):
    exercises: dict[str, Exercise]
    wanted: list[Wanted]
    description: str
    named: Course | None  # the one that --course gave in this run
    asked: list[str]  # by --exercise
    dropped: list[str]  # by --drop


class Choice(NamedTuple):
    taken: list[str]  # the exercises that this run takes in
    left_out: list[str]  # those that staff have now decided against
    passed_over: list[str]  # all that were worked on in the download and are not taken in
    unconfirmed: list[str]  # those that the first release took in, and that few students worked on


class Plan(NamedTuple):
    term: Term  # as it will be stored
    exercises: dict[str, Exercise]  # all that count
    taken: list[str]
    notes: list[str]

    @property
    def max_scores(self) -> dict[str, float]:
        return {id: exercise.max_score for id, exercise in self.exercises.items()}

    @property
    def bundles(self) -> dict[str, ExerciseBundle]:
        return {id: ExerciseBundle(e.files, e.digest, self.term.exercises[id].seed) for id, e in self.exercises.items()}


def choose_course(
    batch: Batch, folder: Path | None, around: Sequence[Path], asked: Sequence[str], dropped: Sequence[str]
) -> CourseInUse:
    """`around` are the other paths of the command. If one lies in a course, that course is probably meant."""
    term, course = batch.term, Course(folder)
    known = term.exercises | term.dropped  # work on a dropped exercise must still be recognised
    if term.named_course and folder is None:
        # Leaving out --course must not undo a fixed test, so the folder's own copies are used.
        exercises = [batch.store.trusted_exercise(id, known[id].exercise_hash) for id in in_natural_order(known)]
        origin = f" from {term.course}" if term.course else ""
        description = f"Course: the copy{origin} that this folder last had. Add --course to take in changes to it."
    else:
        if folder is None:
            refuse_inside_another_course(*around)
        exercises, description = course.exercises(), describe_course(course)
    ids = [exercise.id for exercise in exercises]
    for id in (*asked, *(id for id in dropped if id not in (*known, *term.left_out))):
        if id not in ids:
            raise UsageError(f"There is no exercise {id}.{did_you_mean(id, ids)} {description}")
    wanted = wanted_for(exercises, term.stubs, {*asked, *term.exercises})
    by_id = {exercise.id: exercise for exercise in exercises}
    return CourseInUse(by_id, wanted, description, course if folder else None, list(dict.fromkeys(asked)), [*dropped])


def choose_exercises(term: Term, course: CourseInUse, found: Survey, uploading: bool) -> Choice:
    """An exercise counts if staff named it, or if most of the class worked on it. Staff are asked about the rest."""
    kept = {id: each for id, each in term.exercises.items() if id not in course.dropped}
    decided = {*term.exercises, *term.dropped, *term.left_out, *course.dropped}
    new = [id for id in course.exercises if id in found.in_download and id not in decided and not found.is_rare(id)]
    uncommon = {id: each.chosen_by for id, each in kept.items() if len(kept) > 1 and not found.is_common(id)}
    unconfirmed = [id for id, chosen_by in uncommon.items() if not chosen_by and id not in course.asked]
    if course.asked:
        chosen = set(course.asked)
    else:
        chosen = {*kept, *new}
        staff_choose = any(each.chosen_by != "class" for each in kept.values())
        unclear = [id for id in new if staff_choose or not found.is_common(id)]
        # The first release did not record who chose an exercise. Its totals stand, but they are not uploaded unasked.
        unclear += unconfirmed if uploading else []
        unclear += [id for id, chosen_by in uncommon.items() if chosen_by == "class"]
        if unclear and len(chosen) > 1:
            raise UnclearExercises(_question(in_natural_order(chosen), in_natural_order(unclear), found))
    return Choice(
        taken=[id for id in course.exercises if id in chosen],
        left_out=[id for id in (*new, *course.dropped) if id not in chosen and id not in term.exercises],
        passed_over=[id for id in course.exercises if id in found.in_download and id not in chosen],
        unconfirmed=unconfirmed,
    )


def plan_run(batch: Batch, course: CourseInUse, choice: Choice) -> Plan:
    term, notes = deepcopy(batch.term), []
    if course.named:
        term.named_course, term.course = True, harmless(str(course.named.folder))
    for exercise in course.exercises.values():
        for name, content in exercise.stub_files.items():
            if content not in (versions := term.stubs.setdefault(stub_key(exercise, name), [])):
                versions.append(content)
    for id in course.dropped:  # their submissions and verdicts stay, and --exercise brings them back
        if id in term.exercises:
            term.dropped[id] = term.exercises.pop(id)
    term.left_out = sorted({*term.left_out, *choice.left_out} - set(choice.taken))
    if not choice.taken and not term.exercises:
        raise UsageError(
            f"Nobody in this download has worked on an exercise that counts. {course.description} "
            "See what was found with --dry-run, or name an exercise with --exercise."
        )
    for id in choice.taken:
        exercise = course.exercises[id]
        exercise.require_all_checks()
        if not batch.store.course_of(exercise.digest).exists():
            from grader.grading.suite import check_suite

            check_suite(exercise)
        first = Assignment(exercise.digest, new_seed(), chosen_by="class")
        assignment = term.exercises[id] = term.exercises.get(id) or term.dropped.pop(id, first)
        if id in course.asked:
            assignment.chosen_by = "staff"
        if assignment.exercise_hash != exercise.digest:
            # The bundled exercises change when grade is upgraded, which is not a decision of the staff.
            by_staff = course.named is not None and not is_bundled(course.named)
            assignment.exercise_hash, assignment.revision = exercise.digest, assignment.revision + by_staff
            notes.append(f"{id} has changed since the last run; {CHANGES} lists the scores that moved.")
    for id in choice.unconfirmed:
        notes.append(f"The totals include {id}, which few worked on. Confirm it with --exercise, or use --drop {id}.")
    if choice.passed_over:
        notes.append(f"Also worked on, but not graded in this run: {', '.join(choice.passed_over)}.")
    # A folder keeps every exercise that it has had, so that a later run never takes away a score.
    exercises = {
        id: course.exercises[id] if id in choice.taken else batch.store.trusted_exercise(id, each.exercise_hash)
        for id, each in term.exercises.items()
    }
    return Plan(term, {id: exercises[id] for id in in_natural_order(exercises)}, choice.taken, notes)


def _question(possible: list[str], unclear: list[str], found: Survey) -> str:
    shares = ", ".join(f"{len(found.workers[id])} on {id}" for id in possible)
    return (
        f"It is not clear whether to count {', '.join(unclear)}. Of {found.active} students, this many worked on "
        f"each exercise: {shares}. Name all that count, as in `{' '.join(f'--exercise {id}' for id in possible)}`, "
        f"or leave one out, as in `--drop {unclear[-1]}`. The folder remembers your answer."
    )
