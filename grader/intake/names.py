"""What a file's name says about it."""

import re
from collections.abc import Iterable, Sequence

from grader.intake.tree import Folder, Node

# What Canvas, browsers and file managers add to the name of a second copy.
_COPY = r"(?:-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|-\d+| ?\(\d+\)|(?: -)? copy(?: \d+)?){0,3}"
_PYTHON_ENDING = rf"{_COPY}(?:\.py){{1,2}}(?:{_COPY}\.txt)?$"
_PYTHON = re.compile(_PYTHON_ENDING, re.IGNORECASE)
_TAR = re.compile(rf"\.(?:tar(?:{_COPY}\.(?:gz|bz2|xz))?|tgz|tbz2?|txz)$", re.IGNORECASE)

GRADERS_OWN_FOLDERS = ("benchmarks", "grader", "tests")  # in its repository, beside exercises/

_UNREAD_CODE = (".rar", ".7z", ".gz", ".bz2", ".xz", ".zst", ".zipx", ".ipynb", ".pyw")
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf")
_CLUTTER = {"__macosx", "__pycache__", "site-packages", "node_modules", "thumbs.db", "desktop.ini"}
_VENV_MARKS = {"pyvenv.cfg", "conda-meta"}
_VENV_PARTS = _VENV_MARKS | {"bin", "etc", "include", "lib", "lib64", "library", "man", "scripts", "share"}


def is_python(name: str) -> bool:
    return ".py" in name.lower() and _PYTHON.search(name) is not None


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_archive(name: str) -> bool:
    return is_zip(name) or _TAR.search(name) is not None


def may_hold_code(name: str) -> bool:
    return is_python(name) or is_archive(name) or name.lower().endswith(_UNREAD_CODE)


def is_document(name: str) -> bool:
    return name.lower().endswith(_DOCUMENTS)


def is_sidecar(name: str) -> bool:
    """What macOS and Emacs put beside a file, under nearly its name."""
    return name.startswith(("._", ".#"))


def is_copy_of(name: str, file: str) -> bool:
    return bool(re.match(re.escape(file.removesuffix(".py")) + _PYTHON_ENDING, name, re.IGNORECASE))


def importable(path: str) -> str:
    """A Python file's path as it was before copying or uploading changed its ending."""
    return _PYTHON.sub(".py", path)


def folders_of_clones(paths: Iterable[str], exercise_ids: Iterable[str], names: Sequence[str]) -> tuple[str, ...]:
    """The folders with these names in each copy of the course's repository, as prefixes of paths."""
    pattern = re.compile(rf"(|.*/)exercises/(?:{'|'.join(map(re.escape, exercise_ids))})/")
    clones = {match[1] for path in paths if (match := pattern.match(path))}
    return tuple(f"{clone}{name}/" for clone in clones for name in names)


def without_clutter(nodes: list[Node], folder_name: str = "") -> list[Node]:
    # Only a venv's own parts go, since `python -m venv .` puts them beside the student's work.
    in_venv = folder_name == "venv" or any(node.name in _VENV_MARKS for node in nodes)

    def is_clutter(node: Node) -> bool:
        name = node.name.lower()
        if name.startswith(".") and not name.startswith(".."):
            return isinstance(node, Folder) or is_sidecar(name) or not may_hold_code(name)
        return name in _CLUTTER or (in_venv and name in _VENV_PARTS)

    return [node for node in nodes if not is_clutter(node)]


def listed(paths: Iterable[str], limit: int = 8) -> str:
    ordered = sorted(paths)
    return ", ".join(ordered[:limit]) + (f" and {len(ordered) - limit} more" if len(ordered) > limit else "")
