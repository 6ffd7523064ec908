"""Who the gradebook exports have listed. The folder remembers it, so that a run without one knows the same people."""

from collections.abc import Iterable, Sequence

from grader.batch.records import Enrolment, Roster, Student
from grader.gradebook import Gradebook, StudentGrade, match_students
from grader.gradebook.formats import MOODLE_WORKSHEET
from grader.gradebook.records import Entry


def updated_roster(roster: Roster, gradebook: Gradebook) -> Roster:
    """An export may show only part of the class, so the students that it leaves out are kept."""
    if roster.lms == MOODLE_WORKSHEET.lms != gradebook.lms:
        return roster  # no other export has the participants' numbers and groups
    rows = [Enrolment(each.name, each.ids, each.group, each.extension) for each in gradebook.entries if each.ids]
    ids = {id for row in rows for id in row.ids.items()}
    # Moodle numbers its participants afresh for each assignment, so a namesake came from a wrong worksheet.
    names = {row.name for row in rows if row.name}
    kept = [row for row in roster.rows if ids.isdisjoint(row.ids.items()) and row.name not in names]
    same_kind = roster.lms == gradebook.lms and _has_groups(kept) == _has_groups(rows)
    return Roster(gradebook.lms, [*(kept if same_kind else []), *rows])


def rows_of(students: Iterable[Student], roster: Roster) -> dict[str, int]:
    """By student, the position of their row, where that is certain."""
    entries = [Entry(0, row.name, row.ids, (), {}, "", False, "", "", group=row.group) for row in roster.rows]
    grades = [StudentGrade(each.id, each.name, each.aliases, None, True) for each in students]
    pairs = match_students(entries, grades).pairs if entries else {}
    return {pair.grade.student_id: position for position, pair in pairs.items()}


def _has_groups(rows: Sequence[Enrolment]) -> bool:
    return any(row.group is not None for row in rows)
