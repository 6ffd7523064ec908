"""asyncio for a test, on simulated time. It takes turns with the submission's own loop."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from grader.grading.hosting.standard_library import now
from grader.inside.settings import TICKS_PER_SECOND

if TYPE_CHECKING:
    from grader.grading.ordinary.peer import HostPeer


class SimulatedEventLoop(asyncio.BaseEventLoop):
    """It is its own selector, and has no sockets."""

    def __init__(self, peer: "HostPeer") -> None:
        super().__init__()
        self._peer, self._selector, self._is_woken = peer, self, False
        self._clock_resolution = 1 / TICKS_PER_SECOND

    def time(self) -> float:
        return self._peer.conversation.uptime + now()

    def run_forever(self) -> None:
        self._peer.event_loops.append(self)
        try:
            super().run_forever()
        finally:
            with suppress(ValueError):
                self._peer.event_loops.remove(self)

    def select(self, timeout: float | None) -> list[Any]:
        self._is_woken = False
        if self._peer.sandbox_has_a_loop:
            self._peer.ask("run_loop", timeout)
        else:
            self._peer.conversation.wait_until(lambda: self._is_woken, timeout)
        return []

    def run_in_executor(self, executor: Any, function: Any, *args: Any) -> Any:  # type: ignore[override]
        from grader.grading.hosting.executor import ThreadPoolExecutor

        return super().run_in_executor(executor or ThreadPoolExecutor(), function, *args)

    def _process_events(self, _: list[Any]) -> None:
        pass

    def _write_to_self(self) -> None:
        self._is_woken = True
