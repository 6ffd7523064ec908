"""Wording that all reports share, and making a student's text harmless."""

import unicodedata

from grader.course.manifest import SECRET_FINDING
from grader.kinds import Kind
from grader.points import sum_points
from grader.result import CheckResult, Finding, Measurement, Result, Row
from grader.wording import count

_BOUNDS = {"<": "under", "<=": "at most", "==": "allowed", ">=": "at least", ">": "over"}
_URGENCY: dict[str, int] = {kind: rank for rank, kind in enumerate([*Kind, SECRET_FINDING])}
MEANINGS = {"done": "work", "failed": "work that failed", "unfinished": "never finished", "blocked": "loop blocked"}
MAX_WIDTH = 100  # of text in a terminal
MANY_CHECKS = 15
FAILURES_LISTED = 8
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


def outcome_of(check: CheckResult) -> str:
    """What was measured, unless the check failed for another reason."""
    if check.findings and all(each.passed for each in check.measurements):
        return check.findings[0].kind
    return measured_in(check)


def comparison(finding: Finding) -> list[tuple[str, str]]:
    """The scenario, and what came back beside what was expected."""
    parts = {"Scenario": finding.scenario, "Got": finding.actual, "Expected": finding.expected}
    # Spaces stay as they are, since two values may differ in nothing else.
    return [(name, harmless(text).replace("\n", " ")) for name, text in parts.items() if text]


def excerpt(output: str, max_lines: int) -> tuple[list[str], str]:
    """The first lines, or the last of a traceback, and which they are if they are not all."""
    lines = harmless(output).strip("\n").split("\n")
    if len(lines) <= max_lines:
        return lines, ""
    end = "last" if "Traceback" in output else "first"
    return lines[-max_lines:] if end == "last" else lines[:max_lines], f"the {end} {max_lines} lines"


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def checks_to_list(result: Result) -> tuple[list[CheckResult], list[str]]:
    """All the checks, or of many only the first that failed, with sentences that count the rest."""
    if len(result.checks) <= MANY_CHECKS:
        return result.checks, []
    failed = [check for check in result.checks if not check.passed]
    passed = [check for check in result.checks if check.passed]
    # One check for each mistake comes first, so that one mistake cannot hide the others.
    chosen = list(dict.fromkeys(check.id for check in [*(check for check, _ in distinct_failures(result)), *failed]))
    listed = [check for check in failed if check.id in chosen[:FAILURES_LISTED]]
    counts = []
    if rest := [check for check in failed if check not in listed]:
        counts.append(f"{count(len(rest), 'more check')} failed: {_points_of(rest)}.")
    if passed:
        counts.append(f"{count(len(passed), 'check')} passed: {_points_of(passed)}.")
    return listed, counts


def _points_of(checks: list[CheckResult]) -> str:
    earned, possible = sum_points(each.points for each in checks), sum_points(each.max_points for each in checks)
    return f"{earned}/{possible} points"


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
