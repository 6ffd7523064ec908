"""The page that one student gets."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from grader.kinds import heading_of
from grader.report.pages.listing import Listing, listings
from grader.report.pages.plot import Plot, plot
from grader.report.pages.rendering import render
from grader.report.text import distinct_failures, measured_in, mistake_key
from grader.result import CheckResult, Finding, Result
from grader.submission.files import Submission

MAX_PRINTED = 4000  # characters for each check


class Comment(Struct, frozen=True):
    """A mark from staff."""

    item: str
    points: float | None
    max_points: float | None  # set for an item that everyone is graded on
    text: str
    file: str = ""
    line: int | None = None


class Section(Struct, frozen=True):
    exercise: str
    title: str
    max_score: float
    score: float | None  # for the checks, which staff may have changed; None when there is no score yet
    result: Result | None
    submission: Submission | None
    remark: str = ""
    comments: list[Comment] = []
    max_staff_points: float = 0
    days_late: int = 0
    penalty: float = 0

    @property
    def total(self) -> float | None:
        return None if self.score is None else self.score + _points(self.comments) - self.penalty

    @property
    def max_total(self) -> float:
        return self.max_score + self.max_staff_points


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
    comments_at: dict[tuple[str, int], list[Comment]]


def feedback_page(student: str, sections: Sequence[Section], comments: Sequence[Comment] = (), group: str = "") -> str:
    """`comments` are about the hand-in as a whole."""
    scores = [section.total for section in sections if section.total is not None]
    return render(
        "feedback",
        styles=["finding.css"],
        student=student,
        sections=[(section, _details(section)) for section in sections],
        comments=comments,
        group=group,
        total=max(0, sum(scores) + _points(comments)) if len(scores) == len(sections) else None,
        max_total=sum(section.max_total for section in sections),
    )


def _points(comments: Sequence[Comment]) -> float:
    return sum(comment.points or 0 for comment in comments)


def _details(section: Section) -> _Details:
    checks = section.result.checks if section.result else []
    failures = distinct_failures(section.result) if section.result else []
    findings = [finding for _, finding in failures]
    comments_at: dict[tuple[str, int], list[Comment]] = {}
    for comment in section.comments:
        if comment.line:
            comments_at.setdefault((comment.file, comment.line), []).append(comment)
    code = listings(section.submission, findings, comments_at) if section.submission else []
    return _Details(
        [(check, measured_in(check), _mistakes_of(check, findings)) for check in checks],
        [
            _Mistake(heading_of(finding.kind), finding, check, plot(check.timeline) if check.timeline else None)
            for check, finding in failures
        ],
        code,
        {
            (each.file, line.number): n
            for n, each in enumerate(code, 1)
            for line in each.lines
            if line.markers or (each.file, line.number) in comments_at
        },
        _printed(checks),
        comments_at,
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
