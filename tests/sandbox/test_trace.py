"""Fuzzes the bytes that the host reads from a judge."""

import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import GraderFailure
from grader.inside.protocol.encoding import to_text
from grader.inside.protocol.host import StampedReport, Trace, Work
from grader.sandbox.sandbox import Sandbox
from tests.calling import seeded
from tests.grading.test_reports import values

TRACE = Trace(
    "finished", "", 0, 9, "", [Work("job", 7, 0, 5, "answers")], [StampedReport(3, 0, "é")], unanswered=[[1, 2]]
)
LINE = to_text(TRACE).encode()


class Replayed(Sandbox):
    """Plays bytes in place of a judge."""

    kind = "local"
    package_folder = hang_up = close = _write = None

    def __init__(self, output, chunk_size):
        super().__init__()
        self._output, self._chunk_size = io.BytesIO(output), chunk_size

    def _read(self):
        return self._output.read(self._chunk_size)


@st.composite
def damaged(draw):
    start = draw(st.integers(0, len(LINE)))
    return LINE[:start] + draw(st.binary(max_size=4)) + LINE[start + draw(st.integers(0, 4)) :]


refilled = st.tuples(st.integers(0, len(TRACE)), values).map(
    lambda change: json.dumps(
        [change[1] if at == change[0] else each for at, each in enumerate(json.loads(LINE))]
    ).encode()
)
nested = st.sampled_from([b"[", b'{"a":']).map(lambda opening: b'["Trace",' + opening * 4000)


@seeded(400)
@given(damaged() | refilled | nested | st.binary(), st.sampled_from([1, 7, 10**6]))
def test_any_line_is_a_well_typed_trace_or_the_graders_failure(line, chunk_size):
    try:
        trace = Replayed(line + b"\n", chunk_size).receive()
    except GraderFailure:
        return
    assert json.loads(to_text(trace)) == json.loads(line.partition(b"\n")[0]) or "NaN" in to_text(trace)
    assert type(trace.ended) is type(trace.wakeups) is int and type(trace.output) is type(trace.detail) is str
    assert all(type(work) is Work and type(work.start) is int for work in trace.work)


def test_a_trace_counts_only_when_it_is_whole():
    assert Replayed(LINE + b"\n", 1).receive() == TRACE
    for end in range(len(LINE) + 1):
        with pytest.raises(GraderFailure, match="Nothing was scored"):
            Replayed(LINE[:end], 7).receive()
