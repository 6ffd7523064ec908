"""Hand-ins that are the same as each other, or as a solution, but for spacing, comments and names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from grader.batch.normal_form import normal_form
from grader.batch.store import Store
from grader.course.exercise import Exercise
from grader.intake import stub_versions
from grader.report.pages.overview import Copies
from grader.storage import fingerprint
from grader.submission.files import Submission
from grader.submission.project import Project, project_of, stub_submission
from grader.submission.reading import read_solution, solution_paths

MAX_BYTES = 100_000  # a larger file is compared as it is


class HandedIn(NamedTuple):
    submission: str
    students: list[str]  # a group's work is one hand-in


class _Form(NamedTuple):
    digest: str
    statements: int


def solutions_of(exercise: Exercise) -> dict[str, Submission]:
    """By file name. There are none beside a batch folder's copy of an exercise."""
    folder = exercise.folder.parents[1] / "solutions" / exercise.id
    return {
        path.name: read_solution(path, exercise)
        for kind in ("right", "wrong")
        for path in solution_paths(folder, kind, exercise)
    }


def find_copies(
    store: Store,
    exercise: Exercise,
    hand_ins: list[HandedIn],
    solutions: Mapping[str, str],
    stubs: Mapping[str, list[bytes]],
) -> Iterator[Copies]:
    """Each submission is read once and only its hash is kept, so the work is linear."""
    kept = {name: digest for name, digest in solutions.items() if not store.lost_submission(digest)}
    digests = {*kept.values(), *(each.submission for each in hand_ins)}
    versions = stub_versions(exercise, stubs)
    project = project_of(exercise, versions)
    forms = {digest: _form(store.submission(digest), exercise, project) for digest in digests}
    known = {forms[digest]: name for name, digest in sorted(kept.items(), reverse=True)}
    stub = stub_submission(exercise)
    unchanged = {_form(replace(stub, source=each), exercise, project) for each in (stub.source, *versions[stub.name])}
    by_form: dict[_Form, list[HandedIn]] = defaultdict(list)
    for each in hand_ins:
        if (form := forms[each.submission]) not in unchanged and form.statements:
            by_form[form].append(each)
    compared = sum(map(len, by_form.values()))
    for form, same in by_form.items():
        if len(same) > 1 or form in known:
            identical = len(same) > 1 and len({each.submission for each in same}) == 1
            students = [each.students for each in same]
            yield Copies(exercise.id, students, compared, form.statements, known.get(form, ""), identical)


def _form(submission: Submission, exercise: Exercise, project: Project | None) -> _Form:
    """Only code is compared, and of a project only its own."""
    if project and project.is_untouched(submission):
        return _Form("", 0)
    names = project.parts_of(submission) if project else submission.helpers.keys() - exercise.provided_files.keys()
    helpers = (source for name, source in submission.code.items() if name in names and name != submission.name)
    main, *others = map(_form_of_file, (submission.source, *helpers))
    return _Form(fingerprint([main, sorted(others)]), sum(each.statements for each in (main, *others)))


def _form_of_file(source: bytes) -> _Form:
    if len(source) > MAX_BYTES:
        return _Form(fingerprint(source), len(source.splitlines()))
    form = normal_form(source)
    return _Form(fingerprint(form), sum(token[0] == "\n" for token in form))
