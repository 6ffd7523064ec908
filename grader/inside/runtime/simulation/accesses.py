"""The hooks that instrumented code calls before it touches what other threads may touch too. Each takes a step."""

import functools
import gc
import os
import sys
from collections import ChainMap, UserDict
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any, Literal

from grader.inside.protocol.reports import READ, READ_PART, WRITE, WRITE_PART, Shared
from grader.inside.runtime import containers
from grader.inside.runtime.frames import own_files
from grader.inside.runtime.loader import Compiled, hooks
from grader.inside.runtime.patching import Function, replace_function
from grader.inside.runtime.peeking import MISSING, SCALARS, attribute_of, brief
from grader.inside.runtime.simulation.scheduler import Thread, scheduler
from grader.inside.runtime.simulation.steps import recorder

Kind = Literal["mapping", "sequence", "set", "view", "iterator", "lock", "event", "stream", "between processes", ""]
_sites: list[tuple[int, str, bool, str]] = []  # the statement, the name, whether it writes, and the text
_LOCKS = {"Lock", "RLock", "Condition", "Semaphore", "BoundedSemaphore"}
_reported: set[str] = set()
_kinds: dict[type, Kind] = {}


def install() -> None:
    for hook in (attribute, updated, item, use, each, callee, load, store, each_store, loaded):
        setattr(hooks, hook.__name__, hook)
    hooks.done = recorder.finish_description
    replace_function(functools, "_lru_cache_wrapper", _watch_cache)
    os.register_at_fork(after_in_child=_reported.clear)


def loaded(compiled: Compiled) -> None:
    _sites[:] = compiled.sites
    recorder.loaded(compiled.budgets)


# The hooks. See instrument/rewriting.py.


def attribute(site: int, owner: Any) -> Any:
    if me := _watcher(site):
        _touch_attribute(me, site, owner, _sites[site][2])
    return owner


def updated(site: int, owner: Any) -> Any:
    return _UpdatedAttribute(me, site, owner) if (me := _watcher(site)) else owner


def item(site: int, container: Any) -> Any:
    if (me := _watcher(site)) and (kind := _kind_of(container)):
        if kind in ("mapping", "sequence", "set"):
            return _Items(me, site, container)
        _touch_all(me, site, container, _sites[site][2])
    return container


def use(site: int, value: Any) -> Any:
    if (me := _watcher(site)) and _kind_of(value) in ("mapping", "sequence", "set", "view"):
        _touch_all(me, site, value, _sites[site][2])
    return value


def each(site: int, iterable: Any) -> Any:
    if _watcher(site) and (kind := _kind_of(iterable)) in ("mapping", "sequence", "set", "view", "iterator"):
        return _each(site, iterable, kind == "iterator")
    return iterable


def callee(site: int, function: Any) -> Any:
    if not (me := _watcher(site)) or type(function) not in (BuiltinFunctionType, MethodType, FunctionType, type):
        return function
    name, owner = _sites[site][1], getattr(function, "__self__", None)
    if kind := _kind_of(owner):
        return partial(_call, partial(_before_method, me, site, owner, kind), function)
    is_standard = str(getattr(function, "__module__", None) or "builtins").partition(".")[0] in sys.stdlib_module_names
    if name in containers.FUNCTION_NAMES and is_standard:
        return partial(_call, partial(_before_function, me, site), function)
    return function


def load(site: int, closure: Any = None) -> None:
    if me := _watcher(site):
        _touch_variable(me, site, closure, sys._getframe(1).f_globals, writes=False)


def store(site: int, value: Any, closure: Any = None) -> Any:
    if me := _watcher(site):
        _touch_variable(me, site, closure, sys._getframe(1).f_globals, writes=True)
    return value


def each_store(site: int, iterable: Any, closure: Any = None) -> Iterator[Any]:
    module = sys._getframe(1).f_globals

    def values() -> Iterator[Any]:
        for value in iterable:
            if me := _watcher(site):
                _touch_variable(me, site, closure, module, writes=True)
            yield value

    return values()


