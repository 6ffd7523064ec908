from datetime import datetime

import pytest

from tests.intake.samples import OTHER, STUB, as_zip, read_all, source_of, work


def with_attempts(folder, *uploads, day="Mar 4, 2031"):
    # 1:10 PM is the earliest, though it reads as 11:0 PM without padding.
    attempts = dict(zip(["110 PM", "905 PM", "1030 PM"], uploads, strict=False))
    files = {
        f"5-77 - Student Alpha - {day} {time}/{name}": content
        for time, attempt in attempts.items()
        for name, content in attempt.items()
    }
    return read_all(as_zip(folder, files))[1]["5"]


def test_the_latest_attempt_counts_and_the_earlier_can_be_chosen(tmp_path):
    one = with_attempts(tmp_path, {"fetcher.py": work(1)}, {"fetcher.py": work(2)})
    assert (source_of(one), one.submitted_at) == (work(2), datetime(2031, 3, 4, 21, 5))
    assert one.answers["ex1"].candidates["attempt 2031-03-04 13.10.00/fetcher.py"].source == work(1)


@pytest.mark.parametrize("later", [{"server.py": OTHER}, {"fetcher.py": STUB}, {"report.pdf": b""}])
def test_an_answer_outlives_a_later_attempt_without_one(tmp_path, later):
    one = with_attempts(tmp_path, {"fetcher.py": work()}, later)
    assert (source_of(one), one.review) == (work(), "")
    assert one.answers["ex1"].submitted_at == datetime(2031, 3, 4, 13, 10)
    assert any(note.startswith("ex1: from the attempt of") for note in one.notes)


@pytest.mark.parametrize("name", ["new.rar", "broken.zip", "helper.py"])
def test_a_later_attempt_that_may_hold_newer_work_needs_review(tmp_path, name):
    assert name in with_attempts(tmp_path, {"fetcher.py": work()}, {name: b"?"}).review


def test_a_refused_attempt_is_fixed_by_a_later_one(tmp_path):
    one = with_attempts(tmp_path, {"broken.zip": b"?"}, {"fetcher.py": work()})
    assert (source_of(one), one.review) == (work(), "")
    assert "broken.zip" in one.notes[-1]


def test_a_helper_need_not_be_uploaded_again(tmp_path):
    first = {"fetcher.py": b"import helper\n" + work(1), "helper.py": b"x = 1"}
    one = with_attempts(tmp_path, first, {"fetcher.py": b"import helper\n" + work(2)})
    assert one.answers["ex1"].submission.helpers == {"helper.py": b"x = 1"}
    assert "ex1: took helper.py from an earlier attempt." in one.notes


IMPORTS = b"import helper\n" + work()


@pytest.mark.parametrize("first", [{"fetcher.py": IMPORTS, "helper.py": b"old"}, {"server.py": OTHER}])
def test_a_helper_may_come_in_an_attempt_of_its_own(tmp_path, first):
    one = with_attempts(tmp_path, first, {"helper-1.py": b"new"}, {"fetcher.py": IMPORTS})
    assert (one.answers["ex1"].submission.helpers, one.review) == ({"helper.py": b"new"}, "")


@pytest.mark.parametrize(("later", "doubted"), [(b"new", True), (b"old\r\n", False)])
def test_a_helper_that_changes_after_its_answer_needs_review(tmp_path, later, doubted):
    first = {"fetcher.py": IMPORTS, "helper.py": b"old"}
    one = with_attempts(tmp_path, first, {"helper.py": later, "server.py": OTHER})
    assert ("helper.py" in one.answers["ex1"].review, source_of(one, "ex2")) == (doubted, OTHER)


def test_a_file_that_hid_a_standard_module_is_not_brought_back(tmp_path):
    answer = {"fetcher.py": b"import queue\n" + work()}
    one = with_attempts(tmp_path, answer | {"queue.py": b""}, answer)
    assert one.answers["ex1"].submission.helpers == {}


def test_attempts_that_cannot_be_ordered_are_ambiguous(tmp_path):
    one = with_attempts(tmp_path, {"fetcher.py": work(1)}, {"fetcher.py": work(2)}, day="4 févr. 2031")
    assert (one.answers["ex1"].submission, len(one.answers["ex1"].candidates)) == (None, 2)


def test_a_notebook_beside_newer_work_may_replace_an_earlier_answer(tmp_path):
    one = with_attempts(tmp_path, {"fetcher.py": work()}, {"server.py": OTHER, "fetcher.ipynb": b"{}"})
    assert "fetcher.ipynb" in one.answers["ex1"].review and source_of(one, "ex2") == OTHER


def test_an_earlier_attempt_that_was_refused_may_hold_a_missing_answer(tmp_path):
    one = with_attempts(tmp_path, {"broken.zip": b"?"}, {"fetcher.py": work()})
    assert list(one.unread) == ["ex2"] and "broken.zip" in one.unread["ex2"].review
