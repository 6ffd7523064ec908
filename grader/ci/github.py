"""Talking to a GitHub Actions runner: its event, its log commands, its summary and its step outputs."""

import json
import os
from pathlib import Path

from grader.ci.conclusion import Conclusion
from grader.ci.history import GitHistory
from grader.ci.log import without_commands
from grader.kinds import Kind
from grader.report import markdown
from grader.report.text import distinct_failures, harmless, one_line

MAX_ANNOTATIONS = 10  # the runner drops a step's further errors
MAX_MESSAGE_LENGTH = 4000
_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _DATA | str.maketrans({":": "%3A", ",": "%2C"})


def is_running() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def is_pull_request() -> bool:
    return bool(os.environ.get("GITHUB_BASE_REF"))


def base(history: GitHistory) -> str:
    """The newest commit of the target branch that the checkout contains. The event's `base.sha` can be older."""
    event_file = os.environ.get("GITHUB_EVENT_PATH")
    event = (json.loads(Path(event_file).read_bytes()) if event_file else {}).get("pull_request", {})
    event_base, event_head = (event.get(end, {}).get("sha") for end in ("base", "head"))
    head, branch = history.commit("HEAD"), f"refs/remotes/origin/{os.environ['GITHUB_BASE_REF']}"
    # By default the checkout is GitHub's merge of the pull request into the branch, which is its first parent.
    # A merge that the student made is the pull request's own head, and its first parent is their earlier work.
    if merged := history.commit("HEAD^2"):
        is_run_commit = head == os.environ.get("GITHUB_SHA") and os.environ.get("GITHUB_REF", "").endswith("/merge")
        if merged == event_head or (is_run_commit and head != event_head):
            return history.commit("HEAD^1")
    if not event_base:
        return branch
    # Once the pull request has been merged, the branch contains it, and a re-run would show no change at all.
    newest, oldest = history.common_ancestor(branch), history.common_ancestor(event_base)
    is_newer = newest not in ("", head) and history.common_ancestor(oldest, newest) == oldest
    return newest if is_newer else str(event_base)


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
    scores = "" if conclusion.score is None else f"score={conclusion.score}\nmax-score={conclusion.max_score}\n"
    _append("GITHUB_OUTPUT", f"status={conclusion.status}\n{scores}")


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
