"""Installing an exercise's packages with the host's own pip, and so with the host's own pip settings."""

import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from pathlib import Path

from grader.errors import SandboxUnavailable
from grader.storage import content_hash
from grader.user_folders import cache_folder
from grader.wording import Announce

COMPLETE_MARKER = ".whole"


def folder_name(requirements: str) -> str:
    return content_hash({"requirements": requirements.encode()})[:16]


def installed(requirements: str, announce: Announce, other_python: Sequence[str] = ()) -> Path:
    """A cached folder with those packages, for this Python or for the one that pip's options describe."""
    python = " ".join(other_python) or sysconfig.get_config_var("EXT_SUFFIX")
    folder = cache_folder() / "packages" / folder_name(f"{python}\n{requirements}")
    if not (folder / COMPLETE_MARKER).exists():
        # A cache cleaner may have removed its files, but another grading may also have just finished it.
        if folder.exists() and not (folder / COMPLETE_MARKER).exists():
            shutil.rmtree(folder, ignore_errors=True)
        announce("Fetching the exercise's packages, once.")
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as draft:
            Path(draft, "requirements.txt").write_text(requirements, encoding="utf-8")
            _pip_install("--target", f"{draft}/packages", "-r", f"{draft}/requirements.txt", *other_python)
            Path(draft, "packages", COMPLETE_MARKER).touch()
            try:
                Path(draft, "packages").rename(folder)
            except OSError:
                if not folder.exists():  # otherwise another grading has just installed them
                    raise
    return folder


def _pip_install(*options: str) -> None:
    """Only wheels are taken, so that no package's code runs on the host."""
    pip = [sys.executable, "-I", "-m", "pip", "install", "--quiet", "--no-input", "--no-user", "--only-binary=:all:"]
    done = subprocess.run([*pip, *options], stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode:
        cause = " ".join([line for line in done.stderr.splitlines() if line.startswith("ERROR")][-2:])
        raise SandboxUnavailable(
            f"pip could not install the exercise's packages. {cause} "
            "Check the network and your pip settings, then try again."
        )
