"""Fuzzes the trace from both ends: the bytes that the host reads, and what a submission makes the judge write."""

import io
import json
from contextlib import suppress

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console

from grader.course.course import Course
from grader.errors import GraderFailure
from grader.grading.diagnosis.diagnose import diagnose
from grader.grading.session import Session
from grader.grading.stage import Stage
from grader.grading.timeline import timeline_of
from grader.report import junit
from grader.report.pages.feedback import Section, feedback_page
from grader.report.terminal import print_report
from grader.result import CheckResult, Result
from grader.sandbox.local import LocalSandbox
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.trace import Trace, Work
from grader.submission.files import Submission
from tests.grading.test_testimony import notices, outcomes, said, stacks, values

TRACE = Trace(1, "finished", "", 0, 9, [Work("job", 7, 0, 5, "answers")], [("é", 3)], [(1, 2)], stacks=["[]"])
LINE = msgspec.json.encode(TRACE)


class Recording(Sandbox):
    """Plays bytes in place of a judge."""

    kind = "local"
    package_folder = hang_up = close = _write = None

    def __init__(self, output, chunk_size):
        super().__init__()
        self._output, self._chunk_size = io.BytesIO(output), chunk_size

    def _read(self):
        return self._output.read(self._chunk_size)

    def _last_words(self):
        return ""


@st.composite
def damaged(draw):
    start = draw(st.integers(0, len(LINE)))
    return LINE[:start] + draw(st.binary(max_size=4)) + LINE[start + draw(st.integers(0, 4)) :]


refilled = st.dictionaries(st.sampled_from(Trace.__struct_fields__), values, max_size=2).map(
    lambda fields: json.dumps(msgspec.to_builtins(TRACE) | fields).encode()
)
nested = st.sampled_from([b"[", b'{"a":']).map(lambda opening: b'{"unknown":' + opening * 4000)


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(damaged() | refilled | nested | st.binary(), st.sampled_from([1, 7, 10**6]))
def test_any_line_is_a_trace_or_the_graders_failure(line, chunk_size):
    with suppress(GraderFailure):
        trace = Recording(line + b"\n", chunk_size).receive(Trace)
        assert trace == msgspec.convert(json.loads(line.decode(errors="replace")), Trace)


def test_a_trace_counts_only_when_it_is_whole():
    assert Recording(LINE + b"\n", 1).receive(Trace) == TRACE
    for end in range(len(LINE) + 1):
        with pytest.raises(GraderFailure, match="Nothing was scored"):
            Recording(LINE[:end], 7).receive(Trace)


SPEAKER = Submission(
    "cruncher.py",
    b"""
import sys
def say(lines):
    link = sys.modules["grader.inside.link"]
    for line in map(bytes.fromhex, lines):
        with link.Link() as one:
            one.socket.sendall(line + b"\\n")
            if line.split()[0] in b"job sleep wait mark alarm starting".split():
                one.receive()
""",
)
texts = st.text(st.characters(), max_size=5)
moments = st.integers(0, 10**6) | st.integers()


def saying(verbs, details):
    return st.tuples(st.sampled_from(verbs.split()), details).map(lambda words: "{} {}".format(*words))


lines = st.one_of(
    saying("sleep wait threads", moments),
    saying("job", st.sampled_from(['"good"', '"failing"', '"fatal"', '"own:0.5"', '"bad:0"', '"\\ud800:1"']) | texts),
    saying("mark pong starting started began inspector", texts),
    saying("alarm", st.just("1000 0")),
    saying("waiting-at blocked-at others", said(stacks)),
    saying("notice", said(notices)),
    saying("ended", said(outcomes)),
)


@pytest.fixture(scope="module")
def judge():
    with LocalSandbox(print) as sandbox:
        yield sandbox


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(lines, max_size=6), st.sampled_from(["result", "elapsed", "longest_stall", "processes", "work_order"]))
def test_any_conversation_ends_in_a_finding_that_every_report_shows(judge, conversation, topic):
    exercise = Course().exercise("ex3")
    stage = Stage(Session(judge, exercise, SPEAKER, real_time=False), "seed")
    stage.job("good", 1), stage.job("failing", 1, fails=True), stage.job("fatal", 1, setbacks=[(1, "crashes")])
    run = stage.call("say", [line.encode(errors="surrogatepass").hex() for line in conversation])
    with suppress(AssertionError):
        getattr(run, topic)
    finding = diagnose(stage.evidence, "", exercise.manifest, SPEAKER)
    check = CheckResult("one", "One", False, 0, 1, True, [finding], timeline=timeline_of(run, []))
    result = Result(
        exercise="ex3",
        title="Title",
        file="cruncher.py",
        score=0,
        max_score=1,
        sandbox="local",
        clock="simulated",
        checks=[check],
    )
    print_report(result, Console(file=(terminal := io.StringIO())))
    assert "Hint:" in terminal.getvalue() and "\x1b" not in terminal.getvalue()
    assert b"<failure" in junit.report([result])
    assert "Title" in feedback_page("", [Section("ex3", "Title", 1, 0, result, SPEAKER)])
    assert msgspec.json.decode(msgspec.json.encode(result), type=Result) == result
