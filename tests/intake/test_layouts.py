import unicodedata
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import UsageError
from grader.intake import read_one_student
from tests.intake.samples import OTHER, STUB, WANTED, as_folder, as_zip, quick, read_all, source_of, work, zipped

METADATA = b"""---
submission_1:
  :submitters:
  - :name: Student Alpha
    :sid: 011
    :email: alpha@example.edu
  :created_at: &1 2031-03-04 21:05:09.123456000 Z
  :results: {tests: [{name: a}]}
submission_2:
  :submitters:
  - :name: Student Alpha
    :sid: '12'
  :created_at: *1
"""
BB = "Lab_2_{}_attempt_2031-03-04-21-05-09"
D2L = "{} - Student Alpha - Mar 4, 2031 905 PM"

# The two students have one name wherever the layout has names.
LAYOUTS = [
    ("Canvas", "alpha_{}_900_fetcher-1.py", {}),
    ("Moodle", "Student Alpha_{}_assignsubmission_file/fetcher.py", {}),
    ("Moodle", "Student Alpha_{}_assignsubmission_file_/src/fetcher.py", {}),
    ("Moodle", "Student Alpha_{}_assignsubmission_file_fetcher.py", {}),
    ("Blackboard", BB + "_fetcher.py", {}),
    ("Brightspace", D2L.format("{}-77") + "/fetcher.py", {"index.html": b""}),
    ("Brightspace", D2L.format("77-{}") + " - fetcher.py", {}),
    ("Git clones", "{}/work/ex1/fetcher.py", {"12/.git/HEAD": b""}),
    ("One per student", "{}/fetcher.py", {"roster.csv": b""}),
    ("One per student", "{}.py", {}),
    ("One per student", "{}_fetcher.py", {}),
]


@pytest.mark.parametrize("pack", [as_zip, as_folder])
@pytest.mark.parametrize("enclosing", ["", "term/week 2/"])
@pytest.mark.parametrize(("layout", "pattern", "extras"), LAYOUTS)
def test_each_layout_is_recognised(tmp_path, pack, enclosing, layout, pattern, extras):
    files = {pattern.format(student): work(student) for student in ("12", "21")} | extras
    files = {enclosing + name: content for name, content in files.items()} | {"__MACOSX/._a.py": b""}
    download, found = read_all(pack(tmp_path, files))
    assert (download.layout, len(found)) == (layout, 2)
    assert [(student, source_of(one)) for student, one in found.items()] == [(s, work(s)) for s in ("12", "21")]
    assert not any(one.review for one in found.values())


def test_a_zip_of_the_download_is_looked_into(tmp_path):
    files = {"submissions.zip": zipped({"alpha_1_2_fetcher.py": work()}), "todo.txt": b""}
    download, found = read_all(as_folder(tmp_path, files))
    assert (download.layout, list(found)) == ("Canvas", ["1"])
    assert download.notes == ["Belongs to no student: todo.txt"]


def test_canvas_marks_and_odd_entries(tmp_path):
    names = [
        "alpha_LATE_1_90_2_3_lab.py",
        "बीटा_2_91_fetcher.py",
        "LATE_anon_aB3x9_92_fetcher.py",
        "extra.py",
    ]
    download, found = read_all(as_zip(tmp_path, dict.fromkeys([*names, "gamma_3_text.html"], work())))
    assert {student: one.late for student, one in found.items()} == {
        "1": True,
        "2": False,
        "3": False,
        "anon_aB3x9": True,
    }
    assert (found["1"].aliases, found["1"].answers["ex1"].path) == ({"canvas_id": "1"}, "2_3_lab.py")
    assert "text.html" in found["3"].review
    assert download.notes == ["Belongs to no student: extra.py"]


def test_dated_file_names_are_not_taken_for_canvas(tmp_path):
    _, found = read_all(as_zip(tmp_path, {"alpha_2031_03_lab.py": work(), "beta_2031_03_lab.py": work()}))
    assert len(found) == 2


def test_blackboard_receipts_give_the_person_and_the_file_names(tmp_path):
    stem = BB.format("s_alpha")
    receipt = f"Nom: Student Alpha (s_alpha)\r\n\r\nFichiers:\r\n\tA: fetcher.py\r\n\tB: {stem}_f3.bin\r\n"
    files = {f"{stem}.txt": receipt, f"{stem}_f3.bin": work(), BB.format("s_beta") + ".txt": "typed in"}
    _, found = read_all(as_zip(tmp_path, files))
    alpha = found["s_alpha"]
    assert (alpha.name, alpha.aliases, alpha.notes) == ("Student Alpha", {"username": "s_alpha"}, [])
    assert (source_of(alpha), alpha.submitted_at) == (work(), datetime(2031, 3, 4, 21, 5, 9))
    assert ".txt" in found["s_beta"].review


def test_brightspace_prefers_the_student_number(tmp_path):
    _, found = read_all(as_zip(tmp_path, {"5-77 - 2031004 - Alpha-Beta- Mar 4, 2031 110 PM/a.py": work()}))
    one = found["2031004"]
    assert (one.name, one.aliases) == ("Alpha-Beta", {"sis_id": "2031004"})
    assert one.submitted_at == datetime(2031, 3, 4, 13, 10)


