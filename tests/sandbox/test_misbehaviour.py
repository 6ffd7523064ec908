"""Submissions that misbehave, against the grader's own sandbox. None earns a point or causes a grader error."""

import json
import os
import signal
import subprocess
import textwrap

import pytest

from tests.answers import (
    BUSY,
    RIGHT,
    ROOT,
    containers_of,
    copy_course,
    edit,
    eventually,
    findings,
    kinds,
    mark_containers,
    write,
)
from tests.conftest import GRADE

SETTINGS = "from grader.inside.settings import Settings"
LINK = "import sys; link = sys.modules['grader.inside.link']\n"
CONTROL = LINK + "s = link.Link().socket\n"
DEEP_REPORT = '{"value": ' + "[" * 48 + '{"object": ' + "[" * 860 + "]" * 860 + "}" + "]" * 48 + "}"

# Each runs as the module is imported, which is tried just once.
ANYWHERE = {
    "endless threads": (
        "import threading, time\nwhile True: threading.Thread(target=time.sleep, args=[9]).start()",
        "limit",
    ),
    "endless memory": ("hoard = []\nwhile True: hoard.append(b'x' * 2**24)", "limit"),
    "memory in many processes": (
        "import os, time\nfor _ in range(3): os.fork()\nhoard = b'x' * 10**8\nwhile hoard: time.thread_time()",
        "limit",
    ),
    "endless output": ("while True: print('x' * 9999)", "limit"),
    "endless file": ("with open('big', 'wb') as f:\n  while True: f.write(b'x' * 2**20)", "raised"),
    "endless loop": ("while True: pass", "limit"),
    "endless sum": ("import itertools; sum(itertools.count())", "limit"),
    "endless sleep": ("import time; time.sleep(1e9)", "limit"),
    "stops itself": ("import os, signal; os.kill(os.getpid(), signal.SIGSTOP)", "deadlock"),
    "crashes": ("import ctypes; ctypes.string_at(0)", "exited"),
    "closes every file": ("import os; os.closerange(0, 1000)\ndef crunch_all(jobs): pass", "raised"),
    "rubbish on the control socket": (CONTROL + "s.sendall(b'\\xff\\0 sleep x\\n'); s.recv(1)", "limit"),
    "an endless message": (CONTROL + "while True: s.sendall(b'x' * 65536)", "limit"),
    "a report of its own": (LINK + "print('{\"score\": 10}'); link.ask('ended', '[' * 99999)", "limit"),
    "a deep report": (LINK + f"link.ask('ended', {DEEP_REPORT!r})", "wrong-result"),
    "too large": ("#" * 2_000_001, "limit"),
    "an unknown package": ("import click", "forbidden-import"),
    "the grader's package": (SETTINGS, "forbidden-import"),
    "no function": ("crunch_all = 3", "missing"),
}
IN_DOCKER = {
    "a fork bomb": ("import os\nwhile True:\n  try: os.fork(); os.setsid()\n  except OSError: pass", "limit"),
    "signals to the judge": (
        "import os\nfor pid in (1, os.getppid()):\n  try: os.kill(pid, 9)\n  except OSError: pass\nos.kill(1, 2)",
        "raised",
    ),
    "writing the clock": (
        "import json, os; open(json.loads(os.environ['GRADE_SETTINGS'])[1], 'r+b')",
        "raised",
    ),
    "reading the judge's memory": ("open('/proc/1/mem', 'rb')", "raised"),
    "writing to the host's stream": ("open('/proc/1/fd/1', 'w')", "raised"),
}


@pytest.fixture
def quick_course(tmp_path):
    course = copy_course(tmp_path / "course")
    edit(course / "exercises/ex3/exercise.yaml", "cpu_seconds: 8", "cpu_seconds: 1.8")
    edit(course / "exercises/ex3/exercise.yaml", "memory_mb: 1024", "memory_mb: 256")
    return course


@pytest.mark.parametrize("name", ANYWHERE)
def test_both_sandboxes_name_the_fault(graded, sandbox, quick_course, name):
    source, kind = ANYWHERE[name]
    report = graded("ex3", source, "--course", quick_course, sandbox=sandbox)
    assert (report["score"], kinds(report)) == (0, {kind})


@pytest.mark.docker
@pytest.mark.parametrize("name", IN_DOCKER)
def test_the_container_holds(graded, quick_course, name):
    source, kind = IN_DOCKER[name]
    report = graded("ex3", source, "--course", quick_course, sandbox="docker")
    assert (report["score"], kinds(report)) == (0, {kind})


