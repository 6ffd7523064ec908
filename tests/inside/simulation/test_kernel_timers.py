import pytest

from tests.calling import builder_for, execution_of
from tests.inside.simulation.loading import about, call, loaded


@pytest.fixture(scope="module")
def calls():
    with loaded("kernel_timers") as calls:
        yield calls


@pytest.mark.parametrize(
    "wait", ["sleep_program", "sleep_in_a_shell", "socket_option", "imported_again", "isolated_python"]
)
def test_a_wait_outside_the_patched_calls_is_still_simulated(calls, wait):
    assert call(calls, wait, 30).elapsed == about(30)


@pytest.mark.parametrize(
    ("wait", "named_as"), [("sleep_in_c", "a timer in the program"), ("sleep_by_its_path", "`sleep`")]
)
def test_time_follows_the_real_clock_while_the_kernel_keeps_a_timer(calls, wait, named_as):
    execution = execution_of(builder_for(calls).call("_then_a_long_sleep", wait, 0.5))
    assert named_as in execution.trace.real_timer
    assert execution.returned and execution.duration > 50 and execution.counts.wakeups == 1


def test_other_threads_run_while_one_is_blocked_in_c(calls):
    assert call(calls, "blocked_in_c").result == "x"
