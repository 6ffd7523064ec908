"""A checkout's files, on disk or in a commit, as data that is read on demand."""

import os
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path

from grader.errors import UsageError
from grader.submission.files import READ_BYTES

_INSTALLED = {"site-packages", "node_modules", "__pycache__"}


class Tree(Mapping[str, bytes]):
    """Python files by their path from the repository's root. Of links, only the paths are known."""

    def __init__(self, readers: Mapping[str, Callable[[], bytes]], links: list[str]) -> None:
        self._readers = {path: cache(read) for path, read in sorted(readers.items()) if path.lower().endswith(".py")}
        self.links = sorted(links)

    def __getitem__(self, path: str) -> bytes:
        return self._readers[path]()

    def __iter__(self) -> Iterator[str]:
        return iter(self._readers)

    def __len__(self) -> int:
        return len(self._readers)


def is_passed_over(name: str) -> bool:
    return name.startswith(".") or name in _INSTALLED


def repository_of(path: Path) -> Path | None:
    """Found without git, which would take a committed folder for a bare repository if it looked like one."""
    root = None
    absolute = Path(os.path.abspath(path))
    for folder in (*reversed(absolute.parents), absolute):
        if root and folder.is_symlink():
            raise UsageError(f"{folder} is a link in the checkout, so it is not followed. Use a real folder.")
        if os.path.lexists(folder / ".git"):
            root = folder
    return root


def tree_on_disk(root: Path, prefix: str) -> Tree:
    """`prefix` is empty, or a folder below `root` with a slash at its end."""
    readers, links, folders = {}, [], [prefix]
    for folder in folders:
        with os.scandir(root / folder) as entries:
            for entry in (entry for entry in entries if not is_passed_over(entry.name)):
                path = folder + entry.name
                if entry.is_symlink():
                    links.append(path)
                elif entry.is_file():
                    readers[path] = partial(_read, entry.path)
                elif entry.is_dir() and not os.path.lexists(Path(entry.path, ".git")):  # else another checkout
                    folders.append(f"{path}/")
    return Tree(readers, links)


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(READ_BYTES)
