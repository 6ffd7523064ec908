"""The batch folder on disk. Each file is replaced whole or not at all, and content is written before what names it."""

import csv
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import FileLock, Timeout

from grader.batch.records import FORMAT, Student, StudentResult, Term, Verdict
from grader.course.exercise import Exercise
from grader.errors import CourseError, UsageError
from grader.spreadsheet import unguard
from grader.storage import fingerprint, write_atomically, write_tree
from grader.submission.files import Submission
from grader.user_folders import state_folder

Stored = TypeVar("Stored")
GRADES, CHANGES, OVERRIDES, INDEX = "grades.csv", "changes.csv", "overrides.csv", "index.html"
RESULTS, FEEDBACK, UPLOAD = "results", "feedback", "gradebook-upload.csv"
OUTDATED_UPLOAD, FEEDBACK_UPLOAD = "gradebook-upload.outdated", "feedback-upload.zip"
MARKS, MARKS_NEEDED, EXTENSIONS = "marks.csv", "marks-needed.csv", "extensions.csv"


class _Versioned(msgspec.Struct):
    format: int


def file_stem(student_id: str) -> str:
    """A safe file name that differs for different ids, even where the file system ignores case."""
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
    except (UnicodeDecodeError, msgspec.DecodeError) as error:
        raise UsageError(f"{path} is not as `grade batch` wrote it ({error}). Restore it from a backup.") from None


def _read_if_whole(path: Path, kind: type[Stored]) -> Stored | None:
    with suppress(FileNotFoundError, IsADirectoryError, UnicodeDecodeError, msgspec.DecodeError):
        return msgspec.json.decode(path.read_bytes(), type=kind)
    return None


def is_sync_copy(name: str, original: str) -> bool:
    """Whether a sync tool or a file manager made this name from the other, as in `a (conflicted copy).csv`."""
    stem, suffix = map(re.escape, os.path.splitext(original))
    return bool(re.fullmatch(rf"{stem}(.*(?i:conflict).*| ?\(\d+\)| \d+|-[A-Z0-9][\w-]*){suffix}(.*conflict.*)?", name))


def _without_sync_files(files: dict[str, bytes]) -> dict[str, bytes]:
    return {
        name: content
        for name, content in files.items()
        if name.lower() not in ("desktop.ini", "thumbs.db") and not any(is_sync_copy(name, other) for other in files)
    }


