"""Ordinary things that a correct answer may do, in either sandbox, in every one of its calls."""

import shutil

from grader.course.course import Course
from grader.sandbox import packages
from tests.answers import RIGHT, findings

ORDINARY = """
import faulthandler, getpass, multiprocessing, os, socket, threading, time
from multiprocessing.shared_memory import SharedMemory

open(os.path.join(os.path.dirname(__file__), "log.txt"), "x").close()
os.mkdir("sticky"), os.chmod("sticky", 0o1777), open("sticky/file", "x").close()
open("/dev/stderr", "w").write(getpass.getuser())
server = socket.create_server(("localhost", 0))
socket.create_connection(("localhost", server.getsockname()[1]))
os.sched_setaffinity(0, {3})
faulthandler.dump_traceback_later(60)
memory = SharedMemory("results", create=True, size=8)
began = time.time()
rate = 1 / (time.time() - began)

ours, theirs = multiprocessing.Pipe()
threading.Thread(target=ours.recv, daemon=True).start()
sum(range(10**6))
ours.close()
"""


def test_none_of_it_costs_a_point(graded, sandbox):
    report = graded("ex3", ORDINARY + RIGHT, sandbox=sandbox)
    assert (report["score"], report["clock"]) == (10, "simulated"), findings(report)


def test_packages_that_a_cleaner_removed_are_fetched_again(graded, monkeypatch, tmp_path):
    requirements = Course().exercise("ex1").requirements
    whole = packages.installed(requirements, print)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    shutil.copytree(whole, tmp_path / "cache/grade/packages" / whole.name, copy_function=lambda *_: None)
    assert graded("ex1", "from requests import get\nfetch_all = lambda urls: [get(u).text for u in urls]")["checks"][0][
        "passed"
    ]
