"""The files for Canvas's Re-Upload Submissions.

Canvas gives a returned file the name of the attachment that it answers, so it has to be of that kind: code for code,
and an archive for an archive. In a group assignment it shows the file to every member.
"""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
from collections.abc import Iterator, Mapping
from posixpath import basename
from typing import NamedTuple

from grader.batch.annotation import annotated, as_comments, heading, report
from grader.batch.loading import Batch
from grader.batch.people import People
from grader.batch.records import Status, Student, StudentResult
from grader.batch.store import FEEDBACK, Store, read_stored
from grader.file_names import is_archive, is_zip
from grader.intake.names import importable, is_python
from grader.submission.files import Submission

_BY_HAND = f"so send the page from {FEEDBACK}/ yourself"
_NO_ATTACHMENT = f"no .py file or archive of theirs is known in Canvas, {_BY_HAND}"


class FeedbackFiles(NamedTuple):
    """Files for some students, or why there are none."""

    students: list[str]
    files: dict[str, bytes]  # by name in the zip
    problem: str = ""


def canvas_files(
    batch: Batch, people: People, statuses: Mapping[str, Status], titles: Mapping[str, str]
) -> Iterator[FeedbackFiles]:
    for audience in _audiences(batch, people):
        if not (graded := [id for id in audience if statuses[id] == "graded"]):
            continue
        if len(graded) < len(audience):
            yield FeedbackFiles(graded, {}, "left out until the whole group's scores are final")
            continue
        results = [read_stored(batch.store.result_file(id), StudentResult) for id in audience]
        if any(_work(each) != _work(results[0]) for each in results):
            yield FeedbackFiles(audience, {}, f"the group's members are graded on different files, {_BY_HAND}")
            continue
        shared = len(audience) > 1 or bool(results[0].group)
        for_group = shared and any(_has_own_marks(each) or _scores(each) != _scores(results[0]) for each in results)
        feedback = _Feedback(batch.store, results[0], titles, for_group)
        answered: set[str] = set()
        unreached = dict.fromkeys(audience)
        for student in (batch.students[id] for id in audience):
            if answered.isdisjoint(student.attachments) and (files := feedback.files_for(student)):
                answered.update(student.attachments)
                reached = _reached(batch, people, student, audience)
                unreached = {id: None for id in unreached if id not in reached}
                yield FeedbackFiles(reached, files)
        if unreached:
            yield FeedbackFiles(list(unreached), {}, _NO_ATTACHMENT)
        if for_group and (own := [each.student_id for each in results if _has_own_marks(each)]):
            yield FeedbackFiles(own, {}, f"Canvas would show their own marks to the group, {_BY_HAND}")


def _audiences(batch: Batch, people: People) -> list[list[str]]:
    """Who may see the same file. Members who are graded one by one have their own rows, but share attachments."""
    audience_of = {id: [id] for id in people.persons}
    first_with: dict[tuple[str, str], str] = {}
    for id, person in people.persons.items():
        keys = [("attachment", each) for each in batch.students[id].attachments]
        for key in [*keys, *([("group", person.group)] if person.group else [])]:
            one, other = audience_of[first_with.setdefault(key, id)], audience_of[id]
            if one is not other:
                one += other
                audience_of |= dict.fromkeys(other, one)
    return [sorted(audience) for id, audience in audience_of.items() if audience[0] == id]


def _reached(batch: Batch, people: People, sender: Student, audience: list[str]) -> list[str]:
    """Canvas knows a group only if the download shows that it does."""
    group = people.groups.get(people.persons[sender.id].group)
    members = group.members if group and sender.id in group.named_after else []
    return [id for id in audience if id in members or sender.attachments.keys() & batch.students[id].attachments]


def _work(result: StudentResult) -> list[str | None]:
    return [grade.verdict.submission_hash if grade.verdict else None for grade in result.exercises.values()]


def _scores(result: StudentResult) -> list[object]:
    return [(grade.score, grade.total, grade.days_late) for grade in result.exercises.values()]


def _has_own_marks(result: StudentResult) -> bool:
    return not all(mark.for_group for mark in result.all_marks)


