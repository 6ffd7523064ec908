"""Grades the course's solutions with the `grade` command, so that one system can be compared with another."""

import json
import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from grader.course.course import Course
from grader.sandbox.choice import plan_sandbox

SOLUTIONS = Path(__file__).parents[2] / "solutions"
TIMEOUT_SECONDS = 600
REAL_CLOCK_TRIES = 3  # on the real clock, a busy machine can cost a right answer points
ASKS_FOR_FORK = re.compile(r'"fork(server)?"|os\.fork')

patterns_argument = click.argument("patterns", nargs=-1)


def matching(patterns: Iterable[str]) -> list[str]:
    names = sorted({path.relative_to(SOLUTIONS).as_posix() for each in patterns for path in SOLUTIONS.glob(each)})
    if not names:
        raise click.UsageError("No solution matches. Give patterns such as 'ex3/*.py'.")
    return names


def sample() -> list[str]:
    """The first right and the first wrong answer to each exercise."""
    return [matching([f"{id}/{kind}-*"])[0] for id in Course().ids for kind in ("right", "wrong")]


def verdict(name: str, sandbox: str) -> dict[str, Any]:
    exercise = name.partition("/")[0]
    command = [sys.executable, "-m", "grader", exercise, str(SOLUTIONS / name), "--json", "--sandbox", sandbox]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        return {"error": f"no verdict after {TIMEOUT_SECONDS} s"}
    if done.returncode not in (0, 1) or not done.stdout or b"Traceback" in done.stderr:
        return {"error": f"status {done.returncode}: {done.stderr.decode('ascii', 'replace')}"}
    report = json.loads(done.stdout)
    findings = [f"{check['id']}: {finding['kind']}" for check in report["checks"] for finding in check["findings"]]
    return {"lost": report["max_score"] - report["score"], "clock": report["clock"], "findings": findings}


def image_name() -> str | None:
    return plan_sandbox("docker", [], lambda _: None).image


def agrees(subject: str, expected: object, found: object) -> bool:
    print(
        f"ok    {subject}" if found == expected else f"DIFF  {subject}: expected {expected!a}, got {found!a}",
        flush=True,
    )
    return found == expected


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("folder", type=Path)
def requirements(folder: Path) -> None:
    """Write each distinct set of the exercises' packages to a file."""
    folder.mkdir()
    for number, text in enumerate(sorted({exercise.requirements for exercise in Course().exercises()} - {""})):
        (folder / f"{number}.txt").write_text(text)


@main.command()
@click.argument("file", type=Path)
@patterns_argument
def record(file: Path, patterns: tuple[str, ...]) -> None:
    """Store this machine's verdicts in Docker."""
    verdicts = {name: verdict(name, "docker") for name in (matching(patterns) if patterns else sample())}
    if failed := {name: found for name, found in verdicts.items() if "error" in found}:
        raise click.ClickException(f"This machine gives no verdict to compare with: {failed}")
    file.write_text(json.dumps({"image": image_name(), "verdicts": verdicts}))


@main.command()
@click.argument("file", type=Path)
def compare(file: Path) -> None:
    """Fail unless the image's name and every verdict in Docker are as stored."""
    stored = json.loads(file.read_text())
    outcomes = [agrees("the image's name", stored["image"], image_name())]
    outcomes += [agrees(name, expected, verdict(name, "docker")) for name, expected in stored["verdicts"].items()]
    sys.exit(not all(outcomes))


@main.command()
@patterns_argument
def practice(patterns: tuple[str, ...]) -> None:
    """Fail unless, without Docker, every right answer gets full marks and every wrong one gets less."""
    outcomes = []
    for name in matching(patterns) if patterns else sorted({*matching(["*/right-*"]), *sample()}):
        if sys.platform == "win32" and ASKS_FOR_FORK.search((SOLUTIONS / name).read_text("utf-8")):
            print(f"skip  {name}: Windows has no fork")
            continue
        if sys.platform == "win32" and Course().exercise(name.partition("/")[0]).manifest.needs_signals:
            print(f"skip  {name}: Windows has no signals")
            continue
        right = "/right-" in name
        for _ in range(REAL_CLOCK_TRIES):
            found = verdict(name, "local")
            if not (right and found.get("lost")):
                break
        expected = "full marks" if right else "less"
        passed = "lost" in found and right == (found["lost"] == 0)
        outcomes.append(agrees(name, expected, expected if passed else found))
    sys.exit(not all(outcomes))


if __name__ == "__main__":
    main()
