"""Lines of the student's that a finding may point at: where an error was caught, or where work had to queue."""

import _thread
import sys
from typing import Any

from grader.inside.protocol.reports import Event, Place
from grader.inside.runtime import link
from grader.inside.runtime.frames import innermost_places, own_files, own_places
from grader.inside.runtime.loader import hooks
from grader.inside.runtime.patching import Function, replace_method, when_imported

MAX_REPEATS = 30  # of one event
_counts: dict[object, int] = {}
_submitted = _thread._local()


def note(kind: Any, detail: str = "") -> None:
    if stack := places():
        key = kind, stack[-1], detail
        _counts[key] = _counts.get(key, 0) + 1
        if _counts[key] <= MAX_REPEATS:
            link.clock.queue_report(Event(kind, stack, detail))


def places() -> list[Place]:
    """The student's lines that led here, also through a task or a thread pool that runs a library's function."""
    if found := innermost_places() or getattr(_submitted, "places", None):
        return found
    task = running_task()
    return own_places(getattr(task.get_coro(), "cr_origin", None) or ()) if task else []


def running_task() -> Any:
    asyncio = sys.modules.get("asyncio")
    loop = asyncio and getattr(asyncio, "_get_running_loop", type(None))()  # it may be half imported
    return asyncio and loop and asyncio.current_task(loop)


def watch_events() -> None:
    hooks.caught = lambda: note("caught", type(sys.exception()).__name__[:60])
    hooks.raised = lambda: note("raised")
    when_imported("concurrent.futures.thread", _watch_thread_pools)
    when_imported("concurrent.futures.process", lambda module: _watch_size(module.ProcessPoolExecutor, "_max_workers"))
    when_imported("multiprocessing.pool", lambda module: _watch_size(module.Pool, "_processes"))
    for name in ("queue", "asyncio.queues"):
        when_imported(name, lambda module: _watch_queues(module.Queue))
    when_imported("asyncio.locks", _watch_locks)
    when_imported("asyncio.base_events", _watch_thread_safety)


def _watch_size(pool_class: type, attribute: str) -> None:
    def init(real: Function, pool: object, *args: Any, **kwargs: Any) -> None:
        real(pool, *args, **kwargs)
        note("pool", str(getattr(pool, attribute)))

    replace_method(pool_class, "__init__", init)


def _watch_queues(queue_class: type) -> None:
    def init(real: Function, queue: object, *args: Any, **kwargs: Any) -> None:
        real(queue, *args, **kwargs)
        if sys._getframe(2).f_code.co_filename in own_files():  # and not a library's own queue
            note("queue")

    replace_method(queue_class, "__init__", init)


def _watch_thread_pools(module: Any) -> None:
    def init(real: Function, item: Any, *args: Any) -> None:
        real(item, *args)
        item.submitted_at = places()

    def run(real: Function, item: Any, *args: Any) -> None:
        _submitted.places = item.submitted_at
        real(item, *args)

    _watch_size(module.ThreadPoolExecutor, "_max_workers")
    replace_method(module._WorkItem, "__init__", init)
    replace_method(module._WorkItem, "run", run)


def _watch_locks(locks: Any) -> None:
    def acquire(real: Function, lock: Any) -> Any:
        if lock.locked():
            note("queued")
        return real(lock)

    for kind in (locks.Lock, locks.Semaphore):
        replace_method(kind, "acquire", acquire)


def _watch_thread_safety(base_events: Any) -> None:
    def call_soon(real: Function, loop: Any, *args: Any, **kwargs: Any) -> Any:
        if loop._thread_id not in (None, _thread.get_ident()):
            note("wrong-thread")
        return real(loop, *args, **kwargs)

    replace_method(base_events.BaseEventLoop, "call_soon", call_soon)