class _Feedback:
    def __init__(self, store: Store, result: StudentResult, titles: Mapping[str, str], for_group: bool) -> None:
        self._result, self._titles, self._for_group = result, titles, for_group
        verdicts = {id: grade.verdict for id, grade in result.exercises.items() if grade.verdict}
        self._submissions: dict[str, Submission] = {
            id: store.submission(v.submission_hash) for id, v in verdicts.items()
        }

    def files_for(self, student: Student) -> dict[str, bytes]:
        """By name in the zip. It is empty if no attachment can carry the feedback."""
        code = {id: name for id, name in student.attachments.items() if is_python(name)}
        archives = {id: name for id, name in student.attachments.items() if is_archive(name)}
        places = self._places(student, code)
        if archives and (not code or {exercise for exercise, _ in places.values()} != {*self._submissions}):
            attachment, name = min(archives.items())
            files = [(id, file) for id, submission in self._submissions.items() for file in submission.code]
            texts = self._texts({f"{id}/{file}": (id, file) for id, file in files}) or {"feedback.txt": self._alone()}
            return {_name(student, attachment, name): _packed(name, texts)}
        if code and not places and self._submissions:  # the graded work is an earlier or an e-mailed file
            exercise, submission = next(iter(self._submissions.items()))
            places = {min(code): (exercise, submission.name)}
        texts = self._texts(places) or {id: self._alone() for id in sorted(code)[:1]}
        return {_name(student, attachment, code[attachment]): text for attachment, text in texts.items()}

    def _places(self, student: Student, code: Mapping[str, str]) -> dict[str, tuple[str, str]]:
        """By attachment, the exercise and the file that it was graded as. Answers come before helpers."""
        places: dict[str, tuple[str, str]] = {}
        for id, submission in self._submissions.items():
            attempts = student.entries[id].attempts if id in student.entries else []
            paths = {path for each in attempts for path, one in each.candidates.items() if one == submission.digest}
            fits = (a for a, name in code.items() if name in paths or importable(name) == basename(submission.name))
            if attachment := next((each for each in fits if each not in places), None):
                places[attachment] = id, submission.name
        for id, submission in self._submissions.items():
            for attachment, name in code.items():
                files = submission.files_called(importable(name))
                if len(files) == 1 and files != [submission.name] and (id, submission.name) in places.values():
                    places.setdefault(attachment, (id, files[0]))
        return places

    def _texts(self, places: Mapping[str, tuple[str, str]]) -> dict[str, bytes]:
        """Each answer begins with its report. The first also has the reports on exercises that have no file here."""
        fileless = [id for id in self._result.exercises if all(id != exercise for exercise, _ in places.values())]
        texts = {}
        for key, (id, file) in places.items():
            submission, lines = self._submissions[id], heading(self._result, self._for_group)
            if file == submission.name:
                inline = {name for exercise, name in places.values() if exercise == id}
                lines += [
                    line for each in (id, *fileless) for line in self._report(each, inline if each == id else set())
                ]
                fileless = []
            lines += ["", f"This is {file} as it was graded.", ""]
            code = annotated(submission, file, self._result.exercises[id], self._for_group)
            texts[key] = (as_comments(lines) + code).encode(errors="replace")
        return texts

    def _alone(self) -> bytes:
        """For a score that staff set without any code being graded."""
        reports = (line for id in self._result.exercises for line in self._report(id, set()))
        return as_comments([*heading(self._result, self._for_group), *reports]).encode(errors="replace")

    def _report(self, id: str, inline: set[str]) -> list[str]:
        return report(id, self._titles[id], self._result.exercises[id], self._for_group, inline)


def _name(student: Student, attachment: str, own_name: str) -> str:
    """Nothing that a student chose goes into it.

    Canvas takes the first two numbers for the ids, strips a leading group's name, which never has a hyphen, and ignores
    a file whose last part begins with `link`.
    """
    who = f"feedback-for_{id}" if (id := student.aliases.get("canvas_id")) else student.id  # else it is anon_ID
    ending = re.search(r"(\.tar)?\.\w+\Z", own_name.lower())
    return f"{who}_{attachment}_feedback{ending[0] if ending else ''}"


def _packed(name: str, files: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    if is_zip(name):
        with zipfile.ZipFile(packed, "w") as archive:
            for path, content in files.items():
                archive.writestr(zipfile.ZipInfo(f"feedback/{path}"), content, zipfile.ZIP_DEFLATED)
        return packed.getvalue()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for path, content in files.items():
            member = tarfile.TarInfo(f"feedback/{path}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    ending = name.lower().rpartition(".")[2]
    if "gz" in ending:
        return gzip.compress(packed.getvalue(), mtime=0)
    compress = bz2.compress if "bz" in ending else lzma.compress if "xz" in ending else bytes
    return compress(packed.getvalue())
