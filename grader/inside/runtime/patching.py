"""Replacing built-in functions and methods without changing how they bind, pickle or compare.

A target that is missing raises AttributeError, so a new Python cannot silently lose a patch.
"""

import ctypes
import gc
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

Function = Callable[..., Any]
_replacements: dict[int, "_Builtin"] = {}
_module_patches: dict[str, list[Callable[[Any], None]]] = {}
_original_methods: list[tuple[type, str, object]] = []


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
    """The replacement gets the original first."""
    original = getattr(module, name)
    builtin = _replacements[id(original)] = _Builtin(module.__name__, name, original, replacement)
    setattr(module, name, builtin)


def replace_method(owner: type, name: str, replacement: Function) -> None:
    """The replacement gets the original, then the instance."""
    original = getattr(owner, name)

    def method(self: object, /, *args: Any, **kwargs: Any) -> Any:
        return replacement(original, self, *args, **kwargs)

    method.__name__ = name
    set_on_type(owner, name, method)


def set_on_type(owner: type, name: str, value: object) -> None:
    """Change a C type in place. A wrapper class would miss the locks that the interpreter makes itself."""
    _original_methods.append((owner, name, getattr(owner, name)))
    _set_on_type(owner, name, value)


def restore_types() -> None:
    """For the interpreter's exit, which takes our modules apart while files and locks are still in use."""
    while _original_methods:
        _set_on_type(*_original_methods.pop())


def _set_on_type(owner: type, name: str, value: object) -> None:
    gc.get_referents(owner.__dict__)[0][name] = value
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(owner))


def rebind_early_imports() -> None:
    """Reach modules that ran `from time import monotonic` before us, as a .pth file can make them."""
    for module in [module for name, module in sys.modules.items() if not name.startswith("grader.")]:
        namespace = getattr(module, "__dict__", {})
        for name in [name for name, value in namespace.items() if id(value) in _replacements]:
            while id(namespace[name]) in _replacements:  # one function may be patched for two reasons
                namespace[name] = _replacements[id(namespace[name])]


def when_imported(name: str, patch: Callable[[Any], None]) -> None:
    """Patch a module now if it is loaded, and whenever it is loaded again."""
    if not _module_patches:
        _watch_imports()
    _module_patches.setdefault(name, []).append(patch)
    if name in sys.modules:
        patch(sys.modules[name])


def _watch_imports() -> None:
    bootstrap: Any = sys.modules["_frozen_importlib"]

    def load(real: Function, spec: Any) -> Any:
        module = real(spec)
        for patch in _module_patches.get(spec.name, ()):
            patch(module)
        return module

    replace_function(bootstrap, "_load_unlocked", load)
