import pytest

from grader.intake import Wanted
from tests.intake.samples import OTHER, OTHER_STUB, STUB, WANTED, read_one, source_of, work, zipped

IMPORTS = b"import helper\n" + work()
CLONE = {
    "c/exercises/ex1/fetcher.py": STUB,
    "c/exercises/ex1/driver.py": b"",
    "c/exercises/ex2/server.py": OTHER_STUB,
    "c/solutions/ex1/fetcher.py": work("reference"),
    "c/solutions/ex1/wrong.py": work("wrong"),
    "c/solutions/ex2/reference.py": OTHER,
    "c/tests/sample.py": work("sample"),
    "c/benchmarks/timing.py": b"",
    "c/README.md": b"",
}


@pytest.mark.parametrize(
    "name",
    [
        "Fetcher.PY", "fetcher-1.py", "fetcher (2).py", "fetcher.py.txt", "fetcher.py-1.txt", "fetcher.py.py",
        "fetcher - Copy.py", "fetcher-0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f.py", "a\\b\\fetcher-2.py",
    ],
)  # fmt: skip
def test_copies_of_the_name_count_even_without_the_function(tmp_path, name):
    one = read_one(tmp_path, {name: b"pass"})
    assert one.answers["ex1"].submission.files == {"fetcher.py": b"pass"}
    assert "as fetcher.py" in one.notes[0]


def test_another_name_is_matched_by_its_function(tmp_path):
    source = b"\xef\xbb\xbf" + OTHER.replace(b"\n", b"\r\n")
    one = read_one(tmp_path, {"übung.py": source, "server.py": OTHER_STUB, "b.py": b"# def fetch_all():"})
    assert (list(one.answers), source_of(one, "ex2")) == (["ex2"], source)
    assert "Not used: download.zip/b.py." in one.notes


def test_the_right_name_beats_another_and_both_are_offered(tmp_path):
    one = read_one(tmp_path, {"fetcher.py": work(1), "old.py": work(2)})
    assert (source_of(one), len(one.answers["ex1"].candidates)) == (work(1), 2)
    assert one.notes == ["Not used: download.zip/old.py."]


def test_different_copies_are_ambiguous(tmp_path):
    answer = read_one(tmp_path, {"fetcher.py": work(1), "fetcher (2).py": work(2)}).answers["ex1"]
    assert answer.submission is None
    assert {one.source for one in answer.candidates.values()} == {work(1), work(2)}
    assert all(path in answer.review for path in answer.candidates)


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_two_entries_of_one_name_are_ambiguous(tmp_path):
    assert read_one(tmp_path, [("fetcher.py", work(1)), ("fetcher.py", work(2))]).answers["ex1"].review


def test_of_identical_copies_the_one_with_its_helpers_is_taken(tmp_path):
    inner = zipped({"fetcher.py": IMPORTS.replace(b"\n", b"\r\n"), "helper.py": b"x = 1"})
    one = read_one(tmp_path, {"fetcher.py": IMPORTS, "all.zip": inner})
    assert (one.answers["ex1"].submission.helpers, one.notes) == ({"helper.py": b"x = 1"}, [])


def test_copies_with_different_helpers_are_ambiguous(tmp_path):
    files = {"a/fetcher.py": IMPORTS, "a/helper.py": b"1", "b/fetcher.py": IMPORTS, "b/helper.py": b"2"}
    assert read_one(tmp_path, files).answers["ex1"].review


def test_a_renamed_helper_gets_its_name_back(tmp_path):
    files = {"fetcher-1.py": IMPORTS, "helper-1.py": b"1"}
    assert read_one(tmp_path, files).answers["ex1"].submission.helpers == {"helper.py": b"1"}
    assert "helper-2.py" in read_one(tmp_path, files | {"helper-2.py": b"2"}).answers["ex1"].review


@pytest.mark.parametrize("folder", ["", "ex1/"])
@pytest.mark.parametrize("helper", ["server.py", "server-1.py"])
def test_a_helper_with_another_exercises_file_name_does_not_answer_it(tmp_path, folder, helper):
    wanted = [WANTED[0], Wanted("ex2", "server.py", "listen", b"")]
    files = {f"{folder}fetcher.py": b"import server\n" + work(), folder + helper: b"x = 1"}
    alone = read_one(tmp_path, files, wanted)
    assert (list(alone.answers), alone.answers["ex1"].submission.helpers) == (["ex1"], {"server.py": b"x = 1"})
    for chosen in (wanted, wanted[1:]):
        one = read_one(tmp_path, files | {"ex2/server.py": b"def listen(): pass"}, chosen)
        assert source_of(one, "ex2") == b"def listen(): pass"


def test_an_answer_that_the_students_own_test_imports_is_no_helper(tmp_path):
    files = {"fetcher.py": b"from helper import *", "try.py": b"from fetcher import fetch_all"}
    assert source_of(read_one(tmp_path, files)) == b"from helper import *"


def test_a_clone_gives_the_students_work_and_never_the_courses(tmp_path):
    one = read_one(tmp_path, CLONE | {"c/work/ex1/fetcher.py": work()})
    assert (source_of(one), one.answers["ex2"].untouched, one.review) == (work(), True, "")


def test_an_untouched_clone_needs_no_review(tmp_path):
    one = read_one(tmp_path, CLONE)
    assert ([answer.untouched for answer in one.answers.values()], one.review) == ([True, True], "")


