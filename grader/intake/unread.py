"""Which of the files that were not graded may hold a missing answer."""

import re
from collections.abc import Iterable, Mapping, Sequence
from posixpath import basename

from grader.intake.names import may_hold_code
from grader.intake.projects import namesakes
from grader.intake.records import Evidence, Wanted

_NEVER_AN_ANSWER = re.compile(
    r".*\.(cfg|csv|ini|jsonl?|lock|log|pyc|sh|toml|tsv|ya?ml)|(requirements.*|licen[cs]e|readme)\.txt"
    r"|(test_.*|.*_test|conftest|setup|__init__)\.py"
)
_ONLY_IF_NAMED = re.compile(r".*\.(gif|heic|jpe?g|md|png|rst|svg)|[^.]*")


def unread_files(
    exercise: Wanted, unused: Iterable[str], python: Mapping[str, bytes], wanted: Sequence[Wanted]
) -> dict[str, Evidence]:
    others = [other for other in wanted if other is not exercise]
    found = {path: _evidence(path, python.get(path), exercise, others) for path in unused}
    return {path: evidence for path, evidence in found.items() if evidence}


def _evidence(path: str, source: bytes | None, exercise: Wanted, others: list[Wanted]) -> Evidence | None:
    name = basename(path).lower()
    if (project := exercise.project) and namesakes([path], project.stub) and not _is_named_after(name, exercise):
        is_edited = source is None or (source.strip() and not any(project.is_stub(n, source) for n in project.stub))
        return "code" if is_edited and "/exercises/" not in f"/{path}" else None
    if _NEVER_AN_ANSWER.fullmatch(name):
        return None
    if source is not None:
        # In a clone, an exercise's folder also holds the course's tests and drivers.
        if not source.strip() or "/exercises/" in f"/{path}":
            return None
        if exercise.entry.encode() not in source and any(other.is_defined_in(source) for other in others):
            return None
    if _is_named_after(name, exercise):
        return "named"
    if _ONLY_IF_NAMED.fullmatch(name):
        return None
    if source is None and may_hold_code(name):  # a notebook or an archive can hold several answers
        return "code"
    folders = path.split("/")[:-1]
    if exercise.exercise not in folders and any(
        other.exercise in folders or _is_named_after(name, other) for other in others
    ):
        return None
    return "document" if source is None else "code"


def _is_named_after(name: str, exercise: Wanted) -> bool:
    words = [word.lower() for word in exercise.names if word.lower() in name]
    return any(re.search(rf"(?<![a-z]){re.escape(word)}(?![a-z])(?!(?<=\d)\d)", name) for word in words)
