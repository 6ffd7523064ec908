"""One run of `grade batch`: plan, take in, grade, publish. It can be cut short at any step and run again."""

import functools
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.batch import executors, worker
from grader.batch.concluding import Conclusion, conclude
from grader.batch.copies import solutions_of
from grader.batch.dispatch import Dispatcher, OpenExecutor
from grader.batch.groups import read_groups
from grader.batch.loading import Batch, load_batch
from grader.batch.merging import Origin, merge
from grader.batch.people import People
from grader.batch.planning import CourseInUse, Plan, UnclearExercises, choose_course, choose_exercises, plan_run
from grader.batch.records import Attempt, History, Student
from grader.batch.roster import updated_roster
from grader.batch.settings import DeadlineOptions, describe_deadline, updated_column, updated_deadline
from grader.batch.staff import Staff
from grader.batch.store import Store
from grader.batch.survey import Source, Survey, describe, open_source, survey
from grader.batch.upload import UploadOptions, refuse_marks_of_no_column, take_lateness
from grader.errors import SandboxUnavailable, UsageError
from grader.result import SandboxKind
from grader.sandbox.choice import plan_sandbox
from grader.storage import fingerprint
from grader.wording import Announce, count

# Takes the number of students to grade, and gives the function to call after each.
Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]


class Request(NamedTuple):
    source: Path
    student: str | None = None  # if the source is one student's work
    course_folder: Path | None = None
    exercise_ids: tuple[str, ...] = ()
    dropped_ids: tuple[str, ...] = ()
    upload: UploadOptions | None = None
    groups: Path | None = None
    deadline: DeadlineOptions = DeadlineOptions()
    never_lower: bool | None = None  # False asks for held scores to fall in this run
    rebuild: bool = False
    sandbox: SandboxKind | None = None
    jobs: int | None = None
    cluster: str | None = None


class Output(NamedTuple):
    say: Announce = lambda _: None  # what is being graded
    announce: Announce = lambda _: None  # slow steps, such as building the image
    progress: Progress = lambda _: nullcontext(lambda: None)


def run_batch(request: Request, folder: Path, output: Output) -> Conclusion:
    if request.source.is_dir() and folder.resolve().is_relative_to(request.source.resolve()):
        raise UsageError(f"{folder} would be taken for a student. Give --out a folder outside {request.source}.")
    store = Store(folder)
    if not store.is_begun:  # refuse a wrong call before the folder is made
        _course(request, _with_settings(Batch.empty(store), request))
    with store.locked():
        batch = _with_settings(load_batch(store, request.rebuild), request)
        course = _course(request, batch)
        settings = _settings(batch, course)
        for line in settings:
            output.say(line)
        with _open(request, batch, course) as source:
            found = survey(source.hand_ins, batch.students)
            choice = choose_exercises(batch.term, course, found, request.upload is not None)
            plan = plan_run(batch, course, choice)
            staff = _staff(request, batch, course, plan, source, found)
            output.say(f"{source.layout}: {found.describe(choice.taken)}.")
            environment = _environment(request, plan, output.announce)
            # Nothing is written before this line, so a refused run changes nothing.
            batch = _take_in(batch, plan, staff, source, request)
        selections = staff.selections()
        dispatcher = Dispatcher(store, request.sandbox or "docker", plan.bundles, environment)
        wanted = [{id: each.submission for id, each in one.items() if each.submission} for one in selections.values()]
        if tasks := dispatcher.outstanding(wanted):
            with output.progress(len(tasks)) as advance:
                dispatcher.run(tasks, _executor(request), advance)
        notes = [*settings, *batch.notes, *plan.notes, *staff.notes, *source.notes]
        allow_lower = request.never_lower is False
        conclusion = conclude(batch, plan, staff, selections, dispatcher, request.upload, allow_lower, notes)
    return conclusion._replace(notes=conclusion.notes[len(settings) :])


def dry_run(request: Request, folder: Path | None) -> Iterator[str]:
    """Says what a run would take in, and writes nothing."""
    batch = load_batch(Store(folder), request.rebuild) if folder else Batch.empty(Store(Path()))
    batch = _with_settings(batch, request)
    course = _course(request, batch)
    yield from _settings(batch, course)
    with _open(request, batch, course) as source:
        found = survey(source.hand_ins, batch.students)
        try:
            taken = choose_exercises(batch.term, course, found, request.upload is not None).taken
            conclusion = f"Would grade {found.describe(taken) or 'nothing'}."
        except UnclearExercises as question:
            taken, conclusion = list(found.workers), str(question)
        yield from (describe(hand_in, taken) for hand_in in source.hand_ins)
    people = People(batch.term, batch.students, found.students)
    for group in people.groups.values():
        yield f"Group {group.name}: {', '.join(people.persons[id].name for id in group.members)}"
    yield from (*people.notes, *source.notes)
    yield f"{source.layout}: {count(len(found.students), 'student')}. {conclusion}"


