"""pytest with a stopwatch, in one `docker run`."""

import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import Command, median_of, time_once
from grader.course.course import Course
from grader.sandbox.image import base_image

TAG = "grade-baseline"
TIMEOUT_SECONDS = 20
ANY_VERDICT = (0, 1, 124)  # the last is the timeout


def build() -> None:
    """It gets our base, and compiled code as we do."""
    ask = ["docker", "run", "--rm", base_image(), "python3", "-c", "import sys; print(*sys.version_info[:2], sep='.')"]
    version = subprocess.check_output(ask, text=True).strip()
    with tempfile.TemporaryDirectory() as context:
        packages = ["pytest", *Course().exercise("ex1").manifest.packages.values()]
        pip = [sys.executable, "-m", "pip", "install", "-q", "--only-binary=:all:", f"--python-version={version}"]
        subprocess.run([*pip, "--no-compile", "--target", f"{context}/packages", *packages], check=True)
        shutil.copytree(Path(__file__).with_name("suite"), f"{context}/suite", copy_function=shutil.copyfile)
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
    pytest = f"timeout {TIMEOUT_SECONDS} python3 -m pytest -q -p no:cacheprovider test_baseline.py"
    runs = [f"SUBMISSION=/answers/{id}.py {pytest} -k {id}" for id in answers]
    return ["docker", "run", "--rm", "--network=none", *mounts, TAG, "sh", "-c", "; ".join(runs)]


def seconds_for_a_student(right_answers: dict[str, list[Path]]) -> float:
    """One container, and the mean of each exercise's right answers. One that the baseline cannot finish is left out."""
    total = container = median_of(9, command({})).seconds
    for id, paths in right_answers.items():
        times = [time_once(command({id: path}), ANY_VERDICT).seconds - container for path in paths]
        total += statistics.mean(seconds for seconds in times if seconds < TIMEOUT_SECONDS - 1)
    return total
