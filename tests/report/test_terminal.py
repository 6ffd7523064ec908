import io
import re
import unicodedata

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console

from grader.kinds import Kind
from grader.points import sum_points
from grader.report.chart import draw
from grader.report.plain import explanation
from grader.report.story import story_lines
from grader.report.terminal import print_report
from grader.result import CheckResult, Finding, Measurement, Result, Row, SourceLine, Span, Story, StoryStep, Timeline
from tests.answers import THREADS, write


def result_with(text="Something is wrong.", rows=50):
    finding = Finding(Kind.SEQUENTIAL, text, "A hint.", text, 3, [SourceLine(text, 3, text)])
    timeline = Timeline(rows, [Row(f"job {n}", [Span(n, n + 1)]) for n in range(rows)], [(text, 1.2)])
    slow = Measurement("time", rows, "<", 1.2, "s", False)
    check = CheckResult("a", "It is quick", False, 0, 4, True, [finding], [slow], timeline, f"{text}\n" * 100)
    return Result(
        exercise="ex",
        title="Title",
        file=text,
        score=0,
        max_score=28,
        sandbox="local",
        clock="simulated",
        checks=[check] * 7,
    )


def drawn(result, width=80, encoding="utf-8", **options):
    file = io.TextIOWrapper(io.BytesIO(), encoding)
    print_report(result, Console(file=file, width=width, force_terminal=False), **options)
    return file.buffer.getvalue().decode(encoding)


def test_it_fits_a_screen_and_shows_measured_against_allowed():
    report = drawn(result_with())
    assert len(report.splitlines()) <= 24
    assert "50.00 s (under 1.2 s)" in report and "job 0" in report and "job 49" in report and "A hint." in report


@pytest.mark.parametrize("width", [20, 40, 60, 200])
def test_no_line_is_wider_than_the_terminal(width):
    assert max(map(len, drawn(result_with("word " * 40), width).splitlines())) <= width


def test_a_console_without_unicode_gets_ascii():
    assert drawn(result_with(), encoding="cp1252").isascii()


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(st.text() | st.sampled_from(["\x1b[2J", "\x9b1m", "\u202eevil", "a\rb", "\x07"]))
def test_a_students_text_cannot_control_the_terminal(text):
    report = drawn(result_with(text, rows=2)).replace("\n", "")
    assert not any(unicodedata.category(char) in ("Cc", "Cf") for char in report)


def test_markup_stays_text():
    assert "[bold]x[/nothing]" in drawn(msgspec.structs.replace(result_with(), notes=["[bold]x[/nothing]"]))


def test_colour_follows_the_environment(cli, tmp_path):
    write(tmp_path / "cruncher.py", f"print('hello from the student')\n{THREADS}")
    plain, forced, refused = (
        cli("ex3", "--sandbox", "local", env={"TERM": "xterm", "NO_COLOR": ""} | env).stdout
        for env in ({}, {"FORCE_COLOR": "1"}, {"FORCE_COLOR": "1", "NO_COLOR": "1"})
    )
    assert "\x1b" not in plain and "hello from the student" in plain
    assert "\x1b[31m" in forced and "\x1b[31m" not in refused


def many_checks(failing):
    def check(number):
        findings = [Finding(Kind.WRONG_RESULT, f"Mistake {number}.", "A hint.", "a.py", 1 if number < 190 else number)]
        passed = number not in failing
        return CheckResult(
            f"c{number}", f"Case {number}!", passed, 0.5 if passed else 0, 0.5, True, [] if passed else findings
        )

    checks = list(map(check, range(200)))
    return msgspec.structs.replace(
        result_with(), checks=checks, score=sum_points(c.points for c in checks), max_score=100
    )


def test_of_many_checks_the_first_failures_are_listed_and_the_rest_counted():
    report = drawn(many_checks({*range(50), *range(193, 200)}))
    assert len(report.splitlines()) <= 24 and "71.5/100" in report and "Case 0!" in report and "Case 199!" in report
    assert "49 more checks failed: 0/24.5 points. 143 checks passed: 71.5/71.5 points." in report
    assert "And 5 more mistakes." in report
    assert len(drawn(many_checks(set())).splitlines()) == 2


def test_verbose_has_every_check_and_mistake():
    report = drawn(many_checks({0, *range(193, 200)}), verbose=True)
    assert all(f"Case {number}! (aim) [c{number}]" in report for number in range(200)) and report.count("A hint.") == 8


def with_finding(**fields):
    (check, *_), result = result_with().checks, result_with()
    finding = msgspec.structs.replace(check.findings[0], **fields)
    return msgspec.structs.replace(result, checks=[msgspec.structs.replace(check, findings=[finding])])


def test_one_check_has_no_score_and_all_its_output():
    result = with_finding()
    output = "".join(f"line {number} {'x' * 200}\n" for number in range(300))
    result = msgspec.structs.replace(
        result, checks=[msgspec.structs.replace(result.checks[0], output=output + "\x1b[2J")]
    )
    report = drawn(result, one_check=True)
    assert "a failed" in report and "/28" not in report and output + "\\x1b[2J" in report


def test_values_that_differ_only_in_spaces_look_different():
    result = with_finding(actual="'a  b'", expected="'a b'")
    for report in (drawn(result), explanation(result.checks[0], result.checks[0].findings[0])):
        assert "Got:      'a  b'" in report and "Expected: 'a b'" in report


def test_a_story_says_which_locks_were_held():
    steps = [
        StoryStep(0, SourceLine("a.py", 5, "n = x"), "read", "x", "0"),
        StoryStep(1, None, "write", "x", "1", holds=["mutex"]),
        StoryStep(1, None, "read", "y"),
    ]
    report = drawn(with_finding(story=Story(["f()", "f()"], steps)))
    assert "│ (holds no lock) │ (holds mutex)\n" in report and "   5 │ reads x: 0      │\n" in report
    assert "│ reads y (now holds no lock)" in report
    assert "a.py:5  n = x" in report


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(
    st.lists(st.tuples(st.integers(0, 3), st.text("a 字", max_size=40)), min_size=1, max_size=8), st.integers(50, 100)
)
def test_each_step_of_a_story_stays_in_its_threads_column(steps, width):
    story = Story(["f()"] * 4, [StoryStep(thread, None, "write", f"#{thread}# {text}") for thread, text in steps])
    lines = ["".join(cell.text for cell in line).split("|") for line in story_lines(story, width)]
    (widths,) = {tuple(map(cell_len, line)) for line in lines}
    assert sum(widths) + 4 <= width
    assert [at for line in lines for at, text in enumerate(line[1:]) if f"#{at}#" in text] == [at for at, _ in steps]


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(st.integers(1, 60), st.sets(st.integers(0, 59), max_size=12), st.integers(0, 4))
def test_a_timeline_keeps_its_evidence_names_its_marks_and_counts_the_rest(size, evidence, marks):
    rows = [Row(f"job {n}", [Span(n, n + 1)], n in evidence) for n in range(size)]
    text = "\n".join(draw(Timeline(size, rows, [(f"mark{n}", n / 2) for n in range(marks)], 7), 78, 5))
    shown = set(map(int, re.findall(r"job (\d+)", text)))
    assert shown >= evidence & set(range(size))
    assert len(shown) + sum(map(int, re.findall(r"\((\d+) more rows", text))) == size
    assert all(f"mark{n}" in text for n in range(marks)) and "█▓ work" in text and "7 later calls" in text
