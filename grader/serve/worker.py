"""The process that grades. pytest needs a process to itself, and ending this one cancels a grading.

It keeps one sandbox ready. The sandbox ends when its input closes, so it never outlives this process.
"""

import gc
import os
import threading
import traceback
from pathlib import Path
from queue import SimpleQueue

import msgspec

from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.errors import GradeError, GraderFailure
from grader.grading.scenario import new_seed
from grader.grading.session import Session
from grader.grading.suite import check_suite
from grader.grading.verdict import OUTPUT_CHARACTERS, grade, ungraded
from grader.inside.judge.record import OUTPUT_KEPT
from grader.kinds import Kind
from grader.sandbox.choice import SandboxPlan, plan_sandbox
from grader.sandbox.sandbox import Sandbox
from grader.serve.jobs import Activity, Graded, Job, NotGraded, Outcome
from grader.student.grading import record_grading
from grader.submission.files import SubmissionTooLarge
from grader.submission.reading import read_answer
from grader.submission.workspace import is_own_work
from grader.wording import Announce


class Worker:
    def __init__(self, announce: Announce) -> None:
        self._announce = announce
        self._ready: dict[object, tuple[SandboxPlan, Sandbox]] = {}  # at most one, by all that its choice depends on

    def run(self, job: Job) -> Outcome:
        """A failure of the grader is never a score."""
        try:
            if self._ready:
                try:
                    return self._run(job)
                except GraderFailure:  # the sandbox may have ended while it waited, as when Docker restarts
                    self._close()
            return self._run(job)
        except (GradeError, OSError) as error:
            reason = str(error)
        except Exception:
            reason = f"This is a fault in grade, not in your code. Please report it.\n{traceback.format_exc()}"
        self._close()
        return NotGraded(reason.encode(errors="replace").decode())

    def _close(self) -> None:
        while self._ready:
            self._ready.popitem()[1][1].close()

    def _run(self, job: Job) -> Outcome:
        exercise, answer = Course(Path(job.course)).exercise(job.exercise), Path(job.answer)
        if not answer.exists():
            return NotGraded(f"{answer} is not there. Put it back, or reset the exercise to get the stub.")
        plan, sandbox = self._sandbox_for(job, exercise)
        if job.warm_up:
            check_suite(exercise)  # this imports most of what a grading needs
            return NotGraded("")
        try:
            submission = read_answer(answer, exercise)
        except SubmissionTooLarge as error:
            return Graded(ungraded(exercise, Kind.LIMIT, str(error), plan.kind), {})
        session = Session(sandbox, exercise, submission, real_time=False)
        self._announce("")
        result = grade(session, new_seed(), only=[job.check] if job.check else [], all_timelines=True)
        notes = [*filter(None, [plan.note]), *result.notes]
        record_grading(answer, exercise, submission, result, notes.append)
        return Graded(
            msgspec.structs.replace(result, notes=notes),
            {name: content.decode("utf-8-sig", "replace") for name, content in submission.code.items()},
            [check.id for check in result.checks if _is_cut(check.output, job)],
        )

    def _sandbox_for(self, job: Job, exercise: Exercise) -> tuple[SandboxPlan, Sandbox]:
        own_work = is_own_work(Path(job.answer))
        key = exercise.digest, job.sandbox, own_work
        if key not in self._ready:
            self._close()
            plan = plan_sandbox(job.sandbox, [exercise], self._announce, own_work)
            self._ready[key] = plan, plan.open(self._announce)
        return self._ready[key]


def _is_cut(output: str, job: Job) -> bool:
    return len(output.encode()) >= OUTPUT_KEPT if job.check else len(output) >= OUTPUT_CHARACTERS


def main() -> None:
    gc.freeze()  # what was imported is never garbage
    # A suite or pip may use the standard streams, so the messages move to descriptors of their own.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    lines: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        for line in requests:
            lines.put(line)
        os._exit(0)  # the server has gone, so nobody waits for a verdict

    def send(reply: Activity | Outcome) -> None:
        replies.write(msgspec.json.encode(reply) + b"\n")
        replies.flush()

    threading.Thread(target=listen, daemon=True).start()
    worker = Worker(lambda text: send(Activity(text)))
    while True:
        send(worker.run(msgspec.json.decode(lines.get(), type=Job)))


if __name__ == "__main__":
    main()
