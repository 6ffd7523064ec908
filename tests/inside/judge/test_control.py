import socket
from contextlib import suppress

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course.manifest import Limits
from grader.inside.judge.control import ControlClient, World
from grader.inside.judge.record import CallOver, Record
from grader.inside.judge.schedule import Schedule
from grader.inside.judge.switchboard import Switchboard

VERBS = "sleep wait still-waiting spin wake job inspector waiting-at blocked-at others pong request began mark notice"
verbs = st.sampled_from([*VERBS.encode().split(), b"threads", b"starting", b"started", b"alarm", b"ended"])
details = st.sampled_from([b"", b"0", b"-1", b"5 5", b"9" * 5000, b"stuck", b'"a:1"', b'"job"', b'"a:1e999"', b"nan"])
messages = st.tuples(verbs | st.binary(max_size=4), details | st.binary(max_size=9)).map(b" ".join)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(messages, max_size=8))
def test_no_message_breaks_the_judge_or_gets_an_answer_early(lines):
    schedule, switchboard = Schedule(memoryview(bytearray(8)).cast("q")), Switchboard()
    tasks = {"job": {"kind": "job", "tries": [{"ticks": 5, "fate": "answers"}], "answer": "secret"}}
    scenario = {"request": {}, "tasks": tasks, "endless_after_rounds": 9}
    world = World(scenario, schedule, Record(schedule, msgspec.to_builtins(Limits())), "name")
    ours, theirs = socket.socketpair()
    with ours:
        ControlClient(switchboard, theirs, world)
        ours.sendall(b"\n".join(lines) + b"\n")
        with suppress(CallOver):
            switchboard.serve()
        theirs.send(b".")
        assert b"secret" not in ours.recv(65536) and schedule.now == 0
    switchboard.close()
