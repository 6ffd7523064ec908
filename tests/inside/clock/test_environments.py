import pytest

from tests.inside.clock.loading import about, call, cases_in, simulated


@pytest.fixture(scope="module")
def session():
    with simulated("environments") as session:
        yield session


@pytest.mark.parametrize("case", cases_in("environments"))
def test_a_child_stays_on_the_simulated_clock(session, case):
    run = call(session, case)
    assert run.result == 0, run.trace.output
    assert run.elapsed == about(5)
