"""The host process as an ordinary test finds it: its own folder, its imports, and a guard around it."""

import os
import random
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from grader.course.exercise import LESSON, Exercise
from grader.grading.ordinary.guard import guarding
from grader.grading.ordinary.imports import forget_modules, imports_for_tests
from grader.grading.ordinary.peer import HostPeer
from grader.grading.ordinary.surroundings import Surroundings
from grader.inside.protocol.objects.folder import Folder
from grader.storage import read_tree, write_tree

# A test may put its folder on `sys.path`, so nothing that the submission writes there may be importable.
_IMPORTABLE = (".py", ".pyc", ".pyw", ".pyd", ".so")


class Environment:
    peer: HostPeer

    def __init__(self, exercise: Exercise) -> None:
        self._exercise, manifest = exercise, exercise.manifest
        files = [name for name in (*exercise.suites, *manifest.test_files) if name.endswith(".py")]
        self.trusted = {name.removesuffix(".py") for name in files}  # the names of the tests' own modules
        self.source = b"\n".join(exercise.files[name] for name in files).decode(errors="replace")
        self._stubs = {path: text for path, text in exercise.starter_files.items() if path.endswith(".py")}
        hosted = {name.partition(".")[0] for name in manifest.services}
        self.packages = {path.partition("/")[0].removesuffix(".py") for path in self._stubs} - hosted

    @property
    def temporary_folder(self) -> str:
        return os.path.join(self._root, "tmp")

    @contextmanager
    def entered(self, patches: pytest.MonkeyPatch) -> Iterator[None]:
        exercise, stubs = self._exercise, b"\n".join(self._stubs.values()).decode(errors="replace")
        stub_names = re.findall(r"(?m)^(?:def |class |async def )?(\w+)", stubs)
        self._exercise_folder = exercise.folder.resolve()
        with ExitStack() as stack:
            self._root = os.path.realpath(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
            data = {*exercise.starter_files, *exercise.manifest.test_files} - {LESSON}
            write_tree(Path(self._root), {name: exercise.files[name] for name in data if not name.endswith(".py")})
            surroundings = Surroundings(self.source, stub_names, self._root)
            words = {*re.findall(r"\w+", self.source), *stub_names}
            self.peer = HostPeer(self._new_folder(), surroundings, self.trusted, words)
            patches.setattr(sys, "path", list(sys.path))
            patches.setattr(tempfile, "tempdir", self._root)
            if "unittest" in self.source:  # its diffs take cubic time, and nobody reads them
                patches.setattr("unittest.case.difflib", SimpleNamespace(ndiff=lambda *_: []))
            stack.callback(random.setstate, random.getstate())
            stack.enter_context(chdir(self._root))
            stack.enter_context(imports_for_tests(self.peer, self.packages, self.trusted, self._exercise_folder))
            stack.enter_context(guarding(self.peer, self._root, self._exercise_folder))
            yield

    def set_checkpoint(self) -> None:
        """The test file has been imported."""
        self._modules, self._files = set(sys.modules), read_tree(Path(self._root))
        self.peer.set_checkpoint()

    def return_to_checkpoint(self) -> None:
        forget_modules(self.packages, keep=self._modules)
        os.chdir(self._root)
        for entry in list(os.scandir(self._root)):
            shutil.rmtree(entry, ignore_errors=True) if entry.is_dir(follow_symlinks=False) else os.remove(entry)
        write_tree(Path(self._root), self._files)
        self.peer.folder = self._new_folder()
        if "tmp" in self.source:
            os.makedirs(self.temporary_folder, exist_ok=True)

    def without_paths(self, text: str) -> str:
        return text.replace(repr(self._root)[1:-1], ".").replace(self._root, ".")

    def _new_folder(self) -> Folder:
        return Folder(self._root, str(self._exercise_folder), refused=_IMPORTABLE)
