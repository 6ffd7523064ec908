"""The report in a terminal: every check, then the most basic mistake in full. It fits one screen."""

from rich.console import Console
from rich.text import Text

from grader.report import chart
from grader.report.text import GATED, after_hand_in, distinct_failures, harmless, measured_in, one_line
from grader.result import CheckResult, Finding, Result, SourceLine

WIDEST = 100
TIMELINE_ROWS = 6
STACK_LINES = 3
OUTPUT_LINES = 4
OTHER_MISTAKES = 2


def print_report(result: Result, console: Console) -> None:
    width = min(console.width, WIDEST)
    ink = chart.UNICODE if console.encoding.startswith("utf") else chart.ASCII

    def say(text: Text, indent: int = 0, wrap: bool = True) -> None:
        room = max(8, width - indent)
        if not wrap and text.cell_len > room:
            text.truncate(room - 3)
            text.append("...")
        for line in text.wrap(console, room) if wrap else [text]:
            line.rstrip()
            console.print(Text(" " * indent) + line, soft_wrap=True)

    colour = "green" if result.full_marks else "yellow" if result.score else "red"
    score = (f"{result.score}/{result.max_score}", f"bold {colour}")
    place = (f"  {one_line(result.file)}, {result.sandbox}, {result.clock} clock", "dim")
    say(Text.assemble((f"{result.exercise} {result.title}  ", "bold"), score, place))
    for note in result.notes:
        say(Text(one_line(note), "dim"))
    titles = max(len(_title(check)) for check in result.checks)
    for check in result.checks:
        for line, indent in _check_lines(check, titles, width, ink is chart.UNICODE):
            say(line, indent)
    if result.gated:
        say(Text(GATED, "dim"))
    if later := after_hand_in(result):
        say(Text(later, "dim"))

    failures = distinct_failures(result)
    if failures:
        check, finding = failures[0]
        console.print()
        say(Text(one_line(finding.message), "bold"))
        for line in _code_lines(finding):
            say(line, 2, wrap=False)
        if check.timeline:
            for row in chart.draw(check.timeline, width - 2, TIMELINE_ROWS, ink):
                say(Text(row, "cyan"), 2, wrap=False)
        say(Text.assemble(("Hint: ", "yellow"), one_line(finding.hint)))
        for _, other in failures[1 : 1 + OTHER_MISTAKES]:
            say(Text.assemble(("Also: ", "yellow"), one_line(other.message)))
    printers = [check for check in (*(check for check, _ in failures), *result.checks) if check.output.strip()]
    if printers:
        lines = harmless(printers[0].output).strip("\n").split("\n")
        shown = lines[-OUTPUT_LINES:] if "Traceback" in printers[0].output else lines[:OUTPUT_LINES]
        more = f", {OUTPUT_LINES} of its lines; --json has more" if len(lines) > OUTPUT_LINES else ""
        say(Text(f"Your code printed ({printers[0].id}{more}):", "dim"))
        for printed in shown:
            say(Text.assemble(("> ", "dim"), printed), 2, wrap=False)


def _title(check: CheckResult) -> str:
    return f"{check.title} (aim)" if check.aim else check.title


def _check_lines(check: CheckResult, titles: int, width: int, unicode: bool) -> list[tuple[Text, int]]:
    sign = ("✓" if unicode else "+", "green") if check.passed else ("✗" if unicode else "x", "red")
    line = Text.assemble(sign, f" {check.points}/{check.max_points} ", _title(check).ljust(titles))
    detail = measured_in(check)
    if check.findings and all(each.passed for each in check.measurements):
        detail = check.findings[0].kind
    details = Text(detail, "dim" if check.passed else "red")
    if not detail or line.cell_len + len(detail) + 3 <= width:
        return [(line + "  " + details, 1)]
    return [(line, 1), (details, 7)]


def _code_lines(finding: Finding) -> list[Text]:
    def shown(source: SourceLine, prefix: str = "") -> Text:
        return Text.assemble((f"{prefix}{one_line(source.file)}:{source.line}  ", "dim"), one_line(source.code))

    return [
        *map(shown, finding.stack[-STACK_LINES:]),
        *(shown(source, "meanwhile ") for source in finding.other_threads[:STACK_LINES]),
    ]