def _watcher(site: int) -> Thread | None:
    left, statement = recorder.left, _sites[site][0]
    if left[statement] <= 0:
        return None
    left[statement] -= 1
    return scheduler.current()


class _UpdatedAttribute:
    """Stands in for the owner in `owner.name += 1`, so that the turn can pass between the read and the write."""

    __slots__ = ("state",)

    def __init__(self, me: Thread, site: int, owner: Any) -> None:
        object.__setattr__(self, "state", (me, site, owner))

    def __getattribute__(self, name: str) -> Any:
        me, site, owner = object.__getattribute__(self, "state")
        _touch_attribute(me, site, owner, writes=False)
        return _changed_in_place(me, site, getattr(owner, name))

    def __setattr__(self, name: str, value: Any) -> None:
        me, site, owner = object.__getattribute__(self, "state")
        _touch_attribute(me, site, owner, writes=True)
        setattr(owner, name, value)


class _Items:
    """Stands in for a container, to learn the key."""

    __slots__ = ("_container", "_me", "_site")

    def __init__(self, me: Thread, site: int, container: Any) -> None:
        self._me, self._site, self._container = me, site, container

    def __getitem__(self, key: Any) -> Any:
        container = self._container
        factory = getattr(container, "default_factory", None)
        inserts = factory is not None and _item_of(container, key) is MISSING
        if inserts and _runs_own_code(factory):  # the turn can pass while it runs, and the later insertion wins
            _touch_item(self._me, self._site, container, key, writes=False)
            if _item_of(container, key) is MISSING:
                self[key] = value = factory()  # type: ignore[misc]
                return value
        else:
            _touch_item(self._me, self._site, container, key, inserts)
        value = container[key]
        return _changed_in_place(self._me, self._site, value) if _sites[self._site][2] else value

    def __setitem__(self, key: Any, value: Any) -> None:
        _touch_item(self._me, self._site, self._container, key, writes=True)
        self._container[key] = value

    def __delitem__(self, key: Any) -> None:
        self._touch(key, writes=True)
        del self._container[key]

    def __contains__(self, key: Any) -> bool:
        self._touch(key, writes=False)
        return key in self._container

    def _touch(self, key: Any, writes: bool) -> None:
        if _kind_of(self._container) == "sequence":
            _touch_all(self._me, self._site, self._container, writes)
        else:
            _touch_item(self._me, self._site, self._container, key, writes)


def _runs_own_code(factory: Any) -> bool:
    function = vars(factory).get("__init__") if type(factory) is type else getattr(factory, "__func__", factory)
    return type(function) is FunctionType and function.__code__.co_filename in own_files()


def _may_make_a_lock(function: Any) -> bool:
    """Directly, or as a part of an object of the student's own class."""
    if type(function) is not FunctionType:
        return False
    names, module = function.__code__.co_names, function.__globals__
    uses_threads = "threading" in module or not _LOCKS.isdisjoint(module)
    classes = (each for each in map(module.get, names) if uses_threads and isinstance(each, type))
    return not _LOCKS.isdisjoint(names) or any(each.__module__ == function.__module__ for each in classes)


def _watch_cache(real: Function, function: Any, *args: Any) -> Any:
    """A cache runs its function unlocked, so two threads can each make their own lock for one key."""
    if not _runs_own_code(function) or not _may_make_a_lock(function):
        return real(function, *args)

    def step(mode: int, verb: Any) -> None:
        if recorder.recording and (me := scheduler.current()) and me.lock_budget > 0:
            me.lock_budget -= 1
            description = (verb, f"the cache of {function.__name__}", None) if recorder.explain else None
            recorder.take_step(me, -mode - 2_000_000, [recorder.resource(function) + mode], description)

    def on_miss(*args: Any, **kwargs: Any) -> Any:
        value = function(*args, **kwargs)
        step(WRITE, "write")
        return value

    def look_up(*args: Any, **kwargs: Any) -> Any:
        step(READ, "read")
        return cache(*args, **kwargs)

    cache = real(on_miss, *args)
    vars(look_up).update(cache_info=cache.cache_info, cache_clear=cache.cache_clear)
    return look_up


