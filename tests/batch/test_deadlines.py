from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.batch.deadlines import Due
from grader.batch.settings import DeadlineOptions
from grader.batch.times import parse_time, parse_zone
from grader.errors import UsageError
from tests.answers import write
from tests.batch.lms import DUE, Moodle, moodle_time
from tests.batch.stand_in import answer, canvas_export

BERLIN = ZoneInfo("Europe/Berlin")
TEN_A_DAY = DeadlineOptions("2031-03-04 23:59", "Europe/Berlin", 10)


def blackboard(term, *attempts, **options):
    files = {f"Lab_{who}_attempt_2031-03-{at}_add.py": answer("add", passes) for who, at, passes in attempts}
    return term.run(term.download(files), **options)


@settings(derandomize=True, database=None)
@given(st.datetimes(datetime(2000, 1, 1), datetime(2099, 1, 1)))
def test_a_time_is_read_in_each_usual_spelling(at):
    forms = ["%Y-%m-%dT%H:%M:%S", "%d.%m.%Y %H:%M", "%A, %B %d, %Y, %I:%M %p", "%d-%b-%Y %H:%M", "%Y/%m/%d at %I:%M%p"]
    assert {parse_time(text) for text in (moodle_time(at), *map(at.strftime, forms))} == {
        at.replace(second=0, microsecond=0)
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2031-03-04", "2031-03-04T23:59:00"),
        ("3/14/2031 5pm", "2031-03-14T17:00:00"),
        ("14/3/2031 0:00", "2031-03-14T00:00:00"),
        ("4th Sept 2031", "2031-09-04T23:59:00"),
        ("2031-03-04T22:59:59.5-05:30", "2031-03-04T22:59:00-05:30"),
        ("2031-03-04 22:59 UTC", "2031-03-04T22:59:00+00:00"),
    ],
)
def test_other_spellings(text, expected):
    assert parse_time(text).isoformat() == expected


@pytest.mark.parametrize(
    "text",
    [
        *["3/4/2031", "3/14/31", "2031-02-30", "2031-03-04 25:00", "2031-03-04 23:59 CET", "Friday", ""],
        *["4 März 2031", "2031-03-20310304235900"],
    ],
)
def test_a_time_that_would_be_a_guess_is_refused(text):
    with pytest.raises(ValueError, match="write it like"):
        parse_time(text)


def test_zones():
    assert parse_zone("america/new york") == ZoneInfo("America/New_York")
    assert parse_zone("UTC+2").utcoffset(None) == timedelta(hours=2)
    with pytest.raises(ValueError, match="Did you mean Europe/Berlin"):
        parse_zone("Berlin")


@pytest.mark.parametrize(
    ("at", "days"),
    [
        (datetime(2031, 10, 25, 23, 59, 59), 0),
        (datetime(2031, 10, 26, 0, 0), 1),
        (datetime(2031, 10, 26, 23, 59), 1),  # the clocks went back, so this is 25 hours later
        (datetime(2031, 10, 27, 0, 0), 2),
        (datetime(2031, 10, 25, 22, 0, tzinfo=UTC), 1),
    ],
)
def test_each_day_begun_counts(at, days):
    assert Due(datetime(2031, 10, 25, 23, 59, tzinfo=BERLIN), BERLIN).days_late(at) == days


def test_it_is_off_by_default_and_remembered_once_given(term):
    attempts = ("ann", "04-23-59-30", 8), ("bo", "06-00-10-00", 8), ("cy", "20-00-00-00", 8)
    assert {total for total, _ in blackboard(term, *attempts).values()} == {"8"} and "late" not in term.said
    term.run(deadline=TEN_A_DAY._replace(late_penalty=None))
    assert [(row["total"], row["late"]) for row in term.table("grades.csv")] == [
        ("8", "no"),
        ("8", "yes"),
        ("8", "yes"),
    ]
    term.run(deadline=DeadlineOptions(late_penalty=10))
    assert [total for total, _ in term.run().values()] == ["8", "6", "0"] and "2 handed in late." in term.said
    assert term.page("feedback/bo.html").one("breakdown").text == "Checks 8 / 10 2 days late -2"
    assert "2" in term.page("index.html").one("counts").texts("score") and term.table("changes.csv") == []
    assert {total for total, _ in term.run(deadline=DeadlineOptions(no_due=True)).values()} == {"8"}


