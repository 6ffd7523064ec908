"""Pins what would differ from run to run: randomness, the order of sets of objects, and ties between tasks."""

import _random
import ctypes
import itertools
import os
import sys
import weakref
from collections.abc import Callable
from typing import Any

from grader.inside.runtime.loader import hooks
from grader.inside.runtime.patching import Function, replace_function, replace_method, set_on_type, when_imported
from grader.inside.runtime.peeking import attribute_of
from grader.inside.runtime.simulation.scheduler import scheduler
from grader.inside.runtime.simulation.steps import recorder

SAME_MOMENT = 1e-4  # seconds; each reading of the clock adds a nanosecond
_HASH_SLOT = 15  # `tp_hash`, counted in pointers
_source = _random.Random(0)
_hashes: dict[int, tuple[int, object]] = {}
_serials = itertools.count(1)


def seed(process: int) -> None:
    _source.seed(process + 1)
    if random := sys.modules.get("random"):
        random.seed(process)


def _urandom(_: Function, size: int, *__: object) -> bytes:
    return _source.getrandbits(8 * size).to_bytes(size)


def _seed(real: Function, generator: object, value: object = None) -> None:
    real(generator, _source.getrandbits(128) if value is None else value)


def _serial_hash(value: object) -> int:
    """In place of its address. It is scrambled, so that a set does not keep the order of creation by luck."""
    key = id(value)
    if key not in _hashes:
        _hashes[key] = next(_serials) * 0x9E3779B1 % 2**32 >> 8, weakref.ref(value, _forget(key))
    return _hashes[key][0]


def _forget(key: int) -> Callable[[object], object]:
    return lambda _, hashes=_hashes: hashes.pop(key, None)  # type: ignore[misc]


def pinned(kind: Any) -> Any:
    """For the student's classes, and for the futures, tasks and threads that students keep in sets."""
    if isinstance(kind, type) and attribute_of(kind, "__hash__") is object.__hash__ and kind.__weakrefoffset__:
        if kind.__module__ == "_asyncio":  # a C type
            set_on_type(kind, "__hash__", _serial_hash)
            _slots_of(kind)[_HASH_SLOT] = _slots_of(_Hashed)[_HASH_SLOT]
        else:
            type.__setattr__(kind, "__hash__", _serial_hash)
    return kind


class _Hashed:
    __hash__ = _serial_hash


def _slots_of(kind: type) -> Any:
    return ctypes.cast(id(kind), ctypes.POINTER(ctypes.c_void_p))


def _pin_threads(threading: Any) -> None:
    known = list(threading._dangling)  # a set that has the main thread under its old hash
    threading._dangling.clear()
    pinned(threading.Thread)
    threading._dangling.update(known)


def _pin_tasks(tasks: Any) -> None:
    pinned(tasks.Task)
    pinned(tasks.Future)


def _vary_timers(events: Any) -> None:
    """asyncio keeps the order of `call_soon`, and promises none for timers that are due together."""

    def earlier(real: Function, one: Any, other: Any) -> Any:
        if scheduler.reversed and abs(one._when - getattr(other, "_when", 0)) < SAME_MOMENT:
            return one._when > other._when
        return real(one, other)

    def run(real: Function, handle: object) -> None:
        recorder.woke_tasks(1)
        real(handle)

    replace_method(events.TimerHandle, "__lt__", earlier)
    replace_method(events.TimerHandle, "_run", run)


def _use_standard_loop(uvloop: Any) -> None:
    """Its loop behaves the same, but waits on the kernel's clock."""
    asyncio = sys.modules["asyncio"]
    uvloop.Loop = uvloop.new_event_loop = asyncio.SelectorEventLoop
    uvloop.run = lambda main, *, debug=None, **_: asyncio.run(main, debug=debug)
    uvloop.install = lambda: None


def install() -> None:
    hooks.pinned = pinned
    for name in ("urandom", "getrandom"):
        replace_function(os, name, _urandom)
    replace_method(_random.Random, "seed", _seed)
    when_imported("random", lambda random: random.seed(recorder.process))
    when_imported("_asyncio", _pin_tasks)
    when_imported("asyncio.events", _vary_timers)
    when_imported("concurrent.futures._base", lambda futures: pinned(futures.Future))
    when_imported("threading", _pin_threads)
    when_imported("multiprocessing.process", lambda process: pinned(process.BaseProcess))
    when_imported("multiprocessing.connection", lambda connection: pinned(connection._ConnectionBase))
    when_imported("subprocess", lambda subprocess: pinned(subprocess.Popen))
    when_imported("socket", lambda socket: pinned(socket.socket))
    when_imported("uvloop", _use_standard_loop)
