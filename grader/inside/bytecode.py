"""All of the image's compiled modules in one file, so that an import asks nothing of the file system.

Every container starts with nothing cached, and a FUSE storage driver, as rootless Docker may have, takes seven
round trips for each module. The image never changes, so Python's own finder is asked once, when it is built.
On fuse-overlayfs this saves 0.03 s of `grade ex3`, and 0.28 s of `grade ex8`, which starts interpreters.
Outside an image there is no such file, and imports are left alone.

This runs before all else in each interpreter, so it imports next to nothing.
"""

import marshal
import mmap
import os
import sys
from importlib import machinery
from types import CodeType, ModuleType

BUNDLE = os.path.join(os.path.dirname(__file__), "bytecode.bundle")
INDEX_START_BYTES = 8  # the file ends with the index, and then with where that starts
LOADERS = (
    (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
    (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
    (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
)
# By name: its source within the folder, and where its code starts and ends. None if it is not plain source.
Modules = dict[str, tuple[str, int, int] | None]


class _Loader(machinery.SourceFileLoader):
    marshalled: memoryview

    def get_code(self, fullname: str) -> CodeType:
        code: CodeType = marshal.loads(self.marshalled)
        return code


class _Finder(machinery.FileFinder):
    def __init__(self, folder: str, modules: Modules, bundle: memoryview) -> None:
        super().__init__(folder, *LOADERS)
        self._modules, self._bundle = modules, bundle

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> machinery.ModuleSpec | None:
        if (name := fullname.rpartition(".")[2]) not in self._modules:
            return None
        if (place := self._modules[name]) is None:
            return super().find_spec(fullname, target)
        source, start, end = place
        loader = _Loader(fullname, f"{self.path}/{source}")
        loader.marshalled = self._bundle[start:end]
        spec = machinery.ModuleSpec(fullname, loader, origin=loader.path)
        spec.has_location = True
        if "/" in source:
            spec.submodule_search_locations = [f"{self.path}/{name}"]
        return spec


def import_from_bundle(path: str = BUNDLE) -> None:
    if not os.path.exists(path):
        return
    with open(path, "rb") as file:
        bundle = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    index: dict[str, bytes] = marshal.loads(bundle[int.from_bytes(bundle[-INDEX_START_BYTES:]) :])

    def finder_for(folder: str) -> _Finder:
        if folder not in index:
            raise ImportError
        return _Finder(folder, marshal.loads(index[folder]), bundle)

    sys.path_hooks.insert(0, finder_for)
    sys.path_importer_cache.clear()
