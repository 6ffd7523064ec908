"""Which of the test's objects the submission may hold, and what it may do with them.

The host is trusted and the submission is not, so nothing that leads to a module, a frame or pytest itself may cross.
"""

import sys
from collections.abc import Collection
from functools import reduce
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType, MethodType, ModuleType, WrapperDescriptorType
from typing import Any

from grader.inside.protocol.objects.containers import kind_of
from grader.inside.protocol.objects.stand_ins import immutable_base_of

FUNCTIONS = (FunctionType, MethodType, BuiltinFunctionType)
# Instances of these modules' classes lead nowhere else.
_SAFE_MODULES = {
    *("_io", "io", "itertools", "functools", "operator", "collections", "re", "random", "uuid", "unittest.mock"),
    *("_asyncio", "asyncio.locks", "asyncio.queues", "_csv", "csv", "grader.grading.hosting.standard_library"),
}
_SAFE_CLASSES = {"builtins.object", "builtins.coroutine", "types.SimpleNamespace", "queue.Queue"}
_VIEWS = ("dict_keys", "dict_values", "dict_items", "mappingproxy")
_OPEN_NAMES = {"__name__", "__doc__", "_fields", "_asdict", "_replace"}


def standard_name_of(value: Any) -> tuple[str, str] | None:
    """For a module, class or function of the standard library. The sandbox uses its own."""
    if value is NotImplemented or value is Ellipsis:
        return "builtins", repr(value)
    if value is type(None):
        return "builtins", "NoneType"
    if isinstance(value, ModuleType):
        return (value.__name__, "") if _is_standard(value.__name__) else None
    if not isinstance(value, type | FunctionType | BuiltinFunctionType | MethodDescriptorType | WrapperDescriptorType):
        return None
    module, name = getattr(getattr(value, "__objclass__", value), "__module__", None), value.__qualname__
    if not isinstance(module, str) or not _is_standard(module):
        return None
    found = reduce(lambda owner, part: getattr(owner, part, None), name.split("."), sys.modules.get(module))
    return (module, name) if found is value else None


def may_cross(value: object, trusted_modules: Collection[str]) -> bool:
    kind = type(value)
    if issubclass(kind, type | BaseException) or kind_of(kind) or immutable_base_of(kind):
        return True
    if kind.__module__ in trusted_modules or kind.__module__ in _SAFE_MODULES:
        return True
    is_iterator = hasattr(kind, "__next__") or hasattr(kind, "__anext__") or hasattr(kind, "__await__")
    if kind.__module__ == "builtins" and (is_iterator or kind.__name__ in _VIEWS):
        return True
    return f"{kind.__module__}.{kind.__name__}" in _SAFE_CLASSES


def check_access(target: object, name: str, trusted_modules: Collection[str], writes: bool = False) -> None:
    """`name` is an attribute, or "" for calling it or using an operator."""
    kind = type(target)
    if isinstance(target, type) and target.__module__ not in trusted_modules:
        allowed = False
    elif not name:
        allowed = True
    elif isinstance(target, FUNCTIONS) or name.startswith("_") or name in _names_of_test_tools(kind):
        allowed = name in _OPEN_NAMES and not writes
    else:
        is_test_data = kind.__module__ in (*trusted_modules, "types") and kind is not type
        allowed = not writes or (is_test_data and not callable(getattr(kind, name, None)))
    if not allowed:
        raise AttributeError(f"{name or 'this'} is out of reach on the test's {kind.__name__} object")


def _names_of_test_tools(kind: type) -> set[str]:
    """A mock's records, and a TestCase's assertions."""
    tools = (base for base in kind.__mro__ if base.__module__ in ("unittest.mock", "unittest.case"))
    own = {"method_calls", "mock_calls"} if any(base.__name__ == "NonCallableMock" for base in kind.__mro__) else set()
    return own.union(*map(vars, tools))


def _is_standard(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names and not module.startswith("unittest")
