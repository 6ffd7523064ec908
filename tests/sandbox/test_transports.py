"""The ways to reach a daemon besides a Unix socket: a Windows named pipe, TLS and ssh."""

import os
import shutil
import ssl
import subprocess

import pytest
import requests.certs

from tests.answers import RIGHT, write
from tests.sandbox.relay import refusal

pytestmark = pytest.mark.docker

NAMED_PIPE = "import tests.sandbox.named_pipe"
LARGE = f"# {'x' * 900_000}\nprint('y' * 200_000)\n{RIGHT}"  # more than any buffer holds, in both directions


@pytest.fixture
def answer(tmp_path):
    return write(tmp_path / "answer.py", LARGE)


@pytest.fixture
def through_pipe(grade_after, relay, answer):
    def run(setup=""):
        environment = {"DOCKER_HOST": f"npipe://{relay.path}"}
        return grade_after(f"{NAMED_PIPE}\n{setup}", "ex3", answer, "--sandbox", "docker", env=environment)

    return run


def judge_replaced_by(command):
    return f"from grader.sandbox import container; container.judge_command = lambda *_: ['sh', '-c', {command!r}]"


def test_a_named_pipe_gives_a_verdict_and_no_error(through_pipe):
    done = through_pipe()
    assert (done.returncode, done.stderr) == (0, "")


def test_the_end_of_a_named_pipe_is_a_clear_error(through_pipe):
    done = through_pipe(judge_replaced_by("head -n 1 >/dev/null; printf '{'; echo Boom >&2"))
    assert done.returncode == 3 and "ended before its verdict: Boom" in done.stderr and "Traceback" not in done.stderr


def test_a_silent_named_pipe_times_out(through_pipe):
    shorten = "from grader.sandbox import attached; attached.STREAM_TIMEOUT_SECONDS = 1"
    done = through_pipe(f"{shorten}\n{judge_replaced_by('cat >/dev/null')}")
    assert done.returncode == 3 and "did not answer in time" in done.stderr


def test_a_refused_start_behind_a_named_pipe_is_a_clear_error(through_pipe, relay):
    relay.answers["/start"] = refusal("no space left on device")
    done = through_pipe()
    assert done.returncode == 3 and "Cause: no space left on device" in done.stderr and "Traceback" not in done.stderr


def test_a_named_pipe_that_vanishes_is_a_clear_error(through_pipe, relay):
    relay.answers["/containers/json"] = lambda: os.remove(relay.path) or refusal("shutting down")
    done = through_pipe()
    assert done.returncode == 3 and "cannot find the file" in done.stderr and "Traceback" not in done.stderr


def test_tls_gives_a_verdict(cli, relay, answer, tmp_path):
    """Docker-in-Docker on GitLab is reached this way."""
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "req -x509 -nodes -newkey ed25519 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    shutil.copy(certificate, tmp_path / "ca.pem")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificate)
    context.load_cert_chain(certificate, key)
    context.verify_mode = ssl.CERT_REQUIRED
    environment = {
        "DOCKER_HOST": f"tcp://127.0.0.1:{relay.listen_with_tls(context)}",
        "DOCKER_TLS_VERIFY": "1",
        "DOCKER_CERT_PATH": str(tmp_path),
        "REQUESTS_CA_BUNDLE": requests.certs.where(),  # as on many company laptops
    }
    done = cli("ex3", answer, "--sandbox", "docker", env=environment)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def ssh_context(tmp_path):
    """Makes an ssh:// context the current one, with a script as the `ssh` command. `.ci/vm ssh` uses a real sshd."""

    def make(script):
        write(tmp_path / "bin/ssh", f"#!/bin/sh\n{script}").chmod(0o755)
        environment = {"DOCKER_HOST": "", "DOCKER_CONFIG": str(tmp_path / "docker")}
        for words in ("create lab --docker host=ssh://ann@127.0.0.1:2222", "use lab"):
            command = ["docker", "context", *words.split()]
            subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)
        return environment | {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}

    return make


def test_an_ssh_context_gives_a_verdict(cli, relay, answer, ssh_context):
    environment = ssh_context(f"""
        [ "$*" = "-T -o BatchMode=yes -l ann -p 2222 -- 127.0.0.1 docker system dial-stdio" ] || exit
        DOCKER_HOST=unix://{relay.path} exec docker system dial-stdio
    """)
    done = cli("ex3", answer, "--sandbox", "docker", env=environment)
    assert done.returncode == 0 and relay.find("/attach"), done.stderr


def test_a_failed_login_is_reported_in_the_words_of_ssh(cli, answer, ssh_context):
    done = cli("ex3", answer, env=ssh_context("echo 'Permission denied (publickey).' >&2; exit 255"))
    assert done.returncode == 3 and "ssh://ann@127.0.0.1:2222" in done.stderr and "(publickey)" in done.stderr
