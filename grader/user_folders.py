"""Where `grade` keeps what belongs to this user and to no workspace."""

from pathlib import Path

import platformdirs


def state_folder() -> Path:
    return platformdirs.user_state_path("grade", appauthor=False)


def cache_folder() -> Path:
    return platformdirs.user_cache_path("grade", appauthor=False)
