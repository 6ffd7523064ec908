"""Which exercise and which answer `grade exN [PATH]` means."""

import os
from pathlib import Path

from grader.cli.options import announce
from grader.cli.student import exercise_around, not_an_exercises_folder
from grader.course.course import Course
from grader.course.exercise import LESSON, Exercise
from grader.errors import UsageError
from grader.submission import workspace
from grader.submission.files import Submission
from grader.submission.reading import has_file_of_stub, read_solution
from grader.submission.search import DEFAULT_WORKSPACE
from grader.submission.starters import hand_out
from grader.suggestions import did_you_mean


def exercise_named(name: str, course: Course, commands: list[str]) -> tuple[Exercise, Path]:
    """By its name or its folder, with the folder from which to look for the answer."""
    if name in course.ids:
        return course.exercise(name), Path.cwd()
    if os.path.isdir(name) and (id := exercise_around(Path(name), course)):
        return course.exercise(id), Path(os.path.abspath(name))
    if name == ".":
        raise not_an_exercises_folder(course)
    suggestion = did_you_mean(name, [*course.ids, *commands])
    raise UsageError(f"There is no exercise or command {name}.{suggestion} `grade list` shows the exercises.")


def choose_in(folder: Path, course: Course, exercise: Exercise) -> tuple[Path, Submission | None] | str:
    """The answer that a batch would take from this folder, or why there is none."""
    from grader.intake import read_one_student, wanted_for

    hand_in = read_one_student(folder, "", wanted_for(course.exercises(), asked=[exercise.id]))
    answer, unread = hand_in.answers.get(exercise.id), hand_in.unread.get(exercise.id)
    if answer and answer.path and not answer.candidates:  # it is too large, which reading it will report
        return folder / answer.path, None
    if problem := hand_in.refusal or (answer and answer.review):
        raise UsageError(f"{folder}: {problem} To grade one file, give its path.")
    if answer is None and has_file_of_stub(folder, exercise):  # a part of a project, as a solution may be
        return folder, read_solution(folder, exercise)
    if answer is None:
        missing = f"There is no {exercise.manifest.file} in {folder}. To grade a file of another name, give its path."
        return f"{missing} {unread.review}" if unread else missing
    if answer.path not in (exercise.manifest.file, f"{exercise.id}/{exercise.manifest.file}"):
        announce(f"Grading {folder / answer.path}.")
    return folder / answer.path, answer.submission


def start_work(course: Course, exercise: Exercise) -> Path:
    folder = workspace.enclosing_workspace(Path.cwd()) or Path(DEFAULT_WORKSPACE)
    # A folder that is there already may hold other people's code, so only `grade init` may claim it.
    fresh = not os.path.lexists(folder)
    hand_out(folder, course.exercises() if fresh else [exercise], claim=fresh)
    answer = Path(os.path.relpath(folder / exercise.id / exercise.manifest.file))
    lesson = f"as {answer.parents[exercise.manifest.file.count('/')] / LESSON} says"
    lesson = lesson if exercise.manifest.is_project else f"with {LESSON} beside it"
    announce(f"Your copy is new: edit {answer}, {lesson}, then run `grade {exercise.id}` again.")
    return answer
