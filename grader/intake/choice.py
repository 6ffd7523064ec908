"""Choosing, among the files of one attempt, the answer to each exercise."""

import re
from collections.abc import Mapping, Sequence
from posixpath import basename

from msgspec import Struct

from grader.intake.names import importable, is_copy_of, listed
from grader.intake.records import Answer, Wanted
from grader.intake.tree import Refused
from grader.intake.unpack import Allowance
from grader.submission.files import MOST_BYTES, Submission, SubmissionTooLarge, same_text, submission_from

MOST_CANDIDATES = 50
MOST_CANDIDATE_BYTES = 10_000_000  # a shared helper is searched for imports once for each candidate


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


def choose(python: Mapping[str, bytes], others: Sequence[str], wanted: Sequence[Wanted]) -> Choices:
    clones = _course_clones([*python, *others], wanted)
    of_course = tuple(f"{clone}{part}/" for clone in clones for part in ("solutions", "grader", "tests"))
    originals: dict[str, list[str]] = {}
    for path in python:
        originals.setdefault(importable(path), []).append(path)

    found: dict[str, list[_Candidate]] = {}
    searched = Allowance(MOST_CANDIDATE_BYTES, "bytes in possible answers")
    course_files = frozenset[str]().union(*(one.course_files for one in wanted)) - {one.file for one in wanted}
    for path in (path for path in python if basename(path) not in course_files):
        fits = _exercises_for(path, python[path], wanted)
        for exercise in fits:
            if path.startswith(of_course) and not _is_lone_solution(path, exercise, python):
                continue
            rivals = [other.exercise for other in fits if other.entry == exercise.entry]
            doubt = f"{path} could answer any of {listed(rivals)}." if len(rivals) > 1 else ""
            if path.startswith(of_course):
                doubt = f"{path} could be the course's solution or the student's."
            candidates = found.setdefault(exercise.exercise, [])
            candidates.append(_candidate(path, exercise, doubt, python, originals))
            taken = candidates[-1].submission
            searched.spend(sum(map(len, taken.files.values())) if taken else MOST_BYTES, path)
            if len(candidates) > MOST_CANDIDATES:
                raise Refused(f"more than {MOST_CANDIDATES} files could answer {exercise.exercise}")

    answers, notes, used = {}, [], set[str]()
    for exercise in (exercise for exercise in wanted if exercise.exercise in found):
        candidates = found[exercise.exercise]
        best = _most_likely(candidates, of_course)
        answers[exercise.exercise] = answer = _answer(best, candidates)
        used.update(path for one in best for path in (one.path, *one.helper_paths))
        used.update(one.path for one in candidates if one.untouched)
        if answer.submission and basename(answer.path) != exercise.file:
            notes.append(f"{exercise.exercise}: took {answer.path} as {exercise.file}.")

    unused = {path for path in (*python, *others) if basename(path) not in course_files} - used
    left_out = {path for path in unused if path.startswith(of_course)}
    if left_out:
        notes.append(f"Left out as the course's own files: {listed(left_out, 3)}.")
    return Choices(answers, sorted(unused - left_out), notes)


def _course_clones(paths: Sequence[str], wanted: Sequence[Wanted]) -> set[str]:
    """The folders that are copies of the course's repository."""
    ids = "|".join(re.escape(exercise.exercise) for exercise in wanted)
    pattern = re.compile(rf"(|.*/)exercises/(?:{ids})/")
    return {match[1] for path in paths if (match := pattern.match(path))}


def _is_lone_solution(path: str, exercise: Wanted, python: Mapping[str, bytes]) -> bool:
    """The course keeps several solutions to an exercise, so a lone one may be a student's."""
    folder = path.removesuffix(basename(path))
    return (
        "/solutions/" in f"/{folder}"
        and is_copy_of(basename(path), exercise.file)
        and not any(
            other != path and other.startswith(folder) and _defines(python[other], exercise.entry) for other in python
        )
    )


def _defines(source: bytes, function: str) -> bool:
    pattern = rb"(?:^|\r|\xef\xbb\xbf)(?:(?:async[ \t]+)?def[ \t]+%b[ \t]*[(\[]|class[ \t]+%b\b|%b[ \t]*=)"
    name = function.encode()
    return name in source and bool(re.search(pattern % ((re.escape(name),) * 3), source, re.MULTILINE))


def _exercises_for(path: str, source: bytes, wanted: Sequence[Wanted]) -> list[Wanted]:
    *folders, name = path.split("/")
    named = [one for one in wanted if name == one.file] or [o for o in wanted if is_copy_of(name, o.file)]
    defined = [one for one in wanted if _defines(source, one.entry)]
    fits = [one for one in named if one in defined] or named + defined
    if len(fits) > 1:
        fits = [one for one in fits if one.is_stub(source)] or fits
    return [one for one in fits if one.exercise in folders] or fits


def _candidate(
    path: str, exercise: Wanted, doubt: str, python: Mapping[str, bytes], originals: Mapping[str, list[str]]
) -> _Candidate:
    folder = path.removesuffix(basename(path))
    named = is_copy_of(basename(path), exercise.file)
    # An upload renames helpers just as it renames answers, and `helper-1.py` cannot be imported.
    sources = {name: [name] if name in python else paths for name, paths in originals.items()}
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


def _most_likely(candidates: list[_Candidate], of_course: tuple[str, ...]) -> list[_Candidate]:
    def rank(one: _Candidate) -> tuple[bool, bool, bool]:
        return one.untouched, one.path.startswith(of_course), not one.named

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
