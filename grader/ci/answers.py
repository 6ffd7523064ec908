"""What a tree holds for one exercise: whether that has changed, and which file is the answer."""

from collections.abc import Mapping, Sequence
from posixpath import basename, dirname, join

from msgspec import Struct

from grader.ci.tree import Tree
from grader.course.exercise import Exercise
from grader.intake.names import GRADERS_OWN_FOLDERS, folders_of_clones, listed
from grader.submission.files import Submission, SubmissionTooLarge, helpers_among, same_text, submission_from
from grader.submission.search import DEFAULT_WORKSPACE


class FoundAnswer(Struct, frozen=True):
    path: str
    submission: Submission
    notes: list[str]


class NoAnswer(Struct, frozen=True):
    reason: str
    hint: str


class Work:
    def __init__(self, tree: Tree, exercise: Exercise, course: Sequence[Exercise]) -> None:
        self._tree, self.exercise = tree, exercise
        name = exercise.manifest.file.lower()
        of_course = {path for path in tree if f"/exercises/{exercise.id}/" in f"/{path}"}
        named = _named_as_answer(tree, exercise, course)
        edited = [path for path in named if not same_text(tree[path], exercise.stub)]

        self._copies = [path for path in named if path not in of_course]
        self._edited = [path for path in edited if path in self._copies]
        self._edited_stubs = [path for path in edited if path not in self._copies]
        self._links = [path for path in tree.links if basename(path).lower() in (name, exercise.id, DEFAULT_WORKSPACE)]
        handed_out = {file.lower() for file in exercise.starter_files}
        # One of these may be the answer under a wrong name.
        self._neighbours = [
            path
            for path in tree
            if exercise.id in path.split("/") and path not in of_course and basename(path).lower() not in handed_out
        ]

    def is_begun(self) -> bool:
        return bool(self._edited or self._edited_stubs or self._links)

    def differs_from(self, before: "Work") -> bool:
        """Adding untouched stubs, as `grade init` does, is no change. Removing the last copy is one."""
        return (
            bool(before._copies and not self._copies)
            or self._links != before._links
            or not _same_files(self._own_files(), before._own_files())
        )

    def answer(self) -> FoundAnswer | NoAnswer:
        file, doubts = self.exercise.manifest.file, self._doubts()
        if doubts and not self._edited:
            return NoAnswer(" ".join(doubts), "Only a plain file of your own, outside exercises/, counts as an answer.")
        if not self._copies:
            reason = f"There is no {file} in the checkout. Commit your answer as {self.exercise.id}/{file}."
            return NoAnswer(reason, "Answers are found by their file names, so keep the name of the stub.")
        paths = self._edited or self._copies[:1]
        try:
            first = submission_from(self._tree, paths[0])
            if not all(_same_files(first.files, submission_from(self._tree, path).files) for path in paths[1:]):
                reason = f"Different files could be the answer: {listed(paths)}. Remove all but one."
                return NoAnswer(reason, "A draft can stay if it has another file name.")
        except SubmissionTooLarge as error:
            return NoAnswer(str(error), "Every module that your answer imports from its folder counts.")
        return FoundAnswer(paths[0], first, doubts)

    def _doubts(self) -> list[str]:
        place = f"{self.exercise.id}/{self.exercise.manifest.file}"
        doubts = []
        if self._edited_stubs:
            doubts.append(
                f"You edited {listed(self._edited_stubs)}, the course's own stub, which is never graded. "
                f"Commit your answer as {place}, outside exercises/."
            )
        if self._links:
            doubts.append(f"Links are never followed: {listed(self._links)}. Commit the files themselves.")
        return doubts

    def _own_files(self) -> dict[str, bytes]:
        paths = [*self._edited, *self._edited_stubs, *self._neighbours]
        for path in self._edited:
            try:
                paths += (join(dirname(path), name) for name in submission_from(self._tree, path).helpers)
            except SubmissionTooLarge:
                paths += self._tree  # any file may be the cause
        return {path: self._tree[path] for path in paths}


def _named_as_answer(tree: Tree, exercise: Exercise, course: Sequence[Exercise]) -> list[str]:
    """The files with the exercise's file name, less those that are part of another answer or of the grader."""
    name = exercise.manifest.file.lower()
    namesakes = {other.id for other in course if other.manifest.file.lower() == name} - {exercise.id}
    named = [path for path in tree if basename(path).lower() == name and namesakes.isdisjoint(path.split("/"))]
    of_grader = folders_of_clones(tree, [other.id for other in course], GRADERS_OWN_FOLDERS)
    named = [path for path in named if not path.startswith(of_grader)]
    elsewhere = [path for path in named if exercise.id not in path.split("/")]
    helpers = helpers_among(elsewhere, tree, exercise.manifest.file, exercise.manifest.entry)
    return [path for path in named if path not in helpers]


def _same_files(one: Mapping[str, bytes], other: Mapping[str, bytes]) -> bool:
    """Line ends aside, which git may convert. Trailing space counts: after a backslash it is a syntax error."""
    return one.keys() == other.keys() and all(one[path].splitlines() == other[path].splitlines() for path in one)
