"""The usual way to grade: pytest with a stopwatch, in one `docker run`."""

import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import Command, median_of, time_once
from grader.course.course import Course
from grader.sandbox.image import base_image

TAG = "grade-baseline"
TIMEOUT_SECONDS = 20
ANY_VERDICT = (0, 1, 124)  # the last is the timeout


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
    pytest = f"timeout {TIMEOUT_SECONDS} python3 -m pytest -q -p no:cacheprovider test_baseline.py"
    runs = [f"SUBMISSION=/answers/{id}.py {pytest} -k {id}" for id in answers]
    return ["docker", "run", "--rm", "--network=none", *mounts, TAG, "sh", "-c", "; ".join(runs)]


class ClassTime(NamedTuple):
    seconds: float
    in_timeouts: float


def class_time(census: Counter[tuple[str, bytes]], students: int, at_once: int, scratch: Path) -> ClassTime:
    """Times each distinct answer once, and weighs it by how many hand it in. Each student adds one container.

    A few answers hang, so what a sample of students takes depends mostly on how many of those it catches.
    """
    runs = []
    for number, (id, source) in enumerate(census):
        (path := scratch / f"answer{number}.py").write_bytes(source)
        runs.append(command({id: path}))
    container = median_of(9, command({})).seconds
    with ThreadPoolExecutor(at_once) as pool:
        times = list(pool.map(lambda run: time_once(run, ANY_VERDICT).seconds - container, runs))
    weighed = [(seconds, seconds * count / at_once) for seconds, count in zip(times, census.values(), strict=True)]
    return ClassTime(
        students * container / at_once + sum(share for _, share in weighed),
        sum(share for seconds, share in weighed if seconds > TIMEOUT_SECONDS - 1),
    )
