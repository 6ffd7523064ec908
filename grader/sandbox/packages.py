"""Installing an exercise's packages with the host's own pip, and so with the host's own pip settings."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from grader.errors import SandboxUnavailable
from grader.storage import content_hash


def folder_name(requirements: str) -> str:
    return content_hash({"requirements": requirements.encode()})[:16]


def install(requirements: str, target: Path, pip_options: Sequence[str] = ()) -> None:
    """Only wheels are taken, so that no package's code runs on the host."""
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, "requirements.txt")
        listing.write_text(requirements, encoding="utf-8")
        pip = [sys.executable, "-I", "-m", "pip", "install", "--quiet", "--no-input", "--no-user"]
        options = ["--only-binary=:all:", "--target", str(target), *pip_options, "-r", str(listing)]
        done = subprocess.run(
            [*pip, *options], stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
        )
    if done.returncode:
        cause = " ".join(done.stderr.strip().splitlines()[-2:])
        raise SandboxUnavailable(
            f"pip could not install the exercise's packages: {cause} "
            "Check the network and your pip settings, then try again."
        )
