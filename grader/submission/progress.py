"""What a student has reached in each exercise of a workspace: one file for each, in the user's state folder.

Every later release must open format 1. So these records borrow no type from a result, and a new field needs a default.
"""

from collections.abc import Sequence
from enum import Enum, auto
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.course.exercise import Exercise
from grader.errors import UsageError
from grader.points import Points
from grader.result import Finding, Result
from grader.storage import content_hash, write_atomically
from grader.submission.files import Submission
from grader.submission.project import is_untouched
from grader.submission.reading import read_answer
from grader.submission.search import answer_in
from grader.submission.workspace import Workspace
from grader.wording import Announce

FORMAT = 1


class Score(Struct, frozen=True):
    points: Points
    out_of: Points

    def __str__(self) -> str:
        return f"{self.points}/{self.out_of}"

    def beats(self, other: "Score") -> bool:
        return self.points * other.out_of > other.points * self.out_of


class Mistake(Struct, frozen=True):
    kind: str
    message: str
    hint: str


class Grading(Struct, frozen=True):
    score: Score
    findings: list[Mistake]  # the most basic first
    work_digest: str
    exercise_digest: str
    real_clock: bool = False

    @property
    def topic(self) -> list[tuple[str, str]]:
        """What hints are about. A message holds times and line numbers, which any edit changes."""
        return [(first.kind, first.hint) for first in self.findings[:1]]

    def only_practises(self, earlier: "Grading") -> bool:
        """The same work on the real clock does not undo a verdict from the simulated one."""
        same_work = (self.work_digest, self.exercise_digest) == (earlier.work_digest, earlier.exercise_digest)
        return same_work and self.real_clock and not earlier.real_clock


class Progress(Struct, frozen=True):
    format: int = FORMAT
    last: Grading | None = None
    best: Score | None = None
    hints_seen: int = 0


class _Header(Struct):
    format: int


class Status(Enum):
    NOT_STARTED = auto()
    NOT_GRADED = auto()
    EDITED = auto()  # since the last grading
    EXERCISE_CHANGED = auto()
    UNFINISHED = auto()
    DONE_IN_PRACTICE = auto()  # on the real clock, where machine load counts
    DONE = auto()


def read_progress(workspace: Workspace, exercise: Exercise, announce: Announce) -> Progress:
    path = _file_of(workspace, exercise)
    try:
        content = path.read_bytes()
        found = msgspec.json.decode(content, type=_Header).format
        if found > FORMAT:
            raise UsageError(
                f"{path} was written by a later release of grade (format {found}; this one reads {FORMAT}). "
                "Upgrade grade to use it."
            )
        return msgspec.json.decode(content, type=Progress)
    except FileNotFoundError:
        pass
    except (OSError, ValueError, msgspec.DecodeError):
        announce(f"The progress in {path} cannot be read. It starts afresh with a grading of {exercise.id}.")
    return Progress()


def save_progress(workspace: Workspace, exercise: Exercise, progress: Progress, announce: Announce) -> None:
    path = _file_of(workspace, exercise)
    try:
        write_atomically(path, msgspec.json.encode(progress))
    except OSError as error:
        announce(f"Progress was not saved: {error.strerror}. Check the permissions of {path} and the free disk space.")


def after_grading(
    before: Progress, exercise: Exercise, submission: Submission, result: Result, findings: Sequence[Finding]
) -> Progress:
    score = Score(result.score, result.max_score)
    mistakes = [Mistake(finding.kind, finding.message, finding.hint) for finding in findings]
    last = Grading(score, mistakes, _work_digest(submission, exercise), exercise.digest, result.clock == "real")
    if before.last and last.only_practises(before.last):
        return before
    return Progress(
        last=last,
        best=before.best if before.best and before.best.beats(score) else score,
        hints_seen=before.hints_seen if before.last and before.last.topic == last.topic else 0,
    )


def status_of(workspace: Workspace, exercise: Exercise, progress: Progress) -> Status:
    answer, last = answer_in(workspace.folder, exercise), progress.last
    if answer is None:
        return Status.NOT_STARTED
    try:
        submission = read_answer(answer, exercise)
    except UsageError:  # a grading says what is wrong with it
        return Status.EDITED if last else Status.NOT_GRADED
    untouched = is_untouched(submission, exercise)
    if last is None:
        return Status.NOT_STARTED if untouched else Status.NOT_GRADED
    if last.exercise_digest != exercise.digest:
        return Status.EXERCISE_CHANGED
    if last.work_digest != _work_digest(submission, exercise):
        return Status.EDITED
    if last.findings or last.score.points < last.score.out_of:
        return Status.NOT_STARTED if untouched else Status.UNFINISHED
    return Status.DONE_IN_PRACTICE if last.real_clock else Status.DONE


def _work_digest(submission: Submission, exercise: Exercise) -> str:
    """The provided files are left out, since a grading uses the course's own."""
    helpers = {name: content for name, content in submission.helpers.items() if name not in exercise.provided_files}
    return content_hash({**helpers, "": submission.source})


def _file_of(workspace: Workspace, exercise: Exercise) -> Path:
    return workspace.state / "progress" / f"{exercise.id}.json"
