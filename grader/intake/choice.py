"""Choosing, among a student's files, the answer to each exercise.

`grade batch`, `grade exN FOLDER`, `grade ci` and the Gradescope autograder all choose here.
"""

import re
from collections.abc import Mapping, Sequence
from posixpath import basename

from msgspec import Struct

from grader.intake.names import GRADERS_OWN_FOLDERS, folders_of_clones, importable, is_copy_of, listed
from grader.intake.projects import could_be_main, is_in_place, main_files, project_candidate, without_inner_modules
from grader.intake.records import Answer, Candidate, Evidence, Wanted
from grader.intake.tree import Refused
from grader.intake.unpack import Budget
from grader.intake.unread import unread_files
from grader.submission.files import (
    Submission,
    SubmissionTooLarge,
    helpers_among,
    same_text,
    submission_from,
)
from grader.submission.project import Files

MAX_CANDIDATES = 50
MAX_CANDIDATE_BYTES = 10_000_000  # a shared helper is searched for imports once for each candidate


class Choices(Struct, frozen=True):
    answers: dict[str, Answer]
    unused: list[str]  # the student's own files that are part of no answer
    notes: list[str]
    unread: dict[str, dict[str, Evidence]] = {}  # by exercise and path: other files that may hold its answer


def choose(python: Mapping[str, bytes], others: Sequence[str], data: Files, wanted: Sequence[Wanted]) -> Choices:
    """`data` are the other files that a project may take along."""
    ids = [one.exercise for one in wanted]
    course_folders = folders_of_clones([*python, *others], ids, ["solutions", *GRADERS_OWN_FOLDERS])
    stub_names = {name for one in wanted for name in (one.project.stub if one.project else [one.file])}
    course_files = {name for one in wanted for name in one.course_files} - stub_names - set(map(basename, stub_names))
    paths = {path for path in (*python, *others) if course_files.isdisjoint(_endings(path))}
    fits = {path: _exercises_for(path, source, wanted) for path, source in python.items() if path in paths}
    sources = _sources(python)
    searched = Budget(MAX_CANDIDATE_BYTES, "bytes in possible answers")

    found: dict[str, list[Candidate]] = {id: [] for id in ids}
    for exercise in wanted:
        for path in _possible_answers(exercise, fits, python, course_folders):
            doubt = _doubt(path, exercise, fits[path], course_folders)
            if exercise.project:
                candidate = project_candidate(path, exercise, doubt, _without_course(data.adding(python), path, ids))
            else:
                candidate = _candidate(path, exercise, doubt, python, sources)
            searched.spend(candidate.size, path)
            found[exercise.exercise].append(candidate)
        if exercise.project:
            found[exercise.exercise] = without_inner_modules(found[exercise.exercise])
    in_projects = {
        path: exercise.exercise
        for exercise in wanted
        for one in found[exercise.exercise]
        for name, path in one.places.items()
        if exercise.project and exercise.project.is_in_stub(name) and path != one.path
    }

    answers, notes, used, taken_along = {}, [], set[str](), set[str]()
    for exercise in wanted:
        id = exercise.exercise
        candidates = [one for one in found[id] if not _is_part_of_another_answer(one, id, found, in_projects)]
        if not candidates:
            continue
        best = _most_likely(candidates, course_folders)
        answers[id] = answer = _answer(best, candidates)
        used.update(path for one in best for path in (one.path, *one.helper_paths))
        used.update(one.path for one in candidates if one.untouched)
        used.update(path for one in candidates if one.untouched and one.places for path in one.helper_paths)
        taken_along.update(path for one in best if not one.untouched for path in one.places.values())
        file = exercise.project.file if exercise.project else exercise.file
        if answer.submission and file not in _endings(answer.path):
            notes.append(f"{id}: took {answer.path} as {file}.")

    paths |= {path for path in python.keys() - paths if _is_misnamed_answer(path, python[path], wanted)}
    left_out = {path for path in paths - used if path.startswith(course_folders)}
    if left_out:
        notes.append(f"Left out as the course's own files: {listed(left_out, 3)}.")
    unused = sorted(paths - used - left_out)
    own = [path for path in fits if not path.startswith(course_folders) and path not in in_projects]
    unread = {}
    for exercise in wanted:
        if (chosen := answers.get(exercise.exercise)) is None or chosen.untouched:
            shared: dict[str, Evidence] = {
                path: "code" for path in own if _also_defines(python[path], exercise, fits[path])
            }
            unread[exercise.exercise] = shared | unread_files(exercise, unused, python, wanted)
    return Choices(answers, [path for path in unused if path not in taken_along], notes, unread)


