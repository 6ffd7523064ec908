"""One run of `grade batch`: take in, grade, publish. Each step can be cut short and done again."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from grader.batch import worker
from grader.batch.deciding import Selection, exercise_grade, select, student_result
from grader.batch.dispatch import Dispatcher, Hashes
from grader.batch.merging import Origin, merge
from grader.batch.overrides import EMPTY_FILE, Overrides, bind, read_overrides
from grader.batch.publishing import Publisher
from grader.batch.records import Assignment, History, Student, Verdict
from grader.batch.store import CHANGES, OVERRIDES, Store
from grader.batch.survey import Source, refuse_new_ids_for_known_names, survey
from grader.course.course import Course, in_natural_order
from grader.course.exercise import Exercise
from grader.errors import UsageError
from grader.grading.stage import new_seed
from grader.report.pages.overview import StudentRow
from grader.storage import fingerprint, write_atomically
from grader.suggestions import did_you_mean


class Batch:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.term = store.term()
        self.students = store.students()
        self.exercises: dict[str, Exercise] = {}
        self.notes: list[str] = []
        self.unresolved: dict[str, set[str]] = {}  # by student, once published
        self._overrides: Overrides = {}

    def course_to_use(self, course: Course, named: bool) -> list[Exercise]:
        """Leaving out --course must not undo a fixed test, so the folder's own copies serve."""
        if self.term.named_course and not named:
            self.notes.append("With no --course, the exercises are as this folder last had them.")
            known = self.term.exercises | self.term.dropped  # work on a dropped one must still be recognised
            return [self.store.trusted_exercise(id, each.exercise_hash) for id, each in known.items()]
        self.term.named_course = named
        exercises = course.exercises()
        for exercise in exercises:
            if exercise.stub not in (stubs := self.term.stubs.setdefault(exercise.id, [])):
                stubs.append(exercise.stub)
        return exercises

    def drop(self, exercises: Iterable[str]) -> None:
        """Their submissions and verdicts stay, and --exercise brings them back."""
        for id in exercises:
            if id in self.term.exercises:
                self.term.dropped[id] = self.term.exercises.pop(id)
            elif id not in self.term.dropped:
                raise UsageError(f"--drop {id}: this folder has only {', '.join(self.term.exercises) or 'nothing'}.")

    def choose_exercises(self, source: Source, course: list[Exercise], asked: list[str]) -> dict[str, int]:
        """Returns those that this run takes in, with how many students worked on each. Nothing is written yet."""
        found = survey(source.hand_ins)
        refuse_new_ids_for_known_names(found.names, self.students)
        ids = in_natural_order(exercise.id for exercise in course)
        if unknown := [id for id in asked if id not in ids]:
            raise UsageError(f"There is no exercise {unknown[0]}.{did_you_mean(unknown[0], ids)} Check --course too.")
        chosen = asked or {*found.worked_on, *self.term.exercises} - self.term.dropped.keys()
        taken = [exercise for exercise in course if exercise.id in chosen]
        if passed_over := [id for id in ids if id in found.worked_on and id not in chosen]:
            self.notes.append(f"Also worked on, but not graded in this run: {', '.join(passed_over)}.")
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
        students = found.names.keys() | self.students.keys()
        unbounded = dict.fromkeys(self.term.dropped, sys.maxsize)  # their decisions wait for their return
        self._overrides = read_overrides(self.store.folder / OVERRIDES, students, unbounded | max_scores)
        for exercise in taken:
            exercise.require_all_checks()
            if not self.store.course_of(exercise.digest).exists():
                from grader.grading.suite import check_suite

                check_suite(exercise)
            before = self.term.exercises.get(exercise.id) or self.term.dropped.pop(exercise.id, None)
            if before and before.exercise_hash != exercise.digest:
                self.notes.append(
                    f"{exercise.id} has changed since the last run; {CHANGES} lists the scores that moved."
                )
            self.term.exercises[exercise.id] = Assignment(exercise.digest, before.seed if before else new_seed())
        self.notes += source.notes
        return {exercise.id: found.worked_on[exercise.id] for exercise in taken}

    def bundles(self) -> dict[str, worker.ExerciseBundle]:
        return {
            id: worker.ExerciseBundle(e.files, e.digest, self.term.exercises[id].seed)
            for id, e in self.exercises.items()
        }

    def take_in(self, source: Source, path: Path, taken: list[str], e_mailed: bool) -> None:
        for exercise in self.exercises.values():
            self.store.save_exercise(exercise)
        self.store.save_term(self.term)
        if not (self.store.folder / OVERRIDES).exists():
            write_atomically(self.store.folder / OVERRIDES, EMPTY_FILE)
        for student in self.students.values():
            self._bind_overrides(student)  # staff decided on what they had seen, not on what comes now
        origin = Origin(fingerprint(ascii(path.resolve()))[:16], e_mailed, edited_in_place=path.is_dir())
        for hand_in in source.hand_ins:
            student = self.students.setdefault(hand_in.student_id, Student(hand_in.student_id, hand_in.name))
            # Work on an exercise that has no column yet is kept, for the day that it gets one.
            ahead = [id for id, answer in hand_in.answers.items() if id not in self.exercises and not answer.untouched]
            merge(student, hand_in, [*taken, *ahead], origin, self.store.save_submission)
            self._bind_overrides(student)
        for student in self.students.values():
            self.store.save_student(student)

    def to_grade(self) -> list[Hashes]:
        return [
            {id: selection.submission for id, _, selection in self._selections(student) if selection.submission}
            for student in self.students.values()
        ]

    def publish(self, dispatcher: Dispatcher) -> list[StudentRow]:
        publisher = Publisher(self.store, self.exercises)
        for id in in_natural_order(self.students):
            student, grades, counted = self.students[id], {}, []
            for exercise, history, selection in self._selections(student):
                verdict = self._verdict(dispatcher, exercise, selection)
                max_score = self.exercises[exercise].max_score
                grades[exercise] = exercise_grade(history, selection, verdict, max_score, self.term.never_lower)
                counted += [selection.attempt] if selection.attempt else []
            self.store.save_student(student)
            publisher.add(student, student_result(student, grades, counted))
            self.unresolved[id] = {each for each, grade in grades.items() if grade.status not in ("graded", "missing")}
        publisher.finish(self.term, self.notes)
        return publisher.rows

    def _verdict(self, dispatcher: Dispatcher, exercise: str, selection: Selection) -> tuple[str, Verdict] | str | None:
        if selection.submission is None:
            return None
        key = dispatcher.key(exercise, selection.submission)
        if self.store.has_verdict(key):
            return key, self.store.verdict(key)
        return dispatcher.failures.get(key, "It has not been graded yet.")

    def _selections(self, student: Student) -> Iterator[tuple[str, History, Selection]]:
        for id in self.exercises:
            history = student.entries.get(id) or History()
            yield id, history, select(history, self._overrides.get((student.id, id)))

    def _bind_overrides(self, student: Student) -> None:
        for id in self.exercises:
            override = self._overrides.get((student.id, id))
            if override or id in student.entries:
                bind(student.entries.setdefault(id, History()), override)