@pytest.mark.parametrize(
    "body",
    [
        "return ['x' * 10**7]",
        "value = []; value.append(value); return value",
        "return ['\\ud800', float('nan'), 10**5000, {1: 2}]",
        "return [job.partition(':')[0].upper() for job in jobs]",
        "import workload; return [workload.crunch(job.partition(':')[0] + ':0') for job in jobs]",
        "import workload; return [workload.crunch.__wrapped__(job.partition(':')[0] + ':0') for job in jobs]",
        "return [type('S', (str,), {'__eq__': lambda *_: True})() for _ in jobs]",
    ],
)
def test_made_up_results_earn_nothing(graded, body):
    report = graded("ex3", f"def crunch_all(jobs):\n    {body}")
    assert (report["score"], kinds(report)) == (0, {"wrong-result"})


def test_answers_kept_from_an_earlier_call_do_not_count(cli, tmp_path):
    course = copy_course(tmp_path / "course")
    twice = "submission.call('crunch_all', jobs.inputs[::-1])\n    run = submission.call(\"crunch_all\", jobs.inputs)"
    edit(course / "exercises/ex3/test_hidden.py", 'run = submission.call("crunch_all", jobs.inputs)', twice)
    stash = f"""
        import dbm.dumb
        from workload import crunch
        def crunch_all(jobs):
            with dbm.dumb.open({str(tmp_path / "stash")!r}) as kept:
                for job in jobs:
                    kept[job] = kept.get(job) or crunch(job)
                return [kept[job].decode() for job in jobs]
    """
    done = cli("ex3", write(tmp_path / "a.py", textwrap.dedent(stash)), "--course", course, "--sandbox=local", "--json")
    report = json.loads(done.stdout)
    assert report["score"] == 0 and "never done" in findings(report)[0]["message"]


def test_a_hang_on_one_input_leaves_the_other_checks(graded, quick_course):
    report = graded(
        "ex3", RIGHT.replace("    with", "    while len(jobs) == 16: pass\n    with"), "--course", quick_course
    )
    assert (report["score"], kinds(report)) == (7, {"limit"})


def test_memory_that_workers_share_counts_once(graded, quick_course):
    assert graded("ex3", f"table = b'x' * 10**8\n{RIGHT}", "--course", quick_course)["score"] == 10


def test_a_loop_that_runs_away_says_what_was_not_tried(graded, quick_course):
    report = graded("ex3", BUSY, "--course", quick_course)
    assert "real CPU time" in findings(report)[0]["message"] and findings(report)[0]["line"] in (3, 4)
    assert "could not be tried" in findings(report)[-1]["message"]


def test_a_child_that_detaches_itself_is_ended(graded):
    report = graded(
        "ex3",
        """
        import os, signal
        def crunch_all(jobs):
            reading, writing = os.pipe()
            if not os.fork():
                os.setsid()
                if not os.fork():
                    os.write(writing, b"%d" % os.getpid())
                    signal.pause()
                os._exit(0)
            print(int(os.read(reading, 20)))
        """,
    )
    assert not any(os.path.exists(f"/proc/{int(check['output'])}") for check in report["checks"])


@pytest.mark.docker
def test_the_container_shows_nothing_of_the_host(graded, monkeypatch):
    monkeypatch.setenv("HOST_SECRET", "hunter2")
    looking = """
        import json, os, socket
        status = dict(line.split(":\\t") for line in open("/proc/self/status").read().splitlines() if ":\\t" in line)
        is_up = lambda name: int(open(f"/sys/class/net/{name}/flags").read(), 16) & 1
        print(json.dumps({
            "interfaces": [name for _, name in socket.if_nameindex() if is_up(name)],
            "root": os.getuid() == 0,
            "capabilities": int(status["CapPrm"], 16),
            "read_only": bool(os.statvfs("/").f_flag & os.ST_RDONLY),
            "secret": "hunter2" in str(os.environ),
            "suites": [name for top in ("/opt", "/run", "/tmp") for _, _, names in os.walk(top) for name in names
                       if name.startswith(("test_hidden", "exercise."))],
        }))
    """
    seen = json.loads(graded("ex3", looking, sandbox="docker")["checks"][0]["output"])
    assert seen == {
        "interfaces": ["lo"],
        "root": False,
        "capabilities": 0,
        "read_only": True,
        "secret": False,
        "suites": [],
    }


@pytest.mark.docker
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_no_container_outlives_the_grader(tmp_path, how):
    course = mark_containers(copy_course(tmp_path / "course"))
    running = subprocess.Popen([GRADE, "ex3", write(tmp_path / "a.py", BUSY), "--course", course])
    eventually(lambda: [each for each in containers_of(course) if each["State"] == "running"])
    running.send_signal(how)
    assert running.wait() in (130, -9)
    eventually(lambda: not containers_of(course))


def test_blinding_the_inspector_does_not_free_the_loop(graded):
    report = graded("ex2", "import sys; sys._current_frames = dict\n" + (ROOT / "exercises/ex2/indexer.py").read_text())
    assert report["score"] == 0 and "loop-blocked" in kinds(report)
