"""Carries out the calls that the submission's thin clients send, and logs them."""

import dis
import inspect
import json
import traceback
import types
import typing
from collections import Counter
from collections.abc import Callable, Collection
from functools import lru_cache
from typing import Any, NamedTuple

from grader.errors import CourseError, GradeError
from grader.grading.blame import marker_for
from grader.grading.hosting.loop import Loop, Task
from grader.grading.log import LoggedCall
from grader.grading.reports import Opaque, opaque, read_origin
from grader.inside.protocol.host import Answer, CallBack, Called, Fate
from grader.inside.protocol.values import DUNDER_OPERATIONS, FUNCTION, TooLarge, as_base_type, pack, unpack

# No argument of the declared types can cause these, so they are bugs in the service.
_BUGS = (NameError, ImportError, AttributeError, TypeError)


class Failure(NamedTuple):
    service: object
    operation: str
    error: BaseException
    calls: Collection[int] | None  # which calls of it fail, from 0; None is all
    after: float


class Entry:
    """A call, in ticks, which may still be under way."""

    def __init__(self, called: Called, start: int, service: object, operation: str, arguments: tuple[Any, ...]) -> None:
        self.called, self.start = called, start
        self.service, self.operation, self.arguments = service, operation, arguments
        self.end: int | None = None
        self.fate: Fate | None = None
        self.result: Any = None
        self.error: BaseException | None = None

    def logged(self, seconds: Callable[[int], float], duration: float) -> LoggedCall:
        key = " ".join([self.operation, *(str(each)[:100] for each in self.arguments if type(each) is str)])
        end, origin = duration if self.end is None else seconds(self.end), read_origin(self.called.origin)
        outcome = self.operation, self.arguments, self.result, self.error, origin.thread, origin.stack, self.service
        return LoggedCall(key, seconds(self.start), end, self.fate, self.called.process, *outcome)


class Services:
    def __init__(
        self, loop: Loop, classes: list[str], staged: list[object], failures: list[Failure], noun: str
    ) -> None:
        self._loop, self._classes, self._failures, self.noun = loop, classes, failures, noun
        self.staged = list(staged)  # a handle is a position in this list
        self._functions: dict[int, Any] = {}  # those of the staged that are the suite's own functions
        self.built_in: dict[str, object] = {}  # those of the grader's own, which are not logged
        self.log: list[Entry] = []
        self.accidents: list[str] = []  # exceptions that a service did not mean to raise
        self._running: dict[int, tuple[Task, Entry | None]] = {}
        self._counts: Counter[tuple[int, str]] = Counter()

    def pack(self, value: object) -> str:
        return json.dumps(pack(value, self._pack_other))

    def start(self, called: Called) -> None:
        try:
            name, handle, operation, args, kwargs = unpack(json.loads(called.payload), self._unpacker(called.process))
            if (type(operation), type(args), type(kwargs)) != (str, list, dict):
                raise TypeError("That is not a call.")
            if name == FUNCTION:
                function = self._functions[handle]
                service, operation = getattr(function, "__self__", function), function.__name__
            else:
                service = self.built_in.get(name) or self._find(name, handle)
                function = _operation_of(service, operation)
            arguments = _checked_arguments(function, operation, args, kwargs)
        except (ValueError, TypeError, LookupError, RecursionError) as error:
            self._answer(called.call, False, TypeError(str(error)[:300]))
            return
        entry = Entry(called, self._loop.now, service, operation, arguments)
        if name not in self.built_in:
            self.log.append(entry)
        self._running[called.call] = self._loop.spawn(lambda: self._run(entry, function, args, kwargs)), entry

    def abandon(self, call: int) -> None:
        task, entry = self._running.pop(call, (None, None))
        if task is not None and entry:
            entry.end = self._loop.now
            self._loop.cancel(task)

    def _run(self, entry: Entry, function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]) -> None:
        try:
            self._fail_if_scripted(entry)
            entry.result, entry.fate = _complete(function(*args, **kwargs)), "answers"
        except GradeError:
            raise
        except Exception as error:
            self._judge_error(entry, error, function)
            entry.error = error
            entry.fate = "answers" if isinstance(error, StopIteration | StopAsyncIteration) else "fails"
        entry.end = self._loop.now
        self._running.pop(entry.called.call, None)
        self._answer(entry.called.call, entry.error is None, entry.error or entry.result)

    def _fail_if_scripted(self, entry: Entry) -> None:
        number = self._counts[id(entry.service), entry.operation]
        self._counts[id(entry.service), entry.operation] += 1
        for service, operation, error, calls, after in self._failures:
            if service is entry.service and operation == entry.operation and (calls is None or number in calls):
                self._loop.wait_until(lambda: False, after)
                raise error

    def _judge_error(self, entry: Entry, error: Exception, function: Callable[..., Any]) -> None:
        """What a student's arguments could have caused stays the student's, or it could turn a zero into an error."""
        if isinstance(error, StopIteration) or _raised_on_purpose(error):
            return
        *_, (_, line) = traceback.walk_tb(error.__traceback__)
        problem = traceback.format_exception_only(error)[0].strip()[:300]
        text = f"The service's {entry.operation}() broke at line {line}: {problem}"
        self.accidents.append(text)
        if isinstance(error, NameError | ImportError) or (isinstance(error, _BUGS) and _is_fully_typed(function)):
            raise CourseError(text) from None

    def _answer(self, call: int, returned: bool, value: object) -> None:
        try:
            payload = self.pack([returned, value])
        except TooLarge as error:  # the submission can make it so
            payload = self.pack([False, ValueError(f"The service's answer is {error}.")])
        self._loop.actions.append(Answer(call, payload))

    def _find(self, name: str, handle: int | None) -> object:
        candidates = self.staged if handle is None else self.staged[handle : handle + 1]
        for service in candidates:
            if self._class_of(service) == name:
                return service
        raise LookupError(f"This check has no {name} for your code to use.")

    def _class_of(self, value: object) -> str | None:
        names = (f"{kind.__module__}.{kind.__name__}" for kind in type(value).__mro__)
        return next((name for name in names if name in self._classes), None)

    def _pack_other(self, value: Any) -> Any:
        service, operation = (value.__self__, value.__name__) if inspect.ismethod(value) else (value, "")
        if name := self._class_of(service):
            return {"service": [name, self._handle_of(service), operation]}
        if inspect.isfunction(value) or inspect.ismethod(value):
            self._functions[handle := self._handle_of(value)] = value
            return {"function": [handle, value.__name__, inspect.iscoroutinefunction(value)]}
        if isinstance(value, BaseException):
            bases = [[kind.__module__, kind.__name__] for kind in type(value).__mro__]
            return {"error": [bases, pack(list(value.args), self._pack_other)]}
        if as_base_type(value) is value and not isinstance(value, Opaque | _Callback):
            raise CourseError(
                f"A {type(value).__name__} cannot be sent to the submission. Send built-in values, or list its class "
                "under `services` in the manifest."
            )
        return None

    def _handle_of(self, service: object) -> int:
        if not any(each is service for each in self.staged):
            self.staged.append(service)
        return next(at for at, each in enumerate(self.staged) if each is service)

    def _unpacker(self, process: int) -> Callable[[str, Any], Any]:
        def other(tag: str, content: Any) -> Any:
            if tag == "service":
                return self._find(*content)
            if tag == "callback" and type(content) is int:
                return _Callback(
                    lambda *call: self._loop.actions.append(CallBack(process, self.pack([content, *call])))
                )
            if tag == "error":
                return SubmissionError([str(name) for name in content[0]], str(content[1]), content[2])
            return opaque(tag, content)

        return other


