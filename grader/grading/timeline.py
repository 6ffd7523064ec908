"""What really ran when, as rows for a report."""

from typing import Literal

from grader.grading.diagnosis.timing import NOTICEABLE_STALL
from grader.grading.measure import Topic
from grader.grading.run import Run
from grader.inside.settings import TICKS_PER_SECOND
from grader.result import Measurement, Row, Span, Timeline
from grader.sandbox.trace import Work

MOST_SPANS = 500


def timeline_of(run: Run, measurements: list[Measurement]) -> Timeline | None:
    trace, work = run.trace, run.work[:MOST_SPANS]
    origin = trace.began or 0

    def since_start(ticks: int) -> float:
        return round(max(0, ticks - origin) / TICKS_PER_SECOND, 3)

    def span(piece: Work) -> Span:
        state: Literal["done", "failed", "unfinished"] = "unfinished"
        if piece.answered:
            state = "failed" if run.tasks[piece.key].fails else "done"
        return Span(since_start(piece.start), since_start(run.end_of(piece)), state)

    positions = {key: position for position, key in enumerate(run.tasks, 1)}
    work = sorted(work, key=lambda piece: (positions[piece.key], piece.start))
    processes = {process: n for n, process in enumerate(dict.fromkeys(piece.process for piece in work), 1)}
    spans: dict[str, list[Span]] = {}
    for piece in work:
        by_process = len(processes) > 1
        label = f"process {processes[piece.process]}" if by_process else f"{piece.kind} {positions[piece.key]}"
        spans.setdefault(label, []).append(span(piece))
    rows = [Row(label, row) for label, row in spans.items()]
    stalls = [stall for stall in trace.stalls if stall.end - stall.start > NOTICEABLE_STALL][:MOST_SPANS]
    if stalls:
        rows.insert(0, Row("loop", [Span(since_start(s.start), since_start(s.end), "blocked") for s in stalls]))
    if not rows:
        return None
    marks = [(name, since_start(moment)) for name, moment in trace.marks[:5]]
    marks += [("allowed", m.bound) for m in measurements if m.name == Topic.ELAPSED.value and not m.passed]
    return Timeline(since_start(trace.ended), rows, marks)
