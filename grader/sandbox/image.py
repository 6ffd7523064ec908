"""The sandbox image: a base with Python, the exercises' packages, and the judge. Its tag is its content's hash.

It is made by running one script in one container and committing that. A Dockerfile would commit after every step,
at 2 s each on fuse-overlayfs, and docker-py's `build` would run the credential helper of every registry.
"""

import io
import json
import os
import tarfile
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from docker import auth
from docker.errors import ImageNotFound

from grader.errors import SandboxUnavailable
from grader.sandbox import packages
from grader.sandbox.attached import AttachedContainer
from grader.sandbox.daemon import Daemon, could_not, describe, docker_failures
from grader.storage import content_hash, fingerprint, read_tree
from grader.user_folders import cache_folder
from grader.wording import Announce

DEFAULT_BASE = "python:3.13-slim"
ROOT = "/opt/grade"
REPOSITORY = "grade-sandbox"
LABEL = "grade.image"
BUILD_CONTAINER_PREFIX = "grade-build-"


def base_image() -> str:
    return os.environ.get("GRADE_BASE_IMAGE") or DEFAULT_BASE


def package_folder(requirements: str) -> str:
    return f"{ROOT}/packages/{packages.folder_name(requirements)}"


def ensure_image(daemon: Daemon, requirements: Iterable[str], announce: Announce) -> str:
    """Returns the name of an image that has each of those sets of packages, building it if need be."""
    sets = sorted(set(requirements) - {""})
    inside = read_tree(Path(__file__).parents[1] / "inside")
    judge = {"grader/__init__.py": b""} | {f"grader/inside/{name}": code for name, code in inside.items()}
    script = Path(__file__).with_name("image_setup.py").read_text(encoding="utf-8")
    base = _inspect(daemon, base_image()) or _pull(daemon, base_image(), announce)
    recipe = fingerprint([_content_of(base), script, sets])
    tag = fingerprint([recipe, content_hash(judge)])[:20]
    name = f"{REPOSITORY}:{tag}"
    if _inspect(daemon, name):
        return name

    with _build_lock(recipe):
        if _inspect(daemon, name):
            return name
        # The first image of a recipe gets a second tag. Later releases start from it, and only replace the judge.
        first_tag = f"first-{recipe[:20]}"
        if first := _inspect(daemon, f"{REPOSITORY}:{first_tag}"):
            announce("Updating the sandbox image, once.")
            _build(daemon, first["Id"], script, judge, [], [tag], announce)
        else:
            announce(f"Building the sandbox image from {base_image()}, once.")
            _build(daemon, base["Id"], script, judge, sets, [tag, first_tag], announce)
    return name


@contextmanager
def _build_lock(recipe: str) -> Iterator[None]:
    """If gradings start together, only one builds."""
    from filelock import FileLock

    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        with FileLock(cache_folder() / f"image-{recipe[:20]}.lock"):
            yield
    except OSError as error:
        raise SandboxUnavailable(
            f"The sandbox image cannot be built. Check the permissions and free space of {cache_folder()}. "
            f"Cause: {error}"
        ) from None


def _content_of(image: dict[str, Any]) -> object:
    """Not the id: that is the hash of the config in Docker's classic store, but of the manifest in containerd's."""
    config = image.get("Config") or {}
    labels = sorted((config.get("Labels") or {}).items())
    return [image["RootFS"]["Layers"], image["Architecture"], config.get("Env") or [], labels]


def _inspect(daemon: Daemon, name: str) -> dict[str, Any] | None:
    with docker_failures("look for the sandbox image"):
        try:
            return dict(daemon.inspect_image(name))  # type: ignore[no-untyped-call]
        except ImageNotFound:
            return None


