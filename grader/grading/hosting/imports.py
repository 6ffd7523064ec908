"""Gives the course's own modules a standard library on simulated time, however and whenever they import it."""

import builtins
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

# The names to replace in the module of that name.
Replacements = Callable[[str], dict[str, Any]]


class _Module(ModuleType):
    """A standard module with some names replaced. A patch of it goes to the real one."""

    def __init__(self, real: ModuleType, replacements: dict[str, Any]) -> None:
        super().__init__(real.__name__)
        originals = {name: getattr(real, name, None) for name in replacements}
        vars(self)["__parts__"] = real, replacements, originals

    def __getattr__(self, name: str) -> Any:
        real, replacements, originals = vars(self)["__parts__"]
        is_replaced = name in replacements and getattr(real, name, None) is originals[name]
        return replacements[name] if is_replaced else getattr(real, name)

    def __setattr__(self, name: str, value: object) -> None:
        real, replacements, originals = vars(self)["__parts__"]
        setattr(real, name, originals[name] if name in replacements and value is replacements[name] else value)

    def __delattr__(self, name: str) -> None:
        delattr(vars(self)["__parts__"][0], name)


@contextmanager
def replacing_imports(applies_to: Callable[[dict[str, Any]], bool], replacements: Replacements) -> Iterator[None]:
    """`applies_to` gets the globals of the module that imports."""
    outer, modules = builtins.__import__, dict[str, ModuleType]()

    def replaced(module: ModuleType) -> ModuleType:
        if module.__name__ not in modules:
            new = replacements(module.__name__)
            inner = {name: replaced(value) for name, value in new.items() if isinstance(value, ModuleType)}
            if not new:
                return module
            modules[module.__name__] = _Module(module, new | inner)
        return modules[module.__name__]

    def import_(name: str, globals: Any = None, *arguments: Any, **options: Any) -> ModuleType:
        applies = globals and applies_to(globals)
        module = outer(name, globals, *arguments, **options)
        return replaced(module) if applies and type(module) is ModuleType else module

    builtins.__import__ = import_
    try:
        yield
    finally:
        builtins.__import__ = outer
