"""One run of `grade batch`: take in, grade, publish. Each step can be cut short and done again."""

from collections.abc import Iterator
from pathlib import Path

from grader.batch import worker
from grader.batch.deciding import Selection, exercise_grade, select, student_result
from grader.batch.dispatch import Dispatcher, Wanted
from grader.batch.merging import merge
from grader.batch.overrides import EMPTY_FILE, Overrides, bind, read_overrides
from grader.batch.publishing import Publisher
from grader.batch.records import Assignment, Entry, Student, Verdict
from grader.batch.store import OVERRIDES, Store
from grader.batch.survey import Source, survey
from grader.course.course import in_natural_order
from grader.course.exercise import Exercise
from grader.errors import UsageError
from grader.grading.stage import new_seed
from grader.report.pages.overview import StudentRow
from grader.storage import fingerprint, write_atomically


class Batch:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.term = store.term()
        self.students = store.students()
        self.exercises: dict[str, Exercise] = {}
        self.notes: list[str] = []
        self._overrides: Overrides = {}

    def choose_exercises(self, source: Source, course: list[Exercise], asked: list[str]) -> dict[str, int]:
        """Returns those that this run takes in, with how many students worked on each. Nothing is written yet."""
        found = survey(source.hand_ins)
        taken = [e for e in course if e.id in (asked or [*found.worked_on, *self.term.exercises])]
        if not taken and not self.term.exercises:
            raise UsageError(
                "Nobody in this download has worked on an exercise. See what was found with --dry-run, "
                "or name one with --exercise."
            )
        # A folder keeps every exercise that it has had, so that a later run never takes away a score.
        exercises = {e.id: e for e in taken}
        for id, assignment in self.term.exercises.items():
            exercises[id] = exercises.get(id) or self.store.trusted_exercise(id, assignment.exercise_hash)
        self.exercises = {id: exercises[id] for id in in_natural_order(exercises)}
        max_scores = {id: exercise.max_score for id, exercise in self.exercises.items()}
        students = found.student_ids | self.students.keys()
        self._overrides = read_overrides(self.store.folder / OVERRIDES, students, max_scores)
        for exercise in taken:
            exercise.require_all_checks()
            if not self.store.course_of(exercise.digest).exists():
                from grader.grading.suite import check_suite

                check_suite(exercise)
            seed = self.term.exercises[exercise.id].seed if exercise.id in self.term.exercises else new_seed()
            self.term.exercises[exercise.id] = Assignment(exercise.digest, seed)
        self.notes += source.notes
        return {exercise.id: found.worked_on[exercise.id] for exercise in taken}

    def papers(self) -> dict[str, worker.Paper]:
        return {id: worker.Paper(e.files, e.digest, self.term.exercises[id].seed) for id, e in self.exercises.items()}

    def take_in(self, source: Source, path: Path, taken: list[str], e_mailed: bool) -> None:
        for exercise in self.exercises.values():
            self.store.save_exercise(exercise)
        self.store.save_term(self.term)
        if not (self.store.folder / OVERRIDES).exists():
            write_atomically(self.store.folder / OVERRIDES, EMPTY_FILE)
        for student in self.students.values():
            self._bind_overrides(student)  # staff decided on what they had seen, not on what comes now
        origin = fingerprint(ascii(path.resolve()))[:16]
        for hand_in in source.hand_ins:
            student = self.students.setdefault(hand_in.student_id, Student(hand_in.student_id, hand_in.name))
            merge(student, hand_in, taken, origin, e_mailed, self.store.save_submission)
            self._bind_overrides(student)
        for student in self.students.values():
            self.store.save_student(student)

    def wanted(self) -> list[Wanted]:
        return [
            {id: selection.submission for id, _, selection in self._selections(student) if selection.submission}
            for student in self.students.values()
        ]

    def publish(self, dispatcher: Dispatcher) -> list[StudentRow]:
        publisher = Publisher(self.store, self.exercises)
        for id in in_natural_order(self.students):
            student, grades, counted = self.students[id], {}, []
            for exercise, entry, selection in self._selections(student):
                verdict = self._verdict(dispatcher, exercise, selection)
                max_score = self.exercises[exercise].max_score
                grades[exercise] = exercise_grade(entry, selection, verdict, max_score, self.term.never_lower)
                counted += [selection.attempt] if selection.attempt else []
            self.store.save_student(student)
            publisher.add(student, student_result(student, grades, counted))
        publisher.finish(self.term, self.notes)
        return publisher.rows

    def _verdict(self, dispatcher: Dispatcher, exercise: str, selection: Selection) -> tuple[str, Verdict] | str | None:
        if selection.submission is None:
            return None
        key = dispatcher.key(exercise, selection.submission)
        if self.store.has_verdict(key):
            return key, self.store.verdict(key)
        return dispatcher.failures.get(key, "It has not been graded yet.")

    def _selections(self, student: Student) -> Iterator[tuple[str, Entry, Selection]]:
        for id in self.exercises:
            entry = student.entries.get(id) or Entry()
            yield id, entry, select(entry, self._overrides.get((student.id, id)))

    def _bind_overrides(self, student: Student) -> None:
        for id in self.exercises:
            override = self._overrides.get((student.id, id))
            if override or id in student.entries:
                bind(student.entries.setdefault(id, Entry()), override)
