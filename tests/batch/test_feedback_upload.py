import ast
import io
import re
import tarfile
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grader.batch.annotation import annotated
from grader.batch.records import ExerciseGrade, StaffMark
from grader.submission.files import Submission
from tests.answers import write
from tests.batch.lms import Canvas, Moodle, members_of
from tests.batch.stand_in import Class, answer, write_exercise

seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
NAMES = {4101: "Alpha, Ann", 4102: "Beta, Bo", 4103: "Gamma, Cy"}


def deliver(term, lms, *export, **options):
    term.run(term.download(lms.download()), *export, **options)
    if (term.out / "feedback-upload.zip").exists():
        lms.import_zip(term.out / "feedback-upload.zip")


def signatures(text):
    return set(re.findall(r"signed (\d+)", text))


names = st.sampled_from(
    ["Ann", "anon", "link", "2_3", "x_2_assignsubmission_file", ".Zoë", "~", "LATE", "feedback", "1"]
)


@settings(seeded, max_examples=25)
@given(st.lists(names, min_size=3, max_size=3, unique=True), st.permutations([1, 2, 3]), st.booleans(), st.booleans())
def test_on_moodle_no_file_reaches_the_wrong_student(tmp_path, monkeypatch, names, numbers, in_teams, blind):
    term = Class(Path(tempfile.mkdtemp(dir=tmp_path)), monkeypatch)
    teams = {number: (names[n], [n + 1]) for n, number in enumerate(numbers)} if in_teams else None
    moodle = Moodle({n: f"{name} S{'abc'[n - 1]}" for n, name in enumerate(reversed(names), 1)}, teams, blind)
    for n, number in enumerate(numbers, 1):
        moodle.hand_in(number if in_teams else n, {"add.py": answer("add", 5, f"signed {n}")})
    deliver(term, moodle)
    assert moodle.files == {} and "give Moodle's grading worksheet" in term.said
    deliver(term, moodle, moodle.worksheet(), "Grade")
    assert all(signatures(files["feedback.html"]) == {str(id)} for id, files in moodle.files.items())
    assert len(moodle.files) == 3 or "~" in names


@settings(seeded, max_examples=25)
@given(
    st.lists(names, min_size=3, max_size=3, unique=True),
    st.sampled_from(["add.py", "link.py", "my_link.py", "4102_880001_add.py", "add.py.txt"]),
    st.sampled_from(["alone", "anonymous", "groups"]),
)
def test_on_canvas_each_file_reaches_its_student_and_no_other(tmp_path, monkeypatch, names, file, mode):
    term = Class(Path(tempfile.mkdtemp(dir=tmp_path)), monkeypatch)
    names = [f"{name}x" if name[-1].isdecimal() else name for name in names]
    groups = {name: [id] for name, id in zip(names, NAMES, strict=True)} if mode == "groups" else None
    canvas = Canvas(dict(zip(NAMES, names, strict=True)), groups)
    canvas.anonymous = mode == "anonymous"
    for id in NAMES:
        canvas.hand_in(id, {file if id == 4101 else "add.py": answer("add", 5, f"signed {id}")})
    deliver(term, canvas)
    final = sum(row.status == "graded" for row in term.outcome.rows)
    assert len(canvas.files) == final >= 2 and canvas.ignored == []
    assert all(signatures(canvas.text_for(id)) == {str(id)} for id in canvas.files)


def test_students_who_need_review_are_left_out_and_no_old_zip_stays(term):
    canvas = Canvas(NAMES)
    canvas.hand_in(4101, {"add.py": answer("add")})
    canvas.hand_in(4102, {"a.py": answer("add", 1), "b.py": answer("add", 2)})
    deliver(term, canvas)
    assert list(canvas.files) == [4101] and "left out until the score is final: 4102" in term.said
    canvas.hand_in(4101, {"add.py": answer("add", 3)}, late=True)
    deliver(term, canvas)
    assert not (term.out / "feedback-upload.zip").exists()
    term.decide("4101,add,1:add.py,,", "4102,add,b.py,,")
    deliver(term, canvas)
    assert list(canvas.files[4102]) == ["b.py"] and "return 10" in canvas.text_for(4101) and canvas.ignored == []


def test_the_summary_stays_text_and_replaces_only_itself(term):
    write_exercise(term.course, "add", checks=[{"id": "c0", "title": "<b> & c", "points": 1, "aim": True}])
    moodle = Moodle({1: "Ann Alpha", 2: "Bo Beta"})
    moodle.comments = {1: "=By hand", 2: "Where is it?"}
    for passes in (1, 0):
        moodle.hand_in(1, {"add.py": answer("add", passes)}, moodle.due.replace(hour=5 - passes))
        term.run(term.download(moodle.download()), moodle.worksheet(), "Grade")
        moodle.import_worksheet(term.out / "gradebook-upload.csv")
    summary = "Autograder: 0 of 1 points. add: 0 of 1 for the checks (not passed: &lt;b&gt; &amp; c)."
    assert moodle.comments == {1: f"{summary} Details are in feedback.html. =By hand", 2: "Where is it?"}


