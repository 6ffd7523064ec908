import pytest
from msgspec.structs import replace

from grader.kinds import Kind
from grader.report.pages.feedback import Section, feedback_page
from grader.report.text import GATED
from grader.result import Measurement, Row, SourceLine, Span, Timeline
from tests.report.pages.samples import check, finding, parsed, section


def page_of(*sections, student="Student Alpha"):
    return parsed(feedback_page(student, sections))


def marked_lines(page):
    return [(int(line.attributes["data-line"]), line.text) for line in page.all("marked")]


def test_a_check_shows_its_verdict_in_words_and_what_was_measured_against_what_is_allowed():
    slow = check(finding(), measurements=[Measurement("elapsed", 8, "<", 2.3, "s", False)])
    assert page_of(section(check(title="In order"), slow)).one("tbody").texts("tr") == [
        "✓ Passed In order aim 5 / 5",
        "✗ Failed Fetches overlap aim 8.00 s (under 2.3 s) mistake 1 0 / 5",
    ]


def test_passed_checks_without_points_are_explained():
    assert GATED in page_of(section(replace(check(), points=0))).text
    assert GATED not in page_of(section(check())).text


def test_a_mistake_that_fails_several_checks_is_told_once_and_the_most_basic_comes_first():
    page = page_of(section(check(finding()), check(finding()), check(finding(1, Kind.RAISED, message="It raised."))))
    first, second = page.texts("mistake")
    assert "It raised." in first
    assert "They ran one by one." in second
    assert page.all("hint")[1].texts("code") == ["await"]
    assert page.one("tbody").texts("a") == ["mistake 2", "mistake 2", "mistake 1"]


def test_every_kind_of_mistake_has_plain_words():
    assert all(kind.heading and kind.hint and kind.topic for kind in Kind)


def test_the_total_adds_up_what_counts_after_a_staff_decision():
    raised = replace(section(check(finding())), score=2.5, remark="Staff set this score: partial credit.")
    page = page_of(section(check(), check()), raised)
    assert page.texts("header")[0] == "Feedback for Student Alpha 12.5 / 20"
    assert "Staff set this score: partial credit. The checks alone give 0 / 10." in page.one("e2").text


def test_no_score_is_not_a_zero_and_leaves_no_total():
    page = page_of(section(check()), Section("ex2", "Loop", 10, None, None, None, "The grader failed."), student="")
    assert page.texts("header")[0] == "Feedback"
    assert page.one("e2").text == "ex2 · Loop No score yet The grader failed."


@pytest.mark.parametrize(
    "source",
    [
        b"\xef\xbb\xbfa = 1\r\n\r\nblamed()\r\n",
        b"a = 1\r\rblamed()",
        "a = '\u2028\x85\x0b\x1c'\n\x0c\nblamed()\n".encode(),
    ],
)
def test_lines_are_numbered_as_python_numbers_them(source):
    line = list(compile(source, "answer.py", "exec").co_lines())[-1][2]
    page = page_of(section(check(finding(line)), source=source))
    assert marked_lines(page) == [(3, "blamed() ↑ Mistake 1: Work runs one piece at a time")]
    assert page.texts("line")[0].startswith("a = ")


@pytest.mark.parametrize(("source", "shown"), [("'café'".encode(), "'café'"), (b"'caf\xe9'", r"'caf\xe9'")])
def test_bytes_that_are_not_utf_8_are_spelt_out(source, shown):
    assert page_of(section(source=source)).texts("line") == [shown]


def test_callers_and_other_threads_are_marked_in_their_own_files_and_every_link_leads_somewhere():
    stack = [SourceLine("answer.py", 2, "wait()"), SourceLine("tools.py", 1, "take(a)")]
    others = [SourceLine("tools.py", 2, "take(b)"), SourceLine("tools.py", 99, ""), SourceLine("gone.py", 1, "")]
    stuck = finding(1, Kind.DEADLOCK, "tools.py", stack=stack, other_threads=others)
    each = section(check(stuck), helpers={"tools.py": b"take(a)\ntake(b)\n"})
    page = page_of(each, each)
    assert marked_lines(page.one("e1")) == [
        (2, "wait() ↑ Mistake 1: reached through this call"),
        (1, "take(a) ↑ Mistake 1: The code waits for ever"),
        (2, "take(b) ↑ Mistake 1: another thread was here"),
    ]
    ids = [element.attributes["id"] for element in page.descendants() if "id" in element.attributes]
    assert len(ids) == len(set(ids))
    assert {link.attributes["href"][1:] for link in page.all("a") if link.attributes} <= set(ids)


def test_a_huge_file_is_cut_but_keeps_the_line_to_blame():
    source = b"x = 1\n" * 300_000 + b"blamed()\n" + b"x = 1\n" * 10
    html = feedback_page("", [section(check(finding(300_001)), source=source)])
    assert len(html) < 100_000
    page = parsed(html)
    assert [(number, text.split()[0]) for number, text in marked_lines(page)] == [(300_001, "blamed()")]
    assert page.texts("gap") == ["298,997 lines not shown", "7 lines not shown"]


def test_many_files_share_one_bound():
    helpers = {f"helper{n}.py": b"x\n" * 5000 for n in range(199)}
    assert len(feedback_page("", [section(helpers=helpers)])) < 120_000


def test_a_huge_line_and_endless_output_are_cut_and_say_so():
    html = feedback_page("", [section(check(output="y" * 1_000_000), source=b"x" * 2_000_000)])
    assert len(html) < 30_000
    assert "1,999,600 more bytes" in html
    assert "996,000 more characters" in html


def test_the_same_output_is_shown_once_and_that_of_a_failed_check_first():
    passed = [check(title=title, output="hello\n") for title in "AB"]
    page = page_of(section(*passed, check(finding(), title="C", output="oops"), check(output=" \n")))
    assert page.texts("details") == ["During “C” oops", "During “A”, and the same in 1 more hello"]


def test_the_timeline_is_to_scale_and_names_its_states_and_marks():
    rows = [Row("loop", [Span(1, 2, "blocked")]), Row("job 1", [Span(0, 1), Span(2, 2, "failed")])]
    page = page_of(section(check(finding(), timeline=Timeline(2, rows, [("allowed", 4)]))))
    chart = page.one("timeline")
    assert [(bar.attributes["x"], bar.attributes["width"]) for bar in chart.all("rect")] == [
        ("25.000%", "25.000%"),
        ("0.000%", "25.000%"),
        ("50.000%", "0.400%"),
    ]
    assert chart.one("moment").attributes["x1"] == "100.000%"
    assert chart.texts("tick") == ["0 s", "1 s", "2 s", "3 s", "4 s"]
    assert page.one("legend").texts("li") == ["loop blocked", "work", "work that failed", "allowed : 4 s"]


@pytest.mark.parametrize("rows", [0, 1, 500])
def test_a_timeline_of_any_number_of_rows_and_no_length_fits_a_screen(rows):
    timeline = Timeline(0, [Row(f"job {n}", [Span(0, 0)]) for n in range(rows)])
    chart = page_of(section(check(finding(), timeline=timeline))).one("timeline")
    assert len(chart.all("rect")) == rows
    assert float(chart.one("labels").attributes["height"]) < 300
    assert len(chart.all("label")) <= 15