def _pull(daemon: Daemon, name: str, announce: Announce) -> dict[str, Any]:
    cause = "the image did not arrive"
    helper_problem = _credential_helper_problem(name)
    announce(f"Pulling {name}, once.")
    try:
        for event in daemon.pull(name, stream=True, decode=True, auth_config={} if helper_problem else None):
            cause = event.get("errorDetail", {}).get("message", cause)
            if event.get("status") == "Pull complete":
                announce(f"  layer {event.get('id', '')} is complete")
    except Exception as error:  # see `docker_failures`
        cause = describe(error)
    if pulled := _inspect(daemon, name):
        return pulled
    raise SandboxUnavailable(
        f"Docker cannot pull {name}. Check the network, or set GRADE_BASE_IMAGE to an image that you have "
        f"with Python 3.11 or later. Cause: {cause}{helper_problem}"
    )


def _credential_helper_problem(name: str) -> str:
    """A public image needs no login. So a broken credential helper is only mentioned if the pull then fails."""
    try:
        with warnings.catch_warnings(action="ignore"):  # a missing helper gives a warning as well as the error
            auth.load_config().resolve_authconfig(auth.split_repo_name(name)[0])
    except Exception as error:
        return f"\nNo login was sent, because Docker's credential helper failed: {error}"
    return ""


def _build(
    daemon: Daemon,
    parent: str,
    script: str,
    judge: dict[str, bytes],
    sets: list[str],
    tags: list[str],
    announce: Announce,
) -> None:
    container = AttachedContainer(
        daemon,
        parent,
        name=BUILD_CONTAINER_PREFIX + os.urandom(8).hex(),
        entrypoint=["python3", "-s", "-c", script, ROOT],
        labels={LABEL: "1"},
        host_config=daemon.create_host_config(network_mode="none", log_config={"Type": "none"}),  # type: ignore[arg-type]
    )
    with closing(container):
        output = _lines(container)
        pip_options = _pip_options(next(output, b""), container)
        files = dict(judge)
        for requirements in sets:
            folder, target = packages.installed(requirements, announce, pip_options), packages.folder_name(requirements)
            for path in filter(Path.is_file, sorted(folder.rglob("*"))):
                files[f"packages/{target}/{path.relative_to(folder).as_posix()}"] = path.read_bytes()
        with suppress(OSError):  # if the script has failed, its error output says more
            container.write(_archive(files))
        if b"done" not in list(output):
            raise could_not("build the sandbox image", container.error_output() or "it was stopped from outside")
        with docker_failures("save the sandbox image"):
            daemon.wait(container.id)
            built = daemon.commit(container.id, REPOSITORY, tags[0], changes='ENTRYPOINT ["/usr/bin/env"]')
            for tag in tags[1:]:
                daemon.tag(built["Id"], REPOSITORY, tag)


def _lines(container: AttachedContainer) -> Iterator[bytes]:
    unfinished = b""
    with docker_failures("build the sandbox image"):
        while chunk := container.read():
            *lines, unfinished = (unfinished + chunk).split(b"\n")
            yield from lines


def _pip_options(description: bytes, container: AttachedContainer) -> list[str]:
    """The options that make the host's pip choose wheels for the image's Python."""
    if not description:
        raise SandboxUnavailable(
            f"Docker could not run python3 in {base_image()}. If that image has no Python 3.11 or later, set "
            f"GRADE_BASE_IMAGE to one that has. Otherwise restart Docker. Cause: {container.error_output().strip()}"
        )
    major, minor, machine, glibc = json.loads(description)
    if (major, minor) < (3, 11):
        raise SandboxUnavailable(
            f"{base_image()} has Python {major}.{minor}. Set GRADE_BASE_IMAGE to an image with Python 3.11 or later."
        )
    if glibc:
        platforms = [*(f"manylinux_2_{n}" for n in range(int(glibc.split(".")[1]), 16, -1)), "manylinux2014"]
    else:
        platforms = ["musllinux_1_2", "musllinux_1_1"]
    return ["--no-compile", f"--python-version={major}.{minor}", *(f"--platform={p}_{machine}" for p in platforms)]


def _archive(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()
