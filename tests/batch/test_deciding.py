"""When a score is final, and when it may fall."""

import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grader.errors import UsageError
from tests.answers import write
from tests.batch.stand_in import Class, answer, canvas_export, write_exercise


@pytest.fixture
def graded(term):
    assert term.run(term.download({"s_1_9_add.py": answer("add", 8)})) == {"1": ("8", "graded")}
    return term


@pytest.mark.parametrize("run_between", [True, False])
def test_an_override_needs_review_once_the_points_change(graded, run_between):
    graded.decide("1,add,,10,appeal")
    if run_between:
        assert graded.run()["1"] == ("10", "graded")
    write_exercise(graded.course, "add", points=2)
    for _ in range(2):
        assert graded.run(export=canvas_export(1))["1"] == ("10", "needs-review")
        assert graded.uploaded() == {} and "from 10 to 20" in graded.note("1")
    graded.decide("1,add,,20,appeal")
    graded.run(export=canvas_export(1))
    assert graded.uploaded() == {"1": 20}


def test_an_override_on_missing_work_needs_review_once_the_points_change(term):
    term.run(term.download({"a/add.py": answer("add"), "b/README.md": ""}))
    term.decide("b,add,,10,handed in on paper")
    write_exercise(term.course, "add", points=2)
    assert term.run()["b"] == ("10", "needs-review")


def test_an_override_that_only_fits_the_new_points_is_final(graded):
    graded.decide("1,add,,19,appeal")
    write_exercise(graded.course, "add", points=2)
    assert graded.run()["1"] == ("19", "graded")


@pytest.mark.parametrize(("strictness", "status"), [(-2, "needs-review"), (-1, "graded"), (3, "graded")])
def test_an_override_needs_review_once_the_checks_give_more(graded, strictness, status):
    graded.decide("1,add,,9,appeal")
    graded.run()
    write_exercise(graded.course, "add", strictness=strictness)
    assert graded.run()["1"] == ("9", status)
    graded.decide("1,add,,9,appeal; seen again")
    assert graded.run()["1"] == ("9", "graded")


def test_a_penalty_is_final_and_shows_what_the_checks_give(graded):
    graded.decide("1,add,,2,copied")
    assert graded.run()["1"] == ("2", "graded") and "the checks give 8" in graded.note("1")


@pytest.mark.parametrize("score", ["+2", "'+2", "-0", " + 2"])
def test_a_score_with_a_sign_is_refused(graded, score):
    graded.decide(f"1,add,,{score},bonus")
    with pytest.raises(UsageError, match=r"line 2: .*has a sign"):
        graded.run()


def test_an_upgrade_raises_scores_but_lowers_them_only_when_asked(graded):
    graded.strictness = 3
    assert graded.run()["1"] == graded.run()["1"] == ("8", "graded")
    assert "--allow-lower" in graded.outcome.notes[-1] and "it stays" in (graded.out / "feedback/1.html").read_text()
    assert [(row["new_score"], row["held_at"]) for row in graded.table("changes.csv")] == [("5", "8")]
    assert graded.run(never_lower=False)["1"] == graded.run()["1"] == ("5", "graded")
    graded.strictness = 4
    assert graded.run()["1"] == ("5", "graded")
    graded.strictness = -1
    assert graded.run()["1"] == ("9", "graded")


def test_new_work_is_not_held_at_the_old_works_score(graded):
    graded.strictness = 3
    assert graded.run(graded.download({"s_1_10_add.py": answer("add", 7)}))["1"] == ("4", "graded")


def test_an_upgrade_that_chooses_another_of_the_same_files_lowers_nothing(term, monkeypatch):
    term.run(term.download({"a/add.py": answer("add", 8), "a/draft.py": answer("add", 3)}))
    monkeypatch.setattr("grader.intake.choice._most_likely", lambda candidates, _: candidates[-1:])
    assert term.run()["a"] == term.run()["a"] == ("8", "graded") and "now scores 3" in term.note("a")


def test_a_held_score_falls_only_with_an_edit_that_costs_this_answer_points(graded):
    graded.strictness = 3
    graded.run()
    write_exercise(graded.course, "add", title="A better title")
    assert graded.run()["1"] == ("8", "graded")
    write_exercise(graded.course, "add", strictness=1)
    assert graded.run()["1"] == ("4", "graded")


def test_an_upgrade_of_the_bundled_exercises_lowers_nothing(term, monkeypatch):
    monkeypatch.setattr("grader.course.course._bundled", lambda: term.course)
    term.run(term.download({"a/add.py": answer("add", 8)}), course_folder=None)
    write_exercise(term.course, "add", points=2, strictness=3)
    assert term.run(course_folder=None)["a"] == ("16", "graded")


@pytest.mark.parametrize(("points", "total"), [(1, "8"), (4, "32")])
def test_never_lower_holds_the_share_of_full_marks(term, points, total):
    write_exercise(term.course, "add", points=2)
    term.run(term.download({"a/add.py": answer("add", 8)}), never_lower=True)
    write_exercise(term.course, "add", points=points, strictness=3)
    assert term.run()["a"] == (total, "graded")


