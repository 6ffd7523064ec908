"""A new exercise with its solutions, from template/ or from a bundled one."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from string import Template
from typing import NamedTuple

from grader.authoring.edition import RECORD
from grader.authoring.solutions import SOLUTIONS
from grader.course.course import Course
from grader.course.exercise import LESSON
from grader.errors import UsageError
from grader.storage import read_tree, write_tree


class Draft(NamedTuple):
    """Files by their paths in exercises/NAME/ and in solutions/NAME/."""

    exercise: dict[str, bytes]
    solutions: dict[str, bytes]


def from_template(name: str) -> Draft:
    module = f"{name.replace('-', '_')}_task"  # the bare name could be a keyword, or shadow a standard module
    draft = Draft({}, {})
    for source, text in read_tree(Path(__file__).with_name("template")).items():
        file = source.removesuffix(".template").replace("stub", module)
        part = draft.solutions if file.startswith(("right-", "wrong-")) else draft.exercise
        part[file] = Template(text.decode()).substitute(name=name, module=module).encode(errors="replace")
    return draft


def from_exercise(name: str, course: Course, id: str) -> Draft:
    """Provided files that it shares with others become its own, so that editing them changes no other exercise."""
    if id not in course.ids:
        raise UsageError(f"There is no bundled exercise {id}. Give --from one of {', '.join(course.ids)}.")
    exercise = course.exercise(id)
    files = dict(exercise.files)
    for file in (LESSON, exercise.manifest.file):
        files[file] = re.sub(rf"\b{id}\b".encode(), lambda _: os.fsencode(name), files[file])
    return Draft(files, read_tree(course.folder / SOLUTIONS / id))


def check_name(course_folder: Path, name: str, commands: Collection[str]) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", name):
        raise UsageError(
            f"{name!r} cannot name an exercise. Use up to 40 small letters, digits, - and _, beginning with a letter."
        )
    if name in commands:
        raise UsageError(f"`grade {name}` is a command, so it could not grade this exercise. Choose another name.")
    if (course_folder / RECORD).exists():
        raise UsageError(f"{course_folder} is a students' edition. Give --course the course that it was released from.")


def add_exercise(course_folder: Path, name: str, draft: Draft) -> list[Path]:
    """Returns the files that it wrote. `name` has passed `check_name`."""
    files: dict[str, bytes] = {}
    for part, content in zip(("exercises", SOLUTIONS), draft, strict=True):
        if os.path.lexists(course_folder / part / name):
            raise UsageError(f"{course_folder / part / name} is there already. Choose another name, or remove it.")
        files |= {f"{part}/{name}/{file}": text for file, text in sorted(content.items())}
    write_tree(course_folder, files)
    return [course_folder / file for file in files]
