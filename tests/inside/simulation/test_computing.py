import pytest

from tests.inside.simulation.loading import call, cases_in, loaded

LIMIT = 200_000


@pytest.fixture(scope="module")
def calls():
    with loaded("computing") as calls:
        yield calls


@pytest.mark.parametrize("computation", cases_in("computing"))
def test_own_computation_costs_no_simulated_time(calls, computation):
    run = call(calls, "_beside_a_sleeper", computation, LIMIT)
    assert run.result == sum(range(LIMIT))
    assert run.elapsed == 0
