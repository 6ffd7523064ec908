"""What ran when, as rows for a report."""

import re
from collections.abc import Callable
from typing import Literal

from grader.grading.describing import without_secrets
from grader.grading.diagnosis.timing import NOTICEABLE_STALL
from grader.grading.execution import Execution
from grader.grading.log import LoggedCall
from grader.grading.measure import Topic
from grader.inside.protocol.reports import Place
from grader.result import Measurement, Row, SourceLine, Span, Timeline

MAX_SPANS = 500
MAX_MARKS = 5
MAX_LABEL = 24


def timeline_of(
    execution: Execution,
    measurements: list[Measurement],
    blamed: LoggedCall | None,
    source_of: Callable[[list[Place]], SourceLine | None],
) -> Timeline | None:
    calls = [call for call in execution.calls if call.end > call.start or call.service is None or call is blamed]
    kept = calls[:MAX_SPANS] + [call for call in calls[MAX_SPANS:] if call is blamed]
    row_of = _default_rows(execution, kept)
    last = max(kept, key=lambda call: call.end, default=None)
    spans: dict[str, list[Span]] = {}
    evidence = set()
    for call in sorted(kept, key=lambda call: execution.positions.get(call.key, 0)):
        if label := without_secrets(own if (own := execution.row_of(call)) is not None else row_of(call))[:MAX_LABEL]:
            spans.setdefault(label, []).append(_span(call, execution, source_of(call.stack)))
            if call is (blamed or last) or (not blamed and call.fate != "answers"):
                evidence.add(label)
    for client, start, end, action, succeeded in execution.host.clients.waits[:MAX_SPANS]:
        if end > start or not succeeded:
            times = round(execution.seconds(start), 3), round(execution.seconds(end), 3)
            spans.setdefault(client, []).append(Span(*times, "done" if succeeded else "failed", f"waits to {action}"))
            evidence |= set() if succeeded else {client}
    if all(re.fullmatch(r"(process|thread) \d+", label) for label in spans):
        spans = dict(sorted(spans.items(), key=lambda row: (len(row[0]), row[0])))
    rows = [Row(label, row, label in evidence) for label, row in spans.items()]
    if stalls := [(start, end) for start, end in execution.stalls if end - start > NOTICEABLE_STALL][:MAX_SPANS]:
        rows.insert(
            0, Row("loop blocked", [Span(round(start, 3), round(end, 3), "blocked") for start, end in stalls], True)
        )
    if not rows:
        return None
    marks = [("allowed", m.bound) for m in measurements if m.name == Topic.ELAPSED.value and not m.passed]
    if len(execution.marks) <= MAX_MARKS:  # more than a few are a driver's bookkeeping
        marks += [(name, round(moment, 3)) for name, moment in execution.marks]
    seconds = max(execution.duration, *(span.end for row in rows for span in row.spans))
    return Timeline(round(seconds, 3), rows, marks, len(calls) - len(kept))


def _default_rows(execution: Execution, calls: list[LoggedCall]) -> Callable[[LoggedCall], str]:
    """A row for each process if there are several. Else a service's calls go by thread, and all else by name."""
    processes = list(dict.fromkeys(call.process for call in calls))
    threads = list(dict.fromkeys(call.thread for call in calls if call.service is not None))

    def row_of(call: LoggedCall) -> str:
        if len(processes) > 1 and call.process:
            return f"process {processes.index(call.process) + 1}"
        if call.service is not None and len(threads) > 1:
            return f"thread {threads.index(call.thread) + 1}"
        return execution.names.get(call.key, call.key)

    return row_of


def _span(call: LoggedCall, execution: Execution, source: SourceLine | None) -> Span:
    state: Literal["done", "failed", "unfinished"] = "unfinished"
    if call.fate:
        state = "done" if call.fate == "answers" else "failed"
    label = without_secrets(execution.names.get(call.key, call.key))[:60]
    return Span(round(call.start, 3), round(call.end, 3), state, label, source)
