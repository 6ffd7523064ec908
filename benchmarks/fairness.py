"""Grades the course's solutions on an idle machine and then in other conditions. Lists each verdict that differs."""

import contextlib
import functools
import os
import random
import subprocess
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click

from benchmarks.timing import ROOT
from grader.course.course import Course
from grader.grading.session import Session
from grader.grading.verdict import grade
from grader.result import Result
from grader.sandbox.choice import plan_sandbox
from grader.sandbox.container import Container
from grader.sandbox.daemon import connect
from grader.submission.files import read_submission

CORES = os.cpu_count() or 1
CONDITIONS = {"stress": 2 * CORES, "one-core": CORES, "quarter-cpu": 4 * CORES}  # how many containers at once
IDLE, IDLE_LANES = "idle", 1 + CORES // 2
Verdict = tuple[float, list[str]]  # the score; each finding with its line, and the clock


def _verdict_of(result: Result) -> Verdict:
    findings = (finding for check in result.checks for finding in check.findings)
    return result.score, [f"{finding.kind} at {finding.line}" for finding in findings] + [result.clock]


def _grade_all(condition: str, lane: int, paths: list[Path]) -> list[Verdict]:
    connect.cache_clear()  # a forked worker must not share its parent's connection
    if condition not in (IDLE, *CONDITIONS):
        os.environ["GRADE_BASE_IMAGE"] = condition
    exercises = {exercise.id: exercise for exercise in Course().exercises()}
    verdicts = []
    with plan_sandbox("docker", list(exercises.values()), print).open() as sandbox:
        assert isinstance(sandbox, Container)
        if condition == "one-core":
            connect().update_container(sandbox.id, cpuset_cpus=str(lane % CORES))
        elif condition == "quarter-cpu":
            connect().update_container(sandbox.id, cpu_period=100_000, cpu_quota=25_000)
        for path in paths:
            result = grade(Session(sandbox, exercises[path.parent.name], read_submission(path), False), "seed")
            verdicts.append(_verdict_of(result))
    return verdicts


def _in_lanes(condition: str, lanes: int, paths: list[Path]) -> Iterator[tuple[Path, Verdict]]:
    shares = [paths[lane::lanes] for lane in range(lanes)]
    with contextlib.ExitStack() as stack:
        if condition == "stress":
            stress = stack.enter_context(subprocess.Popen(["stress-ng", "--quiet", "--cpu", "8", "--timeout", "1h"]))
            stack.callback(stress.terminate)
        pool = stack.enter_context(ProcessPoolExecutor(lanes))
        graded = pool.map(functools.partial(_grade_all, condition), range(lanes), shares)
        for share, verdicts in zip(shares, graded, strict=True):
            yield from zip(share, verdicts, strict=True)


@click.command()
@click.argument("patterns", nargs=-1)
@click.option("--condition", "conditions", multiple=True, type=click.Choice(list(CONDITIONS)))
@click.option("--base", "bases", multiple=True, metavar="IMAGE", help="Another base image, as a condition.")
@click.option("--rounds", default=1, help="How often each solution is graded under each condition.")
@click.option("--answers", multiple=True, default=[ROOT / "solutions"], type=Path, help="Has ex1/ and so on.")
def fairness(
    patterns: tuple[str, ...],
    conditions: tuple[str, ...],
    bases: tuple[str, ...],
    rounds: int,
    answers: tuple[Path, ...],
) -> None:
    """Verdicts under load against those on the idle machine. PATTERNS choose among the answers."""
    paths = sorted({path for pattern in patterns or ["*/*.py"] for each in answers for path in each.glob(pattern)})
    if not paths:
        raise click.UsageError("No solution fits.")
    idle, unfair = dict(_in_lanes(IDLE, IDLE_LANES, paths)), 0
    chance = random.Random(0)
    for condition in bases + conditions or CONDITIONS:
        # A container grades many answers, so another order shows what one leaves behind for the next.
        shuffled = chance.sample(paths * rounds, len(paths) * rounds)
        graded = list(_in_lanes(condition, CONDITIONS.get(condition, IDLE_LANES), shuffled))
        odd = [(path, verdict) for path, verdict in graded if verdict != idle[path]]
        scores = sum(verdict[0] != idle[path][0] for path, verdict in odd)
        print(f"| {condition} | {len(graded)} | {scores} | {len(odd) - scores} |", flush=True)
        for path, verdict in odd:
            print(f"{path}: {idle[path]} became {verdict}")
        unfair += len(odd)
    raise SystemExit(bool(unfair))
