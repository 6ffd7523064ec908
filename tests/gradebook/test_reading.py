import pytest

from grader.errors import UsageError
from tests.gradebook.samples import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE, MOODLE_GRADEBOOK, read


@pytest.mark.parametrize(
    ("export", "lms", "column"),
    [
        (CANVAS, "Canvas", "Lab 2 (9034)"),
        (MOODLE, "Moodle", "Grade"),
        (BLACKBOARD, "Blackboard", "Lab 2 [Total Pts: 20 Score] |3"),
        (BRIGHTSPACE, "Brightspace", "Lab 2 Points Grade <Numeric MaxPoints:20 Weight:10>"),
    ],
)
def test_finds_the_column_by_title_or_whole_heading(tmp_path, export, lms, column):
    for wanted in (" lab  2", column):
        gradebook = read(tmp_path, export, wanted)
        assert (gradebook.lms, gradebook.column, gradebook.maximum) == (lms, column, 20)
        assert len(gradebook.entries) == 3


def test_blackboard_tab_export_reads_like_its_comma_export(tmp_path):
    tabs = BLACKBOARD.replace('","', '"\t"')
    assert read(tmp_path, tabs, encoding="utf-16") == read(tmp_path, BLACKBOARD)


def test_canvas_export_with_semicolons_and_decimal_commas(tmp_path):
    export = "Student;ID;Section;Lab 2 (1)\nPoints Possible;;;1.000,50\nAlpha, Student;101;A;\n"
    assert read(tmp_path, export).maximum == 1000.5


def test_mistyped_column_gets_a_suggestion_and_the_list(tmp_path):
    with pytest.raises(UsageError, match=r"(?s)Did you mean 'Lab 2'.*Lab 1 \(9033\).*Lab 2 \(9034\)$"):
        read(tmp_path, CANVAS, "Lba 2")


def test_two_columns_with_one_title_need_the_whole_heading(tmp_path):
    export = CANVAS.replace("Lab 1", "Lab 2")
    with pytest.raises(UsageError, match="fits 2 columns"):
        read(tmp_path, export)
    assert read(tmp_path, export, "Lab 2 (9033)").maximum == 10


@pytest.mark.parametrize(
    ("export", "column"),
    [
        (CANVAS, "Current Score"),
        (CANVAS, "Notes"),
        (CANVAS, "ID"),
        (CANVAS.replace("Lab 2", "Final Score"), "Final Score"),
        (MOODLE.replace("Maximum Grade", "Scale"), "Grade"),
        (MOODLE_GRADEBOOK, "Course total"),
        (MOODLE_GRADEBOOK, "Assignment: Lab 2 (Letter)"),
        (BLACKBOARD, "Total"),
        (BLACKBOARD, "Essay"),
        (BLACKBOARD.replace(" |3", ""), "Lab 2 [Total Pts: 20 Score]"),
        (BRIGHTSPACE, "Oral"),
        (BRIGHTSPACE, "Lab 2 Scheme Symbol"),
    ],
)
def test_refuses_columns_that_do_not_take_points(tmp_path, export, column):
    with pytest.raises(UsageError, match="cannot import points"):
        read(tmp_path, export, column, column_max=20)


@pytest.mark.parametrize(
    "export",
    [
        MOODLE_GRADEBOOK,
        CANVAS.replace("20.00", "0.00"),
        CANVAS.replace("20.00", "1.000"),
        BLACKBOARD.replace(" [Total Pts: 20 Score]", ""),
        BRIGHTSPACE.replace(" <Numeric MaxPoints:20 Weight:10>", ""),
    ],
)
def test_asks_for_a_maximum_that_the_export_does_not_give(tmp_path, export):
    with pytest.raises(UsageError, match="pass --column-max"):
        read(tmp_path, export)
    assert read(tmp_path, export, column_max=7.5).maximum == 7.5


@pytest.mark.parametrize("column_max", [100, 0, -1, float("nan"), float("inf")])
def test_refuses_a_maximum_that_is_impossible_or_contradicts_the_export(tmp_path, column_max):
    with pytest.raises(UsageError, match="--column-max is"):
        read(tmp_path, CANVAS, column_max=column_max)


@pytest.mark.parametrize(
    ("export", "message"),
    [
        (CANVAS.replace(",102,", ",1.02E+13,"), "line 5.*export again"),
        (BLACKBOARD.replace("sbeta", "2.03E+11"), "line 3.*export again"),
        (BLACKBOARD.replace("sbeta", "72.0"), "line 3.*export again"),
        (MOODLE.replace("Participant 502", "502"), "line 4.*export again"),
        (BLACKBOARD.splitlines()[0], "no students"),
        ("Name,Mark\nStudent Alpha,3\n", "Canvas, Moodle, Blackboard or Brightspace"),
    ],
)
def test_refuses_a_damaged_export(tmp_path, export, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, export)


def test_canvas_rows_may_be_sorted_in_any_order(tmp_path):
    header, *rows = CANVAS.splitlines()
    gradebook = read(tmp_path, "\n".join([header, *reversed(rows)]))
    assert (gradebook.maximum, len(gradebook.entries)) == (20, 3)
