"""Batch folders that are half copied, that a sync tool has been through, or that the first release wrote."""

import shutil
from pathlib import Path

import pytest

from grader.errors import UsageError
from grader.storage import read_tree
from tests.answers import write
from tests.batch.stand_in import HEADER, answer, canvas_export, write_exercise

ROWS = {"ann": ("9", "graded"), "bo": ("7", "graded"), "cy": ("6", "graded")}


@pytest.fixture
def begun(term):
    """Ann has an override, Bo e-mailed better work, and Cy is in no download."""
    term.run(term.download({"ann/add.py": answer("add", 5), "bo/add.py": answer("add", 4)}))
    term.decide("ann,add,,9,appeal")
    for student, passes in (("bo", 7), ("cy", 6)):
        term.run(write(term.folder / "add.py", answer("add", passes)), student=student)
    assert term.run() == ROWS
    return term


def test_no_lost_or_emptied_file_changes_a_score_silently(begun):
    whole = shutil.copytree(begun.out, begun.folder / "whole")
    for name in read_tree(whole):
        for lose in (Path.unlink, lambda path: path.write_bytes(b"")):
            shutil.rmtree(begun.out)
            lose(shutil.copytree(whole, begun.out) / name)
            before = read_tree(begun.out)
            try:
                rows = begun.run()
            except UsageError as error:
                assert Path(name).name in str(error) and "backup" in str(error) and "new folder" not in str(error)
                assert read_tree(begun.out) == before | {"store/lock": b""}
            else:
                assert rows.keys() == ROWS.keys(), name
                for id in (id for id in ROWS if rows[id] != ROWS[id]):
                    assert rows[id][1] == "needs-review" and Path(name).name in begun.note(id)


def test_lost_overrides_come_back_from_the_copy_that_the_error_names(begun):
    (begun.out / "overrides.csv").unlink()
    with pytest.raises(UsageError, match=r"decided add for ann.*last-overrides\.csv"):
        begun.run()
    shutil.copy(begun.out / "store/last-overrides.csv", begun.out / "overrides.csv")
    assert begun.run() == ROWS
    begun.decide()
    assert begun.run()["ann"] == ("5", "graded") and "no longer decides add for ann" in begun.outcome.notes[0]


def test_a_record_from_an_earlier_copy_is_noticed(begun):
    record = begun.out / "store/students/bo.json"
    earlier = record.read_bytes()
    begun.run(write(begun.folder / "add.py", answer("add", 10)), student="bo")
    record.write_bytes(earlier)
    with pytest.raises(UsageError, match="records of bo are lost, damaged or out of date"):
        begun.run()


def test_without_a_backup_the_rest_of_the_history_goes_on(begun):
    for name in ("students/bo.json", "students/cy.json", "term.json"):
        (begun.out / "store" / name).unlink()
    expected = ROWS | {"bo": ("4", "needs-review"), "cy": ("", "needs-review")}
    assert begun.run(rebuild=True) == begun.run() == expected
    begun.decide("ann,add,,9,appeal", "bo,add,,7,e-mail", "cy,add,,6,e-mail")
    assert begun.run() == ROWS


@pytest.mark.parametrize("lost", ["store", "store/students", "store/exercises"])
def test_a_lost_folder_stops_the_run_and_says_what_to_restore(begun, lost):
    shutil.rmtree(begun.out / lost)
    with pytest.raises(UsageError, match="backup") as refusal:
        begun.run(course_folder=None)
    assert str(begun.out / lost) in str(refusal.value)


@pytest.mark.parametrize(
    "pattern",
    ["._{}{}", "{} (conflicted copy 2031-03-04){}", "{}.sync-conflict-20310304-AB{}", "{} 2{}", "{}-LAPTOP{}"],
)
def test_the_files_of_sync_tools_change_nothing(begun, pattern):
    for path in [begun.out / name for name in read_tree(begun.out)]:
        content = b"\0\5\x16\7\xff" if pattern.startswith("._") else path.read_bytes()
        path.with_name(pattern.format(path.stem, path.suffix)).write_bytes(content)
    assert begun.run(course_folder=None) == begun.run() == ROWS


def test_a_conflict_copy_that_disagrees_needs_review(begun):
    students = begun.out / "store/students"
    saved = read_tree(begun.out / "store")
    begun.run(write(begun.folder / "add.py", answer("add", 10)), student="cy")
    (students / "cy.json").rename(students / "cy (conflicted copy).json")
    for name in ("students/cy.json", "term.json"):
        (begun.out / "store" / name).write_bytes(saved[name])
    write(begun.out / "overrides (conflicted copy).csv", HEADER + "ann,add,,9,appeal\nbo,add,,8,appeal")
    assert [status for _, status in begun.run().values()] == ["graded", "needs-review", "needs-review"]


def test_an_earlier_result_is_never_overwritten(begun):
    earlier = begun.out / "results/earlier/ann"
    (earlier / "1.json").rename(earlier / "2.json")
    kept = (earlier / "2.json").read_bytes()
    begun.decide("ann,add,,10,appeal")
    begun.run()
    assert (earlier / "2.json").read_bytes() == kept and (earlier / "3.json").exists()


@pytest.fixture
def old(term):
    """format-1-term/ is a folder as the first release wrote it. Never change it.

    Everyone answered `add`, and only 11 answered `sort`. 12 was given 10 by an override, and the points of `add` were
    then doubled. 13 has full marks from the real clock. The group team_1 was read as user 1. `ann` and `ann ` were
    two students.
    """
    shutil.copytree(Path(__file__).with_name("format-1-term"), term.out)
    write_exercise(term.course, "add", points=2)
    term.download({"s11_11_911_add.py": answer("add", 8)})
    return term


def test_a_first_release_folder_keeps_its_scores_and_shows_its_doubts(old):
    old.strictness = 2
    assert old.run() == old.run() == {
        "1": ("18", "graded"),
        "11": ("26", "graded"),
        "12": ("10", "needs-review"),
        "13": ("16", "needs-review"),
        "ann": ("", "needs-review"),
    }  # fmt: skip
    assert "from 10 to 20" in old.note("12") and "real clock" in old.note("13") and "spaces" in old.note("ann")
    assert any("--drop sort" in note for note in old.outcome.notes)


def test_a_first_release_folder_uploads_no_guess(old):
    source = old.download({"team_1_14_914_add.py": answer("add"), "s11_11_911_add.py": answer("add", 8)})
    export = canvas_export(1, 11, 14)
    with pytest.raises(UsageError, match="count sort"):
        old.run(source, export)
    old.run(source, export, dropped_ids=("sort",))
    assert old.uploaded() == {"11": 16, "14": 20} and "misread" in old.note("1")


@pytest.mark.parametrize(
    "lost", [["store/students/11.json"], ["store/students/11.json", "results/11.json"], ["overrides.csv"]]
)
def test_a_loss_in_a_first_release_folder_is_noticed(old, lost):
    for name in lost:
        (old.out / name).unlink()
    with pytest.raises(UsageError, match=Path(lost[0]).name):
        old.run()
