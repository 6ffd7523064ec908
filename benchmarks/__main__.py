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

from benchmarks import baseline, classroom
from benchmarks.baseline import ANY_VERDICT
from benchmarks.classroom import PLAIN
from benchmarks.cpython import cpython
from benchmarks.fairness import fairness
from benchmarks.races.comparison import races
from benchmarks.serve import serve
from benchmarks.timing import GRADE, ROOT, Timing, median_of, report, time_once
from grader.course.course import Course
from grader.sandbox.image import base_image

RUNS = 9
RUNAWAYS = {
    "a deadlock": "import threading\ndef crunch_all(jobs):\n    threading.Event().wait()\n",
    "`while True: pass`": "def crunch_all(jobs):\n    while True: pass\n",
    "an endless count": "def crunch_all(jobs):\n    n = 0\n    while True: n += 1\n",
    "endless sleeps": "import time\ndef crunch_all(jobs):\n    while True: time.sleep(0.01)\n",
}
baseline_option = click.option(
    "--baseline", "folder", required=True, type=click.Path(exists=True, path_type=Path), help="Holds test_baseline.py."
)


@click.group()
@click.pass_context
def benchmark(context: click.Context) -> None:
    context.obj = Path(context.with_resource(tempfile.TemporaryDirectory()))
    os.environ["XDG_STATE_HOME"] = str(context.obj / "state")


def _against(theirs: float, ours: float) -> str:
    return f"baseline {theirs:.2f} s: **{theirs / ours:.1f} times**"


@benchmark.command()
@baseline_option
@click.pass_obj
def single(scratch: Path, folder: Path) -> None:
    """One grading, beside the baseline."""
    baseline.build(folder)
    for id, answer in PLAIN.items():
        ours, stub = [GRADE, id, str(answer), "--sandbox", "docker"], ROOT / "exercises" / id
        pairs = [(time_once(ours), time_once(baseline.command({id: answer}), ANY_VERDICT)) for _ in range(RUNS + 1)]
        us, them = (statistics.median(timing.seconds for timing in side) for side in zip(*pairs[1:], strict=True))
        report(f"`grade {id}`, reference", Timing(us, pairs[-1][0].megabytes), _against(them, us))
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
@baseline_option
@click.option("--students", default=300)
@click.pass_obj
def batch(scratch: Path, folder: Path, students: int) -> None:
    """A class, with no verdict stored yet, and then again unchanged."""
    baseline.build(folder)
    time_once([GRADE, "ex1", PLAIN["ex1"], "--sandbox", "docker"])
    census, cores = classroom.census(students), os.cpu_count() or 1
    in_turn, side_by_side = (baseline.class_time(census, students, at_once, scratch) for at_once in (1, cores))
    download = classroom.write_download(scratch / "download.zip", students)
    ours = [GRADE, "batch", str(download), "--out", str(scratch / "out")]
    first = time_once(ours)
    remark = (
        f"{_against(in_turn.seconds, first.seconds)}; "
        f"less its timeouts, {_against(in_turn.seconds - in_turn.in_timeouts, first.seconds)}; "
        f"with one run for each core, {_against(side_by_side.seconds, first.seconds)}"
    )
    report(f"`grade batch`, {students} students", first, remark)
    report("the same, unchanged", time_once(ours))


@benchmark.command()
@click.pass_obj
def scale(scratch: Path) -> None:
    """The host's own work for a class and for ten times it. They share ten students' code, so little is graded."""
    for students in (300, 3000):
        download = classroom.write_download(scratch / f"{students}.zip", students, distinct=10)
        ours = [GRADE, "batch", str(download), "--out", str(scratch / str(students))]
        report(f"{students} students who share code", time_once(ours))
        report("the same, unchanged", time_once(ours))


@benchmark.command()
@baseline_option
@click.pass_obj
def ci(scratch: Path, folder: Path) -> None:
    """A pull request that changes three exercises."""
    baseline.build(folder)
    checkout = scratch / "checkout"
    git = ["git", "-C", str(checkout), "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    time_once([GRADE, "init", checkout])
    for words in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Start"], ["switch", "-c", "answers"]):
        time_once([*git, *words])
    for id, answer in PLAIN.items():
        (checkout / id / Course().exercise(id).manifest.file).write_bytes(answer.read_bytes())
    time_once([*git, "commit", "-am", "Answer"])
    ours = [GRADE, "ci", str(checkout), "--base", "main"]
    warm, theirs = median_of(5, ours), median_of(5, baseline.command(PLAIN), ANY_VERDICT)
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
