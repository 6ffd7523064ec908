"""The sandbox image: a base with Python, the judge, and the exercises' packages. Its tag is its content's hash."""

import io
import os
import tarfile
from collections.abc import Iterable
from pathlib import Path

import docker
from docker.errors import APIError, ImageNotFound

from grader.errors import SandboxUnavailable
from grader.sandbox import packages
from grader.sandbox.daemon import docker_failures
from grader.storage import content_hash, read_tree
from grader.user_folders import cache_folder
from grader.wording import Announce

DEFAULT_BASE = "python:3.13-slim"
ROOT = "/opt/grade"

# The root is read-only at run time, and the official images ship no compiled standard library.
_DOCKERFILE = f"""\
FROM {{base}}
USER 0
RUN ["python3", "-c", "import compileall, os, re; compileall.compile_dir(os.path.dirname(os.__file__), \
quiet=2, workers=0, rx=re.compile('/(tests?|idlelib|site-packages)/'))"]
COPY packages {ROOT}/packages
RUN ["python3", "-c", "import compileall; compileall.compile_dir('{ROOT}/packages', quiet=2, workers=0)"]
COPY grader {ROOT}/grader
RUN ["python3", "-m", "compileall", "-q", "{ROOT}/grader"]
RUN ["python3", "-c", "import os, sys; sys.path.insert(0, '{ROOT}'); from grader.inside.bundling import write_bundle; \
write_bundle([os.path.dirname(os.__file__), '{ROOT}'])"]
LABEL grade.image=1
"""
_DESCRIBE = "import platform, sys; print(*sys.version_info[:2], platform.machine(), platform.libc_ver()[1] or 'musl')"


def base_image() -> str:
    return os.environ.get("GRADE_BASE_IMAGE") or DEFAULT_BASE


def package_folder(requirements: str) -> str:
    return f"{ROOT}/packages/{packages.folder_name(requirements)}"


def ensure_image(api: docker.APIClient, requirements: Iterable[str], announce: Announce) -> str:
    """Returns the tag of an image that has each of those sets of packages, building it if need be."""
    sets = sorted(set(requirements) - {""})
    inside = read_tree(Path(__file__).parents[1] / "inside")
    judge = {"grader/__init__.py": b""} | {f"grader/inside/{name}": code for name, code in inside.items()}
    with docker_failures("prepare the sandbox image", SandboxUnavailable):
        base = _image_id(api, base_image()) or _pull(api, base_image(), announce)
        dockerfile = _DOCKERFILE.format(base=base).encode()
        recipe = {"Dockerfile": dockerfile, "requirements": "\n\n".join(sets).encode()}
        tag = f"grade-sandbox:{content_hash(judge | recipe)[:20]}"
        if not _image_id(api, tag):
            from filelock import FileLock

            cache_folder().mkdir(parents=True, exist_ok=True)
            with FileLock(cache_folder() / "image.lock"):  # of gradings that start together, one builds
                if not _image_id(api, tag):
                    announce(f"Building the sandbox image from {base_image()}, once.")
                    context = _context(dockerfile, judge, sets, _pip_options(api, base), announce)
                    _build(api, tag, context, announce)
        return tag


def _image_id(api: docker.APIClient, name: str) -> str | None:
    try:
        return str(api.inspect_image(name)["Id"])  # type: ignore[no-untyped-call]
    except ImageNotFound:
        return None


def _pull(api: docker.APIClient, name: str, announce: Announce) -> str:
    cause = "it did not arrive"
    try:
        for event in api.pull(name, stream=True, decode=True):
            cause = event.get("error", cause)
            if event.get("status", "").startswith(("Pulling from", "Pull complete")):
                announce(f"Pulling {name}: {event.get('id', '')} {event['status'].lower()}")
    except APIError as error:
        cause = str(error.explanation)
    if pulled := _image_id(api, name):
        return pulled
    raise SandboxUnavailable(
        f"Docker cannot pull {name}. Check the network, or set GRADE_BASE_IMAGE to an image that you have "
        f"with Python 3.11 or later. Docker said: {cause}"
    )


def _pip_options(api: docker.APIClient, base: str) -> list[str]:
    """Has the host's pip choose wheels for the image's Python."""
    config = api.create_host_config(network_mode="none", log_config={"Type": "json-file"})  # type: ignore[arg-type]
    probe = api.create_container(base, entrypoint=["python3", "-c", _DESCRIBE], host_config=config)["Id"]
    try:
        api.start(probe)
        api.wait(probe)
        words = api.logs(probe, stderr=False).decode().split()
    except APIError:
        words = []
    finally:
        api.remove_container(probe, force=True, v=True)
    if len(words) != 4 or (int(words[0]), int(words[1])) < (3, 11):
        raise SandboxUnavailable(
            f"{base_image()} has no python3 of version 3.11 or later. Set GRADE_BASE_IMAGE to one that has."
        )
    major, minor, machine, libc = words
    if libc == "musl":
        platforms = ["musllinux_1_2", "musllinux_1_1"]
    else:
        platforms = [*(f"manylinux_2_{n}" for n in range(int(libc.split(".")[1]), 16, -1)), "manylinux2014"]
    return [
        "--no-compile",
        f"--python-version={major}.{minor}",
        *(f"--platform={p}_{machine}" for p in platforms),
    ]


def _context(
    dockerfile: bytes,
    judge: dict[str, bytes],
    sets: list[str],
    pip_options: list[str],
    announce: Announce,
) -> io.BytesIO:
    context = io.BytesIO()
    with tarfile.open(fileobj=context, mode="w") as archive:

        def add(name: str, content: bytes) -> None:
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))

        add("Dockerfile", dockerfile)
        add("packages/.keep", b"")
        for name, content in judge.items():
            add(name, content)
        for requirements in sets:
            folder = packages.installed(requirements, announce, pip_options)
            for path in filter(Path.is_file, sorted(folder.rglob("*"))):
                relative = path.relative_to(folder).as_posix()
                add(f"packages/{packages.folder_name(requirements)}/{relative}", path.read_bytes())
    context.seek(0)
    return context


def _build(api: docker.APIClient, tag: str, context: io.BytesIO, announce: Announce) -> None:
    events = api.build(
        fileobj=context,
        custom_context=True,
        tag=tag,
        rm=True,
        forcerm=True,
        network_mode="none",
        use_config_proxy=False,
        decode=True,
    )
    for event in events:
        if "error" in event:
            raise SandboxUnavailable(
                f"Docker could not build the sandbox image: {event['error']}. Check its free disk space."
            )
        if event.get("stream", "").startswith("Step "):
            announce(f"  {event['stream'].partition(' : ')[0].lower()}")
