"""The judge in a container of its own.

The container ends when its input closes, and the daemon then removes it. That covers a killed grader.
"""

import struct
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import docker

from grader.course.manifest import Limits
from grader.inside.settings import PINNED_ENVIRONMENT
from grader.sandbox import image
from grader.sandbox.daemon import DOCKER_ERRORS, docker_failures
from grader.sandbox.sandbox import SILENCE_SECONDS, Sandbox, judge_command

LABEL = "grade.sandbox"
SUBMISSION_USER = "60000"
JUDGE_FOLDER = "/run/grade"
ABANDONED_AFTER_SECONDS = 60
_FRAME_HEADER = struct.Struct(">B3xI")
_STDOUT = 1


def _host_config(api: docker.APIClient, limits: list[Limits]) -> Any:
    # The judge enforces the limits, the same in both sandboxes. These are the walls behind it.
    memory = f"{max(limit.memory_mb for limit in limits) * 3 // 2 + 256}m"
    return api.create_host_config(
        auto_remove=True,
        network_mode="none",
        read_only=True,
        tmpfs={"/tmp": "size=64m,nr_inodes=20k,mode=1777", JUDGE_FOLDER: "size=64m,nr_inodes=20k,mode=755"},
        shm_size="64m",
        mem_limit=memory,
        memswap_limit=memory,
        pids_limit=max(limit.threads for limit in limits) * 2,
        cap_drop=["ALL"],
        # The judge's alone: to change user, to end that user's processes, read what they wait for, and clear up.
        cap_add=["SETUID", "SETGID", "KILL", "SYS_PTRACE", "DAC_OVERRIDE", "FOWNER"],
        security_opt=["no-new-privileges"],
        log_config={"Type": "none"},  # type: ignore[arg-type]
    )


class Container(Sandbox):
    kind = "docker"

    def __init__(self, api: docker.APIClient, tag: str, limits: Iterable[Limits]) -> None:
        """Returns while the container is still starting."""
        super().__init__()
        self._api = api
        self._errors = b""
        with docker_failures("create the sandbox"):
            self.id: str = api.create_container(
                tag,
                entrypoint=judge_command("python3", image.ROOT, JUDGE_FOLDER, SUBMISSION_USER),
                environment=PINNED_ENVIRONMENT,
                user="0",
                working_dir="/",
                stdin_open=True,  # without `detach`, this also closes the input when we go away
                network_disabled=True,
                use_config_proxy=False,
                healthcheck={"test": ["NONE"]},
                labels={LABEL: "1"},
                host_config=_host_config(api, list(limits)),
            )["Id"]
            try:
                self._stream: Any = api.attach_socket(
                    self.id, dict.fromkeys(["stdin", "stdout", "stderr", "stream"], 1)
                )
            except BaseException:
                self._remove()
                raise
        self._socket = getattr(self._stream, "_sock", self._stream)
        self._socket.settimeout(SILENCE_SECONDS)
        self._starting = threading.Thread(target=self._start)
        self._starting.start()

    def package_folder(self, requirements: str) -> str:
        return image.package_folder(requirements)

    def hang_up(self) -> None:
        self._starting.join()
        with suppress(OSError):
            self._socket.shutdown(2)
        self._socket.close()

    def close(self) -> None:
        self.hang_up()
        self._remove()

    def _start(self) -> None:
        try:
            self._api.start(self.id)
        except DOCKER_ERRORS as error:
            self._errors += str(getattr(error, "explanation", None) or error).encode()
            with suppress(OSError):
                self._socket.shutdown(2)

    def _remove(self) -> None:
        # The daemon is usually removing it already, and then refuses our request.
        with suppress(*DOCKER_ERRORS):
            try:
                self._api.remove_container(self.id, force=True, v=True)
            except docker.errors.APIError as error:
                if error.status_code == 409:
                    self._api.wait(self.id, timeout=30, condition="removed")

    def _write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:  # on Windows, `sendall` sends only once
            rest = rest[self._socket.send(rest) :]

    def _read(self) -> bytes:
        while header := self._read_exactly(_FRAME_HEADER.size):
            stream, size = _FRAME_HEADER.unpack(header)
            payload = self._read_exactly(size)
            if stream == _STDOUT and payload:
                return payload
            self._errors = (self._errors + payload)[-4000:]
        return b""

    def _read_exactly(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (chunk := self._socket.recv(size - len(data))):
                return b""
            data += chunk
        return data

    def _last_words(self) -> str:
        self._starting.join()
        return self._errors.decode(errors="replace")


def remove_abandoned(api: docker.APIClient) -> None:
    """A grader killed in the moment between creating a container and starting it leaves one that never ran."""
    with suppress(*DOCKER_ERRORS):
        for found in api.containers(all=True, filters={"label": LABEL, "status": "created"}):
            if time.time() - found["Created"] > ABANDONED_AFTER_SECONDS:
                api.remove_container(found["Id"], v=True)