class SubmissionError(Exception):
    """An exception that the submission passed to a service."""

    def __init__(self, types: list[str], message: str, stack: Any) -> None:
        super().__init__(message)
        self.at = marker_for(stack)  # where it was raised
        self.types = types  # the names of its class and of the base classes


class _Callback:
    """Calling it has the submission's function called in a new thread, and does not wait for that."""

    def __init__(self, send: Callable[[list[Any], dict[str, Any]], None]) -> None:
        self._send = send

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        self._send(list(args), kwargs)


_RAISING = (dis.opmap["RAISE_VARARGS"], dis.opmap["RERAISE"])


def _raised_on_purpose(error: Exception) -> bool:
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    return last is not None and last.tb_frame.f_code.co_code[last.tb_lasti] in _RAISING


def _operation_of(service: object, name: str) -> Callable[..., Any]:
    member = inspect.getattr_static(type(service), name, None)
    if not name.startswith("_") or name in DUNDER_OPERATIONS:
        if isinstance(member, property) and member.fget:
            return types.MethodType(member.fget, service)
        if isinstance(member, types.FunctionType):
            return types.MethodType(member, service)
    raise LookupError(f"The service has no operation {name!r}.")


def _complete(result: Any) -> Any:
    if not inspect.iscoroutine(result):
        return result
    try:
        result.send(None)
    except StopIteration as stop:
        return stop.value
    raise CourseError("A service may await only `asyncio.sleep`, `asyncio.to_thread` and its own methods.")


def _checked_arguments(function: Any, name: str, args: list[Any], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    signature, hints = _signature_of(function)
    try:
        given = signature.bind(*args, **kwargs)
    except TypeError as error:
        raise TypeError(f"{name}() {error}") from None
    for parameter, value in given.arguments.items():
        is_plain = signature.parameters[parameter].kind not in (
            inspect.Parameter.VAR_POSITIONAL,
            inspect.Parameter.VAR_KEYWORD,
        )
        if is_plain and not _is_of_type(value, hint := hints.get(parameter, Any)):
            got = value.description if isinstance(value, Opaque) else type(value).__name__
            raise TypeError(f"{name}() takes {inspect.formatannotation(hint)} as `{parameter}`, not {got}")
    return (*given.args, *given.kwargs.values())


def _signature_of(function: Any) -> tuple[inspect.Signature, dict[str, Any]]:
    return _read_signature(getattr(function, "__func__", function), inspect.ismethod(function))


@lru_cache(maxsize=1000)
def _read_signature(function: Any, is_method: bool) -> tuple[inspect.Signature, dict[str, Any]]:
    try:
        bound = types.MethodType(function, object()) if is_method else function
        return inspect.signature(bound), typing.get_type_hints(function)
    except NameError as error:
        raise CourseError(f"The annotations of {function.__qualname__} cannot be read: {error}.") from None


def _is_fully_typed(function: Any) -> bool:
    signature, hints = _signature_of(function)
    return all(hints.get(name) in (str, int, float, bool, bytes) for name in signature.parameters)


def _is_of_type(value: Any, hint: Any) -> bool:
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        return any(_is_of_type(value, part) for part in parts)
    if origin is typing.Literal:
        return value in parts
    if origin in (list, set, frozenset) and parts:
        return isinstance(value, origin) and all(_is_of_type(item, parts[0]) for item in value)
    kind = origin or hint
    if kind is Any or not isinstance(kind, type) or getattr(kind, "_is_protocol", False):
        return True
    return isinstance(value, (int, float) if kind is float else kind)
