"""What really ran when, as rows for a report."""

from typing import Literal

from grader.grading.diagnosis.timing import NOTICEABLE_STALL
from grader.grading.measure import Topic
from grader.grading.run import Piece, Run
from grader.result import Measurement, Row, Span, Timeline

MOST_SPANS = 500
MOST_MARKS = 5


def timeline_of(run: Run, measurements: list[Measurement]) -> Timeline | None:
    pieces = sorted(run.pieces[:MOST_SPANS], key=lambda piece: run.positions[piece.key])
    processes = {process: n for n, process in enumerate(dict.fromkeys(piece.process for piece in pieces), 1)}
    spans: dict[str, list[Span]] = {}
    for piece in pieces:
        label = f"process {processes[piece.process]}" if len(processes) > 1 and piece.process else run.names[piece.key]
        spans.setdefault(label, []).append(_span(piece))
    rows = [Row(label, row) for label, row in spans.items()]
    if stalls := [(start, end) for start, end in run.stalls if end - start > NOTICEABLE_STALL][:MOST_SPANS]:
        rows.insert(0, Row("loop blocked", [Span(round(start, 3), round(end, 3), "blocked") for start, end in stalls]))
    if not rows:
        return None
    marks = [("allowed", m.bound) for m in measurements if m.name == Topic.ELAPSED.value and not m.passed]
    if len(run.trace.marks) <= MOST_MARKS:  # more than a few are a driver's bookkeeping
        marks += [(name, round(run.seconds(moment), 3)) for name, moment in run.trace.marks]
    return Timeline(round(run.duration, 3), rows, marks)


def _span(piece: Piece) -> Span:
    state: Literal["done", "failed", "unfinished"] = "unfinished"
    if piece.fate:
        state = "done" if piece.fate == "answers" else "failed"
    return Span(round(piece.start, 3), round(piece.end, 3), state)
