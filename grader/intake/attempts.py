"""Turning all that one student uploaded into one hand-in."""

import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from posixpath import basename
from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from grader.file_names import is_document
from grader.intake.choice import Choices, choose
from grader.intake.layouts.upload import Upload
from grader.intake.names import importable, is_python, listed, may_hold_code
from grader.intake.projects import namesakes, with_earlier_files
from grader.intake.records import Answer, Evidence, HandIn, Unread, Wanted, normal_id
from grader.intake.tree import Refused
from grader.intake.unpack import Unpacker
from grader.submission.files import Submission, SubmissionTooLarge, same_text, submission_from, top_module


class _Attempt(Struct, frozen=True):
    at: datetime | None
    late: bool | None
    choices: Choices
    refusal: str = ""
    spare_modules: dict[str, bytes] = {}  # by importable file name: Python files that are part of no answer

    @property
    def has_work(self) -> bool:
        return any(not answer.untouched for answer in self.choices.answers.values())


def hand_in_from(student_id: str, uploads: Sequence[Upload], wanted: Sequence[Wanted]) -> HandIn:
    attempts = [_read_attempt(group, wanted, earlier=i > 0) for i, group in enumerate(_newest_first(uploads))]
    latest, notes, answers = attempts[0], [], {}
    if len(attempts) > 1:
        notes.append(f"{len(attempts)} attempts; the latest is of {latest.at}.")
    for exercise in wanted:
        if any(exercise.exercise in attempt.choices.answers for attempt in attempts):
            answers[exercise.exercise] = _latest_answer(exercise, attempts, notes)
    notes += _notes_on_files(attempts, {latest.at, *(answer.submitted_at for answer in answers.values())})

    reviews = [*(upload.review for upload in uploads), _doubt(attempts)]
    if len(spellings := {upload.student_id for upload in uploads}) > 1:
        reviews.append(f"The ids {listed(map(repr, spellings))} differ only in spaces. Check that they are one person.")
    if len(names := {normal_id(upload.name) for upload in uploads if upload.name}) > 1:
        reviews.append(f"One id has several names: {listed(names)}. Check that they are one person.")
    if not (answers or notes or any(reviews)):
        notes.append("No files were handed in.")
    aliases = {key: value for upload in uploads for key, value in upload.aliases.items() if value}
    review = " ".join(dict.fromkeys(filter(None, reviews)))
    name = min(names, default=student_id)
    unread = {
        id: _unread(files)
        for id in (exercise.exercise for exercise in wanted)
        if (id not in answers or answers[id].untouched) and (files := _unread_in(attempts, id))
    }
    return HandIn(
        student_id,
        name,
        aliases,
        latest.at,
        latest.late,
        answers,
        review,
        notes,
        unread,
        latest.refusal,
        attachments={one.attachment: one.content.name for one in uploads if one.attachment and one.content},
        shared_as=max(upload.shared_as for upload in uploads),
    )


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
        choices = choose(files.python, list(files.others), files.data, wanted)
    except Refused as error:
        unread: dict[str, Evidence] = {f"an attempt that was refused ({error})": "code"}
        choices = Choices({}, [], [], {exercise.exercise: unread for exercise in wanted})
        needed = "the project's own" if any(exercise.project for exercise in wanted) else "the .py"
        return _Attempt(at, late, choices, f"Refused: {error}. Only {needed} files are needed.")
    spare = {importable(basename(path)): files.python[path] for path in choices.unused if path in files.python}
    return _Attempt(at, late, choices, spare_modules=spare)


