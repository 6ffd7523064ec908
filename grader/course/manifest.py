"""exercise.yaml. docs/suites.md describes each field."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import msgspec
import yaml
from msgspec import Meta, Struct
from msgspec.structs import force_setattr

from grader.errors import CourseError
from grader.kinds import Kind
from grader.points import STEP, Points, as_points

Name = Annotated[str, Meta(pattern=r"^[A-Za-z_]\w*$")]
Id = Annotated[str, Meta(pattern=r"^[a-z][a-z0-9-]*$")]
FileName = Annotated[str, Meta(pattern=r"^\w[\w.-]*$")]
FileOrFolder = Annotated[str, Meta(pattern=r"^\w[\w.-]*(/\w[\w.-]*)*/?$")]
DottedName = Annotated[str, Meta(pattern=r"^\w+(\.\w+)+$")]
Text = Annotated[str, Meta(min_length=1)]
Positive = Annotated[int, Meta(gt=0)]

SECRET_FINDING = "secret-check-failed"  # the only kind of finding that students get from a secret check


class Check(Struct, frozen=True, forbid_unknown_fields=True):
    id: Id
    title: Text
    points: Points
    aim: bool = False
    secret: bool = False
    test: str = ""  # of an ordinary suite, as pytest names it after the file: "TestMean::test_empty[2]"

    def __post_init__(self) -> None:
        if not self.points > 0 or self.points % STEP != 0:
            raise ValueError(f"`points` is {self.points}, but must be a multiple of {STEP} above 0, such as 2 or 0.5")
        force_setattr(self, "points", as_points(self.points))

    @property
    def test_name(self) -> str:
        return self.test or f"test_{self.id.replace('-', '_')}"


class StaffItem(Struct, frozen=True, forbid_unknown_fields=True):
    """Something that staff grade, in a batch's marks.csv."""

    id: Id
    title: Text
    points: Annotated[float, Meta(gt=0, le=10_000)]


class Question(Struct, frozen=True, forbid_unknown_fields=True):
    question: Text
    choices: Annotated[list[Text], Meta(min_length=2, max_length=9)]
    answer: Positive  # the number of the right choice, from 1
    why: Text
    why_not: dict[Positive, Text] = {}  # by the number of a wrong choice

    def __post_init__(self) -> None:
        if self.answer > len(self.choices):
            raise ValueError(f"`answer` is {self.answer}, but there are {len(self.choices)} `choices`")
        if odd := [number for number in self.why_not if number == self.answer or number > len(self.choices)]:
            raise ValueError(f"`why_not` has the number {odd[0]}, which is not a wrong choice")


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    """For each call."""

    cpu_seconds: Annotated[float, Meta(gt=0, le=120)] = 8
    memory_mb: Annotated[int, Meta(ge=64)] = 1024
    threads: Annotated[int, Meta(ge=8, le=1000)] = 400
    output_kb: Positive = 4096
    simulated_seconds: Positive = 600
    quiet_seconds: Positive = 60
    clock_steps: Positive = 30_000


class SearchBudget(Struct, frozen=True, forbid_unknown_fields=True):
    """For each call. docs/races.md says what counts as a step."""

    schedules: Positive = 1000
    steps: Positive = 100_000


class Manifest(Struct, frozen=True, forbid_unknown_fields=True):
    title: Text
    file: Annotated[str, Meta(pattern=r"^([A-Za-z_]\w*/)*[A-Za-z_]\w*\.py$")]
    entry: Name
    checks: Annotated[list[Check], Meta(min_length=1)]
    ordinary: bool = False  # the suite imports the submission, and gets a stand-in
    test_files: list[FileName] = []  # what an ordinary suite imports or reads on the host
    staff_items: list[StaffItem] = []
    hints: dict[Kind, Text] = {}
    mistakes: dict[Id, Text] = {}  # kinds of finding of the exercise's own, with their hints
    further_hints: list[Text] = []
    ways_to_solve: str = ""  # Markdown, shown after full marks
    quiz: list[Question] = []
    packages: dict[Name, Annotated[str, Meta(pattern=r"^\w[\w.\[\],-]*==[\w.!+]+$")]] = {}
    project: list[FileOrFolder] = []  # what students edit, beside `file` and its package
    provides: list[FileOrFolder] = []
    work: list[DottedName] = []
    services: list[DottedName] = []
    needs_signals: bool = False
    limits: Limits = Limits()
    search: SearchBudget = SearchBudget()
    # `grade release` writes it in place of the secret checks.
    points_after_hand_in: Annotated[int, Meta(ge=0)] | Annotated[float, Meta(gt=0)] = 0

    def __post_init__(self) -> None:
        ids = [check.id for check in self.checks]
        if repeated := [id for id, count in Counter(ids).items() if count > 1]:
            raise ValueError(f"`checks` has the id {repeated[0]!r} twice")
        names = [name for item in self.staff_items for name in {item.id, item.title.casefold()}]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two of `staff_items` have {repeated[0]!r} as their id or title")
        has_aims = any(check.aim for check in self.checks)
        if not any(not check.secret for check in self.checks if check.aim or not has_aims):
            raise ValueError(f"`checks` needs at least one check {'with `aim: true` ' * has_aims}that is not secret")
        tests = Counter(check.test_name for check in self.checks)
        if repeated := [test for test, count in tests.items() if count > 1]:
            raise ValueError(f"`checks` has the test {repeated[0]!r} twice")
        if not self.ordinary and (self.test_files or any(check.test for check in self.checks)):
            raise ValueError("`test` and `test_files` are for a suite with `ordinary: true`")
        for field, names in (("work", self.work), ("services", self.services)):
            for name in names:
                if not any(lies_in(file, self.provides) for file in files_of_module(name.rpartition(".")[0])):
                    raise ValueError(f"`{field}` names {name}, whose module is not in `provides`")

    @property
    def module(self) -> str:
        """The name by which `file` is imported."""
        return self.file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")

    @property
    def is_project(self) -> bool:
        """Whether an answer is a whole folder, and not one file with the modules that it imports."""
        return bool(self.project) or "/" in self.file


def files_of_module(module: str) -> tuple[str, str]:
    """The paths that it can have, in the order in which Python tries them."""
    path = module.replace(".", "/")
    return f"{path}/__init__.py", f"{path}.py"


def lies_in(path: str, files_and_folders: Iterable[str]) -> bool:
    return any(f"{path}/".startswith(f"{each.rstrip('/')}/") for each in files_and_folders)


def read_manifest(path: Path) -> Manifest:
    try:
        return msgspec.convert(yaml.load(path.read_bytes(), yaml.CSafeLoader), Manifest)
    except (OSError, ValueError, yaml.YAMLError, msgspec.ValidationError) as error:
        problem = " ".join(str(error).replace("`$.", "`").split())
        raise CourseError(f"{path}: {problem}. Fix the manifest; docs/suites.md lists its fields.") from None
