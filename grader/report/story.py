"""A race or a deadlock in words: a column for each thread, and a row for each step."""

import textwrap
from itertools import zip_longest
from typing import Literal, NamedTuple

from rich.cells import chop_cells, set_cell_size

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
        case "wait":
            return f"waits for {subject}" if subject else "waits"


def thread_names(story: Story) -> list[str]:
    """Equal calls are told apart by a number."""
    names = list(map(one_line, story.threads))
    return [
        f"{name} #{names[: at + 1].count(name)}" if names.count(name) > 1 else name for at, name in enumerate(names)
    ]


def story_lines(story: Story, width: int, divider: str = "|") -> list[list[Cell]]:
    """Each line has a cell for each thread, with dividers between. Text wraps within its column."""
    names = thread_names(story)
    rows = [{at: Cell(name, "heading") for at, name in enumerate(names)}]
    for step in story.steps:
        rows.append({step.thread: Cell(_told(step, story), "step")})
        rows += [{step.thread: Cell(f"^ {one_line(step.remark)}", "remark")}] * bool(step.remark)
    needed = [max(len(row[at].text) for row in rows if at in row) for at in range(len(names))]
    widths = _share(width - 3 * (len(names) - 1), needed)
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


def _told(step: StoryStep, story: Story) -> str:
    text = effect_of(step)
    if step.source:
        one_file = len({each.file for each in sources_of(story)}) == 1
        text = f"{'line ' if one_file else one_line(step.source.file) + ':'}{step.source.line} {text}"
    if step.action in ("read", "write", "call") and any(each.holds for each in story.steps):
        text += f", holding {' and '.join(map(one_line, step.holds)) or 'no lock'}"
    return text


def _share(room: int, needed: list[int]) -> list[int]:
    """What a narrow column does not need goes to the wider ones."""
    widths = list(needed)
    for done, at in enumerate(sorted(range(len(needed)), key=needed.__getitem__)):
        widths[at] = max(MIN_COLUMN, min(needed[at], room // (len(needed) - done)))
        room -= widths[at]
    return widths


def _wrapped(text: str, width: int) -> list[str]:
    lines = textwrap.wrap(text, width, subsequent_indent="  ", max_lines=MAX_CELL_LINES, placeholder=" ...")
    return [part for line in lines for part in chop_cells(line, width)]  # some characters take two cells