def _endings(path: str) -> list[str]:
    """a/b/c, b/c and c."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _without_course(files: Files, main: str, ids: list[str]) -> Files:
    """A project at the top of a clone of the course must not take the course along."""
    folders = folders_of_clones(files.sizes, ids, ["exercises", "solutions", *GRADERS_OWN_FOLDERS])
    of_course = tuple(folder for folder in folders if not main.startswith(folder))
    return files.without(lambda path: path.startswith(of_course))


def _is_misnamed_answer(path: str, source: bytes, wanted: Sequence[Wanted]) -> bool:
    """Whether a file with the name of one of the course's defines an entry that the course's file does not."""
    originals = [one.course_files[name] for one in wanted for name in _endings(path) if name in one.course_files]
    return any(one.is_defined_in(source) and not any(map(one.is_defined_in, originals)) for one in wanted)


def _also_defines(source: bytes, exercise: Wanted, fits: list[Wanted]) -> bool:
    """Whether a file that was taken for part of another answer may hold this one as well."""
    explained = any(one.is_stub(source) or (one is not exercise and one.entry == exercise.entry) for one in fits)
    return not explained and exercise.is_defined_in(source)


def _is_part_of_another_answer(
    candidate: Candidate, exercise: str, found: Mapping[str, list[Candidate]], in_projects: Mapping[str, str]
) -> bool:
    """Whether a file only happens to define the entry's name, as the helper of another exercise may."""
    folders = candidate.path.split("/")[:-1]
    if in_projects.get(candidate.path, exercise) != exercise and exercise not in folders:
        return True
    if candidate.named or exercise in folders:
        return False
    return any(
        other in folders or any(one.named and candidate.path in one.helper_paths for one in candidates)
        for other, candidates in found.items()
        if other != exercise
    )


def _possible_answers(
    exercise: Wanted, fits: Mapping[str, list[Wanted]], python: Mapping[str, bytes], course_folders: tuple[str, ...]
) -> list[str]:
    paths = [path for path, exercises in fits.items() if exercise in exercises]
    of_course = {path for path in paths if path.startswith(course_folders)}
    elsewhere = [path for path in paths if exercise.exercise not in path.split("/")]
    ruled_out = of_course - _lone_solutions(of_course, exercise, python)
    ruled_out |= helpers_among(elsewhere, python, exercise.file, exercise.entry)
    possible = [path for path in paths if path not in ruled_out]
    if len(possible) > MAX_CANDIDATES:
        raise Refused(f"more than {MAX_CANDIDATES} files could answer {exercise.exercise}")
    return main_files(possible, exercise, python) if exercise.project else possible


def _lone_solutions(paths: set[str], exercise: Wanted, python: Mapping[str, bytes]) -> set[str]:
    """The course keeps several solutions to an exercise, so a lone one may be a student's."""
    named = [path for path in paths if "/solutions/" in f"/{path}" and is_copy_of(basename(path), exercise.file)]
    named = [path for path in named if not re.search("/(right|wrong)-[^/]*/", path)]
    solutions = [path for path in paths if exercise.is_defined_in(python[path])]

    def is_alone(path: str) -> bool:
        folder = path.removesuffix(basename(path))
        return not any(other != path and other.startswith(folder) for other in solutions)

    return set(filter(is_alone, named))


