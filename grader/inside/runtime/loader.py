"""Importing the submission. Its own files are instrumented, and provided modules are connected to the judge."""

import builtins
import marshal
import os
import sys
from functools import cache
from importlib.machinery import FileFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from grader.inside.runtime.frames import own_files
from grader.inside.runtime.services import connect_module
from grader.inside.settings import Settings

HOOKS, WATCHED = "__grade__", "__watched__"  # the built-in names that instrumented code uses


class ForbiddenImport(ModuleNotFoundError):
    pass


class Compiled(NamedTuple):
    """See instrument/rewriting.py."""

    files: dict[str, tuple[bytes, CodeType]]  # by path, with the source
    sites: list[Any]
    budgets: list[int]
    loops: list[Any]


hooks: Any = ModuleType(HOOKS)  # each clock adds its own


def cache_path(settings: Settings) -> str:
    return os.path.join(os.path.dirname(settings.code_folder), "compiled")


def compile_files(settings: Settings) -> bytes:
    from grader.inside.runtime.instrument.rewriting import compile_all

    def read(names: list[str]) -> dict[str, bytes]:
        paths = (os.path.normpath(os.path.join(settings.code_folder, name)) for name in names if name.endswith(".py"))
        return {path: SourceFileLoader("", path).get_data(path) for path in paths if os.path.isfile(path)}

    return marshal.dumps(tuple(compile_all(read(settings.own_files), read(settings.provided_files))))


@cache
def compiled() -> Compiled:
    settings = Settings.from_environment()
    try:
        with open(cache_path(settings), "rb", buffering=0) as file:
            found = Compiled(*marshal.loads(file.read()))
    except (FileNotFoundError, EOFError):
        found = Compiled(*marshal.loads(compile_files(settings)))
    hooks.loaded(found)
    return found


def install(settings: Settings) -> None:
    allowed = sys.stdlib_module_names | {"__main__", *settings.packages}
    importable = {name.partition("/")[0].removesuffix(".py") for name in settings.own_files + settings.provided_files}
    importable -= set() if "driver.py" in settings.own_files else {"driver"}

    def check_import(name: str) -> None:
        if name not in allowed and name not in importable:
            path = os.path.join(settings.code_folder, name)
            if name == "driver" or not (os.path.isfile(f"{path}.py") or os.path.isdir(path)):
                raise ForbiddenImport(f"No module named {name!r}", name=name)

    class Loader(SourceFileLoader):
        def get_code(self, fullname: str) -> CodeType:
            source = self.get_data(self.path)
            known, code = compiled().files.get(self.path, (None, None))
            # Compiling a file that is left out raises its syntax error.
            return code if code and known == source else compile(source, self.path, "exec", dont_inherit=True)

        def exec_module(self, module: ModuleType) -> None:
            exec(self.get_code(module.__name__), vars(module))
            if self.path not in own_files():
                connect_module(module)

    def finder_for(path: str) -> FileFinder:
        if not f"{path}{os.sep}".startswith(f"{settings.code_folder}{os.sep}") or not os.path.isdir(path):
            raise ImportError
        return FileFinder(path, (Loader, [".py"]))

    hooks.check_import = check_import
    setattr(builtins, HOOKS, hooks)
    sys.path_hooks.insert(0, finder_for)
    sys.path_importer_cache.pop(settings.code_folder, None)
