"""A failed check as plain text of bounded size, for wherever text is shown as it is."""

import textwrap

from grader.report import chart
from grader.report.story import story_lines
from grader.report.text import comparison, harmless, one_line
from grader.result import CheckResult, Finding

WIDTH = 100
TIMELINE_ROWS = 12
STACK_LINES = 6
OUTPUT_LINES = 20
LONGEST_TEXT = 2000


def explanation(check: CheckResult, finding: Finding) -> str:
    places = [
        *(("", source) for source in finding.stack[-STACK_LINES:]),
        *(("meanwhile ", source) for source in finding.other_threads[:STACK_LINES]),
    ]
    code = [one_line(f"{prefix}{at.file}:{at.line} {at.code}")[: 2 * WIDTH] for prefix, at in places]
    timeline = chart.draw(check.timeline, WIDTH, TIMELINE_ROWS, chart.ASCII) if check.timeline else []
    printed = [f"> {line[: 2 * WIDTH]}" for line in harmless(check.output).strip("\n").split("\n")]
    heading = "Your code printed:" if len(printed) <= OUTPUT_LINES else "The start of what your code printed:"
    paragraphs = [
        wrapped(finding.message),
        "\n".join(wrapped(f"{name}: {text}") for name, text in comparison(finding)),
        "\n".join(text[: 2 * WIDTH] for _, text in story_lines(finding.story, WIDTH))
        if finding.story
        else "\n".join(code),
        "\n".join(map(harmless, timeline)),
        wrapped(f"Hint: {finding.hint}"),
        "\n".join([heading, *printed[:OUTPUT_LINES]]) if check.output.strip() else "",
    ]
    return "\n\n".join(filter(None, paragraphs))


def wrapped(text: str) -> str:
    return textwrap.fill(one_line(text)[:LONGEST_TEXT], WIDTH, break_on_hyphens=False, break_long_words=False)
