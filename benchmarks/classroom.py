"""A made-up class, in which no two files are the same. Half of its answers are right."""

import random
import zipfile
from pathlib import Path

from benchmarks.timing import ROOT
from grader.course.course import Course

# The answer that each lesson leads to.
PLAIN = {
    "ex1": ROOT / "solutions/ex1/right-thread-pool.py",
    "ex2": ROOT / "solutions/ex2/right-to-thread.py",
    "ex3": ROOT / "solutions/ex3/right-executor.py",
}


def right_answers(folder: Path) -> dict[str, list[Path]]:
    return {id: sorted((folder / id).glob("right-*.py")) for id in PLAIN}


def write_download(path: Path, folder: Path, students: int, distinct: int | None = None) -> Path:
    """`folder` has answers in ex1/ to ex3/. Each right one is as likely as the next, and so is each wrong one."""
    with zipfile.ZipFile(path, "w") as archive:
        for number, (id, right) in enumerate(right_answers(folder).items()):
            file, wrong = Course().exercise(id).manifest.file, sorted({*(folder / id).glob("*.py")} - {*right})
            for student in range(1, students + 1):
                author = student % distinct if distinct else student
                source = random.Random(f"{id} {author}").choice(wrong if (author + number) % 2 else right).read_bytes()
                name = f"student{student}_{student}_{student * 10 + number}_{file}"
                archive.writestr(name, source + f"\nSTUDENT = {author}\n".encode())
    return path
