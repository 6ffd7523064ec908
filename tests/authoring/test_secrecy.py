import json
import shutil

import pytest

from grader.storage import read_tree
from tests.answers import edit, write

TELLS_ALL = """\
import subprocess
from concurrent.futures import ThreadPoolExecutor
from service import look_up

def look_up_all(keys):
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(look_up, keys))
    if len(keys) == 1:
        print(keys)
        ENDING
    return answers
"""
SECRET = """\
def test_error(submission, workload):
    answer = workload.job("CLASSIFIED", 0.05, cpu=False)
    run = submission.call("look_up_all", ["CLASSIFIED"])
    assert run.result == [answer]
    assert run.elapsed < 0.0123, "sequential: CLASSIFIED"
"""


@pytest.fixture(autouse=True)
def classified(exercise):
    write(exercise / "test_secret.py", SECRET)


@pytest.mark.parametrize("ending", ["raise KeyError(keys)", "pass", "subprocess.run(['sleep', '0.5s'])"])
def test_a_result_holds_nothing_of_a_secret_run(graded, course, ending):
    report = graded("demo", TELLS_ALL.replace("ENDING", ending), "--course", course)
    secret = report["checks"][-1]
    (finding,) = secret["findings"]
    assert (report["score"], report["max_score"], report["points_after_hand_in"]) == (8, 10, 0)
    assert (secret["measurements"], secret["timeline"], secret["output"], report["notes"]) == ([], None, "", [])
    assert (finding["kind"], finding["line"], finding["stack"]) == ("secret-check-failed", None, [])
    assert "CLASSIFIED" not in json.dumps(report)
    assert (report["clock"] == "real") == ("sleep" in ending)


def test_a_batch_counts_secret_checks_and_publishes_nothing_of_them(cli, course, tmp_path):
    write(tmp_path / "download/student/demo_task.py", TELLS_ALL.replace("ENDING", "raise KeyError(keys)"))
    done = cli("batch", "download", "--out=out", "--sandbox=local", "--jobs=1", "--course", course)
    published = b"".join(text for name, text in read_tree(tmp_path / "out").items() if not name.startswith("store/"))
    assert done.returncode == 0 and b"A secret check failed" in published and b"CLASSIFIED" not in published


def test_a_fault_in_a_secret_suite_is_not_quoted(cli, course, exercise):
    edit(exercise / "test_secret.py", "assert run.result == [answer]", "{}['CLASSIFIED']")
    done = cli("demo", exercise / "demo_task.py", "--course", course, "--sandbox=local")
    assert done.returncode == 2 and "grade verify" in done.stderr and "CLASSIFIED" not in done.stderr + done.stdout


PRINTS_THE_DRIVER = """\
import pathlib

def look_up_all(keys):
    print([path.read_text() for path in pathlib.Path(__file__).parent.glob("driver.py")])
    return []
"""


def test_a_public_check_cannot_read_a_secret_driver(graded, course, exercise):
    write(exercise / "driver.py", "def secret_case(function):\n    return function(['CLASSIFIED'])\n")
    edit(exercise / "test_secret.py", '["CLASSIFIED"])', 'driver="secret_case")')
    edit(exercise / "test_secret.py", "0.0123", "1")
    assert "CLASSIFIED" not in json.dumps(graded("demo", PRINTS_THE_DRIVER, "--course", course))
    assert graded("demo", TELLS_ALL.replace("ENDING", "pass"), "--course", course)["score"] == 10


# A closed port stays in the kernel's table for a minute, and so can carry a number to a later call.
LEAVES_A_PORT = """\
import socket

def look_up_all(keys):
    if keys == ["CLASSIFIED"]:
        with socket.create_server(("127.0.0.1", 0xBEEF)) as server, socket.create_connection(("127.0.0.1", 0xBEEF)):
            server.accept()[0].close()
    print("port seen:", ":BEEF" in open("/proc/net/tcp").read())
    return []
"""


def test_a_secret_check_leaves_nothing_for_the_report_of_a_later_exercise(cli, course, exercise, tmp_path):
    later = shutil.copytree(exercise, exercise.with_name("later"))
    (later / "demo_task.py").rename(later / "later_task.py")
    edit(later / "exercise.yaml", "demo_task.py", "later_task.py")
    for name in ("demo", "later"):
        write(tmp_path / f"download/student/{name}_task.py", LEAVES_A_PORT)
    cli("batch", "download", "--out=out", "--sandbox=docker", "--jobs=1", "--course", course)
    published = b"".join(text for name, text in read_tree(tmp_path / "out").items() if not name.startswith("store/"))
    assert b"port seen: False" in published and b"port seen: True" not in published


def test_a_secret_ordinary_test_makes_its_values_only_in_its_own_processes(graded, tmp_path):
    checks = "[{id: open, title: Open, points: 1}, {id: shut, title: Shut, points: 2, secret: true}]"
    files = {
        "exercise.yaml": f"{{title: T, file: box.py, entry: put, ordinary: true, checks: {checks}}}",
        "test_hidden.py": "from box import put\ndef test_open(): assert put(1) == 'never'",
        "test_secret.py": "from test_hidden import put\nMADE = put('CLASSIFIED')\ndef test_shut(): assert MADE",
        "box.py": "",
        "lesson.md": "",
    }
    for name, text in files.items():
        write(tmp_path / "other/exercises/box" / name, text)
    report = graded(
        "box", "def put(item, seen=[]):\n    return seen.append(item) or seen", "--course", tmp_path / "other"
    )
    assert report["score"] == 2 and "CLASSIFIED" not in json.dumps(report)
