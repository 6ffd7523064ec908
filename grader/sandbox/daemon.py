"""Connecting to Docker, or to Podman through the same API."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import docker
from docker.context import ContextAPI
from docker.utils import kwargs_from_env
from requests import PreparedRequest, Response

from grader.errors import GradeError, SandboxUnavailable

# How long the daemon may stay silent. A query is answered from memory, and a commit copies every new file.
QUERY_TIMEOUT_SECONDS = 10
ACTION_TIMEOUT_SECONDS = 60
COMMIT_TIMEOUT_SECONDS = 900


class Daemon(docker.APIClient):
    """docker-py's client with a timeout on every request. Its own `pull` and `attach_socket` have none."""

    about: dict[str, Any]  # the answer to /version

    def version(self, api_version: bool = True) -> dict[str, Any]:
        """The constructor asks for this. It is kept, since the daemon runs other programs to answer."""
        self.about = super().version(api_version)
        return self.about

    @property
    def is_podman(self) -> bool:
        return any(part["Name"] == "Podman Engine" for part in self.about.get("Components") or [])

    def send(self, request: PreparedRequest, **options: Any) -> Response:
        if request.method == "GET":
            options["timeout"] = QUERY_TIMEOUT_SECONDS
        else:
            options["timeout"] = COMMIT_TIMEOUT_SECONDS if "/commit?" in request.path_url else ACTION_TIMEOUT_SECONDS
        options["verify"] = self.verify  # or else REQUESTS_CA_BUNDLE would replace the CA in DOCKER_CERT_PATH
        return super().send(request, **options)


@cache
def connect() -> Daemon:
    """Chooses the daemon as the `docker` command does: by DOCKER_HOST, or else by the current context."""
    try:
        settings = kwargs_from_env()
        if "base_url" not in settings:
            settings = ContextAPI.kwargs_from_context() | settings
        if (address := settings.get("base_url", "")).startswith("ssh://"):
            from grader.sandbox.ssh import connect_over_ssh

            daemon: Daemon = connect_over_ssh(address)
        else:
            daemon = Daemon(**settings)
    except GradeError:
        raise
    except Exception as error:
        if isinstance(_first_cause(error), PermissionError):
            raise SandboxUnavailable(
                "This user may not use Docker. Join the `docker` group and log in again."
            ) from None
        raise SandboxUnavailable(
            f"No Docker daemon answers. Start Docker, or point DOCKER_HOST at a daemon. Cause: {describe(error)}"
        ) from None
    if daemon.about.get("Os") == "windows":
        raise SandboxUnavailable("Docker is set to Windows containers. Switch it to Linux containers.")
    return daemon


@contextmanager
def docker_failures(action: str) -> Iterator[None]:
    """docker-py passes on the errors of urllib3, pywin32 and credential helpers, which share no base class."""
    try:
        yield
    except GradeError:
        raise
    except Exception as error:
        raise could_not(action, describe(error)) from None


def could_not(action: str, cause: str) -> SandboxUnavailable:
    return SandboxUnavailable(
        f"Docker could not {action}. Restart Docker, check its free disk space, and try again. "
        f"Cause: {cause.strip()[-1500:]}"
    )


def describe(error: BaseException) -> str:
    """The daemon's own explanation, or else the error at the bottom of the many that wrap it."""
    if explanation := getattr(error, "explanation", None):
        return str(explanation)
    cause = _first_cause(error)
    if isinstance(cause, TimeoutError):
        return "the daemon did not answer in time"
    return getattr(cause, "strerror", None) or str(cause) or type(cause).__name__


def _first_cause(error: BaseException) -> BaseException:
    while earlier := error.__cause__ or (None if error.__suppress_context__ else error.__context__):
        error = earlier
    return error
