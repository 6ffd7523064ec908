"""Lets a suite import the modules that its exercise provides, and with them its services. Both get simulated time."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from grader.course.exercise import Exercise
from grader.course.manifest import files_of_module
from grader.grading.hosting.imports import replacing_imports
from grader.grading.hosting.standard_library import for_services


class _Importer:
    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise
        self.imported: list[str] = []

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        loader: Any = self
        provided, folder = self._exercise.provided_files, name.replace(".", "/") + "/"
        file = next((file for file in files_of_module(name) if file in provided), None)
        is_package = any(path.startswith(folder) and path.endswith(".py") for path in provided)
        return ModuleSpec(name, loader, origin=file, is_package=is_package) if file or is_package else None

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self.imported.append(module.__name__)
        # A provided module may lie in the student's package, whose own `__init__.py` never runs here.
        if not (file := module.__spec__ and module.__spec__.origin):
            return
        module.__file__ = str(self._exercise.folder / file)
        exec(compile(self._exercise.files[file], module.__file__, "exec", dont_inherit=True), vars(module))


@contextmanager
def provided_modules(exercise: Exercise) -> Iterator[None]:
    importer: Any = _Importer(exercise)
    sys.meta_path.append(importer)  # last, so that it never hides a module of the grader's
    suites = [] if exercise.manifest.ordinary else [name.removesuffix(".py") for name in exercise.suites]
    try:
        with replacing_imports(lambda module: module.get("__name__") in (*importer.imported, *suites), for_services):
            yield
    finally:
        sys.meta_path.remove(importer)
        for name in importer.imported:
            sys.modules.pop(name, None)
