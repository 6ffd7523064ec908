"""Telling a student's own files, by their names, from archives, documents and what tools leave behind."""

import re
from collections.abc import Collection, Iterable

# What Canvas, browsers and file managers add to the name of a second copy.
COPY = r"(?:-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|-\d+| ?\(\d+\)|(?: -)? copy(?: \d+)?){0,3}"
_TAR = rf"\.(?:tar(?:{COPY}\.(?:gz|bz2|xz))?|tgz|tbz2?|txz)$"

_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf")
_NEVER_DATA = (*_DOCUMENTS, ".ppt", ".pptx", ".ipynb", ".mkv", ".mov", ".mp4", ".webm", ".rar", ".7z", ".whl")
_LEFT_BY_TOOLS = (".pyc", ".egg-info", "~", ":zone.identifier")
_GENERATED = {"__macosx", "__pycache__", "site-packages", "node_modules", "thumbs.db", "desktop.ini"}
_VENV_MARKS = {"pyvenv.cfg", "conda-meta"}
_VENV_PARTS = _VENV_MARKS | {"bin", "etc", "include", "lib", "lib64", "library", "man", "scripts", "share"}


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_archive(name: str) -> bool:
    return is_zip(name) or re.search(_TAR, name, re.IGNORECASE) is not None


def is_document(name: str) -> bool:
    return name.lower().endswith(_DOCUMENTS)


def is_venv(folder_name: str, names_inside: Iterable[str]) -> bool:
    return folder_name == "venv" or not _VENV_MARKS.isdisjoint(names_inside)


def is_generated(name: str, in_venv: bool) -> bool:
    """Of a venv only its own parts count, since `python -m venv .` puts them beside the student's work."""
    return name.lower() in _GENERATED or (in_venv and name.lower() in _VENV_PARTS)


def project_entries(folder_name: str, names: Collection[str]) -> list[str]:
    """Of a folder's files and folders, those that are part of a project."""
    in_venv = is_venv(folder_name, names)
    return [
        name
        for name in names
        if name.isprintable()
        and not (name.startswith(".") or name.lower().endswith(_NEVER_DATA + _LEFT_BY_TOOLS))
        and not (is_generated(name, in_venv) or is_archive(name))
        and (folder_name, name) != ("build", "lib")  # where `pip install .` leaves a copy of the code
    ]


def project_paths(paths: Iterable[str], folder_name: str = "") -> list[str]:
    """The same for all the files below a folder."""
    below: dict[str, list[str]] = {}
    for path in paths:
        name, _, rest = path.partition("/")
        below.setdefault(name, []).append(rest)
    kept = []
    for name in project_entries(folder_name, below):
        kept += [name] * ("" in below[name])
        kept += [f"{name}/{rest}" for rest in project_paths(filter(None, below[name]), name)]
    return kept