def as_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._root = folder / "store"
        self.term_file = self._root / "term.json"

    @property
    def exists(self) -> bool:
        return self.term_file.exists()

    @property
    def is_begun(self) -> bool:
        """Whether a run has stored anything here, even if some of it is lost."""
        return self.exists or any(self._root.glob("students/*.json")) or any(self._root.glob("verdicts/*.json"))

    @contextmanager
    def locked(self) -> Iterator[None]:
        if not self.is_begun:
            for name in (GRADES, CHANGES, INDEX, RESULTS, FEEDBACK, UPLOAD, FEEDBACK_UPLOAD, MARKS_NEEDED):
                if os.path.lexists(self.folder / name):
                    raise UsageError(
                        f"{self.folder / name} would be overwritten. If it is from an earlier run, restore "
                        f"{self._root} from the original folder or a backup. If it is your own file, move it away."
                    )
        self._root.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the suites and the seeds
        try:
            lock = FileLock(self._root / "lock").acquire(timeout=0)
        except Timeout:
            raise UsageError(f"Another `grade batch` is working in {self.folder}. Wait for it to end.") from None
        with lock:
            yield

    def term(self) -> Term | None:
        """None if the file is not there, or is damaged."""
        if _read_if_whole(self.term_file, _Versioned) is None:
            return None
        return read_stored(self.term_file, Term, versioned=True)

    def save_term(self, term: Term) -> None:
        write_atomically(self.term_file, as_json(term))

    def last_copy(self, name: str) -> Path:
        """Of a file that staff edit, as the last run read it."""
        return self._root / f"last-{name}"

    def page(self, id: str) -> Path:
        return self.folder / FEEDBACK / f"{file_stem(id)}.html"

    def result_file(self, id: str) -> Path:
        return self.folder / RESULTS / f"{file_stem(id)}.json"

    def student_file(self, id: str) -> Path:
        return self._root / "students" / f"{file_stem(id)}.json"

    def students(self) -> tuple[dict[str, Student], dict[Path, Student]]:
        """The records by id, and the copies that other programs have made of them. Other files are passed over."""
        records, copies = {}, {}
        for path in sorted(self._root.glob("students/*.json")):
            if student := _read_if_whole(path, Student):
                if path == self.student_file(student.id):
                    records[student.id] = student
                else:
                    copies[path] = student
        return records, copies

    def save_student(self, student: Student) -> None:
        write_atomically(self.student_file(student.id), as_json(student))

    def remove_renamed(self, ids: Iterable[str]) -> None:
        for id in ids:
            self.student_file(id).unlink(missing_ok=True)

    def result(self, id: str) -> StudentResult | None:
        return _read_if_whole(self.result_file(id), StudentResult)

    def published_ids(self, term: Term) -> set[str]:
        """The students that results/ names, and those in grades.csv if that is as it was written."""
        results = (_read_if_whole(path, StudentResult) for path in self.folder.glob(f"{RESULTS}/*.json"))
        ids = {result.student_id for result in results if result}
        with suppress(FileNotFoundError):
            if fingerprint(content := (self.folder / GRADES).read_bytes()) == term.grades_hash:
                _, *rows = csv.reader(content.decode("utf-8-sig").splitlines())
                ids |= {unguard(row[0]) for row in rows if "\\" not in row[0]}  # an escaped id is not the real one
        return ids

    def lost_submission(self, digest: str) -> Path | None:
        """Its file, if that is missing or damaged."""
        submission = _read_if_whole(path := self._named("submissions", digest), Submission)
        return None if submission and submission.digest == digest else path

    def submission(self, digest: str) -> Submission:
        return read_stored(self._named("submissions", digest), Submission)

    def save_submission(self, submission: Submission) -> str:
        """It is stored as JSON, so that no name that a student chose ever becomes a path."""
        digest = submission.digest
        if path := self.lost_submission(digest):
            write_atomically(path, msgspec.json.encode(submission))
        return digest

    def verdict(self, key: str) -> Verdict | None:
        """None if there is none yet, or if it is lost or damaged. The answer is then graded again."""
        return _read_if_whole(self._named("verdicts", key), Verdict)

    def save_verdict(self, key: str, verdict: Verdict) -> None:
        write_atomically(self._named("verdicts", key), msgspec.json.encode(verdict))

    def course_of(self, exercise_hash: str) -> Path:
        """A course that holds just that exercise, as it was."""
        return self._named("exercises", exercise_hash).with_suffix("")

    def trusted_exercise(self, id: str, exercise_hash: str) -> Exercise:
        """Its suite will run on this machine, so a folder that somebody else sent is not trusted by itself."""
        if not (exercise := self._exercise(id, exercise_hash)):
            raise UsageError(
                f"The copy of {id} in {self.course_of(exercise_hash)} is lost or has been changed. "
                f"Restore it from the original folder or a backup, or add --course with the course that has {id}."
            )
        if not _trust_record(exercise_hash).exists():
            raise UsageError(
                f"You have never graded with the {id} that {self.folder} holds, and its suite would run on this "
                f"machine. If you trust it, add `--exercise {id} --course {self.course_of(exercise_hash)}`."
            )
        return exercise

    def save_exercise(self, exercise: Exercise) -> None:
        """This also repairs a copy that is incomplete."""
        write_atomically(_trust_record(exercise.digest), b"")
        write_tree(self.course_of(exercise.digest) / "exercises" / exercise.id, exercise.files)

    def _exercise(self, id: str, exercise_hash: str) -> Exercise | None:
        folder = self.course_of(exercise_hash) / "exercises" / id
        with suppress(CourseError):
            if (exercise := Exercise(folder)).digest == exercise_hash:
                return exercise
            exercise = Exercise(folder)
            exercise.files = _without_sync_files(exercise.files)
            if exercise.digest == exercise_hash:
                return exercise
        return None

    def _named(self, kind: str, digest: str) -> Path:
        if not re.fullmatch(r"[0-9a-f]{64}", digest):
            raise UsageError(f"{digest!r} is not a hash. Use the files as `grade batch` wrote them.")
        return self._root / kind / f"{digest[:32]}.json"


def _trust_record(exercise_hash: str) -> Path:
    return state_folder() / "exercises" / fingerprint(exercise_hash)[:32]
