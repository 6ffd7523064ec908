"""Reaching the Docker daemon."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import docker
from docker.errors import DockerException

from grader.errors import GraderFailure, SandboxUnavailable

ANSWER_SECONDS = 10
REQUEST_SECONDS = 300
DOCKER_ERRORS = (DockerException, OSError)  # the errors of `requests` are OSErrors


@cache
def connect() -> docker.APIClient:
    try:
        api = docker.from_env(timeout=ANSWER_SECONDS).api
    except DOCKER_ERRORS as error:
        if "Permission denied" in str(error):
            raise SandboxUnavailable(
                "Docker does not let this user in. Join the `docker` group and log in again."
            ) from None
        raise SandboxUnavailable("No Docker daemon answers. Start Docker, or point DOCKER_HOST at a daemon.") from None
    api.timeout = REQUEST_SECONDS
    return api


@contextmanager
def docker_failures(action: str, failure: type[GraderFailure] = GraderFailure) -> Iterator[None]:
    try:
        yield
    except DOCKER_ERRORS as error:
        cause = getattr(error, "explanation", None) or error
        raise failure(f"Docker could not {action}: {cause}. `grade doctor` says what to mend.") from None
