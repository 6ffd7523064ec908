"""Results that hold the worst that a student could print, raise or name a file."""

from hypothesis import settings
from hypothesis import strategies as st

from grader.kinds import Kind
from grader.result import CheckResult, Finding, Result, Row, SourceLine, Span, Timeline

quick = settings(derandomize=True, database=None, deadline=None, max_examples=50)

_PIECES = [
    *("\n", "\r", " ", "\x00", "\x1b[31m", "\x85", "\u2028", "\ud800", "\ufffe", "\uffff", "%0A", ",", "#", ":"),
    *("::error::x", "##[error]", "```", "\n````\n", "~~~", "|", "# x", "<img src=x>", "[x](y)", "]]>", "&", '"'),
]
hostile_text = st.lists(st.sampled_from(_PIECES) | st.text(max_size=3), max_size=12).map("".join)


def failed_result(text):
    """`text` stands in every field that a student can influence."""
    place = SourceLine(text, 2, text)
    finding = Finding(Kind.RAISED, text, "Look again.", text, 2, [place], [place])
    timeline = Timeline(2.0, [Row("job 1", [Span(0, 1)])], [(text, 1.5)])
    checks = [
        CheckResult("fast", "It is fast", False, 0, 3, True, [finding], [], timeline, text),
        CheckResult("order", "It keeps the order", True, 0, 1, False),
    ]
    return Result(
        exercise="ex3",
        title="Cores",
        file=text,
        score=0,
        max_score=4,
        sandbox="docker",
        clock="simulated",
        checks=checks,
        notes=[text],
    )
