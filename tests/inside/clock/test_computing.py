import pytest

from tests.inside.clock.loading import call, cases_in, simulated

LIMIT = 200_000


@pytest.fixture(scope="module")
def session():
    with simulated("computing") as session:
        yield session


@pytest.mark.parametrize("computation", cases_in("computing"))
def test_own_computation_costs_no_simulated_time(session, computation):
    run = call(session, "_beside_a_sleeper", computation, LIMIT)
    assert run.result == sum(range(LIMIT))
    assert run.elapsed == 0
