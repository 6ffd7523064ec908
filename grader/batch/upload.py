"""Between a batch and the LMS's gradebook: whose row is whose, and the file to import."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from grader.batch.loading import Batch
from grader.batch.records import Student
from grader.batch.store import UPLOAD
from grader.gradebook import Gradebook, StudentGrade, fill_gradebook, match_students
from grader.gradebook.records import Entry
from grader.report.pages.overview import StudentRow
from grader.storage import write_atomically
from grader.wording import count


class UploadOptions(NamedTuple):
    gradebook: Gradebook
    overwrite: bool
    zero_missing: bool


def entries_of(students: Mapping[str, Student], gradebook: Gradebook) -> Iterator[tuple[Student, Entry]]:
    """The students whose row in the export is certain, each with that row."""
    grades = [StudentGrade(each.id, each.name, each.aliases, None, True) for each in students.values()]
    for position, pair in match_students(gradebook.entries, grades).pairs.items():
        yield students[pair.grade.student_id], gradebook.entries[position]


def write_upload(batch: Batch, rows: list[StudentRow], max_scores: dict[str, int], options: UploadOptions) -> list[str]:
    """Uploads the sum of the exercises in `max_scores`. Returns what the instructor should know before importing it."""
    gradebook, max_total = options.gradebook, sum(max_scores.values())
    grades = []
    for row in rows:
        student, marks = batch.students[row.student_id], [row.marks[id] for id in max_scores]
        handed_in = any(student.entries[id].attempts or student.entries[id].decision for id in max_scores)
        fraction = sum(mark.score or 0 for mark in marks) / max_total if all(mark.final for mark in marks) else None
        grades.append(StudentGrade(student.id, student.name, student.aliases, fraction, handed_in or fraction is None))
    upload = fill_gradebook(gradebook, grades, overwrite=options.overwrite, zero_missing=options.zero_missing)
    path = batch.store.folder / UPLOAD
    write_atomically(path, upload.content)
    scale = f"{' + '.join(max_scores)}, scaled from {max_total} to {gradebook.maximum:g}"
    return [
        f"{path}: {count(upload.written, 'score')} ({scale}) to import into {gradebook.lms}.",
        *(
            f"  left out: {each.student}: {each.reason}{f' ({each.detail})' if each.detail else ''}"
            for each in upload.left_out
        ),
        *(f"  matched by name alone: {student}" for student in upload.matched_by_name),
    ]
