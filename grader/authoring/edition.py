"""The students' edition of a course: what grading needs, less the secret checks."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import yaml

from grader.course.course import Course
from grader.course.exercise import DRIVER, MANIFEST, PINS, SECRET_SUITE, SUITE, Exercise
from grader.course.public_driver import public_driver
from grader.errors import CourseError, UsageError
from grader.points import as_points
from grader.storage import write_atomically, write_tree

RECORD = "edition.json"


class _Record(msgspec.Struct):
    """Marks a folder as an edition, and lists all that a later release may replace or remove."""

    edition: Literal["students"]
    files: list[Annotated[str, msgspec.Meta(pattern=r"^exercises(/[^./\\][^/\\]*){2,}$")]]


def released_files(exercise: Exercise) -> dict[str, bytes]:
    for name in (SECRET_SUITE, MANIFEST):
        if name in exercise.manifest.test_files:
            raise CourseError(f"{exercise.folder / MANIFEST} hands {name} to students. Take it out of `test_files`.")
    files = {**exercise.starter_files, SUITE: exercise.files[SUITE], MANIFEST: _released_manifest(exercise)}
    files |= {name: exercise.files[name] for name in exercise.manifest.test_files}
    if PINS in exercise.files:
        files[PINS] = exercise.files[PINS]
    if (driver := public_driver(exercise)) is not None:
        files[DRIVER] = driver
    return files


def write_edition(folder: Path, course: Course, exercises: Sequence[Exercise]) -> None:
    files = {f"exercises/{one.id}/{name}": text for one in exercises for name, text in released_files(one).items()}
    if folder.resolve().is_relative_to(course.folder) or course.folder.is_relative_to(folder.resolve()):
        raise UsageError(f"{folder} and the course {course.folder} overlap. Give a folder apart from the course.")
    earlier = _earlier_files(folder)
    for name in sorted(files.keys() | earlier):
        if (folder / name).resolve() != folder.resolve() / name:
            raise UsageError(f"{folder / name} leads through a link. Remove the link, or give a new folder.")
        if name not in earlier and os.path.lexists(folder / name):
            raise UsageError(f"{folder / name} is not from an earlier release. Move it away, or give a new folder.")
    _write_record(folder, files.keys() | earlier)  # first, so that a release that is cut short can be repeated
    for name in earlier - files.keys():
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # it is not empty
            for parent in Path(name).parents[:-2]:
                (folder / parent).rmdir()
    write_tree(folder, files)
    _write_record(folder, files)


def _earlier_files(folder: Path) -> set[str]:
    if not (folder / RECORD).exists():
        if os.path.lexists(folder / "exercises"):
            raise UsageError(f"{folder} has exercises/, but is not a students' edition. Give a new folder.")
        return set()
    try:
        return set(msgspec.json.decode((folder / RECORD).read_bytes(), type=_Record).files)
    except (UnicodeDecodeError, msgspec.DecodeError) as error:
        raise UsageError(f"{folder / RECORD} is not from `grade release` ({error}). Give a new folder.") from None


def _write_record(folder: Path, names: Iterable[str]) -> None:
    record = msgspec.json.encode(_Record("students", sorted(names)))
    write_atomically(folder / RECORD, msgspec.json.format(record) + b"\n")


def _released_manifest(exercise: Exercise) -> bytes:
    """Written anew, which drops the comments."""
    manifest, fields = exercise.manifest, yaml.safe_load(exercise.files[MANIFEST])
    fields["checks"] = [check for check in fields["checks"] if not check.get("secret")]
    if points := sum(check.points for check in manifest.checks if check.secret):
        fields["points_after_hand_in"] = as_points(manifest.points_after_hand_in + points)
    for kind in manifest.mistakes:
        if _only_secret_checks_mention(kind, exercise):
            del fields["mistakes"][kind]
    return yaml.safe_dump(fields, sort_keys=False, allow_unicode=True).encode()


def _only_secret_checks_mention(word: str, exercise: Exercise) -> bool:
    return [suite for suite in exercise.suites if word.encode() in exercise.files[suite]] == [SECRET_SUITE]
