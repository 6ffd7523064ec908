"""solutions/NAME/: the references and the known-wrong answers of one exercise."""

import re
from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from grader.course.exercise import Exercise
from grader.kinds import Kind
from grader.submission.files import Submission
from grader.submission.reading import read_solution, solution_paths
from grader.suggestions import did_you_mean

SOLUTIONS = "solutions"


class Problem(NamedTuple):
    path: Path
    text: str  # what is wrong, and what to do


class Expectation(NamedTuple):
    kind: str
    line: int | None
    file: str  # that has the line


class Solutions(NamedTuple):
    references: dict[Path, Submission]
    wrong: dict[Path, tuple[Submission, Expectation | None]]  # None where `problems` says why
    problems: list[Problem]


def read_solutions(folder: Path, exercise: Exercise) -> Solutions:
    references = {path: read_solution(path, exercise) for path in solution_paths(folder, "right", exercise)}
    answers = {path: read_solution(path, exercise) for path in solution_paths(folder, "wrong", exercise)}
    solutions = Solutions(references, {}, [])
    for path, answer in answers.items():
        # A single file may import another answer, and a folder gets the stub's files. Their marks do not count.
        own = [name for name in answer.code if (path / name).is_file()] if path.is_dir() else [answer.name]
        expected = _expectation({name: answer.files[name] for name in own}, [*Kind, *exercise.manifest.mistakes])
        if isinstance(expected, str):
            solutions.problems.append(Problem(path, expected))
        solutions.wrong[path] = answer, None if isinstance(expected, str) else expected
    if not references:
        solutions.problems.append(Problem(folder, "There is no reference. Add right-NAME.py, with full marks."))
    used = {basename(name) for path, each in (references | answers).items() if path.is_file() for name in each.files}
    for path in sorted(folder.glob("*.py")):
        if path.name not in used:
            text = "No solution imports it, and it is never graded. Name it right-NAME.py or wrong-NAME.py."
            solutions.problems.append(Problem(path, text))
    for path in sorted({*folder.glob("right-*/"), *folder.glob("wrong-*/")} - {*references, *answers}):
        text = f"It has none of the stub's files, such as {exercise.manifest.file}. Lay it out as the stub is."
        solutions.problems.append(Problem(path, text))
    return solutions


def _expectation(files: dict[str, bytes], kinds: list[str]) -> Expectation | str:
    expected: set[str] = set()
    marked: list[tuple[int, str]] = []
    for name, source in files.items():
        lines = [line.decode("utf-8-sig", "replace").rstrip() for line in source.splitlines()]
        expected.update(re.findall(r"^#\s*expect:\s*(\S+)$", "".join(lines[:1])))
        marked += [(number, name) for number, line in enumerate(lines, 1) if re.search(r"#\s*here$", line)]
    if not expected:
        whose = "its first line" if len(files) == 1 else "the first line of one of its files"
        return f"It does not say which finding it must get. Make {whose} `# expect: KIND`."
    if len(expected) > 1:
        return f"Its files expect {' and '.join(sorted(expected))}. Keep one `# expect:`."
    if (kind := expected.pop()) not in kinds:
        return f"{kind} is no kind of finding.{did_you_mean(kind, kinds)} Fix it, or add it to `mistakes`."
    if len(marked) > 1:
        first, second = (f"{number} of {name}" if len(files) > 1 else number for number, name in marked[:2])
        return f"Lines {first} and {second} both end in `# here`, but a finding has one line. Keep one."
    return Expectation(kind, *marked[0]) if marked else Expectation(kind, None, "")
