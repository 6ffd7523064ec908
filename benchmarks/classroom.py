"""A made-up class, in which no two files are the same."""

import random
import zipfile
from collections import Counter
from pathlib import Path

from benchmarks.timing import ROOT
from grader.course.course import Course

# The answer that each lesson leads to.
PLAIN = {
    "ex1": ROOT / "solutions/ex1/right-thread-pool.py",
    "ex2": ROOT / "solutions/ex2/right-to-thread.py",
    "ex3": ROOT / "solutions/ex3/right-executor.py",
}
EXERCISES = list(PLAIN)
PLAIN_SHARE, OTHER_RIGHT_SHARE, ENDLESS_SHARE = 0.4, 0.25, 0.005  # the rest are the known-wrong answers


def answers_of(student: int) -> dict[str, bytes]:
    return {id: source + f"\nSTUDENT = {student}\n".encode() for id, source in _originals_of(student).items()}


def census(students: int) -> Counter[tuple[str, bytes]]:
    """How many students hand in each answer to each exercise, but for the line that tells them apart."""
    return Counter(answer for student in range(1, students + 1) for answer in _originals_of(student).items())


def _originals_of(student: int) -> dict[str, bytes]:
    chance, answers = random.Random(student), {}
    for id in EXERCISES:
        luck = chance.random()
        if luck < ENDLESS_SHARE:
            source = f"def {Course().exercise(id).manifest.entry}(items):\n    while True:\n        pass\n".encode()
        elif luck > 1 - PLAIN_SHARE:
            source = PLAIN[id].read_bytes()
        else:
            pattern = "right-*.py" if luck > 1 - PLAIN_SHARE - OTHER_RIGHT_SHARE else "wrong-*.py"
            source = chance.choice(sorted(set((ROOT / "solutions" / id).glob(pattern)) - {PLAIN[id]})).read_bytes()
        answers[id] = source
    return answers


def write_download(path: Path, students: int, distinct: int | None = None) -> Path:
    files = {id: Course().exercise(id).manifest.file for id in EXERCISES}
    with zipfile.ZipFile(path, "w") as archive:
        for student in range(1, students + 1):
            for number, (id, source) in enumerate(answers_of(student % distinct if distinct else student).items()):
                archive.writestr(f"student{student}_{student}_{student * 10 + number}_{files[id]}", source)
    return path
