"""A timeline laid out for SVG: x in percent, so that it fits any width, and y in pixels."""

import math
from typing import NamedTuple

from grader.report.text import MEANINGS, holds_evidence
from grader.result import SourceLine, Span, Timeline

ROW_HEIGHT = 20
MAX_HEIGHT = 260
MIN_BAR_WIDTH = 0.4
MAX_STEPS = 5
MAX_TALL_ROWS = 3
LETTER_WIDTH = 7.3  # of the labels' monospaced font


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    state: str
    description: str
    source: SourceLine | None


class Plot(NamedTuple):
    seconds: float
    zoom: int
    height: float
    bars: list[Bar]
    labels: list[tuple[float, str]]  # y and text
    labels_width: float
    ticks: list[tuple[float, str]]  # x and text
    marks: list[tuple[float, str, float]]  # x, name and seconds
    states: list[tuple[str, str]]  # with their meanings
    thin: bool
    left_out: int


def extent(timeline: Timeline) -> float:
    """The seconds that its axis needs."""
    ends = (span.end for row in timeline.rows for span in row.spans)
    return max(timeline.seconds, *ends, *(moment for _, moment in timeline.marks), 0.05)


def plot(timeline: Timeline, zoom: int = 1, min_seconds: float = 0) -> Plot:
    """It is `zoom` times as wide as its frame. With one `min_seconds`, several plots share a scale."""
    seconds = max(extent(timeline), min_seconds)
    scale = 100 / seconds
    pitch = min(ROW_HEIGHT, MAX_HEIGHT * zoom / max(1, len(timeline.rows)))
    bars: list[Bar] = []
    labels: list[tuple[float, str]] = []
    top, tall = 0.0, [row for row in timeline.rows if holds_evidence(row)][:MAX_TALL_ROWS]
    for row in timeline.rows:
        # A row that holds the evidence stays tall among many thin rows.
        height = ROW_HEIGHT if row in tall else pitch
        middle = top + height / 2
        if row in tall and labels and middle - labels[-1][0] < ROW_HEIGHT * 0.7:
            labels.pop()
        if not labels or row in tall or middle - labels[-1][0] >= ROW_HEIGHT * 0.9:
            labels.append((middle, row.label))
        for span in row.spans:
            width = max(MIN_BAR_WIDTH / zoom, (span.end - span.start) * scale)
            x, y = min(span.start * scale, 100 - width), top + height * 0.15
            bars.append(Bar(x, y, width, height * 0.7, span.state, _description(row.label, span), span.source))
        top += height
    step = _round_step(seconds / MAX_STEPS / zoom)
    return Plot(
        seconds=timeline.seconds,
        zoom=zoom,
        height=top,
        bars=bars,
        labels=labels,
        labels_width=LETTER_WIDTH * max((len(label) for _, label in labels), default=0),
        ticks=[(n * step * scale, f"{n * step:g} s") for n in range(math.floor(seconds / step + 1e-9) + 1)],
        marks=[(moment * scale, name, moment) for name, moment in timeline.marks],
        states=[(state, MEANINGS[state]) for state in dict.fromkeys(bar.state for bar in bars)],
        thin=pitch < ROW_HEIGHT / 2,
        left_out=timeline.left_out,
    )


def _description(row: str, span: Span) -> str:
    """Such as "thread 1, read('a'): 0.1 to 0.2 s, from bank.py:12"."""
    name = ", ".join(dict.fromkeys(filter(None, [row, span.label])))
    state = "" if span.state == "done" else f", {MEANINGS[span.state]}"
    source = f", from {span.source.file}:{span.source.line}" if span.source else ""
    return f"{name}: {span.start:g} to {span.end:g} s{state}{source}"


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next((power * factor for factor in (1, 2, 5) if power * factor >= least), power * 10)
