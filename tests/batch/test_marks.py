import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grader.course.exercise import Exercise
from grader.errors import CourseError, UsageError
from grader.spreadsheet import excel_csv
from tests.answers import write
from tests.batch.lms import Moodle
from tests.batch.stand_in import Class, answer, canvas_export, write_exercise

STYLE = [{"id": "style", "title": "Readable code", "points": 2.5}]


@pytest.fixture
def two(term):
    term.run(term.download({"a_1_11_add.py": answer("add", 5), "b_2_12_add.py": answer("add", 10)}))
    return term


def test_points_add_to_the_total_and_comments_stand_at_their_line(two):
    two.mark("1,bonus,1.5,Well <b>done</b>", "1,naming,-2,Say what it counts.,,2", "1,,,Only a remark")
    assert two.run(export=canvas_export(1, 2)) == {"1": ("4.5", "graded"), "2": ("10", "graded")}
    assert two.uploaded() == {"1": 9, "2": 20}
    assert [row["staff_marks"] for row in two.table("grades.csv")] == ["-0.5", ""]
    page = two.page("feedback/1.html")
    assert page.one("staff").texts("said") == ["Well <b>done</b>", "Only a remark"]
    assert page.one("commented").attributes["data-line"] == "2"
    assert page.one("commented").one("comment").text == "Staff: naming -2 Say what it counts."
    assert page.texts("score") == ["4.5 / 10", "3 / 10"] and "remark" not in two.page("feedback/2.html").text


@pytest.mark.parametrize(
    "saved",
    [
        'Lab marks\n\nComments;Points;ITEM;Student_ID;Line No\n"a; b";-1,5;x; 001 ;2,0\n;;;;\n;;;2;\n',
        "\ufeffstudent\titem\tpoints\tcomment\tline\r\nA\tx\t\u22121.50\ta; b\tadd.py:2\r\n",
        "sep=,\nstudent,item,points,comment,exercise,line,grader\n1,x,'-1.5,a; b,ADD,line 2,me\n",
    ],
)
def test_the_file_is_read_as_spreadsheets_save_it_and_saving_confirms_nothing(two, saved):
    two.mark("1,x,-1.5,a; b,,2" if "add.py" not in saved else "1,x,-1.5,a; b,,add.py:2")
    two.run()
    two.run(two.download({"a_1_13_add.py": answer("add", 6)}))
    (two.out / "marks.csv").write_bytes(saved.encode())
    assert two.run()["1"] == ("4.5", "needs-review") and "has changed since marks.csv" in two.note("1")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("3,x,1,", "no student '3'"),
        (",x,1,", "names no student"),
        ("1,x,one,", "not a number"),
        ("1,x,50,", "more than the full marks"),
        ("1,x,1,,sort", "no exercise 'sort'"),
        ("1,x,1,,,12-14", "not a number such as 12"),
        ("1,x,1,why\n1,X,1.0,why", "count twice"),
        ("1,style,3,", "above the 2.5 points"),
        ("1,style,1,\n1,readable code,2,", "keep only one"),
        (f"1,x,,{'a' * 10_001}", "10,000"),
    ],
    ids=lambda text: text[:20],
)
def test_a_line_that_cannot_be_applied_stops_the_run(term, line, words):
    write_exercise(term.course, "add", staff_items=STYLE)
    term.out.mkdir()
    term.mark(line)
    with pytest.raises(UsageError, match=rf"marks\.csv, line \d: .*{words}"):
        term.run(term.download({"a_1_11_add.py": answer("add")}))


@pytest.mark.parametrize(("place", "words"), [("3", "add.py has no line 3"), ("util.py:1", "there is no util.py")])
def test_a_comment_without_a_place_needs_review(two, place, words):
    two.mark(f"1,x,,Here.,,{place}")
    assert two.run()["1"][1] == "needs-review" and words in two.note("1")


def test_a_student_waits_until_each_declared_item_is_filled_in(term):
    write_exercise(term.course, "add", staff_items=STYLE)
    source = term.download(
        {f"s_{n}_1{n}_add.py": answer("add") for n in (1, 2)} | {"s_3_13_add.py": answer("add", 0, "stub")}
    )
    term.run(source, canvas_export(1, 2, 3))
    assert term.uploaded() == {"3": 0} and [row["student"] for row in term.table("marks-needed.csv")] == ["1", "2"]
    shutil.copy(term.out / "marks-needed.csv", term.out / "marks.csv")
    assert term.run()["1"] == ("10", "needs-review")
    term.mark("1,Readable Code,2.5,", "1,style,-0.5,Too long.,,1", "2,style,,Not yet", "2,styel,2,")
    assert term.run(source, canvas_export(1, 2, 3))["2"][1] == "needs-review"
    assert term.uploaded() == {"1": 19.2, "3": 0}
    term.mark("1,style,0,", "2,style,1,", "2,style,-2,")
    assert term.run() == {"1": ("10", "graded"), "2": ("9", "needs-review"), "3": ("0", "graded")}
    assert not (term.out / "marks-needed.csv").exists()


