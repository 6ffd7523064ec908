import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.gradebook import Reason
from tests.gradebook.samples import BLACKBOARD, CANVAS, MOODLE, canvas_scores, fill, hand_in, reasons

HEADER = "Student,ID,SIS User ID,SIS Login ID,Section,Lab 2 (1)\n"


@pytest.mark.parametrize(
    ("grade", "by_name"),
    [
        (hand_in("102", "bétastudent", canvas_id="102"), False),
        (hand_in("SBeta"), False),
        (hand_in("102"), False),
        (hand_in("72"), False),
        (hand_in("x", "Student Beta", sis_id="0072", email="other@example.org"), False),
        (hand_in("30418-77120", "sbeta Student Béta"), False),
        (hand_in("30418-77120", "0072 - Student Béta"), False),
        (hand_in("30418-77120", "Student Be\u0301ta"), True),
        (hand_in("beta_student"), True),
        (hand_in("StudentBeta"), True),
        (hand_in("101", "Student Beta", moodle_participant="101"), True),
    ],
)
def test_finds_the_student(tmp_path, grade, by_name):
    upload = fill(tmp_path, CANVAS, grade)
    assert canvas_scores(upload) == {"102": "10"}
    assert upload.matched_by_name == ["Béta, Student (102)"] * by_name


@pytest.mark.parametrize(
    ("export", "grades"),
    [
        pytest.param(CANVAS.replace("0072", "101"), [hand_in("101")], id="id of two kinds"),
        pytest.param(CANVAS.replace("Béta", "Álpha"), [hand_in("Student Alpha")], id="namesakes"),
        pytest.param(CANVAS, [hand_in("x", sis_id="0071", username="sbeta")], id="ids disagree"),
        pytest.param(
            CANVAS,
            [hand_in("a", "Student Alpha", sis_id="0072"), hand_in("b", "Student Beta", sis_id="0071")],
            id="swapped ids",
        ),
    ],
)
def test_candidates_of_an_ambiguous_hand_in_are_named_and_get_nothing(tmp_path, export, grades):
    upload = fill(tmp_path, export, *grades, hand_in("sgamma"), overwrite=True, zero_missing=True)
    assert canvas_scores(upload) == {"103": "10"}
    assert set(reasons(upload).values()) == {Reason.AMBIGUOUS}
    assert "(101)" in upload.left_out[0].detail and "(102)" in upload.left_out[0].detail


def test_two_hand_ins_for_one_student_are_both_left_out(tmp_path):
    upload = fill(tmp_path, CANVAS, hand_in("salpha"), hand_in("Student Alpha"), hand_in("sbeta"), zero_missing=True)
    assert canvas_scores(upload) == {"102": "10"}
    assert reasons(upload)["salpha"] == reasons(upload)["Student Alpha"] == Reason.AMBIGUOUS


def test_an_id_of_a_known_kind_tells_namesakes_and_colliding_ids_apart(tmp_path):
    export = CANVAS.replace("Béta", "Alpha").replace("0072", "101")
    upload = fill(tmp_path, export, hand_in("101", "alphastudent", canvas_id="101"), zero_missing=True)
    assert canvas_scores(upload) == {"101": "10", "102": "0"}


def test_a_namesake_who_left_the_course_gives_neither_a_score_nor_a_zero(tmp_path):
    left = hand_in("999", "alphastudent", canvas_id="999")
    upload = fill(tmp_path, CANVAS, left, hand_in("sgamma"), zero_missing=True)
    assert canvas_scores(upload) == {"102": "0"}
    assert reasons(upload)[left.label] == Reason.NOT_IN_GRADEBOOK


@pytest.mark.parametrize(
    ("grades", "scores"),
    [
        pytest.param([hand_in("salpha"), hand_in("nickname")], {"101": "10"}, id="unknown folder"),
        pytest.param([hand_in("101", "team7", canvas_id="101")], {"101": "10"}, id="group"),
        pytest.param([hand_in("999", "zetapupil", canvas_id="999")], {}, id="another course"),
    ],
)
def test_no_zeros_while_a_hand_in_owner_unknown(tmp_path, grades, scores):
    upload = fill(tmp_path, CANVAS, *grades, zero_missing=True)
    assert canvas_scores(upload) == scores
    assert reasons(upload)["Béta, Student (102)"] == Reason.ZERO_WITHHELD


@pytest.mark.parametrize(("name", "written"), [("Team Seven", 0), ("Participant", 1), ("Student B.", 1)])
def test_a_moodle_group_id_is_not_taken_for_a_participant(tmp_path, name, written):
    assert fill(tmp_path, MOODLE, hand_in("502", name, moodle_participant="502")).written == written


