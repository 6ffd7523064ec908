"""A job summary in GitHub's Markdown. Whatever a student can influence stands in a fenced code block."""

import re
from collections.abc import Sequence

from grader.report.plain import explanation, wrapped
from grader.report.text import GATED, after_hand_in, distinct_failures, measured_in, one_line, title_of
from grader.result import Result

MAX_BYTES = 900_000  # GitHub drops a summary of about 1 MiB whole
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
    rows = [
        f"| {'✓' if check.passed else '✗'} | {_escaped(title_of(check))} "
        f"| {check.points}/{check.max_points} | {_escaped(measured_in(check))} |"
        for check in result.checks
    ]
    blocks = [
        f"### {_title(result)}",
        _fenced("\n".join(map(wrapped, [f"{result.file}, {result.sandbox}, {result.clock} clock", *result.notes]))),
        "\n".join(["| | Check | Points | Measured |", "|---|---|--:|---|", *rows]),
        GATED if result.gated else "",
        after_hand_in(result),
    ]
    for check, finding in distinct_failures(result):
        blocks.append(f"#### {_escaped(check.title)}\n\n{_fenced(explanation(check, finding))}")
    return blocks


def _title(result: Result) -> str:
    return f"{_escaped(f'{result.exercise} {result.title}')}: {result.score}/{result.max_score}"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|~#$]", r"\\\g<0>", one_line(text))


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