def test_each_exercise_and_helper_goes_back_as_its_own_attachment(term):
    canvas = Canvas(NAMES)
    files = {"add-1.py": "import util\n" + answer("add", 4), "util-1.py": "x = 1\n", "sort.py": answer("sort", 6)}
    canvas.hand_in(4101, files | {"report.pdf": "%PDF"})
    term.out.mkdir()
    term.mark("4101,,,In the helper.,add,util.py:1")
    deliver(term, canvas)
    texts = {name: content.decode() for name, content in canvas.files[4101].items()}
    assert {name: re.sub(r"(?m)^#>.*\n", "", text) for name, text in texts.items()} == files
    assert "Checks: 4 / 10" in texts["add-1.py"] and "Checks: 6 / 10" in texts["sort.py"]
    assert [name for name, text in texts.items() if "In the helper." in text] == ["util-1.py"]


@pytest.mark.parametrize("name", ["work.zip", "work.tar.gz", "work.tar", "work.tbz2", "work.tar.xz"])
def test_an_archive_goes_back_as_an_archive_of_its_kind(term, name):
    canvas, packed = Canvas(NAMES), io.BytesIO()
    mode = {"gz": "gz", "tbz2": "bz2", "xz": "xz"}.get(name.rpartition(".")[2], "")
    source = write(term.folder / "add.py", answer("add", 4))
    with zipfile.ZipFile(packed, "w") if "zip" in name else tarfile.open(fileobj=packed, mode=f"w:{mode}") as archive:
        (archive.write if "zip" in name else archive.add)(source, "lab/add.py")
    canvas.hand_in(4101, {name: ""})
    (path,) = term.download(canvas.download()).iterdir()
    path.write_bytes(packed.getvalue())
    term.run()
    canvas.import_zip(term.out / "feedback-upload.zip")
    returned = io.BytesIO(canvas.files[4101][name])
    if "zip" in name:
        ((_, text),) = members_of(returned)
    else:
        with tarfile.open(fileobj=returned, mode=f"r:{mode}") as archive:
            text = archive.extractfile("feedback/add/add.py").read()
    assert b"Total: 4 / 10" in text and b"return 4" in text


def test_a_student_whom_canvas_cannot_reach_is_named(term):
    canvas = Canvas(NAMES)
    canvas.hand_in(4101, {"add.py": answer("add")}), canvas.hand_in(4102, {"add.pdf": "%PDF"})
    term.run(term.download(canvas.download()), groups=term.groups("Owls,4101", "Owls,4103"))
    term.decide("4102,add,,5,read on paper")
    deliver(term, canvas)
    assert list(canvas.files) == [4101] and re.search(
        r"send the page from feedback/ yourself: 410[23], 410[23]", term.said
    )


@pytest.mark.parametrize("groups_are_given", [False, True])
def test_canvas_never_shows_one_members_marks_to_the_group(term, groups_are_given):
    canvas = Canvas(NAMES, {"Owls": [4101, 4102]})
    canvas.individually = not groups_are_given
    canvas.hand_in(4101, {"add.py": answer("add", 6)})
    term.run(term.download(canvas.download()), groups=groups_are_given and term.groups("Owls,4101", "Owls,4102"))
    term.mark("4101,effort,-2,You did little.")
    deliver(term, canvas)
    assert len(members_of(term.out / "feedback-upload.zip")) == 1 and "Checks: 6 / 10" in canvas.text_for(4102)
    assert not re.search("little|effort|4 / 10", canvas.text_for(4102)) and "own marks to the group" in term.said
    term.mark("4101,,,Where?,,99")
    term.run()
    assert not (term.out / "feedback-upload.zip").exists()


pieces = [
    "x = 1",
    'y = """a\n#b\n"""',
    "z = (1,\n 2)",
    "w = 1 + \\\n 2",
    "# c",
    "",
    "if x:\n\tpass",
    "v = 'a\\\nb'",
    "\f",
]


@seeded
@given(
    st.lists(st.sampled_from(pieces), min_size=1),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.text(max_size=20),
    st.data(),
)
def test_comments_never_change_what_the_code_does(pieces, line_end, comment, data):
    source = "\n".join([*pieces, "end = 1"])
    line = data.draw(st.integers(1, source.count("\n") + 1))
    grade = ExerciseGrade(1, 1, "graded", marks=[StaffMark("here", None, None, comment, "a.py", line)])
    text = annotated(Submission("a.py", source.replace("\n", line_end).encode()), "a.py", grade, for_group=False)
    assert ast.dump(ast.parse(text)) == ast.dump(ast.parse(source))
    assert text[: text.index("#> From staff")].count("\n") >= line