def test_an_id_that_lost_its_zeros_is_not_uploaded(tmp_path):
    upload = fill(tmp_path, BLACKBOARD.replace("sbeta", "72"), hand_in("0072", username="0072"), zero_missing=True)
    assert upload.written == 0
    assert "leading zeros" in upload.left_out[0].detail


def test_thirty_thousand_namesakes_are_matched_by_id_or_briefly_listed(tmp_path):
    export = HEADER + "".join(f'"Alpha, Student",{number},,,A,\n' for number in range(1, 30_001))
    grades = [hand_in(f"{number}" if number % 2 else f"x{number}", "Student Alpha") for number in range(1, 30_001)]
    upload = fill(tmp_path, export, *grades, zero_missing=True)
    assert upload.written == 15_000
    assert max(len(each.detail) for each in upload.left_out) < 300


people = st.lists(
    st.fixed_dictionaries(
        {
            "name": st.sampled_from(["Alpha, Student", "Álpha, Student", "Beta, Student", "Gamma, Pupil"]),
            "sis_id": st.integers(1, 8).map(str),
            "score": st.sampled_from(["", "", "0", "EX", "7.5"]),
            "known_by": st.sampled_from([None, "canvas_id", "id", "sis_id", "name", "nickname"]),
        }
    ),
    min_size=1,
    max_size=6,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(people=people, overwrite=st.booleans(), zero_missing=st.booleans())
def test_nobody_gets_anothers_score_or_loses_their_own(tmp_path_factory, people, overwrite, zero_missing):
    by_id = {str(number): person for number, person in enumerate(people, 1)}
    export = HEADER + "".join(f'"{p["name"]}",{id_},{p["sis_id"]},,A,{p["score"]}\n' for id_, p in by_id.items())
    grades = [
        hand_in(
            {**person, "id": id_, "canvas_id": id_, "nickname": "nick"}[person["known_by"]],
            fraction=int(id_) / 20,
            **({"canvas_id": id_} if person["known_by"] == "canvas_id" else {}),
        )
        for id_, person in by_id.items()
        if person["known_by"]
    ]
    upload = fill(tmp_path_factory.getbasetemp(), export, *grades, overwrite=overwrite, zero_missing=zero_missing)
    scores = canvas_scores(upload)
    for id_, person in by_id.items():
        assert (id_ in scores) != (f"{person['name']} ({id_})" in reasons(upload))
        if id_ in scores and person["known_by"]:
            assert scores[id_] == id_
            assert not person["score"] or (overwrite and person["score"] != "EX")
        elif id_ in scores:
            assert (scores[id_], person["score"], zero_missing) == ("0", "", True)


def test_a_username_is_read_as_a_name_only_when_its_kind_is_unknown(tmp_path):
    export = CANVAS.replace("sbeta", "studentalpha")
    assert canvas_scores(fill(tmp_path, export, hand_in("studentalpha", username="studentalpha"))) == {"102": "10"}
    assert canvas_scores(fill(tmp_path, export, hand_in("studentalpha"))) == {}


def worksheet(names, groups=None):
    rows = [
        {"Identifier": f"Participant {n}", "Grade": "", "Maximum Grade": "20", "Last modified (grade)": "-"}
        | ({"Full name": f"Student {name}"} if names else {})
        | ({"Group": groups[n - 1]} if groups else {})
        for n, name in enumerate(["Alpha", "Beta"], 1)
    ]
    return "\n".join(",".join(cells) for cells in (rows[0], *(row.values() for row in rows)))


@pytest.mark.parametrize(
    ("export", "group"),
    [
        (worksheet(names=False, groups=["Owls", "Team Alpha"]), "Team Alpha"),
        (worksheet(names=False, groups=["Owls", "Participant 2"]), "Participant 2"),
        (worksheet(names=False), "Team Alpha"),
        (worksheet(names=True, groups=["Owls", "Team Alpha"]), "Team Alpha"),
        (worksheet(names=True, groups=["Owls", "Student Alpha"]), "Student Alpha"),
    ],
)
def test_a_moodle_groups_score_never_goes_to_the_participant_with_its_number(tmp_path, export, group):
    upload = fill(tmp_path, export, hand_in("1", group, moodle_participant="1"), zero_missing=True)
    assert upload.written == 0 and "group" in upload.left_out[0].detail


@pytest.mark.parametrize("placeholder", ["Participant", "Teilnehmer"])
def test_blind_marking_without_groups_is_matched_by_number(tmp_path, placeholder):
    grades = [hand_in(id, placeholder, moodle_participant=id) for id in "12"]
    assert fill(tmp_path, worksheet(names=False), *grades).written == 2
