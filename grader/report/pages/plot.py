"""A timeline laid out for SVG: x in percent, so that it fits any width, and y in pixels."""

import math
from typing import NamedTuple

from grader.report.text import MEANINGS, holds_evidence
from grader.result import Timeline

ROW_HEIGHT = 20
TALLEST = 260
THINNEST_BAR = 0.4
MAX_STEPS = 5
MAX_TALL_ROWS = 3


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    state: str


class Plot(NamedTuple):
    seconds: float
    height: float
    bars: list[Bar]
    labels: list[tuple[float, str]]  # y and text
    ticks: list[tuple[float, float]]  # x and seconds
    marks: list[tuple[float, str, float]]  # x, name and seconds
    states: list[tuple[str, str]]  # with their meanings
    thin: bool
    left_out: int


def plot(timeline: Timeline) -> Plot:
    ends = (span.end for row in timeline.rows for span in row.spans)
    seconds = max(timeline.seconds, *ends, *(moment for _, moment in timeline.marks), 0.05)
    scale = 100 / seconds
    pitch = min(ROW_HEIGHT, TALLEST / max(1, len(timeline.rows)))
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
            width = max(THINNEST_BAR, (span.end - span.start) * scale)
            bars.append(Bar(min(span.start * scale, 100 - width), top + height * 0.15, width, height * 0.7, span.state))
        top += height
    step = _round_step(seconds / MAX_STEPS)
    ticks = [(n * step * scale, n * step) for n in range(math.floor(seconds / step + 1e-9) + 1)]
    marks = [(moment * scale, name, moment) for name, moment in timeline.marks]
    states = [(state, MEANINGS[state]) for state in dict.fromkeys(bar.state for bar in bars)]
    return Plot(timeline.seconds, top, bars, labels, ticks, marks, states, pitch < ROW_HEIGHT / 2, timeline.left_out)


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next((power * factor for factor in (1, 2, 5) if power * factor >= least), power * 10)
