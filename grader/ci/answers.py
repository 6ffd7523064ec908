"""What a tree holds for one exercise: whether that has changed, and which file is the answer."""

from collections.abc import Mapping, Sequence
from posixpath import basename, dirname, join

from msgspec import Struct

from grader.ci.tree import Tree
from grader.course.exercise import Exercise
from grader.errors import UsageError
from grader.intake import Answer, wanted_for
from grader.intake.choice import choose
from grader.intake.names import is_copy_of, listed
from grader.intake.tree import Refused
from grader.submission.files import Submission, same_text
from grader.submission.search import DEFAULT_WORKSPACE


class FoundAnswer(Struct, frozen=True):
    path: str
    submission: Submission
    notes: list[str]
    places: dict[str, str]

    def path_of(self, name: str) -> str:
        """Where a file of the submission lies in the checkout."""
        if self.places:
            return self.places.get(name, name)
        return self.path if name == self.submission.name else join(dirname(self.path), name)


class NoAnswer(Struct, frozen=True):
    reason: str
    hint: str


class Work:
    def __init__(self, tree: Tree, exercise: Exercise, answer: Answer | None) -> None:
        self._tree, self.exercise, self._answer = tree, exercise, answer
        of_course = {path for path in tree.files if _is_in_course(path, exercise)}
        self._edited_stubs = [
            path
            for path in sorted(of_course)
            for name, stub in exercise.stub_files.items()
            if f"/{path}".lower().endswith(f"/{exercise.id}/{name}".lower()) and not same_text(tree.files[path], stub)
        ]
        self._is_edited = answer is not None and not answer.untouched
        names = {exercise.id, DEFAULT_WORKSPACE, *"/".join(exercise.stub_files).lower().split("/")}
        self._links = [path for path in tree.links if basename(path).lower() in names]
        handed_out = {basename(file).lower() for file in exercise.starter_files}
        # One of these may be the answer, under a wrong name and without the exercise's function.
        self._neighbours = [
            path
            for path in tree.files.keys() - of_course
            if exercise.id in path.split("/") and basename(path).lower() not in handed_out
        ]

    def is_begun(self) -> bool:
        return bool(self._is_edited or self._edited_stubs or self._links)

    def differs_from(self, before: "Work") -> bool:
        """Adding untouched stubs, as `grade init` does, is no change. Removing the last copy is one."""
        return (
            bool(before._answer and not self._answer)
            or self._links != before._links
            or not _same_files(self._own_files(), before._own_files())
        )

    def answer(self) -> FoundAnswer | NoAnswer:
        file, warnings, answer = self.exercise.manifest.file, self._warnings(), self._answer
        if warnings and not self._is_edited:
            hint = "Only a plain file of your own, outside exercises/, counts as an answer."
            return NoAnswer(" ".join(warnings), hint)
        if answer is None:
            reason = f"There is no {file} in the checkout. Commit your answer as {self.exercise.id}/{file}."
            return NoAnswer(reason, "Keep the stub's file name, and the name of its function or class.")
        if answer.submission is None:
            needed = "files" if self.exercise.manifest.is_project else "modules"
            return NoAnswer(answer.review, f"Commit one {file}, with only the {needed} that it needs.")
        stub = self.exercise.stub_files
        if answer.places and (lacking := [name for name in stub.keys() - answer.places.keys() if stub[name].strip()]):
            warnings.append(f"Took {listed(lacking)} from the stub, as the checkout has none.")
        if not is_copy_of(basename(answer.path), basename(file)):
            warnings.append(f"Graded {answer.path}, because it defines {self.exercise.manifest.entry}.")
        return FoundAnswer(answer.path, answer.submission, warnings, answer.places)

    def _warnings(self) -> list[str]:
        place = f"{self.exercise.id}/{self.exercise.manifest.file}"
        warnings = []
        if self._edited_stubs:
            warnings.append(
                f"You edited {listed(self._edited_stubs)}, the course's own stub, which is not graded here. "
                f"Commit your answer as {place}, outside exercises/."
            )
        if self._links:
            warnings.append(f"Links are never followed: {listed(self._links)}. Commit the files themselves.")
        return warnings

    def _own_files(self) -> dict[str, bytes]:
        files = {path: self._tree.files[path] for path in (*self._edited_stubs, *self._neighbours)}
        if (answer := self._answer) is None or answer.untouched:
            return files
        if answer.submission is None and not answer.candidates:  # it is too large, and any file may be the cause
            return self._tree.files | {path: b"%d" % size for path, size in self._tree.data.sizes.items()}
        for path, one in ({answer.path: answer.submission} if answer.submission else answer.candidates).items():
            files |= {path: one.source} | {join(dirname(path), name): text for name, text in one.helpers.items()}
        return files


def work_in(tree: Tree, course: Sequence[Exercise], asked: Sequence[str] = ()) -> dict[str, Work]:
    """The answers are chosen as in a batch, except that the course's own exercises/ folder holds none."""
    of_course = {path for path in tree.files if any(_is_in_course(path, exercise) for exercise in course)}
    own = {path: source for path, source in tree.files.items() if path not in of_course}
    data = tree.data.without(lambda path: any(_is_in_course(path, exercise) for exercise in course))
    try:
        answers = choose(own, sorted(of_course), data, wanted_for(course, asked=asked)).answers
    except Refused as error:
        raise UsageError(f"The checkout cannot be graded: {error}. Remove the files that are not needed.") from None
    return {exercise.id: Work(tree, exercise, answers.get(exercise.id)) for exercise in course}


def _is_in_course(path: str, exercise: Exercise) -> bool:
    return f"/exercises/{exercise.id}/" in f"/{path}"


def _same_files(one: Mapping[str, bytes], other: Mapping[str, bytes]) -> bool:
    """Line ends are ignored, as git may convert them. Trailing space counts: after a backslash it is a syntax error."""
    return one.keys() == other.keys() and all(one[path].splitlines() == other[path].splitlines() for path in one)
