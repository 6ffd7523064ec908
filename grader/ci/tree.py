"""A checkout's files, on disk or in a commit, as data."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from grader.errors import UsageError
from grader.intake.names import is_python
from grader.submission.files import READ_BYTES
from grader.submission.project import Files

MAX_TREE_BYTES = 100_000_000
_INSTALLED = {"site-packages", "node_modules", "__pycache__", "__MACOSX"}


class Tree(NamedTuple):
    files: dict[str, bytes]  # by path from the repository's root, in order
    links: list[str]  # which are never followed
    data: Files  # all other files, where the course has a project


def check_total_size(sizes: Iterable[int]) -> None:
    if sum(min(size, READ_BYTES) for size in sizes) > MAX_TREE_BYTES:
        raise UsageError(
            f"The checkout holds more than {MAX_TREE_BYTES // 10**6} MB of Python files. "
            "Remove those that are not needed, or give the path of the folder that has the answers."
        )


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


def tree_on_disk(root: Path, prefix: str, with_data: bool) -> Tree:
    """`prefix` is empty, or a folder below `root` with a slash at its end."""
    sizes, data, links, folders = {}, {}, [], [prefix]
    for folder in folders:
        with os.scandir(root / folder) as entries:
            for entry in (entry for entry in entries if not is_passed_over(entry.name)):
                path = folder + entry.name
                if entry.is_symlink():
                    links.append(path)
                elif entry.is_file() and is_python(entry.name):
                    sizes[path] = entry.stat().st_size
                elif entry.is_file() and with_data:
                    data[path] = entry.stat().st_size
                elif entry.is_dir() and not os.path.lexists(Path(entry.path, ".git")):  # else another checkout
                    folders.append(f"{path}/")
    check_total_size(sizes.values())
    others = Files(data, lambda paths: {path: _read(root / path, data[path]) for path in paths})
    return Tree({path: _read(root / path, READ_BYTES) for path in sorted(sizes)}, sorted(links), others)


def _read(path: Path, max_bytes: int) -> bytes:
    with open(path, "rb") as file:
        return file.read(max_bytes)
