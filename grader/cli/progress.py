"""A student's progress: the rows of `grade list`, what bare `grade` advises, and what follows full marks."""

import os
from contextlib import suppress
from pathlib import Path

from rich.table import Column, Table
from rich.text import Text

from grader.cli.markdown import print_markdown
from grader.cli.options import announce, say, standard_output
from grader.cli.student import course_for, exercise_around, how_to_get_a_workspace
from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.errors import UsageError
from grader.report.text import one_line
from grader.student.overview import next_to_do, summarise, total
from grader.submission.progress import Status
from grader.submission.search import answer_in, workspace_near
from grader.submission.workspace import Workspace

_ALL_DONE = "Every exercise has full marks. Hand in your work as your course asks."
_COLOURS = {Status.NOT_STARTED: "", Status.DONE: "green"}


def list_exercises(course_folder: Path | None) -> None:
    exercises, workspace = course_for(course_folder).exercises(), workspace_near()
    if workspace is None:
        _print_table([(e.id, f"{e.max_score} points", Text(e.manifest.file), e.manifest.title) for e in exercises])
        return
    summaries = list(summarise(workspace, exercises, announce))
    _print_table(
        [
            (
                each.exercise.id,
                each.score,
                Text(each.label, _COLOURS.get(each.status, "yellow")),
                each.exercise.manifest.title,
            )
            for each in summaries
        ]
    )
    say()
    say(total(summaries))


def advise() -> None:
    workspace = workspace_near()
    if workspace is None:
        say(how_to_get_a_workspace())
        say("`grade list` shows the exercises, and `grade --help` the commands.")
        return
    course = course_for(None)
    summaries = list(summarise(workspace, course.exercises(), announce))
    say(total(summaries))
    if not (following := next_to_do(summaries, exercise_around(Path.cwd(), course))):
        say(_ALL_DONE, colour="green")
        return
    exercise, progress, status = following
    id = exercise.id
    answer = answer_in(workspace.folder, exercise)
    say(f"Next: {_named(exercise)}", bold=True)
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


def show_next_steps(course: Course, exercise: Exercise, workspace: Workspace | None) -> None:
    """After full marks. Without a workspace there is no progress, and so no next exercise."""
    if ways := exercise.manifest.ways_to_solve.strip():
        say()
        say("Ways to solve it", bold=True)
        print_markdown(ways)
    steps = [f"`grade quiz {exercise.id}` checks that you understand why it works."] if exercise.manifest.quiz else []
    if workspace:
        with suppress(UsageError):  # another exercise's fault must not cost this verdict, and `grade` reports it
            others = (course.exercise(id) for id in course.ids if id != exercise.id)
            if following := next_to_do(summarise(workspace, others, announce)):
                steps.append(f"Next: {_named(following.exercise)}. Read `grade show {following.exercise.id}`.")
            else:
                steps.append(_ALL_DONE)
    for line in ["", *steps] if steps else []:
        say(line)


def _named(exercise: Exercise) -> str:
    return f"{exercise.id}, {exercise.manifest.title}"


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
