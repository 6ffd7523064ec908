"""The server's side of the grading process. One job runs at a time, and the newest wins."""

import asyncio
import subprocess
import sys
from asyncio.subprocess import Process
from contextlib import suppress

import msgspec

from grader.sandbox.sandbox import MAX_REPLY_BYTES
from grader.serve.jobs import Activity, Job, NotGraded, Outcome

_replies: msgspec.json.Decoder[Activity | Outcome] = msgspec.json.Decoder(Activity | Outcome)
_ENDED = NotGraded("The grading process ended before its verdict. Nothing was scored; try again.")


class Runner:
    def __init__(self) -> None:
        self.activity = ""
        self._process: Process | None = None
        self._turn = asyncio.Lock()
        self._wanted: Job | None = None  # the newest job, until it ends or is cancelled
        self._running: Job | None = None

    @property
    def grading(self) -> str | None:
        """The id of the exercise that is being graded."""
        return self._wanted.exercise if self._wanted and not self._wanted.warm_up else None

    async def run(self, job: Job) -> Outcome | None:
        """None if it was cancelled. A warm-up never cancels a grading."""
        if job.warm_up and self.grading:
            return None
        if not (self._running and self._running.warm_up and self._running.exercise == job.exercise):
            self.cancel()
        self._wanted = job
        async with self._turn:
            try:
                # A process that was waiting may have ended unnoticed, so its failure gets a second try.
                outcome = await self._run_in_process(job) if self._process else _ENDED
                outcome = await self._run_in_process(job) if outcome is _ENDED else outcome
            finally:
                self._running, self.activity = None, ""
                if is_wanted := self._wanted is job:
                    self._wanted = None
        return outcome if is_wanted else None

    async def _run_in_process(self, job: Job) -> Outcome:
        if self._wanted is job and not (self._process and self._process.returncode is None):
            self._process = await _start()
        if self._wanted is not job:
            return _ENDED
        self._running = job
        return await self._exchange(job)

    def cancel(self) -> None:
        self._wanted = None
        if self._running:
            self._kill()

    async def close(self) -> None:
        self.cancel()
        async with self._turn:
            if process := self._kill():
                await process.wait()

    async def _exchange(self, job: Job) -> Outcome:
        process = self._process
        assert process and process.stdin and process.stdout
        process.stdin.write(msgspec.json.encode(job) + b"\n")
        while (line := await process.stdout.readline()).endswith(b"\n"):
            if not isinstance(reply := _replies.decode(line), Activity):
                return reply
            self.activity = reply.text
        self._kill()
        await process.wait()
        return _ENDED

    def _kill(self) -> Process | None:
        process, self._process = self._process, None
        if process and process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
        return process


async def _start() -> Process:
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "grader.serve.worker"),  # with -P, no file of the workspace is imported
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        limit=MAX_REPLY_BYTES,
        # Ctrl-C is for the server, which then ends this process.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
