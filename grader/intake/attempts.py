"""Turning all that one student uploaded into one hand-in."""

from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec import Struct
from msgspec.structs import replace

from grader.intake.choice import Choices, choose
from grader.intake.layouts.upload import Upload
from grader.intake.names import is_document, listed, may_hold_code
from grader.intake.records import Answer, HandIn, Wanted
from grader.intake.tree import Refused
from grader.intake.unpack import Unpacker
from grader.submission.files import SubmissionTooLarge, submission_from


class _Attempt(Struct, frozen=True):
    at: datetime | None
    late: bool | None
    choices: Choices
    refusal: str

    @property
    def has_work(self) -> bool:
        return any(not answer.untouched for answer in self.choices.answers.values())


def hand_in_from(uploads: Sequence[Upload], wanted: Sequence[Wanted]) -> HandIn:
    attempts = [_read_attempt(group, wanted, earlier=i > 0) for i, group in enumerate(_newest_first(uploads))]
    latest, notes, answers = attempts[0], [], {}
    if len(attempts) > 1:
        notes.append(f"{len(attempts)} attempts; the latest is of {latest.at}.")
    for exercise in (one.exercise for one in wanted):
        if holders := [attempt for attempt in attempts if exercise in attempt.choices.answers]:
            answers[exercise] = _latest_answer(exercise, holders, latest, notes)
    counted = {latest.at, *(answer.submitted_at for answer in answers.values())}
    for attempt in attempts:
        if attempt.at in counted:
            notes += attempt.choices.notes
        if attempt.choices.unused:
            notes.append(f"Not used: {listed(attempt.choices.unused)}.")
        if attempt.refusal and attempt is not latest:
            notes.append(attempt.refusal)

    reviews = [*(upload.review for upload in uploads), _doubt(attempts)]
    if len(names := {upload.name for upload in uploads if upload.name}) > 1:
        reviews.append(f"One id has several names: {listed(names)}. Check that they are one person.")
    if not (answers or notes or any(reviews)):
        notes.append("No files were handed in.")
    student_id = uploads[0].student_id
    aliases = {key: value for upload in uploads for key, value in upload.aliases.items() if value}
    review = " ".join(dict.fromkeys(filter(None, reviews)))
    name = min(names, default=student_id)
    return HandIn(student_id, name, aliases, latest.at, latest.late, answers, review, notes)


def _newest_first(uploads: Sequence[Upload]) -> list[list[Upload]]:
    by_time: dict[datetime, list[Upload]] = {}
    for upload in uploads:
        if upload.at is None:  # with no order to go by, differing files must show up as ambiguous
            return [list(uploads)]
        by_time.setdefault(upload.at.replace(tzinfo=upload.at.tzinfo or UTC), []).append(upload)
    return [by_time[at] for at in sorted(by_time, reverse=True)]


def _read_attempt(uploads: Sequence[Upload], wanted: Sequence[Wanted], earlier: bool) -> _Attempt:
    at = uploads[0].at if all(upload.at for upload in uploads) else None
    late = max((upload.late for upload in uploads if upload.late is not None), default=None)
    folder = f"attempt {at:%Y-%m-%d %H.%M.%S}/" if earlier else ""
    files = Unpacker()
    try:
        files.add([upload.content for upload in uploads if upload.content], folder)
        return _Attempt(at, late, choose(files.python, files.others, wanted), "")
    except Refused as error:
        return _Attempt(at, late, Choices({}, [], []), f"Refused: {error}. Ask for the .py files alone.")


def _latest_answer(exercise: str, holders: list[_Attempt], latest: _Attempt, notes: list[str]) -> Answer:
    """The newest edited answer: students often upload only the exercise that they have just changed."""
    versions = [attempt.choices.answers[exercise] for attempt in holders]
    index = next((i for i, version in enumerate(versions) if not version.untouched), 0)
    answer, attempt = versions[index], holders[index]
    if attempt is not latest and not answer.untouched:
        notes.append(f"{exercise}: from the attempt of {attempt.at}, as no later one has an edited answer.")
    candidates = {path: one for version in versions for path, one in version.candidates.items()}

    older = [version.submission for version in reversed(versions[index + 1 :]) if version.submission]
    if older and (own := answer.submission):
        files = {name: text for one in older for name, text in one.helpers.items()} | own.files
        try:
            whole = submission_from(files, own.name)
        except SubmissionTooLarge as error:
            answer = replace(answer, submission=None, review=str(error))
        else:
            if borrowed := whole.helpers.keys() - own.helpers.keys():
                notes.append(f"{exercise}: took {listed(borrowed)} from an earlier attempt.")
                answer, candidates[answer.path] = replace(answer, submission=whole), whole
    return replace(answer, candidates=candidates, submitted_at=attempt.at, late=attempt.late)


def _doubt(attempts: list[_Attempt]) -> str:
    """Why the student's newest work may be something other than the answers found."""
    any_work = any(attempt.has_work for attempt in attempts)
    any_answer = any(attempt.choices.answers for attempt in attempts)
    for attempt in attempts:
        if attempt.has_work:
            break
        if attempt.refusal:
            return attempt.refusal
        suspects = [
            path
            for path in attempt.choices.unused
            # Beside its stub, an exercise's folder holds the course's tests and drivers.
            if not any_answer
            or ("/exercises/" not in f"/{path}" and (may_hold_code(path) or (is_document(path) and not any_work)))
        ]
        if suspects:
            return f"No answer was recognised in {listed(suspects)}. Look there, or ask for the .py files."
    return ""
