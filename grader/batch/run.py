"""One run of `grade batch`: plan, take in, grade, publish. It can be cut short at any step and run again."""

import functools
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple

from grader.batch import executors, worker
from grader.batch.deciding import Policy, Selection, exercise_grade, select, student_result
from grader.batch.dispatch import Dispatcher, OpenExecutor
from grader.batch.loading import Batch, load_batch, misread_students
from grader.batch.merging import Origin, mark_lateness, merge
from grader.batch.overrides import Decisions, bind, keep_copy, read_decisions
from grader.batch.planning import CourseInUse, Plan, UnclearExercises, choose_course, choose_exercises, plan_run
from grader.batch.publishing import Publisher
from grader.batch.records import Attempt, ExerciseGrade, Student, StudentResult
from grader.batch.store import Store
from grader.batch.survey import Source, describe, open_source, survey
from grader.batch.upload import UploadOptions, entries_of, write_upload
from grader.course.course import in_natural_order
from grader.errors import SandboxUnavailable, UsageError
from grader.report.pages.overview import StudentRow
from grader.result import SandboxKind
from grader.sandbox.choice import plan_sandbox
from grader.storage import fingerprint
from grader.wording import Announce, count

# Takes the number of students to grade, and gives the function to call after each.
Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]
Selections = dict[str, Selection]  # one student's, by exercise


class Request(NamedTuple):
    source: Path
    student: str | None = None  # if the source is one student's work
    course_folder: Path | None = None
    exercise_ids: tuple[str, ...] = ()
    dropped_ids: tuple[str, ...] = ()
    upload: UploadOptions | None = None
    never_lower: bool | None = None  # False asks for held scores to fall in this run
    rebuild: bool = False
    sandbox: SandboxKind | None = None
    jobs: int | None = None
    cluster: str | None = None


class Output(NamedTuple):
    say: Announce = lambda _: None  # what is being graded
    announce: Announce = lambda _: None  # slow steps, such as building the image
    progress: Progress = lambda _: nullcontext(lambda: None)


class Outcome(NamedTuple):
    rows: list[StudentRow]
    notes: list[str]
    graded: int  # answers, in this run
    never_lower: bool
    about_upload: list[str]


def run_batch(request: Request, folder: Path, output: Output) -> Outcome:
    if request.source.is_dir() and folder.resolve().is_relative_to(request.source.resolve()):
        raise UsageError(f"{folder} would be taken for a student. Give --out a folder outside {request.source}.")
    store = Store(folder)
    if not store.is_begun:  # refuse a wrong call before the folder is made
        _course(request, Batch.empty(store))
    with store.locked():
        batch = load_batch(store, request.rebuild)
        course = _course(request, batch)
        output.say(course.description)
        with open_source(request.source, request.student, course.wanted, batch.students) as source:
            found = survey(source.hand_ins, batch.students)
            choice = choose_exercises(batch.term, course, found, request.upload is not None)
            plan = plan_run(batch, course, choice)
            decisions = read_decisions(batch, found.names, plan.max_scores)
            output.say(f"{source.layout}: {found.describe(choice.taken)}.")
            environment = _environment(request, plan, output.announce)
            # Nothing is written before this line, so a refused run changes nothing.
            batch, withdrawn = _take_in(batch, plan, decisions, source, request)
        notes = [course.description, *batch.notes, *plan.notes, *decisions.notes, *withdrawn, *source.notes]
        selections = _selections(batch, plan, decisions)
        dispatcher = Dispatcher(store, request.sandbox or "docker", plan.bundles, environment)
        wanted = [{id: each.submission for id, each in one.items() if each.submission} for one in selections.values()]
        if tasks := dispatcher.outstanding(wanted):
            with output.progress(len(tasks)) as advance:
                dispatcher.run(tasks, _executor(request), advance)

        publisher = Publisher(store, plan.exercises)
        for id in in_natural_order(batch.students):
            student = batch.students[id]
            result = _result(batch, student, plan, selections[id], dispatcher, request.never_lower is False)
            store.save_student(student)
            publisher.add(student, result)
        notes = publisher.finish(batch.term, notes)
        about_upload = []
        if request.upload:
            exercises = list(course.asked or plan.exercises)
            about_upload = write_upload(
                batch, publisher.rows, {id: plan.max_scores[id] for id in exercises}, request.upload
            )
    return Outcome(publisher.rows, notes[1:], dispatcher.graded, batch.term.never_lower, about_upload)


def dry_run(request: Request, folder: Path | None) -> Iterator[str]:
    """Says what a run would take in, and writes nothing."""
    batch = load_batch(Store(folder), request.rebuild) if folder else Batch.empty(Store(Path()))
    course = _course(request, batch)
    yield course.description
    with open_source(request.source, request.student, course.wanted, batch.students) as source:
        found = survey(source.hand_ins, batch.students)
        try:
            taken = choose_exercises(batch.term, course, found, request.upload is not None).taken
            conclusion = f"Would grade {found.describe(taken) or 'nothing'}."
        except UnclearExercises as question:
            taken, conclusion = list(found.workers), str(question)
        yield from (describe(hand_in, taken) for hand_in in source.hand_ins)
    yield from source.notes
    yield f"{source.layout}: {count(len(found.names), 'student')}. {conclusion}"


