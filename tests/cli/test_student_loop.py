import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.answers import edit, write
from tests.cli.lessons import LESSON, RAISES, RIGHT, STUB, enrol
from tests.conftest import GRADE

# As the first release wrote it. Every later one must open it.
FORMAT_1 = """{"format": 1, "best": {"points": 7, "out_of": 10}, "hints_seen": 1, "last": {
"score": {"points": 5, "out_of": 10}, "work_digest": "a", "exercise_digest": "b",
"findings": [{"kind": "raised", "message": "It raised \\u001b[2J.", "hint": "Look."}]}}"""


@pytest.fixture
def work(cli, tmp_path):
    return enrol(cli, tmp_path)


@pytest.fixture
def attempt(cli, work):
    def run(source):
        write(work / "one/doubler.py", source)
        return cli("one", "--sandbox", "local", "--json")

    return run


@pytest.fixture
def record(work):
    (state,) = Path(os.environ["XDG_STATE_HOME"], "grade/by-token").iterdir()
    return state / "progress/one.json"


def row(cli):
    return " ".join(cli("list").stdout.splitlines()[0].split())


def test_list_and_advice_follow_the_work(cli, work, attempt):
    assert "-/10 not started" in row(cli) and "grade show one" in cli().stdout
    write(work / "one/doubler.py", RIGHT)
    assert "not graded yet" in row(cli)
    attempt(RIGHT)
    assert "10/10 done" in row(cli) and "Next: two" in cli().stdout
    write(work / "one/doubler.py", RAISES)
    assert "10/10 edited since" in row(cli) and "Run `grade one`" in cli().stdout
    attempt(RAISES)
    assert "0/10 under way, best 10/10" in row(cli) and "grade hint one" in cli().stdout


def test_full_marks_on_the_real_clock_show_as_practice_and_let_the_student_go_on(cli, work, attempt):
    write(work / "one/doubler.py", RIGHT)
    assert cli("one", "--sandbox", "local", "--real-time").returncode == 0
    advice = cli().stdout
    assert "10/10 done in practice" in row(cli) and "another score: one." in advice and "Next: two" in advice
    attempt(RIGHT)
    assert "10/10 done Doubling" in row(cli) and "real clock" not in cli().stdout
    cli("one", "--sandbox", "local", "--real-time")
    assert "10/10 done Doubling" in row(cli)


def test_grading_a_later_stub_does_not_skip_the_first_exercise(cli, work):
    assert cli("two", "--sandbox", "local").returncode == 1
    assert "Next: one" in cli().stdout


def test_an_edited_helper_is_noticed(cli, work, attempt):
    write(work / "one/sums.py", RIGHT)
    attempt("from sums import double\n")
    write(work / "one/sums.py", STUB)
    assert "edited since" in row(cli)


def test_a_file_in_another_exercises_folder_is_not_the_answer(cli, work):
    write(work / "two/doubler.py", RIGHT)
    assert cli("two", "--sandbox", "local", cwd=work / "one").returncode == 0


def test_other_peoples_code_is_not_progress(cli, work):
    (work / "theirs/.git").mkdir(parents=True)
    assert cli("one", write(work / "theirs/doubler.py", RIGHT), "--sandbox", "local").returncode == 0
    assert "not started" in row(cli)


def test_without_a_workspace_the_next_step_is_to_make_one(cli, tmp_path):
    done = cli()
    assert done.returncode == 0 and "grade init" in done.stdout
    refused = cli("reset", "ex1")
    assert refused.returncode == 2 and "grade init" in refused.stderr and not any(tmp_path.iterdir())


def test_hints_come_one_at_a_time_and_start_over_with_another_finding(cli, attempt):
    assert "Run `grade one` first" in cli("hint", "one").stdout
    attempt(STUB)
    first = cli("hint", "one").stdout
    assert "Compare the numbers." in first and "Think of sums." not in first
    attempt("\n\ndef double(n):\n    return 3 * n\n")
    assert "Think of sums." in cli("hint", "one").stdout
    assert "Add it to itself." in cli("hint", "one").stdout
    assert "no more hints" in cli("hint", "one").stdout
    attempt(RAISES)
    assert "Hint 1 of 3\nRead the traceback." in cli("hint", "one").stdout


def test_format_1_opens_and_a_students_text_stays_text(cli, record):
    write(record, FORMAT_1)
    assert "5/10" in row(cli) and "Hint 2 of 3" in cli("hint", "one").stdout
    write(record, FORMAT_1.replace('"hints_seen": 1', '"hints_seen": 0'))
    assert "It raised \\x1b[2J." in cli("hint", "one").stdout


def test_a_later_format_is_refused_and_left_alone(cli, attempt, record):
    write(record, '{"format": 2, "last": []}')
    done = cli("list")
    assert done.returncode == 2 and "Upgrade grade" in done.stderr
    assert attempt(RIGHT).returncode == 0 and json.loads(record.read_text())["format"] == 2


def test_damaged_progress_starts_afresh(cli, attempt, record):
    write(record, FORMAT_1[:50])
    done = attempt(RIGHT)
    assert json.loads(done.stdout)["score"] == 10 and "cannot be read" in done.stderr and "done" in row(cli)