def _latest_answer(exercise: Wanted, attempts: list[_Attempt], notes: list[str]) -> Answer:
    """The newest edited answer: students often upload only the exercise that they have just changed."""
    id = exercise.exercise
    versions = {index: one.choices.answers[id] for index, one in enumerate(attempts) if id in one.choices.answers}
    index = next((index for index, version in versions.items() if not version.untouched), min(versions))
    candidates = {path: one for version in versions.values() for path, one in version.candidates.items()}
    edited = {i: version for i, version in versions.items() if not version.untouched}
    times = {
        path: at
        for i, version in edited.items()
        for path in ([version.path] if version.submission else version.candidates)
        if (at := attempts[i].at)
    }
    at, late = attempts[index].at, attempts[index].late
    answer = replace(versions[index], candidates=candidates, submitted_at=at, late=late, times=times)
    if index and not answer.untouched:
        notes.append(f"{id}: from the attempt of {answer.submitted_at}, as no later one has an edited answer.")
    if (own := answer.submission) is None:
        return answer

    project, earlier = exercise.project, _earlier_modules(exercise, attempts[index + 1 :])
    uploaded = {name: own.files[name] for name in answer.places} if project else own.files
    try:
        whole = (
            with_earlier_files(project, uploaded, earlier) if project else submission_from(earlier | uploaded, own.name)
        )
    except SubmissionTooLarge as error:
        return replace(answer, submission=None, review=str(error))
    added = whole.helpers.keys() - uploaded.keys()
    if borrowed := added & earlier.keys():
        notes.append(f"{id}: took {listed(borrowed)} from an earlier attempt.")
    if from_stub := [name for name in added - borrowed if whole.helpers[name].strip()]:
        notes.append(f"{id}: took {listed(from_stub)} from the stub, as the hand-in has none.")
    answer = replace(answer, submission=whole, candidates=candidates | {answer.path: whole})
    unplaced = [path for attempt in attempts[index + 1 :] for path in attempt.choices.unused]
    if strays := namesakes(unplaced, added - borrowed):
        return replace(answer, submission=None, review=f"The project lacks files that may be {listed(strays)}.")
    if changed := _changed_helpers(whole, attempts[:index]):
        review = f"{answer.path} imports {listed(changed)}, of which a later attempt holds another version."
        return replace(answer, submission=None, review=review)
    newer = {
        path: evidence
        for path, evidence in _unread_in(attempts[:index], id).items()
        if evidence != "document" and not (is_python(path) and importable(basename(path)) in whole.helpers)
    }
    if newer and not answer.untouched:
        return replace(answer, submission=None, review=f"A newer answer may be in {listed(newer)}.")
    return answer


def _unread_in(attempts: list[_Attempt], exercise: str) -> dict[str, Evidence]:
    return {path: why for attempt in attempts for path, why in attempt.choices.unread.get(exercise, {}).items()}


def _unread(files: dict[str, Evidence]) -> Unread:
    strongest = min(files.values(), key=get_args(Evidence).index)
    return Unread(strongest, f"No answer was recognised, but one may be in {listed(files)}.")


def _earlier_modules(exercise: Wanted, earlier: list[_Attempt]) -> dict[str, bytes]:
    """The newest version of each module that a student may have seen no need to upload again."""
    modules: dict[str, bytes] = {}
    for attempt in reversed(earlier):
        modules |= attempt.spare_modules
        if (answer := attempt.choices.answers.get(exercise.exercise)) and answer.submission:
            uploaded = answer.places or answer.submission.helpers
            modules |= {name: text for name, text in answer.submission.helpers.items() if name in uploaded}
    # A file such as queue.py hides a real module, so the student may have left it out on purpose.
    real = sys.stdlib_module_names | exercise.packages
    return {path: text for path, text in modules.items() if top_module(path) not in real}


def _changed_helpers(submission: Submission, later: list[_Attempt]) -> set[str]:
    return {
        name
        for attempt in later
        for name, text in attempt.spare_modules.items()
        if name in submission.helpers and not same_text(text, submission.helpers[name])
    }


def _notes_on_files(attempts: list[_Attempt], counted: set[datetime | None]) -> list[str]:
    notes = []
    for attempt in attempts:
        if attempt.at in counted:
            notes += attempt.choices.notes
        if attempt.choices.unused:
            notes.append(f"Not used: {listed(attempt.choices.unused)}.")
        if attempt.refusal and attempt is not attempts[0]:
            notes.append(attempt.refusal)
    return notes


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
