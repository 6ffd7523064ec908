"""What a file's name says about it."""

import re
from collections.abc import Iterable, Sequence

from grader.file_names import COPY, is_archive, is_generated, is_venv
from grader.intake.tree import Folder, Node

_PYTHON_ENDING = rf"{COPY}(?:\.py){{1,2}}(?:{COPY}\.txt)?$"
_PYTHON = re.compile(_PYTHON_ENDING, re.IGNORECASE)

GRADERS_OWN_FOLDERS = ("benchmarks", "grader", "tests")  # in its repository, beside exercises/

_UNREAD_CODE = (".rar", ".7z", ".gz", ".bz2", ".xz", ".zst", ".zipx", ".ipynb", ".pyw")


def is_python(name: str) -> bool:
    return ".py" in name.lower() and _PYTHON.search(name) is not None


def may_hold_code(name: str) -> bool:
    return is_python(name) or is_archive(name) or name.lower().endswith(_UNREAD_CODE)


def is_sidecar(name: str) -> bool:
    """What macOS and Emacs put beside a file, under nearly its name."""
    return name.startswith(("._", ".#"))


def is_copy_of(name: str, file: str) -> bool:
    return bool(re.match(re.escape(file.removesuffix(".py")) + _PYTHON_ENDING, name, re.IGNORECASE))


def importable(path: str) -> str:
    """A Python file's path as it was before copying or uploading changed its ending."""
    return _PYTHON.sub(".py", path)


def original_name(path: str) -> str:
    """The same for a file of any kind."""
    return importable(path) if is_python(path) else re.sub(rf"(?<=[^/]){COPY}(\.\w+)$", r"\1", path, count=1)


def folders_of_clones(paths: Iterable[str], exercise_ids: Iterable[str], names: Sequence[str]) -> tuple[str, ...]:
    """The folders with these names in each copy of the course's repository, as prefixes of paths."""
    pattern = re.compile(rf"(|.*/)exercises/(?:{'|'.join(map(re.escape, exercise_ids))})/")
    clones = {match[1] for path in paths if (match := pattern.match(path))}
    return tuple(f"{clone}{name}/" for clone in clones for name in names)


def without_clutter(nodes: list[Node], folder_name: str = "") -> list[Node]:
    in_venv = is_venv(folder_name, (node.name for node in nodes))

    def is_clutter(node: Node) -> bool:
        name = node.name.lower()
        if name.startswith(".") and not name.startswith(".."):
            return isinstance(node, Folder) or is_sidecar(name) or not may_hold_code(name)
        return is_generated(name, in_venv)

    return [node for node in nodes if not is_clutter(node)]


def listed(paths: Iterable[str], limit: int = 8) -> str:
    ordered = sorted(paths)
    return ", ".join(ordered[:limit]) + (f" and {len(ordered) - limit} more" if len(ordered) > limit else "")
