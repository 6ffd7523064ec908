import pytest

from tests.calling import builder_for
from tests.inside.simulation.loading import about, call, finished, loaded


@pytest.fixture(scope="module")
def calls():
    with loaded("core_counts") as calls:
        yield calls


def test_there_are_four_cores_on_any_machine(calls):
    assert set(call(calls, "core_counts").result) == {4}


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_a_child_sees_four_cores_too(calls, method):
    assert set(call(calls, "core_counts_in_a_child", method).result) == {4}


@pytest.mark.parametrize(
    ("kind", "workers", "seconds"),
    [("processes", None, 2), ("processes", 2, 4), ("processes", 8, 2), ("threads", 8, 8)],
)
def test_jobs_share_four_cores_and_threads_share_one(calls, kind, workers, seconds):
    builder = builder_for(calls)
    jobs = builder.jobs(8, cost=[1] * 8)
    run = finished(builder.call("crunch_in", kind, workers, jobs.inputs))
    assert run.result == jobs.results
    assert run.elapsed == about(seconds)
