"""The sandbox's end of an ordinary test. It does to the submission's objects whatever the test asks."""

import builtins
import importlib
import io
import itertools
import os
import sys
import time
import warnings
from _thread import RLock, get_ident
from collections import deque
from collections.abc import Callable, Mapping, Set
from contextlib import suppress
from functools import reduce
from typing import Any

from grader.inside.protocol.encoding import to_text
from grader.inside.protocol.objects.folder import Folder
from grader.inside.protocol.objects.peer import Effect, Message, Peer
from grader.inside.protocol.objects.stand_ins import is_stand_in
from grader.inside.protocol.objects.table import PLAIN_TYPES
from grader.inside.protocol.process import Reply
from grader.inside.protocol.reports import Outcome
from grader.inside.runtime import link, services
from grader.inside.runtime.caller import OWN_FRAMES, run_module
from grader.inside.runtime.outcome import describe_error, last_return
from grader.inside.runtime.patching import Function, replace_method, when_imported
from grader.inside.settings import Settings

_FOLDER = "folder-of-the-test"
_PLAIN_FORMS = ("UserList", "UserString", "array")


class _Output(io.TextIOBase):
    """It also goes to the real stream, where the judge counts it."""

    encoding = "utf-8"

    def __init__(self, name: str, real: Any) -> None:
        self.name, self._real = name, real

    def write(self, text: str) -> int:
        self._real.write(text)
        peer.effects.append(("print", self.name, str.__str__(text)))
        return len(text)

    def flush(self) -> None:
        self._real.flush()

    def fileno(self) -> int:
        return int(self._real.fileno())


class _Input(io.TextIOBase):
    encoding = "utf-8"

    def read(self, size: int | None = -1) -> str:
        return str(peer.ask("read_input", "read", size))

    def readline(self, size: int | None = -1) -> str:  # type: ignore[override]
        return str(peer.ask("read_input", "readline", size))


class _SandboxPeer(Peer):
    def __init__(self) -> None:
        super().__init__(itertools.count(1, 2), None)
        self.operations |= {"import": _import, "plain": _plain_form, "eval": eval, "run_loop": self._run_loop}
        self.transcript: deque[str] = deque()
        self._loops: dict[int, Any] = {}  # by thread
        self._running: set[Any] = set()
        self._originals: dict[tuple[str, str], Any] = {}
        self.start_over()

    def start_over(self) -> None:
        self._pid, self._lock, self._sent = os.getpid(), RLock(), itertools.count()
        self.effects: list[Effect] = []
        self._arrived: deque[tuple[int, str]] = deque()
        self._messages: dict[int, Message] = {}  # by thread

    def exchange(self, message: Message) -> Message:
        """Messages define objects for later ones, so they are read in the order in which they were written."""
        if self._pid != os.getpid():  # the host knows nothing of a forked child's objects
            self.start_over()
            self.folder, self.shared, self.written, self.received = None, {}, 0, 0
            self.unconfirmed.clear()
            self.numbers = {key: number for key, number in self.numbers.items() if number in self.foreign}
        thread, is_silent = get_ident(), bool(self.transcript)
        with self._lock:
            text = self.encode(message)
            if is_silent:
                return self.decode(self.transcript.popleft())
            payload = f"{next(self._sent)} {thread} {text}"

        def on_arrival(reply: Reply) -> None:
            self._arrived.append((thread, reply.payload))

        link.clock.call(False, payload, on_arrival)
        with self._lock:
            while self._arrived:
                receiver, text = self._arrived.popleft()
                self._messages[receiver] = self.decode(text)
        for loop in list(self._running):  # the test's own loop may have something to do now
            loop.call_soon_threadsafe(loop.stop)
        return self._messages.pop(thread)

    def perform(self, request: Message) -> Message:
        """The test may run on an event loop. The submission then finds a running loop too."""
        if request[1] != "on_loop":
            return self._perform(request)
        asyncio = importlib.import_module("asyncio")
        outer = asyncio._get_running_loop()
        asyncio._set_running_loop(outer or self.event_loop())
        try:
            return self._perform(("ask", *request[2:]))
        finally:
            asyncio._set_running_loop(outer)

    def _perform(self, request: Message) -> Message:
        before = last_return()
        reply = super().perform(request)
        if (place := last_return()) and (place != before or request[1] == "operate"):
            self.effects.append(("returned", to_text(Outcome("returned", place=place))))
        return reply

    def event_loop(self) -> Any:
        if (thread := get_ident()) not in self._loops:
            self._loops[thread] = importlib.import_module("asyncio").new_event_loop()
        return self._loops[thread]

    def _run_loop(self, timeout: float | None) -> None:
        """The two loops take turns. This one runs while the test's has nothing to do."""
        loop = self.event_loop()
        timer = None if timeout is None else loop.call_later(timeout, loop.stop)
        self._running.add(loop)
        try:
            loop.run_forever()
        finally:
            self._running.discard(loop)
            if timer:
                timer.cancel()

    def is_fatal(self, error: BaseException) -> bool:
        return False

    def take_effects(self) -> tuple[Effect, ...]:
        effects, self.effects = self.effects, []
        return tuple(effects)

    def apply_effect(self, effect: Effect) -> None:
        match effect:
            case "patch", module, name, value:
                with suppress(ImportError):
                    target = importlib.import_module(module)
                    self._originals.setdefault((module, name), getattr(target, name, None))
                    setattr(target, name, value)
            case "unpatch", module, name if (module, name) in self._originals:
                setattr(sys.modules[module], name, self._originals.pop((module, name)))
            case "environ", name, None:
                os.environ.pop(name, None)
            case "environ", name, value:
                os.environ[name] = value
            case "chdir", path:
                os.chdir(path)
            case "seed", seed:
                importlib.import_module("random").seed(seed)

    def name_of(self, value: Any) -> tuple[str, str] | None:
        if value is NotImplemented or value is Ellipsis:
            return "builtins", repr(value)
        if type(value) is type and (value in PLAIN_TYPES or _is_standard_error(value)):
            return value.__module__, value.__qualname__
        return None

    def find_named(self, module: str, name: str) -> Any:
        if name == "NoneType":
            return type(None)
        return reduce(getattr, filter(None, name.split(".")), importlib.import_module(module))

    def pack_own(self, value: Any) -> Any:
        return None

    def unpack_own(self, tag: str, content: Any) -> Any:
        number, name, doc, is_async = content
        return self.add_stand_in(_host_function(number, name, doc, is_async), number)

    def report_of(self, error: BaseException) -> str:
        return "" if is_stand_in(error) else to_text(describe_error(error))