def _course(request: Request, batch: Batch) -> CourseInUse:
    # One student's file may lie in their own clone of a course, which says nothing about the staff's.
    around = [batch.store.folder, *([] if request.student else [request.source.resolve().parent])]
    return choose_course(batch, request.course_folder, around, request.exercise_ids, request.dropped_ids)


def _executor(request: Request) -> OpenExecutor:
    if request.cluster:
        return functools.partial(executors.cluster_executor, request.cluster)
    return functools.partial(executors.local_executor, request.jobs or executors.default_jobs())


def _environment(request: Request, plan: Plan, announce: Announce) -> worker.Environment:
    sandbox = request.sandbox or "docker"
    try:
        if not request.cluster:
            return worker.environment_of(plan_sandbox(sandbox, list(plan.exercises.values()), announce))
        with _executor(request)() as (executor, _):
            return executor.submit(worker.prepare, sandbox, plan.bundles).result()
    except SandboxUnavailable as error:
        advice = "Students' code runs only in Docker, unless you trust it and add `--sandbox local`."
        raise SandboxUnavailable(f"{error}\n{advice}" if request.sandbox is None else str(error)) from None


def _take_in(
    batch: Batch, plan: Plan, decisions: Decisions, source: Source, request: Request
) -> tuple[Batch, list[str]]:
    """Returns the batch as it is now stored, and a note for each decision that has been withdrawn."""
    store, students, term = batch.store, batch.students, plan.term
    if request.never_lower is not None:
        term.never_lower = request.never_lower
    for exercise in plan.exercises.values():
        store.save_exercise(exercise)
    store.save_term(term)
    keep_copy(store)
    # Staff decided on what they had seen, so their decisions are bound before anything new is added.
    withdrawn = [note for student in students.values() for note in bind(student, decisions.overrides, plan.max_scores)]
    source_id = fingerprint(ascii(request.source.resolve()))[:16]
    origin = Origin(source_id, e_mailed=request.student is not None, edited_in_place=request.source.is_dir())
    for hand_in in source.hand_ins:
        student = students.setdefault(hand_in.student_id, Student(hand_in.student_id, hand_in.name))
        # Work on an exercise that does not count yet is kept, in case it counts later.
        begun = {*hand_in.unread, *(id for id, answer in hand_in.answers.items() if not answer.untouched)}
        merge(student, hand_in, [*plan.taken, *sorted(begun - plan.exercises.keys())], origin, store.save_submission)
        bind(student, decisions.overrides, plan.max_scores)
    if request.upload:
        for student, entry in entries_of(students, request.upload.gradebook):
            mark_lateness(student, entry.late, entry.modified)
    for id, problem in batch.incomplete.items():
        for history in (students[id].entries[exercise] for exercise in plan.exercises):
            history.attempts.append(Attempt(None, review=problem))
    for student in students.values():
        store.save_student(student)
    term.students = {id: student.attempt_count for id, student in students.items()}
    store.save_term(term)
    store.remove_renamed(batch.renamed)
    return batch._replace(term=term), withdrawn


def _selections(batch: Batch, plan: Plan, decisions: Decisions) -> dict[str, Selections]:
    doubts = batch.doubts | misread_students(batch.students)
    selections: dict[str, Selections] = {id: {} for id in batch.students}
    for id, student in batch.students.items():
        for exercise in plan.exercises:
            chosen = select(student.entries[exercise], decisions.overrides.get((id, exercise)))
            if chosen.submission and (lost := batch.store.lost_submission(chosen.submission)):
                advice = f"{lost} is lost or damaged; restore it, or run again with the download that held this work"
                chosen = chosen._replace(submission=None, review=advice if chosen.set_score is None else chosen.review)
            if doubt := doubts.get(id) or decisions.doubts.get((id, exercise)):
                chosen = chosen._replace(review=doubt)
            selections[id][exercise] = chosen
    return selections


def _result(
    batch: Batch, student: Student, plan: Plan, selections: Selections, dispatcher: Dispatcher, allow_lower: bool
) -> StudentResult:
    grades: dict[str, ExerciseGrade] = {}
    for id, selection in selections.items():
        policy = Policy(plan.max_scores[id], batch.term.exercises[id].revision, batch.term.never_lower, allow_lower)
        verdict = dispatcher.outcome(id, selection.submission) if selection.submission else None
        grades[id] = exercise_grade(student.entries[id], selection, verdict, policy, batch.store.verdict)
    return student_result(student, grades, [each.attempt for each in selections.values() if each.attempt])
