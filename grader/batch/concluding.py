"""The end of a run: each student's result, and all the files that are made from them."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from grader.batch import marks
from grader.batch.copies import HandedIn, find_copies
from grader.batch.deciding import Policy, exercise_grade
from grader.batch.dispatch import Dispatcher
from grader.batch.feedback_upload import write_feedback
from grader.batch.loading import Batch
from grader.batch.marking import confirmation
from grader.batch.planning import Plan
from grader.batch.publishing import Publisher
from grader.batch.records import ExerciseGrade
from grader.batch.staff import Selections, Staff
from grader.batch.store import FEEDBACK_UPLOAD, MARKS_NEEDED, UPLOAD
from grader.batch.totals import student_result, unmarked_items
from grader.batch.upload import Upload, UploadOptions
from grader.course.course import in_natural_order
from grader.intake.names import listed
from grader.report.pages.overview import Copies, StudentRow
from grader.spreadsheet import excel_csv
from grader.storage import write_atomically


class Conclusion(NamedTuple):
    rows: list[StudentRow]
    notes: list[str]
    graded: int  # answers, in this run
    never_lower: bool
    has_deadline: bool
    marks_needed: int
    about_uploads: list[str]
    steps: list[str]  # to take in the LMS, in order


def conclude(
    batch: Batch,
    plan: Plan,
    staff: Staff,
    selections: Mapping[str, Selections],
    dispatcher: Dispatcher,
    options: UploadOptions | None,
    allow_lower: bool,
    notes: list[str],
) -> Conclusion:
    store, term, people = batch.store, batch.term, staff.people
    (store.folder / FEEDBACK_UPLOAD).unlink(missing_ok=True)  # a run that is cut short must not leave an old one
    publisher = Publisher(store, plan.exercises)
    in_column = (term.column and term.column.exercises) or list(plan.exercises)
    upload = Upload(options, {id: marks.full_marks(plan.exercises[id]) for id in in_column}) if options else None
    for id in in_natural_order(people.persons):
        grades = _grades(batch, plan, id, selections[id], dispatcher, allow_lower)
        result = student_result(batch, staff, id, selections[id], grades, plan.exercises)
        store.save_student(batch.students[id])
        publisher.add(batch.students[id], result)
        if upload:
            upload.add(people.persons[id], result)
    withdrawn = [id for id in batch.students if id not in people.persons and publisher.withdraw(id)]
    if former := [id for id in withdrawn if batch.students[id].is_only_a_member]:
        notes = [*notes, f"No longer listed in a group under this id, and so without a row: {listed(former)}."]
    notes = publisher.finish(term, notes, list(_copies(batch, plan, staff, selections)))
    needed = _write_marks_needed(batch, plan, staff, selections)

    about, steps = upload.write(store) if upload else ([], [])
    if term.column and not upload and not (store.folder / UPLOAD).exists():
        about.append(f"For a new {UPLOAD}, export the gradebook again and add --gradebook. The column is remembered.")
    titles = {id: exercise.manifest.title for id, exercise in plan.exercises.items()}
    delivery = write_feedback(batch, people, {row.student_id: row.status for row in publisher.rows}, titles)
    if delivery.steps and not upload:
        ready = (store.folder / UPLOAD).exists()
        steps = [f"Import the scores: {store.folder / UPLOAD if ready else 'run this with --gradebook for the file'}."]
    about, steps = [*about, *delivery.about], [*steps, *delivery.steps]
    has_deadline = term.deadline is not None
    return Conclusion(publisher.rows, notes, dispatcher.graded, term.never_lower, has_deadline, needed, about, steps)


def _grades(
    batch: Batch, plan: Plan, student: str, selections: Selections, dispatcher: Dispatcher, allow_lower: bool
) -> dict[str, ExerciseGrade]:
    grades = {}
    for id, selection in selections.items():
        policy = Policy(plan.max_scores[id], batch.term.exercises[id].revision, batch.term.never_lower, allow_lower)
        verdict = dispatcher.outcome(id, selection.submission) if selection.submission else None
        grades[id] = exercise_grade(
            batch.students[student].entries[id], selection, verdict, policy, batch.store.verdict
        )
    return grades


def _copies(batch: Batch, plan: Plan, staff: Staff, selections: Mapping[str, Selections]) -> Iterator[Copies]:
    for name, exercise in plan.exercises.items():
        together: dict[tuple[object, str], list[str]] = {}
        for id in in_natural_order(selections):
            student, group = batch.students[id], staff.people.persons[id].group
            hand_in = (group,) if group else student.shared_as or frozenset(student.attachments) or (id, None)
            if submission := selections[id][name].submission:
                together.setdefault((hand_in, submission), []).append(id)
        hand_ins = [HandedIn(submission, ids) for (_, submission), ids in together.items()]
        stubs = batch.term.stubs
        yield from find_copies(batch.store, exercise, hand_ins, batch.term.exercises[name].solutions, stubs)


def _write_marks_needed(batch: Batch, plan: Plan, staff: Staff, selections: Mapping[str, Selections]) -> int:
    """The lines that marks.csv lacks, ready to be filled in. Returns how many there are."""
    rows: dict[tuple[str, str, str], list[str]] = {}
    for id in in_natural_order(selections):
        who = staff.people.name_for_marks(id)
        for name, exercise in plan.exercises.items():
            for item in unmarked_items(exercise, selections[id][name], staff.marks.get(id, [])):
                # Staff may fill this in long after the next download has come, so it names the work that they had.
                word = confirmation({name: selections[id][name].submission or ""})
                rows[who, name, item.id] = [who, item.id, "", "", name, "", word]
    path = batch.store.folder / MARKS_NEEDED
    if rows:
        write_atomically(path, excel_csv([list(marks.FILE.headings), *rows.values()]))
    else:
        path.unlink(missing_ok=True)
    return len(rows)
