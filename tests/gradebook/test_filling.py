import pytest

from grader.gradebook import Reason
from tests.gradebook.samples import (
    BLACKBOARD,
    BRIGHTSPACE,
    CANVAS,
    MOODLE,
    MOODLE_GRADEBOOK,
    canvas_scores,
    fill,
    hand_in,
    reasons,
)

ALPHA, BETA, GAMMA = "Alpha, Student (101)", "Béta, Student (102)", "Gamma, Student (103)"


@pytest.mark.parametrize(
    ("export", "expected"),
    [
        (CANVAS, 'Student,ID,Section,Lab 2 (9034)\r\n"Alpha, Student",101,A,13.33\r\n'),
        (MOODLE, "Identifier,Last modified (grade),Grade\r\nParticipant 501,-,13.33\r\n"),
        (MOODLE_GRADEBOOK, "Email address,Assignment: Lab 2 (Real)\r\nsalpha@example.edu,13.33\r\n"),
        (
            BLACKBOARD,
            '\ufeff"Last Name","First Name","Username","Lab 2 [Total Pts: 20 Score] |3"\r\n'
            '"Alpha","Student","salpha","13.33"\r\n',
        ),
        (
            BRIGHTSPACE,
            "OrgDefinedId,Username,Lab 2 Points Grade <Numeric MaxPoints:20 Weight:10>,"
            "End-of-Line Indicator\r\n"
            "#0071,#salpha,13.33,#\r\n",
        ),
        (
            "Username,Lab 2 Points Grade,End-of-Line Indicator\n#salpha,,#\n",
            "Username,Lab 2 Points Grade,End-of-Line Indicator\r\n#salpha,13.33,#\r\n",
        ),
        (
            "OrgDefinedId,Username,Lab 2 Points Grade\n#0071,#salpha,\n",
            "OrgDefinedId,Username,Lab 2 Points Grade,End-of-Line Indicator\r\n#0071,#salpha,13.33,#\r\n",
        ),
        (
            "LastName,FirstName,ID,SIS Login ID,Section,Lab 2 (1)\nAlpha,Student,101,salpha,A,\n",
            'Student,ID,Section,Lab 2 (1)\r\n"Alpha, Student",101,A,13.33\r\n',
        ),
    ],
)
def test_upload_holds_only_new_scores_and_what_the_importer_needs(tmp_path, export, expected):
    upload = fill(tmp_path, export, hand_in("salpha", fraction=2 / 3), hand_in("sgamma"))
    assert (upload.content.decode(), upload.written) == (expected, 1)


@pytest.mark.parametrize("existing", ["0", "0.00", "B+", "incomplete", "Needs Grading(8.00)"])
def test_an_existing_score_is_replaced_only_on_request(tmp_path, existing):
    export = CANVAS.replace("12.50", existing)
    kept = fill(tmp_path, export, hand_in("sgamma"))
    assert (canvas_scores(kept), reasons(kept)[GAMMA]) == ({}, Reason.ALREADY_SCORED)
    assert canvas_scores(fill(tmp_path, export, hand_in("sgamma"), overwrite=True)) == {"103": "10"}


@pytest.mark.parametrize(
    ("export", "fraction", "reason"),
    [
        (CANVAS.replace("12.50", "EX"), 1, Reason.EXCUSED),
        (BLACKBOARD.replace("12.50", "Exempt"), 1, Reason.EXCUSED),
        (CANVAS.replace("12.50", "N/A"), 1, Reason.LOCKED),
        (MOODLE.replace('Yes,"4', 'No,"4'), 1, Reason.LOCKED),
        (CANVAS.replace(",103,", ",,"), 1, Reason.LOCKED),
        (BRIGHTSPACE.replace(",12.5,D,0,#", ""), 1, Reason.LOCKED),
        (CANVAS, None, Reason.UNRESOLVED),
        (CANVAS, -0.5, Reason.UNRESOLVED),
        (CANVAS, float("nan"), Reason.UNRESOLVED),
    ],
)
def test_no_option_writes_these(tmp_path, export, fraction, reason):
    upload = fill(tmp_path, export, hand_in("sgamma", fraction=fraction), overwrite=True, zero_missing=True)
    assert b"gamma" not in upload.content.lower() and b"503" not in upload.content
    assert upload.left_out[-1].reason == reason


def test_zeros_come_only_on_request_and_never_replace_a_score(tmp_path):
    nothing = hand_in("salpha", fraction=None, handed_in=False)
    assert reasons(fill(tmp_path, CANVAS, nothing)) == {
        ALPHA: Reason.HANDED_IN_NOTHING,
        BETA: Reason.NOT_IN_DOWNLOAD,
        GAMMA: Reason.ALREADY_SCORED,
    }
    upload = fill(tmp_path, CANVAS, nothing, zero_missing=True, overwrite=True)
    assert canvas_scores(upload) == {"101": "0", "102": "0"}


@pytest.mark.parametrize(
    "export", [MOODLE, BLACKBOARD, CANVAS.replace('"Alpha, Student",101,0071', '"Student, Test",101,')]
)
def test_no_zero_where_the_lms_shows_work_or_for_its_test_student(tmp_path, export):
    upload = fill(tmp_path, export, hand_in("sbeta"), zero_missing=True)
    assert (upload.written, upload.left_out[0].reason) == (1, Reason.ZERO_WITHHELD)


def test_a_repeated_row_cannot_zero_the_score_in_the_other(tmp_path):
    upload = fill(tmp_path, CANVAS + '"Gamma, Student",103,,,A\n', hand_in("salpha"), zero_missing=True)
    assert canvas_scores(upload) == {"101": "10", "102": "0"}


@pytest.mark.parametrize(("name", "cell"), [("Points Possible", ""), ("=1+1", "'=1+1"), ("Béta, Student", "")])
def test_a_name_cannot_mislead_canvas_or_a_spreadsheet(tmp_path, name, cell):
    upload = fill(tmp_path, CANVAS.replace("Alpha, Student", name), hand_in("101", canvas_id="101"))
    assert upload.content.decode().splitlines()[1] == f"{cell},101,A,10"
