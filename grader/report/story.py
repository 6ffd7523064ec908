"""A race or a deadlock in words: a column for each thread, and a row for each step."""

import textwrap
from collections.abc import Iterator
from itertools import zip_longest
from typing import Literal, NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size

from grader.report.text import one_line
from grader.result import SourceLine, Story, StoryStep

MIN_COLUMN = 8
MAX_CELL_LINES = 5


class Cell(NamedTuple):
    text: str
    role: Literal["heading", "step", "remark", "divider"]


def effect_of(step: StoryStep) -> str:
    """Such as "reads self.count: 0"."""
    subject, value = one_line(step.subject), one_line(step.value)
    match step.action:
        case "read" | "write":
            verb = "reads" if step.action == "read" else "writes" if value else "changes"
            return f"{verb} {subject}: {value}" if value else f"{verb} {subject}"
        case "call":
            return f"{subject} gives {value}" if value else f"calls {subject}"
        case "acquire":
            return f"finds {subject} taken" if value else f"takes {subject}"
        case "release":
            return f"releases {subject}"
        case "return":
            return "returns"
        case "wait":
            return f"waits for {subject}" if subject else "waits"


def thread_names(story: Story) -> list[str]:
    """Equal calls are told apart by a number."""
    names = list(map(one_line, story.threads))
    return [
        f"{name} #{names[: at + 1].count(name)}" if names.count(name) > 1 else name for at, name in enumerate(names)
    ]


def story_lines(story: Story, width: int, divider: str = "|") -> list[list[Cell]]:
    """Each line has a cell for the line number and one for each thread, with dividers. Text wraps within its column."""
    rows = list(_rows(story))
    needed = [max(cell_len(row[at].text) for row in rows if at in row) for at in range(len(story.threads) + 1)]
    widths = _share(width - 3 * len(story.threads), needed)
    lines = []
    for row in rows:
        columns = [_wrapped(row[at].text, room) if at in row else [] for at, room in enumerate(widths)]
        for texts in zip_longest(*columns, fillvalue=""):
            line = []
            for at, text in enumerate(texts):
                line += [Cell(f" {divider} ", "divider")] * bool(at)
                line.append(Cell(set_cell_size(text, widths[at]), row[at].role if at in row else "step"))
            lines.append(line)
    return lines


def sources_of(story: Story) -> list[SourceLine]:
    """The code that its steps refer to."""
    return sorted({step.source for step in story.steps if step.source}, key=lambda each: (each.file, each.line))


def _rows(story: Story) -> Iterator[dict[int, Cell]]:
    """Cells by column. The locks that a thread holds stand under its name, and then only where they change."""
    yield {at: Cell(name, "heading") for at, name in enumerate(["line", *thread_names(story)])}
    held = {step.thread: step.holds for step in reversed(story.steps)}
    if any(step.holds for step in story.steps):
        yield {thread + 1: Cell(f"({_holding(locks)})", "heading") for thread, locks in held.items()}
    one_file = len({each.file for each in sources_of(story)}) == 1
    for step in story.steps:
        text, place = effect_of(step), ""
        if step.holds != held[step.thread]:
            text, held[step.thread] = f"{text} (now {_holding(step.holds)})", step.holds
        if source := step.source:
            place = f"{source.line:>4}" if one_file else f"{one_line(source.file).rpartition('/')[2]}:{source.line}"
        yield {0: Cell(place, "divider"), step.thread + 1: Cell(text, "step")}
        if step.remark:
            yield {step.thread + 1: Cell(f"^ {one_line(step.remark)}", "remark")}


def _holding(locks: list[str]) -> str:
    return f"holds {', '.join(map(one_line, locks)) or 'no lock'}"


def _share(room: int, needed: list[int]) -> list[int]:
    """What a narrow column does not need goes to the wider ones."""
    widths = list(needed)
    for done, at in enumerate(sorted(range(len(needed)), key=needed.__getitem__)):
        widths[at] = min(needed[at], max(MIN_COLUMN, room // (len(needed) - done)))
        room -= widths[at]
    return widths


def _wrapped(text: str, width: int) -> list[str]:
    if cell_len(text) <= width:
        return [text]
    lines = textwrap.wrap(text, width, subsequent_indent="  ", max_lines=MAX_CELL_LINES, placeholder=" ...")
    return [part for line in lines for part in chop_cells(line, width)]  # some characters take two cells
