"""The files that the editor shows, and saving them without overwriting text that the editor has not seen."""

import codecs
import hashlib
import os
import re
import shutil
from contextlib import suppress
from itertools import chain
from pathlib import Path

from filelock import FileLock
from msgspec import Struct
from msgspec.structs import replace

from grader.course.exercise import Exercise
from grader.errors import UsageError
from grader.file_names import project_paths
from grader.storage import replacing
from grader.submission.files import MAX_BYTES, MAX_FILES, READ_BYTES
from grader.submission.project import project_of
from grader.submission.reading import read_answer
from grader.submission.search import file_in
from grader.submission.starters import EARLIER, keep_copy
from grader.submission.workspace import Workspace

MAX_SHOWN_BYTES = 2 * MAX_BYTES  # of all files together
MAX_NAME = 240
MIN_DELETION_BYTES = 100
_PLAIN_PATH = re.compile(r"([^./\\:][^/\\:]*/)*[^./\\:][^/\\:]*")  # relative, and with no hidden part
_MODULE_PATH = re.compile(r"([A-Za-z_]\w*/)*[A-Za-z_]\w*\.py")
_PROVIDED = "This file is provided. A grading uses the course's own copy."


class File(Struct, frozen=True):
    name: str  # a POSIX path from the exercise's folder
    text: str
    version: str | None  # None if there is no such file
    read_only: str = ""  # the reason
    copy: str = ""  # where the page's text that was last replaced is kept


class Conflict(Exception):
    """The file is no longer the one that was edited."""

    def __init__(self, on_disk: File) -> None:
        self.on_disk = on_disk


class Answers:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._last_saved: dict[tuple[str, str], bytes] = {}  # by exercise and name
        self._copies: dict[tuple[str, str], str] = {}  # likewise, until the next save

    def lock(self) -> FileLock:
        """Held by whoever reads or writes, in any thread of any server of this workspace."""
        return FileLock(self._workspace.state / "answers.lock")

    def answer(self, exercise: Exercise) -> Path:
        """It may be missing."""
        folder, name = self._path(exercise, ""), exercise.manifest.file
        return self._path(exercise, found.relative_to(folder).as_posix() if (found := file_in(folder, name)) else name)

    def files(self, exercise: Exercise) -> list[File]:
        """The answer first, and the provided files last."""
        with self.lock():
            own = (self._file(exercise, name, self._read(exercise, name)) for name in self._names(exercise))
            provided = (_as_file(name, content, _PROVIDED) for name, content in exercise.provided_files.items())
            shown, room = [], MAX_SHOWN_BYTES
            for file in chain(own, provided):
                if (room := room - len(file.text)) < 0:
                    break
                shown.append(file)
            self._keep_what_was_replaced(exercise)  # after the reads, so that it covers every change that they saw
            return [replace(file, copy=self._copies.get((exercise.id, file.name), "")) for file in shown]

    def create(self, exercise: Exercise, name: str) -> None:
        """A file that is there already stays as it is."""
        if not _MODULE_PATH.fullmatch(name) and (name.endswith(".py") or not exercise.manifest.is_project):
            raise UsageError("Give the file a name that Python can import, such as my_helper.py.")
        with suppress(Conflict):
            self.save(exercise, name, "", None)

    def save(self, exercise: Exercise, name: str, text: str, base: str | None, keep_old: bool = False) -> File:
        """`base` is the version that was edited. With `keep_old`, a copy of that one is kept."""
        with self.lock():
            self._require_editable(exercise, name)
            self._keep_what_was_replaced(exercise)
            path, old = self._path(exercise, name), self._read(exercise, name)
            on_disk = self._file(exercise, name, old)
            if old is not None and on_disk.text == text:
                return on_disk
            if on_disk.version != base:
                raise Conflict(on_disk)
            if on_disk.read_only:
                raise UsageError(f"{name} was not saved. {on_disk.read_only}")
            new = text.encode("utf-8-sig" if old and old.startswith(codecs.BOM_UTF8) else "utf-8")
            if len(new) > MAX_BYTES:
                raise UsageError(f"{name} was not saved, as it exceeds {MAX_BYTES // 10**6} MB. Make it shorter.")
            self._copies.pop((exercise.id, name), None)
            if old is not None and (keep_old or _deletes_much(old, new, exercise)):
                self._copies[exercise.id, name] = self.keep(exercise, name, old)
            with replacing(path) as draft:
                if old is not None:
                    shutil.copymode(path, draft.name)
                draft.write(new)
                draft.flush()
                os.fsync(draft.fileno())
                # Other editors take no lock, so look again after the slow part.
                if (now := self._read(exercise, name)) != old:
                    raise Conflict(self._file(exercise, name, now))
            self._last_saved[exercise.id, name] = new
            return self._file(exercise, name, new)

    def keep(self, exercise: Exercise, name: str, content: bytes) -> str:
        """Returns the path of the copy, from the workspace. A reset may have made that copy already."""
        self._require_editable(exercise, name)
        copies = (path for path in self._path(exercise, EARLIER).rglob("*") if path.is_file() and not _is_linked(path))
        same = (path for path in copies if path.stat().st_size == len(content) and path.read_bytes() == content)
        copy = next(same, None) or keep_copy(self._path(exercise, ""), name, content)
        return copy.relative_to(self._workspace.folder).as_posix()

    def _keep_what_was_replaced(self, exercise: Exercise) -> None:
        """Another editor may write its own, older text over what was typed in the page."""
        for (id, name), saved in list(self._last_saved.items()):
            if id == exercise.id:
                with suppress(UsageError, OSError):  # the next call tries again
                    if self._read(exercise, name) != saved:
                        if saved:
                            self._copies[id, name] = self.keep(exercise, name, saved)
                        del self._last_saved[id, name]

    def _names(self, exercise: Exercise) -> list[str]:
        answer, folder = self.answer(exercise), self._path(exercise, "")
        graded: list[str] = []
        with suppress(UsageError):  # a grading says what is wrong
            graded += read_answer(answer, exercise).helpers
        beside = (path.name for path in folder.glob("*.py"))
        others = sorted({*graded, *beside}, key=lambda name: (not name.endswith(".py"), name))
        stub = (
            found.relative_to(folder).as_posix() for name in exercise.stub_files if (found := file_in(folder, name))
        )
        names = dict.fromkeys([*stub, *others])
        own = (name for name in names if _is_students(exercise, name) and (folder / name).is_file())
        return [name for name in own if not _is_linked(folder / name)][:MAX_FILES]

    def _require_editable(self, exercise: Exercise, name: str) -> None:
        if not _is_students(exercise, name):
            raise UsageError(f"{name} cannot be part of your answer, or is the course's own. Choose another name.")

    def _path(self, exercise: Exercise, name: str) -> Path:
        path = self._workspace.folder / exercise.id / name
        if _is_linked(path):
            raise UsageError(f"{path} is a link, which the page does not follow. Put a copy in its place.")
        return path

    def _read(self, exercise: Exercise, name: str) -> bytes | None:
        path = self._path(exercise, name)
        if path.exists() and not path.is_file():
            raise UsageError(f"{path} is not a file. Rename it, or choose another name.")
        with suppress(FileNotFoundError), path.open("rb") as file:
            return file.read(READ_BYTES)
        return None

    def _file(self, exercise: Exercise, name: str, content: bytes | None) -> File:
        locked = content is not None and not os.access(self._path(exercise, name), os.W_OK)
        reason = "You have no permission to write this file. Change that, and it can be edited here." if locked else ""
        return _as_file(name, content, reason, self._copies.get((exercise.id, name), ""))


