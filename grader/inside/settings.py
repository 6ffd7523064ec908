"""What the judge tells each of the submission's processes, through the environment. Nothing secret."""

import json
import os
from functools import cache
from typing import Any, NamedTuple

VARIABLE = "GRADE_SETTINGS"
BOOT_FOLDER = os.path.join(os.path.dirname(__file__), "boot")
NEEDED_TO_START = ("LD_LIBRARY_PATH", "SYSTEMROOT")  # all that a sandbox takes from the environment
PINNED_ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "MALLOC_ARENA_MAX": "2",
    "PYTHONHASHSEED": "0",
    "PYTHONPATH": "",
    "PYTHONUNBUFFERED": "1",
    "PYTHONUTF8": "1",
    "TZ": "UTC",
    "no_proxy": "*",  # macOS and Windows keep proxies outside the environment too
}
CALL = b"!"  # to a nursery; any other byte dismisses it
CORES = 4
TICKS_PER_SECOND = 1_000_000  # the clock counts whole microseconds, so equal times are exactly equal


def starting_environment() -> dict[str, str]:
    return PINNED_ENVIRONMENT | {name: os.environ[name] for name in NEEDED_TO_START if name in os.environ}


class Settings(NamedTuple):
    control_address: str | list[Any]  # a Unix socket, or where there is none a host and port
    clock_page: str
    code_folder: str
    own_files: list[str]  # the student's, as opposed to those that the exercise provides
    package_folder: str | None
    packages: list[str]  # import names
    work_functions: list[str]  # "module.function"
    name: str  # the judge's own, which others on the machine cannot know
    user: int | None
    real_time: bool

    def to_environment(self) -> dict[str, str]:
        return {VARIABLE: json.dumps(self)}

    @staticmethod
    @cache  # the submission may clear its environment later
    def from_environment() -> "Settings":
        return Settings(*json.loads(os.environ[VARIABLE]))