def test_extensions_and_a_set_score(term):
    attempts = [(who, "07-12-00-00", 8) for who in ("ann", "bo", "cy", "di")]
    blackboard(term, *attempts, deadline=TEN_A_DAY)
    term.extend("ann,7 March 2031", "BO,,2", "cy,Waived")
    term.decide("di,add,,10,appeal")
    assert [total for total, _ in term.run().values()] == ["8", "7", "8", "7"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("ann,,", "either"),
        ("anne,,1", "no hand-in is 'anne'"),
        ("ann,2031-03-01,", "before the deadline"),
        ("ann,,1\nann,,2", "only one"),
        ("ann,5/3/2031,", "month"),
    ],
)
def test_an_extension_that_cannot_be_applied_stops_the_run(term, line, words):
    blackboard(term, ("ann", "07-12-00-00", 8), ("bo", "07-12-00-00", 8), deadline=TEN_A_DAY)
    term.extend(line)
    with pytest.raises(UsageError, match=words):
        term.run()


def test_a_late_attempt_does_not_push_aside_one_on_time_in_the_same_download(term):
    attempts = ("ann", "03-10-00-00", 7), ("ann", "08-10-00-00", 9), ("bo", "03-10-00-00", 7), ("bo", "08-10-00-00", 7)
    rows = blackboard(term, *attempts, deadline=TEN_A_DAY)
    assert rows == {"ann": ("5", "needs-review"), "bo": ("7", "graded")}
    term.decide("ann,add,attempt 2031-03-03 10.00.00/add.py,,")
    assert term.run()["ann"] == ("7", "graded") and term.table("grades.csv")[0]["late"] == "no"


def test_a_time_that_is_not_known_is_neither_late_nor_on_time(term):
    blackboard(term, ("ann", "03-10-00-00", 7), ("bo", "03-10-00-00", 7), deadline=TEN_A_DAY)
    assert term.run(write(term.folder / "add.py", answer("add", 9)), student="ann")["ann"] == ("9", "needs-review")
    term.extend("ann,waived")
    assert term.run()["ann"] == ("9", "graded")


def test_moodles_times_extensions_and_own_due_dates(term):
    moodle = Moodle({1: "Ann Alpha", 2: "Bo Beta", 3: "Cy Gamma", 4: "Di Delta"})
    moodle.extensions[2] = moodle.own_due[3] = DUE + timedelta(days=3)
    for id in (1, 2, 3):
        moodle.hand_in(id, {"add.py": answer("add", 8)}, DUE + timedelta(days=2))
    rows = term.run(term.download(moodle.download()), deadline=TEN_A_DAY)
    assert set(rows.values()) == {("8", "needs-review")} and "worksheet" in term.note("1")
    term.extend("Di Delta,,1")
    rows = term.run(None, moodle.worksheet(), "Grade")
    assert rows == {"1": ("6", "graded"), "2": ("8", "graded"), "3": ("6", "needs-review")}
    assert term.said.index("Moodle has no late penalty of its own") < term.said.index("Upload grading worksheet")
    term.extend("3,,3")
    assert term.run() == rows | {"3": ("8", "graded")}
    term.extend("Di Detla,,1")
    with pytest.raises(UsageError, match="no student 'Di Detla'"):
        term.run()


def test_with_a_deadline_a_moodle_resubmission_waits_for_its_time(term):
    moodle = Moodle({1: "Ann Alpha"})
    moodle.hand_in(1, {"add.py": answer("add", 5)})
    term.run(term.download(moodle.download()), moodle.worksheet(), "Grade", deadline=TEN_A_DAY._replace(late_penalty=0))
    moodle.hand_in(1, {"add.py": answer("add", 8)}, DUE)
    assert term.run(term.download(moodle.download()))["1"][1] == "needs-review"
    assert term.run(None, moodle.worksheet(), "Grade")["1"] == ("8", "graded")


def test_canvas_keeps_its_own_late_policy(term):
    source = term.download({"a_LATE_1_11_add.py": answer("add"), "b_2_12_add.py": answer("add")})
    with pytest.raises(UsageError, match=r"no times.*Canvas can deduct it itself"):
        term.run(source, deadline=TEN_A_DAY)
    term.run(source, canvas_export(1, 2), deadline=TEN_A_DAY._replace(late_penalty=None))
    assert term.uploaded() == {"1": 20, "2": 20} and "1 handed in late." in term.said


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--due", "2031-03-04"], "needs --timezone"),
        (["--due", "2031-03-04", "--timezone", "EST"], "no time zone 'EST'"),
        (["--late-penalty", "10"], "need a deadline"),
        (["--late-penalty", "0.1"], "Write 10% or 0.1%"),
        (["--late-penalty", "nan"], "not a number"),
    ],
)
def test_a_wrong_deadline_is_refused_before_the_folder_is_made(batch, folders, out, options, words):
    batch(folders(alpha=""), *options, status=2)
    assert words in batch.done.stderr and not out.exists()