def test_lines_that_were_filled_in_elsewhere_while_new_work_came_need_review(term):
    write_exercise(term.course, "add", staff_items=STYLE)
    term.run(term.download({"a_1_11_add.py": answer("add", 5), "b_2_12_add.py": answer("add", 5)}))
    taken_home = (term.out / "marks-needed.csv").read_text().replace("style,", "style,2")
    term.run(term.download({"a_1_13_add.py": answer("add", 6)}))
    write(term.out / "marks.csv", taken_home)
    assert term.run() == {"1": ("8", "needs-review"), "2": ("7", "graded")}


def test_two_items_cannot_share_a_name(term):
    write_exercise(term.course, "add", staff_items=[*STYLE, {"id": "other", "title": "Style", "points": 1}])
    with pytest.raises(CourseError, match="two of `staff_items`"):
        Exercise(term.course / "exercises/add")


@pytest.mark.parametrize("exercise", ["", "add"])
def test_marks_on_work_that_has_changed_wait_for_a_word_that_fits_only_that_work(two, exercise):
    two.mark(f"1,x,1,Good.,{exercise}")
    two.run(two.download({"a_1_13_add.py": answer("add", 6)}), canvas_export(1, 2))  # staff cannot have seen this yet
    assert two.uploaded() == {"2": 20}
    word = two.note("1").split("write ")[1].split()[0]
    two.mark(f"1,x,1,Good.,{exercise},,{word}")
    assert two.run()["1"] == ("7", "graded")
    assert two.run(two.download({"a_1_14_add.py": answer("add", 7)}))["1"] == ("8", "needs-review")
    two.mark(f"1,x,2,Better.,{exercise}")
    assert two.run()["1"] == ("9", "graded")


def test_marks_belong_to_their_exercise(term):
    files = {"a_1_11_add.py": answer("add", 5), "a_1_12_sort.py": answer("sort", 5)}
    term.run(term.download(files))
    term.mark("1,x,1,,add", "1,x,2,,sort")
    term.run()
    term.run(
        term.download(files | {"a_1_12_sort.py": answer("sort", 6)}), canvas_export(1), exercise_ids=("add", "sort")
    )
    term.run(export=canvas_export(1), exercise_ids=("add",))
    assert term.uploaded() == {"1": 12} and term.note("1").startswith("sort: the work has changed")
    term.mark("1,x,1,")
    with pytest.raises(UsageError, match="takes only add"):
        term.run(export=canvas_export(1))
    term.mark("1,x,1,,add", "1,x,2,,sort")
    assert term.run(dropped_ids=("sort",)) == {"1": ("6", "graded")}


def test_a_bonus_is_kept_where_the_importer_takes_it_and_no_total_is_negative(term):
    moodle = Moodle({1: "Ann Alpha", 2: "Bo Beta"})
    moodle.hand_in(1, {"add.py": answer("add")}), moodle.hand_in(2, {"add.py": answer("add", 1)})
    term.run(term.download(moodle.download()))
    term.mark("1,x,2,", "2,x,-3,")
    assert term.run(None, moodle.worksheet(), "Grade") == {"1": ("12", "graded"), "2": ("0", "graded")}
    assert term.uploaded() == {"Participant 1": 20, "Participant 2": 0} and "cut to the maximum" in term.said
    term.run(export='Student,ID,Section,Lab (1)\nPoints Possible,,,20\n"Alpha, Ann",7,A,\n')
    assert term.uploaded() == {"7": 24}


def test_lost_marks_and_a_conflict_copy_stop_the_run(two):
    two.mark("1,x,1,")
    two.run()
    (two.out / "marks.csv").unlink()
    with pytest.raises(UsageError, match=r"last-marks\.csv"):
        two.run()
    shutil.copy(two.out / "store/last-marks.csv", two.out / "marks.csv")
    copy = shutil.copy(two.out / "marks.csv", two.out / "marks (conflicted copy).csv")
    assert two.run()["1"] == ("6", "graded")
    write(copy, copy.read_text() + "\n2,y,-1,")
    with pytest.raises(UsageError, match=r"line 3: marks\.csv has no such line"):
        two.run()


marks = st.tuples(st.sampled_from("ab"), st.integers(-16, 16), st.text("=-+'\",;<&é \n", max_size=6), st.booleans())


@settings(derandomize=True, database=None, deadline=None, max_examples=20, suppress_health_check=list(HealthCheck))
@given(st.lists(marks, max_size=6))
def test_the_table_and_the_page_agree_on_the_sum(tmp_path, monkeypatch, lines):
    term = Class(Path(tempfile.mkdtemp(dir=tmp_path)), monkeypatch)
    rows = [[who, f"i{n}", quarters / 4, text, "add" * named] for n, (who, quarters, text, named) in enumerate(lines)]
    term.out.mkdir()
    (term.out / "marks.csv").write_bytes(excel_csv([["student", "item", "points", "comment", "exercise"], *rows]))
    totals = term.run(term.download({"a/add.py": answer("add", 5), "b/add.py": answer("add", 5)}))
    for who in "ab":
        expected = max(0, 5 + sum(row[2] for row in rows if row[0] == who))
        assert float(totals[who][0]) == expected
        assert term.page(f"feedback/{who}.html").texts("score")[0] == f"{expected:g} / 10"
