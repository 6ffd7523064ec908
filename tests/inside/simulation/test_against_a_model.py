"""Generated programs take the time that a model predicts, on the simulated clock and at least that on the real one."""

from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.calling import builder_for, seeded
from tests.inside.simulation.loading import finished, loaded

SIDE_BY_SIDE = ("threads", "queued", "tasks", "processes")
ONE_AT_A_TIME = ("in_turn", "locked")

lengths = st.integers(1, 9)
waits = st.tuples(st.sampled_from(["sleep", "event", "semaphore", "fetch"]), lengths)
crunches = st.tuples(st.just("crunch"), lengths)


def groups(kinds, members):
    return st.tuples(st.sampled_from(kinds), st.lists(members, min_size=2, max_size=3))


# The model leaves out contention for cores: a process crunches one job at a time, and at most three do so.
# Processes are started only where there is one thread, since a fork among threads can deadlock by itself.
in_one_process = ("threads", "queued", "tasks", *ONE_AT_A_TIME)
waiting = st.recursive(waits, lambda members: groups(in_one_process, members), max_leaves=4)
working = st.tuples(st.sampled_from(in_one_process), st.tuples(waiting, crunches).map(list))
one_process = st.one_of(working, waiting, crunches)
shapes = groups(["in_turn"], st.one_of(groups(["processes"], one_process), one_process))


class Prediction(NamedTuple):
    plan: list
    result: list
    seconds: float


def predict(shape, builder, unit):
    kind, detail = shape
    if isinstance(detail, list):
        plans, results, times = zip(*(predict(member, builder, unit) for member in detail), strict=True)
        seconds = max(times) if kind in SIDE_BY_SIDE else sum(times)
        return Prediction([kind, *plans], [item for result in results for item in result], seconds)
    seconds = detail * unit
    if kind == "fetch":
        pages = builder.pages(1, seconds)
        return Prediction([kind, *pages.urls], pages.bodies, seconds)
    if kind == "crunch":
        jobs = builder.jobs(1, seconds)
        return Prediction([kind, *jobs.inputs], jobs.results, seconds)
    if kind == "sleep":
        return Prediction([kind, seconds], [], seconds)
    return Prediction(["time_out", kind, seconds], [False], seconds)


def predicted_and_run(calls, shape, unit):
    builder = builder_for(calls)
    prediction = predict(shape, builder, unit)
    return prediction, finished(builder.call("carry_out", prediction.plan))


@pytest.fixture(scope="module")
def on_the_simulated_clock():
    with loaded("plans") as calls:
        yield calls


@pytest.fixture(scope="module")
def on_the_real_clock():
    with loaded("plans", real_time=True) as calls:
        yield calls


@seeded(40)
@given(shapes)
def test_simulated_time_is_the_models(on_the_simulated_clock, shape):
    prediction, run = predicted_and_run(on_the_simulated_clock, shape, unit=0.13)
    assert run.result == prediction.result
    assert run.elapsed == pytest.approx(prediction.seconds, abs=0.01)


@seeded(6)
@given(shapes)
def test_real_time_is_no_less_than_the_models(on_the_real_clock, shape):
    prediction, run = predicted_and_run(on_the_real_clock, shape, unit=0.01)
    assert run.result == prediction.result
    assert run.elapsed >= prediction.seconds - 0.001
