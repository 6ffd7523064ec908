"""Wording that all reports share, and making a student's text harmless."""

import unicodedata

from grader.course.manifest import SECRET_FINDING
from grader.kinds import Kind
from grader.result import CheckResult, Finding, Measurement, Result, Row

_BOUNDS = {"<": "under", "<=": "at most", "==": "allowed", ">=": "at least", ">": "over"}
_URGENCY: dict[str, int] = {kind: rank for rank, kind in enumerate([*Kind, SECRET_FINDING])}
MEANINGS = {"done": "work", "failed": "work that failed", "unfinished": "never finished", "blocked": "loop blocked"}
MAX_WIDTH = 100  # of text in a terminal
GATED = "Points count only once a check marked as the aim passes."


def after_hand_in(result: Result) -> str:
    """Empty unless this edition of the course lacks secret checks."""
    points = result.points_after_hand_in
    more = "1 more point is" if points == 1 else f"{points} more points are"
    return f"{more} graded after hand-in, by secret checks." if points else ""


def title_of(check: CheckResult) -> str:
    return f"{check.title} (aim)" if check.aim else check.title


def why_no_points(check: CheckResult) -> str:
    """Empty unless the check passed and earned nothing."""
    return GATED if check.passed and check.points < check.max_points else ""


def harmless(text: str) -> str:
    """Control and direction characters become visible escapes. Line breaks stay."""
    if text.isprintable():
        return text
    return "".join(
        ascii(char)[1:-1] if char != "\n" and unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp") else char
        for char in text.replace("\r\n", "\n").expandtabs(4)
    )


def one_line(text: str) -> str:
    return harmless(" ".join(text.split()))


def measured(measurement: Measurement) -> str:
    """Such as "8.00 s (under 2.3 s)"."""
    value, relation, bound = measurement.value, _BOUNDS[measurement.relation], round(measurement.bound, 3)
    if not measurement.unit:
        return f"{measurement.name} {value:g} ({relation} {bound:g})"
    digits = 3 if not measurement.passed and abs(value - bound) < 0.01 else 2
    return f"{value:.{digits}f} s ({relation} {bound:g} s)"


def measured_in(check: CheckResult) -> str:
    """The measurement that failed, or else the distinct ones that were made."""
    shown = [each for each in check.measurements if not each.passed] or check.measurements
    return ", ".join(dict.fromkeys(map(measured, shown)))


def comparison(finding: Finding) -> list[tuple[str, str]]:
    """The scenario, and what came back beside what was expected."""
    parts = {"Scenario": finding.scenario, "Got": finding.actual, "Expected": finding.expected}
    return [(name, one_line(text)) for name, text in parts.items() if text]


def holds_evidence(row: Row) -> bool:
    return row.evidence or any(span.state == "blocked" for span in row.spans)


def mistake_key(finding: Finding) -> tuple[str, str, int | None]:
    """Equal for the findings that one mistake gives in several checks."""
    return finding.kind, finding.file, finding.line


def distinct_failures(result: Result) -> list[tuple[CheckResult, Finding]]:
    """One failed check for each mistake, the most basic mistake first."""
    first: dict[tuple[object, ...], tuple[CheckResult, Finding]] = {}
    for check in result.checks:
        for finding in check.findings:
            first.setdefault(mistake_key(finding), (check, finding))
    # An exercise's own kinds come after the crashes, and before the wrong results.
    return sorted(first.values(), key=lambda failure: _URGENCY.get(failure[1].kind, _URGENCY[Kind.NEVER_AWAITED]))
