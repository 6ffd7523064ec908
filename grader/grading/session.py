"""One submission loaded into a sandbox, and the calls made of it."""

import re
from functools import cached_property

import msgspec
from msgspec import Struct

from grader.course.exercise import Exercise
from grader.course.manifest import Limits
from grader.errors import GraderFailure
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.trace import Request, Scenario, Task, Trace
from grader.submission.files import Submission

# Imported once and not in every call, when the code has a word that matches. The nursery may be root,
# so the submission only ever picks from this table and the manifest's packages.
_WARM_IMPORTS = {
    r"\b(asyncio|async)\b": ["asyncio", "concurrent.futures.thread", "encodings.idna"],
    r"ThreadPoolExecutor": ["concurrent.futures.thread"],
    r"ProcessPoolExecutor": ["concurrent.futures.process"],
    r"multiprocessing|ProcessPoolExecutor": ["multiprocessing.popen_fork", "multiprocessing.synchronize"],
    r"\bmultiprocessing\b": ["multiprocessing.pool", "multiprocessing.queues"],
    r"urllib\.request|from urllib import": ["urllib.request", "encodings.idna"],
    r"\bhttp\.client\b": ["http.client", "encodings.idna"],
    r"\bhttpx\b": ["httpcore", "anyio._backends._asyncio"],
    r"\brequests\b": ["netrc"],
    r"spawn|forkserver": ["multiprocessing.popen_spawn_posix", "multiprocessing.resource_tracker"],
    r"\bsocket\b": ["socket", "encodings.idna"],
    **{rf"\b{name}\b": [name] for name in ("dataclasses", "logging", "queue", "random", "subprocess", "threading")},
}

# After one call has run away, later ones get this share of the limits that cost real time.
SHORT_CPU, SHORT_STEPS = 1 / 6, 1 / 12
NOTABLE_CPU_SECONDS = 2
_CPU_ADVICE = "Your own code used seconds of real CPU time. That is not scored, but outside the grader it would delay."
PATIENCE = 8  # the strikes after which no further call is tried


class _Loaded(Struct):
    port: int
    can_simulate: bool


class Session:
    def __init__(self, sandbox: Sandbox, exercise: Exercise, submission: Submission, real_time: bool) -> None:
        """Starts loading, and does not wait for it."""
        self.sandbox, self.exercise, self.submission = sandbox, exercise, submission
        self.real_time = real_time
        self.notes: list[str] = []
        self._traces: dict[bytes, tuple[Trace, Limits]] = {}
        self._failed_import: tuple[Trace, Limits] | None = None
        self._strikes = 0
        self._send_load()

    @cached_property
    def port(self) -> int:
        """The judge's web port. Asking for it waits until the submission is loaded."""
        loaded = self.sandbox.receive(_Loaded)
        if not loaded.can_simulate and not self.real_time:
            self._use_real_clock("Practice only. This system cannot simulate time, so machine load counts.")
        return loaded.port

    def call(self, request: Request, tasks: dict[str, Task]) -> tuple[Trace, Limits]:
        """The trace, and the limits that held. Checks that make the same call share one run."""
        key = msgspec.json.encode([request, tasks])
        if key not in self._traces:
            self._traces[key] = self._failed_import or self._run(Scenario(request, tasks, self._limits()))
        return self._traces[key]

    def _run(self, scenario: Scenario) -> tuple[Trace, Limits]:
        if self._strikes >= PATIENCE:
            return Trace(1, "limit", "not-tried", 0, 0), scenario.limits
        self.port  # noqa: B018 - the judge takes calls only once it has loaded
        self.sandbox.send({"call": scenario})
        trace = self.sandbox.receive(Trace)
        if trace.ending == "starved":
            raise GraderFailure("This machine is too busy to finish the grading. Nothing was scored; try again.")
        if trace.ending == "real-wait" and not self.real_time:
            self._use_real_clock(f"Timed on the real clock, where load counts: the code waits on {trace.detail}.")
            return self._run(scenario)
        if trace.ending == "limit" and trace.detail not in ("output", "memory", "threads"):
            self._strikes += PATIENCE // 2 if self.real_time or trace.detail == "stuck" else 1
        if trace.ending == "finished" and trace.cpu_seconds > NOTABLE_CPU_SECONDS and _CPU_ADVICE not in self.notes:
            self.notes.append(_CPU_ADVICE)
        if trace.began is None:
            self._failed_import = trace, scenario.limits
        return trace, scenario.limits

    def _limits(self) -> Limits:
        limits = self.exercise.manifest.limits
        if not self._strikes:
            return limits
        return msgspec.structs.replace(
            limits,
            cpu_seconds=limits.cpu_seconds * SHORT_CPU,
            clock_steps=int(limits.clock_steps * SHORT_STEPS),
        )

    def _use_real_clock(self, note: str) -> None:
        self.notes.append(note)
        self.real_time = True
        self._send_load()
        self.sandbox.receive(_Loaded)

    def _send_load(self) -> None:
        manifest, provided = self.exercise.manifest, self.exercise.sandbox_files
        helpers = {
            name: source
            for name, source in self.submission.helpers.items()
            # A package would be imported in place of a provided module of its name.
            if name.partition("/")[0].removesuffix(".py") + ".py" not in (*provided, manifest.file)
        }
        own = helpers | {manifest.file: self.submission.source}
        sources = [*own.values(), *(source for name, source in provided.items() if name.endswith(".py"))]
        text = b"\n".join(sources).decode(errors="replace")
        packages = [name for name in manifest.packages if re.search(rf"\b{name}\b", text)]
        warm = [name for words, names in _WARM_IMPORTS.items() if re.search(words, text) for name in names]
        load = {
            "own_files": own,
            "provided_files": provided,
            "packages": list(manifest.packages),
            "package_folder": self.sandbox.package_folder(self.exercise.requirements) if packages else None,
            "preload": warm + packages,
            "work_functions": manifest.work,
            "real_time": self.real_time,
        }
        self.sandbox.send({"load": load})
