import pytest

from tests.inside.simulation.loading import call, cases_in, loaded


@pytest.fixture(scope="module")
def calls():
    with loaded("spinners") as calls:
        yield calls


@pytest.mark.parametrize("spinner", cases_in("spinners"))
def test_a_spinner_lets_time_pass_and_overshoots_little(calls, spinner):
    assert 0.5 <= call(calls, spinner, 0.5).elapsed <= 0.52
