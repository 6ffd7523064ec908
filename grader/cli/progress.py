"""A student's progress: the rows of `grade list`, and what bare `grade` advises."""

import os
from pathlib import Path
from typing import NamedTuple

from rich.table import Column, Table
from rich.text import Text

from grader.cli.options import announce, say, standard_output
from grader.cli.student import course_for, how_to_get_a_workspace
from grader.course.exercise import Exercise
from grader.points import sum_points
from grader.report.text import one_line
from grader.submission.progress import Progress, Status, read_progress, status_of
from grader.submission.search import answer_in, workspace_near
from grader.submission.workspace import Workspace

_LABELS = {
    Status.NOT_STARTED: ("not started", None),
    Status.NOT_GRADED: ("not graded yet", "yellow"),
    Status.EDITED: ("edited since", "yellow"),
    Status.EXERCISE_CHANGED: ("exercise updated since", "yellow"),
    Status.UNFINISHED: ("under way", "yellow"),
    Status.DONE_IN_PRACTICE: ("done in practice", "yellow"),
    Status.DONE: ("done", "green"),
}


class _Summary(NamedTuple):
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
        label = _LABELS[self.status][0]
        return f"{label}, best {best}" if was_better else label


def list_exercises(course_folder: Path | None) -> None:
    exercises, workspace = course_for(course_folder).exercises(), workspace_near()
    if workspace is None:
        _print_table([(e.id, f"{e.max_score} points", Text(e.manifest.file), e.manifest.title) for e in exercises])
        return
    summaries = _summaries(workspace, exercises)
    _print_table(
        [
            (
                each.exercise.id,
                each.score,
                Text(each.label, _LABELS[each.status][1] or ""),
                each.exercise.manifest.title,
            )
            for each in summaries
        ]
    )
    say()
    say(_total(summaries))


def advise() -> None:
    workspace = workspace_near()
    if workspace is None:
        say(how_to_get_a_workspace())
        say("`grade list` shows the exercises, and `grade --help` the commands.")
        return
    summaries = _summaries(workspace, course_for(None).exercises())
    say(_total(summaries))
    waiting = [each for each in summaries if not each.is_done]
    if not waiting:
        say("Every exercise has full marks. Hand in your work as your course asks.", colour="green")
        return
    # The exercise whose folder this is, then one that is begun, then the first.
    exercise, progress, status = min(
        waiting, key=lambda each: (each.exercise.id != Path.cwd().name, each.status is Status.NOT_STARTED)
    )
    id = exercise.id
    answer = answer_in(workspace.folder, exercise)
    say(f"Next: {id}, {exercise.manifest.title}", bold=True)
    if answer is None:
        say(f"Its files are missing: `grade init` adds them. Then read `grade show {id}`.")
    elif status is Status.NOT_STARTED:
        say(f"Read `grade show {id}`, edit {os.path.relpath(answer)}, then run `grade {id}`.")
    elif status is Status.UNFINISHED and progress.last:
        found = "".join(one_line(finding.message) for finding in progress.last.findings[:1])
        say(f"It scored {progress.last.score}. {found}")
        say(f"Edit {os.path.relpath(answer)}, then run `grade {id}`. If you are stuck, try `grade hint {id}`.")
    elif status is Status.EXERCISE_CHANGED:
        say(f"The exercise was updated after its last grading. Run `grade {id}`.")
    else:
        say(f"You have changes that are not graded yet. Run `grade {id}`.")


def _summaries(workspace: Workspace, exercises: list[Exercise]) -> list[_Summary]:
    records = ((exercise, read_progress(workspace, exercise, announce)) for exercise in exercises)
    return [_Summary(exercise, progress, status_of(workspace, exercise, progress)) for exercise, progress in records]


def _total(summaries: list[_Summary]) -> str:
    done = sum(each.is_done for each in summaries)
    points = sum_points(each.progress.last.score.points for each in summaries if each.progress.last)
    possible = sum_points(each.exercise.max_score for each in summaries)
    total = f"{done} of {len(summaries)} exercises done, {points} of {possible} points."
    if practice := [each.exercise.id for each in summaries if each.status is Status.DONE_IN_PRACTICE]:
        total += f" Timed on the real clock, so the simulated one may give another score: {', '.join(practice)}."
    return total


def _print_table(rows: list[tuple[str, str, Text, str]]) -> None:
    table = Table.grid(
        Column(no_wrap=True),
        Column(no_wrap=True, justify="right"),
        Column(overflow="fold"),
        Column(overflow="fold"),
        padding=(0, 2),
    )
    for id, score, label, title in rows:
        table.add_row(id, score, label, Text(one_line(title)))
    standard_output().print(table)
