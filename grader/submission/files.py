"""A submission: the answer to one exercise and the helper modules that it imports."""

import codecs
import os
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath
from posixpath import dirname

from msgspec import Struct

from grader.errors import UsageError
from grader.storage import content_hash

MAX_FILES = 200
MAX_BYTES = 2_000_000
READ_BYTES = MAX_BYTES + 1  # enough of a file for it to be refused as too large
_IMPORT = re.compile(r"(?:^|[;:])[ \t]*(?:import|from)\b|import_module\(|__import__\(")

# Gives the files of a top-level module or package, by path relative to the answer's folder.
FindModule = Callable[[str], Iterator[tuple[str, bytes]]]


class SubmissionTooLarge(UsageError):
    pass


class Submission(Struct, frozen=True):
    name: str  # the answer's own file name, which need not be the one the exercise asks for
    source: bytes
    helpers: dict[str, bytes] = {}

    @property
    def files(self) -> dict[str, bytes]:
        return {**self.helpers, self.name: self.source}

    @property
    def digest(self) -> str:
        return content_hash(self.files)


def same_text(one: bytes, other: bytes) -> bool:
    """Whether two sources differ only as editors and git make them: a BOM, line ends, trailing space."""

    def lines(source: bytes) -> list[bytes]:
        return [line.rstrip() for line in source.removeprefix(codecs.BOM_UTF8).rstrip().splitlines()]

    return lines(one) == lines(other)


def read_submission(answer: Path) -> Submission:
    """Read an answer from disk. Helpers that are links are left out: they could lead anywhere."""

    def read(path: Path) -> bytes:
        try:
            with path.open("rb") as file:
                return file.read(READ_BYTES)
        except OSError as error:
            raise UsageError(f"Cannot read {path}: {error.strerror}. Check the file's permissions.") from None

    def find(module: str) -> Iterator[tuple[str, bytes]]:
        package = answer.with_name(module)
        below = () if os.path.islink(package) else os.walk(package)
        inner = (Path(folder, name) for folder, _, names in below for name in names if name.endswith(".py"))
        for path in (answer.with_name(f"{module}.py"), *inner):
            if os.path.isfile(path) and not path.is_symlink():
                yield path.relative_to(answer.parent).as_posix(), read(path)

    return _with_helpers(answer.name, read(answer), find)


def submission_from(files: Mapping[str, bytes], answer: str) -> Submission:
    """Take an answer out of files held by their POSIX paths. Only the files needed are looked up."""
    name = PurePosixPath(answer).name
    folder = answer.removesuffix(name)
    modules: dict[str, list[str]] = {}
    for path in files:
        if path.startswith(folder) and path.endswith(".py"):
            relative = path.removeprefix(folder)
            modules.setdefault(relative.partition("/")[0].removesuffix(".py"), []).append(relative)

    def find(module: str) -> Iterator[tuple[str, bytes]]:
        return ((relative, files[folder + relative]) for relative in modules.get(module, ()))

    return _with_helpers(name, files[answer], find)


def helpers_among(paths: Iterable[str], files: Mapping[str, bytes], file: str, entry: str) -> set[str]:
    """The files that only share an exercise's file name, as a pool's `worker.py` may.

    Such a file is imported by one beside it, and neither of the two mentions the exercise's entry.
    """
    module, mention = file.removesuffix(".py"), entry.encode()
    suspects = {path for path in paths if mention not in files[path]}
    folders = {dirname(path) for path in suspects}
    beside = (path for path in files if dirname(path) in folders and path not in suspects)
    importers = (path for path in beside if mention not in files[path] and module in _imported_names(files[path]))
    importing_folders = {dirname(path) for path in importers}
    return {path for path in suspects if dirname(path) in importing_folders}


def imports_own_module(submission: Submission, provided: Collection[str], packages: Collection[str]) -> bool:
    """Some exercises are answered in a module that the stub imports, while the stub itself stays as it is."""
    own = {path.partition("/")[0].removesuffix(".py") for path in submission.helpers}
    own -= {*(name.removesuffix(".py") for name in provided), *packages, *sys.stdlib_module_names}
    text = submission.source.decode("utf-8-sig", "replace")
    statement = r"(?m)^[ \t]*(?:from[ \t]+|import[ \t]+(?:[^#\n]*,[ \t]*)?){}\b"
    return any(re.search(statement.format(re.escape(module)), text) for module in own)


def _with_helpers(name: str, source: bytes, find: FindModule) -> Submission:
    files, unread, tried = {name: source}, [source], set[str]()
    size = len(source)

    def check_limits() -> None:
        if size > MAX_BYTES or len(files) > MAX_FILES:
            raise SubmissionTooLarge(
                f"{name} and the modules that it imports exceed {MAX_BYTES // 10**6} MB or "
                f"{MAX_FILES} files. Hand in the source code alone."
            )

    check_limits()
    while unread:
        for module in _imported_names(unread.pop()) - tried:
            tried.add(module)
            for path, content in find(module):
                if path not in files and path.isprintable():  # else no import statement could name it
                    files[path] = content
                    unread.append(content)
                    size += len(content)
                    check_limits()
    del files[name]
    return Submission(name.encode(errors="replace").decode(), source, dict(sorted(files.items())))


def _imported_names(source: bytes) -> set[str]:
    """Names that may be imported modules. The host never parses a student's code, so this over-counts."""
    text = re.sub(r"\\\r?\n", " ", source.decode("utf-8-sig", "replace"))
    lines = (line for line in text.splitlines() if "import" in line and _IMPORT.search(line))
    return {word for line in lines for word in re.findall(r"\w+", line.partition("#")[0])}
