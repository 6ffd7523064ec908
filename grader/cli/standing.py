"""Where a student stands: the rows of `grade list`, and what bare `grade` advises."""

import os
from pathlib import Path
from typing import NamedTuple

from grader.cli.options import progress as warn
from grader.cli.options import say
from grader.cli.student import course_for, how_to_get_a_workspace
from grader.course.exercise import Exercise
from grader.report.prose import Look, paragraph
from grader.report.text import one_line
from grader.submission.progress import Progress, Stage, read_progress, stage_of
from grader.submission.search import answer_in, workspace_near
from grader.submission.workspace import Workspace

_LABELS = {
    Stage.NOT_STARTED: ("not started", None),
    Stage.NOT_GRADED: ("not graded yet", "yellow"),
    Stage.EDITED: ("edited since", "yellow"),
    Stage.EXERCISE_CHANGED: ("exercise updated since", "yellow"),
    Stage.UNFINISHED: ("under way", "yellow"),
    Stage.DONE: ("done", "green"),
}


class _Standing(NamedTuple):
    exercise: Exercise
    progress: Progress
    stage: Stage

    @property
    def score(self) -> str:
        return str(self.progress.last.score) if self.progress.last else f"-/{self.exercise.max_score}"

    @property
    def status(self) -> str:
        last, best = self.progress.last, self.progress.best
        was_better = best and (best.beats(last.score) if last else best.points)
        return _LABELS[self.stage][0] + (f", best {best}" if was_better else "")


def exercise_list(course_folder: Path | None, look: Look) -> list[str]:
    exercises, workspace = course_for(course_folder).exercises(), workspace_near()
    if workspace is None:
        rows = [(each.id, f"{each.max_score} points", each.manifest.file, each.manifest.title) for each in exercises]
        return _table(rows, [None] * len(rows), look)
    standings = _standings(workspace, exercises)
    rows = [(each.exercise.id, each.score, each.status, each.exercise.manifest.title) for each in standings]
    colours = [_LABELS[each.stage][1] for each in standings]
    return [*_table(rows, colours, look), "", paragraph(_total(standings), look)]


def advise() -> None:
    workspace = workspace_near()
    if workspace is None:
        say(how_to_get_a_workspace())
        say("`grade list` shows the exercises, and `grade --help` the commands.")
        return
    standings = _standings(workspace, course_for(None).exercises())
    say(_total(standings))
    waiting = [each for each in standings if each.stage is not Stage.DONE]
    if not waiting:
        say("Every exercise has full marks. Hand in your work as your course asks.", colour="green")
        return
    # The exercise whose folder this is, then one that is begun, then the first.
    exercise, progress, stage = min(
        waiting, key=lambda each: (each.exercise.id != Path.cwd().name, each.stage is Stage.NOT_STARTED)
    )
    id = exercise.id
    answer = answer_in(workspace.folder, exercise)
    say(f"Next: {id}, {exercise.manifest.title}", bold=True)
    if answer is None:
        say(f"Its files are missing: `grade init` adds them. Then read `grade show {id}`.")
    elif stage is Stage.NOT_STARTED:
        say(f"Read `grade show {id}`, edit {os.path.relpath(answer)}, then run `grade {id}`.")
    elif stage is Stage.UNFINISHED and progress.last:
        found = "".join(one_line(finding.message) for finding in progress.last.findings[:1])
        say(f"It scored {progress.last.score}. {found}")
        say(f"Edit {os.path.relpath(answer)}, then run `grade {id}`. If you are stuck, try `grade hint {id}`.")
    elif stage is Stage.EXERCISE_CHANGED:
        say(f"The exercise was updated after its last grading. Run `grade {id}`.")
    else:
        say(f"You have changes that are not graded yet. Run `grade {id}`.")


def _standings(workspace: Workspace, exercises: list[Exercise]) -> list[_Standing]:
    records = ((exercise, read_progress(workspace, exercise, warn)) for exercise in exercises)
    return [_Standing(exercise, progress, stage_of(workspace, exercise, progress)) for exercise, progress in records]


def _total(standings: list[_Standing]) -> str:
    done = sum(each.stage is Stage.DONE for each in standings)
    points = sum(each.progress.last.score.points for each in standings if each.progress.last)
    possible = sum(each.exercise.max_score for each in standings)
    return f"{done} of {len(standings)} exercises done, {points} of {possible} points."


def _table(rows: list[tuple[str, str, str, str]], colours: list[str | None], look: Look) -> list[str]:
    """Titles wrap beside the other columns, or go below them where that leaves too little room."""
    ids, scores, statuses, _ = (max(map(len, column)) for column in zip(*rows, strict=True))
    taken = ids + scores + statuses + 6
    lines = []
    for (id, score, status, title), colour in zip(rows, colours, strict=True):
        start = f"{id:{ids}}  {score:>{scores}}  "
        if look.room(taken) >= 30:
            beside = paragraph(title, look, " " * taken).lstrip()
            lines.append(f"{start}{look.paint(status.ljust(statuses), colour)}  {beside}")
        else:
            lines += [paragraph(status, look, start, colour), paragraph(title, look, " " * (ids + 2))]
    return lines
