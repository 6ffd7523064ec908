"""The usual way to grade: pytest with a stopwatch, in one `docker run`."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import Command
from grader.course.course import Course
from grader.sandbox.image import base_image

TAG = "grade-baseline"


def build(folder: Path) -> None:
    """`folder` holds test_baseline.py and its workload.py. It gets our base, and compiled code as we do."""
    ask = ["docker", "run", "--rm", base_image(), "python3", "-c", "import sys; print(*sys.version_info[:2], sep='.')"]
    version = subprocess.check_output(ask, text=True).strip()
    with tempfile.TemporaryDirectory() as context:
        packages = ["pytest", *Course().exercise("ex1").manifest.packages.values()]
        pip = [sys.executable, "-m", "pip", "install", "-q", "--only-binary=:all:", f"--python-version={version}"]
        subprocess.run([*pip, "--no-compile", "--target", f"{context}/packages", *packages], check=True)
        shutil.copytree(folder, f"{context}/suite", copy_function=shutil.copyfile)
        Path(context, "suite").chmod(0o755)
        Path(context, "Dockerfile").write_text(
            f"FROM {base_image()}\nCOPY . /baseline\nENV PYTHONPATH=/baseline/packages:/baseline/suite\n"
            'RUN python3 -m compileall -qq /baseline "$(python3 -c "import os; print(os.path.dirname(os.__file__))")"'
            " || true\nWORKDIR /baseline/suite\n"
        )
        subprocess.run(["docker", "build", "-q", "-t", TAG, context], check=True, capture_output=True)


def command(answers: dict[str, Path]) -> Command:
    """One container, in which pytest runs once for each exercise, since the suite takes one file at a time."""
    mounts = [f"--volume={path.resolve()}:/answers/{id}.py:ro" for id, path in answers.items()]
    runs = [
        f"SUBMISSION=/answers/{id}.py timeout 20 python3 -m pytest -q -p no:cacheprovider test_baseline.py -k {id}"
        for id in answers
    ]
    return ["docker", "run", "--rm", "--network=none", *mounts, TAG, "sh", "-c", "; ".join(runs)]
