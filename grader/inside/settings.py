"""What the judge tells each of the submission's processes, through the environment. Nothing here is secret."""

import json
import os
from functools import cache
from typing import Any, Literal, NamedTuple

VARIABLE = "GRADE_SETTINGS"
NEEDED_TO_START = ("LD_LIBRARY_PATH", "SYSTEMROOT")  # all that a sandbox takes from the environment
PINNED_ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "MALLOC_ARENA_MAX": "2",
    "OMP_NUM_THREADS": "1",  # or numpy would start a thread for each of the machine's cores
    "PYTHONHASHSEED": "0",
    "PYTHONPATH": "",
    "PYTHONUNBUFFERED": "1",
    "PYTHONUTF8": "1",
    "TZ": "UTC",
    "no_proxy": "*",  # macOS and Windows keep proxies outside the environment too
}
CORES = 4
SPIN_WAKEUPS = 100  # a loop has gone round at least this often before it is seen to spin
FOLDER_MEGABYTES = 64  # for each of a container's three writable folders
FIRST_EPHEMERAL_PORT = 32768
TICKS_PER_SECOND = 1_000_000  # the clock counts whole microseconds, so equal times are exactly equal

# The judge's commands to the fork server. Any other byte ends it.
COMPILE, CALL = b"c", b"!"


def starting_environment() -> dict[str, str]:
    return PINNED_ENVIRONMENT | {name: os.environ[name] for name in NEEDED_TO_START if name in os.environ}


class Settings(NamedTuple):
    control_address: str | list[Any]  # a Unix socket, or where there is none a host and port
    clock_page: str
    code_folder: str
    scratch_folder: str
    current_folder: str  # one of those two
    own_files: list[str]  # the student's, as opposed to those that the exercise provides
    provided_files: list[str]
    package_folder: str | None
    packages: list[str]  # import names
    preload: list[str]
    work_functions: list[str]  # "module.function"
    services: list[str]  # "module.Class"
    name: str  # the judge's own, which others on the machine cannot know
    loopback: str  # the address for fixed ports, so that gradings on one machine do not take each other's
    user: int | None
    clock: Literal["simulated", "real"]

    def to_environment(self) -> dict[str, str]:
        return {VARIABLE: json.dumps(self)}

    @staticmethod
    @cache  # the submission may clear its environment later
    def from_environment() -> "Settings":
        return Settings(*json.loads(os.environ[VARIABLE]))
