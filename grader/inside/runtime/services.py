"""The thin clients that take the place of a provided module's work functions and service classes."""

import functools
import importlib
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any

from grader.inside.protocol.process import Reply
from grader.inside.protocol.values import DUNDER_OPERATIONS, FUNCTION, pack, unpack
from grader.inside.runtime import link
from grader.inside.runtime.frames import own_places, places_in_traceback
from grader.inside.runtime.launch import remote_names
from grader.inside.runtime.notices import report_errors
from grader.inside.runtime.patching import Function
from grader.inside.settings import Settings

HANDLE = "_service_handle"
_COROUTINE = 0x80
_callbacks: list[Function] = []
_service_names: dict[type, str] = {}


def connect_module(module: ModuleType) -> None:
    for name in remote_names(Settings.from_environment()).get(module.__name__, ()):
        target = getattr(module, name)
        if isinstance(target, type):
            _connect_class(target, f"{module.__name__}.{name}")
            for value in list(vars(module).values()):  # an instance that the module made for its own functions
                if isinstance(value, target):
                    vars(value).clear()
        else:
            setattr(module, name, _work_client(target))


def call_service(service: str, handle: int | None, operation: str, /, *args: Any, **kwargs: Any) -> Any:
    """Without a handle, the call goes to the instance of that class which the suite has staged."""
    payload, note_result = _prepare(service, handle, operation, args, kwargs)
    return _result_of(_call(False, payload), note_result)


def unpack_text(text: str) -> Any:
    return unpack(json.loads(text), _unpack_other)


def add_callback(function: Function) -> int:
    _callbacks.append(function)
    return len(_callbacks) - 1


def run_callback(payload: str) -> None:
    number, args, kwargs = unpack_text(payload)
    with report_errors("callback"):
        _callbacks[number](*args, **kwargs)


def _call(is_work: bool, payload: str) -> Reply:
    """Where gevent has patched `time`, the real function's sleep would let other greenlets run."""
    if not ((monkey := sys.modules.get("gevent.monkey")) and monkey.is_module_patched("time")):
        return link.clock.call(is_work, payload)
    gevent_hub, replies = sys.modules["gevent.hub"], list[Reply]()
    waiter = gevent_hub.Waiter()
    with gevent_hub.get_hub().loop.async_() as wakeup:
        wakeup.start(waiter.switch, None)
        id = link.clock.start_call(is_work, payload, lambda reply: (replies.append(reply), wakeup.send()))  # type: ignore[func-returns-value]
        try:
            waiter.get()
        finally:
            link.clock.abandon(id)
            wakeup.stop()
    return replies[0]


def _work_client(real: Function) -> Function:
    @functools.wraps(real)
    def work(*args: Any, **kwargs: Any) -> Any:
        given = [*args, *kwargs.values()]
        if given and isinstance(given[0], str):
            link.clock.before_call("", real.__name__, given[:1])
            reply = _call(True, str.__str__(given[0])[:10_000])
            if reply.outcome == "answers":
                return unpack_text(reply.payload)
            if reply.outcome == "fails":
                raise ValueError(f"bad job: {given[0]!r}")
        return real(*args, **kwargs)  # it is not a job, and the real function says what is wrong with it

    return work


def _connect_class(service: type, name: str) -> None:
    _service_names[service] = name
    for attribute in dir(service):
        member = getattr(service, attribute)
        if not attribute.startswith("_") or attribute in DUNDER_OPERATIONS:
            if isinstance(member, FunctionType):
                setattr(service, attribute, _operation_client(name, attribute, member))
            elif isinstance(member, property) and member.fget:
                setattr(service, attribute, property(_operation_client(name, attribute, member.fget)))
    service.__init__ = lambda *_, **__: None  # type: ignore[misc]


def _operation_client(service: str, operation: str, real: Any) -> Function:
    def call(self: object, /, *args: Any, **kwargs: Any) -> Any:
        return call_service(service, vars(self).get(HANDLE), operation, *args, **kwargs)

    async def call_async(self: object, /, *args: Any, **kwargs: Any) -> Any:
        return await _await_service(service, vars(self).get(HANDLE), operation, args, kwargs)

    client: Function = call_async if real.__code__.co_flags & _COROUTINE else call
    return functools.update_wrapper(client, real)


def _function_client(handle: int, name: str, is_async: bool) -> Function:
    def call(*args: Any, **kwargs: Any) -> Any:
        return call_service(FUNCTION, handle, name, *args, **kwargs)

    async def call_async(*args: Any, **kwargs: Any) -> Any:
        return await _await_service(FUNCTION, handle, name, args, kwargs)

    client: Function = call_async if is_async else call
    client.__name__ = client.__qualname__ = name
    return client


async def _await_service(service: str, handle: int | None, operation: str, args: Any, kwargs: Any) -> Any:
    loop = sys.modules["asyncio"].get_running_loop()
    future = loop.create_future()

    def on_reply(reply: Reply) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(lambda: future.done() or future.set_result(reply))

    payload, note_result = _prepare(service, handle, operation, args, kwargs)
    id = link.clock.start_call(False, payload, on_reply)
    try:
        reply = await future
    except BaseException:
        link.clock.abandon(id)
        raise
    return _result_of(reply, note_result)


def _prepare(service: str, handle: int | None, operation: str, args: Any, kwargs: Any) -> tuple[str, Function]:
    owner = service if service == FUNCTION else f"{service} {handle}"  # the suite's functions may share state
    note_result = link.clock.before_call(owner, operation, [*args, *kwargs.values()])
    return json.dumps(pack([service, handle, operation, list(args), kwargs], _pack_other)), note_result


def _result_of(reply: Reply, note_result: Function) -> Any:
    returned, value = unpack_text(reply.payload)
    note_result(value)
    if returned:
        return value
    raise value


def _pack_other(value: Any) -> Any:
    if name := _service_names.get(type(value)):
        return {"service": [name, vars(value).get(HANDLE)]}
    if isinstance(value, BaseException):
        raised_at = [list(place) for place in own_places(places_in_traceback(value.__traceback__))[-3:]]
        return {"error": [[kind.__name__ for kind in type(value).__mro__], str(value)[:500], raised_at]}
    if callable(value) and not isinstance(value, type):
        return {"callback": add_callback(value)}
    return None


def _unpack_other(tag: str, content: Any) -> Any:
    if tag == "error":
        bases, args = content
        return _error_class(bases)(*unpack(args, _unpack_other))
    if tag == "function":
        return _function_client(*content)
    name, handle, operation = content
    module, _, class_name = name.rpartition(".")
    instance = object.__new__(getattr(importlib.import_module(module), class_name))
    vars(instance)[HANDLE] = handle
    return getattr(instance, operation) if operation else instance


def _error_class(bases: list[list[str]]) -> Callable[..., BaseException]:
    """A class that only the suite has becomes a new subclass of the nearest one that is known here."""
    (module, name), *rest = bases
    found = getattr(sys.modules.get(module), name, None)
    return found if isinstance(found, type) else type(name, (_error_class(rest),), {})  # type: ignore[arg-type]
