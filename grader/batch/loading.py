"""Reading a batch folder's records: noticing those that are lost, and bringing older ones up to date."""

from collections.abc import Mapping
from typing import NamedTuple

from grader.batch.records import Assignment, Attempt, Basis, History, Student, Term
from grader.batch.store import Store
from grader.errors import UsageError
from grader.intake import normal_id
from grader.intake.names import listed

_RESTORE = "Copy that again from the original folder or from a backup. If there is no copy, add --rebuild"
_LOST = "this student's record was lost, with any earlier or e-mailed work; check the score and set it in overrides.csv"


class Batch(NamedTuple):
    store: Store
    term: Term
    students: dict[str, Student]
    incomplete: dict[str, str]  # why a student's history cannot be relied on; this is stored as an attempt
    doubts: dict[str, str]  # why a student needs review for as long as some file is there
    renamed: list[str]  # ids whose records are now stored under another id
    notes: list[str]

    @classmethod
    def empty(cls, store: Store) -> "Batch":
        return cls(store, Term(), {}, {}, {}, [], [])


def load_batch(store: Store, rebuild: bool) -> Batch:
    """With `rebuild`, lost records are started again, and their students need review."""
    term = store.term()
    records, copies = store.students()
    notes = []
    if term is None:
        if not (records or store.is_begun):
            return Batch.empty(store)
        if not rebuild:
            raise UsageError(f"{store.term_file} is lost or damaged. {_RESTORE} to recover it from the verdicts.")
        term = _rebuilt_term(store, records)
        options = "--drop, --never-lower, --gradebook, --column, --groups and the deadline"
        notes.append(f"The folder's settings were rebuilt. Give {options} again if you had used them.")

    students, incomplete = _with_normal_ids(records)
    # The first release kept no list of students, but what it published names them.
    expected = term.students or dict.fromkeys(map(normal_id, store.published_ids(term)), 0)
    lost = [id for id, attempts in expected.items() if id not in students or students[id].attempt_count < attempts]
    if lost and not rebuild:
        files = listed(store.student_file(id).name for id in lost)
        raise UsageError(
            f"The records of {listed(lost)} are lost, damaged or out of date: {files} in "
            f"{store.student_file(lost[0]).parent}. Nothing was changed. {_RESTORE}: these students then need review."
        )
    for id in lost:
        result = store.result(id)
        students.setdefault(id, Student(id, result.name if result else id))
        incomplete[id] = _LOST
    for student in students.values():
        _add_bases(store, student, term)
    doubts = {
        id: f"{path} holds a hand-in that this student's record lacks; keep the right one of the two files"
        for path, copy in copies.items()
        if (id := normal_id(copy.id)) in students and _has_other_work(copy, students[id])
    }
    return Batch(store, term, students, incomplete, doubts, [id for id in records if id not in students], notes)


def misread_students(students: Mapping[str, Student]) -> dict[str, str]:
    """The first release read the Canvas group `team_1` as user 1, named `team`."""
    by_name = {student.name: id for id, student in students.items()}
    return {
        id: f"this row came from a misread file name, and is never uploaded; the work is {owner}'s"
        for id, student in students.items()
        if student.aliases.get("canvas_id") and (owner := by_name.get(f"{student.name}_{id}"))
    }


def _rebuilt_term(store: Store, students: Mapping[str, Student]) -> Term:
    """Each exercise is taken as it was for the newest score that has been published."""
    scores = [(each.at, id, each) for one in students.values() for id, h in one.entries.items() for each in h.published]
    term = Term(named_course=bool(scores))
    for _, id, published in sorted(scores, key=lambda score: (score[2].revision, score[0]), reverse=True):
        if id not in term.exercises and (verdict := store.verdict(published.verdict)):
            term.exercises[id] = Assignment(verdict.exercise_hash, verdict.seed, published.revision)
    return term


def _with_normal_ids(records: Mapping[str, Student]) -> tuple[dict[str, Student], dict[str, str]]:
    """The first release stored `ann` and `ann ` as two students."""
    students: dict[str, Student] = {}
    joined = {}
    for stored_id in sorted(records, key=lambda id: (id != normal_id(id), id)):
        record, id = records[stored_id], normal_id(stored_id)
        record.id, record.name = id, normal_id(record.name or id)
        if (student := students.setdefault(id, record)) is not record:
            for exercise, history in record.entries.items():
                student.entries.setdefault(exercise, History()).attempts.extend(history.attempts)
            joined[id] = f"the ids {id!r} and {stored_id!r} differ only in spaces; check that they are one person"
    return students, joined


def _add_bases(store: Store, student: Student, term: Term) -> None:
    """The first release did not record what the checks gave when staff set a score, but its results show it."""
    missing = [id for id in term.exercises | term.dropped if not student.entries.get(id, History()).checked]
    result = store.result(student.id) if missing else None
    for id in missing:
        history = student.entries.setdefault(id, History())
        # No score is published while an override holds, so the last one is from before the decision.
        before = store.verdict(history.published[-1].verdict) if history.published else None
        published = Basis(before.result.max_score, before.result.score) if before else None
        grade = result.exercises.get(id) if result else None
        shown = Basis(grade.max_score, grade.verdict.result.score if grade.verdict else None) if grade else None
        history.checked = shown or published
        if history.decision and not history.decided_on:
            same_work = before and grade and grade.verdict and grade.verdict.submission_hash == before.submission_hash
            history.decided_on = published if same_work else history.checked


def _has_other_work(copy: Student, record: Student) -> bool:
    def work(student: Student) -> set[tuple[str, str | None]]:
        attempts: list[tuple[str, Attempt]] = [(id, each) for id, h in student.entries.items() for each in h.attempts]
        return {(id, attempt.submission) for id, attempt in attempts}

    return not work(copy) <= work(record)
