import pytest

from tests.inside.clock.loading import call, cases_in, simulated


@pytest.fixture(scope="module")
def session():
    with simulated("spinners") as session:
        yield session


@pytest.mark.parametrize("spinner", cases_in("spinners"))
def test_a_spinner_lets_time_pass_and_overshoots_little(session, spinner):
    assert 0.5 <= call(session, spinner, 0.5).elapsed <= 0.52
