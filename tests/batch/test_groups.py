import pytest

from grader.errors import UsageError
from tests.answers import write
from tests.batch.lms import Canvas, Moodle
from tests.batch.stand_in import answer

NAMES = {1: "Ann Alpha", 2: "Bo Beta", 3: "Cy Gamma"}


def teams(blind=False, owls="Owls"):
    moodle = Moodle(dict(NAMES), {3: (owls, [1, 2]), 1: ("Bats", [3])}, blind)
    moodle.hand_in(3, {"add.py": answer("add", 7)}), moodle.hand_in(1, {"add.py": answer("add", 4)})
    return moodle


def scores(term, moodle):
    term.run(term.download(moodle.download()), moodle.worksheet(), "Grade")
    return {int(id.split()[1]): score for id, score in term.uploaded().items()}


@pytest.mark.parametrize("blind", [False, True])
@pytest.mark.parametrize("name", ["Owls", "Cy Gamma", "Participant 3", "R&D: a/b_c", "7"])
def test_a_moodle_teams_score_reaches_each_member(term, blind, name):
    assert scores(term, teams(blind, name)) == {1: 14, 2: 14, 3: 8}
    assert [row["group"] for row in term.table("grades.csv")] == [name, name, "Bats"]


def test_one_member_can_be_overridden_and_marked(term):
    moodle = teams()
    scores(term, moodle)
    term.decide("Participant 2,add,,3,did little", "owls,add,,9,appeal")
    term.mark("Owls,x,-1,", "p1@example.edu,y,2,")
    assert scores(term, moodle) == {1: 20, 2: 4, 3: 8}
    moodle.hand_in(3, {"add.py": answer("add", 8)})
    assert scores(term, moodle) == {3: 8}


def test_a_number_that_is_both_a_groups_and_a_students_is_not_guessed(term):
    scores(term, teams())
    term.mark("3,x,1,")
    with pytest.raises(UsageError, match="'group Owls' or 'student participant-3'"):
        term.run()
    term.mark("group Owls,x,1,")
    assert [total for total, _ in term.run().values()] == ["8", "8", "4"]


def test_what_was_published_and_decided_before_the_members_were_known_holds_for_them(term):
    moodle = teams()
    assert list(term.run(term.download(moodle.download()))) == ["1", "3"]
    term.decide("Bats,add,,5,")
    term.run()
    moodle.hand_in(1, {"add.py": answer("add", 3)})
    term.run(term.download(moodle.download()))
    term.strictness = 2
    assert scores(term, moodle) == {1: 14, 2: 14} and "changed since the override" in term.note("participant-3")
    assert sorted(path.stem for path in term.out.glob("feedback/*")) == [f"participant-{n}" for n in NAMES]


def test_members_are_remembered_and_follow_the_newest_worksheet(term):
    moodle = teams()
    scores(term, moodle)
    assert list(term.run()) == [f"participant-{n}" for n in NAMES]
    moodle.teams = {3: ("Owls", [1]), 1: ("Bats", [2, 3])}
    assert scores(term, moodle) == {1: 14, 2: 8, 3: 8}
    del moodle.names[2], moodle.names[3]  # as a filtered worksheet does
    scores(term, moodle)
    assert len(term.run()) == 3


def test_moodles_default_group_is_not_taken_for_a_team(term):
    moodle = Moodle(NAMES, {0: ("Default group", [1, 2]), 5: ("Bats", [3])})
    moodle.hand_in(0, {"add.py": answer("add")}), moodle.hand_in(5, {"add.py": answer("add")})
    assert scores(term, moodle) == {3: 20} and "no group" in term.note("participant-1")
    term.decide("Ann Alpha,add,add.py,,it is hers", "Bo Beta,add,,0,")
    assert scores(term, moodle) == {1: 20, 2: 0, 3: 20}


