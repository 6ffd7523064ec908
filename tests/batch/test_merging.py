from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.batch.merging import Origin, counted_attempt, merge
from grader.batch.records import Attempt, Student
from grader.batch.store import file_stem
from grader.intake import Answer, HandIn
from grader.submission.files import Submission

seeded = settings(derandomize=True, database=None, deadline=None)


def upload(student, source, code, day=None, late=None, name="Student Alpha", e_mailed=False):
    submission = Submission("a.py", code.encode())
    at = day and datetime(2030, 1, day)
    answer = Answer(submission, "a.py", code == "stub", {"a.py": submission}, "", at, late)
    merge(
        student,
        HandIn("1", name, answers={"ex": answer}),
        ["ex"],
        Origin(source, e_mailed, False),
        lambda s: s.source.decode(),
    )
    counted, review, _ = counted_attempt(student.entries["ex"].attempts)
    return counted and counted.submission, review


uploads = st.lists(st.tuples(st.sampled_from(["stub", "a", "b", "c"]), st.none(), st.booleans()), min_size=1)


@seeded
@given(uploads, st.data())
def test_reading_any_download_again_changes_nothing(history, data):
    student = Student("1", "Student Alpha")
    outcomes = [upload(student, str(n), *each) for n, each in enumerate(history)]
    again = data.draw(st.integers(0, len(history) - 1))
    assert upload(student, str(again), *history[again]) == outcomes[-1]


@seeded
@given(st.permutations(range(1, 6)))
def test_the_latest_attempt_counts_in_whatever_order_downloads_come(days):
    student = Student("1", "Student Alpha")
    assert [upload(student, str(day), f"day {day}", day) for day in days][-1] == ("day 5", "")


def test_the_stub_never_replaces_work():
    student = Student("1", "Student Alpha")
    upload(student, "first", "a")
    assert upload(student, "second", "stub") == ("a", "")


@pytest.mark.parametrize("names", ["123", "111"])
def test_an_old_download_is_not_taken_silently(names):
    student = Student("1", "Student Alpha")
    upload(student, names[0], "a")
    upload(student, names[1], "b")
    counted, review = upload(student, names[2], "a")
    assert counted == "b" and "earlier file" in review


def test_an_id_that_comes_with_another_name_needs_review():
    student = Student("1", "Student Alpha")
    upload(student, "first", "a")
    counted, review = upload(student, "second", "b", name="Student Beta")
    assert (counted, student.name) == ("a", "Student Alpha") and "Student Beta" in review


@seeded
@given(st.lists(st.text(max_size=300) | st.sampled_from(["a", "A", "con", "..", "a/b"]), unique=True))
def test_file_stems_are_distinct_and_plain(ids):
    stems = [file_stem(id) for id in ids]
    assert len({stem.lower() for stem in stems}) == len(ids)
    assert all(stem.isascii() and "/" not in stem and stem[0] != "." and stem != "con" for stem in stems)


def test_a_late_upload_does_not_settle_an_on_time_one_that_is_in_doubt():
    in_doubt = Attempt(None, review="two files", late=False)
    assert "late upload" in counted_attempt([in_doubt, Attempt("b", late=True)]).review
    assert counted_attempt([in_doubt, Attempt("b", late=False)])[:2] == (Attempt("b", late=False), "")
