"""Hand-ins that are the same as each other, or as a solution, but for spacing, comments and names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from grader.batch.normal_form import normal_form
from grader.batch.store import Store
from grader.course.exercise import Exercise
from grader.report.pages.overview import Copies
from grader.storage import fingerprint
from grader.submission.files import Submission, read_submission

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
        path.name: read_submission(path) for kind in ("right", "wrong") for path in sorted(folder.glob(f"{kind}-*.py"))
    }


def find_copies(
    store: Store, exercise: Exercise, hand_ins: list[HandedIn], solutions: Mapping[str, str], stubs: list[bytes]
) -> Iterator[Copies]:
    """Each submission is read once and only its hash is kept, so the work is linear."""
    kept = {name: digest for name, digest in solutions.items() if not store.lost_submission(digest)}
    digests = {*kept.values(), *(each.submission for each in hand_ins)}
    forms = {digest: _form(store.submission(digest), exercise) for digest in digests}
    known = {forms[digest]: name for name, digest in sorted(kept.items(), reverse=True)}
    unchanged = {_form(Submission(exercise.manifest.file, stub), exercise) for stub in stubs}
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


def _form(submission: Submission, exercise: Exercise) -> _Form:
    helpers = (source for name, source in submission.helpers.items() if name not in exercise.manifest.provides)
    main, *others = map(_form_of_file, (submission.source, *helpers))
    return _Form(fingerprint([main, sorted(others)]), sum(each.statements for each in (main, *others)))


def _form_of_file(source: bytes) -> _Form:
    if len(source) > MAX_BYTES:
        return _Form(fingerprint(source), len(source.splitlines()))
    form = normal_form(source)
    return _Form(fingerprint(form), sum(token[0] == "\n" for token in form))