@pytest.mark.parametrize("name", [". Alpha", ".NET team"])
def test_a_name_that_begins_with_a_dot_is_not_a_hidden_folder(tmp_path, name):
    files = {f"term/{name}_7_assignsubmission_file/fetcher.py": work(), "term/Beta_8_assignsubmission_file/x.pdf": b""}
    clutter = {"term/.git/HEAD": b"", "term/._Beta_8_assignsubmission_file": b"", "term/.DS_Store": b""}
    download, found = read_all(as_zip(tmp_path, files | clutter))
    assert ({id: one.name for id, one in found.items()}, download.notes) == ({"7": name, "8": "Beta"}, [])
    assert source_of(found["7"]) == work()


def test_one_id_under_two_names_needs_review(tmp_path):
    files = {f"{name}_7_assignsubmission_file/fetcher.py": work() for name in ("Team Alpha", "Student Beta")}
    assert "several names" in read_all(as_zip(tmp_path, files))[1]["7"].review


@pytest.mark.parametrize("pack", [as_zip, as_folder])
def test_gradescope_gives_every_submitter_a_hand_in(tmp_path, pack):
    more = b"submission_3:\n  :submitters:\n  - {':sid': '13'}\n  - :sid:\n    :email: d@example.edu\n"
    more += b"submission_4:\n  :submitters:\n  - :sid: 14\n"
    files = {f"export/submission_{n}/fetcher.py": work(n) for n in (1, 2, 3, 9)}
    download, found = read_all(pack(tmp_path, files | {"export/submission_metadata.yml": METADATA + more}))
    assert (download.layout, download.notes) == ("Gradescope", ["Belongs to no student: submission_9"])
    assert "lacks submission_4" in found.pop("14").review
    assert {student: source_of(one) for student, one in found.items()} == {
        "011": work(1),
        "12": work(2),
        "13": work(3),
        "d@example.edu": work(3),
    }
    assert found["011"].aliases == {"sis_id": "011", "email": "alpha@example.edu"}
    assert found["12"].submitted_at == datetime(2031, 3, 4, 21, 5, 9, 123456, UTC)


def test_classroom_clones_give_the_login(tmp_path):
    files = {f"lab-2-submissions/lab-2-{login}/fetcher.py": work() for login in ("s-alpha", "s-beta")}
    assert read_all(as_zip(tmp_path, files))[1]["lab-2-s-alpha"].aliases == {"username": "s-alpha"}


@pytest.mark.parametrize(
    "files",
    [
        {"alpha/fetcher.py": work(), "alpha/helper.py": b""},
        {"late/alpha/work/ex1/fetcher.py": work()},
        {"alpha.zip": zipped({"project/fetcher.py": work()})},
        {"alpha.py": work()},
        {"alpha/report.pdf": b""},
    ],
)
def test_a_class_of_one(tmp_path, files):
    assert list(read_all(as_folder(tmp_path, files))[1]) == ["alpha"]


def test_forms_can_be_mixed(tmp_path):
    files = {"a/x.py": work(), "b.zip": zipped({"x.py": work()}), "c.d.py.txt": work(), "e.tar.gz": b""}
    download, found = read_all(as_folder(tmp_path, files | {"fetcher.py": STUB}))
    assert {s: bool(one.review) for s, one in found.items()} == {"a": 0, "b": 0, "c.d": 0, "e": 1}
    assert download.notes == ["Belongs to no student: fetcher.py"]


def test_unflagged_and_decomposed_names(tmp_path):
    decomposed = unicodedata.normalize("NFD", "Zoë").encode()
    content = zipped({"AAAAA/fetcher.py": work(), "BBB/fetcher.py": work(), "CCC/fetcher.py": work()})
    content = content.replace(b"AAAAA", decomposed).replace(b"BBB", b"Zo\x82").replace(b"CCC", b"Zo\x8a")
    (tmp_path / "d.zip").write_bytes(content)
    assert list(read_all(tmp_path / "d.zip")[1]) == ["Zo_x82", "Zo_x8a", "Zoë"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "no student's work"),
        ({"grades.csv": b""}, "only grades.csv"),
        ({"fetcher.py": work(), "helper.py": b""}, "--student ID"),
        ({"submission_metadata.yml": b"a: ["}, "export the submissions again"),
        ({"submission_metadata.yml": b"- a"}, "export the submissions again"),
    ],
)
def test_a_source_without_a_class_is_a_usage_error(tmp_path, files, message):
    with pytest.raises(UsageError, match=message):
        read_all(as_zip(tmp_path, files))


def test_a_source_that_cannot_be_opened_is_a_usage_error(tmp_path):
    with pytest.raises(UsageError, match="Give the path"):
        read_all(tmp_path / "absent")
    (tmp_path / "cut.zip").write_bytes(zipped({"a.py": work()})[:-30])
    with pytest.raises(UsageError, match="Download it again"):
        read_all(tmp_path / "cut.zip")


