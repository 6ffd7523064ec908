import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from grader.storage import write_tree
from tests.answers import BUSY, RIGHT, TWO_WORKERS, containers_of, copy_course, edit, eventually, mark_containers, write
from tests.projects import EXAMPLES, NO_LOCK
from tests.report.pages.samples import parsed


def text_of(html):
    return parsed(f"<html>{html}</html>").text


def children(pid):
    return [
        int(each) for task in Path(f"/proc/{pid}/task").iterdir() for each in (task / "children").read_text().split()
    ]


def processes_named(name):
    found = []
    for pid in filter(str.isdecimal, os.listdir("/proc")):
        with suppress(OSError):
            found += [pid] * (Path(f"/proc/{pid}/comm").read_bytes().strip() == name.encode())
    return found


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True


def test_progress_hints_and_reset_are_shared_with_the_command_line(serve):
    server = serve()
    write(server.work / "queue.py", "raise SystemExit('the grading process imported a file of the workspace')")
    answer = write(server.work / "ex3/cruncher.py", TWO_WORKERS)
    score = text_of(server.grade("ex3")["verdict"]).replace(" /", "/").split()[0]
    assert score in server.run("list").stdout.splitlines()[2] and "under way" in server.run("list").stdout

    server.post("ex3/hint")
    assert "Hint 2 of" in server.run("hint", "ex3").stdout
    assert "Hint 2 of" in server.get("ex3/progress")["parts"]["hints"]

    copy = server.post("ex3/reset").json()["copy"]
    assert (server.work / copy).read_text() == TWO_WORKERS != answer.read_text()
    assert f"best {score}" in server.get("ex3/progress")["parts"]["exercises"]


def test_one_check_shows_all_that_was_printed_and_is_no_score(serve):
    server = serve()
    write(server.work / "ex3/cruncher.py", RIGHT.replace("    with", "    print('x' * 20_000, 'THE END')\n    with"))
    check = (
        parsed(f"<html>{server.get('ex3/result')['parts']['checks']}</html>").all("button")[0].attributes["data-check"]
    )
    alone = server.grade("ex3", check=check)
    assert "THE END" in alone["details"] and "no score" in alone["verdict"]
    assert "not graded yet" in server.run("list").stdout
    assert "This is only the start" in server.grade("ex3")["details"]
    assert "has no check" in server.post("ex3/grade", check="other").text


def test_a_mistake_in_a_project_is_marked_in_its_file(serve):
    server = serve("--course", EXAMPLES)
    write_tree(server.work / "basket", NO_LOCK)
    server.grade("basket")
    assert {mark["file"] for mark in server.get("basket/result")["marks"] if mark["blamed"]} == {"basket/cache.py"}


def test_without_docker_own_work_runs_locally_and_a_cloned_repository_not_at_all(serve, no_docker):
    server = serve(options=["--no-browser"], env=no_docker)
    write(server.work / "ex3/cruncher.py", RIGHT)
    assert "Graded without Docker" in server.grade("ex3")["checks"]
    (server.work / "ex2/indexer.py").unlink()
    assert "is not there" in server.grade("ex2")["details"]
    (server.work / "ex3/.git").mkdir()
    refused = server.grade("ex3")
    assert "Not graded" in refused["verdict"] and "runs only in Docker" in refused["details"]
    assert "10/10" in server.run("list").stdout


@pytest.mark.parametrize(
    ("sandbox", "how"),
    [
        *(("local", how) for how in ("cancel", "grade again", "Ctrl-C", "kill")),
        pytest.param("docker", "cancel", marks=pytest.mark.docker),
    ],
)
def test_a_runaway_can_be_ended_and_leaves_nothing(serve, tmp_path, sandbox, how):
    course = mark_containers(copy_course(tmp_path / "course"))
    edit(course / "exercises/ex3/exercise.yaml", "limits:\n", "limits:\n  cpu_seconds: 120\n")
    server = serve("--course", course, options=["--no-browser", "--sandbox", sandbox])
    name = os.urandom(6).hex()
    naming = f"    with open('/proc/self/comm', 'w') as file: file.write({name!r})\n    n = 0"
    answer = write(server.work / "ex3/cruncher.py", BUSY.replace("    n = 0", naming))
    with ThreadPoolExecutor() as pool:
        runaway = pool.submit(server.post, "ex3/grade")
        processes = eventually(lambda: processes_named(name)) + children(server.process.pid)
        containers = {each["Id"] for each in containers_of(course)} if sandbox == "docker" else set()
        if how == "cancel":
            server.post("ex3/cancel")
        elif how == "grade again":
            write(answer, RIGHT)
            assert "Full marks" in server.grade("ex3")["verdict"]
        else:
            assert server.stop(signal.SIGINT if how == "Ctrl-C" else signal.SIGKILL) == (0 if how == "Ctrl-C" else -9)
        assert how == "kill" or runaway.result().json() == {"cancelled": True}
    eventually(lambda: all(map(has_ended, processes)))
    eventually(lambda: not containers or containers.isdisjoint(each["Id"] for each in containers_of(course)))


def test_a_sandbox_or_a_grading_process_that_ended_while_it_waited_is_replaced(serve):
    server = serve()
    write(server.work / "ex3/cruncher.py", RIGHT)
    server.post("ex3/warm-up")
    (worker,) = children(server.process.pid)
    for pid in [*children(worker), worker]:
        os.kill(pid, signal.SIGKILL)
        eventually(lambda pid=pid: has_ended(pid))
        assert "Full marks" in server.grade("ex3")["verdict"]
