"""The attempts that a score for one exercise can rest on: a student's own, or all those of their group."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from grader.batch.deadlines import Due, in_zone, time_of
from grader.batch.merging import LATE_REPLACEMENT, CountedAttempt, counted_attempt
from grader.batch.records import Attempt, History
from grader.intake.names import listed

_NO_TIME = "this upload may be late; export Moodle's worksheet again, and give it as --gradebook"


class Work(NamedTuple):
    attempts: list[Attempt]  # late or not by this student's deadline
    counted: CountedAttempt
    times: dict[str, datetime]  # by submission, when it was first handed in
    due: Due | None

    def dated(self, attempt: Attempt, submission: str | None) -> Attempt:
        """The attempt with the time of this one of its files, since a download can hold several attempts."""
        if self.due is None:
            return attempt
        at = self.times.get(submission or "") or time_of(attempt)
        days = self.due.days_late(at)
        late = attempt.late if days is None else days > 0
        return replace(attempt, submitted_at=at and in_zone(at, self.due.zone), late=late)


def work_of(histories: Mapping[str, History], due: Due | None, doubts: Sequence[str]) -> Work:
    """`histories` are by record. `doubts` are about the group."""
    times: dict[str, datetime] = {}
    for history in histories.values() if due else ():
        for submission, at in history.times.items():
            times[submission] = min(at, times.get(submission, at), key=datetime.timestamp)
    work = Work([], CountedAttempt(None, "", ""), times, due)
    found: dict[str, CountedAttempt] = {}
    for id, history in histories.items():
        attempts = [replace(one, late=work.dated(one, one.submission).late) if due else one for one in history.attempts]
        work.attempts.extend(attempts)
        if attempts:
            found[id] = counted_attempt(attempts)
    counted, review, note = _of_the_group(found) if found else work.counted
    if due and counted and counted.late and any(due.days_late(at) == 0 for at in times.values()):
        review = review or LATE_REPLACEMENT
    elif due and counted and counted.is_late is None and not counted.e_mailed:
        review = review or (_NO_TIME if any(each.marked_time for each in work.attempts) else "")
    return work._replace(counted=CountedAttempt(counted, review or "".join(doubts[:1]), note))


def _of_the_group(found: dict[str, CountedAttempt]) -> CountedAttempt:
    """Members may each hand in the same work. If their work differs, staff choose."""

    def rank(each: CountedAttempt) -> tuple[bool, bool, float]:
        at = each.counted and time_of(each.counted)
        has_work = each.counted is not None and not each.counted.untouched
        return not has_work, each.counted is None or bool(each.counted.is_late), at.timestamp() if at else 0

    edited = {id: each.counted.submission for id, each in found.items() if each.counted and not each.counted.untouched}
    review = next((each.review for each in found.values() if each.review), "")
    if len(set(edited.values())) > 1:
        review = f"the group has handed in different work, as {listed(edited)}"
    return min(found.values(), key=rank)._replace(review=review)
