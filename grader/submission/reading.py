"""Reading an answer from disk, be it a file or a project. Links are left out: they could lead anywhere."""

import os
import unicodedata
from pathlib import Path
from posixpath import basename, dirname

from msgspec.structs import replace

from grader.course.exercise import Exercise
from grader.errors import UsageError
from grader.file_names import project_entries
from grader.submission.assembly import assemble
from grader.submission.files import Submission, SubmissionTooLarge, defines, read_file, read_submission
from grader.submission.project import MAX_DATA_BYTES, NO_FILES, Files, Project, project_of
from grader.submission.search import file_in, project_around

MAX_ENTRIES = 5000


def read_answer(path: Path, exercise: Exercise) -> Submission:
    """`path` is a file. In a project it stands for the whole, unless it is another version of the manifest's `file`."""
    if not (project := project_of(exercise)):
        return read_submission(path)
    path = Path(os.path.abspath(path))
    if folder := project_around(path, exercise):
        whole = _read_project(project, folder, file_in(folder, project.file) or path)
        name = path.relative_to(folder).as_posix()
        is_beside = dirname(name).lower() == dirname(project.file).lower()
        if name.lower() in map(str.lower, project.stub) or not (
            is_beside and defines(read_file(path), exercise.manifest.entry)
        ):
            return whole
    elif path.name.lower() == basename(project.file).lower():
        return _read_project(project, Path(project.locate(path.as_posix())[0]), path)
    else:
        alone = read_submission(path)
        whole, name = assemble(project, NO_FILES.adding(alone.files), alone.name).submission, alone.name
    name = name.encode(errors="replace").decode()
    helpers = {each: text for each, text in whole.helpers.items() if each != name}
    return replace(whole, name=name, source=read_file(path), helpers=helpers)


def solution_paths(folder: Path, kind: str, exercise: Exercise) -> list[Path]:
    """The files and folders of solutions/NAME/ that are `right` or `wrong` answers."""
    paths = sorted(folder.glob(f"{kind}-*"))
    return [path for path in paths if path.suffix == ".py" or has_file_of_stub(path, exercise)]


def has_file_of_stub(folder: Path, exercise: Exercise) -> bool:
    return any(os.path.isfile(folder / name) for name in exercise.stub_files)


def read_solution(path: Path, exercise: Exercise) -> Submission:
    """A folder need only have the files that differ from the stub's."""
    file = exercise.manifest.file
    if not path.is_dir():
        return read_answer(path, exercise)
    if project := project_of(exercise):
        files = _files_in(path)
        return assemble(project, files if file in files.sizes else files.adding({file: exercise.stub}), file).submission
    return read_submission(path / file)


def _read_project(project: Project, folder: Path, main: Path) -> Submission:
    name = main.relative_to(folder).as_posix()
    # The main file alone may be a link, as a single file may.
    return assemble(project, _files_in(folder).adding({name: read_file(main)}), name).submission


def _files_in(root: Path) -> Files:
    places: dict[str, Path] = {}
    sizes, folders = {}, [root]
    for folder in folders:
        try:
            with os.scandir(folder) as found:
                entries = {entry.name: entry for entry in found}
            for entry in map(entries.__getitem__, project_entries("" if folder is root else folder.name, entries)):
                if entry.is_dir(follow_symlinks=False):
                    folders.append(folder / entry.name)
                elif entry.is_file(follow_symlinks=False):
                    # As in a hand-in. macOS may store an accent apart from its letter, yet finds both spellings.
                    name = unicodedata.normalize("NFC", Path(entry.path).relative_to(root).as_posix())
                    places[name], sizes[name] = Path(entry.path), entry.stat().st_size
        except OSError as error:
            raise UsageError(f"Cannot read {error.filename}: {error.strerror}. Check its permissions.") from None
        if len(sizes) + len(folders) > MAX_ENTRIES:
            raise SubmissionTooLarge(
                f"{root} holds more than {MAX_ENTRIES:,} files and folders. Give the project a folder of its own."
            )
    return Files(sizes, lambda paths: {path: read_file(places[path], MAX_DATA_BYTES + 1) for path in paths})
