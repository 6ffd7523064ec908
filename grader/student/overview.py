"""How far a student is with each exercise, and which comes next."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from grader.course.exercise import Exercise
from grader.points import sum_points
from grader.submission.progress import Progress, Status, read_progress, status_of
from grader.submission.workspace import Workspace
from grader.wording import Announce

_LABELS = {
    Status.NOT_STARTED: "not started",
    Status.NOT_GRADED: "not graded yet",
    Status.EDITED: "edited since",
    Status.EXERCISE_CHANGED: "exercise updated since",
    Status.UNFINISHED: "under way",
    Status.DONE_IN_PRACTICE: "done in practice",
    Status.DONE: "done",
}


class Summary(NamedTuple):
    exercise: Exercise
    progress: Progress
    status: Status

    @property
    def score(self) -> str:
        return str(self.progress.last.score) if self.progress.last else f"-/{self.exercise.max_score}"

    @property
    def is_done(self) -> bool:
        """Practice counts as done, so that a student without the simulated clock can move on."""
        return self.status in (Status.DONE, Status.DONE_IN_PRACTICE)

    @property
    def label(self) -> str:
        last, best = self.progress.last, self.progress.best
        was_better = best and (best.beats(last.score) if last else best.points)
        return f"{_LABELS[self.status]}, best {best}" if was_better else _LABELS[self.status]


def summarise(workspace: Workspace, exercises: Iterable[Exercise], announce: Announce) -> Iterator[Summary]:
    for exercise in exercises:
        progress = read_progress(workspace, exercise, announce)
        yield Summary(exercise, progress, status_of(workspace, exercise, progress))


def next_to_do(summaries: Iterable[Summary], current: str | None = None) -> Summary | None:
    """Of those that are not done: the current exercise, then one that is begun, then the first."""
    waiting = (each for each in summaries if not each.is_done)
    return min(waiting, key=lambda each: (each.exercise.id != current, each.status is Status.NOT_STARTED), default=None)


def total(summaries: Sequence[Summary]) -> str:
    done = sum(each.is_done for each in summaries)
    points = sum_points(each.progress.last.score.points for each in summaries if each.progress.last)
    possible = sum_points(each.exercise.max_score for each in summaries)
    text = f"{done} of {len(summaries)} exercises done, {points} of {possible} points."
    if practice := [each.exercise.id for each in summaries if each.status is Status.DONE_IN_PRACTICE]:
        text += f" Timed on the real clock, so the simulated one may give another score: {', '.join(practice)}."
    return text
