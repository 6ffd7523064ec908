"""All that staff have said about the class, and which work counts for each student because of it."""

from collections.abc import Collection, Mapping
from copy import deepcopy

from grader.batch import deadlines, marks, overrides
from grader.batch.deciding import Selection, select
from grader.batch.loading import Batch, misread_students
from grader.batch.marking import bind_marks
from grader.batch.people import People
from grader.batch.planning import Plan
from grader.batch.records import History, Student
from grader.batch.store import EXTENSIONS, MARKS, OVERRIDES
from grader.batch.work import Work, work_of

Selections = dict[str, Selection]  # one student's, by exercise


class Staff:
    def __init__(self, batch: Batch, plan: Plan, arriving: Mapping[str, Student]) -> None:
        """Reads and checks the staff's files, and writes nothing. `arriving` are the students of the download."""
        self._batch, self._plan = batch, plan
        self.people = People(plan.term, batch.students, arriving)
        self._decisions = overrides.read_decisions(batch, self.people, plan.max_scores)
        self._lines = {file.name: file.lines_in(batch) for file in (marks.FILE, deadlines.FILE)}
        self.marks = marks.read_marks(self._lines[MARKS], self.people, plan.exercises, plan.term.dropped)
        has_roster = bool(plan.term.roster.rows)
        self.deadlines = deadlines.Deadlines(plan.term.deadline, self._lines[EXTENSIONS], self.people, has_roster)
        self.notes = [*self.people.notes, *self._decisions.notes, *self.deadlines.notes]

    def keep_copies(self) -> None:
        term = self._plan.term
        has_extensions = term.deadline or self._lines[EXTENSIONS]
        for file in (overrides.FILE, marks.FILE, *([deadlines.FILE] if has_extensions else [])):
            file.keep_copy(self._batch.store)
        term.staff_files = [name for name, lines in self._lines.items() if lines]

    def bind(self, ids: Collection[str]) -> None:
        """Record which work each new or edited decision and mark is about: the work that these students have now."""
        students = self._batch.students
        for id in ids:
            if id not in students:
                students[id] = self._new_member(id)
            students[id].group = group = self.people.persons[id].group
            for exercise in self._plan.exercises:
                history = students[id].entries.setdefault(exercise, History())
                if id in self.people.newly_members:  # the work is the same, and staff have said whom they mean
                    history.decided_in = group
                attempts = sum(len(each.attempts) for each in self._histories(id, exercise).values())
                override = self._decisions.overrides.get((id, exercise))
                if overrides.bind(history, override, attempts, group):
                    self.notes.append(f"{OVERRIDES} no longer decides {exercise} for {id}, so the checks do.")
            if id in self.marks:
                counted = {exercise: self._select(id, exercise).submission or "" for exercise in self._plan.exercises}
                bind_marks(students[id], self.marks[id], counted)

    def selections(self) -> dict[str, Selections]:
        batch, misread = self._batch, misread_students(self._batch.students)
        self.deadlines.learn_from(batch.students.values())
        selections: dict[str, Selections] = {id: {} for id in self.people.persons}
        for id, chosen_for in selections.items():
            doubts = [misread.get(id), *map(batch.doubts.get, self.people.records_of(id))]
            for exercise in self._plan.exercises:
                chosen = self._select(id, exercise)
                if chosen.submission and (lost := batch.store.lost_submission(chosen.submission)):
                    advice = (
                        f"{lost} is lost or damaged; restore it, or run again with the download that held this work"
                    )
                    review = advice if chosen.set_score is None else chosen.review
                    chosen = chosen._replace(submission=None, review=review)
                if doubt := next(filter(None, [*doubts, self._decisions.doubts.get((id, exercise))]), None):
                    chosen = chosen._replace(review=doubt)
                chosen_for[exercise] = chosen
        return selections

    def _select(self, id: str, exercise: str) -> Selection:
        history, override = self._batch.students[id].entries[exercise], self._decisions.overrides.get((id, exercise))
        return select(self._work(id, exercise), history, override, self.people.persons[id].group)

    def _work(self, id: str, exercise: str) -> Work:
        person = self.people.persons[id]
        doubts = self.people.groups[person.group].doubts if person.group else []
        return work_of(self._histories(id, exercise), self.deadlines.of(person), doubts)

    def _histories(self, id: str, exercise: str) -> dict[str, History]:
        records = (self._batch.students.get(each) for each in self.people.records_of(id))
        return {record.id: record.entries[exercise] for record in records if record and exercise in record.entries}

    def _new_member(self, id: str) -> Student:
        """What was published or decided for the group before this member was known holds for them too."""
        member, group = Student(id, id, from_groups=True), self.people.groups[self.people.persons[id].group]
        students = self._batch.students
        # A member's record is up to date, while the group's own stands still once its members are known.
        known = [each for each in (*group.members, *group.named_after) if each in students and students[each].entries]
        if not known:
            return member
        member.marked = deepcopy(students[known[0]].marked)
        for exercise, theirs in students[known[0]].entries.items():
            history = member.entries[exercise] = History(published=list(theirs.published), checked=theirs.checked)
            if theirs.decision == overrides.decision_of(self._decisions.overrides.get((id, exercise))):
                history.decision, history.decided_on = theirs.decision, theirs.decided_on
                history.decided_after, history.decided_in = theirs.decided_after, group.name
        return member
