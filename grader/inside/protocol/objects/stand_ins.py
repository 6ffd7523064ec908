"""Objects that pass each operation on to the real object in the other process."""

import sys
import types
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from grader.inside.protocol.objects.containers import kind_of

if TYPE_CHECKING:
    from grader.inside.protocol.objects.peer import Peer

IMMUTABLE_BASES = (str, int, float, complex, bytes, tuple, frozenset)
_ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and xor or"
_ALWAYS = {"__eq__", "__ne__", "__repr__", "__str__", "__format__"}
SPECIAL_METHODS = _ALWAYS | {
    f"__{name}__"
    for name in (
        *"call len iter next reversed contains getitem setitem delitem enter exit aenter aexit aiter anext".split(),  # noqa: SIM905
        *"bool int float complex index bytes round trunc floor ceil abs neg pos invert lt le gt ge await".split(),  # noqa: SIM905
        *(side + operator for side in ("", "r", "i") for operator in _ARITHMETIC.split()),
    )
}
# Python and pytest use these while they handle an exception or load a module.
_LOCAL = {
    *("__traceback__", "__cause__", "__context__", "__suppress_context__", "__notes__", "with_traceback", "add_note"),
    *("__copy__", "__deepcopy__"),
}
_REAL_TYPES = {kind.__name__: kind for kind in (types.FunctionType, types.MethodType, types.GeneratorType)}


class StandInType(type):
    """A class of the other process. Its instances stand in for that class's."""

    __peer__: "Peer"

    def __new__(cls, name: str, *_: Any, **__: Any) -> Any:
        raise TypeError(f"The class {name} cannot derive from a class of another process.")

    def __call__(cls, /, *args: Any, **kwargs: Any) -> Any:
        return cls.__peer__.operate(cls, "__call__", args, kwargs)

    def __getattr__(cls, name: str) -> Any:
        return cls.__peer__.ask("getattr", cls, name)

    def __setattr__(cls, name: str, value: object) -> None:
        cls.__peer__.ask("setattr", cls, name, value)

    def __delattr__(cls, name: str) -> None:
        cls.__peer__.ask("delattr", cls, name)

    def __bool__(cls) -> bool:
        return True


def is_stand_in(value: object) -> bool:
    return isinstance(type(value), StandInType)


def special_methods_of(cls: type) -> list[str]:
    return sorted(SPECIAL_METHODS.intersection(name for base in cls.__mro__[:-1] for name in vars(base)))


def new_class(peer: "Peer", name: str, module: str, bases: list[type], special_methods: list[str]) -> Any:
    namespace = {method: _FORWARDERS[method] for method in _ALWAYS.union(special_methods)}
    namespace |= {"__peer__": peer, "__module__": module, **_METHODS}  # type: ignore[dict-item]
    with suppress(TypeError):  # without the bases that could not cross, the rest may be in an impossible order
        return type.__new__(StandInType, name, tuple(bases), namespace)
    return type.__new__(StandInType, name, tuple(bases[:1]), namespace)


def immutable_base_of(cls: type) -> Any:
    return next((base for base in cls.__mro__ if base in IMMUTABLE_BASES), None)


def new_instance(cls: type, value: Any) -> Any:
    """An instance of a built-in type's subclass holds a copy of its value, so that C code can read it."""
    if base := immutable_base_of(cls):
        if type(value) is not base:
            raise ValueError("the value is not of its class's type")
        return base.__new__(cls, value)
    return (kind_of(cls) or object).__new__(cls)


def new_error(cls: type[BaseException], args: tuple[Any, ...]) -> BaseException:
    real: Any = next(base for base in cls.__mro__ if not isinstance(base, StandInType) and base is not object)
    if real is cls:
        with suppress(Exception):
            return cls(*args)  # type: ignore[no-any-return]
    real = real if issubclass(real, BaseException) else BaseException
    error: BaseException = real.__new__(cls, *args * issubclass(cls, BaseExceptionGroup))
    BaseException.args.__set__(error, args)  # type: ignore[attr-defined]
    return error


def new_module(peer: "Peer", name: str, doc: str | None, is_package: bool) -> types.ModuleType:
    def is_local(attribute: str) -> bool:
        return attribute.startswith("__") and attribute not in ("__version__", "__author__")

    class Module(types.ModuleType):
        def __getattr__(self, attribute: str) -> Any:
            if attribute == "__all__":
                return peer.public_names(self, sys._getframe(1).f_globals)
            if is_local(attribute):
                raise AttributeError(attribute)
            return peer.ask("getattr", self, attribute)

        def __setattr__(self, attribute: str, value: object) -> None:
            if is_local(attribute):
                vars(self)[attribute] = value
            else:
                peer.ask("setattr", self, attribute, value)

        def __delattr__(self, attribute: str) -> None:
            peer.ask("delattr", self, attribute)

    module = Module(name, doc)
    vars(module).update({"__path__": []} if is_package else {})
    return module


async def wait_for(peer: "Peer", awaitable: Callable[[], object]) -> Any:
    """The other end runs it as a task. Cancelling this cancels that task, and waits until it has ended."""
    asyncio = sys.modules.get("asyncio") or __import__("asyncio")
    loop = asyncio.get_running_loop()
    outcome = loop.create_future()

    def report(*result: object) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(outcome.set_result, result)

    cancel = peer.ask("start_task", awaitable(), report)
    while not outcome.done():
        try:
            await asyncio.shield(outcome)
        except asyncio.CancelledError:
            if outcome.done():
                raise
            cancel()
    value, error = outcome.result()
    if error is not None:
        raise error
    return value


def _forwarder(name: str) -> Callable[..., Any]:
    def forward(self: object, /, *args: Any, **kwargs: Any) -> Any:
        peer = self.__peer__ if isinstance(self, StandInType) else type(self).__peer__  # type: ignore[attr-defined]
        if name == "__await__":
            return wait_for(peer, lambda: self).__await__()
        if name in ("__exit__", "__aexit__"):
            args = (*args[:2], None)  # a traceback cannot cross
        return peer.operate(self, name, args, kwargs)

    return forward


def _get_attribute(self: object, name: str) -> Any:
    cls: Any = type(self)
    if name == "__class__":
        return _REAL_TYPES.get(cls.__name__, cls) if cls.__module__ == "builtins" else cls
    return object.__getattribute__(self, name) if name in _LOCAL else cls.__peer__.ask("getattr", self, name)


def _set_attribute(self: Any, name: str, value: object) -> None:
    if name in _LOCAL:
        (BaseException if isinstance(self, BaseException) else object).__setattr__(self, name, value)
    else:
        type(self).__peer__.ask("setattr", self, name, value)


def _hash(self: Any) -> int:
    base = immutable_base_of(type(self))
    return int(base.__hash__(self) if base else type(self).__peer__.hash_of(self))


_FORWARDERS = {name: _forwarder(name) for name in SPECIAL_METHODS}
_METHODS = {
    "__getattribute__": _get_attribute,
    "__setattr__": _set_attribute,
    "__delattr__": lambda self, name: type(self).__peer__.ask("delattr", self, name),
    "__dir__": lambda self: type(self).__peer__.ask("dir", self),
    "__copy__": lambda self: type(self).__peer__.ask("copy", self),
    "__deepcopy__": lambda self, _: type(self).__peer__.ask("deepcopy", self),
    "__hash__": _hash,
}
for _name in ("__iter__", "__len__", "__getitem__", "__contains__", "__reversed__"):  # of an enumeration
    setattr(StandInType, _name, _FORWARDERS[_name])
