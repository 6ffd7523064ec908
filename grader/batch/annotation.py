"""A student's code with its scores, findings and staff comments written in as comments."""

import textwrap
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from grader.batch.records import ExerciseGrade, StaffMark, StudentResult
from grader.batch.tokens import statements, text_of
from grader.kinds import heading_of
from grader.report.plain import WIDTH, explanation
from grader.report.text import GATED, distinct_failures, harmless, measured_in, one_line, title_of
from grader.submission.files import Submission
from grader.wording import count

PREFIX = "#>"


def heading(result: StudentResult, for_group: bool) -> list[str]:
    """`for_group` leaves out all that can differ between the members of a group."""
    # Python reads an encoding from a comment in the first two lines, so those hold nobody's text.
    lines = [f"FEEDBACK. Lines that begin with {PREFIX} were added. Line numbers are those of your own file.", ""]
    if for_group:
        lines.append("This goes to the whole group. Your own score is in the gradebook.")
    else:
        lines.append(f"Total: {result.total:g} / {result.max_total:g}")
    return [*lines, *(text for mark in _shown(result.marks, for_group) for text in _mark(mark, for_group))]


def report(id: str, title: str, grade: ExerciseGrade, for_group: bool, inline: set[str]) -> list[str]:
    """All about one exercise, except what is written beside the lines of the files in `inline`."""
    lines = ["", f"{id}, {title}" + ("" if for_group else f": {grade.total:g} / {grade.max_total:g}")]
    if grade.verdict:
        result = grade.verdict.result
        lines.append(f"Checks: {result.score:g} / {result.max_score:g}")
        for check in result.checks:
            outcome = f"{'passed' if check.passed else 'FAILED'}  {check.points:g}/{check.max_points:g}"
            lines.append(f"  {outcome}  {one_line(title_of(check))}  {one_line(measured_in(check))}")
        lines += [GATED] if result.gated else []
        lines += [text for note in result.notes for text in _wrapped(note)]
    elif grade.status == "missing":
        lines.append("Nothing was handed in for this exercise.")
    by_the_checks = grade.verdict and grade.verdict.result.score == grade.score
    if not for_group and grade.status != "missing" and not by_the_checks:
        why = "This score was given earlier, and it stays" if grade.held else "Staff decided the score for the checks"
        lines.append(f"{why}: {grade.score:g} / {grade.max_score:g}")
    if grade.days_late and not for_group:
        lines.append(f"{count(grade.days_late, 'day')} late" + (f": {-grade.penalty:g}" if grade.penalty else ""))
    for file, line, texts in _remarks(grade, for_group):
        lines += ["", f"{texts[0]} See that line."] if line and file in inline else ["", *texts]
    return lines


def annotated(submission: Submission, file: str, grade: ExerciseGrade, for_group: bool) -> str:
    """A remark follows the whole statement, so that it never lands in a string and the file still runs as it did."""
    code = text_of(submission.files[file]).removesuffix("\n").split("\n")
    ends = [min(each.last_line, len(code)) for each in statements("\n".join(code))] + [len(code)]
    below: dict[int, list[str]] = defaultdict(list)
    for own_file, line, texts in _remarks(grade, for_group):
        if line and own_file == file:
            below[ends[bisect_left(ends, min(line, len(code)))]] += texts
    return "".join(f"{text}\n{as_comments(below.get(number, []))}" for number, text in enumerate(code, 1))


def as_comments(lines: list[str]) -> str:
    return "".join(f"{PREFIX} {part}".rstrip() + "\n" for line in lines for part in harmless(line).split("\n"))


def _remarks(grade: ExerciseGrade, for_group: bool) -> Iterator[tuple[str, int | None, list[str]]]:
    """Each with its file and line. The first of its texts is a heading."""
    for number, (check, finding) in enumerate(distinct_failures(grade.verdict.result) if grade.verdict else [], 1):
        place = f" ({finding.file}, line {finding.line})" if finding.line else ""
        title = f"Mistake {number}{place}: {heading_of(finding.kind)}."
        yield finding.file, finding.line, [title, explanation(check, finding)]
    for mark in _shown(grade.marks, for_group):
        yield mark.file, mark.line, _mark(mark, for_group)


def _shown(marks: list[StaffMark], for_group: bool) -> list[StaffMark]:
    return [mark for mark in marks if mark.for_group and mark.comment] if for_group else marks


def _mark(mark: StaffMark, for_group: bool) -> list[str]:
    points = ""
    if mark.points is not None and not for_group:
        points = f"{mark.points:+g}" if mark.max_points is None else f"{mark.points:g} / {mark.max_points:g}"
    place = f" ({mark.file}, line {mark.line})" if mark.line else ""
    about = ", ".join(filter(None, [mark.item, points]))
    return [f"From staff{place}{': ' if about else ''}{about}.", *_wrapped(mark.comment)]


def _wrapped(text: str) -> list[str]:
    return [part for line in text.splitlines() for part in textwrap.wrap(line, WIDTH, break_long_words=False) or [""]]