def test_a_lone_solution_in_a_clone_may_be_the_students(tmp_path):
    files = {"exercises/ex1/fetcher.py": STUB, "solutions/ex1/fetcher.py": work()}
    assert "course's solution or the student's" in read_one(tmp_path, files).answers["ex1"].review
    assert source_of(read_one(tmp_path, files | {"mine.py": work(2)})) == work(2)
    assert source_of(read_one(tmp_path, {"solutions/ex1/fetcher.py": work()})) == work()


@pytest.mark.parametrize("stubs", [{}, {"fetcher.py": STUB}])
@pytest.mark.parametrize("name", ["mine.py", "work.rar", "work.ipynb", "work.pdf"])
def test_work_that_fits_nothing_needs_review(tmp_path, stubs, name):
    assert name in read_one(tmp_path, stubs | {name: b"def fetchall(): pass"}).review


def test_exercises_that_look_alike_are_told_apart_by_folder(tmp_path):
    twins = [Wanted(name, "fetcher.py", "fetch_all", STUB) for name in ("a", "b")]
    assert list(read_one(tmp_path, {"b/fetcher.py": work()}, twins).answers) == ["b"]
    assert "any of a, b" in read_one(tmp_path, {"fetcher.py": work()}, twins).answers["a"].review


@pytest.mark.parametrize("beside", [{}, {"fetcher.py": STUB}])
def test_an_answer_with_the_name_of_a_course_file_needs_review(tmp_path, beside):
    wanted = [Wanted("ex1", "fetcher.py", "fetch_all", STUB, course_files={"driver.py": b"", "slow.py": STUB})]
    one = read_one(tmp_path, beside | {"driver.py": work()}, wanted)
    assert "driver.py" in one.review and "driver.py" in one.unread["ex1"].review
    one = read_one(tmp_path, beside | {"driver.py": b"x = 1", "slow.py": STUB}, wanted)
    assert not one.review and not one.unread


def test_a_stub_that_imports_the_students_own_module_is_the_answer(tmp_path):
    stub = b"from workload import crunch\nimport os, store\n" + STUB
    wanted = [Wanted("ex1", "fetcher.py", "fetch_all", stub, course_files={"workload.py": b""})]
    answer = read_one(tmp_path, {"fetcher.py": stub, "store.py": work()}, wanted).answers["ex1"]
    assert (answer.untouched, answer.submission.files) == (False, {"fetcher.py": stub, "store.py": work()})
    assert read_one(tmp_path, {"fetcher.py": stub, "workload.py": b"x = 1"}, wanted).answers["ex1"].untouched
    assert source_of(read_one(tmp_path, {"fetcher.py": stub, "crunch.py": work()}, wanted)) == work()


@pytest.mark.parametrize(
    "files", [{"fetcher.py": IMPORTS, "helper.py": OTHER}, {"ex1/fetcher.py": work(), "ex1/helper.py": OTHER}]
)
def test_a_part_of_one_answer_that_defines_another_entry_is_not_graded_as_that(tmp_path, files):
    one = read_one(tmp_path, files)
    assert list(one.answers) == ["ex1"] and "helper.py" in one.unread["ex2"].review


@pytest.mark.parametrize("stubs", [{}, {"server.py": OTHER_STUB}])
@pytest.mark.parametrize(
    ("name", "evidence"),
    [
        ("server.ipynb", "named"), ("Ex2 final.pdf", "named"), ("server", "named"), ("server.png", "named"),
        ("lab.ipynb", "code"), ("fetcher.ipynb", "code"), ("rest.7z", "code"), ("part2.py", "code"),
        ("report.docx", "document"), ("text.html", "document"), ("code.txt", "document"),
        ("README.md", None), ("requirements.txt", None), ("server.log", None), ("plot.png", None), ("LICENSE", None),
        ("test_it.py", None), ("ex1/notes.pdf", None), ("fetcher.pdf", None), ("ex21.png", None),
    ],
)  # fmt: skip
def test_a_file_that_may_hold_a_missing_answer_is_named(tmp_path, stubs, name, evidence):
    one = read_one(tmp_path, stubs | {"fetcher.py": work(), name: b"def serve_all(): pass"})
    assert (source_of(one), one.review) == (work(), "")
    assert {id: unread.evidence for id, unread in one.unread.items()} == ({"ex2": evidence} if evidence else {})
    assert not evidence or name in one.unread["ex2"].review


def test_a_draft_or_a_clones_own_files_hold_no_missing_answer(tmp_path):
    assert read_one(tmp_path, CLONE | {"c/fetcher.py": work(), "c/old.py": work(2)}).unread == {}


def test_both_answers_in_one_file_leave_no_silent_zero(tmp_path):
    assert "fetcher.py" in read_one(tmp_path, {"fetcher.py": work() + OTHER}).unread["ex2"].review


def test_of_exercises_that_look_alike_the_one_asked_for_is_meant(tmp_path):
    twins = [Wanted(name, "fetcher.py", "fetch_all", STUB, asked=name == "b") for name in ("a", "b")]
    one = read_one(tmp_path, {"fetcher.py": work()}, twins)
    assert (list(one.answers), source_of(one, "b"), one.unread) == (["b"], work(), {})