def _with_settings(batch: Batch, request: Request) -> Batch:
    term = batch.term
    return batch._replace(
        term=replace(
            term,
            deadline=updated_deadline(term.deadline, request.deadline),
            groups=read_groups(request.groups) if request.groups else term.groups,
            roster=updated_roster(term.roster, request.upload.gradebook) if request.upload else term.roster,
            never_lower=term.never_lower if request.never_lower is None else request.never_lower,
        )
    )


def _settings(batch: Batch, course: CourseInUse) -> list[str]:
    return [course.description, *([describe_deadline(batch.term.deadline)] if batch.term.deadline else [])]


def _open(request: Request, batch: Batch, course: CourseInUse) -> AbstractContextManager[Source]:
    known = {id: student for id, student in batch.students.items() if not student.is_only_a_member}
    if request.student is not None:  # it may name a group, or a member who has handed in nothing
        people = People(batch.term, batch.students, {})
        known |= {id: Student(id, person.name, person.aliases) for id, person in people.persons.items()}
    return open_source(request.source, request.student, course.wanted, known, batch.term.roster)


def _staff(request: Request, batch: Batch, course: CourseInUse, plan: Plan, source: Source, found: Survey) -> Staff:
    term = plan.term
    if source.layout in ("Canvas", "Moodle"):
        term.lms = source.layout
    if term.deadline and not found.has_times and term.lms != "Moodle" and (term.lms or request.student is None):
        if request.deadline.late_penalty:
            advice = "Canvas can deduct it itself, under Late Policies in its gradebook. Or use" if term.lms else "Use"
            raise UsageError(f"This download has no times, so --late-penalty cannot be worked out. {advice} marks.csv.")
        plan.notes.append("This download has no times, so only what the LMS marks as late is counted as late.")
    staff = Staff(batch, plan, found.students)
    if request.upload:
        term.column = updated_column(term.column, request.upload.gradebook, course.asked, plan.exercises)
        if term.column.exercises:
            refuse_marks_of_no_column(staff.marks, term.column.exercises)
    return staff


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


def _take_in(batch: Batch, plan: Plan, staff: Staff, source: Source, request: Request) -> Batch:
    """Returns the batch as it is now stored."""
    store, students, term, people = batch.store, batch.students, plan.term, staff.people
    solutions = {id: solutions_of(exercise) for id, exercise in plan.exercises.items()}
    for id, exercise in plan.exercises.items():
        store.save_exercise(exercise)
        if solutions[id]:
            term.exercises[id].solutions = {name: store.save_submission(each) for name, each in solutions[id].items()}
    store.save_term(term)
    staff.keep_copies()
    # Staff decided on what they had seen, so their decisions are bound before anything new is added.
    seen = {id for id in people.persons if any(record in students for record in people.records_of(id))}
    staff.bind(sorted(seen))
    for id in seen:
        if people.persons[id].group:  # their work is in another record, which must not be stored ahead of theirs
            store.save_student(students[id])
    source_id = fingerprint(ascii(request.source.resolve()))[:16]
    origin = Origin(source_id, e_mailed=request.student is not None, edited_in_place=request.source.is_dir())
    for hand_in in source.hand_ins:
        student = students.setdefault(hand_in.student_id, Student(hand_in.student_id, hand_in.name))
        student.from_groups = False
        # Work on an exercise that does not count yet is kept, in case it counts later.
        begun = {*hand_in.unread, *(id for id, answer in hand_in.answers.items() if not answer.untouched)}
        merge(student, hand_in, [*plan.taken, *sorted(begun - plan.exercises.keys())], origin, store.save_submission)
    staff.bind(sorted(people.persons.keys() - seen))
    if request.upload:
        take_lateness(students, people, request.upload.gradebook)
    for id, problem in batch.incomplete.items():
        for name in plan.exercises:
            students[id].entries.setdefault(name, History()).attempts.append(Attempt(None, review=problem))
    for student in students.values():
        store.save_student(student)
    term.students = {id: student.attempt_count for id, student in students.items()}
    store.save_term(term)
    store.remove_renamed(batch.renamed)
    return batch._replace(term=term)
