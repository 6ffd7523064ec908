import pytest

from tests.inside.simulation.loading import about, call, cases_in, loaded


@pytest.fixture(scope="module")
def calls():
    with loaded("environments") as calls:
        yield calls


@pytest.mark.parametrize("case", cases_in("environments"))
def test_a_child_stays_on_the_simulated_clock(calls, case):
    run = call(calls, case)
    assert run.result == 0, run.output
    assert run.elapsed == about(5)
