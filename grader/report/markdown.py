"""A job summary in GitHub's Markdown. Whatever a student can influence stands in a fenced code block."""

import re
from collections.abc import Sequence

from grader.report.plain import explanation, wrapped
from grader.report.text import GATED, after_hand_in, checks_to_list, distinct_failures, one_line, outcome_of, title_of
from grader.result import CheckResult, Result
from grader.wording import count

MAX_BYTES = 900_000  # GitHub drops a summary of about 1 MiB whole
MISTAKES = 5  # that are explained, for each exercise
_CUT = "The rest is left out for its size. `grade ci --json` has all of it."


def summary(headline: str, results: Sequence[Result]) -> str:
    scores = [f"- {_title(result)}" for result in results]
    blocks = ["## Grade", _escaped(headline), "\n".join(scores) if len(scores) > 1 else ""]
    for result in results:
        blocks += _result_blocks(result)
    kept, room = [], MAX_BYTES - len(_CUT) - 1
    for block in filter(None, blocks):
        room -= len(block.encode()) + 2
        kept.append(block if room >= 0 else _CUT)
        if room < 0:
            break
    return "\n\n".join(kept) + "\n"


def failure_summary(message: str) -> str:
    return f"## Not graded\n\nThere is no score, which is not a zero.\n\n{_fenced(wrapped(message))}\n"


def _result_blocks(result: Result) -> list[str]:
    listed, counts = checks_to_list(result)
    blocks = [
        f"### {_title(result)}",
        _fenced("\n".join(map(wrapped, [f"{result.file}, {result.sandbox}, {result.clock} clock", *result.notes]))),
        _table(listed) if listed else "",
        " ".join(counts),
        f"<details><summary>Every check</summary>\n\n{_table(result.checks)}\n\n</details>" if counts else "",
        GATED if result.gated else "",
        after_hand_in(result),
    ]
    failures = distinct_failures(result)
    for check, finding in failures[:MISTAKES]:
        blocks.append(f"#### {_escaped(check.title)}\n\n{_fenced(explanation(check, finding))}")
    if rest := failures[MISTAKES:]:
        blocks.append(f"Fix these first. The grading found {count(len(rest), 'more mistake')}.")
    return blocks


def _table(checks: Sequence[CheckResult]) -> str:
    rows = [
        f"| {'✓' if check.passed else '✗'} | {_escaped(title_of(check))} "
        f"| {check.points}/{check.max_points} | {_escaped(outcome_of(check))} |"
        for check in checks
    ]
    return "\n".join(["| | Check | Points | Found |", "|---|---|--:|---|", *rows])


def _title(result: Result) -> str:
    return f"{_escaped(f'{result.exercise} {result.title}')}: {result.score}/{result.max_score}"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|~#$]", r"\\\g<0>", one_line(text))


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
