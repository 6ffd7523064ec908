import io
import unicodedata

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console

from grader.kinds import Kind
from grader.report.terminal import print_report
from grader.result import CheckResult, Finding, Measurement, Result, Row, SourceLine, Span, Timeline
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


def drawn(result, width=80, encoding="utf-8"):
    file = io.TextIOWrapper(io.BytesIO(), encoding)
    print_report(result, Console(file=file, width=width, force_terminal=False))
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
