"""python -m benchmarks: prints rows of a Markdown table."""

import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from benchmarks import classroom
from benchmarks.baseline import running as baseline
from benchmarks.classroom import PLAIN
from benchmarks.cpython import cpython
from benchmarks.fairness import fairness
from benchmarks.races.comparison import races
from benchmarks.serve import serve
from benchmarks.timing import GRADE, ROOT, Command, Timing, median_of, report, time_once
from grader.course.course import Course
from grader.sandbox.image import base_image

RUNS = 9
RUNAWAYS = {
    "a deadlock": "import threading\ndef crunch_all(jobs):\n    threading.Event().wait()\n",
    "`while True: pass`": "def crunch_all(jobs):\n    while True: pass\n",
    "an endless count": "def crunch_all(jobs):\n    n = 0\n    while True: n += 1\n",
    "a loop that never advances": "def crunch_all(jobs):\n    i = n = 0\n    while i < 9: n += len(jobs[:i])\n",
    "a count that goes the wrong way": "def crunch_all(jobs):\n    n = 0\n    while n >= 0: n += 1\n",
    "a count that steps over its end": "def crunch_all(jobs):\n    n = 0\n    while n != 7: n += 2\n",
    "endless sleeps": "import time\ndef crunch_all(jobs):\n    while True: time.sleep(0.01)\n",
}
SOLUTIONS = ROOT / "solutions"


@click.group()
@click.pass_context
def benchmark(context: click.Context) -> None:
    context.obj = Path(context.with_resource(tempfile.TemporaryDirectory()))
    os.environ["XDG_STATE_HOME"] = str(context.obj / "state")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled, as the baseline is
    signal.signal(signal.SIGINT, signal.default_int_handler)  # in a background job, --watch would ignore it too


def _in_turns(ours: Command, theirs: Command) -> tuple[Timing, float]:
    """The medians, after one run of each that warms the caches."""
    pairs = [(time_once(ours), time_once(theirs, baseline.ANY_VERDICT)) for _ in range(RUNS + 1)]
    us, them = (statistics.median(timing.seconds for timing in side) for side in zip(*pairs[1:], strict=True))
    return Timing(us, pairs[-1][0].megabytes), them


def _against(theirs: float, ours: float) -> str:
    return f"baseline {theirs:.2f} s: **{theirs / ours:.1f} times**"


@benchmark.command()
@click.pass_obj
def single(scratch: Path) -> None:
    """One grading, beside the baseline."""
    baseline.build()
    for id, answer in PLAIN.items():
        ours, stub = [GRADE, id, str(answer), "--sandbox", "docker"], ROOT / "exercises" / id
        us, them = _in_turns(ours, baseline.command({id: answer}))
        report(f"`grade {id}`, reference", us, _against(them, us.seconds))
        report(f"`grade {id}`, stub", median_of(5, [GRADE, id, stub, "--sandbox", "docker"], [1]))
        report(f"`grade {id}`, reference, local", median_of(5, [GRADE, id, answer, "--sandbox", "local"]))
    for name, source in RUNAWAYS.items():
        (scratch / "answer.py").write_text(source)
        report(f"`grade ex3`, {name}", time_once([GRADE, "ex3", scratch / "answer.py", "--sandbox", "docker"], [1]))


