"""One exercise: a folder with a manifest, a stub, a lesson and a hidden suite."""

from functools import cached_property
from pathlib import Path

from grader.course.manifest import Check, read_manifest
from grader.errors import CourseError, UsageError
from grader.points import Points, as_points, sum_points
from grader.storage import content_hash, read_tree

MANIFEST = "exercise.yaml"
LESSON = "lesson.md"
SUITE = "test_hidden.py"
SECRET_SUITE = "test_secret.py"
DRIVER = "driver.py"
PINS = "requirements.txt"


def suite_of(check: Check) -> str:
    return SECRET_SUITE if check.secret else SUITE


class Exercise:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.id = folder.name
        self.manifest = read_manifest(folder / MANIFEST)
        # Files that several exercises provide may stand once, beside their folders.
        shared = (folder.parent / name for name in self.manifest.provides)
        self.files = {path.name: path.read_bytes() for path in shared if path.is_file()} | read_tree(folder)
        for name in (self.manifest.file, LESSON, *map(suite_of, self.manifest.checks), *self.manifest.provides):
            if name not in self.files:
                raise CourseError(f"{folder / name} is missing. Add it, or fix {folder / MANIFEST}.")
        for name in (MANIFEST, SUITE, SECRET_SUITE):
            if name in self.starter_files:
                raise CourseError(f"{folder / MANIFEST} hands {name} to students. Take it out of `provides` or `file`.")

    def require_all_checks(self) -> None:
        """For grades that count."""
        if points := self.manifest.points_after_hand_in:
            raise UsageError(
                f"{self.folder} is the students' edition, which lacks secret checks worth {points} of "
                f"{as_points(self.max_score + points)} points. Give --course the course that it was released from."
            )

    @property
    def suites(self) -> list[str]:
        """In the order in which they run: the secret one last, so that it cannot affect what is shown."""
        return [name for name in (SUITE, SECRET_SUITE) if name in self.files]

    @property
    def stub(self) -> bytes:
        return self.files[self.manifest.file]

    @property
    def max_score(self) -> Points:
        return sum_points(check.points for check in self.manifest.checks)

    @property
    def starter_files(self) -> dict[str, bytes]:
        """What a student's workspace gets."""
        return {name: self.files[name] for name in (self.manifest.file, LESSON, *self.manifest.provides)}

    @property
    def provided_files(self) -> dict[str, bytes]:
        """What lies beside the submission, in place of the student's copies."""
        return {name: self.files[name] for name in self.manifest.provides}

    @property
    def requirements(self) -> str:
        """The allowed packages and the pins of what they depend on, as a pip requirements file."""
        lines = [
            *self.manifest.packages.values(),
            *self.files.get(PINS, b"").decode("utf-8-sig").splitlines(),
        ]
        return "\n".join(sorted({line.partition("#")[0].strip() for line in lines} - {""}))

    @cached_property
    def digest(self) -> str:
        """Of all that can change a verdict."""
        return content_hash({f"{self.id}/{name}": content for name, content in self.files.items() if name != LESSON})