def test_unwritable_progress_costs_no_verdict(attempt, record):
    write(record.parent, "a file where the folder should be")
    done = attempt(RIGHT)
    assert json.loads(done.stdout)["score"] == 10 and "not saved" in done.stderr


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (b"B\r\n1", ["2 + 2 is 4.", "0 + 0 is 0.", "2 of 2 right."]),
        (
            b"c\n\xff\n\na)\n3\n",
            ["Type a letter from a to b", "That is 2 + 1.", "It is b) four", "2 + 2 is 4.", "0 of 2 right."],
        ),
        (b"2\n", ["Stopped after 1 of 2 questions, with 1 right."]),
        (b"q\nb\n", ["Stopped after 0 of 2"]),
    ],
)
def test_a_quiz_from_a_pipe(work, typed, expected):
    done = subprocess.run([GRADE, "quiz", "one"], cwd=work, input=typed, capture_output=True)
    assert done.returncode == 0 and all(text.encode() in done.stdout for text in expected)


def test_reset_keeps_every_copy(cli, work):
    for source in (RIGHT, RAISES, STUB):
        write(work / "one/doubler.py", source)
        assert cli("reset", "one").returncode == 0
    kept = {path.name: path.read_text() for path in (work / "one/.earlier").iterdir()}
    assert kept == {"doubler.1.bak": RIGHT, "doubler.2.bak": RAISES}
    assert (work / "one/doubler.py").read_text() == STUB


def test_a_batch_takes_no_earlier_copy_for_the_answer(cli, work, tmp_path):
    write(work / "one/doubler.py", RIGHT)
    cli("reset", "one")
    shutil.copytree(work, tmp_path / "class/salpha")
    write(tmp_path / "class/sbeta/doubler.py", RAISES)
    done = cli("batch", "class", "--course", "course", "--out", "results", "--sandbox", "local")
    assert done.returncode == 0, done.stderr
    written = b"".join(path.read_bytes() for path in (tmp_path / "results").rglob("*") if path.is_file())
    assert b"salpha" in written and b".bak" not in written and b"2 * n" not in written


@pytest.mark.parametrize("link", ["one", "one/doubler.py", "one/.earlier"])
def test_reset_follows_no_link(cli, work, tmp_path, link):
    answer = write(work / "one/doubler.py", RIGHT)
    (work / "one/.earlier").mkdir()
    (work / link).symlink_to((work / link).rename(tmp_path / "outside"))
    done = cli("reset", "one")
    assert done.returncode == 2 and "is a link" in done.stderr
    assert answer.read_text() == RIGHT and not any((work / "one/.earlier").iterdir())


def test_reset_leaves_a_course_alone(cli, work):
    stub = write(work / "one/doubler.py", RIGHT)
    write(work / "one/exercise.yaml", "title: an author's own")
    assert cli("reset", "one").returncode == 2 and stub.read_text() == RIGHT


@pytest.mark.parametrize("command", ["show", "quiz", "hint", "reset"])
def test_a_mistyped_exercise_gets_a_suggestion(cli, work, command):
    done = cli(command, "tow")
    assert done.returncode == 2 and "Did you mean two?" in done.stderr


def test_a_pipe_gets_the_markdown_also_in_cp1252(cli, work, tmp_path):
    edit(work / "one/lesson.md", "Doubling", "My notes")
    assert cli("show", "one").stdout == LESSON
    assert cli("show", "one", env={"PYTHONIOENCODING": "cp1252"}).stdout == LESSON.replace("→", "\\u2192")


def test_commands_take_the_exercise_from_the_folder(cli, work):
    write(work / "two/doubler.py", RAISES)
    inside = write(work / "two/one/notes.txt", "a folder of its own, named like another exercise").parent
    assert "Next: two" in cli(cwd=inside).stdout and cli("show", cwd=inside).stdout == LESSON
    assert "KeyError" in cli(".", "--sandbox", "local", cwd=inside).stdout
    assert "Read the traceback." in cli("hint", cwd=inside).stdout
    assert "Compare the numbers." in cli("one/", "--sandbox", "local", cwd=work).stdout
    assert b"Twice 2?" in subprocess.run([GRADE, "quiz"], cwd=inside, input=b"q", capture_output=True).stdout
    assert cli("reset", cwd=inside).returncode == 0 and (work / "two/doubler.py").read_text() == STUB


@pytest.mark.parametrize("command", [".", "show", "quiz", "hint", "reset"])
def test_a_folder_above_the_workspace_names_no_exercise(cli, tmp_path, work, command):
    assert cli("init", "one/work", "--course", "course").returncode == 0
    done = cli(command, cwd=tmp_path / "one/work")
    assert done.returncode == 2 and "not in an exercise's folder" in done.stderr


def test_full_marks_lead_on(cli, work):
    def report(id, source):
        write(work / id / "doubler.py", source)
        return cli(id, "--sandbox", "local").stdout

    assert "Adding" not in report("one", STUB)
    first = report("one", RIGHT)
    assert first.index("10/10") < first.index("Adding") < first.index("grade quiz one") < first.index("Next: two")
    assert "Every exercise has full marks" in report("two", RIGHT)


def test_a_link_to_itself_is_a_bad_path_and_no_fault_in_grade(cli, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    done = cli("init", "loop")
    assert "Check the path" in done.stderr and "Traceback" not in done.stderr
