"""Talking to a GitHub Actions runner: its event, its log commands, its summary and its step outputs."""

import json
import os
from pathlib import Path

from grader.ci.conclusion import Conclusion
from grader.ci.log import without_commands
from grader.report import markdown
from grader.report.text import distinct_failures, harmless, one_line
from grader.result import Kind

MAX_ANNOTATIONS = 10  # the runner drops a step's further errors
MAX_MESSAGE_LENGTH = 4000
_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _DATA | str.maketrans({":": "%3A", ",": "%2C"})


def is_running() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def base() -> str | None:
    """The event's commit, not the branch: once merged, the branch would show a re-run no change at all."""
    if branch := os.environ.get("GITHUB_BASE_REF"):
        event_file = os.environ.get("GITHUB_EVENT_PATH")
        event = json.loads(Path(event_file).read_bytes()) if event_file else {}
        return event.get("pull_request", {}).get("base", {}).get("sha") or f"refs/remotes/origin/{branch}"
    return None


def with_commands_stopped(text: str) -> str:
    token = os.urandom(16).hex()
    return f"::stop-commands::{token}\n{text}\n::{token}::"


def annotations(conclusion: Conclusion) -> list[str]:
    """Every exercise's most basic mistake comes before any exercise's second."""
    ranked = []
    for result in conclusion.results:
        level = "error" if result.exercise in conclusion.below_bar else "warning"
        for rank, (check, finding) in enumerate(distinct_failures(result)):
            in_a_file = finding.line or finding.kind != Kind.MISSING
            place = {"file": finding.file, "line": finding.line} if in_a_file else {}
            message = f"{one_line(finding.message)}\nHint: {one_line(finding.hint)}"
            ranked.append((rank, _command(level, message, **place, title=f"{result.exercise}: {check.title}")))
    return [command for _, command in sorted(ranked, key=lambda pair: pair[0])[:MAX_ANNOTATIONS]]


def record(conclusion: Conclusion) -> None:
    _append("GITHUB_STEP_SUMMARY", markdown.summary(conclusion.headline, conclusion.results))
    _append(
        "GITHUB_OUTPUT", f"status={conclusion.status}\nscore={conclusion.score}\nmax-score={conclusion.max_score}\n"
    )


def record_failure(message: str) -> None:
    """No score is set, so that no later step can take the failure for a zero."""
    _append("GITHUB_STEP_SUMMARY", markdown.failure_summary(message))
    _append("GITHUB_OUTPUT", "status=error\n")


def _command(name: str, message: str, **properties: object) -> str:
    listed = ",".join(
        f"{key}={harmless(str(value)).translate(_PROPERTY)}" for key, value in properties.items() if value
    )
    return f"::{name} {listed}::{without_commands(message)[:MAX_MESSAGE_LENGTH].translate(_DATA)}"


def _append(variable: str, text: str) -> None:
    if is_running() and (path := os.environ.get(variable)):
        with open(path, "a", encoding="utf-8") as file:
            file.write(text)
