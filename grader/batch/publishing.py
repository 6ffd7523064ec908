"""The files that staff and students read. All are written again from the store, so any may be deleted."""

from datetime import UTC, datetime
from itertools import pairwise

from grader.batch.marks import full_marks
from grader.batch.records import ExerciseGrade, StaffMark, Student, StudentResult, Term, points_of
from grader.batch.store import (
    CHANGES,
    FEEDBACK,
    GRADES,
    INDEX,
    OUTDATED_UPLOAD,
    UPLOAD,
    Store,
    as_json,
    file_stem,
)
from grader.course.exercise import Exercise
from grader.points import as_points
from grader.report.pages.feedback import Comment, Section, feedback_page
from grader.report.pages.overview import Copies, ExerciseColumn, Mark, StudentRow, overview_page
from grader.report.text import one_line
from grader.result import Result
from grader.spreadsheet import excel_csv
from grader.storage import fingerprint, write_atomically
from grader.wording import count

MAX_NOTE_LENGTH = 4000  # a cell of Excel holds 32,767 characters
Cells = list[str | float | None]


class Publisher:
    """Takes one student at a time, and keeps only their row."""

    def __init__(self, store: Store, exercises: dict[str, Exercise]) -> None:
        self._store, self._exercises = store, exercises
        self.rows: list[StudentRow] = []
        self._changes: list[Cells] = []
        self._held = 0

    def add(self, student: Student, result: StudentResult) -> None:
        self._write_result(student.id, as_json(result))
        sections = [self._section(id, grade) for id, grade in result.exercises.items()]
        page = feedback_page(result.name, sections, _comments(result.marks), result.group)
        write_atomically(self._store.page(student.id), page.encode())
        self._changes += self._changes_of(student, result.name)
        self._held += sum(grade.held for grade in result.exercises.values())
        self.rows.append(
            StudentRow(
                student_id=student.id,
                name=result.name,
                status=result.status,
                note=one_line(result.note)[:MAX_NOTE_LENGTH],
                submitted_at=result.submitted_at.isoformat(" ") if result.submitted_at else "",
                late=result.late,
                total=result.total,
                marks={id: _mark(grade) for id, grade in result.exercises.items()},
                page=f"{FEEDBACK}/{file_stem(student.id)}.html",
                group=result.group,
                staff_points=points_of(result.all_marks) if result.all_marks else None,
                penalty=result.penalty,
            )
        )

    def withdraw(self, id: str) -> bool:
        """For a record that is no student's now, such as a group's. Returns whether it had been published."""
        was_published = self._store.result_file(id).exists()
        self._write_result(id, None)
        self._store.page(id).unlink(missing_ok=True)
        return was_published

    def finish(self, term: Term, notes: list[str], copies: list[Copies]) -> list[str]:
        """Returns the notes, with any that publishing has added."""
        folder, notes = self._store.folder, list(notes)
        if self._held:
            notes.append(
                f"Held above what the checks now give: {count(self._held, 'published score')}, listed in {CHANGES}. "
                "To let them fall, run this again with --allow-lower."
            )
        columns = [
            ExerciseColumn(id, e.manifest.title, full_marks(e), {check.id: check.title for check in e.manifest.checks})
            for id, e in self._exercises.items()
        ]
        write_atomically(folder / INDEX, overview_page(columns, self.rows, notes, copies).encode())
        header = ["student_id", "name", "exercise", "old_score", "new_score", "checks", "held_at", "changed_at"]
        write_atomically(folder / CHANGES, excel_csv([header, *self._changes]))
        self._write_grades(term, notes)
        return notes

    def _write_grades(self, term: Term, notes: list[str]) -> None:
        header: Cells = ["student_id", "name", *self._exercises, "total", "status", "note", "submitted_at", "late"]
        # These come last, and only when they are in use, so that the other columns keep their places.
        optional: dict[str, Cells] = {
            "staff_marks": [_whole(row.staff_points) for row in self.rows],
            "late_penalty": [_whole(row.penalty or None) for row in self.rows],
            "group": [one_line(row.group) or None for row in self.rows],
        }
        in_use = {heading: cells for heading, cells in optional.items() if any(cell is not None for cell in cells)}
        rows = ([*_grade_cells(row), *more] for row, *more in zip(self.rows, *in_use.values(), strict=True))
        content, path = excel_csv([[*header, *in_use], *rows]), self._store.folder / GRADES
        if path.exists() and fingerprint(old := path.read_bytes()) not in (term.grades_hash, fingerprint(content)):
            copy = path.with_name(f"grades-edited-{datetime.now(UTC):%Y%m%d-%H%M%S}.csv")
            write_atomically(copy, old)
            notes.append(f"{GRADES} had been edited, and is kept as {copy.name}. Decisions go in overrides.csv.")
        upload = path.with_name(UPLOAD)
        if upload.exists() and fingerprint(content) != term.grades_hash:
            upload.replace(path.with_name(OUTDATED_UPLOAD))  # so that it is not imported by mistake
        write_atomically(path, content)
        term.grades_hash = fingerprint(content)
        self._store.save_term(term)

    def _write_result(self, id: str, content: bytes | None) -> None:
        path = self._store.result_file(id)
        if path.exists() and (old := path.read_bytes()) != content:
            earlier = path.parent / "earlier" / path.stem
            numbers = (int(each.stem) for each in earlier.glob("*.json") if each.stem.isdecimal())
            write_atomically(earlier / f"{max(numbers, default=0) + 1}.json", old)
        if content is None:
            path.unlink(missing_ok=True)
        else:
            write_atomically(path, content)

    def _section(self, id: str, grade: ExerciseGrade) -> Section:
        """The staff's notes stay off the page: they may speak of other students."""
        verdict = grade.verdict
        decided = "This score was given earlier, and it stays." if grade.held else "Staff decided this score."
        remark = {
            "missing": "Nothing was handed in for this exercise.",
            "needs-review": "Staff will look at this hand-in before its score is final.",
            "grader-error": "The grader could not finish this one. That is not your fault, and not a zero.",
            "graded": "" if verdict and verdict.result.score == grade.score else decided,
        }[grade.status]
        return Section(
            exercise=id,
            title=self._exercises[id].manifest.title,
            max_score=grade.max_score,
            score=grade.score,
            result=verdict.result if verdict else None,
            submission=self._store.submission(verdict.submission_hash) if verdict else None,
            remark=remark,
            comments=_comments(grade.marks),
            max_staff_points=grade.max_marks,
            days_late=grade.days_late,
            penalty=grade.penalty,
        )

    def _changes_of(self, student: Student, name: str) -> list[Cells]:
        """One row for each time that unchanged code got another score."""
        changes: list[Cells] = []
        for id, history in student.entries.items():
            for before, after in pairwise(history.published):
                is_unchanged = (before.verdict, before.score) == (after.verdict, after.score)
                if is_unchanged or before.submission != after.submission:
                    continue
                old, new = (self._store.verdict(each.verdict) for each in (before, after))
                old_score = old.result.score if old else before.score
                new_score = new.result.score if new else after.score
                if before.score != after.score or old_score != new_score:
                    held = after.score if after.score != new_score else None
                    checks = _changed_checks(old.result, new.result) if old and new else "unknown: a verdict is lost"
                    who: Cells = [one_line(student.id), one_line(name), id]
                    scores = _whole(before.score), _whole(new_score)
                    changes.append([*who, *scores, checks or "none", _whole(held), after.at.isoformat(" ")])
        return changes


def _comments(marks: list[StaffMark]) -> list[Comment]:
    return [Comment(each.item, each.points, each.max_points, each.comment, each.file, each.line) for each in marks]


def _changed_checks(old: Result, new: Result) -> str:
    before, after = ({check.id: check.points for check in result.checks} for result in (old, new))
    changed = [id for id in before | after if before.get(id, 0) != after.get(id, 0)]
    return "; ".join(f"{id}: {before.get(id, 0):g} to {after.get(id, 0):g}" for id in changed)


def _mark(grade: ExerciseGrade) -> Mark:
    if grade.verdict is None:
        return Mark(grade.score, None, [])
    checks = grade.verdict.result.checks
    kinds = dict.fromkeys(finding.kind for check in checks for finding in check.findings)
    return Mark(grade.score, [check.id for check in checks if check.passed], list(kinds))


def _grade_cells(row: StudentRow) -> Cells:
    scores = [_whole(mark.score) for mark in row.marks.values()]
    late = "" if row.late is None else "yes" if row.late else "no"
    who = [one_line(row.student_id), one_line(row.name)]
    return [*who, *scores, _whole(row.total), row.status, row.note, row.submitted_at, late]


def _whole(score: float | None) -> float | None:
    return None if score is None else as_points(score)
