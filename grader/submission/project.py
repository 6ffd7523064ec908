"""A project: an answer that is a folder."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from posixpath import basename
from typing import NamedTuple

from msgspec import Struct

from grader.course.exercise import MANIFEST, SECRET_SUITE, SUITE, Exercise
from grader.submission.files import (
    Submission,
    SubmissionTooLarge,
    check_code_size,
    code_of,
    imported_names,
    imports_own_module,
    same_text,
    top_module,
)
from grader.wording import count

MAX_DATA_FILES = 1000
MAX_DATA_BYTES = 10_000_000


class Files(NamedTuple):
    """Files by their POSIX paths, which are read only once their sizes are known to be within limits."""

    sizes: Mapping[str, int]
    read: Callable[[Sequence[str]], Mapping[str, bytes]]

    def adding(self, known: Mapping[str, bytes]) -> "Files":
        def read(paths: Sequence[str]) -> dict[str, bytes]:
            others = self.read([path for path in paths if path not in known])
            return {path: known[path] if path in known else others[path] for path in paths}

        return Files({**self.sizes, **{path: len(content) for path, content in known.items()}}, read)

    def without(self, is_left_out: Callable[[str], bool]) -> "Files":
        return Files({path: size for path, size in self.sizes.items() if not is_left_out(path)}, self.read)


NO_FILES = Files({}, lambda _: {})


class Project(Struct, frozen=True):
    file: str  # the manifest's
    stub: dict[str, bytes]
    earlier_stubs: Mapping[str, list[bytes]]
    course_files: dict[str, bytes]  # the student's copies of these are left out
    packages: frozenset[str]

    @property
    def folders(self) -> tuple[str, ...]:
        """The stub's top folders, as prefixes of paths."""
        return tuple(dict.fromkeys(f"{name.partition('/')[0]}/" for name in self.stub if "/" in name))

    def is_in_stub(self, name: str) -> bool:
        """Whether it is one of the stub's files, or lies in one of its folders."""
        return name in self.stub or name.startswith(self.folders)

    def is_stub(self, name: str, content: bytes) -> bool:
        versions = [*self.earlier_stubs.get(name, ()), *([self.stub[name]] if name in self.stub else [])]
        return any(same_text(content, version) for version in versions)

    def is_untouched(self, submission: Submission) -> bool:
        """New data does not count as work, since running the stub may have written it."""
        for name, content in {**submission.helpers, self.file: submission.source}.items():
            counts = name in self.stub or (name.endswith(".py") and self.is_in_stub(name))
            if counts and not self.is_stub(name, content):
                return False
        code = b"\n".join(submission.files.get(name, b"") for name in self.stub if name.endswith(".py"))
        known = {*self.stub, *self.earlier_stubs, *self.course_files}
        return not imports_own_module(Submission("", code, submission.helpers), known, self.packages)

    def parts_of(self, submission: Submission) -> set[str]:
        """The files that plainly belong to the answer. Its folder may hold others, such as another exercise's."""
        files = submission.files
        return with_mentioned({submission.name, *filter(self.is_in_stub, files)}, files)

    def locate(self, main: str) -> tuple[str, str]:
        """Given the path of the student's `file`: the project's folder, and the stub's folders that are missing there.

        An LMS drops all folders from files that are uploaded one by one, and students zip a package's content.
        """
        found, wanted = main.split("/")[:-1], self.file.split("/")[:-1]
        while found and wanted and found[-1].lower() == wanted[-1].lower():
            del found[-1], wanted[-1]
        return "".join(f"{part}/" for part in found), "".join(f"{part}/" for part in wanted)


def project_of(exercise: Exercise, earlier_stubs: Mapping[str, list[bytes]] | None = None) -> Project | None:
    if not exercise.manifest.is_project:
        return None
    files = exercise.starter_files | dict.fromkeys((MANIFEST, SUITE, SECRET_SUITE), b"")
    course_files = {name: content for name, content in files.items() if name not in exercise.stub_files}
    packages = frozenset(exercise.manifest.packages)
    return Project(exercise.manifest.file, exercise.stub_files, earlier_stubs or {}, course_files, packages)


def stub_submission(exercise: Exercise) -> Submission:
    helpers = dict(exercise.stub_files)
    return Submission(exercise.manifest.file, helpers.pop(exercise.manifest.file), helpers)


def is_untouched(submission: Submission, exercise: Exercise) -> bool:
    if project := project_of(exercise):
        return project.is_untouched(submission)
    provided, packages = exercise.provided_files, exercise.manifest.packages
    return same_text(submission.source, exercise.stub) and not imports_own_module(submission, provided, packages)


def check_size(sizes: Mapping[str, int], is_code: Callable[[str], bool] = lambda name: name.endswith(".py")) -> None:
    code = {name: size for name, size in sizes.items() if is_code(name)}
    check_code_size(code, "The project's Python files")
    data = {name: size for name, size in sizes.items() if name not in code}
    if len(data) > MAX_DATA_FILES or sum(data.values()) > MAX_DATA_BYTES:
        raise SubmissionTooLarge(
            f"The project has {sum(data.values()):,} bytes in {count(len(data), 'data file')}, and the limit is "
            f"{MAX_DATA_FILES:,} files and {MAX_DATA_BYTES // 10**6} MB. The largest is "
            f"{max(data, key=data.__getitem__)}. Move what the code does not need out of the project's folder."
        )


def mentioned(names: Collection[str], code: str) -> set[str]:
    """The modules that the code may import, and the data files that it names, themselves or by their folder."""
    modules = imported_names(code.encode())
    in_paths = set(re.findall(r"(?<=['\"/])[^'\"/\n]+(?=['\"/])", code))

    def is_mentioned(name: str) -> bool:
        if name.endswith(".py"):
            return top_module(name) in modules or top_module(basename(name)) in modules
        return name.partition("/")[0] in in_paths or basename(name) in code

    return set(filter(is_mentioned, names))


def with_mentioned(names: Collection[str], files: Mapping[str, bytes]) -> set[str]:
    """These files, those that they mention, and so on."""
    found, new = set(names), set(names)
    while new := mentioned(files.keys() - found, code_of(files[name] for name in new if name.endswith(".py"))):
        found |= new
    return found
