"""A job summary in GitHub's Markdown. Whatever a student can influence stands in a fenced code block."""

import re
import textwrap
from collections.abc import Sequence

from grader.report import chart
from grader.report.text import GATED, distinct_failures, harmless, measured_in, one_line
from grader.result import CheckResult, Finding, Result

MOST_BYTES = 900_000  # GitHub drops a summary of about 1 MiB whole
WIDTH = 100
TIMELINE_ROWS = 12
STACK_LINES = 6
OUTPUT_LINES = 20
LONGEST_TEXT = 2000
_CUT = "The rest is left out for its size. `grade ci --json` has all of it."


def summary(headline: str, results: Sequence[Result]) -> str:
    scores = [f"- {_title(result)}" for result in results]
    blocks = ["## Grade", _escaped(headline), "\n".join(scores) if len(scores) > 1 else ""]
    for result in results:
        blocks += _result_blocks(result)
    kept, room = [], MOST_BYTES - len(_CUT) - 1
    for block in filter(None, blocks):
        room -= len(block.encode()) + 2
        kept.append(block if room >= 0 else _CUT)
        if room < 0:
            break
    return "\n\n".join(kept) + "\n"


def failure_summary(message: str) -> str:
    return f"## Not graded\n\nThere is no score, which is not a zero.\n\n{_fenced(_wrapped(message))}\n"


def explanation(check: CheckResult, finding: Finding) -> str:
    """A failed check as plain text of bounded size, for wherever text is shown as it is."""
    places = [
        *(("", source) for source in finding.stack[-STACK_LINES:]),
        *(("meanwhile ", source) for source in finding.other_threads[:STACK_LINES]),
    ]
    code = [one_line(f"{prefix}{at.file}:{at.line} {at.code}")[: 2 * WIDTH] for prefix, at in places]
    timeline = chart.draw(check.timeline, WIDTH, TIMELINE_ROWS, chart.ASCII) if check.timeline else []
    printed = [f"> {line[: 2 * WIDTH]}" for line in harmless(check.output).strip("\n").split("\n")]
    heading = "Your code printed:" if len(printed) <= OUTPUT_LINES else "The start of what your code printed:"
    paragraphs = [
        _wrapped(finding.message),
        "\n".join(code),
        "\n".join(map(harmless, timeline)),
        _wrapped(f"Hint: {finding.hint}"),
        "\n".join([heading, *printed[:OUTPUT_LINES]]) if check.output.strip() else "",
    ]
    return "\n\n".join(filter(None, paragraphs))


def _result_blocks(result: Result) -> list[str]:
    rows = [
        f"| {'✓' if check.passed else '✗'} | {_escaped(check.title)}{' (aim)' if check.aim else ''} "
        f"| {check.points}/{check.max_points} | {_escaped(measured_in(check))} |"
        for check in result.checks
    ]
    blocks = [
        f"### {_title(result)}",
        _fenced("\n".join(map(_wrapped, [f"{result.file}, {result.sandbox}, {result.clock} clock", *result.notes]))),
        "\n".join(["| | Check | Points | Measured |", "|---|---|--:|---|", *rows]),
        GATED if result.gated else "",
    ]
    for check, finding in distinct_failures(result):
        blocks.append(f"#### {_escaped(check.title)}\n\n{_fenced(explanation(check, finding))}")
    return blocks


def _title(result: Result) -> str:
    return f"{_escaped(f'{result.exercise} {result.title}')}: {result.score}/{result.max_score}"


def _wrapped(text: str) -> str:
    return textwrap.fill(one_line(text)[:LONGEST_TEXT], WIDTH, break_on_hyphens=False, break_long_words=False)


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|~#$]", r"\\\g<0>", one_line(text))


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
