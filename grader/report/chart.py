"""A timeline drawn in characters."""

from typing import NamedTuple

from grader.report.text import one_line
from grader.result import Row, Timeline


class Ink(NamedTuple):
    work: tuple[str, str]  # neighbouring spans alternate, so that they can be told apart
    failed: str
    unfinished: str
    blocked: str
    empty: str
    mark: str


UNICODE = Ink(("█", "▓"), "✗", "░", "▒", "·", "│")
ASCII = Ink(("#", "="), "x", "-", "!", ".", "|")


def draw(timeline: Timeline, width: int, most_rows: int, ink: Ink = UNICODE) -> list[str]:
    rows: list[Row | None] = list(timeline.rows)
    if len(rows) > most_rows:
        rows[most_rows - 2 : -1] = [None]
    margin = max(len(row.label) for row in timeline.rows) + 1
    cells = max(10, width - margin)
    seconds = max(timeline.seconds, *(moment for _, moment in timeline.marks), 0.001)

    def cell_at(moment: float) -> int:
        return min(cells - 1, round(moment / seconds * cells))

    lines = []
    for row in rows:
        if row is None:
            lines.append(f"({len(timeline.rows) - most_rows + 1} more)")
            continue
        bar = [ink.empty] * cells
        for _, moment in timeline.marks:
            bar[cell_at(moment)] = ink.mark
        for number, span in enumerate(sorted(row.spans, key=lambda span: span.start)):
            start = cell_at(span.start)
            end = max(start + 1, min(cells, round(span.end / seconds * cells)))
            bar[start:end] = (ink.work[number % 2] if span.state == "done" else getattr(ink, span.state)) * (
                end - start
            )
        lines.append(row.label.ljust(margin) + "".join(bar))
    end_label = f"{seconds:.2f} s"
    axis = "0".ljust(cells - len(end_label)) + end_label
    for name, moment in timeline.marks[:1]:
        label, at = f"{one_line(name)[:20]} {moment:g} s", cell_at(moment)
        # Beside its mark, on the side that has room.
        for text, start in ((f"{ink.mark} {label}", at), (f"{label} {ink.mark}", at - len(label) - 1)):
            if start >= 2 and axis[start - 1 : start + len(text) + 1].isspace():
                axis = axis[:start] + text + axis[start + len(text) :]
                break
        else:
            lines.append(" " * margin + f"{label} {ink.mark}".rjust(at + 1))
    return [*lines, " " * margin + axis]
