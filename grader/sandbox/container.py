"""The judge in a container of its own.

The container ends when its input closes, and the daemon then removes it. That also covers a grader that is killed.
"""

import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from grader.course.manifest import Limits
from grader.inside.settings import FOLDER_MEGABYTES, PINNED_ENVIRONMENT
from grader.sandbox import image
from grader.sandbox.attached import AttachedContainer
from grader.sandbox.daemon import Daemon, could_not
from grader.sandbox.sandbox import Sandbox, judge_command

LABEL = "grade.sandbox"
SUBMISSION_USER = "60000"
JUDGE_FOLDER = "/run/grade"
MAX_START_SECONDS = 60
MAX_BUILD_SECONDS = 3600


def _tmpfs_mounts(daemon: Daemon) -> dict[str, str]:
    modes = {"/tmp": 1777, JUDGE_FOLDER: 755}
    if daemon.is_podman:
        # Podman refuses `nr_inodes`, so only the memory limit bounds the number of files. Left to itself, it makes
        # /var/tmp and /run/lock writable for everyone, and files there would last from one call to the next.
        modes |= {"/var/tmp": 755, "/run": 755}
        options = "noexec,notmpcopyup"
    else:
        options = "noexec,nr_inodes=20k"
    return {folder: f"size={FOLDER_MEGABYTES}m,mode={mode},{options}" for folder, mode in modes.items()}


def _host_config(daemon: Daemon, limits: list[Limits]) -> Any:
    # The judge enforces the exercise's limits, the same in both sandboxes. The kernel's higher ones back them up.
    memory = f"{max(limit.memory_mb for limit in limits) * 3 // 2 + 256}m"
    return daemon.create_host_config(
        auto_remove=True,
        network_mode="none",
        read_only=True,
        tmpfs=_tmpfs_mounts(daemon),
        shm_size=f"{FOLDER_MEGABYTES}m",
        mem_limit=memory,
        memswap_limit=memory,
        pids_limit=max(limit.threads for limit in limits) * 2,
        cap_drop=["ALL"],
        # Only the judge has these: to change user, to end that user's processes, read what they wait for, and clean up.
        cap_add=["SETUID", "SETGID", "KILL", "SYS_PTRACE", "DAC_OVERRIDE", "FOWNER"],
        security_opt=["no-new-privileges"],
        log_config={"Type": "none"},  # type: ignore[arg-type]
    )


class Container(Sandbox):
    """Any failure before the judge's first output is raised as SandboxUnavailable."""

    kind = "docker"

    def __init__(self, daemon: Daemon, tag: str, limits: Iterable[Limits]) -> None:
        """Returns while the container is still starting."""
        super().__init__()
        self._has_answered = False
        self._attached = AttachedContainer(
            daemon,
            tag,
            entrypoint=judge_command("python3", image.ROOT, JUDGE_FOLDER, SUBMISSION_USER),
            environment=PINNED_ENVIRONMENT,
            network_disabled=True,
            labels={LABEL: "1"},
            host_config=_host_config(daemon, list(limits)),
        )
        self.id = self._attached.id

    def package_folder(self, requirements: str) -> str:
        return image.package_folder(requirements)

    def hang_up(self) -> None:
        self._attached.hang_up()

    def close(self) -> None:
        self._attached.close()

    def _write(self, data: bytes) -> None:
        try:
            self._attached.write(data)
        except OSError as error:
            self._require_started(str(error))
            raise

    def _read(self) -> bytes:
        try:
            output = self._attached.read()
        except OSError as error:
            self._require_started(str(error))
            raise
        if not output:
            self._require_started("the container was stopped from outside")
        self._has_answered = True
        return output

    def _error_output(self) -> str:
        return self._attached.error_output()

    def _require_started(self, cause: str) -> None:
        if not self._has_answered:
            raise could_not("start the sandbox", self._error_output() or cause) from None


def remove_abandoned(daemon: Daemon) -> None:
    """A grader that is killed before it starts a sandbox, or during a build, leaves a container that is not running."""
    with suppress(Exception):  # another grading may be removing the same one
        for found in daemon.containers(all=True, filters={"label": image.LABEL, "status": ["created", "exited"]}):
            age = time.time() - found["Created"]
            is_build = found["Names"][0].startswith(f"/{image.BUILD_CONTAINER_PREFIX}")
            if (LABEL in found["Labels"] and age > MAX_START_SECONDS) or (is_build and age > MAX_BUILD_SECONDS):
                daemon.remove_container(found["Id"], v=True)
