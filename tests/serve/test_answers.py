import codecs
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course.course import Course
from grader.errors import UsageError
from grader.serve.answers import Answers, Conflict
from grader.storage import read_tree
from grader.submission.files import MAX_BYTES
from grader.submission.starters import hand_out
from grader.submission.workspace import claimed
from tests.answers import write
from tests.projects import BASKET

EX3, ANSWER = Course().exercise("ex3"), "cruncher.py"


def answers_in(folder):
    hand_out(folder, [EX3, BASKET], claim=True)
    return Answers(claimed(folder))


@pytest.fixture
def work(tmp_path):
    return tmp_path / "work"


@pytest.fixture
def answers(work):
    return answers_in(work)


def shown(answers, exercise=EX3):
    return {file.name: file for file in answers.files(exercise)}


def type_over(answers, text, name=ANSWER, exercise=EX3):
    return answers.save(exercise, name, text, shown(answers, exercise)[name].version)


def test_the_tabs_are_the_answer_its_helpers_and_the_courses_own_provided_files(answers, work):
    write(work / "ex3" / ANSWER, "import tools.jobs\n")
    for name in ["tools/jobs.py", "later.py", "venv/lib/other.py", ".hidden.py", "notes.txt", "workload.py"]:
        write(work / "ex3" / name, "# mine\n")
    files = shown(answers)
    assert list(files) == [ANSWER, "later.py", "tools/jobs.py", "workload.py"]
    assert [bool(file.read_only) for file in files.values()] == [False, False, False, True]
    assert files["workload.py"].text.encode() == EX3.provided_files["workload.py"]


def test_every_file_of_a_project_has_a_tab_and_can_be_saved(answers, work):
    answers.create(BASKET, "basket/extra.csv")
    names = [*BASKET.stub_files, "basket/extra.csv"]
    assert list(shown(answers, BASKET)) == [*names, *BASKET.provided_files]
    for name in names:
        type_over(answers, f"# {name}\n", name, BASKET)
        assert (work / "basket" / name).read_text() == f"# {name}\n"


@pytest.mark.parametrize("exercise", [EX3, BASKET], ids=["file", "project"])
@pytest.mark.parametrize(
    "name",
    ["../x.py", "a/../../x.py", "..\\x.py", "C:x.py", ".earlier/x.py", ".git/config", "lesson.md", "", "a\0.py", "a/"],
)
def test_only_a_part_of_an_answer_is_written(answers, work, tmp_path, exercise, name):
    before = read_tree(tmp_path)
    for each in (name, str(tmp_path / "x.py"), *(provided.upper() for provided in exercise.provided_files)):
        with pytest.raises(UsageError, match="Choose another name"):
            answers.save(exercise, each, "x", None)
        with pytest.raises(UsageError, match="Choose another name"):
            answers.keep(exercise, each, b"x")
    assert read_tree(tmp_path) == before


def test_a_new_file_needs_a_name_to_import_and_replaces_nothing(answers, work):
    with pytest.raises(UsageError, match="that Python can import"):
        answers.create(EX3, "my helper.py")
    answers.create(EX3, ANSWER)
    assert (work / "ex3" / ANSWER).read_bytes() == EX3.stub


@pytest.mark.parametrize(("link", "name"), [("helper.py", "helper.py"), ("tools", "tools/helper.py")])
def test_a_link_is_neither_read_nor_written(answers, work, tmp_path, link, name):
    outside = write(tmp_path / "outside" / name, "private")
    (work / "ex3" / link).symlink_to(tmp_path / "outside" / link)
    type_over(answers, "import helper, tools\n")
    assert name not in shown(answers)
    with pytest.raises(UsageError, match="is a link"):
        answers.save(EX3, name, "x", None)
    assert outside.read_text() == "private"


def test_a_save_keeps_the_bom_the_line_ends_and_the_mode(answers, work):
    path = work / "ex3" / ANSWER
    path.write_bytes(codecs.BOM_UTF8 + "é = 1\r\n".encode())
    path.chmod(0o700)
    type_over(answers, shown(answers)[ANSWER].text + "b = 2\r\n")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (codecs.BOM_UTF8 + "é = 1\r\nb = 2\r\n".encode(), 0o700)


@pytest.mark.parametrize(
    ("content", "reason"),
    [("é".encode("latin-1"), "not UTF-8"), ("a".encode("utf-16"), "not UTF-8"), (b"#" * (MAX_BYTES + 9), "exceeds")],
    ids=["latin-1", "utf-16", "huge"],
)
def test_a_file_that_the_editor_would_damage_is_read_only(answers, work, content, reason):
    (work / "ex3" / ANSWER).write_bytes(content)
    assert reason in shown(answers)[ANSWER].read_only
    with pytest.raises(UsageError, match=reason):
        type_over(answers, "x")
    assert (work / "ex3" / ANSWER).read_bytes() == content


def test_a_save_that_deletes_most_of_the_work_keeps_a_copy(answers, work):
    lines = [f"step_{number}()\n" for number in range(30)]
    for text in ["x", "".join(lines), "".join(lines[:-5]), "y"]:
        type_over(answers, text)
    assert [path.read_text() for path in work.glob("ex3/.earlier/*")] == ["".join(lines[:-5])]


def test_an_edit_that_comes_during_a_save_is_not_overwritten(answers, work, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: write(work / "ex3" / ANSWER, "theirs"))
    with pytest.raises(Conflict):
        type_over(answers, "mine")
    assert (work / "ex3" / ANSWER).read_text() == "theirs"


MOVES = st.tuples(st.sampled_from(["look", "save", "insist", "other editor", "delete"]), st.integers(0, 1))


@settings(derandomize=True, database=None, max_examples=60, deadline=None)
@given(st.lists(MOVES, max_size=10))
def test_text_is_replaced_only_by_a_tab_that_has_seen_it_or_else_is_kept(moves):
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder).resolve()
        answers, path = answers_in(work), work / "ex3" / ANSWER
        tabs, needed, others = [shown(answers)[ANSWER]] * 2, set(), set()
        for number, (move, tab) in enumerate(moves):
            text = f"edit = {number}\n"
            if move == "look":
                tabs[tab] = shown(answers).get(ANSWER, tabs[tab])
            elif move in ("other editor", "delete"):  # what that program wrote itself, it may also replace
                needed -= others & {path.read_text()} if path.exists() else set()
                path.unlink(missing_ok=True)
                if move == "other editor":
                    needed.add(text), others.add(write(path, text).read_text())
            else:
                try:
                    saved = answers.save(EX3, ANSWER, text, tabs[tab].version)
                    needed.discard(tabs[tab].text)
                except Conflict as conflict:
                    if move == "save":
                        continue
                    saved = answers.save(EX3, ANSWER, text, conflict.on_disk.version, keep_old=True)
                tabs[tab] = saved
                needed.add(text)
        shown(answers)
        assert needed <= {each.read_text() for each in (work / "ex3").rglob("cruncher.*")}


def test_the_copy_is_named_also_if_another_editor_empties_the_file_before_it_writes(answers, work):
    type_over(answers, "mine = 1\n")
    for text in ("", "theirs = 1\n"):
        write(work / "ex3" / ANSWER, text)
        assert (work / shown(answers)[ANSWER].copy).read_text() == "mine = 1\n"
    assert not type_over(answers, "theirs = 2\n").copy
