"""Choosing, among the files of one attempt, the answer to each exercise."""

import re
from collections.abc import Mapping, Sequence
from posixpath import basename

from msgspec import Struct

from grader.intake.names import GRADERS_OWN_FOLDERS, folders_of_clones, importable, is_copy_of, listed
from grader.intake.records import Answer, Wanted
from grader.intake.tree import Refused
from grader.intake.unpack import Budget
from grader.submission.files import (
    MAX_BYTES,
    Submission,
    SubmissionTooLarge,
    helpers_among,
    same_text,
    submission_from,
)

MAX_CANDIDATES = 50
MAX_CANDIDATE_BYTES = 10_000_000  # a shared helper is searched for imports once for each candidate


class Choices(Struct, frozen=True):
    answers: dict[str, Answer]
    unused: list[str]  # the student's own files that are part of no answer
    notes: list[str]


class _Candidate(Struct, frozen=True):
    path: str
    named: bool  # has the exercise's file name, and not just its function
    untouched: bool
    submission: Submission | None
    helper_paths: list[str]
    doubt: str

    @property
    def size(self) -> int:
        return sum(map(len, self.submission.files.values())) if self.submission else MAX_BYTES


def choose(python: Mapping[str, bytes], others: Sequence[str], wanted: Sequence[Wanted]) -> Choices:
    ids = [one.exercise for one in wanted]
    course_folders = folders_of_clones([*python, *others], ids, ["solutions", *GRADERS_OWN_FOLDERS])
    course_files = {name for one in wanted for name in one.course_files} - {one.file for one in wanted}
    paths = {path for path in (*python, *others) if basename(path) not in course_files}
    fits = {path: _exercises_for(path, source, wanted) for path, source in python.items() if path in paths}
    sources = _sources(python)
    searched = Budget(MAX_CANDIDATE_BYTES, "bytes in possible answers")

    answers, notes, used = {}, [], set[str]()
    for exercise in wanted:
        candidates = []
        for path in _possible_answers(exercise, fits, python, course_folders):
            candidate = _candidate(path, exercise, _doubt(path, exercise, fits[path], course_folders), python, sources)
            searched.spend(candidate.size, path)
            candidates.append(candidate)
        if not candidates:
            continue
        best = _most_likely(candidates, course_folders)
        answers[exercise.exercise] = answer = _answer(best, candidates)
        used.update(path for one in best for path in (one.path, *one.helper_paths))
        used.update(one.path for one in candidates if one.untouched)
        if answer.submission and basename(answer.path) != exercise.file:
            notes.append(f"{exercise.exercise}: took {answer.path} as {exercise.file}.")

    left_out = {path for path in paths - used if path.startswith(course_folders)}
    if left_out:
        notes.append(f"Left out as the course's own files: {listed(left_out, 3)}.")
    return Choices(answers, sorted(paths - used - left_out), notes)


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
    return possible


def _lone_solutions(paths: set[str], exercise: Wanted, python: Mapping[str, bytes]) -> set[str]:
    """The course keeps several solutions to an exercise, so a lone one may be a student's."""
    named = [path for path in paths if "/solutions/" in f"/{path}" and is_copy_of(basename(path), exercise.file)]
    solutions = [path for path in paths if _defines(python[path], exercise.entry)]

    def is_alone(path: str) -> bool:
        folder = path.removesuffix(basename(path))
        return not any(other != path and other.startswith(folder) for other in solutions)

    return set(filter(is_alone, named))


def _doubt(path: str, exercise: Wanted, fits: list[Wanted], course_folders: tuple[str, ...]) -> str:
    if path.startswith(course_folders):
        return f"{path} could be the course's solution or the student's."
    rivals = [other.exercise for other in fits if other.entry == exercise.entry]
    return f"{path} could answer any of {listed(rivals)}." if len(rivals) > 1 else ""


def _defines(source: bytes, function: str) -> bool:
    pattern = rb"(?:^|\r|\xef\xbb\xbf)(?:(?:async[ \t]+)?def[ \t]+%b[ \t]*[(\[]|class[ \t]+%b\b|%b[ \t]*=)"
    name = function.encode()
    return name in source and bool(re.search(pattern % ((re.escape(name),) * 3), source, re.MULTILINE))


def _exercises_for(path: str, source: bytes, wanted: Sequence[Wanted]) -> list[Wanted]:
    *folders, name = path.split("/")
    named = [one for one in wanted if name == one.file] or [one for one in wanted if is_copy_of(name, one.file)]
    defined = [one for one in wanted if _defines(source, one.entry)]
    fits = [one for one in named if one in defined] or named + defined
    if len(fits) > 1:
        fits = [one for one in fits if one.is_stub(source)] or fits
    return [one for one in fits if one.exercise in folders] or fits


def _sources(python: Mapping[str, bytes]) -> dict[str, list[str]]:
    """The files that stand for each importable path. An upload renames helpers too, as in `helper-1.py`."""
    copies: dict[str, list[str]] = {}
    for path in python:
        copies.setdefault(importable(path), []).append(path)
    return {name: [name] if name in python else paths for name, paths in copies.items()}


def _candidate(
    path: str, exercise: Wanted, doubt: str, python: Mapping[str, bytes], sources: Mapping[str, list[str]]
) -> _Candidate:
    folder = path.removesuffix(basename(path))
    named = is_copy_of(basename(path), exercise.file)
    own_path = folder + exercise.file if named else importable(path)
    files = {name: python[paths[0]] for name, paths in sources.items()} | {own_path: python[path]}
    try:
        submission = submission_from(files, own_path)
    except SubmissionTooLarge as error:
        return _Candidate(path, named, False, None, [], str(error))
    helpers = [sources[folder + name] for name in submission.helpers]
    for copies in helpers:
        if not all(same_text(python[copies[0]], python[copy]) for copy in copies[1:]):
            doubt = f"{path} imports a module that has different copies: {listed(copies)}."
    untouched = exercise.is_stub(python[path])
    helper_paths = [copy for copies in helpers for copy in copies]
    return _Candidate(path, named, untouched, submission, helper_paths, "" if untouched else doubt)


def _most_likely(candidates: list[_Candidate], course_folders: tuple[str, ...]) -> list[_Candidate]:
    def rank(one: _Candidate) -> tuple[bool, bool, bool]:
        return one.untouched, one.path.startswith(course_folders), not one.named

    top = min(map(rank, candidates))
    best = (one for one in candidates if rank(one) == top)
    return sorted(best, key=lambda one: (-len(one.helper_paths), len(one.path), one.path))


def _answer(best: list[_Candidate], candidates: list[_Candidate]) -> Answer:
    offered = {one.path: one.submission for one in candidates if one.submission}
    first, *rest = best
    review = first.doubt
    if not first.untouched and not all(_is_copy(one.submission, first.submission) for one in rest):
        review = f"Different files could be the answer: {listed(one.path for one in best)}."
    if review:
        return Answer(None, "" if rest else first.path, candidates=offered, review=review)
    return Answer(first.submission, first.path, first.untouched, offered)


def _is_copy(copy: Submission | None, whole: Submission | None) -> bool:
    """Whether `copy` adds nothing to `whole`. It may lack helpers."""
    if copy is None or whole is None:
        return False
    return same_text(copy.source, whole.source) and all(
        name in whole.helpers and same_text(text, whole.helpers[name]) for name, text in copy.helpers.items()
    )
