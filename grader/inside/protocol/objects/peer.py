"""One end of a conversation. Each end asks the other to operate on objects, and serves it while it waits."""

import copy
import sys
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from json import dumps, loads  # bound here, since a test may replace them in their module
from types import ModuleType
from typing import Any

from grader.inside.protocol.objects.folder import Folder
from grader.inside.protocol.objects.table import CannotCross, Table
from grader.inside.protocol.values import TooLarge

MAX_MESSAGE_CHARACTERS = 10_000_000
# ("ask", operation, *arguments), ("return", value) or ("raise", error)
Message = tuple[Any, ...]
Effect = tuple[Any, ...]  # something that happened beside the call, such as a print


class Peer(Table):
    def __init__(self, numbers: Iterator[int], folder: Folder | None) -> None:
        super().__init__(numbers)
        self.folder = folder
        self.operations: dict[str, Callable[..., Any]] = {
            "getattr": getattr,
            "setattr": setattr,
            "delattr": delattr,
            "dir": dir,
            "copy": copy.copy,
            "deepcopy": copy.deepcopy,
            "operate": call_special_method,
            "take": _take,
            "start_task": self._start_task,
        }

    @abstractmethod
    def exchange(self, message: Message) -> Message:
        """Send it for the current thread, and wait for the next one to that thread."""

    @abstractmethod
    def take_effects(self) -> tuple[Effect, ...]: ...

    @abstractmethod
    def apply_effect(self, effect: Effect) -> None: ...

    @abstractmethod
    def event_loop(self) -> Any:
        """The loop that runs what the other end awaits."""

    @abstractmethod
    def is_fatal(self, error: BaseException) -> bool:
        """Whether it ends this end's work, and must not go to the other."""

    def ask(self, operation: str, *arguments: object) -> Any:
        reply = self.exchange(("ask", operation, *arguments))
        while reply[0] == "ask":
            reply = self.exchange(self.perform(reply))
        if reply[0] == "raise":
            raise reply[1]
        return reply[1]

    def perform(self, request: Message) -> Message:
        try:
            return "return", self.operations[request[1]](*request[2:])
        except BaseException as error:
            if self.is_fatal(error):
                raise
            return "raise", error

    def operate(self, target: Any, method: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """For a stand-in's special methods."""
        if self.is_reading:  # keys with equal hashes are being compared, and the other end found them unequal
            return NotImplemented
        return self.ask("operate", target, method, args, tuple(kwargs.items()))

    def hash_of(self, stand_in: object) -> int:
        if (hashed := self.hashes.get(self.numbers.get(id(stand_in), -1), 0)) is None:
            raise TypeError(f"unhashable type: {type(stand_in).__name__!r}")
        return hashed

    def public_names(self, module: ModuleType, importer: dict[str, Any]) -> list[str]:
        return [name for name in self.ask("dir", module) if not name.startswith("_")]

    def encode(self, message: Message) -> str:
        """If a reply cannot cross, the one who asked gets that error."""
        effects = self.take_effects()
        try:
            return self._encode(message, effects)
        except (CannotCross, TooLarge) as error:
            problem = error if isinstance(error, CannotCross) else CannotCross(f"A value is {error} to be sent.")
            if message[0] == "ask":
                raise problem from None
            self.shared.clear()
            self.reply_was_refused(str(problem))
            return self._encode(("raise", TypeError(str(problem))), ())

    def reply_was_refused(self, problem: str) -> None:
        pass

    def decode(self, text: str) -> Message:
        values, files = loads(self.folder.restore_paths(text) if self.folder else text)
        message, effects = self.read(values)
        if self.folder and files:
            self.folder.apply([(path, each if type(each) is bool else each.encode("latin-1")) for path, each in files])
        for effect in effects:
            self.apply_effect(effect)
        return tuple(message)

    def _encode(self, message: Message, effects: tuple[Effect, ...]) -> str:
        values, changes = self.write((message, effects)), self.folder.changes() if self.folder else []
        text = dumps([values, [[path, each if type(each) is bool else str(each, "latin-1")] for path, each in changes]])
        if len(text) > MAX_MESSAGE_CHARACTERS:
            raise TooLarge("too large")
        return self.folder.hide_paths(text) if self.folder else text

    def _start_task(self, awaitable: Any, report: Callable[[object, object], object]) -> Callable[[], object]:
        """Returns a function that cancels it."""
        loop = self.event_loop()
        task = sys.modules["asyncio"].ensure_future(awaitable, loop=loop)

        def on_done(_: object) -> None:
            try:
                result: tuple[object, object] = task.result(), None
            except BaseException as error:
                result = None, error
            report(*result)

        def cancel() -> None:
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(task.cancel)

        loop.call_soon_threadsafe(task.add_done_callback, on_done)
        return cancel


def call_special_method(target: Any, name: str, args: tuple[Any, ...], kwargs: tuple[tuple[str, Any], ...]) -> Any:
    """As Python does: it is looked up on the class."""
    if name == "__call__":
        return target(*args, **dict(kwargs))
    method = next((vars(base)[name] for base in type(target).__mro__ if name in vars(base)), None)
    if method is None:
        raise TypeError(f"{type(target).__name__!r} object has no method {name}")
    return (method.__get__(target, type(target)) if hasattr(type(method), "__get__") else method)(*args)


def _take(iterator: Iterator[Any], count: int) -> tuple[tuple[Any, ...], BaseException | None]:
    """The next items, and the exception that came after them, if any."""
    items: list[Any] = []
    try:
        for _ in range(count):
            items.append(next(iterator))
    except Exception as error:
        return tuple(items), error
    return tuple(items), None
