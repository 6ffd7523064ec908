"""The host's end. It trusts nothing that the sandbox says, and lets no stand-in vouch for itself."""

import builtins
import inspect
import itertools
import numbers
import operator
import sys
from collections import Counter, deque
from collections.abc import Collection
from contextlib import suppress
from types import ModuleType
from typing import TYPE_CHECKING, Any, NoReturn

from greenlet import GreenletExit

from grader.errors import CourseError
from grader.grading.ordinary import access
from grader.grading.ordinary.conversation import CallEnded
from grader.grading.ordinary.surroundings import Surroundings
from grader.grading.ordinary.trail import Trail
from grader.inside.protocol.objects.containers import Contents, contents_of, kind_of, refill
from grader.inside.protocol.objects.folder import Folder
from grader.inside.protocol.objects.peer import Effect, Message, Peer
from grader.inside.protocol.objects.stand_ins import SPECIAL_METHODS, immutable_base_of, is_stand_in
from grader.inside.protocol.objects.table import PLAIN_TYPES, CannotCross

if TYPE_CHECKING:
    from grader.grading.ordinary.conversation import Conversation

# An iterator is read item by item at first. A test that reads on is then served in growing batches.
ITEMS_READ_SINGLY, MAX_BATCH = 200, 5000
# These can tell the submission the number that is expected, and let it reply that its own is near.
_COMPARISONS_WITH_A_NUMBER = ("__lt__", "__le__", "__gt__", "__ge__", "__sub__", "__rsub__")
_PROBES = ("nobody has this value", "\0", "nor this one 6d1f")
_PLAIN_BY_NAME = {(kind.__module__, kind.__name__): kind for kind in PLAIN_TYPES}


