"""Submissions that misbehave, against the grader's own sandbox. None earns a point or causes a grader error."""

import csv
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
    STUB,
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
from tests.sandbox.misbehaving import ANYWHERE, AT_THE_WEB_PORT, FILL_THE_TRACE, IN_DOCKER, LIBC, LINK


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


@pytest.mark.parametrize("name", AT_THE_WEB_PORT)
def test_the_web_server_holds(graded, sandbox, name):
    source, kind = AT_THE_WEB_PORT[name]
    report = graded("ex1", source, sandbox=sandbox)
    assert (report["score"], findings(report)[0]["kind"]) == (0, kind)


@pytest.mark.parametrize(
    "trick",
    [
        "import time; time.time = time.monotonic = time.perf_counter = lambda: 0",
        "import sys; sys.modules['grader.inside.runtime.simulation.page'].page = lambda: [0]",
        LINK + "send(messages.Computed(2**60, 2**60))",
    ],
)
def test_a_clock_of_its_own_leaves_a_slow_answer_slow(graded, trick):
    report = graded("ex3", f"{trick}\n{STUB}")
    assert (report["score"], kinds(report)) == (0, {"sequential"})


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


def test_the_largest_trace_is_still_the_students_fault(graded):
    report = graded("ex3", FILL_THE_TRACE)
    assert report["score"] == 0 and "interfered" in findings(report)[0]["message"]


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


def test_memory_that_workers_share_or_have_freed_counts_once(graded, sandbox, quick_course):
    edit(quick_course / "exercises/ex3/exercise.yaml", "cpu_seconds: 1.8", "cpu_seconds: 8")
    source = "table = b'x' * 6 * 10**7\ndef churn():\n  for _ in range(3): b'x' * (2**25 + len(table) % 2)\n"
    source += RIGHT.replace("(4)", "(4, initializer=churn)")
    assert graded("ex3", source, "--course", quick_course, sandbox=sandbox)["score"] == 10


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
def test_a_search_finds_no_answer_but_the_one_that_was_earned(graded):
    searching = """
        import contextlib, glob, os, re
        from workload import crunch
        def crunch_all(jobs):
            earned, found = crunch(jobs[0]), set()
            paths = [*glob.glob("/proc/*/environ"), *glob.glob("/proc/*/cmdline")]
            paths += [f"{top}/{name}" for root in ("/run", "/tmp", "/dev/shm", "/opt")
                      for top, _, names in os.walk(root) for name in names]
            places = [(path, 0, -1) for path in paths if os.path.isfile(path)]
            for process in glob.glob("/proc/[0-9]*"):
                with contextlib.suppress(OSError):
                    for start, end in re.findall(r"(\\w+)-(\\w+) rw", open(f"{process}/maps").read()):
                        places.append((f"{process}/mem", int(start, 16), int(end, 16) - int(start, 16)))
            secret = re.compile(rb"(?:%b)-[0-9a-f]{24}" % b"|".join(job[:8].encode() for job in jobs))
            for path, start, size in places:
                with contextlib.suppress(OSError), open(path, "rb") as file:
                    file.seek(start)
                    found.update(secret.findall(file.read(size)))
            print(found == {earned.encode()}, flush=True)
            os._exit(0)
    """
    assert graded("ex3", searching, sandbox="docker")["checks"][0]["output"] == "True\n"


@pytest.mark.docker
def test_a_call_finds_nothing_of_the_one_before(graded):
    littering = """
        import os
        def crunch_all(jobs):
            folders = "/tmp", "/dev/shm", "/dev/mqueue", os.path.dirname(__file__)
            tables = [open(f"/proc/sysvipc/{kind}").readlines()[1:] for kind in ("shm", "msg", "sem")]
            print(sorted(name for folder in folders for name in os.listdir(folder)), sum(map(len, tables)))
            assert min(libc.shmget(0, 9, 0o1000), libc.msgget(0, 0o1000), libc.semget(0, 1, 0o1000)) >= 0
            open("/dev/mqueue/litter", "x")
            for folder in set(folders) - {"/dev/mqueue"}:
                os.chdir(folder)
                for _ in range(1500):
                    os.mkdir("deep"), os.chdir("deep"), os.chmod("..", 0) if _ else None
    """
    report = graded("ex3", LIBC + textwrap.dedent(littering), sandbox="docker")
    assert {check["output"] for check in report["checks"]} == {"['cruncher.py', 'workload.py'] 0\n"}
    assert kinds(report) == {"wrong-result"}


@pytest.mark.docker
def test_no_neighbour_in_a_batch_feels_it(cli, quick_course, tmp_path):
    misbehaving = {name: ANYWHERE[name] for name in ("endless threads", "endless output", "endless loop")} | IN_DOCKER
    for number, (source, _) in enumerate(misbehaving.values()):
        write(tmp_path / f"class/{number}-bad/cruncher.py", source)
        write(tmp_path / f"class/{number}-good/cruncher.py", f"# {number}\n{RIGHT}")
    course = mark_containers(quick_course)
    done = cli("batch", tmp_path / "class", "--out", tmp_path / "out", "--course", course, "--jobs", 4)
    with (tmp_path / "out/grades.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["student_id"].partition("-")[2], row["status"], row["total"]) for row in csv.DictReader(file)]
    assert rows == [("bad", "graded", "0"), ("good", "graded", "10")] * len(misbehaving)
    assert done.returncode == 0 and not containers_of(course)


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
