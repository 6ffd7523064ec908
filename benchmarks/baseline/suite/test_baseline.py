"""The usual way to grade ex1-ex3: wall-clock assertions in the submission's own process.

SUBMISSION=path/to/file.py pytest test_baseline.py -k ex1

One unit is 0.2 s, a fifth of what the exercises state, so that this is a quick suite and
not a straw man. ex3 is held to the cores this machine has.
"""

import asyncio
import importlib.util
import inspect
import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

UNIT = float(os.environ.get("UNIT", "0.2"))
CORES = min(4, len(os.sched_getaffinity(0)))


@pytest.fixture(scope="session")
def submission():
    spec = importlib.util.spec_from_file_location("submission", os.environ["SUBMISSION"])
    module = sys.modules["submission"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(scope="session")
def url():
    class Slow(BaseHTTPRequestHandler):
        def do_GET(self):
            _, name, units = self.path.split("/")
            time.sleep(float(units) * UNIT)
            self.send_response(500 if name == "bad" else 200)
            self.send_header("Content-Length", str(len(name)))
            self.end_headers()
            self.wfile.write(name.encode())

        def log_message(self, *args):
            pass

    ThreadingHTTPServer.request_queue_size = 128
    server = ThreadingHTTPServer(("127.0.0.1", 0), Slow)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return lambda name, units: f"http://127.0.0.1:{server.server_port}/{name}/{units}"


def timed(function, argument):
    began = time.perf_counter()
    value = function(argument)
    if inspect.iscoroutine(value):
        value = asyncio.run(value)
    return value, (time.perf_counter() - began) / UNIT


def jobs(*units):
    return [f"j{n}:{cost * UNIT}" for n, cost in enumerate(units)]


def answers(count):
    return [f"J{n}" for n in range(count)]


def test_ex1_order(submission, url):
    assert timed(submission.fetch_all, [url("a", 0.9), url("b", 0.1), url("c", 0.5)])[0] == ["a", "b", "c"]


def test_ex1_three_overlap(submission, url):
    assert timed(submission.fetch_all, [url(n, 1) for n in "abc"])[1] < 2


def test_ex1_fifty_overlap(submission, url):
    assert timed(submission.fetch_all, [url(n, 1) for n in range(50)])[1] < 2


def test_ex1_errors_surface(submission, url):
    with pytest.raises(Exception):  # noqa: B017 - any exception will do
        timed(submission.fetch_all, [url("a", 1), url("bad", 0.5)])


def longest_stall(work):
    async def watch():
        task, worst = asyncio.ensure_future(work), 0.0
        while not task.done():
            began = time.perf_counter()
            await asyncio.sleep(0.005)
            worst = max(worst, time.perf_counter() - began)
        return worst

    return asyncio.run(watch())


def test_ex2_results_and_pauses(submission):
    value, units = timed(submission.index_all, jobs(0.02, 0.02, 0.02))
    assert value == answers(3) and units * UNIT >= 0.4


def test_ex2_small_documents(submission):
    assert longest_stall(submission.index_all(jobs(0.02, 0.02))) < 0.1


def test_ex2_large_document(submission):
    assert longest_stall(submission.index_all(jobs(1))) < 0.1


def test_ex3_order(submission):
    assert timed(submission.crunch_all, jobs(0.9, 0.1, 0.5))[0] == answers(3)


def test_ex3_speed_up(submission):
    assert timed(submission.crunch_all, jobs(*[1] * 8))[1] < 8 / CORES * 1.5


def test_ex3_many_small_jobs(submission):
    assert timed(submission.crunch_all, jobs(*[0.05] * 100))[1] < 5 / CORES * 1.5


def test_ex3_errors_surface(submission):
    with pytest.raises(ValueError):
        timed(submission.crunch_all, [*jobs(1), "bad:0"])