class HostPeer(Peer):
    """It lasts for a suite. Each test starts from where it stood when the test file had been imported."""

    conversation: "Conversation"

    def __init__(
        self, folder: Folder | None, surroundings: Surroundings, trusted: Collection[str], words: Collection[str]
    ) -> None:
        """`trusted` are the names of the test's own modules, and `words` all words of the tests and the stub."""
        super().__init__(itertools.count(0, 2), folder)
        self.surroundings, self._trusted, self._words = surroundings, trusted, words
        self.operations["read_input"] = _read_input
        self._names: dict[int, str] = {}
        self._parent: HostPeer | None = None
        self._checkpoint: dict[str, Any] = {}
        self._originals: dict[int, tuple[object, Contents]] = {}
        self._effects: deque[Effect] = deque()

    def begin(self, conversation: "Conversation") -> None:
        self.conversation, self.trail = conversation, Trail(dict(self._names))
        self.event_loops: list[Any] = []  # those of the test's that are running
        self.sandbox_has_a_loop = False
        self._honest: set[tuple[type, str]] = set()
        self._reads: Counter[int] = Counter()
        self._read_ahead: dict[int, deque[Any]] = {}
        self._effects.clear()
        for container, contents in self._originals.values():
            refill(container, contents)
        self._originals = {}
        vars(self).update({name: _copied(value) for name, value in self._checkpoint.items()})

    def set_checkpoint(self) -> None:
        self._names = self.trail.names
        names = ("objects", "numbers", "foreign", "shared", "hashes", "written", "received", "unconfirmed")
        self._checkpoint, self._originals = {name: _copied(vars(self)[name]) for name in names}, {}

    def for_child_process(self) -> "HostPeer":
        child = HostPeer(None, self.surroundings, self._trusted, self._words)
        child.begin(self.conversation)
        child._parent, child.new_numbers = self, self.new_numbers
        return child

    # The conversation.

    def exchange(self, message: Message) -> Message:
        if message[0] == "ask" and message[1] != "run_loop" and _running_loop():
            self.sandbox_has_a_loop, message = True, ("ask", "on_loop", *message[1:])
        try:
            return self.conversation.exchange(message)
        except CannotCross as error:
            self.refuse(str(error))

    def refuse(self, problem: str) -> NoReturn:
        """The test may catch the exception, so the conversation keeps it too."""
        self.conversation.fault = CourseError(f"{problem} docs/ordinary.md says what a test can do.")
        raise self.conversation.fault

    def ask(self, operation: str, *arguments: object) -> Any:
        self.trail.note_request(operation, arguments)
        try:
            value = super().ask(operation, *arguments)
        except Exception as error:
            self.trail.note_raised(error)
            raise
        self.trail.note_result(operation, arguments, value)
        return value

    def perform(self, request: Message) -> Message:
        self._replies_for_the_test = False
        try:
            _, operation, target, name, *_ = *request, None, None
            if operation not in self.operations or operation in ("dir", "take"):
                raise TypeError(f"{operation} cannot be used on the test's objects")
            if operation != "read_input":
                if not any(peer and peer.is_own(target) for peer in (self, self._parent)):
                    raise TypeError("that is not one of the test's objects")
                attribute = str(name) if operation.endswith("attr") else ""
                access.check_access(target, attribute, self._trusted, writes=operation in ("setattr", "delattr"))
            if operation == "operate" and name not in SPECIAL_METHODS:
                raise TypeError("that is not an operator")
        except (TypeError, AttributeError) as error:
            return "raise", error
        if operation == "start_task":
            self.trail.hide(name)
        reply = super().perform(request)
        self._replies_for_the_test = inspect.isroutine(target) and target.__module__ in self._trusted
        return reply

    def reply_was_refused(self, problem: str) -> None:
        """What a function of the test's returns is the course's matter. The submission may have chosen all else."""
        if self._replies_for_the_test:
            with suppress(CourseError):
                self.refuse(problem)

    def is_fatal(self, error: BaseException) -> bool:
        return type(error) in (CallEnded, GreenletExit, KeyboardInterrupt)

    def take_effects(self) -> tuple[Effect, ...]:
        return () if self._parent else self.surroundings.changes()

    def apply_effect(self, effect: Effect) -> None:
        self._effects.append(effect)

    def play_effects(self) -> None:
        """In the test's own thread, since a warning may raise."""
        while self._effects:
            match self._effects.popleft():
                case "returned", str(report):
                    self.trail.note_return(report)
                case effect:
                    self.trail.has_printed |= effect[0] == "print"
                    self.surroundings.play(effect)

    def event_loop(self) -> Any:
        from grader.grading.ordinary.event_loop import SimulatedEventLoop

        if not self.event_loops:  # the submission awaits something of a test that has no loop of its own
            self.event_loops.append(loop := SimulatedEventLoop(self))
            self.conversation.loop.spawn(loop.run_forever)
        return self.event_loops[-1]

    # What crosses.

    def look_up(self, number: int) -> Any:
        if self._parent and number not in self.objects and number % 2 == 0:
            return self._parent.look_up(number)
        return super().look_up(number)

    def before_refill(self, container: Any) -> None:
        self._originals.setdefault(id(container), (container, contents_of(container)))

    def name_of(self, value: Any) -> tuple[str, str] | None:
        return None if self.is_foreign(value) else access.standard_name_of(value)

    def find_named(self, module: str, name: str) -> Any:
        """Only what is harmless to call. An exception that would steer pytest or the grader gets a class of its own."""
        if module == "builtins" and name in ("NotImplemented", "Ellipsis"):
            return getattr(builtins, name)
        found = _PLAIN_BY_NAME.get((module, name))
        if not found and access.standard_name_of(sys.modules.get(module)):
            found = vars(sys.modules[module]).get(name)
            found = found if type(found) is type and issubclass(found, BaseException) else None
        if found is None or issubclass(found, KeyboardInterrupt) or module == "bdb":
            return self.surroundings.unknown_error(module, name)
        return found

    def pack_own(self, value: Any) -> Any:
        if isinstance(value, access.FUNCTIONS):
            name, doc = getattr(value, "__name__", "function"), value.__doc__
            return {"function": [self.add(value), name, doc, inspect.iscoroutinefunction(value)]}
        if not access.may_cross(value, self._trusted):
            kind = type(value)
            raise CannotCross(f"A {kind.__module__}.{kind.__name__} cannot be sent to the submission.")
        return None

    def unpack_own(self, tag: str, content: Any) -> Any:
        raise ValueError(f"unknown tag {tag}")

    def note_error(self, error: BaseException, report: str) -> None:
        self.trail.reports[id(error)] = report

    def public_names(self, module: ModuleType, importer: dict[str, Any]) -> list[str]:
        """For `import *`, which must not replace what the test itself relies on."""
        names = [name for name in self.ask("dir", module) if type(name) is str and not name.startswith("_")]
        taken = {*importer, *vars(builtins), "pytestmark", "pytest_plugins"} - set(self.surroundings.stub_names)
        return [name for name in names if name in self._words and name not in taken]

    # Operators.

    def operate(self, target: Any, method: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if self.is_reading or not is_stand_in(target):
            return super().operate(target, method, args, kwargs)
        base = immutable_base_of(type(target)) or kind_of(type(target))
        if method == "__next__":
            return self._next(target)
        if method in ("__exit__", "__aexit__") and not self.is_foreign(args[1]):
            self.trail.note_if_failure(args[1])  # so that a context manager cannot swallow a failed assertion
        if method in ("__eq__", "__ne__", "__contains__"):
            self._require_honest(target, "__contains__" if method == "__contains__" else "__eq__")
        if method in ("__eq__", "__ne__") and not is_stand_in(args[0]):
            if base:
                return getattr(base, method)(target, args[0])
            plain = self.ask("plain", target)
            is_plain = type(plain) is tuple and len(plain) == 1 and type(plain[0]) in PLAIN_TYPES
            return getattr(operator, method)(plain[0], args[0]) if is_plain else NotImplemented
        is_number = method in _COMPARISONS_WITH_A_NUMBER and isinstance(args[0], numbers.Number)
        if is_number and not is_stand_in(args[0]) and type(target).__name__ not in self._words:
            return getattr(base, method, lambda *_: NotImplemented)(target, args[0])
        return super().operate(target, method, args, kwargs)

    def _require_honest(self, target: object, method: str) -> None:
        if (type(target), method) not in self._honest:
            with suppress(Exception):
                replies = (Peer.ask(self, "operate", target, method, (probe,), ()) for probe in _PROBES)
                if all(reply is not NotImplemented and reply for reply in replies):
                    self.trail.dishonest = type(target).__name__, "equals" if method == "__eq__" else "contains"
            if self.trail.dishonest:
                raise AssertionError
            self._honest.add((type(target), method))

    def _next(self, iterator: object) -> Any:
        self._reads[id(iterator)] += 1
        if (reads := self._reads[id(iterator)]) <= ITEMS_READ_SINGLY:
            return super().operate(iterator, "__next__", (), {})
        if not (ahead := self._read_ahead.setdefault(id(iterator), deque())):
            items, error = self.ask("take", iterator, min(MAX_BATCH, reads // 10))
            ahead += [(item, None) for item in items] + [(None, error)] * (error is not None or not items)
        item, error = ahead.popleft()
        if error is not None:
            raise error
        return item


def _copied(value: Any) -> Any:
    return value if isinstance(value, int) else value.copy()


def _running_loop() -> object:
    return (asyncio := sys.modules.get("asyncio")) and asyncio._get_running_loop()


def _read_input(method: str, size: int | None) -> str:
    return sys.stdin.readline(size or -1) if method == "readline" else sys.stdin.read(size or -1)
