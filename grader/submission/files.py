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
MAX_NAMES_LENGTH = 40_000  # they reach the sandbox's processes in an environment variable
READ_BYTES = MAX_BYTES + 1  # enough of a file for it to be refused as too large
_IMPORT = re.compile(r"(?:^|[;:])[ \t]*(?:import|from)\b|import_module\(|__import__\(")

# Gives the files of a top-level module or package, by path relative to the answer's folder.
FindModule = Callable[[str], Iterator[tuple[str, bytes]]]


class SubmissionTooLarge(UsageError):
    pass


class Submission(Struct, frozen=True):
    name: str  # the answer's own file name, which need not be the one the exercise asks for
    source: bytes
    helpers: dict[str, bytes] = {}  # for a project, all its other files, data included

    @property
    def files(self) -> dict[str, bytes]:
        return {**self.helpers, self.name: self.source}

    @property
    def code(self) -> dict[str, bytes]:
        return {name: text for name, text in self.files.items() if name == self.name or name.endswith(".py")}

    def files_called(self, name: str, fold: Callable[[str], str] = str) -> list[str]:
        """The file with this path, or else those whose paths end so."""
        paths = {path: f"/{fold(path)}" for path in self.files}
        exact = [path for path, folded in paths.items() if folded == f"/{name}"]
        return exact[:1] or [path for path, folded in paths.items() if folded.endswith(f"/{name}")]

    @property
    def digest(self) -> str:
        return content_hash(self.files)


def same_text(one: bytes, other: bytes) -> bool:
    """Whether two sources differ only as editors and git make them: a BOM, line ends, trailing space."""

    def lines(source: bytes) -> list[bytes]:
        return [line.rstrip() for line in source.removeprefix(codecs.BOM_UTF8).rstrip().splitlines()]

    return lines(one) == lines(other)


def read_file(path: Path, max_bytes: int = READ_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(max_bytes)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the file's permissions.") from None


def read_submission(answer: Path) -> Submission:
    """Read an answer from disk. Helpers that are links are left out: they could lead anywhere."""

    def find(module: str) -> Iterator[tuple[str, bytes]]:
        package = answer.with_name(module)
        below = () if os.path.islink(package) else os.walk(package)
        inner = (Path(folder, name) for folder, _, names in below for name in names if name.endswith(".py"))
        for path in (answer.with_name(f"{module}.py"), *inner):
            if os.path.isfile(path) and not path.is_symlink():
                yield path.relative_to(answer.parent).as_posix(), read_file(path)

    return _with_helpers(answer.name, read_file(answer), find)


def submission_from(files: Mapping[str, bytes], answer: str) -> Submission:
    """Take an answer out of files held by their POSIX paths. Only the files needed are looked up."""
    name = PurePosixPath(answer).name
    folder = answer.removesuffix(name)
    modules: dict[str, list[str]] = {}
    for path in files:
        if path.startswith(folder) and path.endswith(".py"):
            relative = path.removeprefix(folder)
            modules.setdefault(top_module(relative), []).append(relative)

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
    importers = (path for path in beside if mention not in files[path] and module in imported_names(files[path]))
    importing_folders = {dirname(path) for path in importers}
    return {path for path in suspects if dirname(path) in importing_folders}


def imports_own_module(submission: Submission, provided: Collection[str], packages: Collection[str]) -> bool:
    """Some exercises are answered in a module that the stub imports, while the stub itself stays as it is."""
    own = {top_module(path) for path in submission.helpers if path.endswith(".py")}
    own -= {*map(top_module, provided), *packages, *sys.stdlib_module_names}
    code = code_of([submission.source])
    return any(imports(code, module) for module in own)


def defines(source: bytes, entry: str) -> bool:
    """Whether the file has a function, a class or a variable of this name at its top level."""
    pattern = rb"(?:^|\r|\xef\xbb\xbf)(?:(?:async[ \t]+)?def[ \t]+%b[ \t]*[(\[]|class[ \t]+%b\b|%b[ \t]*=)"
    name = entry.encode()
    return name in source and bool(re.search(pattern % ((re.escape(name),) * 3), source, re.MULTILINE))


def imports(code: str, module: str) -> bool:
    """Whether a statement imports this top-level module."""
    statement = rf"(?m)^[ \t]*(?:from[ \t]+|import[ \t]+(?:[^#\n]*,[ \t]*)?){re.escape(module)}\b"
    return module in code and re.search(statement, code) is not None


def top_module(path: str) -> str:
    return path.partition("/")[0].removesuffix(".py")


def code_of(sources: Iterable[bytes]) -> str:
    return "\n".join(source.decode("utf-8-sig", "replace") for source in sources)


def check_code_size(sizes: Mapping[str, int], subject: str) -> None:
    if sum(sizes.values()) > MAX_BYTES or len(sizes) > MAX_FILES:
        raise SubmissionTooLarge(
            f"{subject} exceed {MAX_BYTES // 10**6} MB or {MAX_FILES} files. Hand in the source code alone."
        )
    if len(ascii(list(sizes))) > MAX_NAMES_LENGTH:
        raise SubmissionTooLarge(f"{subject} have paths of over {MAX_NAMES_LENGTH:,} characters in all. Shorten them.")


def _with_helpers(name: str, source: bytes, find: FindModule) -> Submission:
    files, unread, tried = {name: source}, [source], set[str]()

    def check_limits() -> None:
        check_code_size({path: len(text) for path, text in files.items()}, f"{name} and the modules that it imports")

    check_limits()
    while unread:
        for module in imported_names(unread.pop()) - tried:
            tried.add(module)
            for path, content in find(module):
                if path not in files and path.isprintable():  # else no import statement could name it
                    files[path] = content
                    unread.append(content)
                    check_limits()
    del files[name]
    return Submission(name.encode(errors="replace").decode(), source, dict(sorted(files.items())))


def imported_names(source: bytes) -> set[str]:
    """Names that may be imported modules. The host never parses a student's code, so this over-counts."""
    text = re.sub(r"\\\r?\n", " ", source.decode("utf-8-sig", "replace"))
    lines = (line for line in text.splitlines() if "import" in line and _IMPORT.search(line))
    return {word for line in lines for word in re.findall(r"\w+", line.partition("#")[0])}