def _each(site: int, iterable: Any, writes: bool) -> Iterator[Any]:
    if me := _watcher(site):
        _touch_all(me, site, iterable, writes)
    for value in iterable:
        yield value
        if me := _watcher(site):
            _touch_all(me, site, iterable, writes)


def _call(before: Callable[[tuple[Any, ...]], None], function: Any, /, *args: Any, **kwargs: Any) -> Any:
    before(args)
    return function(*args, **kwargs)


def _before_method(me: Thread, site: int, owner: Any, kind: Kind, args: tuple[Any, ...]) -> None:
    name = _sites[site][1]
    if name in containers.READS_ARGUMENT and args and _kind_of(args[0]) in ("mapping", "sequence", "set", "view"):
        _touch_all(me, site, args[0], writes=False)
    if kind == "between processes":
        _share(me, owner)
    elif kind in ("lock", "event"):  # their other methods take their steps in locks.py
        if name in ("locked", "is_set"):
            lock = owner if kind == "lock" else owner._cond._lock
            _step(me, site, [recorder.resource(lock) + READ], False, getattr(owner, name))
    elif kind != "sequence" and args and (name in containers.READS_KEY or name in containers.WRITES_KEY):
        keeps = name == "setdefault" and _item_of(owner, args[0]) is not MISSING
        _touch_item(me, site, owner, args[0], name in containers.WRITES_KEY and not keeps)
    else:
        _touch_all(me, site, owner, name not in containers.READS_ALL and name not in containers.ASKING)


def _before_function(me: Thread, site: int, args: tuple[Any, ...]) -> None:
    if (name := _sites[site][1]) in containers.READS_ATTRIBUTE or name in containers.WRITES_ATTRIBUTE:
        if len(args) > 1 and type(args[1]) is str:
            _touch_attribute(me, site, args[0], name in containers.WRITES_ATTRIBUTE, args[1])
        return
    for position, value in enumerate(args[:3]):
        if (kind := _kind_of(value)) in ("mapping", "sequence", "set", "view", "iterator", "between processes"):
            _touch_all(me, site, value, kind == "iterator" or (position == 0 and name in containers.WRITERS))


def _touch_variable(me: Thread, site: int, closure: Any, module: dict[str, Any], writes: bool) -> None:
    name = _sites[site][1]
    owner: Any = closure.__closure__[0] if closure else module

    def value() -> Any:
        try:
            return owner.cell_contents if closure else module.get(name, MISSING)
        except ValueError:
            return MISSING

    _step(me, site, [recorder.resource(owner, name) + (WRITE if writes else READ)], writes, value)


def _touch_attribute(me: Thread, site: int, owner: Any, writes: bool, name: str = "") -> None:
    kind, name = type(owner), name or _sites[site][1]
    if _kind_of(owner) == "between processes":
        _share(me, owner)
    if kind.__name__ in ("_local", "local"):  # each thread has its own
        return
    accesses = [recorder.resource(vars(owner) if kind is ModuleType else owner, name) + (WRITE if writes else READ)]
    if not writes and name in vars(kind):
        accesses.append(recorder.resource(kind, name) + READ)
    _step(me, site, accesses, writes, lambda: attribute_of(owner, name))


def _touch_item(me: Thread, site: int, container: Any, key: Any, writes: bool) -> None:
    kind, part = _kind_of(container), _as_key(key)
    if part is MISSING or (kind == "sequence" and (type(key) is not int or key < 0)):
        _touch_all(me, site, container, writes)
        return
    if writes and kind == "mapping" and _item_of(container, key) is MISSING:
        recorder.note_insertion(me, container)
    whole, one = recorder.resource(container), recorder.resource(container, (part,))
    accesses = [whole + WRITE_PART, one + WRITE] if writes else [whole + READ_PART, one + READ]
    if kind == "set":
        _step(me, site, accesses, writes, lambda: container)
    else:
        _step(me, site, accesses, writes, lambda: _item_of(container, key), key)


