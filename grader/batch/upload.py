"""Between a batch and the LMS's gradebook: whose row is whose, and the file to import."""

from collections.abc import Mapping
from typing import NamedTuple

from grader.batch.marks import MarkLine
from grader.batch.merging import mark_lateness
from grader.batch.people import People, Person
from grader.batch.records import Student, StudentResult, points_of
from grader.batch.store import UPLOAD, Store
from grader.batch.totals import total_of
from grader.gradebook import Gradebook, Reason, StudentGrade, fill_gradebook, match_students
from grader.intake.names import listed
from grader.storage import write_atomically
from grader.wording import count

MAX_CHECKS_NAMED = 3
MAX_UNRESOLVED_NAMED = 20  # the overview has them all


class UploadOptions(NamedTuple):
    gradebook: Gradebook
    overwrite: bool
    zero_missing: bool


def take_lateness(students: Mapping[str, Student], people: People, gradebook: Gradebook) -> None:
    """A group's hand-in is late if it is late for each member."""
    pairs = match_students(gradebook.entries, [_grade(person) for person in people.persons.values()]).pairs
    entries = {pair.grade.student_id: gradebook.entries[position] for position, pair in pairs.items()}
    for id, entry in entries.items():
        mark_lateness(students[id], entry.late, entry.modified)
    for group in people.groups.values():
        rows = (entries[id] for id in group.members if id in entries)
        if own := [row for row in rows if row.group == group.name and row.late is not None]:
            for id in group.named_after:
                mark_lateness(students[id], all(row.late for row in own), own[0].modified)


def refuse_marks_of_no_column(marks: Mapping[str, list[MarkLine]], exercises: list[str]) -> None:
    """Points for a whole hand-in would be counted again in each column that takes a part of it."""
    for line in (line for lines in marks.values() for line in lines if line.mark.points and not line.exercise):
        with line.source.checked():
            raise ValueError(f"the gradebook's column takes only {', '.join(exercises)}, so name the points' exercise")


class Upload:
    """Takes one student at a time. The column gets the sum of `exercises`."""

    def __init__(self, options: UploadOptions, exercises: Mapping[str, float]) -> None:
        self._options, self._exercises = options, exercises
        self._grades: list[StudentGrade] = []
        self._penalised = 0
        self._scores_in_group: dict[str, set[float | None]] = {}

    def add(self, person: Person, result: StudentResult) -> None:
        grades = [result.exercises[id] for id in self._exercises]
        fraction = None
        if not result.marks_in_doubt and all(grade.status in ("graded", "missing") for grade in grades):
            fraction = (total_of(grades, result.marks) or 0) / sum(self._exercises.values())
            self._penalised += any(grade.penalty for grade in grades)
        handed_in = fraction is None or any(grade.status == "graded" for grade in grades)
        summary = _summary(result) if result.status == "graded" else ""
        self._grades.append(_grade(person, fraction, handed_in, summary))
        if person.group:
            self._scores_in_group.setdefault(person.group, set()).add(fraction)

    def write(self, store: Store) -> tuple[list[str], list[str]]:
        """Returns what the file holds, and the steps to take with it."""
        gradebook, overwrite, zero_missing = self._options
        upload = fill_gradebook(gradebook, self._grades, overwrite=overwrite, zero_missing=zero_missing)
        path = store.folder / UPLOAD
        write_atomically(path, upload.content)
        scale = f"{' + '.join(self._exercises)}, scaled from {sum(self._exercises.values()):g} to {gradebook.maximum:g}"
        unresolved = [each for each in upload.left_out if each.reason is Reason.UNRESOLVED]
        unnamed = set(unresolved[MAX_UNRESOLVED_NAMED:])
        about = [
            f"{path}: {count(upload.written, 'score')} ({scale}) to import into {gradebook.lms}.",
            *(
                f"  left out: {each.student}: {each.reason}{f' ({each.detail})' if each.detail else ''}"
                for each in upload.left_out
                if each not in unnamed
            ),
            *([f"  left out: {len(unnamed)} more who are unresolved"] if unnamed else []),
            *(f"  matched by name alone: {student}" for student in upload.matched_by_name),
            *(f"  cut to the maximum, which is all that the import takes: {student}" for student in upload.capped),
        ]
        menu = {"Canvas": "In Grades, choose Import", "Moodle": 'In the assignment, choose "Upload grading worksheet"'}
        step = f"{menu.get(gradebook.lms, 'Open the gradebook import')}, and give it {path}."
        return about, [*self._preparations(), step] if upload.written else []

    def _preparations(self) -> list[str]:
        lms, steps = self._options.gradebook.lms, []
        if self._penalised:
            steps.append(
                f"Check that {lms} has no late penalty of its own here, or it deducts a second time: one is already "
                f"in the scores of {count(self._penalised, 'student')}. To leave it to {lms}, add --late-penalty 0."
            )
        if lms == "Canvas" and (uneven := [name for name, scores in self._scores_in_group.items() if len(scores) > 1]):
            steps.append(
                'If this is a group assignment, tick "Assign Grades to Each Student Individually" in its settings. '
                f"Otherwise Canvas gives one member's score to all, and the members differ in: {listed(uneven)}."
            )
        return steps


def _grade(person: Person, fraction: float | None = None, handed_in: bool = True, summary: str = "") -> StudentGrade:
    return StudentGrade(person.id, person.name, person.aliases, fraction, handed_in, summary, bool(person.group))


def _summary(result: StudentResult) -> str:
    parts = [f"{result.total:g} of {result.max_total:g} points."]
    for id, grade in result.exercises.items():
        failed = [check.title for check in grade.verdict.result.checks if not check.passed] if grade.verdict else []
        more = f"; and {len(failed) - MAX_CHECKS_NAMED} more" if len(failed) > MAX_CHECKS_NAMED else ""
        not_passed = f" (not passed: {'; '.join(failed[:MAX_CHECKS_NAMED])}{more})" if failed else ""
        parts.append(f"{id}: {grade.score:g} of {grade.max_score:g} for the checks{not_passed}.")
    if marks := result.all_marks:
        parts.append(f"Staff marks: {points_of(marks):+g}." if points_of(marks) else "Staff have left comments.")
    if result.penalty:
        parts.append(f"Late: {-result.penalty:g}.")
    return " ".join(parts)
