"""The report in a terminal: the checks, then the most basic mistake in full. What it leaves out, it counts."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.console import Console
from rich.segment import Segment, Segments
from rich.text import Text

from grader.report import chart
from grader.report.places import quoted_lines
from grader.report.story import story_lines
from grader.report.text import (
    GATED,
    MAX_WIDTH,
    after_hand_in,
    checks_to_list,
    comparison,
    distinct_failures,
    excerpt,
    harmless,
    one_line,
    outcome_of,
    title_of,
)
from grader.result import CheckResult, Finding, Result
from grader.wording import count

OUTPUT_LINES = 4
OTHER_MISTAKES = 2
_STORY_STYLES = {"heading": "bold", "step": "cyan", "remark": "bold red", "divider": "dim"}


class _Room(NamedTuple):
    timeline_rows: int
    stack_lines: int
    wrapped_lines: int  # of one line of code, or of one value


_SHORT, _FULL = _Room(5, 3, 3), _Room(60, 30, 40)


class _Line(NamedTuple):
    text: Text
    indent: int = 0
    label: Text = Text()  # the text hangs below its end
    max_lines: int | None = None


def print_report(result: Result, console: Console, one_check: bool = False, verbose: bool = False) -> None:
    """`verbose` has every check and every mistake. `one_check` is for a check that ran alone, with all its output."""
    width = min(console.width, MAX_WIDTH)
    ink = chart.UNICODE if console.encoding.startswith("utf") else chart.ASCII
    full = verbose or one_check
    lines = [
        *_heading(result, width, one_check),
        *_checks(result, width, ink, full),
        *_mistakes(result, width, ink, full),
    ]
    for line in [*lines, *([] if one_check else _some_output(result))]:
        for text in _fitted(line, console, width):
            console.print(text, soft_wrap=True)
    if one_check:
        output = harmless(result.checks[0].output).rstrip("\n")
        console.print(Text("\nYour code printed:" if output else "\nYour code printed nothing.", "dim"))
        console.print(Segments([Segment(f"{output}\n")] if output else []), soft_wrap=True)  # quick for megabytes


def _fitted(line: _Line, console: Console, width: int) -> Iterator[Text]:
    text, indent, label, max_lines = line
    if label.cell_len > width // 3 and text.cell_len > width - indent - label.cell_len:
        yield from _fitted(_Line(label, indent), console, width)
        indent, label = indent + 4, Text()
    room = max(8, width - indent - label.cell_len)
    text = text.copy()
    text.rstrip()
    parts = [text] if text.cell_len <= room or max_lines == 1 else list(text.wrap(console, room))
    if max_lines and (len(parts) > max_lines or parts[0].cell_len > room):
        del parts[max_lines:]
        parts[-1].truncate(room - 3)
        parts[-1].append("...")
    for at, part in enumerate(parts):
        part.rstrip()
        yield Text.assemble(" " * indent, " " * label.cell_len if at else label, part)


def _heading(result: Result, width: int, one_check: bool) -> Iterator[_Line]:
    colour = "green" if result.full_marks else "yellow" if result.score else "red"
    score = f"{result.score}/{result.max_score}"
    if one_check:
        score = f"{result.checks[0].id} {'passed' if result.full_marks else 'failed'}"
    title = Text.assemble((one_line(f"{result.exercise} {result.title}") + "  ", "bold"), (score, f"bold {colour}"))
    place = Text(f"{one_line(result.file)}, {result.sandbox}, {result.clock} clock", "dim")
    fits = title.cell_len + 2 + place.cell_len <= width
    yield from map(_Line, [Text("  ").join([title, place])] if fits else [title, place])
    for note in [*result.notes, *["Only this check ran, so there is no score."] * one_check]:
        yield _Line(Text(one_line(note), "dim"))


def _checks(result: Result, width: int, ink: chart.Ink, full: bool) -> Iterator[_Line]:
    listed, counts = (result.checks, []) if full else checks_to_list(result)
    points = [f"{check.points}/{check.max_points}" for check in listed]
    titles = [Text(one_line(title_of(check))) for check in listed]
    if full and len(listed) > 1:
        titles = [title.append(f" [{check.id}]", "dim") for title, check in zip(titles, listed, strict=True)]
    points_width = max(map(len, points), default=0)
    # A title that leaves no room for a failure's details does not push the others' to the right.
    longest = max((len(outcome_of(check)) for check in listed if not check.passed), default=0)
    room = max(width // 2, width - points_width - 6 - longest)
    title_width = max((title.cell_len for title in titles if title.cell_len <= room), default=0)
    for check, score, title in zip(listed, points, titles, strict=True):
        label = Text.assemble(
            (ink.passed, "green") if check.passed else (ink.failed, "red"), f" {score:>{points_width}} "
        )
        detail = Text(one_line(outcome_of(check)), "dim" if check.passed else "red")
        spare = width - 1 - label.cell_len - title.cell_len - 2
        if check.passed and not full:
            detail = _cut_at_a_comma(detail, min(spare, width - 3 - label.cell_len - title_width))
        if detail.cell_len <= spare or not detail:
            gap = max(0, min(title_width - title.cell_len, spare - detail.cell_len))
            yield _Line(Text.assemble(title, " " * (gap + 2), detail), 1, label)
        else:
            yield from (_Line(title, 1, label), _Line(detail, 1 + label.cell_len))
    if counts:
        yield _Line(Text(" ".join(counts)), 1)
    for remark in filter(None, [GATED * result.gated, after_hand_in(result)]):
        yield _Line(Text(remark, "dim"))


def _cut_at_a_comma(measurements: Text, room: int) -> Text:
    """Of a check that passed, the first measurement stays, and as many others as fit."""
    end = max(measurements.plain.find(", "), measurements.plain.rfind(", ", 0, max(0, room - 3)))
    return measurements if measurements.cell_len <= room or end < 0 else measurements[:end].append(", ...")


def _mistakes(result: Result, width: int, ink: chart.Ink, full: bool) -> Iterator[_Line]:
    failures = distinct_failures(result)
    explained = failures if full else failures[:1]
    for check, finding in explained:
        yield _Line(Text())
        if len(explained) > 1:
            yield _Line(Text(f"In the check {check.id}:", "dim"))
        yield from _explained(check, finding, width, ink, _FULL if full else _SHORT)
    others = failures[len(explained) :]
    for _, other in others[:OTHER_MISTAKES]:
        yield _Line(Text(one_line(other.message)), label=Text("Also: ", "yellow"), max_lines=_SHORT.wrapped_lines)
    if rest := others[OTHER_MISTAKES:]:
        yield _Line(Text(f"And {count(len(rest), 'more mistake')}.", "yellow"))


def _explained(check: CheckResult, finding: Finding, width: int, ink: chart.Ink, room: _Room) -> Iterator[_Line]:
    yield _Line(Text(one_line(finding.message), "bold"))
    for name, text in comparison(finding):
        yield _Line(Text(text), 2, Text(f"{name}:".ljust(10), "dim"), 2 * room.wrapped_lines)
    for cells in story_lines(finding.story, width - 2, ink.mark) if finding.story else []:
        yield _Line(Text.assemble(*((text, _STORY_STYLES[role]) for text, role in cells)), 2, max_lines=1)
    for place, code in quoted_lines(finding, room.stack_lines):
        yield _Line(Text(code), 2, Text(f"{place}  " if code else place, "dim"), room.wrapped_lines)
    if check.timeline and (room is _FULL or not finding.story):
        for row in chart.draw(check.timeline, width - 2, room.timeline_rows, ink):
            yield _Line(Text(row, "cyan"), 2, max_lines=1)
    yield _Line(Text(one_line(finding.hint)), label=Text("Hint: ", "yellow"))


def _some_output(result: Result) -> Iterator[_Line]:
    """From one check: that of the most basic mistake, if it has any output."""
    checks = [*(check for check, _ in distinct_failures(result)), *result.checks]
    if not (check := next((check for check in checks if check.output.strip()), None)):
        return
    lines, part = excerpt(check.output, OUTPUT_LINES)
    yield _Line(Text(f"Your code printed ({f'{part}; --check {check.id} shows all' if part else check.id}):", "dim"))
    for line in lines:
        yield _Line(Text(line), 2, Text("> ", "dim"), 1)
