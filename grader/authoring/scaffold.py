"""A new exercise, with its solutions, from template/."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from string import Template

from grader.authoring.edition import RECORD
from grader.errors import UsageError
from grader.storage import read_tree, write_tree


def add_exercise(course_folder: Path, name: str, commands: Collection[str]) -> list[Path]:
    """Returns the files that it wrote."""
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", name):
        raise UsageError(
            f"{name!r} cannot name an exercise. Use up to 40 small letters, digits, - and _, beginning with a letter."
        )
    if name in commands:
        raise UsageError(f"`grade {name}` is a command, so it could not grade this exercise. Choose another name.")
    if (course_folder / RECORD).exists():
        raise UsageError(f"{course_folder} is a students' edition. Give --course the course that it was released from.")
    module = f"{name.replace('-', '_')}_task"  # the bare name could be a keyword, or shadow a standard module
    files = {}
    for source, text in sorted(read_tree(Path(__file__).with_name("template")).items()):
        file = source.removesuffix(".template").replace("stub", module)
        part = "solutions" if file.startswith(("right-", "wrong-")) else "exercises"
        if os.path.lexists(course_folder / part / name):
            raise UsageError(f"{course_folder / part / name} is there already. Choose another name, or remove it.")
        files[f"{part}/{name}/{file}"] = Template(text.decode()).substitute(name=name, module=module).encode()
    write_tree(course_folder, files)
    return [course_folder / file for file in files]
