"""CPython's own tests, from this interpreter's installation, on the simulated clock."""

import importlib
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from grader.course.exercise import Exercise
from grader.grading.calls import Calls
from grader.grading.scenario import ScenarioBuilder
from grader.grading.session import Session
from grader.sandbox.local import LocalSandbox
from grader.storage import write_tree
from grader.submission.files import Submission

_ASYNCIO = "futures locks queues runners sock_lowlevel streams taskgroups tasks threads timeouts waitfor"
MODULES = ["threading", "threading_local", "queue", "selectors", *(f"asyncio.test_{n}" for n in _ASYNCIO.split())]
MANIFEST = (
    "{title: CPython, file: answer.py, entry: run, checks: [{id: it, title: It, points: 1}], limits: {threads: 1000}}"
)
ANSWER = """
import unittest

def run(name):
    result = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromName(name).run(result)
    problems = [text.strip().splitlines()[-1] for _, text in result.failures + result.errors]
    return "skipped" if result.skipped else problems[0] if problems else "passed"
"""


def _tests_in(suite: Any) -> Iterator[str]:
    for each in suite:
        yield from _tests_in(each) if isinstance(each, unittest.TestSuite) else [each.id()]


def _outcome(session: Session, test: str) -> str:
    builder = ScenarioBuilder(Calls(session), "seed")
    try:
        return str(builder.call("run", test).result)
    except AssertionError:
        assert builder.evidence.execution
        return f"{builder.evidence.execution.trace.ending} {builder.evidence.execution.trace.detail}"


@click.command()
@click.argument("words", nargs=-1)
@click.pass_obj
def cpython(scratch: Path, words: tuple[str, ...]) -> None:
    """Lists each test that does not pass. WORDS choose among the tests by name."""
    files = {"exercise.yaml": MANIFEST, "answer.py": "", "lesson.md": "", "test_hidden.py": ""}
    write_tree(scratch / "cpython", {name: text.encode() for name, text in files.items()})
    outcomes = []
    with LocalSandbox(print) as sandbox:
        for module in (f"test.test_{name}" for name in MODULES):
            answer = Submission("answer.py", f"{ANSWER}\n# import asyncio, threading".encode())
            session = Session(sandbox, Exercise(scratch / "cpython"), answer, real_time=False)
            for test in _tests_in(unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(module))):
                if not words or any(word in test for word in words):
                    outcomes.append(_outcome(session, test))
                    if outcomes[-1] not in ("passed", "skipped"):
                        print(f"{test}: {outcomes[-1][:200]}", flush=True)
    print(f"{outcomes.count('passed')} of {len(outcomes) - outcomes.count('skipped')} pass.")
