"""Fuzzes the control socket of a real judge, from a submission that speaks the protocol by itself."""

import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from grader.inside.protocol.encoding import to_text
from grader.inside.protocol.process import (
    Abandon,
    Began,
    Call,
    Computed,
    Hello,
    Idle,
    Mark,
    RealTimer,
    Report,
    Starting,
)
from tests.calling import builder_for, calls_of, execution_of, exercise_with, seeded

# It prints all that the judge sends before time has moved.
SPEAKER = """
    import os, select, sys
    def say(lines):
        runtime = sys.modules["grader.inside.runtime.link"]
        link, page = runtime.clock._links[0], sys.modules["grader.inside.runtime.simulation.page"]
        sys.modules["grader.inside.runtime.simulation.scheduler"].scheduler.stop()
        for line in (*lines, *['["Idle",null,true,false,1,0,"",[],false,true]'] * 2):
            link.socket.sendall(line.encode(errors="surrogatepass") + b"\\n")
            heard = b""
            while line.startswith('["Idle"') and not heard.endswith(b'["Go"]\\n'):
                heard += link.socket.recv(9999)
            print(page.now_ticks(), heard)
        os._exit(0)
"""
numbers = st.sampled_from([0, 1, 2, -1, 999_999, 1_000_000, 2**61, 2**70])
payloads = st.sampled_from(["job", "a:1", "a:1e999", "bad:0", "", "[", '["console",null,"write",[1],{}]'])
well_formed = st.one_of(
    st.builds(Call, numbers, st.booleans(), payloads, payloads),
    st.just(Call(1, True, "job", "")),
    st.builds(Idle, st.none() | numbers, st.booleans(), st.booleans(), st.just(1), numbers, can_go_on=st.booleans()),
    st.builds(Abandon, numbers),
    st.builds(Computed, numbers, numbers),
    st.builds(Hello, st.sampled_from(["control", "monitor", "probe"]), payloads, numbers),
    *(st.builds(kind, payloads) for kind in (Mark, Report, RealTimer)),
    st.sampled_from([Began(), Starting()]),
).map(to_text)
damaged = st.tuples(well_formed, st.integers(0, 9), st.none() | st.text(max_size=3) | st.floats()).map(
    lambda parts: json.dumps([parts[2] if at == parts[1] else each for at, each in enumerate(json.loads(parts[0]))])
)


@pytest.fixture(scope="module")
def calls():
    with exercise_with(limits={"quiet_seconds": 2}) as exercise, calls_of(SPEAKER, exercise) as calls:
        yield calls


def heard_by(calls, lines):
    builder = builder_for(calls)
    builder.job("job", 1, "the secret", cpu=False)
    execution = execution_of(builder.call("say", lines))
    assert not execution.error or "Pipe" in execution.error.name, execution.error
    return [line.partition(" ")[::2] for line in execution.trace.output.splitlines()]


def test_the_answer_comes_when_its_time_has_passed(calls):
    heard = heard_by(calls, [to_text(Call(1, True, "job", "")), to_text(Idle(None, True, False, 1))])
    assert heard and [time for time, said in heard if "the secret" in said] == ["1000000"]


@seeded(120)
@given(st.lists(well_formed | well_formed | damaged | st.text(max_size=4), max_size=6))
@example([to_text(Call(1, True, "job", ""))])
def test_no_message_breaks_the_judge_or_gets_an_answer_early(calls, lines):
    lines = [line for line in lines if "RealTimer" not in line or "Idle" not in "".join(lines)]  # or it waits for real
    assert all(int(time) >= 1_000_000 for time, said in heard_by(calls, lines) if "the secret" in said)
