import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader import spreadsheet
from grader.errors import UsageError
from grader.spreadsheet import excel_csv, parse_number, read_table, unguard

quick = settings(derandomize=True, database=None, deadline=None)


def read(folder, content):
    path = folder / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, lambda cells: "student" in cells)


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ('student,score,note\nÁlpha,"7,5",\n', 2),
        ("\ufeffstudent;score;note\r\nÁlpha;7,5\r\n", 2),
        ("student\tscore\tnote\rÁlpha\t7,5\t".encode("utf-16"), 2),
        ("sep=|\nstudent|score|note\nÁlpha|7,5|\n", 3),
        ('"Term 2; marks\n\n student ; score;note;;\n;;\n\u00a0Álpha ; "7,5";;;\n\nstudent;score;note\n', 5),
    ],
)
def test_reads_a_table_however_it_was_saved(tmp_path, content, line):
    table = read(tmp_path, content)
    assert table.header == ["student", "score", "note"]
    assert [(row.line, row.cells) for row in table.rows] == [(line, ["Álpha", "7,5", ""])]
    assert (table.cells("Score"), table.cells("absent")) == (["7,5"], [""])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "none of the first 50 lines"),
        ("student,score\nÁlpha,1\n".encode("cp1252"), "line 2: not UTF-8.*CSV UTF-8"),
        ('student,score\n"Al\npha",1\nBeta,7,5\n', "line 4: 3 cells under 2 headings"),
        ('student,score\n"Alpha,1\nBeta,2\n', "line 2: .*quotes"),
        ("student,score,Score\n", "2 columns are headed"),
    ],
)
def test_says_what_is_wrong_and_where(tmp_path, content, message):
    with pytest.raises(UsageError, match=rf"table\.csv.*{message}"):
        read(tmp_path, content).cells("score")


def test_a_missing_file_is_a_usage_error(tmp_path):
    with pytest.raises(UsageError, match="check the path"):
        read_table(tmp_path / "absent.csv", any)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS"])
def test_refuses_a_table_past_a_limit(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(spreadsheet, limit, 20)
    with pytest.raises(UsageError, match="remove the columns"):
        read(tmp_path, "student,score\n" + "Alpha\n" * 11)


@pytest.mark.parametrize(
    ("text", "number"),
    [("7,5", 7.5), (" 10.00", 10), ("-.5", -0.5), ("0,125", 0.125), ("1,234.5", 1234.5), ("1 234,5", 1234.5)],
)
def test_parses_numbers(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize("text", ["", "1,234", "1.234", "nan", "inf", "1e3", "1_0", "1,2,3", "1.234.5", "50%"])
def test_refuses_what_is_not_plainly_one_number(text):
    with pytest.raises(ValueError, match=r"not a number|decimal or thousands"):
        parse_number(text)


@quick
@given(st.integers(0, 10**9), st.booleans())
def test_two_decimals_are_never_ambiguous(hundredths, european):
    text = f"{hundredths / 100:,.2f}"
    assert parse_number(text.translate(str.maketrans(",.", ".,")) if european else text) == hundredths / 100


def test_text_stays_text_and_numbers_stay_numbers():
    row = ["=1+1", " @x", "-2", "007", "1E5", "3-4", "4107", "Álpha", -2, 7.5, None]
    assert excel_csv([row]).decode() == "\ufeff'=1+1,' @x,'-2,'007,'1E5,'3-4,4107,Álpha,-2,7.5,\r\n"


def test_an_apostrophe_that_is_no_guard_is_kept():
    assert unguard("'t Alpha") == "'t Alpha"


@quick
@given(st.lists(st.text("=+-@'\"\t\r\n ,;07aé"), min_size=1))
def test_no_cell_is_a_formula_and_every_cell_comes_back(row):
    (cells,) = csv.reader(io.StringIO(excel_csv([row]).decode("utf-8-sig"), newline=""))
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    assert [unguard(cell) for cell in cells] == row


@pytest.mark.parametrize("delimiter", ";\t")
@pytest.mark.parametrize("formula", ["=1+1", "@x", '"=1+1"'])
def test_no_cell_is_a_formula_for_a_spreadsheet_that_splits_elsewhere(delimiter, formula):
    text = excel_csv([["ann", f"Not used: x{delimiter}{formula}{delimiter}.txt"]]).decode("utf-8-sig")
    (cells,) = csv.reader([text], delimiter=delimiter)
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
