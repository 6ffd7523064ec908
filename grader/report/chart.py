"""A timeline drawn in characters."""

from itertools import pairwise
from typing import NamedTuple

from grader.report.text import MEANINGS, holds_evidence, one_line
from grader.result import Row, Timeline


class Ink(NamedTuple):
    work: tuple[str, str]  # neighbouring spans alternate, so that they can be told apart
    passed: str
    failed: str
    unfinished: str
    blocked: str
    empty: str
    mark: str


UNICODE = Ink(("█", "▓"), "✓", "✗", "░", "▒", "·", "│")
ASCII = Ink(("#", "="), "+", "x", "-", "!", ".", "|")


class _Scale(NamedTuple):
    seconds: float
    cells: int

    def edge_at(self, moment: float) -> int:
        return min(self.cells, round(moment / self.seconds * self.cells))

    def cell_at(self, moment: float) -> int:
        return min(self.cells - 1, self.edge_at(moment))


def draw(timeline: Timeline, width: int, max_rows: int, ink: Ink = UNICODE) -> list[str]:
    rows = timeline.rows
    by_importance = sorted(range(len(rows)), key=lambda at: (not holds_evidence(rows[at]), at != len(rows) - 1))
    shown = sorted(by_importance[: max_rows if len(rows) <= max_rows else max_rows - 1])
    margin = max(len(one_line(rows[at].label)) for at in shown) + 1
    moments = [moment for _, moment in timeline.marks]
    scale = _Scale(max(timeline.seconds, *moments, 0.001), max(10, width - margin))
    lines = []
    for previous, at in pairwise([-1, *shown, len(rows)]):
        lines += [f"({at - previous - 1} more)"] * (at > previous + 1)
        lines += [one_line(row.label).ljust(margin) + _bar(row, moments, scale, ink) for row in rows[at : at + 1]]
    states = dict.fromkeys(span.state for at in shown for span in rows[at].spans)
    legend = [f"{''.join(ink.work) if state == 'done' else getattr(ink, state)} {MEANINGS[state]}" for state in states]
    legend += [f"{timeline.left_out} later calls not drawn"] * bool(timeline.left_out)
    return [*lines, *(" " * margin + line for line in (*_axis(timeline, scale, ink), "  ".join(legend)))]


def _bar(row: Row, marks: list[float], scale: _Scale, ink: Ink) -> str:
    bar = [ink.empty] * scale.cells
    for moment in marks:
        bar[scale.cell_at(moment)] = ink.mark
    for number, span in enumerate(sorted(row.spans, key=lambda span: span.start)):
        start = scale.cell_at(span.start)
        end = max(start + 1, scale.edge_at(span.end))
        character = ink.work[number % 2] if span.state == "done" else getattr(ink, span.state)
        bar[start:end] = character * (end - start)
    return "".join(bar)


def _axis(timeline: Timeline, scale: _Scale, ink: Ink) -> list[str]:
    """The first mark's label stands beside it, on the side that has room, or else on a line of its own."""
    end_label = f"{scale.seconds:.2f} s"
    axis = "0".ljust(scale.cells - len(end_label)) + end_label
    if not timeline.marks:
        return [axis]
    name, moment = timeline.marks[0]
    label, at = f"{one_line(name)[:20]} {moment:g} s", scale.cell_at(moment)
    for text, start in ((f"{ink.mark} {label}", at), (f"{label} {ink.mark}", at - len(label) - 1)):
        if start >= 2 and axis[start - 1 : start + len(text) + 1].isspace():
            return [axis[:start] + text + axis[start + len(text) :]]
    return [f"{label} {ink.mark}".rjust(at + 1), axis]
