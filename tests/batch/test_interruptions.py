import errno
import os
import signal
import subprocess
from concurrent.futures import BrokenExecutor

import docker
import pytest

from grader.batch.executors import local_executor
from grader.batch.run import Output, Request, run_batch
from tests.answers import BUSY, RIGHT, containers_of, copy_course, edit, eventually, mark_containers, write
from tests.batch.relay import relay_to_daemon
from tests.conftest import GRADE

CLASS = {f"student{n}": f"# {n}\n{RIGHT}" for n in range(6)}


def verdicts(out):
    return {path: path.stat().st_mtime_ns for path in out.glob("store/verdicts/*.json")}


def assert_a_rerun_grades_only_the_rest(batch, source, course, out):
    kept = verdicts(out)
    rows = batch(source, "--course", course, sandbox="docker")
    assert [row["total"] for row in rows.values()] == ["10"] * 6
    assert kept.items() <= verdicts(out).items()
    rest = "1 answer was" if len(kept) == 5 else f"{6 - len(kept)} answers were"
    assert f". {rest} graded" in batch.done.stdout


def start(source, out, *options):
    command = [GRADE, "batch", source, "--out", out, "--jobs", "2", *options]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True)


@pytest.mark.docker
@pytest.mark.parametrize(
    ("kill", "how"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGKILL)], ids=["ctrl-c", "kill-9"]
)
def test_the_same_command_finishes_an_interrupted_batch(batch, folders, out, tmp_path, kill, how):
    course, source = mark_containers(copy_course(tmp_path / "course")), folders(**CLASS)
    running = start(source, out, "--course", course)
    eventually(lambda: verdicts(out))
    kill(running.pid, how)
    assert running.wait() in (130, -9)
    eventually(lambda: not containers_of(course))
    assert_a_rerun_grades_only_the_rest(batch, source, course, out)


@pytest.mark.docker
def test_a_container_stopped_from_outside_is_no_zero(folders, out, table, tmp_path):
    course = mark_containers(copy_course(tmp_path / "course"))
    running = start(folders(alpha=f"sum(range(10**7))\n{RIGHT}"), out, "--course", course)
    (victim,) = eventually(lambda: [each for each in containers_of(course) if each["State"] == "running"])
    docker.from_env().api.kill(victim["Id"])
    assert running.wait() == 0
    assert table()[0]["total"] == "10" and not containers_of(course)


@pytest.mark.docker
def test_losing_the_daemon_gives_no_zero_and_the_same_command_finishes(
    batch, folders, out, table, tmp_path, monkeypatch
):
    course, source = mark_containers(copy_course(tmp_path / "course")), folders(**CLASS)
    with monkeypatch.context() as patch, relay_to_daemon() as address:
        patch.setenv("DOCKER_HOST", address)
        running = start(source, out, "--course", course)
        eventually(lambda: verdicts(out))
    assert running.wait() == 3
    kept = verdicts(out)
    expected = [("graded", "10")] * len(kept) + [("grader-error", "")] * (6 - len(kept))
    assert sorted((row["status"], row["total"]) for row in table()) == expected
    assert_a_rerun_grades_only_the_rest(batch, source, course, out)
    eventually(lambda: all(each["State"] == "created" for each in containers_of(course)))
    for never_ran in containers_of(course):  # a grading would wait a minute to be sure of that
        docker.from_env().api.remove_container(never_ran["Id"])


def test_an_endless_loop_does_not_hold_up_the_rest(folders, out, tmp_path):
    course = copy_course(tmp_path / "course")
    edit(course / "exercises/ex3/exercise.yaml", "cpu_seconds: 8", "cpu_seconds: 120")
    running = start(folders(a=BUSY, b=RIGHT, c=f"#\n{RIGHT}"), out, "--course", course, "--sandbox", "local")
    eventually(lambda: len(verdicts(out)) == 2)
    assert running.poll() is None
    second = subprocess.run([GRADE, "batch", tmp_path / "class", "--out", out], capture_output=True, text=True)
    running.kill(), running.wait()
    assert second.returncode == 2 and "Another `grade batch`" in second.stderr


@pytest.mark.parametrize("writes_before_the_disk_is_full", [2, 8, 10, 12, 14])
def test_a_full_disk_loses_nothing(batch, folders, out, monkeypatch, writes_before_the_disk_is_full):
    source = folders(alpha=RIGHT)
    room, real_fsync = iter(range(writes_before_the_disk_is_full)), os.fsync

    def fsync(file):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        real_fsync(file)

    monkeypatch.setattr(os, "fsync", fsync)
    monkeypatch.setattr("grader.grading.suite.check_suite", lambda _: None)  # pytest cannot run within itself
    with pytest.raises(OSError, match="No space"):
        run_batch(Request(source, sandbox="local"), out, Output())
    assert batch(source)["alpha"]["total"] == "10"
    assert not list(out.rglob("*.draft"))


def interruptible(command, tmp_path, **env):
    """Started as a terminal starts it, with an empty TMPDIR."""
    (tmp_path / "tmp").mkdir()
    return subprocess.Popen(
        command,
        env=os.environ | {"TMPDIR": str(tmp_path / "tmp")} | env,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


@pytest.mark.parametrize(
    ("moment", "how"),
    [("grade-*", signal.SIGINT), ("*/*/ex3/test_hidden.py", signal.SIGINT), ("*/*/ex3/*/*.pyc", signal.SIGKILL)],
    ids=["ctrl-c while workers start", "ctrl-c while they grade", "kill-9"],
)
def test_an_interrupted_batch_ends_quietly_and_leaves_no_suite_behind(folders, out, tmp_path, moment, how):
    source = folders(**{f"student{n}": f"# {n}\n{BUSY}" for n in range(6)})
    running = interruptible([GRADE, "batch", source, "--out", out, "--sandbox=local", "--jobs=1"], tmp_path)
    eventually(lambda: list((tmp_path / "tmp").glob(moment)))
    os.killpg(running.pid, how)
    errors = running.communicate()[1]  # the workers share this pipe, so they have ended too
    assert (running.returncode, errors.strip()) == ((130, "Interrupted.") if how == signal.SIGINT else (-9, ""))
    assert list((tmp_path / "tmp").iterdir()) == []


PRESS_CTRL_C = "import signal\ndef press(*_):\n    signal.raise_signal(signal.SIGINT)\n"


@pytest.mark.parametrize("module", ["click", "yaml"])
@pytest.mark.parametrize(
    "moment",
    [
        "press()",
        "class Field:\n    __set_name__ = press\nclass Record:\n    field = Field()",
        "class Garbage:\n    __del__ = press\nGarbage()",
        "try:\n    press()\nexcept BaseException:\n    raise ImportError('initialization failed')",
    ],
    ids=["in a module", "in a class statement", "in a finalizer", "in an extension"],
)
def test_ctrl_c_during_an_import_is_status_130(tmp_path, module, moment):
    write(tmp_path / f"modules/{module}.py", PRESS_CTRL_C + moment)
    running = interruptible([GRADE, "list"], tmp_path, PYTHONPATH=str(tmp_path / "modules"))
    assert (running.communicate()[1].strip(), running.returncode) == ("Interrupted.", 130)


def test_a_worker_that_dies_fails_only_its_own_task():
    with local_executor(1) as (pool, _):
        dying, printing = pool.submit(os._exit, 1), pool.submit(os.write, 1, b"noise")
        assert isinstance(dying.exception(), BrokenExecutor)
        assert printing.result() == 5
