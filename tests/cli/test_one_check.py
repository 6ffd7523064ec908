import json
import os
import pty
import subprocess

import pytest

from tests.answers import edit, write
from tests.cli.lessons import RIGHT, SUITE, enrol
from tests.conftest import GRADE

STOPS = "import time\ndef double(n):\n    began = time.monotonic()\n    breakpoint()\n    return 2 * n\n"


@pytest.fixture
def work(cli, tmp_path):
    work, exercise = enrol(cli, tmp_path), tmp_path / "course/exercises/one"
    edit(exercise / "exercise.yaml", "checks:\n", "checks:\n- {id: zero, title: Twice nothing, points: 1}\n")
    write(
        exercise / "test_hidden.py",
        f"{SUITE}def test_zero(submission):\n    assert submission.call('double', 0).result == 0\n",
    )
    assert cli("init", "--course", "course").returncode == 0
    return work


def test_one_check_runs_alone_and_is_no_progress(cli, work):
    passed = cli("one", "--check", "zero", "--sandbox", "local", "--json")
    assert passed.returncode == 0 and [check["id"] for check in json.loads(passed.stdout)["checks"]] == ["zero"]
    assert cli("one", "--check", "test_twice", "--sandbox", "local").returncode == 1
    assert "-/11" in cli("list").stdout


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--check", "twcie"], "Did you mean twice? Its checks are zero, twice."),
        (["--check", ""], "has no check"),
        (["--debug"], "`grade one --check zero --debug`"),
        (["--check", "zero", "--debug", "--json"], "--json"),
        (["--check", "zero", "--debug", "--real-time"], "--real-time"),
    ],
)
def test_a_wrong_call_says_what_to_type(cli, work, options, words):
    done = cli("one", *options)
    assert done.returncode == 2 and words in done.stderr


def test_other_peoples_code_gets_no_debugger(cli, work, tmp_path):
    done = cli("one", write(tmp_path / "theirs.py", RIGHT), "--check", "zero", "--debug", "--sandbox", "local")
    assert done.returncode == 2 and "only for your own work" in done.stderr


def test_a_stray_breakpoint_costs_nothing_and_is_named(cli, work):
    write(work / "one/doubler.py", STOPS)
    done = cli("one", "--sandbox", "local")
    assert done.returncode == 0 and "breakpoint() at line 4" in done.stdout and "--debug" in done.stdout


def test_pdb_works_in_a_terminal_while_the_clock_stands_still(work, sandbox):
    write(work / "one/doubler.py", STOPS)
    ours, theirs = pty.openpty()
    command = [GRADE, ".", "--check", "twice", "--debug", "--sandbox", sandbox]
    with subprocess.Popen(command, cwd=work / "one", stdin=theirs, stdout=theirs) as debugging:

        def reply_to(typed):
            os.write(ours, typed)
            shown = b""
            while not shown.endswith(b"(Pdb) "):
                shown += os.read(ours, 4096)
            return shown

        assert b"return 2 * n" in reply_to(b"")
        assert b"(21, True)" in reply_to(b"p n, time.monotonic() - began < 1e-6\n")
        os.write(ours, b"c\n")
        assert debugging.wait() == 0
    os.close(ours)
    os.close(theirs)