class _HostFunctions:
    """pickle finds a function by its name, and a worker process finds one of the test's here."""

    def __getattr__(self, name: str) -> Any:
        if (number := int(name)) not in peer.objects:
            peer.add_stand_in(_host_function(number, name, None, False), number)
        return peer.objects[number]


def serve(_: None) -> None:
    """The driver. The host first repeats what it said while the test file was imported, and then runs one test."""
    sys.setrecursionlimit(sys.getrecursionlimit() - OWN_FRAMES)  # pytest's frames would count too
    peer.start_over()
    peer.folder = Folder(_enter_own_folder())
    services.add_callback(lambda: peer.ask("attach"))
    sys.stdout, sys.stderr, sys.stdin = _Output("stdout", sys.stdout), _Output("stderr", sys.stderr), _Input()
    warnings.simplefilter("always")
    warnings.showwarning = _forward_warning  # type: ignore[assignment]
    when_imported("logging", _forward_log)
    peer.transcript.extend(link.clock.call(False, f"start {time.time()} {time.monotonic()}").payload.splitlines())
    if peer.transcript:
        peer.ask("run")
    peer.ask("run")


def _enter_own_folder() -> str:
    """Its path stands for the test's folder in every string, so it must not be one that a test could mention."""
    if os.path.samefile(os.getcwd(), Settings.from_environment().scratch_folder):
        names = os.listdir()
        os.mkdir(_FOLDER)
        for name in names:
            os.rename(name, os.path.join(_FOLDER, name))
        os.chdir(_FOLDER)
    return os.getcwd()


def _host_function(number: int, name: str, doc: str | None, is_async: bool) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        return peer.operate(function, "__call__", args, kwargs)

    async def call_async(*args: Any, **kwargs: Any) -> Any:
        return await call(*args, **kwargs)

    function: Function = call_async if is_async else call
    function.__name__, function.__qualname__, function.__doc__ = name, f"host_functions.{number}", doc
    return function


def _import(name: str, again: bool) -> Any:
    if name not in sys.modules:
        return run_module(name)
    return importlib.reload(sys.modules[name]) if again else importlib.import_module(name)


def _plain_form(value: Any) -> tuple[Any, ...]:
    """The built-in value that such a collection equals, if there is one."""
    if isinstance(value, Mapping | Set):
        return (dict(value) if isinstance(value, Mapping) else set(value),)
    if any(base.__name__ in _PLAIN_FORMS for base in type(value).__mro__):
        return (str(value) if hasattr(value, "casefold") else list(value),)
    return ()


def _is_standard_error(cls: type) -> bool:
    is_standard = cls.__module__.partition(".")[0] in sys.stdlib_module_names
    found = getattr(sys.modules.get(cls.__module__, builtins), cls.__qualname__, None)
    return is_standard and issubclass(cls, BaseException) and found is cls


def _forward_warning(message: Warning, category: type, *_: object) -> None:
    # The first comes whenever garbage is collected, and the second counts a thread of ours.
    if category is not ResourceWarning and "is multi-threaded" not in str(message):
        peer.effects.append(("warning", message))


def _forward_log(logging: Any) -> None:
    """The test's own levels decide what it hears."""

    def log(real: Function, logger: Any, level: int, message: object, args: Any, *rest: Any, **options: Any) -> None:
        with suppress(Exception):
            peer.effects.append(("log", str(logger.name), int(level), str(message) % args if args else str(message)))
        if level >= logger.getEffectiveLevel():
            real(logger, level, message, args, *rest, **options)

    replace_method(logging.Logger, "_log", log)
    replace_method(logging.Logger, "isEnabledFor", lambda *_: True)


peer, host_functions = _SandboxPeer(), _HostFunctions()
