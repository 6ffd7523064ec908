"""Every failure to get a container is treated like a missing daemon."""

import json

import pytest

from grader.sandbox.daemon import connect
from tests.answers import RIGHT, ROOT, write
from tests.sandbox.relay import MUTE, refusal

pytestmark = pytest.mark.docker

SHORT_TIMEOUTS = "from grader.sandbox import daemon; daemon.QUERY_TIMEOUT_SECONDS = daemon.ACTION_TIMEOUT_SECONDS = 1"
NO_PYTHON = "from grader.sandbox import container; container.judge_command = lambda *_: ['sh', '-c', 'echo Boom >&2']"


@pytest.fixture
def workspace(cli, tmp_path):
    cli("init", "work")
    write(tmp_path / "work/ex3/cruncher.py", RIGHT)
    return tmp_path / "work"


def assert_graded_locally(done, cause):
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert report["sandbox"] == "local" and report["notes"][0].startswith(f"Graded without Docker. {cause}")


def assert_no_container_is_left(relay):
    for id in relay.find(r"/containers/(\w+)/attach"):
        assert not connect().containers(all=True, filters={"id": id})


@pytest.mark.parametrize(
    ("request_line", "cause"),
    [
        ("/images/", "Docker could not look for the sandbox image"),
        ("/containers/create", "Docker could not create a container"),
        ("/attach", "Docker could not create a container"),
        ("/start", "Docker could not start the sandbox"),
    ],
)
def test_own_work_is_graded_locally_if_a_request_is_refused(cli, relay, workspace, request_line, cause):
    relay.answers[request_line] = refusal("no space left on device")
    assert_graded_locally(cli("ex3", "--json", env=relay.environment), cause)
    assert_no_container_is_left(relay)


@pytest.mark.parametrize("request_line", ["/images/", "/attach", "/start"])
def test_own_work_is_graded_locally_if_the_daemon_goes_mute(grade_after, relay, workspace, request_line):
    relay.answers[request_line] = MUTE
    assert_graded_locally(grade_after(SHORT_TIMEOUTS, "ex3", "--json", env=relay.environment), "")


def test_own_work_is_graded_locally_if_the_cache_cannot_be_written(relay, cli, workspace, tmp_path):
    relay.answers["/images/grade-sandbox"] = refusal("No such image", 404)
    environment = relay.environment | {"XDG_CACHE_HOME": str(write(tmp_path / "a file", ""))}
    assert_graded_locally(cli("ex3", "--json", env=environment), "The sandbox image cannot be built")


def test_verify_has_the_same_fallback(cli, relay):
    cli("new", "lookups", "--course", "course")
    relay.answers["/start"] = refusal("no space left on device")
    done = cli("verify", "--course", "course", env=relay.environment)
    assert done.returncode == 0 and "Graded without Docker" in done.stdout, done.stderr


def test_the_local_sandbox_gets_its_own_packages_after_a_late_failure(grade_after, workspace):
    write(workspace / "ex1/fetcher.py", (ROOT / "solutions/ex1/right-aiohttp-gather.py").read_text())
    assert_graded_locally(grade_after(NO_PYTHON, "ex1", "--json", env={}), "Docker could not start the sandbox")


@pytest.mark.parametrize("request_line", ["/containers/create", "/start"])
def test_other_peoples_code_does_not_run_at_all(cli, relay, tmp_path, request_line):
    relay.answers[request_line] = refusal("no space left on device")
    answer = write(tmp_path / "download/cruncher.py", f"open({str(tmp_path / 'ran')!r}, 'w')")
    done = cli("ex3", answer, "--json", env=relay.environment)
    assert (done.returncode, done.stdout) == (3, "") and not (tmp_path / "ran").exists()
    assert "no space left on device" in done.stderr and "--sandbox local" in done.stderr


def test_docker_that_was_asked_for_fails_with_the_containers_own_error(grade_after, workspace):
    done = grade_after(NO_PYTHON, "ex3", "--sandbox", "docker", env={})
    assert (done.returncode, done.stdout) == (3, "") and "Cause: Boom" in done.stderr


def test_windows_containers_are_named_as_the_cause(cli, relay):
    relay.edit_reply = lambda chunk: chunk.replace(b'"Os":"linux","Arch":"', b'"Os":"windows","Ar":"')
    done = cli("ex3", "--sandbox", "docker", env=relay.environment)
    assert done.returncode == 3 and "Switch it to Linux containers" in done.stderr
