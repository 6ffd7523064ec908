"""Importing the submission: its loops count their turns, its imports are checked, its work is the judge's."""

import ast
import builtins
import functools
import json
import os
import sys
from importlib.machinery import FileFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from grader.inside.clock.spinning import note_loop_turn
from grader.inside.link import ask
from grader.inside.patching import Function
from grader.inside.runtime.frames import own_files
from grader.inside.settings import Settings

LOOP_HOOK = "__loop_turn__"


class ForbiddenImport(ModuleNotFoundError):
    pass


def install(settings: Settings) -> None:
    own = own_files()
    allowed = sys.stdlib_module_names | {"__main__", *settings.packages}

    def checked_import(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        top = name.partition(".")[0]
        if not level and top not in allowed:
            path = os.path.join(settings.code_folder, top)
            if not (os.path.isfile(f"{path}.py") or os.path.isdir(path)):
                raise ForbiddenImport(f"No module named {top!r}", name=top)
        return builtins.__import__(name, globals, locals, fromlist, level)

    class Loader(SourceFileLoader):
        def get_code(self, fullname: str) -> CodeType:
            tree = ast.parse(self.get_data(self.path), self.path)
            if self.path in own and not settings.real_time:
                _count_loop_turns(tree)
            return compile(tree, self.path, "exec", dont_inherit=True)

        def exec_module(self, module: ModuleType) -> None:
            if self.path in own:
                extras = {"__import__": checked_import, LOOP_HOOK: note_loop_turn}
                vars(module)["__builtins__"] = vars(builtins) | extras
            exec(self.get_code(module.__name__), vars(module))
            hand_work_to_judge(module)

    def finder_for(path: str) -> FileFinder:
        if not f"{path}{os.sep}".startswith(f"{settings.code_folder}{os.sep}") or not os.path.isdir(path):
            raise ImportError
        return FileFinder(path, (Loader, [".py"]))

    sys.path_hooks.insert(0, finder_for)
    sys.path_importer_cache.pop(settings.code_folder, None)


def hand_work_to_judge(module: ModuleType) -> None:
    for owner, _, name in (dotted.rpartition(".") for dotted in Settings.from_environment().work_functions):
        if owner == module.__name__:
            setattr(module, name, _run_by_judge(getattr(module, name)))


def _count_loop_turns(tree: ast.Module) -> None:
    for node in ast.walk(tree):
        if isinstance(node, ast.While) or (isinstance(node, ast.For) and _may_be_waiting(node)):
            turn = ast.Expr(ast.Call(ast.Name(LOOP_HOOK, ast.Load()), [], []))
            for part in ast.walk(turn):
                ast.copy_location(part, node)
            node.body.insert(0, turn)


def _may_be_waiting(loop: ast.For) -> bool:
    """As in `for _ in count(): if done: break`. Any other `for` just goes through its items."""
    leaves_early = any(isinstance(node, ast.Break | ast.Return) for node in ast.walk(loop))
    return leaves_early and isinstance(loop.iter, ast.Call)


def _run_by_judge(real: Function) -> Function:
    @functools.wraps(real)
    def work(*args: Any, **kwargs: Any) -> Any:
        given = [*args, *kwargs.values()]
        reply = ask("job", json.dumps(given[0])) if given and isinstance(given[0], str) else None
        if reply is None:
            return real(*args, **kwargs)  # not a job: the real function says what is wrong with it
        if "fails" in reply:
            raise ValueError(f"bad job: {given[0]!r}")
        return reply["answer"]

    return work
