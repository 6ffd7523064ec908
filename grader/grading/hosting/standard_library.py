"""`time`, `threading` and `asyncio` as a service sees them.

A service is a plain class that sleeps for its costs and uses locks, so it also runs without the grader. Here those
calls wait on simulated time. An operation runs without interruption until it sleeps or waits.
"""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from greenlet import getcurrent

from grader.errors import CourseError
from grader.grading.hosting.loop import Task, current_loop
from grader.inside.settings import TICKS_PER_SECOND


def wait_until(condition: Callable[[], object], timeout: float | None = None) -> bool:
    if loop := current_loop():
        return loop.wait_until(condition, timeout)
    if timeout is None and not condition():
        raise CourseError("A suite waited for a service outside a call. Read the service's state in place of that.")
    return bool(condition())


def sleep(seconds: float) -> None:
    wait_until(lambda: False, seconds)


def now() -> float:
    return loop.now / TICKS_PER_SECOND if (loop := current_loop()) else 0.0


async def sleep_async(seconds: float, result: Any = None) -> Any:
    sleep(seconds)
    return result


async def to_thread(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return function(*args, **kwargs)


class Semaphore:
    def __init__(self, value: int = 1) -> None:
        self._value = value

    def acquire(self, blocking: bool = True, timeout: float | None = None) -> bool:
        taken = wait_until(lambda: self._value > 0, 0 if not blocking else None if timeout == -1 else timeout)
        self._value -= taken
        return taken

    def release(self, n: int = 1) -> None:
        self._value += n

    def locked(self) -> bool:
        return self._value <= 0

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()


class RLock(Semaphore):
    def __init__(self) -> None:
        super().__init__()
        self._owner: object = None
        self._depth = 0

    def acquire(self, blocking: bool = True, timeout: float | None = None) -> bool:
        if self._owner is not getcurrent() and not super().acquire(blocking, timeout):
            return False
        self._owner, self._depth = getcurrent(), self._depth + 1
        return True

    def release(self, n: int = 1) -> None:
        self._depth -= 1
        if not self._depth:
            self._owner = None
            super().release()


class Condition:
    def __init__(self, lock: Semaphore | None = None) -> None:
        self._lock = lock or RLock()
        self._waiters: list[object] = []

    def acquire(self, *args: Any, **kwargs: Any) -> bool:
        return self._lock.acquire(*args, **kwargs)

    def release(self) -> None:
        self._lock.release()

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()

    def wait(self, timeout: float | None = None) -> bool:
        self._waiters.append(me := object())
        self.release()
        try:
            return wait_until(lambda: me not in self._waiters, timeout)
        finally:
            self._waiters = [waiter for waiter in self._waiters if waiter is not me]
            self.acquire()

    def wait_for(self, predicate: Callable[[], Any], timeout: float | None = None) -> Any:
        deadline = None if timeout is None else now() + timeout
        while not predicate() and self.wait(None if deadline is None else deadline - now()):
            pass
        return predicate()

    def notify(self, n: int = 1) -> None:
        del self._waiters[:n]

    def notify_all(self) -> None:
        self._waiters.clear()


class Event:
    def __init__(self) -> None:
        self._flag = False

    def is_set(self) -> bool:
        return self._flag

    def set(self) -> None:
        self._flag = True

    def clear(self) -> None:
        self._flag = False

    def wait(self, timeout: float | None = None) -> bool:
        return wait_until(self.is_set, timeout)


class Barrier:
    def __init__(self, parties: int, action: Callable[[], object] | None = None, timeout: float | None = None) -> None:
        self.parties, self._action, self._timeout, self._arrived = parties, action, timeout, 0

    def wait(self, timeout: float | None = None) -> int:
        rounds, position = divmod(self._arrived, self.parties)
        if position == self.parties - 1 and self._action:
            self._action()
        self._arrived += 1
        if not wait_until(lambda: self._arrived >= (rounds + 1) * self.parties, timeout or self._timeout):
            raise threading.BrokenBarrierError
        return position


class Thread:
    """It starts only from within an operation or an ordinary test."""

    def __init__(
        self, group: None = None, target: Any = None, name: str = "", args: Any = (), kwargs: Any = None, **options: Any
    ) -> None:
        self.__call = partial(target, *args, **kwargs or {}) if target else lambda: None
        self.__task: Task | None = None
        self.name, self.daemon = name or "Thread", bool(options.get("daemon"))

    def run(self) -> None:
        self.__call()

    def start(self) -> None:
        if not (loop := current_loop()):
            raise CourseError("A service can start a thread or a timer only within one of its operations.")
        self.__task = loop.spawn(self.run)

    def is_alive(self) -> bool:
        return self.__task is not None and not self.__task.dead

    def join(self, timeout: float | None = None) -> None:
        wait_until(lambda: not self.is_alive(), timeout)


class Timer(Thread):
    def __init__(self, interval: float, function: Callable[..., Any], args: Any = None, kwargs: Any = None) -> None:
        super().__init__(target=function, args=args or (), kwargs=kwargs)
        self._delay, self._cancelled = interval, False

    def run(self) -> None:
        if not wait_until(lambda: self._cancelled, self._delay):
            super().run()

    def cancel(self) -> None:
        self._cancelled = True


def _thread_number() -> int:
    return getattr(getcurrent(), "number", 0)


THREADING: dict[str, Any] = {
    "Lock": Semaphore,
    "BoundedSemaphore": Semaphore,
    "get_ident": _thread_number,
    **{kind.__name__: kind for kind in (Semaphore, RLock, Condition, Event, Barrier, Thread, Timer)},
}
_FOR_SERVICES: dict[str, dict[str, Any]] = {
    "time": {"sleep": sleep, "monotonic": now, "perf_counter": now, "time": now},
    "asyncio": {"sleep": sleep_async, "to_thread": to_thread},
    "threading": THREADING,
}


def for_services(module: str) -> dict[str, Any]:
    return _FOR_SERVICES.get(module, {})
