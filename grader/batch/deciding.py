"""From a student's history, the staff's decisions and the verdicts, to the scores that count."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

from grader.batch.merging import choices
from grader.batch.overrides import Override
from grader.batch.records import Attempt, Basis, ExerciseGrade, History, Published, Status, Verdict
from grader.batch.work import Work
from grader.result import Result
from grader.spreadsheet import fold

MAX_CHOICES_NAMED = 8
_CONFIRM = "edit its score or its reason to confirm it"
_REAL_CLOCK = (
    "it was timed on the real clock, where load counts and some rules cannot be checked; "
    "look at the code, and set its score in overrides.csv"
)
ReadVerdict = Callable[[str], Verdict | None]  # by key


class Selection(NamedTuple):
    submission: str | None  # the one to grade
    attempt: Attempt | None
    review: str
    notes: list[str]
    set_score: float | None = None
    chosen_before: frozenset[str | None] = frozenset()  # what earlier releases took from the very same files


class Policy(NamedTuple):
    """What decides, for one exercise, whether a published score can fall."""

    max_score: float
    revision: int
    never_lower: bool
    allow_lower: bool


def select(work: Work, history: History, override: Override | None, group: str) -> Selection:
    """`history` is the student's own, which has their decision even if the work is their group's."""
    counted, review, note = work.counted
    submission = counted.submission if counted else None
    dated = work.dated(counted, submission) if counted else None
    notes = [note, "the stub is untouched" if counted and counted.untouched else ""]
    if override is None:
        same_files = (each for each in work.attempts if counted and each.candidates == counted.candidates)
        chosen_before = frozenset(each.submission for each in same_files)
        return Selection(submission, dated, review and review + _name_choices(work), notes, None, chosen_before)
    review = ""
    if group != history.decided_in:
        review = f"the student's group has changed since the override; {_CONFIRM}"
    elif len(work.attempts) != history.decided_after:
        review = f"the submission has changed since the override; {_CONFIRM}"
    reason = f" ({override.reason})" if override.reason else ""
    if override.score is not None:
        dated = dated or (work.dated(work.attempts[-1], None) if work.attempts else None)
        return Selection(submission, dated, review, [f"staff set the score{reason}"], override.score)
    chosen = _chosen(work.attempts[: history.decided_after], override.file)
    if chosen is None:
        problem = f"the override's file {override.file!r} does not name exactly one file{_name_choices(work)}"
        return Selection(None, None, problem, [])
    attempt = next(attempt for attempt in work.attempts if chosen in attempt.candidates.values())
    return Selection(chosen, work.dated(attempt, chosen), review, [f"staff chose {override.file}{reason}"])


def exercise_grade(
    history: History, selection: Selection, verdict: tuple[str, Verdict] | str | None, policy: Policy, read: ReadVerdict
) -> ExerciseGrade:
    """`verdict` is its key and itself, or how the grader failed. A final score is recorded in `history`."""
    notes, review = list(selection.notes), selection.review
    key, found = verdict if isinstance(verdict, tuple) else ("", None)
    score: float | None = None
    held = False
    history.checked = Basis(policy.max_score, found.result.score if found else None)
    if selection.set_score is not None:
        history.decided_on = history.decided_on or history.checked
        review = review or _why_stale(selection.set_score, history.decided_on, history.checked)
        notes += [f"the checks give {found.result.score:g}"] if found else []
    elif found:
        same_work = {found.submission_hash, *selection.chosen_before}
        earlier = [each for each in history.published if each.submission in same_work]
        score, doubt = _score_to_publish(found.result, earlier, policy, read)
        recorded = [(each.verdict, each.score, each.revision) for each in history.published[-1:]]
        if not doubt and recorded != [(key, score, policy.revision)]:
            now = datetime.now(UTC).replace(microsecond=0)
            history.published.append(Published(found.submission_hash, key, score, now, policy.revision))
        review, held = review or doubt, score != found.result.score
        notes += [f"held at {score:g}, though it now scores {found.result.score:g}"] if held else []
    notes += found.result.notes if found else []
    status: Status = "graded"
    if selection.set_score is not None:
        score = selection.set_score
    elif isinstance(verdict, str):
        status, notes = "grader-error", [*notes, " ".join(verdict.split())[:500]]
    elif verdict is None:
        status, notes = "missing", [] if review else ["nothing handed in"]
    if review and status != "grader-error":
        status = "needs-review"
    return ExerciseGrade(score, policy.max_score, status, "; ".join(filter(None, [review, *notes])), found, held)


def _why_stale(set_score: float, then: Basis, now: Basis) -> str:
    """Staff set a score in view of what the checks gave, so a change there can undo their reason."""
    if then.max_score != now.max_score:
        return f"full marks have changed from {then.max_score:g} to {now.max_score:g} since the override; {_CONFIRM}"
    if now.score is not None and now.score > max(set_score, then.score or 0):
        return f"the checks have risen to {now.score:g} since the override, which gives less; {_CONFIRM}"
    return ""


def _score_to_publish(result: Result, earlier: list[Published], policy: Policy, read: ReadVerdict) -> tuple[float, str]:
    """Returns the score, and the reason for a review if it is not final. `earlier` are the same work's scores."""
    score: float = result.score
    doubt = _REAL_CLOCK if result.clock == "real" else ""
    for published in [] if policy.allow_lower else earlier if policy.never_lower else earlier[-1:]:
        old = read(published.verdict)
        then = old.result if old else result
        floor = round(min(published.score / then.max_score, 1) * result.max_score, 6)
        if floor <= score or not (policy.never_lower or _still_holds(published, then if old else None, result, policy)):
            continue
        if old is None or then.clock != "real":
            score = floor
        elif then.full_marks:  # the first release took these as final
            doubt = doubt or f"it had {floor:g} on the real clock; accept the new score with --allow-lower, or set one"
    return score, doubt


def _still_holds(published: Published, then: Result | None, now: Result, policy: Policy) -> bool:
    """A score falls only if staff have changed the exercise, and the checks give a smaller share since then."""
    if published.revision == policy.revision:
        return True
    return then is not None and now.score * then.max_score >= then.score * now.max_score


def _chosen(attempts: list[Attempt], typed: str) -> str | None:
    """By its whole name, or by an ending that fits just one file."""
    files, ending = choices(attempts), fold(typed).replace("\\", "/")
    if typed in files:
        return files[typed]
    fits = {files[name] for name in files if f":{fold(name)}".endswith((f"/{ending}", f":{ending}"))}
    return fits.pop() if len(fits) == 1 else None


def _name_choices(work: Work) -> str:
    names = list(choices(work.attempts))
    more = f" and {len(names) - MAX_CHOICES_NAMED} earlier" if len(names) > MAX_CHOICES_NAMED else ""
    return f" (files to choose from: {', '.join(names[-MAX_CHOICES_NAMED:])}{more})" if names else ""
