import base64
import json
import os
from contextlib import suppress

import pytest
from docker.errors import ImageNotFound

from grader.errors import SandboxUnavailable
from grader.sandbox import image
from grader.sandbox.daemon import Daemon, connect
from grader.storage import read_tree
from tests.answers import edit, findings, write
from tests.cli.lessons import RIGHT, add_exercise
from tests.sandbox.relay import MUTE, event_stream, refusal

pytestmark = pytest.mark.docker

BROKEN_HELPERS = {"missing": None, "failing": "echo locked; exit 1", "confused": "echo no JSON"}


def ensure_image(daemon):
    return image.ensure_image(daemon, [], lambda _: None)


@pytest.fixture
def relayed(relay):
    with Daemon(relay.environment["DOCKER_HOST"]) as daemon:
        yield daemon


@pytest.fixture
def made():
    """The names that a test adds are removed after it."""
    names = []
    yield names
    for name in reversed(names):
        with suppress(ImageNotFound):
            connect().remove_image(name)


@pytest.fixture
def new_recipe(monkeypatch):
    """As if no image had been built on this base."""
    unique = os.urandom(8).hex()
    monkeypatch.setattr(image, "_content_of", lambda _: unique)


@pytest.fixture
def absent_base(monkeypatch, made):
    """Gives a function that makes the image arrive. The relay answers the pull, so no registry is asked."""
    real, name = image.base_image(), f"127.0.0.1:1/base-{os.urandom(4).hex()}"
    monkeypatch.setenv("GRADE_BASE_IMAGE", name)
    made.append(name)
    return lambda: connect().tag(real, name) and event_stream(b'{"status": "Pull complete"}')


@pytest.fixture
def credential_helper(monkeypatch, tmp_path):
    def install(script):
        write(tmp_path / "docker/config.json", '{"credsStore": "test"}')
        if script:
            write(tmp_path / "bin/docker-credential-test", f"#!/bin/sh\n{script}").chmod(0o755)
        monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path / "docker"))
        monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")

    return install


def test_the_name_depends_on_the_bases_content_and_not_on_its_id(relay, relayed):
    usual, base = ensure_image(relayed), connect().inspect_image(image.base_image())
    relay.answers["/containers/create"] = refusal("no build is wanted")

    relay.edit_reply = lambda chunk: chunk.replace(base["Id"].encode(), b"sha256:" + b"0" * 64)
    assert relayed.inspect_image(image.base_image())["Id"] != base["Id"]
    assert ensure_image(relayed) == usual

    relay.edit_reply = lambda chunk: chunk.replace(base["RootFS"]["Layers"][-1].encode(), b"sha256:" + b"0" * 64)
    with pytest.raises(SandboxUnavailable, match="no build is wanted"):
        ensure_image(relayed)


def test_a_new_judge_replaces_the_old_one_in_one_more_layer(monkeypatch, made, new_recipe, credential_helper):
    credential_helper(None)  # a build needs none
    daemon, layers = Daemon(os.environ.get("DOCKER_HOST")), []
    for added in ("old.txt", "new.txt"):
        monkeypatch.setattr(image, "read_tree", lambda folder, added=added: read_tree(folder) | {added: b""})
        built = daemon.inspect_image(ensure_image(daemon))
        made += built["RepoTags"]
        layers.append(built["RootFS"]["Layers"])
    assert layers[1][:-1] == layers[0]
    assert layers[0][:-1] == daemon.inspect_image(image.base_image())["RootFS"]["Layers"]
    listing = image.AttachedContainer(daemon, built["Id"], command=["ls", f"{image.ROOT}/grader/inside"])
    names = b"".join(iter(listing.read, b"")).split()
    listing.close()
    assert b"new.txt" in names and b"old.txt" not in names


def test_a_failed_build_gives_its_error_and_leaves_nothing(monkeypatch, relay, relayed, new_recipe):
    monkeypatch.setattr(image, "ROOT", "/proc/grade")
    with pytest.raises(SandboxUnavailable, match=r"(?s)could not build the sandbox image.*Error.*/proc/grade"):
        ensure_image(relayed)
    (id,) = relay.find(r"/containers/(\w+)/start")
    assert not relay.find("/commit") and not connect().containers(all=True, filters={"id": id})


@pytest.mark.parametrize("helper", BROKEN_HELPERS)
def test_a_broken_credential_helper_matters_only_if_the_pull_fails(relay, absent_base, credential_helper, helper):
    credential_helper(BROKEN_HELPERS[helper])
    daemon = Daemon(relay.environment["DOCKER_HOST"])
    relay.answers["/images/create"] = event_stream(b'{"errorDetail": {"message": "access denied"}}')
    with pytest.raises(SandboxUnavailable, match=r"(?s)Cause: access denied.*credential helper failed"):
        ensure_image(daemon)
    relay.answers["/images/create"] = absent_base
    assert daemon.inspect_image(ensure_image(daemon))


def test_a_working_credential_helper_is_used(relay, absent_base, credential_helper):
    credential_helper("""echo '{"Username": "ann", "Secret": "made up"}'""")
    relay.answers["/images/create"] = absent_base
    ensure_image(Daemon(relay.environment["DOCKER_HOST"]))
    (header,) = relay.find(r"X-Registry-Auth: (\S+)")
    assert json.loads(base64.urlsafe_b64decode(header))["Username"] == "ann"


@pytest.mark.parametrize("reply", [MUTE, event_stream(b"{}").removesuffix(b"0\r\n\r\n")], ids=["at once", "halfway"])
def test_a_pull_that_goes_mute_times_out(monkeypatch, relay, relayed, absent_base, reply):
    monkeypatch.setattr("grader.sandbox.daemon.ACTION_TIMEOUT_SECONDS", 0.1)
    relay.answers["/images/create"] = reply
    with pytest.raises(SandboxUnavailable, match=r"cannot pull .* did not answer in time"):
        ensure_image(relayed)


def test_numpy_and_gevent_can_be_an_exercises_packages(graded, tmp_path):
    course = add_exercise(tmp_path / "course", "one")
    packages = "packages: {numpy: numpy==2.3.4, gevent: gevent==25.9.1}\nchecks:"
    edit(course / "exercises/one/exercise.yaml", "checks:", packages)
    source = "from gevent import monkey; monkey.patch_all()\nimport gevent, numpy, time\n"
    source += RIGHT.replace("2 * n", "time.sleep(30) or gevent.spawn(numpy.multiply, 2, n).get()")
    report = graded("one", source, "--course", course, sandbox="docker")
    assert (report["score"], report["clock"]) == (10, "simulated"), findings(report)