def _doubt(path: str, exercise: Wanted, fits: list[Wanted], course_folders: tuple[str, ...]) -> str:
    if path.startswith(course_folders):
        return f"{path} could be the course's solution or the student's."
    rivals = [other.exercise for other in fits if other.entry == exercise.entry]
    return f"{path} could answer any of {listed(rivals)}." if len(rivals) > 1 else ""


def _exercises_for(path: str, source: bytes, wanted: Sequence[Wanted]) -> list[Wanted]:
    *folders, name = path.split("/")
    possible = [one for one in wanted if not one.project or could_be_main(path, source, one)]
    named = [one for one in possible if name == one.file] or [one for one in possible if is_copy_of(name, one.file)]
    if in_package := [one for one in named if one.project and "/" in one.project.file and is_in_place(path, one)]:
        possible = named = in_package
    # In a project any module may define the entry's name, so that alone makes no answer.
    defined = [one for one in possible if one.is_defined_in(source) and (one in named or not one.project)]
    fits = [one for one in named if one in defined] or named + defined
    if len(fits) > 1:
        fits = [one for one in fits if one.is_stub(source)] or fits
    fits = [one for one in fits if one.exercise in folders] or fits
    asked_entries = {one.entry for one in fits if one.asked}
    return [one for one in fits if one.asked or one.entry not in asked_entries]


def _sources(python: Mapping[str, bytes]) -> dict[str, list[str]]:
    """The files that stand for each importable path. An upload renames helpers too, as in `helper-1.py`."""
    copies: dict[str, list[str]] = {}
    for path in python:
        copies.setdefault(importable(path), []).append(path)
    return {name: [name] if name in python else paths for name, paths in copies.items()}


def _candidate(
    path: str, exercise: Wanted, doubt: str, python: Mapping[str, bytes], sources: Mapping[str, list[str]]
) -> Candidate:
    folder = path.removesuffix(basename(path))
    named = is_copy_of(basename(path), exercise.file)
    own_path = folder + exercise.file if named else importable(path)
    files = {name: python[paths[0]] for name, paths in sources.items()} | {own_path: python[path]}
    try:
        submission = submission_from(files, own_path)
    except SubmissionTooLarge as error:
        return Candidate(path, named, False, None, [], str(error))
    helpers = [sources[folder + name] for name in submission.helpers]
    for copies in helpers:
        if not all(same_text(python[copies[0]], python[copy]) for copy in copies[1:]):
            doubt = f"{path} imports a module that has different copies: {listed(copies)}."
    untouched = exercise.is_untouched(submission)
    helper_paths = [copy for copies in helpers for copy in copies]
    return Candidate(path, named, untouched, submission, helper_paths, "" if untouched else doubt)


def _most_likely(candidates: list[Candidate], course_folders: tuple[str, ...]) -> list[Candidate]:
    def rank(one: Candidate) -> tuple[bool, bool, bool]:
        return one.untouched, one.path.startswith(course_folders), not one.named

    top = min(map(rank, candidates))
    best = (one for one in candidates if rank(one) == top)
    return sorted(best, key=lambda one: (-len(one.helper_paths), len(one.path), one.path))


def _answer(best: list[Candidate], candidates: list[Candidate]) -> Answer:
    offered = {one.path: one.submission for one in candidates if one.submission}
    first, *rest = best
    review = first.doubt
    if not first.untouched and not all(_is_copy(one.submission, first.submission) for one in rest):
        review = f"Different files could be the answer: {listed(one.path for one in best)}."
    if review:
        return Answer(None, "" if rest else first.path, candidates=offered, review=review)
    return Answer(first.submission, first.path, first.untouched, offered, places=first.places)


def _is_copy(copy: Submission | None, whole: Submission | None) -> bool:
    """Whether `copy` adds nothing to `whole`. It may lack helpers."""
    if copy is None or whole is None:
        return False
    return same_text(copy.source, whole.source) and all(
        name in whole.helpers and same_text(text, whole.helpers[name]) for name, text in copy.helpers.items()
    )
