import pytest

from tests.inside.clock.loading import call, loaded


@pytest.mark.parametrize(
    ("wait", "named_as"),
    [("sleep_program", "`sleep`"), ("sleep_in_c", "a timer in the program"), ("socket_option", "socket timeout")],
)
def test_a_wait_that_cannot_be_simulated_is_named_and_timed_for_real(wait, named_as):
    with loaded("kernel_timers") as session:
        run = call(session, wait, 0.3)
    assert session.real_time
    assert named_as in session.notes[0]
    assert run.elapsed >= 0.29  # a socket's timeout is counted in the kernel's coarse ticks