def test_teams_whose_names_moodle_runs_together_need_review(term):
    moodle = Moodle(NAMES, {4: ("A/1", [1]), 5: ("A:1", [2]), 6: ("A-1", [3])})
    for id in (4, 5, 6):
        moodle.hand_in(id, {"add.py": answer("add", id)})
    assert scores(term, moodle) == {} and "It is not clear whose work 4 is" in term.said


@pytest.mark.parametrize("members", [("4101", "4102"), ("u4101", "U4102"), ("Ann Alpha", "Bo Beta"), ("u4102",)])
def test_a_groups_file_may_name_members_in_any_way_that_the_gradebook_knows(term, members):
    canvas = Canvas({4101: "Alpha, Ann", 4102: "Beta, Bo", 4103: "Gamma, Cy"}, {"The Owls": [4101, 4102]})
    canvas.hand_in(4102, {"add.py": answer("add", 7)})
    term.run(term.download(canvas.download()), canvas.export())
    assert term.uploaded() == {"4101": 14} and "--groups" in term.said
    term.run(None, canvas.export(), groups=term.groups(*(f"The Owls,{each}" for each in members)))
    assert term.uploaded() == {"4101": 14, "4102": 14, "4103": 0}
    assert [row["name"] for row in term.table("grades.csv")] == ["Alpha, Ann", "Beta, Bo"]


def test_a_line_about_a_canvas_hand_in_does_not_become_one_members_unasked(term):
    term.run(term.download({"owls_4101_11_add.py": answer("add", 5)}))
    term.decide("4101,add,,7,appeal"), term.mark("4101,x,1,")
    term.run()
    groups = term.groups("Owls,4101", "Owls,4102")
    with pytest.raises(UsageError, match="write 'group Owls', or 'student 4101'"):
        term.run(groups=groups)
    term.decide("Owls,add,,7,appeal"), term.mark("student 4101,x,1,")
    assert term.run(groups=groups) == {"4101": ("8", "graded"), "4102": ("7", "graded")}
    term.mark("4101,x,2,")
    assert term.run()["4101"] == ("9", "graded")


def test_members_may_hand_in_the_same_work_but_staff_choose_between_different_work(term):
    files = {"ann/add.py": answer("add", 7), "bo/add.py": answer("add", 7), "cy/add.py": answer("add", 0, "stub")}
    groups = term.groups("Owls,ann", "Owls,bo", "owls,cy", "Owls,di", "Bats,ed", ",fay")
    assert term.run(term.download(files), groups=groups) == dict.fromkeys(["ann", "bo", "cy", "di"], ("7", "graded"))
    assert "No hand-in was found for these groups: Bats." in term.outcome.notes
    rows = term.run(write(term.folder / "add.py", answer("add", 9)), student="di")
    assert {status for _, status in rows.values()} == {"needs-review"} and "4:add.py" in term.note("ann")
    term.decide("Owls,add,4:add.py,,")
    assert set(term.run().values()) == {("9", "graded")}


def test_a_wrong_groups_file_is_undone_by_the_right_one(term):
    source = term.download(
        {"Owls/add.py": answer("add", 7), "1/add.py": answer("add", 4), "2/add.py": answer("add", 4)}
    )
    assert list(term.run(source, groups=term.groups("Owls,anm", "Owls,bo", "2,1", "1,2"))) == ["1", "2", "anm", "bo"]
    term.decide("bo,add,,6,")
    term.run()
    rows = term.run(groups=term.groups("Owls,ann", "2,bo", "2,1"))
    assert rows["ann"] == ("7", "graded") and rows["bo"] == ("6", "needs-review") and "anm" not in rows
    term.decide()
    assert list(term.run(groups=term.groups())) == ["1", "2", "Owls"]


@pytest.mark.parametrize(
    ("lines", "words"),
    [(["A,ann", "B,ann"], "line 3: an earlier line"), (["A,ann", "B,ANN"], "both"), (["A,"], "no student")],
)
def test_a_groups_file_that_cannot_be_applied_stops_the_run(term, lines, words):
    with pytest.raises(UsageError, match=words):
        term.run(term.download({"ann/add.py": answer("add")}), groups=term.groups(*lines))
