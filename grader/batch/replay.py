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
    differences: list[str]  # in the conditions, which may explain another verdict
    same_schedules: list[str]  # the checks that failed under the same schedule as then
    secrets: list[str]  # the secret checks whose details are in `result`

    @property
    def agrees(self) -> bool:
        then, now = ([(c.id, c.passed, c.points) for c in r.checks] for r in (self.stored.result, self.result))
        return then == now


def replay(
    path: Path,
    only: list[str],
    course: list[Exercise],
    sandbox: SandboxKind | None,
    announce: Announce,
    reveal_secrets: bool,
) -> Iterator[Replay]:
    """Nothing is stored, so what this shows of secret checks never enters a page or an upload."""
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
            result = grade(Session(opened, exercises[id], submission, real_time=False), verdict.seed, reveal_secrets)
            differences = []
            if image != verdict.image:
                differences.append(f"it was graded in {verdict.image}")
            if grader_hash != verdict.grader_hash:
                differences.append(f"it was graded by another build of grade ({verdict.grader_version})")
            then, now = _schedules(verdict.result), _schedules(result)
            both = [check for check in then if check in now and (then[check] or now[check])]
            if other := [check for check in both if then[check] != now[check]]:
                differences.append(f"the failing schedule of {', '.join(other)} is another one")
            same = [check for check in both if then[check] == now[check]]
            secrets = [check.id for check in exercises[id].manifest.checks if check.secret and reveal_secrets]
            yield Replay(verdict, result, differences, same, secrets)


def _schedules(result: Result) -> dict[str, str]:
    """By check. It is blank unless the check failed under another order than the default one."""
    return {check.id: check.search.failing_schedule for check in result.checks if check.search}
