"""A failed check as plain text of bounded size, for wherever text is shown as it is."""

import textwrap

from grader.report import chart
from grader.report.places import quoted_lines
from grader.report.story import story_lines
from grader.report.text import comparison, excerpt, one_line, shortened
from grader.result import CheckResult, Finding

WIDTH = 100
TIMELINE_ROWS = 12
STACK_LINES = 6
OUTPUT_LINES = 20
LONGEST_TEXT = 2000


def explanation(check: CheckResult, finding: Finding) -> str:
    story = story_lines(finding.story, WIDTH) if finding.story else []
    code = (f"{place} {text}".rstrip() for place, text in quoted_lines(finding, STACK_LINES))
    printed, part = excerpt(check.output, OUTPUT_LINES)
    heading = f"Your code printed ({part}):" if part else "Your code printed:"
    paragraphs = [
        [wrapped(finding.message)],
        [_filled(text, f"{name}:".ljust(10)) for name, text in comparison(finding)],
        ["".join(cell.text for cell in line).rstrip() for line in story],
        [shortened(line, 2 * WIDTH) for line in code],
        chart.draw(check.timeline, WIDTH, TIMELINE_ROWS, chart.ASCII) if check.timeline else [],
        [wrapped(f"Hint: {finding.hint}")],
        [heading, *(f"> {shortened(line, 2 * WIDTH)}" for line in printed)] if check.output.strip() else [],
    ]
    return "\n\n".join(filter(None, map("\n".join, paragraphs)))


def wrapped(text: str) -> str:
    return _filled(one_line(text))


def _filled(text: str, label: str = "") -> str:
    return textwrap.fill(
        shortened(text, LONGEST_TEXT),
        WIDTH,
        initial_indent=label,
        subsequent_indent=" " * len(label),
        break_on_hyphens=False,
        break_long_words=False,
    )
