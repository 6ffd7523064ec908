"""The page that one student gets."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from grader.kinds import heading_of
from grader.report.pages.listing import Listing, listings
from grader.report.pages.plot import Plot, plot
from grader.report.pages.rendering import render
from grader.report.story import effect_of, thread_names
from grader.report.text import GATED, after_hand_in, comparison, distinct_failures, measured_in, mistake_key
from grader.result import CheckResult, Finding, Result
from grader.submission.files import Submission

MAX_PRINTED = 4000  # characters for each check


class Section(Struct, frozen=True):
    exercise: str
    title: str
    max_score: int
    score: float | None  # what counts, which staff may have changed; None when there is no score yet
    result: Result | None
    submission: Submission | None
    remark: str = ""


class _Mistake(NamedTuple):
    name: str
    finding: Finding
    check: CheckResult
    plot: Plot | None


class _Printed(NamedTuple):
    checks: list[str]
    text: str
    left_out: int


class _Details(NamedTuple):
    checks: list[tuple[CheckResult, str, list[int]]]  # with what was measured, and the numbers of its mistakes
    mistakes: list[_Mistake]
    listings: list[Listing]
    shown_lines: dict[tuple[str, int], int]  # the number of the listing that holds each marked line
    printed: list[_Printed]


def feedback_page(student: str, sections: Sequence[Section]) -> str:
    scores = [section.score for section in sections if section.score is not None]
    return render(
        "feedback",
        student=student,
        sections=[(section, _details(section)) for section in sections],
        total=sum(scores) if len(scores) == len(sections) else None,
        max_total=sum(section.max_score for section in sections),
        comparison=comparison,
        effect_of=effect_of,
        thread_names=thread_names,
        gated=GATED,
        after_hand_in=after_hand_in,
    )


def _details(section: Section) -> _Details:
    checks = section.result.checks if section.result else []
    failures = distinct_failures(section.result) if section.result else []
    findings = [finding for _, finding in failures]
    code = listings(section.submission, findings) if section.submission else []
    return _Details(
        [(check, measured_in(check), _mistakes_of(check, findings)) for check in checks],
        [
            _Mistake(heading_of(finding.kind), finding, check, plot(check.timeline) if check.timeline else None)
            for check, finding in failures
        ],
        code,
        {(each.file, line.number): n for n, each in enumerate(code, 1) for line in each.lines if line.markers},
        _printed(checks),
    )


def _mistakes_of(check: CheckResult, findings: list[Finding]) -> list[int]:
    own = set(map(mistake_key, check.findings))
    return [n for n, finding in enumerate(findings, 1) if mistake_key(finding) in own]


def _printed(checks: list[CheckResult]) -> list[_Printed]:
    titles: dict[str, list[str]] = {}
    for check in sorted(checks, key=lambda check: check.passed):
        if check.output.strip():
            titles.setdefault(check.output.strip("\n"), []).append(check.title)
    return [_Printed(each, text[:MAX_PRINTED], max(0, len(text) - MAX_PRINTED)) for text, each in titles.items()]
