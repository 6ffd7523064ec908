"""The file to import into the LMS."""

from grader.batch.batch import Batch
from grader.batch.store import UPLOAD
from grader.gradebook import Gradebook, StudentGrade, fill_gradebook
from grader.report.pages.overview import StudentRow
from grader.storage import write_atomically
from grader.wording import count


def write_upload(
    batch: Batch,
    rows: list[StudentRow],
    exercises: list[str],
    gradebook: Gradebook,
    overwrite: bool,
    zero_missing: bool,
) -> list[str]:
    """Returns what the instructor should know before importing it."""
    most = sum(batch.exercises[id].max_score for id in exercises)
    grades = []
    for row in rows:
        student = batch.students[row.student_id]
        entries = [student.entries[id] for id in exercises if id in student.entries]
        handed_in = any(history.attempts or history.decision for history in entries)
        unresolved = not batch.unresolved[student.id].isdisjoint(exercises)
        fraction = None if unresolved else sum(row.marks[id].score or 0 for id in exercises) / most
        grades.append(StudentGrade(student.id, student.name, student.aliases, fraction, handed_in))
    upload = fill_gradebook(gradebook, grades, overwrite=overwrite, zero_missing=zero_missing)
    path = batch.store.folder / UPLOAD
    write_atomically(path, upload.content)
    scale = f"{' + '.join(exercises)}, scaled from {most} to {gradebook.maximum:g}"
    return [
        f"{path}: {count(upload.written, 'score')} ({scale}) to import into {gradebook.lms}.",
        *(
            f"  left out: {each.student}: {each.reason}{f' ({each.detail})' if each.detail else ''}"
            for each in upload.left_out
        ),
        *(f"  matched by name alone: {student}" for student in upload.matched_by_name),
    ]
