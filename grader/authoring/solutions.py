"""solutions/NAME/: the references and the known-wrong answers of one exercise."""

import re
from pathlib import Path
from typing import NamedTuple

from grader.course.exercise import Exercise
from grader.kinds import Kind
from grader.submission.files import Submission, read_submission
from grader.suggestions import did_you_mean

SOLUTIONS = "solutions"


class Problem(NamedTuple):
    path: Path
    text: str  # what is wrong, and what to do


class Expectation(NamedTuple):
    kind: str
    line: int | None


class Solutions(NamedTuple):
    references: dict[Path, Submission]
    wrong: dict[Path, tuple[Submission, Expectation | None]]  # None where `problems` says why
    problems: list[Problem]


def read_solutions(folder: Path, exercise: Exercise) -> Solutions:
    references = {path: read_submission(path) for path in sorted(folder.glob("right-*.py"))}
    answers = {path: read_submission(path) for path in sorted(folder.glob("wrong-*.py"))}
    solutions = Solutions(references, {}, [])
    for path, answer in answers.items():
        expected = _expectation(answer.source, [*Kind, *exercise.manifest.mistakes])
        if isinstance(expected, str):
            solutions.problems.append(Problem(path, expected))
        solutions.wrong[path] = answer, None if isinstance(expected, str) else expected
    if not references:
        solutions.problems.append(Problem(folder, "There is no reference. Add right-NAME.py, with full marks."))
    used = {name for each in (*references.values(), *answers.values()) for name in each.files}
    for path in sorted(folder.glob("*.py")):
        if path.name not in used:
            text = "No solution imports it, and it is never graded. Name it right-NAME.py or wrong-NAME.py."
            solutions.problems.append(Problem(path, text))
    return solutions


def _expectation(source: bytes, kinds: list[str]) -> Expectation | str:
    lines = [line.decode("utf-8-sig", "replace").rstrip() for line in source.splitlines()]
    header = re.fullmatch(r"#\s*expect:\s*(\S+)", "".join(lines[:1]))
    marked = [number for number, line in enumerate(lines, 1) if re.search(r"#\s*here$", line)]
    if not header:
        return "It does not say which finding it must get. Make its first line `# expect: KIND`."
    if (kind := header[1]) not in kinds:
        return f"{kind} is no kind of finding.{did_you_mean(kind, kinds)} Fix it, or add it to `mistakes`."
    if len(marked) > 1:
        return f"Lines {marked[0]} and {marked[1]} both end in `# here`, but a finding has one line. Keep one."
    return Expectation(kind, marked[0] if marked else None)
