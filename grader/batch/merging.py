"""Adding a hand-in to a student's history, and saying which attempt counts."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import NamedTuple

import msgspec

from grader.batch.records import Attempt, History, Student
from grader.intake import Answer, HandIn
from grader.storage import fingerprint
from grader.submission.files import Submission

LATE_REPLACEMENT = "a late upload would replace an earlier one"
_OLD_EXPORT = "the gradebook export is older than this upload, so it cannot show whether that was late; export it again"
Keep = Callable[[Submission], str]


class Origin(NamedTuple):
    source: str  # the fingerprint of its path
    e_mailed: bool
    edited_in_place: bool  # true for a folder, whose files can change, as when clones are pulled again


class CountedAttempt(NamedTuple):
    counted: Attempt | None
    review: str
    note: str


def merge(student: Student, hand_in: HandIn, exercises: Iterable[str], origin: Origin, keep: Keep) -> None:
    """Reading a source again changes nothing, even after something newer has come from elsewhere."""
    review = hand_in.review
    if hand_in.name not in (student.name, hand_in.student_id) and student.name != student.id:
        review = f"this id was {student.name}'s, but the download gives it to {hand_in.name}"
    else:
        student.name = student.name if hand_in.name == student.id else hand_in.name
        student.aliases = student.aliases | hand_in.aliases
    changed = not student.attempt_count
    for exercise in exercises:
        answer = hand_in.answers.get(exercise, Answer(None) if review else None)
        if unread := None if review else hand_in.unread.get(exercise):
            answer = Answer(None, candidates=answer.candidates if answer else {}, review=unread.review)
        if answer:
            attempt = Attempt(
                submission=keep(answer.submission) if answer.submission else None,
                path=answer.path,
                untouched=answer.untouched,
                candidates={path: keep(candidate) for path, candidate in answer.candidates.items()},
                review=answer.review or review,
                submitted_at=answer.submitted_at or hand_in.submitted_at,
                late=hand_in.late if answer.late is None else answer.late,
                e_mailed=origin.e_mailed,
                unread=unread.evidence if unread else None,
            )
            history = student.entries.setdefault(exercise, History())
            changed |= _add(history, attempt, origin)
            for path, at in answer.times.items():
                if (digest := attempt.candidates.get(path)) and not _is_before(history.times.get(digest), at):
                    history.times[digest] = at
    if changed:
        student.notes = hand_in.notes
    # Canvas numbers its attachments in order, and takes feedback only for those of the newest submission.
    newest, known = (max(map(int, ids), default=0) for ids in (hand_in.attachments, student.attachments))
    if newest and newest >= known:
        student.attachments = hand_in.attachments
    student.shared_as = hand_in.shared_as or student.shared_as


def mark_lateness(student: Student, late: bool | None, time: str) -> None:
    """Apply what a gradebook export says about the student's latest submission to their latest attempts."""
    for attempts in (history.attempts for history in student.entries.values() if late is not None):
        *earlier, last = [index for index, attempt in enumerate(attempts) if not attempt.e_mailed] or [-1]
        if last < 0:
            continue
        # An attempt keeps the mark of its own submission: a later one may have changed only another exercise.
        outdated = {attempts[index].marked_time for index in earlier}
        if attempts[last].marked_time in {"", time, *outdated}:
            attempts[last] = msgspec.structs.replace(attempts[last], marked_late=late, marked_time=time)


def _add(history: History, attempt: Attempt, origin: Origin) -> bool:
    source = origin.source
    mark, known = _fingerprint(attempt), [_fingerprint(earlier) for earlier in history.attempts]
    reverted = origin.edited_in_place and source in history.last_from
    if history.last_from.get(source) == mark:
        return False
    history.last_from[source] = mark
    # The LMS goes on holding a student's old file after they have e-mailed a new one.
    from_the_lms = [each for each, earlier in zip(known, history.attempts, strict=True) if not earlier.e_mailed]
    if mark in known[-1:] or (not attempt.e_mailed and mark in from_the_lms[-1:]):
        return False
    if mark in known and not (reverted or attempt.e_mailed or attempt.review):
        if attempt.submitted_at:
            return False
        doubt = "this download holds an earlier file again: either it is an old download, or the student went back"
        attempt = msgspec.structs.replace(attempt, review=doubt)
    history.attempts.append(attempt)
    return True


def _fingerprint(attempt: Attempt) -> str:
    content = attempt.submission or [attempt.review, sorted(attempt.candidates.values())]
    return fingerprint([content, bool(attempt.review), attempt.submitted_at, attempt.late])


def counted_attempt(attempts: list[Attempt]) -> CountedAttempt:
    counted: Attempt | None = None
    review = note = ""
    on_time_in_doubt = False
    for attempt in attempts:
        if counted and _is_before(attempt.submitted_at, counted.submitted_at):
            continue
        if attempt.unread == "document" and counted and not counted.untouched:
            continue  # a report in a later upload casts no doubt on an answer that has been read
        on_time_in_doubt = (on_time_in_doubt and (attempt.is_late or attempt.untouched)) or (
            bool(attempt.review) and not attempt.is_late
        )
        if attempt.review:
            review = attempt.review
        elif on_time_in_doubt:
            review = LATE_REPLACEMENT if attempt.is_late else review
        elif counted is None or counted.untouched:
            counted, review, note = attempt, "" if counted is None or not attempt.untouched else review, ""
        elif attempt.untouched:
            note = "a later upload holds only the stub, so the earlier work counts"
        elif attempt.submission == counted.submission:
            review = ""
        # An export speaks only of the latest submission, so it cannot show that the earlier one was late too.
        elif attempt.is_late and not counted.late:
            review = LATE_REPLACEMENT
        elif attempt.marked_time and attempt.marked_time == counted.marked_time:
            review = _OLD_EXPORT
        else:
            counted, review, note = attempt, "", ""
    if counted and counted.e_mailed:
        note = note or "the file was added with --student"
    return CountedAttempt(counted, review, note)


def choices(attempts: list[Attempt]) -> dict[str, str]:
    """The files that staff may choose. With several attempts, "2:fetcher.py" is that of the second."""
    return {
        f"{number}:{path}" if len(attempts) > 1 else path: submission
        for number, attempt in enumerate(attempts, 1)
        for path, submission in attempt.candidates.items()
    }


def _is_before(one: datetime | None, other: datetime | None) -> bool:
    return one is not None and other is not None and one.timestamp() < other.timestamp()