@benchmark.command()
@click.pass_obj
def commands(scratch: Path) -> None:
    """The small commands, each exercise's references, and --watch."""
    time_once([GRADE, "init", scratch / "work"])
    for words in (["--help"], ["list"], ["show", "ex3"], ["hint", "ex3"]):
        report(f"`grade {' '.join(words)}`", median_of(RUNS, [GRADE, *words], cwd=scratch / "work"))
    for id in Course().ids:
        paths = sorted((ROOT / "solutions" / id).glob("right-*.py"))
        timings = sorted(median_of(3, [GRADE, id, path, "--sandbox", "docker"]) for path in paths)
        report(f"`grade {id}`, quickest reference", timings[0], f"slowest {timings[-1].seconds:.2f} s")
    answer, waits = scratch / "work/ex3/cruncher.py", []
    watch = [GRADE, "ex3", str(answer), "--watch", "--sandbox", "docker"]
    with subprocess.Popen(watch, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as watching:
        assert watching.stderr
        verdicts = (line for line in watching.stderr if line.startswith(b"Watching"))
        next(verdicts)
        for save in range(RUNS + 1):
            time.sleep(0.3)
            began = time.perf_counter()
            answer.write_text(f"{PLAIN['ex3'].read_text()}# {save}\n")
            next(verdicts)
            waits.append(time.perf_counter() - began)
        watching.send_signal(signal.SIGINT)
    print(f"| `grade ex3 --watch`, from save to verdict | {statistics.median(waits[1:]):.2f} s | | |")


@benchmark.command()
@click.option("--students", default=300)
@click.option("--answers", default=SOLUTIONS, type=click.Path(exists=True, path_type=Path), help="Has ex1/ to ex3/.")
@click.pass_obj
def batch(scratch: Path, students: int, answers: Path) -> None:
    """A class, with no verdict stored yet, and then again unchanged."""
    baseline.build()
    time_once([GRADE, "ex1", PLAIN["ex1"], "--sandbox", "docker"])
    theirs = students * baseline.seconds_for_a_student(classroom.right_answers(answers))
    download = classroom.write_download(scratch / "download.zip", answers, students)
    ours = [GRADE, "batch", str(download), "--out", str(scratch / "out")]
    first = time_once(ours)
    report(f"`grade batch`, {students} students", first, _against(theirs, first.seconds))
    report("the same, unchanged", time_once(ours))


@benchmark.command()
@click.pass_obj
def ordinary(scratch: Path) -> None:
    """An exercise from a pytest file with 50 tests, beside that file under pytest in `docker run`."""
    baseline.build()
    given, course = scratch / "given", scratch / "course"
    given.mkdir()
    (given / "stats.py").write_bytes((ROOT / "examples/solutions/stats/right-reference.py").read_bytes())
    cases = ((n, ("mean", "median")[n % 2], list(range(n + 1))) for n in range(50))
    tests = (f"def test_{n}():\n    assert {function}({values}) == {n / 2}\n" for n, function, values in cases)
    (given / "test_stats.py").write_text("from stats import mean, median\n" + "".join(tests))
    stub, answer = ROOT / "examples/exercises/stats/stats.py", given / "stats.py"
    time_once(
        [
            GRADE,
            "new",
            "stats",
            "--course",
            course,
            "--tests",
            given / "test_stats.py",
            "--stub",
            stub,
            "--reference",
            answer,
        ]
    )
    theirs = [
        "docker",
        "run",
        "--rm",
        "--network=none",
        f"--volume={given}:/given:ro",
        "--workdir=/given",
        baseline.TAG,
    ]
    us, them = _in_turns(
        [GRADE, "stats", answer, "--course", course, "--sandbox", "docker"],
        [*theirs, "python3", "-m", "pytest", "-q", "-p", "no:cacheprovider"],
    )
    report("An ordinary exercise with 50 tests", us, _against(them, us.seconds))


@benchmark.command()
@click.pass_obj
def scale(scratch: Path) -> None:
    """The host's own work for a class and for ten times it. They share ten students' code, so little is graded."""
    for students in (300, 3000):
        download = classroom.write_download(scratch / f"{students}.zip", SOLUTIONS, students, distinct=10)
        ours = [GRADE, "batch", str(download), "--out", str(scratch / str(students))]
        report(f"{students} students who share code", time_once(ours))
        report("the same, unchanged", time_once(ours))


@benchmark.command()
@click.pass_obj
def ci(scratch: Path) -> None:
    """A pull request that changes three exercises."""
    baseline.build()
    checkout = scratch / "checkout"
    git = ["git", "-C", str(checkout), "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    time_once([GRADE, "init", checkout])
    for words in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Start"], ["switch", "-c", "answers"]):
        time_once([*git, *words])
    for id, answer in PLAIN.items():
        (checkout / id / Course().exercise(id).manifest.file).write_bytes(answer.read_bytes())
    time_once([*git, "commit", "-am", "Answer"])
    ours = [GRADE, "ci", str(checkout), "--base", "main"]
    warm, theirs = median_of(5, ours), median_of(5, baseline.command(PLAIN), baseline.ANY_VERDICT)
    report("`grade ci`, three exercises", warm, _against(theirs.seconds, warm.seconds))

    # A base that no layer has been built on, and no cached package: a new runner, less the pull of the base.
    dockerfile = f"FROM {base_image()}\nLABEL cold={time.time_ns()}".encode()
    subprocess.run(
        ["docker", "build", "-q", "-t", "grade-cold", "-"], input=dockerfile, check=True, capture_output=True
    )
    os.environ.update(GRADE_BASE_IMAGE="grade-cold", XDG_CACHE_HOME=str(scratch / "cache"))
    report("the same, building the image first", time_once(ours))


@benchmark.command()
@click.argument("exercise", default="*")
def practice(exercise: str) -> None:
    """Each reference on the path without fork and /proc. The clock is real, so a busy machine can fail this."""
    os.environ["GRADE_PORTABLE"] = "1"
    failed = 0
    for path in sorted(ROOT.glob(f"solutions/{exercise}/right-*.py")):
        command = [sys.executable, "-m", "grader", path.parent.name, str(path), "--sandbox", "local"]
        done = subprocess.run(command, capture_output=True)
        print(f"| {path.relative_to(ROOT).as_posix()} | status {done.returncode} |", flush=True)
        if done.returncode:
            sys.stdout.buffer.write(done.stdout + done.stderr)
            failed += 1
    raise SystemExit(bool(failed))


benchmark.add_command(cpython)
benchmark.add_command(fairness)
benchmark.add_command(serve)
benchmark.add_command(races)
if __name__ == "__main__":
    benchmark(prog_name="python -m benchmarks")
