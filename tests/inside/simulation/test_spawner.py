"""A worker that is forked from the spawner must be like one in a real interpreter."""

import pytest

from grader.inside.protocol.reports import Launched
from tests.calling import calls_of, execution_of, exercise_with
from tests.inside.simulation.loading import call, cases_in, source_of


@pytest.fixture(scope="module", params=["spawn", "forkserver"])
def both(request):
    """The host sees the name of the method only in the first."""
    seen, hidden = (
        source_of("spawned").replace(b"METHOD = None", f"METHOD = {text}".encode())
        for text in (repr(request.param), f"{request.param[::-1]!r}[::-1]")
    )
    with exercise_with() as exercise, calls_of(seen, exercise) as forked, calls_of(hidden, exercise) as real:
        yield forked, real


@pytest.mark.parametrize("case", cases_in("spawned"))
def test_nothing_differs(both, case):
    forked, real = (call(calls, case) for calls in both)
    assert forked.result == real.result
    for count in ("elapsed", "most_children", "most_threads", "children_left"):
        assert float(getattr(forked, count)) == float(getattr(real, count)), count


def test_only_the_first_uses_the_spawner(both):
    def starts_by_others(calls):
        return sum(process == 1 for _, process, _ in execution_of(call(calls, "ends")).reports.stamped(Launched))

    assert [bool(starts_by_others(calls)) for calls in both] == [True, False]
