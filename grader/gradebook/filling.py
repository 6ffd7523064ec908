"""Deciding who gets which score, and writing the file to import.

A student without a score has no row, because some importers take a blank cell to erase the grade.
"""

import html
import math
import re
from collections.abc import Sequence

from grader.gradebook.formats import COMMENTS, FORMATS
from grader.gradebook.matching import Matching, match_students
from grader.gradebook.records import Entry, Gradebook, ImportFile, LeftOut, Reason, StudentGrade
from grader.spreadsheet import csv_text

_SUMMARY_START, _SUMMARY_END = "Autograder:", "Details are in feedback.html."
_EARLIER_SUMMARY = re.compile(rf"{_SUMMARY_START}.{{0,5000}}?{re.escape(_SUMMARY_END)}", re.DOTALL)


def fill_gradebook(
    gradebook: Gradebook, grades: Sequence[StudentGrade], *, overwrite: bool, zero_missing: bool
) -> ImportFile:
    matching = match_students(gradebook.entries, grades)
    left_out = list(matching.unpaired)
    scores: list[tuple[Entry, str, str]] = []
    matched_by_name, capped = [], []
    ceiling = math.inf if FORMATS[gradebook.lms].takes_bonus else gradebook.maximum
    for position, entry in enumerate(gradebook.entries):
        pair = matching.pairs.get(position)
        score: str | LeftOut
        if entry.excused:
            score = LeftOut(entry.label, Reason.EXCUSED, f"the gradebook says {entry.score}")
        elif entry.locked:
            score = LeftOut(entry.label, Reason.LOCKED, entry.locked)
        elif pair and (pair.grade.handed_in or pair.grade.fraction):
            score = _earned_score(entry, pair.grade, gradebook.maximum, ceiling, overwrite)
        else:
            score = _zero(entry, position, matching, zero_missing)
        if isinstance(score, LeftOut):
            left_out.append(score)
            continue
        scores.append((entry, score, pair.grade.summary if pair else ""))
        if pair and round((pair.grade.fraction or 0) * gradebook.maximum, 6) > ceiling:
            capped.append(entry.label)
        if pair and pair.by_name:
            matched_by_name.append(entry.label)
    return ImportFile(_render(gradebook, scores), len(scores), left_out, matched_by_name, capped)


def _earned_score(entry: Entry, grade: StudentGrade, maximum: float, ceiling: float, overwrite: bool) -> str | LeftOut:
    if grade.fraction is None:
        return LeftOut(entry.label, Reason.UNRESOLVED, "needs review, or the grader failed")
    if not 0 <= round(grade.fraction, 9) < math.inf:
        return LeftOut(entry.label, Reason.UNRESOLVED, f"{grade.fraction:.0%} is outside the column's range")
    # Rounding must not pass the maximum: Moodle skips such a grade without a word.
    points = min(round(abs(grade.fraction) * maximum, 2), ceiling if round(grade.fraction, 9) > 1 else maximum)
    score = f"{points:.5f}".rstrip("0").removesuffix(".")
    if entry.score and not overwrite:
        return LeftOut(entry.label, Reason.ALREADY_SCORED, f"has {entry.score}; --overwrite makes it {score}")
    return score


def _zero(entry: Entry, position: int, matching: Matching, zero_missing: bool) -> str | LeftOut:
    if position in matching.contested:
        return LeftOut(entry.label, Reason.AMBIGUOUS, f"may be the hand-in {matching.contested[position]}")
    # Even with --overwrite: the score is for work that reached the staff some other way.
    if entry.score:
        return LeftOut(entry.label, Reason.ALREADY_SCORED, f"has {entry.score} and no hand-in here")
    no_zero_reason = entry.no_zero_reason or (
        matching.unplaced and f"the hand-in {matching.unplaced} may be this student's"
    )
    if not zero_missing:
        reason = Reason.HANDED_IN_NOTHING if position in matching.pairs else Reason.NOT_IN_DOWNLOAD
        return LeftOut(entry.label, reason, no_zero_reason or "--zero-missing gives a zero")
    return LeftOut(entry.label, Reason.ZERO_WITHHELD, no_zero_reason) if no_zero_reason else "0"


def _render(gradebook: Gradebook, scores: list[tuple[Entry, str, str]]) -> bytes:
    form = FORMATS[gradebook.lms]
    with_comments = any(summary and entry.comment is not None for entry, _, summary in scores)
    rows = [[*gradebook.entries[0].identity, *([COMMENTS] if with_comments else []), gradebook.column]]
    for entry, score, summary in scores:
        comments = [_comment(entry.comment or "", summary)] if with_comments else []
        rows.append([*entry.identity.values(), *comments, score])
    if form.line_end:
        heading, cell = form.line_end
        rows = [[*rows[0], heading], *([*row, cell] for row in rows[1:])]
    return csv_text(rows, quote_all=form.quote_all).encode(form.encoding)


def _comment(exported: str, summary: str) -> str:
    """Moodle replaces the whole comment and shows it as HTML. What staff wrote there goes back as it came."""
    if not summary:
        return exported
    by_staff = _EARLIER_SUMMARY.sub("", exported).strip()
    return f"{_SUMMARY_START} {html.escape(summary, quote=False)} {_SUMMARY_END} {by_staff}".strip()
