import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.inside.judge.cores import Cores, Job
from tests.calling import seeded
from tests.inside.judge.test_clock import ManualClock


def finish_times(jobs):
    clock, ends = ManualClock(), {}
    cores = Cores(clock)
    for number, (process, ticks) in enumerate(jobs):
        cores.start(Job(process, ticks, lambda number=number: ends.setdefault(number, clock.now)))
    while clock.next_due() is not None:
        clock.jump()
    return [ends[number] for number in range(len(jobs))]


@pytest.mark.parametrize(
    ("jobs", "ends"),
    [
        ([(n, 100) for n in range(4)], [100] * 4),
        ([(n, 100) for n in range(8)], [200] * 8),
        ([(1, 100), (1, 300), (2, 100)], [200, 400, 100]),
    ],
)
def test_processes_share_the_cores_and_threads_share_one(jobs, ends):
    assert finish_times(jobs) == ends


@seeded(100)
@given(st.lists(st.tuples(st.integers(1, 9), st.integers(0, 10**6)), min_size=1, max_size=20))
def test_no_work_is_free_and_no_core_idles(jobs):
    total = sum(ticks for _, ticks in jobs)
    busiest = max(sum(ticks for owner, ticks in jobs if owner == process) for process, _ in jobs)
    assert max(total / 4, busiest) - 1 <= max(finish_times(jobs)) <= total / 4 + busiest + len(jobs)
