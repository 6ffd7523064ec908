"""Repeating a stored verdict, with the submission, the exercise and the seed as they were."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from grader.batch.records import StudentResult, Verdict
from grader.batch.store import Store, read_stored
from grader.batch.worker import environment_of
from grader.course.exercise import Exercise
from grader.errors import UsageError
from grader.grading.session import Session
from grader.grading.verdict import grade
from grader.result import Result, SandboxKind
from grader.sandbox.choice import plan_sandbox
from grader.wording import Announce


class Replay(NamedTuple):
    stored: Verdict
    result: Result
    differences: list[str]  # in the environment, which may explain another verdict

    @property
    def agrees(self) -> bool:
        then, now = ([(c.id, c.passed, c.points) for c in r.checks] for r in (self.stored.result, self.result))
        return then == now


def replay(
    path: Path, only: list[str], course: list[Exercise], sandbox: SandboxKind | None, announce: Announce
) -> Iterator[Replay]:
    student = read_stored(path, StudentResult, versioned=True)
    store = next((store for store in map(Store, path.resolve().parents) if store.exists), None)
    if store is None:
        raise UsageError(f"{path} is not inside a batch folder. Replay the copy in DIR/results.")
    verdicts = {id: g.verdict for id, g in student.exercises.items() if g.verdict and (not only or id in only)}
    if not verdicts:
        which = f" for {', '.join(only)}" if only else ""
        raise UsageError(f"{path} holds no verdict{which}, so there is none to repeat.")
    named = {exercise.digest: exercise for exercise in course}
    exercises = {
        id: named.get(verdict.exercise_hash) or store.trusted_exercise(id, verdict.exercise_hash)
        for id, verdict in verdicts.items()
    }
    plan = plan_sandbox(sandbox, list(exercises.values()), announce)
    image, grader_hash = environment_of(plan)
    with plan.open(announce) as opened:
        for id, verdict in verdicts.items():
            if lost := store.lost_submission(verdict.submission_hash):
                raise UsageError(f"The submission for {id}, {lost}, is lost or has been changed. Restore it.")
            submission = store.submission(verdict.submission_hash)
            result = grade(Session(opened, exercises[id], submission, real_time=False), verdict.seed)
            differences = []
            if image != verdict.image:
                differences.append(f"it was graded in {verdict.image}")
            if grader_hash != verdict.grader_hash:
                differences.append(f"by another build of grade ({verdict.grader_version})")
            yield Replay(verdict, result, differences)
