"""One exercise: a folder with a manifest, a stub, a lesson and a hidden suite."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from grader.course.manifest import Check, lies_in, read_manifest
from grader.errors import CourseError, UsageError
from grader.file_names import project_paths
from grader.points import Points, as_points, sum_points
from grader.storage import content_hash, encoding_of, read_tree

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
        self.files = self._shared_files() | read_tree(folder)
        self._check_files()

    def _shared_files(self) -> dict[str, bytes]:
        """What several exercises provide may stand once, beside their folders."""
        files, shared = {}, self.folder.parent
        for name in (name.rstrip("/") for name in self.manifest.provides):
            path = shared / name
            if (self.folder / name).exists() or (shared / name.partition("/")[0] / MANIFEST).exists():
                continue  # another exercise's folder is not shared, as it holds that exercise's suites
            if path.is_file():
                files[name] = path.read_bytes()
            else:
                files |= {f"{name}/{inner}": content for inner, content in read_tree(path).items()}
        return files

    def _check_files(self) -> None:
        manifest, path = self.manifest, self.folder / MANIFEST
        missing = [name for name in (manifest.file, LESSON, *map(suite_of, manifest.checks)) if name not in self.files]
        missing += [
            name for name in (*manifest.provides, *manifest.project, *manifest.test_files) if not self._files_in([name])
        ]
        if missing:
            raise CourseError(f"{self.folder / missing[0]} is missing. Add it, or fix {path}.")
        for name in (MANIFEST, SUITE, SECRET_SUITE):
            if name in self.starter_files:
                raise CourseError(f"{path} hands {name} to students. Take it out of `provides`, `project` or `file`.")
        if not manifest.is_project:
            return
        for name in (manifest.file, *manifest.project):
            if lies_in(name, manifest.provides):
                raise CourseError(f"{path}: {name} is for students to edit, but `provides` has it too. Choose one.")
        if left_out := sorted(self.stub_files.keys() - set(project_paths(self.stub_files))):
            raise CourseError(
                f"{path}: a file such as {left_out[0]} is never taken from a hand-in, so it cannot be part of the "
                "stub. List it in `provides`, or remove it."
            )

    def _files_in(self, files_and_folders: Sequence[str]) -> dict[str, bytes]:
        """In the manifest's order."""
        names = sorted(self.files)
        return {name: self.files[name] for each in files_and_folders for name in names if lies_in(name, [each])}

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

    @cached_property
    def stub_files(self) -> dict[str, bytes]:
        """All that students edit, with the manifest's `file` first."""
        file = self.manifest.file
        files = self._files_in([file.partition("/")[0], *self.manifest.project])
        return {file: self.stub} | {name: text for name, text in files.items() if name not in self.provided_files}

    @property
    def max_score(self) -> Points:
        return sum_points(check.points for check in self.manifest.checks)

    @property
    def starter_files(self) -> dict[str, bytes]:
        """What a student's workspace gets."""
        return {**self.stub_files, LESSON: self.files[LESSON], **self.provided_files}

    @cached_property
    def provided_files(self) -> dict[str, bytes]:
        """What lies beside the submission, in place of the student's copies."""
        return self._files_in(self.manifest.provides)

    @property
    def requirements(self) -> str:
        """The allowed packages and the pins of what they depend on, as a pip requirements file."""
        pins = self.files.get(PINS, b"")
        lines = [*self.manifest.packages.values(), *pins.decode(encoding_of(pins), "replace").splitlines()]
        return "\n".join(sorted({line.partition("#")[0].strip() for line in lines} - {""}))

    @cached_property
    def digest(self) -> str:
        """Of all that can change a verdict."""
        return content_hash({f"{self.id}/{name}": content for name, content in self.files.items() if name != LESSON})
