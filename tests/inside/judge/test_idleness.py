from grader.course.course import Course
from grader.grading.session import Session
from grader.grading.stage import Stage
from grader.sandbox.choice import plan_sandbox
from grader.submission.files import Submission

# Each sleeper keeps a link to the judge, so the next wait must connect anew, through the file system.
CROWD = b"""
import threading, time

def crowd(run):
    for _ in range(60):
        threading.Thread(target=time.sleep, args=[50], daemon=True).start()
        time.sleep(0.01)
"""


def test_the_clock_never_jumps_past_a_thread_that_waits_for_the_file_system(sandbox):
    """On fuse-overlayfs, `connect` sleeps like any wait while the path is looked up."""
    exercise = Course().exercise("ex3")
    with plan_sandbox(sandbox, [exercise], print).open() as opened:
        stage = Stage(Session(opened, exercise, Submission("crowd.py", CROWD), real_time=False), "seed")
        assert {stage.call("crowd", run).duration for run in range(20)} == {0.6}
