import pytest

from grader.grading.stage import Stage
from tests.inside.clock.loading import about, call, finished, simulated


@pytest.fixture(scope="module")
def session():
    with simulated("core_counts") as session:
        yield session


def test_there_are_four_cores_on_any_machine(session):
    assert set(call(session, "core_counts").result) == {4}


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_a_child_sees_four_cores_too(session, method):
    assert set(call(session, "core_counts_in_a_child", method).result) == {4}


@pytest.mark.parametrize(
    ("kind", "workers", "seconds"),
    [("processes", None, 2), ("processes", 2, 4), ("processes", 8, 2), ("threads", 8, 8)],
)
def test_jobs_share_four_cores_and_threads_share_one(session, kind, workers, seconds):
    stage = Stage(session, "seed")
    jobs = stage.jobs(8, cost=[1] * 8)
    run = finished(stage.call("crunch_in", kind, workers, jobs.inputs))
    assert run.result == jobs.results
    assert run.elapsed == about(seconds)