@settings(
    derandomize=True, database=None, deadline=None, max_examples=20, suppress_health_check=list(HealthCheck)
)  # fmt: skip
@given(st.lists(st.tuples(st.sampled_from(["upgrade", "edit", "allow"]), st.integers(-2, 4)), min_size=2, max_size=4))
def test_a_score_falls_only_by_an_act_of_staff_and_is_never_below_the_checks(tmp_path, monkeypatch, steps):
    term, edited, before = Class(tmp_path, monkeypatch), 0, 6
    shutil.rmtree(term.out, ignore_errors=True)
    term.run(term.download({"a/add.py": answer("add", 6)}))
    for step, amount in steps:
        tightened = step == "edit" and amount > edited
        if step == "upgrade":
            term.strictness = amount
        elif step == "edit":
            write_exercise(term.course, "add", strictness=(edited := amount))
        score = float(term.run(never_lower=False if step == "allow" else None)["a"][0])
        checks = max(0, 6 - edited - term.strictness)
        assert score == (checks if step == "allow" else max(before, checks)) or (tightened and score == checks)
        before = score


@pytest.mark.parametrize("passes", [10, 4])
def test_no_score_from_the_real_clock_is_final(term, passes):
    term.clock = "real"
    rows = term.run(term.download({"s_1_9_add.py": answer("add", passes)}), canvas_export(1))
    assert (rows["1"], term.uploaded()) == ((str(passes), "needs-review"), {})
    term.clock, term.strictness = "simulated", 1
    assert term.run()["1"] == (str(passes - 1), "graded")
    term.clock = "real"
    term.decide("1,add,,9,read it")
    assert term.run()["1"] == ("9", "graded")


def test_full_marks_on_the_real_clock_need_review_in_a_real_run(batch, tmp_path, monkeypatch):
    write_exercise(tmp_path / "course", "add")
    write(tmp_path / "class/a/add.py", answer("add"))
    monkeypatch.setenv("GRADE_PORTABLE", "1")
    row = batch(tmp_path / "class", "--course", tmp_path / "course")["a"]
    assert (row["total"], row["status"]) == ("10", "needs-review") and "real clock" in row["note"]


def test_a_report_casts_doubt_on_missing_work_but_not_on_work_that_was_read(term):
    both = {"exercise_ids": ("add", "sort")}
    term.run(term.download({"a_1_7_sort.py": answer("sort")}), **both)
    later = {f"{who}_9_{name}": answer("add") for who in ("a_1", "b_2") for name in ("add.py", "report.pdf")}
    assert term.run(term.download(later, "later"), **both) == {"1": ("20", "graded"), "2": ("", "needs-review")}
    assert term.run(write(term.folder / "sort.py", answer("sort")), student="2")["2"] == ("20", "graded")
    assert term.run(term.folder / "later")["2"] == ("20", "graded")


def worksheet(status="", day=1):
    return (
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n"
        f'Participant 7,Student Alpha,Submitted for grading{status},,10,"{day} May 2031, 9:05 PM",-\n'
    )


def moodle(term, passes, export=None):
    source = term.download({"Student Alpha_7_assignsubmission_file/add.py": answer("add", passes)}, f"download{passes}")
    return term.run(source, export, "Grade")["7"]


LATE = worksheet(" - 9 days 2 hours late - Graded", 10)


@pytest.mark.parametrize("first", [worksheet(), None])
@pytest.mark.parametrize("worksheet_comes_later", [False, True])
def test_a_late_moodle_resubmission_waits_for_a_decision(term, first, worksheet_comes_later):
    moodle(term, 5, first)
    if worksheet_comes_later:
        moodle(term, 9)
    assert (moodle(term, 9, LATE), term.uploaded()) == (("5", "needs-review"), {})
    assert moodle(term, 9) == ("5", "needs-review")
    term.decide("7,add,2:add.py,,accepted")
    assert (moodle(term, 9, LATE), term.uploaded()) == (("9", "graded"), {"Participant 7": 9})
    assert term.table("grades.csv")[0]["late"] == "yes"


def test_an_extension_in_moodle_settles_it(term):
    moodle(term, 5, worksheet())
    moodle(term, 9, LATE)
    assert moodle(term, 9, worksheet(" - Extension granted until: 12 May 2031", 10)) == ("9", "graded")


def test_a_first_submission_that_is_late_is_graded_and_marked(term):
    assert (moodle(term, 9, LATE), term.table("grades.csv")[0]["late"]) == (("9", "graded"), "yes")


def test_an_old_worksheet_does_not_make_a_resubmission_on_time(term):
    moodle(term, 5, worksheet())
    assert moodle(term, 9, worksheet()) == ("5", "needs-review") and "export it again" in term.note("7")
    assert moodle(term, 9, worksheet(day=2)) == ("9", "graded")
