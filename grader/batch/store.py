"""The batch folder on disk. Each file is replaced whole or not at all, and content is written before what names it."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import FileLock, Timeout

from grader.batch.records import FORMAT, Student, Term, Verdict
from grader.course.exercise import Exercise
from grader.errors import UsageError
from grader.storage import fingerprint, write_atomically, write_tree
from grader.submission.files import Submission
from grader.user_folders import state_folder

Stored = TypeVar("Stored")
GRADES, CHANGES, OVERRIDES, INDEX = "grades.csv", "changes.csv", "overrides.csv", "index.html"
RESULTS, FEEDBACK, UPLOAD = "results", "feedback", "gradebook-upload.csv"
OUTDATED_UPLOAD = "gradebook-upload.outdated"


class _Versioned(msgspec.Struct):
    format: int


def file_stem(student_id: str) -> str:
    """Safe, and distinct for distinct ids, on file systems that ignore case too."""
    if re.fullmatch(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,59}", student_id):
        return student_id
    readable = re.sub(r"[^a-z0-9]+", "-", student_id.lower()).strip("-")[:40]
    return f"{readable}_.{fingerprint(student_id)[:12]}"


def read_stored(path: Path, kind: type[Stored], versioned: bool = False) -> Stored:
    content = path.read_bytes()
    try:
        if versioned and msgspec.json.decode(content, type=_Versioned).format > FORMAT:
            raise UsageError(f"{path} was written by a later release of grade. Upgrade grade to open it.")
        return msgspec.json.decode(content, type=kind)
    except msgspec.DecodeError as error:
        raise UsageError(f"{path} is not as `grade batch` wrote it ({error}). Restore it from a backup.") from None


def as_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._root = folder / "store"
        self._term = self._root / "term.json"

    @property
    def exists(self) -> bool:
        return self._term.exists()

    @contextmanager
    def locked(self) -> Iterator[None]:
        if not self.exists:
            for name in (GRADES, CHANGES, INDEX, RESULTS, FEEDBACK, UPLOAD):
                if os.path.lexists(self.folder / name):
                    raise UsageError(f"{self.folder / name} would be overwritten. Give --out a new folder.")
        self._root.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the suites and the seeds
        try:
            lock = FileLock(self._root / "lock").acquire(timeout=0)
        except Timeout:
            raise UsageError(f"Another `grade batch` is working in {self.folder}. Wait for it to end.") from None
        with lock:
            yield

    def term(self) -> Term:
        return read_stored(self._term, Term, versioned=True) if self.exists else Term()

    def save_term(self, term: Term) -> None:
        write_atomically(self._term, as_json(term))

    def students(self) -> dict[str, Student]:
        found = (read_stored(path, Student) for path in self._root.glob("students/*.json"))
        return {student.id: student for student in found}

    def save_student(self, student: Student) -> None:
        write_atomically(self._root / "students" / f"{file_stem(student.id)}.json", as_json(student))

    def submission(self, digest: str) -> Submission:
        return read_stored(self._named("submissions", digest), Submission)

    def save_submission(self, submission: Submission) -> str:
        """As JSON, so that no name that a student chose ever becomes a path."""
        digest = submission.digest
        if not (path := self._named("submissions", digest)).exists():
            write_atomically(path, msgspec.json.encode(submission))
        return digest

    def has_verdict(self, key: str) -> bool:
        return self._named("verdicts", key).exists()

    def verdict(self, key: str) -> Verdict:
        return read_stored(self._named("verdicts", key), Verdict)

    def save_verdict(self, key: str, verdict: Verdict) -> None:
        write_atomically(self._named("verdicts", key), msgspec.json.encode(verdict))

    def course_of(self, exercise_hash: str) -> Path:
        """A course that holds just that exercise, as it was."""
        return self._named("exercises", exercise_hash).with_suffix("")

    def trusted_exercise(self, id: str, exercise_hash: str) -> Exercise:
        """Its suite will run on this machine, and a folder that somebody sent cannot vouch for itself."""
        if not _trust_record(exercise_hash).exists():
            raise UsageError(
                f"You have never graded with the {id} that {self.folder} holds, and its suite would run on this "
                f"machine. If you trust it, add `--exercise {id} --course {self.course_of(exercise_hash)}`."
            )
        exercise = Exercise(self.course_of(exercise_hash) / "exercises" / id)
        if exercise.digest != exercise_hash:
            raise UsageError(f"{exercise.folder} has been changed. Restore it, and fix the course itself.")
        return exercise

    def save_exercise(self, exercise: Exercise) -> None:
        write_atomically(_trust_record(exercise.digest), b"")
        if not (course := self.course_of(exercise.digest)).exists():
            course.parent.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=course.parent) as draft:
                write_tree(Path(draft, "course", "exercises", exercise.id), exercise.files)
                Path(draft, "course").rename(course)

    def _named(self, kind: str, digest: str) -> Path:
        if not re.fullmatch(r"[0-9a-f]{64}", digest):
            raise UsageError(f"{digest!r} is not a hash. Use the files as `grade batch` wrote them.")
        return self._root / kind / f"{digest[:32]}.json"


def _trust_record(exercise_hash: str) -> Path:
    return state_folder() / "exercises" / fingerprint(exercise_hash)[:32]
