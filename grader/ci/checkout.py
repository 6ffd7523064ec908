"""From a checkout to the results of the exercises that it changes."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.ci import job
from grader.ci.answers import FoundAnswer, NoAnswer, Work, work_in
from grader.ci.history import GitHistory
from grader.ci.tree import repository_of, tree_on_disk
from grader.course.course import Course
from grader.course.exercise import LESSON
from grader.errors import UsageError
from grader.grading.scenario import new_seed
from grader.grading.session import Session
from grader.grading.verdict import start_grading, ungraded
from grader.kinds import Kind
from grader.result import Finding, Result, SandboxKind
from grader.sandbox.choice import plan_sandbox
from grader.wording import Announce

NOT_FINAL = "These points are not final, because they were timed on the real clock."


class Selection(Struct, frozen=True):
    work: list[Work]
    merge_base: str | None
    remark: str  # for when there is nothing to grade


def select(path: Path, course_folder: Path | None, base: str | None, named: Sequence[str]) -> Selection:
    """Without `base`, a pull request's job gives it."""
    folder, repository = Path(os.path.abspath(path)), repository_of(path)
    has_base = base or job.is_pull_request()
    if has_base and course_folder and repository and repository_of(course_folder) == repository:
        raise UsageError(
            f"The course {course_folder} is part of the checkout, so a pull request could rewrite its suites. "
            "Check the course out into a folder of its own, and give that to --course."
        )
    course = Course(course_folder)
    exercises = course.exercises()
    prefix = "".join(f"{part}/" for part in folder.relative_to(repository or folder).parts)
    with_data = any(exercise.manifest.is_project for exercise in exercises)
    tree = tree_on_disk(repository or folder, prefix, with_data)
    now = work_in(tree, exercises, named)
    if named:
        return Selection([now[course.exercise(id).id] for id in dict.fromkeys(named)], None, "")

    work = list(now.values())
    names = f"Answers are found by name: {', '.join(f'{one.manifest.file} for {one.id}' for one in exercises)}."
    if not has_base:
        if not (begun := [one for one in work if one.is_begun()]):
            _refuse_unknown_exercises(repository or folder, tree.files, course)
        return Selection(begun, None, f"No exercise differs from its stub. {names}")
    if repository is None:
        raise UsageError(f"{path} is not in a git repository, so it has no base. Clone it, or use --exercise.")
    history = GitHistory(repository)
    commit = history.merge_base(base or job.base_from_environment(history))
    old_tree = history.tree_at(commit, prefix, with_data)
    before = work_in(old_tree, exercises)
    changed = [one for one in work if one.differs_from(before[one.exercise.id])]
    answers = (one.answer() for one in changed)
    graded = {each.path_of(name) for each in answers if isinstance(each, FoundAnswer) for name in each.submission.files}
    edited = (
        path for path, text in tree.files.items() if text.splitlines() != old_tree.files.get(path, b"").splitlines()
    )
    _refuse_unknown_exercises(repository, {*edited} - graded, course)
    return Selection(changed, commit, f"No exercise has changed since {commit[:12]}. {names}")


def _refuse_unknown_exercises(root: Path, paths: Iterable[str], course: Course) -> None:
    """A workspace's folder for an exercise has its lesson. Work on one that the course lacks must not pass unseen."""
    folders = {folder for path in paths for folder in Path(path).parents[:-1]}
    for folder in sorted(folder for folder in folders if {*course.ids, "exercises"}.isdisjoint(folder.parts)):
        if os.path.lexists(root / folder / LESSON):
            raise UsageError(
                f"{folder.as_posix()} is an exercise that this course does not have, so nothing was scored. Staff must "
                "give the right course to --course, or put it in the copy of grade that the workflow installs."
            )


def grade_selection(selection: Selection, kind: SandboxKind, announce: Announce) -> list[Result]:
    answers = {work.exercise: work.answer() for work in selection.work}
    results = {
        exercise: ungraded(exercise, Kind.MISSING, answer.reason, kind, answer.hint)
        for exercise, answer in answers.items()
        if isinstance(answer, NoAnswer)
    }
    if runnable := {exercise: answer for exercise, answer in answers.items() if isinstance(answer, FoundAnswer)}:
        with plan_sandbox(kind, list(runnable), announce).open(announce) as sandbox:
            started = {
                exercise: start_grading(Session(sandbox, exercise, answer.submission, False), new_seed())
                for exercise, answer in runnable.items()
            }
            results |= {exercise: _placed(finish(), runnable[exercise]) for exercise, finish in started.items()}
    return [results[exercise] for exercise in answers]


def _placed(result: Result, answer: FoundAnswer) -> Result:
    """With paths that start at the repository's root."""

    def placed(finding: Finding) -> Finding:
        return replace(finding, file=answer.path_of(finding.file))

    checks = [replace(check, findings=list(map(placed, check.findings))) for check in result.checks]
    not_final = [NOT_FINAL] if result.clock == "real" else []
    return replace(result, file=answer.path, checks=checks, notes=[*not_final, *answer.notes, *result.notes])
