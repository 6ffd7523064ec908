"""From a student's files to a project's submission, in which each file has the path that it has in the stub."""

from collections.abc import Callable, Iterable
from posixpath import basename, dirname
from typing import NamedTuple

from grader.file_names import project_paths
from grader.submission.files import Submission, SubmissionTooLarge, code_of, imports, same_text, top_module
from grader.submission.project import Files, Project, check_size, mentioned

MAX_DEPTH = 30


class Assembled(NamedTuple):
    submission: Submission
    paths: dict[str, list[str]]  # by name in the submission, the files that stand for it; none if the stub's does
    unclear: list[str]  # files that could stand for several of the stub's


def assemble(project: Project, files: Files, main: str, original_name: Callable[[str], str] = str) -> Assembled:
    """All in the project's folder, and the stub's version of what that lacks.

    `main` stands for the manifest's `file`. `original_name` undoes the renaming of a second copy.
    """
    folder, missing_folders = project.locate(main)
    below = [path.removeprefix(folder) for path in files.sizes if path.startswith(folder) and path != main]
    if any(path.count("/") > MAX_DEPTH for path in below):
        raise SubmissionTooLarge(f"The project has folders more than {MAX_DEPTH} deep. Remove those.")
    layout = _Layout(project, main.removeprefix(folder), missing_folders, original_name)
    own = [layout.main, *(path for path in project_paths(below) if not layout.is_course_file(path))]
    check_size({path: files.sizes[folder + path] for path in own}, layout.is_code)
    content = {path.removeprefix(folder): text for path, text in files.read([folder + path for path in own]).items()}
    placed, unclear = layout.place(content)
    whole = project.stub | {name: content[copies[0]] for name, copies in placed.items()}
    submission = Submission(project.file, whole.pop(project.file), dict(sorted(whole.items())))
    paths = {name: [folder + path for path in copies] for name, copies in placed.items()}
    return Assembled(submission, paths, [folder + path for path in unclear])


class _Layout:
    """A *path* is below the folder that was handed in, and a *name* is the path in the submission."""

    def __init__(self, project: Project, main: str, missing_folders: str, original: Callable[[str], str]) -> None:
        self._project, self.main, self._missing_folders, self._original = project, main, missing_folders, original
        self._known = {name.lower(): name for name in (*project.stub, *project.course_files)}

    def is_code(self, path: str) -> bool:
        return path == self.main or self._original(path).endswith(".py")

    def is_course_file(self, path: str) -> bool:
        if self._known_name(path) in self._project.course_files:
            return True
        is_loose = bool(self._missing_folders) and not self._namesakes(path, self._project.stub)
        return is_loose and bool(self._namesakes(path, self._project.course_files))

    def place(self, content: dict[str, bytes]) -> tuple[dict[str, list[str]], list[str]]:
        """The paths for each name, and those that have no certain place."""
        placed = {self._project.file: [self.main]}
        shared = {path: text for path, text in content.items() if self._shares_its_name(path)}
        rest = []
        for path in (path for path in content if path != self.main and path not in shared):
            if name := self._known_name(path):
                placed.setdefault(name, [path])
            else:
                rest.append(path)
        unclear = self._place_shared(shared, placed)

        lacking = [name for name in self._project.stub if name not in placed]
        code = code_of(text for path, text in content.items() if self.is_code(path))
        renamed = {path: self._original(path) for path in rest if self._original(path) not in content}
        in_code = mentioned([*renamed, *renamed.values()], code)
        for path in rest:
            original = renamed.get(path, path)
            if (name := self._known_name(original)) and name in lacking:
                names = [name]
            elif len(names := self._namesakes(path, lacking)) != 1 or imports(code, top_module(original)):
                names = self._names_of_added(original if original in in_code and path not in in_code else path, code)
            for name in names:
                placed.setdefault(name, []).append(path)
        return placed, unclear

    def _known_name(self, path: str) -> str | None:
        return self._known.get((self._missing_folders + path).lower()) or self._known.get(path.lower())

    def _namesakes(self, path: str, names: Iterable[str]) -> list[str]:
        """What it could be, if it has come without its folder."""
        wanted = self._original(path).lower()
        return [] if "/" in path else [name for name in names if basename(name).lower() == wanted]

    def _shares_its_name(self, path: str) -> bool:
        is_loose = bool(self._missing_folders) and path != self.main
        return is_loose and len(self._namesakes(path, self._known.values())) > 1

    def _place_shared(self, files: dict[str, bytes], placed: dict[str, list[str]]) -> list[str]:
        """Files such as `__init__.py`. Unchanged ones show which they are, which may leave one place for the rest."""
        handed_out, edited, taken = self._project.stub | self._project.course_files, [], set(placed)
        for path, text in files.items():
            free = [name for name in self._namesakes(path, handed_out) if name not in taken]
            if same := next((name for name in free if same_text(text, handed_out[name])), None):
                taken.add(same)
                placed |= {same: [path]} if same in self._project.stub else {}
            else:
                edited.append(path)
        unclear = []
        for path in edited:
            free = [name for name in self._namesakes(path, self._project.stub) if name not in taken]
            unclear += [path] * (len(free) > 1)
            for name in sorted(free, key=lambda name: name != self._known_name(path))[:1]:
                placed.setdefault(name, []).append(path)
        return unclear

    def _names_of_added(self, path: str, code: str) -> list[str]:
        """For a file that the stub does not have."""
        package = dirname(self.main)
        if package and path.startswith(f"{package}/"):  # its name may be in other letter case
            return [dirname(self._project.file) + path.removeprefix(package)]
        if not self._missing_folders or path.startswith(self._project.folders):
            return [path]
        if not path.endswith(".py"):  # the code may look for it in the current folder, or beside itself
            return [path, self._missing_folders + path]
        return [path if imports(code, top_module(path)) else self._missing_folders + path]
