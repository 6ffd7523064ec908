"""Writes the file that bytecode.py reads. This runs once, in the image, as it is built."""

import marshal
import os
from collections.abc import Iterable
from importlib import machinery
from typing import BinaryIO

from grader.inside.bytecode import BUNDLE, INDEX_START_BYTES, LOADERS, Modules

RARELY_IMPORTED = {"__pycache__", "idlelib", "site-packages", "test", "tests"}


def write_bundle(roots: Iterable[str], path: str = BUNDLE) -> None:
    index = {}
    with open(path, "wb") as bundle:
        for root in roots:
            for folder, subfolders, files in os.walk(root):
                index[folder] = marshal.dumps(_write_folder(bundle, folder, [*subfolders, *files]))
                subfolders[:] = sorted(set(subfolders) - RARELY_IMPORTED)
        index_start = bundle.tell()
        bundle.write(marshal.dumps(index) + index_start.to_bytes(INDEX_START_BYTES))


def _write_folder(bundle: BinaryIO, folder: str, entries: list[str]) -> Modules:
    finder = machinery.FileFinder(folder, *LOADERS)
    modules: Modules = dict.fromkeys(sorted(entry.partition(".")[0] for entry in entries))
    for name in modules:
        spec = finder.find_spec(name)
        if spec and isinstance(spec.loader, machinery.SourceFileLoader):
            try:
                code = marshal.dumps(spec.loader.get_code(name))
            except (OSError, SyntaxError, ValueError):
                continue  # importing it raises the same
            start = bundle.tell()
            modules[name] = os.path.relpath(spec.loader.path, folder), start, start + bundle.write(code)
    return modules
