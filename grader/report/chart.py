"""A timeline drawn in characters."""

from itertools import pairwise
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from grader.report.text import MEANINGS, holds_evidence, one_line, shortened
from grader.result import Row, Timeline
from grader.wording import count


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
    rows, shown = timeline.rows, _rows_to_show(timeline.rows, max_rows)
    labels = {at: shortened(one_line(rows[at].label), max(8, width // 3)) for at in shown}
    margin = max(map(cell_len, labels.values()), default=0) + 1
    moments = [moment for _, moment in timeline.marks]
    scale = _Scale(max(timeline.seconds, *moments, 0.001), max(10, width - margin))
    lines = []
    for previous, at in pairwise([-1, *shown, len(rows)]):
        lines += [f"({count(at - previous - 1, 'more row')})"] * (at > previous + 1)
        lines += [set_cell_size(labels[at], margin) + _bar(row, moments, scale, ink) for row in rows[at : at + 1]]
    axis, unnamed = _axis(timeline, scale, ink)
    states = dict.fromkeys(span.state for at in shown for span in rows[at].spans)
    legend = [f"{''.join(ink.work) if state == 'done' else getattr(ink, state)} {MEANINGS[state]}" for state in states]
    legend += [f"{ink.empty} idle", *(f"{ink.mark} {label}" for label in unnamed)]
    legend += [f"({count(timeline.left_out, 'later call')} not drawn)"] * bool(timeline.left_out)
    return [*lines, *(" " * margin + line for line in (axis, *_filled(legend, scale.cells)))]


def _rows_to_show(rows: list[Row], max_rows: int) -> list[int]:
    """Rows with evidence may exceed `max_rows`. The first rows fill up, and the last stands in for lacking evidence."""
    if len(rows) <= max_rows:
        return list(range(len(rows)))
    shown = set([at for at, row in enumerate(rows) if holds_evidence(row)][: 3 * max_rows] or [len(rows) - 1])
    shown.update([at for at in range(len(rows)) if at not in shown][: max(0, max_rows - 1 - len(shown))])
    edges = shown | {-1, len(rows)}
    # To count one row takes as much room as to show it.
    return [at for at in range(len(rows)) if at in shown or {at - 1, at + 1} <= edges]


def _filled(entries: list[str], width: int) -> list[str]:
    lines = entries[:1]
    for entry in entries[1:]:
        lines[-1:] = [f"{lines[-1]}  {entry}"] if len(lines[-1]) + 2 + len(entry) <= width else [lines[-1], entry]
    return lines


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


def _axis(timeline: Timeline, scale: _Scale, ink: Ink) -> tuple[str, list[str]]:
    """A mark's label stands beside it, on the side that has room. Those that find none are returned."""
    end_label = f"{scale.seconds:.2f} s"
    axis, unnamed = "0".ljust(scale.cells - len(end_label)) + end_label, []
    for name, moment in timeline.marks:
        label, at = f"{shortened(one_line(name), 20)} {moment:g} s", scale.cell_at(moment)
        for text, start in ((f"{ink.mark} {label}", at), (f"{label} {ink.mark}", at - len(label) - 1)):
            if start >= 2 and axis[start - 1 : start + len(text) + 1].isspace():
                axis = axis[:start] + text + axis[start + len(text) :]
                break
        else:
            unnamed.append(label)
    return axis, unnamed
