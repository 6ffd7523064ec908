"""What a test's imports give: stand-ins for the submission's modules, and a standard library on simulated time."""

import dataclasses
import datetime
import importlib.util
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from grader.grading.hosting import standard_library
from grader.grading.hosting.imports import replacing_imports
from grader.grading.hosting.loop import current_loop
from grader.grading.hosting.standard_library import now
from grader.grading.ordinary.peer import HostPeer
from grader.inside.protocol.objects.stand_ins import StandInType, is_stand_in


class _Importer:
    def __init__(self, peer: HostPeer, packages: Collection[str], test_files: dict[str, Path]) -> None:
        self._peer, self._packages, self._test_files = peer, packages, test_files
        self._is_new = False

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        loader: Any = self
        # pytest loads the suites itself, in order to rewrite their assertions.
        if name in self._test_files and not sys._getframe(1).f_globals["__name__"].startswith("_pytest"):
            return importlib.util.spec_from_file_location(name, self._test_files[name])
        # The grader and pytest may import a module of the same name, and must get their own.
        is_wanted = name.partition(".")[0] in self._packages and current_loop()
        return ModuleSpec(name, loader) if is_wanted else None

    def create_module(self, spec: ModuleSpec) -> Any:
        module = self._peer.ask("import", spec.name, False)
        if not self._peer.is_foreign(module) or not isinstance(module, ModuleType):
            raise ImportError(f"{spec.name} is not a module", name=spec.name)
        self._is_new = True
        return module

    def exec_module(self, module: ModuleType) -> None:
        if not self._is_new:
            self._peer.ask("import", module.__name__, True)
        self._is_new = False


def forget_modules(packages: Collection[str], keep: Collection[str] = ()) -> None:
    for name in [name for name in sys.modules if name.partition(".")[0] in packages and name not in keep]:
        del sys.modules[name]


@contextmanager
def imports_for_tests(
    peer: HostPeer, packages: Collection[str], trusted: Collection[str], folder: Path
) -> Iterator[None]:
    """`packages` are the submission's top-level names, and `trusted` the test's own modules, which lie in `folder`."""

    def prepare_if_trusted(namespace: dict[str, Any]) -> bool:
        if is_trusted := namespace.get("__name__") in trusted:
            namespace.setdefault("eval", partial(_evaluate, peer))
            namespace.setdefault("exec", lambda *_: peer.refuse("A test cannot use `exec` outside the sandbox."))
        return is_trusted

    importer: Any = _Importer(peer, packages, {name: folder / f"{name}.py" for name in trusted})
    names = {*packages, *trusted, "pytest_asyncio"}
    hidden = {name: module for name, module in sys.modules.items() if name.partition(".")[0] in names}
    forget_modules(names)
    sys.modules["pytest_asyncio"] = ModuleType("pytest_asyncio")
    sys.meta_path.insert(0, importer)
    try:
        with replacing_imports(prepare_if_trusted, partial(_replacements, peer)):
            yield
    finally:
        sys.meta_path.remove(importer)
        forget_modules(names)
        sys.modules.update(hidden)


def _replacements(peer: HostPeer, module: str) -> dict[str, Any]:
    match module:
        case "threading":
            return standard_library.THREADING
        case "time":
            clocks = dict.fromkeys(("monotonic", "perf_counter"), lambda: peer.conversation.uptime + now())
            clocks["time"] = lambda: peer.conversation.wall_clock + now()
            in_ns = {f"{name}_ns": partial(lambda read: round(read() * 1e9), read) for name, read in clocks.items()}
            return {"sleep": standard_library.sleep, **clocks, **in_ns}
        case "queue":
            return {name: _queue_class(name) for name in ("Queue", "LifoQueue", "PriorityQueue", "SimpleQueue")}
        case "concurrent":
            return {"futures": importlib.import_module("concurrent.futures")}
        case "concurrent.futures":
            from grader.grading.hosting import executor

            return {name: getattr(executor, name) for name in ("ThreadPoolExecutor", "as_completed", "wait")}
        case "datetime":
            return {kind.__name__: _dated(kind, peer) for kind in (datetime.date, datetime.datetime)}
        case "dataclasses":
            names = ("asdict", "astuple", "fields", "replace")
            return {name: partial(_where_its_object_is, peer, getattr(dataclasses, name)) for name in names}
        case "random":
            return {"seed": partial(_seed, peer)}
        case "pytest_asyncio":
            return {"fixture": lambda *args, loop_scope=None, **options: pytest.fixture(*args, **options)}
    return {}


def _queue_class(name: str) -> type:
    base: Any = getattr(sys.modules["queue"], name.removeprefix("Simple"))

    def init(queue: Any, maxsize: int = 0) -> None:
        base.__init__(queue, maxsize)
        queue.mutex = standard_library.Semaphore()
        for condition in ("not_empty", "not_full", "all_tasks_done"):
            setattr(queue, condition, standard_library.Condition(queue.mutex))

    def timed(method: Callable[..., Any], is_ready: str, queue: Any, *args: Any, **kwargs: Any) -> Any:
        """The real methods measure a timeout in real time."""
        item = args[:1] if is_ready == "full" else ()
        given = dict(zip(("block", "timeout"), args[len(item) :], strict=False)) | kwargs
        if given.get("block", True):
            standard_library.wait_until(lambda: not getattr(base, is_ready)(queue), given.get("timeout"))
        return method(queue, *item, block=False)

    methods = {
        "get": lambda *args, **kwargs: timed(base.get, "empty", *args, **kwargs),
        "put": lambda *args, **kwargs: timed(base.put, "full", *args, **kwargs),
    }
    return type(name, (base,), {"__init__": init, "__module__": standard_library.__name__, **methods})


def _dated(real: Any, peer: HostPeer) -> type:
    """Its instances are real ones, but today is the sandbox's day."""

    class Like(type):
        def __call__(cls, *args: Any, **kwargs: Any) -> Any:
            return real(*args, **kwargs)

        def __instancecheck__(cls, value: object) -> bool:
            return isinstance(value, real)

        def __eq__(cls, other: object) -> bool:
            return other is cls or other is real

        __hash__ = type.__hash__

    def moment(tz: datetime.tzinfo | None = None) -> datetime.datetime:
        utc = datetime.datetime.fromtimestamp(peer.conversation.wall_clock + now(), datetime.UTC)
        return utc.astimezone(tz) if tz else utc.replace(tzinfo=None)

    today = moment if real is datetime.datetime else lambda: moment().date()
    return Like(real.__name__, (real,), {"now": moment, "utcnow": moment, "today": today})


def _where_its_object_is(peer: HostPeer, function: Callable[..., Any], target: object, /, **options: Any) -> Any:
    if is_stand_in(target) or isinstance(target, StandInType):
        return peer.ask("operate", function, "__call__", (target,), tuple(options.items()))
    return function(target, **options)


def _seed(peer: HostPeer, seed: object = None) -> None:
    sys.modules["random"].seed(seed)
    peer.surroundings.pending.append(("seed", seed))


def _evaluate(peer: HostPeer, source: str, *namespaces: dict[str, Any]) -> Any:
    """In the sandbox, since the text may be the submission's, as in `eval(repr(point))`."""
    frame = sys._getframe(1)
    scopes: Sequence[Any] = namespaces or (frame.f_globals, frame.f_locals)
    names = {name: value for scope in scopes for name, value in scope.items() if peer.is_foreign(value)}
    return peer.ask("eval", source, names)
