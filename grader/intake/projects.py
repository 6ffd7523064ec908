"""Finding a project among a student's files."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from posixpath import basename

from grader.intake.names import listed, original_name
from grader.intake.records import Candidate, Wanted
from grader.submission.assembly import assemble
from grader.submission.files import Submission, SubmissionTooLarge, same_text
from grader.submission.project import MAX_DATA_BYTES, Files, Project, check_size, with_mentioned


def could_be_main(path: str, source: bytes, exercise: Wanted) -> bool:
    """For a file with the name of the manifest's `file`. Outside its package, the name alone shows too little."""
    return is_in_place(path, exercise) or exercise.entry.encode() in source


def is_in_place(path: str, exercise: Wanted) -> bool:
    return exercise.project is not None and not exercise.project.locate(path)[1]


def main_files(paths: Sequence[str], exercise: Wanted, python: Mapping[str, bytes]) -> list[str]:
    """Less those that only share the name: a script that starts the project, a module of it, or a built copy."""
    assert exercise.project
    project, in_place = exercise.project, [path for path in paths if is_in_place(path, exercise)]
    has_entry = [path for path in paths if exercise.entry.encode() in python[path]]

    def is_part_of(path: str, main: str) -> bool:
        folder = project.locate(main)[0]
        if path == main or not path.startswith(folder):
            return False
        name = path.removeprefix(folder)
        if name.startswith("build/lib/") or (name in project.stub and name != project.file):
            return True
        return not exercise.is_defined_in(python[path]) and path not in in_place

    def is_a_script(path: str) -> bool:
        is_above = any(main != path and main.startswith(path.removesuffix(basename(path))) for main in in_place)
        return is_above and path not in in_place and not exercise.is_defined_in(python[path])

    return [
        path
        for path in has_entry or paths
        if not is_a_script(path) and not any(is_part_of(path, main) for main in in_place)
    ]


def project_candidate(path: str, exercise: Wanted, doubt: str, files: Files) -> Candidate:
    assert exercise.project
    project, named = exercise.project, is_in_place(path, exercise)
    try:
        submission, paths, unclear = assemble(project, files, path, original_name)
    except SubmissionTooLarge as error:
        return Candidate(path, named, False, None, [], str(error))
    for copies in (copies for copies in paths.values() if len(copies) > 1):
        first, *rest = files.read(copies).values()
        if not all(same_text(first, other) for other in rest):
            doubt = f"A file of the project has different copies: {listed(copies)}."
    untouched = project.is_untouched(submission)
    if unclear:
        doubt = f"These came without their folders, and could be in several: {listed(unclear)}. A zip keeps folders."
    elif strays := list(_strays(project, paths, files)):
        doubt = f"The project at {path} lacks files that seem to lie elsewhere: {listed(strays)}."
    elif untouched:
        doubt = ""
    parts = project.stub.keys() & paths if untouched else project.parts_of(submission) & paths.keys()
    helper_paths = [copy for name in sorted(parts) for copy in paths[name] if copy != path]
    places = {name: copies[0] for name, copies in paths.items()}
    return Candidate(path, named, untouched and not doubt, submission, helper_paths, doubt, places)


def without_inner_modules(candidates: list[Candidate]) -> list[Candidate]:
    """A project may import a module of its own that has the name of the manifest's `file`, and defines the entry."""
    imported = {path for one in candidates if one.named for path in one.helper_paths}
    return [one for one in candidates if one.path not in imported]


def with_earlier_files(project: Project, uploaded: dict[str, bytes], earlier: Mapping[str, bytes]) -> Submission:
    """Of an earlier attempt's files, it takes those that the stub has or that the code mentions."""
    files = {**project.stub, **earlier, **uploaded}
    whole = {name: files[name] for name in sorted(with_mentioned({*project.stub, *uploaded}, files))}
    check_size({name: len(content) for name, content in whole.items()})
    return Submission(project.file, whole.pop(project.file), whole)


def _strays(project: Project, paths: dict[str, list[str]], files: Files) -> Iterator[str]:
    """Edited files that have the name of one for which the stub's version had to be taken."""
    lacking = project.stub.keys() - paths.keys()
    placed = {path for name in project.stub.keys() & paths for path in paths[name]}
    for path in namesakes(files.sizes.keys() - placed, lacking):
        if files.sizes[path] > MAX_DATA_BYTES or (
            (text := files.read([path])[path]).strip() and not any(project.is_stub(name, text) for name in lacking)
        ):
            yield path


def namesakes(paths: Collection[str], names: Collection[str]) -> list[str]:
    wanted = {basename(name).lower() for name in names}
    return sorted(path for path in paths if wanted and original_name(basename(path)).lower() in wanted)
