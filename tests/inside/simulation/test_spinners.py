import pytest

from tests.inside.simulation.loading import call, cases_in, loaded


@pytest.fixture(scope="module")
def calls():
    with loaded("spinners") as calls:
        yield calls


@pytest.mark.parametrize("spinner", cases_in("spinners"))
def test_a_spinner_lets_time_pass_and_overshoots_little(calls, spinner):
    assert 0.5 <= call(calls, spinner, 0.5).elapsed <= 0.52


@pytest.mark.parametrize("read_clock", [False, True])
@pytest.mark.parametrize("selector", ["SelectSelector", "PollSelector", "EpollSelector"])
def test_polling_a_socket_beside_much_data_stays_far_from_the_limit_of_cpu_time(calls, selector, read_clock):
    run = call(calls, "_turns_on_a_socket_beside_much_data", selector, read_clock)
    assert run.result < 20_000 and 0.5 <= run.elapsed <= 0.52
