"""A course: a folder with exercises/. It is trusted code, so it is only ever the bundled one or a named one."""

import re
from collections.abc import Iterable
from pathlib import Path

from grader.course.exercise import MANIFEST, Exercise
from grader.errors import CourseError, UsageError
from grader.suggestions import did_you_mean


def in_natural_order(names: Iterable[str]) -> list[str]:
    """ex2 before ex10."""
    return sorted(names, key=lambda name: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.lower()), name))


class Course:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = (folder or _bundled()).resolve()
        self.exercises_folder = self.folder / "exercises"
        found = (path.parent.name for path in self.exercises_folder.glob(f"*/{MANIFEST}"))
        self.ids = in_natural_order(found)
        if not self.ids:
            raise CourseError(
                f"{self.exercises_folder} holds no exercise. Give --course the folder that has "
                f"exercises/NAME/{MANIFEST} in it."
            )

    def exercise(self, id: str) -> Exercise:
        if id not in self.ids:
            raise UsageError(f"There is no exercise {id}.{did_you_mean(id, self.ids)} `grade list` shows them.")
        return Exercise(self.exercises_folder / id)

    def exercises(self) -> list[Exercise]:
        return [self.exercise(id) for id in self.ids]


def _bundled() -> Path:
    package = Path(__file__).parents[1]
    return package / "bundled" if (package / "bundled").is_dir() else package.parent
