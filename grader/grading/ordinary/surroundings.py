"""What a test changes around the submission, and what the submission does beside its calls.

Patches of standard modules, environment variables, the current folder and `random.seed` go to the sandbox. Prints,
warnings and log records come back.
"""

import importlib
import os
import re
import sys
import warnings
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from grader.inside.protocol.objects.peer import Effect

# The grader and pytest rely on these, or the conversation carries them in another way.
_NEVER_MIRRORED = {"unittest", "warnings", "tempfile", "logging", "importlib", "threading", "asyncio"}
_getcwd = os.getcwd


class Surroundings:
    def __init__(self, source: str, stub_names: Collection[str], root: str) -> None:
        """`source` is the text of the tests. The standard modules that it names are watched for patches."""
        self.stub_names, self._root = stub_names, root
        self.pending: list[Effect] = []
        self._errors: dict[tuple[str, str], type] = {}
        names = {"builtins", *re.findall(r"import (\w+)", source), *re.findall(r"""["']([\w.]+)\.\w+["']""", source)}
        names |= {"os.path"} if "os" in names else set()
        self._modules: dict[str, Any] = {}
        for name in sorted(names) if re.search("patch", source) else ():
            if name.partition(".")[0] in sys.stdlib_module_names - _NEVER_MIRRORED:
                with suppress(ImportError):
                    self._modules[name] = importlib.import_module(name)
        self._originals = {name: dict(vars(module)) for name, module in self._modules.items()}
        self._sent: dict[tuple[str, str], object] = {}
        self._argv, self._folder = sys.argv, root

    def start_test(self) -> None:
        self._sent, self._folder, self.pending = {}, self._root, []

    def changes(self) -> tuple[Effect, ...]:
        effects, self.pending = self.pending, []
        patches: dict[tuple[str, str], object] = {("sys", "argv"): sys.argv} if sys.argv is not self._argv else {}
        for module, originals in self._originals.items():
            now = vars(self._modules[module])
            patches |= {
                (module, name): now[name]
                for name, original in originals.items()
                if now.get(name, original) is not original and callable(original) and name[0] != "_"
            }
        patches.pop(("random", "seed"), None)
        effects += [("unpatch", *key) for key in self._sent.keys() - patches.keys()]
        effects += [("patch", *key, value) for key, value in patches.items() if self._sent.get(key, self) is not value]
        self._sent = patches
        if (folder := _getcwd()) != self._folder and folder.startswith(self._root):
            self._folder = folder
            effects.append(("chdir", folder))
        return tuple(effects)

    def play(self, effect: Effect) -> None:
        match effect:
            case "print", "stdout" | "stderr" as stream, str(text):
                getattr(sys, stream).write(text.encode(errors="replace").decode())
            case "warning", warning if issubclass(type(warning), Warning):
                warnings.warn(warning, stacklevel=1)
            case "log", str(name), int(level), str(text) if logging := sys.modules.get("logging"):
                logging.getLogger(None if name == "root" else name[:200]).log(level, text)

    def unknown_error(self, module: str, name: str) -> type:
        """In place of a standard exception that the host has not imported, so that the test cannot be asking for it."""
        base = BaseException if name == "KeyboardInterrupt" else Exception
        return self._errors.setdefault((module, name), type(name, (base,), {}))
