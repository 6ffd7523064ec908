"""The report in a terminal: every check, then the most basic mistake in full. It fits one screen."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from grader.report import chart
from grader.report.story import story_lines
from grader.report.text import (
    GATED,
    MAX_WIDTH,
    after_hand_in,
    comparison,
    distinct_failures,
    harmless,
    measured_in,
    one_line,
    title_of,
)
from grader.result import CheckResult, Finding, Result, SourceLine

TIMELINE_ROWS = 5
STACK_LINES = 3
OUTPUT_LINES = 4
OTHER_MISTAKES = 2
_STORY_STYLES = {"heading": "bold underline", "code": "", "effect": "cyan", "remark": "bold red"}


class _Line(NamedTuple):
    text: Text
    indent: int = 0
    wraps: bool = True  # or else it is cut short


def print_report(result: Result, console: Console, one_check: bool = False) -> None:
    width = min(console.width, MAX_WIDTH)
    ink = chart.UNICODE if console.encoding.startswith("utf") else chart.ASCII
    for text, indent, wraps in (*_scores(result, width, ink), *_mistakes(result, width, ink), *_printed(result)):
        room = max(8, width - indent)
        if not wraps and text.cell_len > room:
            text.truncate(room - 3)
            text.append("...")
        for line in text.wrap(console, room) if wraps else [text]:
            line.rstrip()
            console.print(Text(" " * indent) + line, soft_wrap=True)


def _scores(result: Result, width: int, ink: chart.Ink) -> Iterator[_Line]:
    colour = "green" if result.full_marks else "yellow" if result.score else "red"
    score = (f"{result.score}/{result.max_score}", f"bold {colour}")
    place = (f"  {one_line(result.file)}, {result.sandbox}, {result.clock} clock", "dim")
    yield _Line(Text.assemble((f"{result.exercise} {result.title}  ", "bold"), score, place))
    for note in result.notes:
        yield _Line(Text(one_line(note), "dim"))
    title_width = max(len(title_of(check)) for check in result.checks)
    for check in result.checks:
        yield from _check_lines(check, title_width, width, ink)
    if result.gated:
        yield _Line(Text(GATED, "dim"))
    if later := after_hand_in(result):
        yield _Line(Text(later, "dim"))


def _check_lines(check: CheckResult, title_width: int, width: int, ink: chart.Ink) -> list[_Line]:
    sign = (ink.passed, "green") if check.passed else (ink.failed, "red")
    line = Text.assemble(sign, f" {check.points}/{check.max_points} ", title_of(check).ljust(title_width))
    detail = measured_in(check)
    if check.findings and all(each.passed for each in check.measurements):
        detail = check.findings[0].kind
    details = Text(detail, "dim" if check.passed else "red")
    if not detail or line.cell_len + len(detail) + 3 <= width:
        return [_Line(line + "  " + details, 1)]
    return [_Line(line, 1), _Line(details, 7)]


def _mistakes(result: Result, width: int, ink: chart.Ink) -> Iterator[_Line]:
    if not (failures := distinct_failures(result)):
        return
    (check, finding), *others = failures
    yield _Line(Text())
    yield _Line(Text(one_line(finding.message), "bold"))
    for name, text in comparison(finding):
        yield _Line(Text.assemble((f"{name}: ".ljust(10), "dim"), text), 2)
    if finding.story:
        for role, text in story_lines(finding.story, width - 2):
            yield _Line(Text(text, _STORY_STYLES[role]), 2, wraps=False)
    else:
        yield from (_Line(code, 2, wraps=False) for code in _code_lines(finding))
    if check.timeline and not finding.story:
        for row in chart.draw(check.timeline, width - 2, TIMELINE_ROWS, ink):
            yield _Line(Text(row, "cyan"), 2, wraps=False)
    yield _Line(Text.assemble(("Hint: ", "yellow"), one_line(finding.hint)))
    for _, other in others[:OTHER_MISTAKES]:
        yield _Line(Text.assemble(("Also: ", "yellow"), one_line(other.message)))


def _printed(result: Result) -> Iterator[_Line]:
    """From one check: that of the most basic mistake, if it has any output."""
    checks = [*(check for check, _ in distinct_failures(result)), *result.checks]
    if not (check := next((check for check in checks if check.output.strip()), None)):
        return
    lines = harmless(check.output).strip("\n").split("\n")
    more = f", {OUTPUT_LINES} of its lines; --json has more" if len(lines) > OUTPUT_LINES else ""
    yield _Line(Text(f"Your code printed ({check.id}{more}):", "dim"))
    for line in lines[-OUTPUT_LINES:] if "Traceback" in check.output else lines[:OUTPUT_LINES]:
        yield _Line(Text.assemble(("> ", "dim"), line), 2, wraps=False)


def _code_lines(finding: Finding) -> list[Text]:
    def shown(source: SourceLine, prefix: str = "") -> Text:
        return Text.assemble((f"{prefix}{one_line(source.file)}:{source.line}  ", "dim"), one_line(source.code))

    return [
        *map(shown, finding.stack[-STACK_LINES:]),
        *(shown(source, "meanwhile ") for source in finding.other_threads[:STACK_LINES]),
    ]
