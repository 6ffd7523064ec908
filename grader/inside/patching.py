"""Replacing built-in functions and methods without changing how they bind, pickle or compare."""

import ctypes
import gc
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

Function = Callable[..., Any]
_replacements: dict[int, "_Builtin"] = {}


class _Builtin:
    """Unlike a plain function, it does not become a method when a class stores it, as `logging` does."""

    def __init__(self, module: str, name: str, original: Function, replacement: Function) -> None:
        self.__module__, self.__name__, self.__qualname__ = module, name, name
        self.original, self._replacement = original, replacement

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._replacement(self.original, *args, **kwargs)

    def __reduce__(self) -> str:
        return self.__name__


def replace_function(module: ModuleType, name: str, replacement: Function) -> None:
    """The replacement gets the original first. Names that this Python lacks are passed over."""
    if original := getattr(module, name, None):
        builtin = _replacements[id(original)] = _Builtin(module.__name__, name, original, replacement)
        setattr(module, name, builtin)


def rebind_early_imports() -> None:
    """Reach modules that ran `from time import monotonic` before us, as a .pth file can make them."""
    for module in list(sys.modules.values()):
        namespace = getattr(module, "__dict__", {})
        for name in [name for name, value in namespace.items() if id(value) in _replacements]:
            namespace[name] = _replacements[id(namespace[name])]


def replace_method(owner: type, name: str, replacement: Function) -> None:
    """The replacement gets the original, then the instance."""
    if original := getattr(owner, name, None):

        def method(self: object, /, *args: Any, **kwargs: Any) -> Any:
            return replacement(original, self, *args, **kwargs)

        method.__name__ = name
        set_on_type(owner, name, method)


def set_on_type(owner: type, name: str, value: object) -> None:
    """Change a C type in place. A wrapper class would miss the locks that the interpreter makes itself."""
    gc.get_referents(owner.__dict__)[0][name] = value
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(owner))
