"""Handing out the gradings that have no verdict yet, and storing each verdict as it arrives."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import AbstractContextManager

from grader.batch.records import Verdict
from grader.batch.store import Store
from grader.batch.worker import Environment, ExerciseBundle, Job, Outcomes, grade_student
from grader.errors import GradeError, GraderFailure
from grader.result import SandboxKind

OpenExecutor = Callable[[], AbstractContextManager[tuple[Executor, int]]]
Hashes = dict[str, str]  # one student's submission hashes, by exercise
ROUNDS = 2


class Dispatcher:
    def __init__(
        self, store: Store, sandbox: SandboxKind, bundles: dict[str, ExerciseBundle], environment: Environment
    ) -> None:
        self._store, self._sandbox, self._bundles, self._environment = store, sandbox, bundles, environment
        self.failures: dict[str, str] = {}  # by verdict key
        self.graded = 0

    def key(self, exercise: str, submission: str) -> str:
        return self._environment.key(self._bundles[exercise], submission)

    def outcome(self, exercise: str, submission: str) -> tuple[str, Verdict] | str:
        """The verdict with its key, or how the grader failed."""
        verdict = self._store.verdict(key := self.key(exercise, submission))
        return (key, verdict) if verdict else self.failures.get(key, "It has not been graded yet.")

    def outstanding(self, students: list[Hashes]) -> list[Hashes]:
        """The same code is graded once, so it always gets the same score."""
        taken: set[str] = set()
        tasks = []
        for hashes in students:
            keys = {id: self.key(id, submission) for id, submission in hashes.items()}
            task = {id: hashes[id] for id, key in keys.items() if key not in taken and not self._store.verdict(key)}
            taken.update(keys.values())
            tasks.append(task)
        return list(filter(None, tasks))

    def run(self, tasks: list[Hashes], open_executor: OpenExecutor, advance: Callable[[], None]) -> None:
        """What fails is tried once more, on fresh workers, each exercise by itself."""
        for _ in range(ROUNDS):
            if not tasks:
                return
            with open_executor() as (executor, capacity):
                self._round(deque(tasks), executor, capacity, advance)
            tasks = [{id: submission} for task in self.outstanding(tasks) for id, submission in task.items()]

    def _round(self, queue: deque[Hashes], executor: Executor, capacity: int, advance: Callable[[], None]) -> None:
        running: dict[Future[Outcomes], Hashes] = {}
        while queue or running:
            while queue and len(running) < 2 * capacity:  # only these few are held in memory
                hashes = queue.popleft()
                submissions = {id: self._store.submission(digest) for id, digest in hashes.items()}
                job = Job(self._sandbox, self._bundles, self._environment, submissions)
                running[executor.submit(grade_student, job)] = hashes
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                hashes = running.pop(future)
                try:
                    outcomes = future.result()
                except Exception as error:  # a worker's fault is a grader error for this student alone
                    outcomes = dict.fromkeys(hashes, GraderFailure(f"{type(error).__name__}: {error}"))
                self._keep(hashes, outcomes)
                advance()

    def _keep(self, hashes: Hashes, outcomes: Outcomes) -> None:
        for id, outcome in outcomes.items():
            if isinstance(outcome, GradeError):
                self.failures[self.key(id, hashes[id])] = str(outcome)
            else:
                self._store.save_verdict(self.key(id, hashes[id]), outcome)
                self.graded += 1