def _touch_all(me: Thread, site: int, container: Any, writes: bool) -> None:
    kind = _kind_of(container)
    if kind == "between processes":
        _share(me, container)
        return
    if kind == "view":
        container = next((each for each in gc.get_referents(container) if isinstance(each, dict)), container)
    shown = None if kind in ("iterator", "stream") else lambda: container
    _step(me, site, [recorder.resource(container) + (WRITE if writes else READ)], writes, shown)


def _changed_in_place(me: Thread, site: int, value: Any) -> Any:
    if recorder.recording and _kind_of(value) in ("mapping", "sequence", "set"):
        recorder.add_to_last_step(me, recorder.resource(value) + WRITE)
    return value


def _step(
    me: Thread, site: int, accesses: list[int], writes: bool, value_of: Callable[[], object] | None, key: Any = MISSING
) -> None:
    description = None
    if recorder.explain:
        subject = _sites[site][3] + ("" if key is MISSING else f"[{brief(key, 16)}]")
        description = "write" if writes else "read", subject, value_of
    recorder.take_step(me, site, accesses, description)


def _share(me: Thread, channel: Any) -> None:
    """Other processes may have it too. The host decides whether to try other orders of processes."""
    end = getattr(channel, "_reader", channel)
    is_pipe = type(end).__name__ == "Connection" and not end.closed
    key = f"{os.fstat(end.fileno()).st_ino} {end.readable}" if is_pipe else type(channel).__name__
    if key not in _reported:
        _reported.add(key)
        recorder.report(Shared(key))
    if scheduler.interleaved:
        scheduler.let_other_processes_go(me)


def _as_key(key: Any) -> Hashable:
    """MISSING if comparing it could run the student's code."""
    kind: Any = type(key)
    if kind in SCALARS:
        return key  # type: ignore[no-any-return]
    if kind in (tuple, frozenset):
        return key if all(type(part) in SCALARS for part in key) else MISSING  # type: ignore[no-any-return]
    return (id(key), None) if kind.__eq__ is object.__eq__ else MISSING


def _item_of(container: Any, key: Any) -> Any:
    if _as_key(key) is MISSING:
        return MISSING
    if isinstance(container, dict):
        return dict.get(container, key, MISSING)
    is_plain = type(container) in containers.SEQUENCES and type(key) is int
    return container[key] if is_plain and key < len(container) else MISSING


def _kind_of(value: object) -> Kind:
    if (kind := _kinds.get(type(value))) is None:
        kind = _kinds[type(value)] = _classify(type(value))
    return kind


def _classify(kind: Any) -> Kind:
    module, name = str(kind.__module__), kind.__name__
    if module.startswith(("multiprocessing.", "ctypes")) and "Process" not in name and "Pool" not in name:
        return "" if module.endswith((".pool", ".context")) or "Manager" in name else "between processes"
    if issubclass(kind, dict | UserDict | ChainMap) or (module == "weakref" and "Dictionary" in name):
        return "mapping"
    if issubclass(kind, tuple(containers.SEQUENCES)):
        return "sequence"
    if issubclass(kind, set):
        return "set"
    if kind in containers.VIEWS:
        return "view"
    if module in ("builtins", "itertools") and hasattr(kind, "__next__"):
        return "iterator"
    if (module, name) in (
        ("_io", "StringIO"),
        ("_io", "BytesIO"),
        ("_queue", "SimpleQueue"),
        ("asyncio.queues", "Queue"),
        ("concurrent.futures._base", "Future"),
    ):
        return "stream"
    return {("_thread", "lock"): "lock", ("threading", "Event"): "event"}.get((module, name), "")  # type: ignore[return-value]