def _is_students(exercise: Exercise, name: str) -> bool:
    """Whether a file of this name would be part of an answer."""
    project = project_of(exercise)
    courses = project.course_files if project else exercise.provided_files
    if len(name) > MAX_NAME or not name.isprintable() or not _PLAIN_PATH.fullmatch(name):
        return False
    is_kept = bool(project_paths([name])) if project else name.lower().endswith(".py")
    return is_kept and name.lower() not in map(str.lower, courses)


def _deletes_much(old: bytes, new: bytes, exercise: Exercise) -> bool:
    """The page saves without being asked, so a slip after "select all" must not cost the work."""
    return len(old) - len(new) > max(len(new), MIN_DELETION_BYTES) and old not in exercise.stub_files.values()


def _as_file(name: str, content: bytes | None, read_only: str, copy: str = "") -> File:
    version, content = _version(content), content or b""
    if len(content) > MAX_BYTES:
        return File(name, "", version, f"It exceeds {MAX_BYTES // 10**6} MB. Shorten it in another editor.", copy)
    if b"\0" in content:
        return File(name, "", version, "This file is not UTF-8 text, so it is not shown.", copy)
    try:
        return File(name, content.decode("utf-8-sig"), version, read_only, copy)
    except UnicodeDecodeError:
        reason = read_only or "This file is not UTF-8. Save it as UTF-8 in another editor, and it can be edited here."
        return File(name, content.decode(errors="replace"), version, reason, copy)


def _version(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


def _is_linked(path: Path) -> bool:
    """Whether it, or a folder above it, is a link or a junction. The workspace's own path is already resolved."""
    return Path(os.path.realpath(path)) != path