def test_one_student_from_a_file_or_a_folder(tmp_path):
    folder = as_folder(tmp_path, {"fetcher.py": work(), "server.py": OTHER})
    assert list(read_one_student(folder, "7", WANTED).answers) == ["ex1", "ex2"]
    one = read_one_student(folder / "fetcher.py", "7", WANTED)
    assert (one.student_id, list(one.answers), one.answers["ex1"].path) == ("7", ["ex1"], "fetcher.py")


def test_files_are_read_only_when_their_student_is_reached(tmp_path):
    folder = as_folder(tmp_path, {"a/fetcher.py": work(), "b/fetcher.py": work()})
    hand_ins = iter(read_all(folder)[0])
    next(hand_ins)
    (folder / "b/fetcher.py").write_bytes(work("new"))
    assert source_of(next(hand_ins)) == work("new")


@pytest.mark.parametrize("wrapping", ["", "lab/"])
@pytest.mark.parametrize(
    ("own", "students"),
    [
        ("work/ex1/fetcher.py", "{}/fetcher.py"),
        ("ex1/fetcher.py", "{}.zip"),
        ("exercises/ex1/fetcher.py", "{}_fetcher.py"),
        ("fetcher.py", "{}.py"),
    ],
)
def test_a_workspace_beside_what_may_be_students_is_never_guessed_at(tmp_path, wrapping, own, students):
    files = {wrapping + path: work() for path in [own, *map(students.format, "ab")]}
    with pytest.raises(UsageError, match=f"add --student ID. If it is a class, move {own.partition('/')[0]} out"):
        read_all(as_zip(tmp_path, files))


def test_a_lone_students_workspace_may_have_a_backup(tmp_path):
    files = {f"alpha/{folder}/fetcher.py": work() for folder in ("ex1", "old", "solutions", "tests")}
    assert list(read_all(as_zip(tmp_path, files))[1]) == ["alpha"]


def test_a_hidden_folder_with_code_is_listed(tmp_path):
    files = {"a/fetcher.py": work(), "b/fetcher.py": work(), ".c/fetcher.py": work(), ".git/HEAD": b""}
    assert read_all(as_zip(tmp_path, files))[0].notes == ["Belongs to no student: .c"]


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["team_1_4107_880213_x.py", "team_2_4112_880377_x.py"], ["4107", "4112"]),
        (["team_1_4107_880213_x.py", "owls_4112_880377_x.py"], ["4107", "4112"]),
        (["red_1_4107_880213_x.py", "red_1_4107_880214_notes.md", "blue_1_LATE_4112_880377_x.py"], ["4107", "4112"]),
        (["team_01_4107_880213_x.py"], ["4107"]),
        (["alpha_4107_880213_2_lab.py"], ["4107"]),
        (["alpha_4107_880213_0071234_lab.py"], ["4107"]),
        (["alpha_7_880213_20310042_lab.py", "alpha_7_880214_20310042_notes.md"], ["7"]),
        (["alpha_7_880213_20310042_lab.py", "beta_8_880377_x.py"], ["7", "8"]),
        ([f"s{n}_410{n}_88021{n}_203100{n}_lab.py" for n in range(3)], ["4100", "4101", "4102"]),
    ],
)
def test_canvas_ids_are_told_from_numbers_in_names_and_files(tmp_path, names, ids):
    _, found = read_all(as_zip(tmp_path, dict.fromkeys(names, work())))
    assert {id: (one.aliases["canvas_id"], one.review) for id, one in found.items()} == {id: (id, "") for id in ids}


def test_a_canvas_id_that_nothing_confirms_needs_review(tmp_path):
    _, found = read_all(as_zip(tmp_path, {"team_1_4107_880213_x.py": work()}))
    assert "could be 1 or 4107" in found["4107"].review


@quick
@given(
    st.lists(
        st.tuples(st.sampled_from(["alpha", "team", "team_1", "team_2", "lab_12", "3"]), st.booleans()),
        min_size=1, max_size=5, unique_by=lambda owner: owner[0],
    ),
    st.lists(st.sampled_from(["x.py", "1_x.py", "20310042_x.py", "2031_03_x.py", "880100_x.py"]),
             min_size=1, max_size=2),
)  # fmt: skip
def test_canvas_work_never_goes_to_another_id_without_review(tmp_path_factory, owners, file_names):
    files = {
        f"{name}{'_LATE' * late}_{4100 + n}_{880000 + 10 * n + m}_{file}": work(4100 + n)
        for n, (name, late) in enumerate(owners)
        for m, file in enumerate(file_names)
    }
    download, found = read_all(as_zip(tmp_path_factory.getbasetemp(), files))
    assert download.layout == "Canvas"
    assert all(one.review or source_of(one) == work(int(id)) for id, one in found.items())


@pytest.mark.parametrize("twin", ["ann ", " ann", "ann\u00a0"])
def test_ids_that_differ_only_in_spaces_are_one_student_to_review(tmp_path, twin):
    _, found = read_all(as_zip(tmp_path, {"ann/fetcher.py": work(), f"{twin}/server.py": OTHER, "bo /x.py": work()}))
    assert (list(found), found["bo"].review) == (["ann", "bo"], "") and "differ only in spaces" in found["ann"].review
