import pytest

from grader.kinds import Kind
from grader.report.pages.overview import ExerciseColumn, overview_page
from tests.report.pages.samples import EXERCISE, parsed, student


def page_of(*students, exercises=(EXERCISE,), notes=()):
    return parsed(overview_page(exercises, students, notes))


def test_those_who_need_attention_come_first():
    page = page_of(
        student("Alpha"),
        student("Beta", 4, "needs-review", note="Two files could be the answer."),
        student("Gamma", None, "grader-error", passed=None, note="Docker stopped."),
    )
    assert page.all("section")[0].texts("li") == [
        "Grader error Student Gamma id-Gamma Docker stopped.",
        "Needs review Student Beta id-Beta Two files could be the answer.",
    ]
    assert page.one("students").texts("a") == ["Student Gamma", "Student Beta", "Student Alpha"]


def test_the_distribution_leaves_out_those_with_no_work_or_no_total():
    scored = [student("Alpha", total) for total in (0, 9.5, 9, 10, 12)]
    page = page_of(*scored, student("Beta", 0, "missing", None), student("Gamma", None, "grader-error", None))
    scores = page.one("distribution")
    assert "Median 9.5 and mean 8.1 out of 10, among the 5 " in scores.text
    bands = [band for band in scores.one("tbody").texts("tr") if not band.endswith(" 0")]
    assert bands == ["Full marks 2", "9 to <10 2", "0 to <1 1"]


def test_pass_rates_and_mistakes_count_only_graded_work():
    page = page_of(
        student("Alpha", passed=[], mistakes=[Kind.WRONG_ORDER, Kind.SEQUENTIAL]),
        student("Beta", passed=["order"], mistakes=[Kind.SEQUENTIAL]),
        student("Gamma", passed=["order"]),
        student("Delta", 0, "missing", passed=None),
    )
    assert page.one("checks").texts("tr") == ["In order 67%", "Fetches overlap 0%"]
    assert page.one("mistakes").texts("strong") == ["Work runs one piece at a time", "Results come in the wrong order"]
    assert page.one("mistakes").texts("number") == ["2 of 3", "1 of 3"]


def test_a_pass_rate_is_never_rounded_to_all_or_none():
    page = page_of(*[student("Alpha", passed=["order"])] * 300, student("Beta", passed=["overlap"]))
    assert page.one("checks").texts("number") == [">99%", "<1%"]


def test_long_lists_are_folded_but_lose_nothing():
    notes = [f"Note {n}" for n in range(30)]
    assert page_of(notes=notes).one("notes").texts("li") == notes


def test_an_exercise_without_a_mark_is_blank_not_zero():
    page = page_of(student("Alpha", 0), exercises=[EXERCISE, ExerciseColumn("ex2", "Loop", 10, {"rests": "Rests"})])
    assert page.one("students").one("tbody").texts("number") == ["0", "\N{EN DASH}", "0"]


def test_an_empty_class_has_a_page():
    page = page_of(exercises=[])
    assert "Nobody has a total yet." in page.text
    assert not page.all("waiting")


@pytest.mark.parametrize(
    ("page", "href"),
    [("feedback/a%20b.html", "feedback/a%20b.html"), ("é #1.html", "%C3%A9%20%231.html"), ("a:b", "a%3Ab"), ("", None)],
)
def test_a_link_is_always_a_path(page, href):
    assert page_of(student("Alpha", page=page)).one("students").one("a").attributes.get("href") == href
