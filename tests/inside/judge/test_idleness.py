import pytest

from grader.inside.judge.linux import procfs, threads
from grader.inside.judge.linux.threads import WAITING_CALLS, State, Thread
from tests.calling import builder_for, calls_of, execution_of, exercise_with

CROWD = b"""
import threading, time

def crowd(run):
    for _ in range(60):
        threading.Thread(target=time.sleep, args=[50], daemon=True).start()
        time.sleep(0.01)
"""


def test_the_clock_never_jumps_past_a_thread_that_is_starting(sandbox):
    with exercise_with() as exercise, calls_of(CROWD, exercise, sandbox) as calls:
        runs = [builder_for(calls).call("crowd", run) for run in range(5)]
        assert {(float(run.elapsed), float(run.most_threads)) for run in runs} == {(0.6, 61)}


def look_at(folder, call, timeout, letter, wchan):
    """These states last for microseconds, so the kernel's files are written out as it was seen to write them."""
    threads.use_system_calls_of("x86_64")
    number = next(number for number, name in WAITING_CALLS.items() if name == call).decode()
    files = {
        "syscall": f"{number} 0xa 0x189 0x0 {timeout} 0x0 0x0 0x7ffc 0x7f93\n",
        "stat": f"820 (a) b) {letter}{' 1' * 30}",
        "wchan": wchan,
        "schedstat": "7265136 3766706 58\n",
        "status": "\nvoluntary_ctxt_switches:\t58\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    thread = Thread(str(folder))
    thread.poll()
    thread.close()
    return thread.state


@pytest.mark.parametrize(
    ("seen", "state"),
    [
        (("connect", "0x2", "S", "request_wait_answer"), State.BUSY),  # a path being looked up on FUSE
        (("connect", "0x2", "S", "inet_wait_for_connect"), State.WAITING),
        (("futex", "0x0", "R", "0"), State.BUSY),
        (("futex", "0x0", "D", "folio_wait_bit"), State.BUSY),
        (("futex", "0x0", "S", "__futex_wait"), State.WAITING),
        (("futex", "0x7ffc", "S", "__futex_wait"), State.ON_TIMED_LOCK),
        (("clock_nanosleep", "0x0", "S", "hrtimer_nanosleep"), State.ON_KERNEL_TIMER),
    ],
)
def test_only_a_wait_that_the_submission_or_the_judge_can_end_counts_as_idle(tmp_path, seen, state):
    assert look_at(tmp_path, *seen) is state


FAMILY = b"""
import os, signal, time

def family(run):
    if run % 2:
        for _ in range(3):
            if not os.fork():
                os.fork()
                signal.pause()
        time.sleep(1)
"""


def test_no_process_of_one_call_is_counted_in_the_next(sandbox):
    with exercise_with() as exercise, calls_of(FAMILY, exercise, sandbox) as calls:
        left = [len(execution_of(builder_for(calls).call("family", run)).trace.children_left) for run in range(100)]
    assert set(left[::2]) == {0} and set(left[1::2]) == {6}


def test_threads_that_are_listed_as_children_count_once(monkeypatch):
    """As gVisor lists them."""
    tasks = {7: [7, 8, 9], 8: [7, 8, 9], 9: [7, 8, 9], 10: [10]}
    monkeypatch.setattr(procfs, "own_children", lambda: [7, 8, 9])
    monkeypatch.setattr(procfs, "threads_of", lambda pid: [f"/proc/{pid}/task/{each}" for each in tasks[pid]])
    monkeypatch.setattr(procfs, "children_of", lambda thread: [10] if thread.endswith("/9") else [])
    assert procfs.descendants() == [7, 10]
