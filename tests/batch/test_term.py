import json
import os
import shutil
from pathlib import Path

import pytest

from tests.answers import RIGHT, STUB, THREADS, TWO_WORKERS, copy_course, edit, write

HEADER = "student,exercise,file,score,reason\n"


def test_a_rerun_grades_only_what_changed(batch, folders):
    batch(folders(alpha=THREADS, beta=TWO_WORKERS, gamma=THREADS))
    assert "2 answers were graded" in batch.done.stdout
    batch(folders())
    assert "0 answers were graded" in batch.done.stdout
    assert batch(folders(alpha=RIGHT))["alpha"]["total"] == "10"
    assert "1 answer was graded" in batch.done.stdout
    assert batch(folders(alpha=THREADS))["alpha"]["total"] == "0"
    assert "0 answers were graded" in batch.done.stdout


def test_an_e_mailed_file_outlives_the_download(batch, folders, tmp_path):
    source = folders(alpha=THREADS, beta=THREADS)
    batch(source)
    rows = batch(write(tmp_path / "sorry.py", RIGHT), "--student", "ALPHA")
    assert [row["total"] for row in rows.values()] == ["10", "0"]
    assert batch(source)["alpha"]["total"] == "10"
    rows = batch(folders("later", alpha=THREADS, gamma=THREADS))
    assert {id: row["total"] for id, row in rows.items()} == {"alpha": "10", "beta": "0", "gamma": "0"}


def test_a_late_upload_waits_for_a_decision(batch, zipped, out):
    batch(zipped("first.zip", {"alpha_101_1_cruncher.py": TWO_WORKERS}))
    later = zipped("second.zip", {"alpha_LATE_101_2_cruncher-1.py": RIGHT})
    row = batch(later)["101"]
    assert (row["ex3"], row["status"]) == ("5", "needs-review") and "2:cruncher-1.py" in row["note"]
    write(out / "overrides.csv", HEADER + "101,ex3,2:cruncher-1.py,,extension like 102's\n")
    row = batch(later)["101"]
    assert (row["ex3"], row["status"], row["late"]) == ("10", "graded", "yes")
    assert "extension" not in (out / "feedback/101.html").read_text()


def test_an_override_is_honoured_and_flagged_when_the_work_changes(batch, folders, out):
    batch(folders(alpha=THREADS))
    write(out / "overrides.csv", "Decisions\n\nReason;Score;Exercise;Student ID\nappeal;7,5;EX3; Alpha \n;;;\n")
    assert [(row["ex3"], row["status"]) for row in batch(folders()).values()] == [("7.5", "graded")]
    for _ in range(2):
        assert [(row["ex3"], row["status"]) for row in batch(folders(alpha=RIGHT)).values()] == [
            ("7.5", "needs-review")
        ]
    edit(out / "overrides.csv", "appeal", "appeal, seen again")
    assert batch(folders())["alpha"]["status"] == "graded"
    write(out / "overrides.csv", HEADER)
    assert batch(folders())["alpha"]["ex3"] == "10"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("alpah,ex3,,5,", "Did you mean alpha?"),
        ("alpha,ex9,,5,", "no exercise 'ex9'"),
        ("alpha,ex3,,11,", "between 0 and 10"),
        ("alpha,ex3,,five,", "not a number"),
        ("alpha,ex3,,,why", "either a file or a score"),
        ("alpha,ex3,,1,\nalpha,ex3,,2,", "keep only one"),
    ],
)
def test_an_override_that_cannot_be_applied_stops_the_run(batch, folders, out, line, words):
    write(out / "overrides.csv", HEADER + line)
    batch(folders(alpha=RIGHT), status=2)
    assert words in batch.done.stderr and "overrides.csv, line" in batch.done.stderr


def test_a_fixed_test_is_recorded_held_and_replayed(batch, folders, table, cli, out, tmp_path):
    course, source = copy_course(tmp_path / "course"), folders(alpha=TWO_WORKERS, beta=RIGHT)
    batch(source, "--course", course)
    edit(course / "exercises/ex3/test_hidden.py", "* 1.1", "* 0.5")
    assert batch(source, "--course", course)["beta"]["ex3"] == "8"
    (change,) = table("changes.csv")
    assert list(change.values())[:6] == ["beta", "beta", "ex3", "10", "8", "uneven: 2 to 0"]
    assert batch(source, "--course", course, "--never-lower")["beta"]["ex3"] == "10"
    assert batch(source, "--course", course)["beta"]["ex3"] == "10"
    assert batch(source, "--course", course, "--allow-lower")["beta"]["ex3"] == "8"

    shutil.rmtree(course), shutil.rmtree(source)
    for path, score in (("earlier/beta/1.json", 10), ("beta.json", 8)):
        done = cli("replay", out / "results" / path, "--sandbox", "local", "--json")
        assert done.returncode == 0, done.stderr
        assert [each["result"]["score"] for each in json.loads(done.stdout)] == [score]

    stranger = {"XDG_STATE_HOME": str(tmp_path / "another user")}
    done = cli("replay", out / "results/beta.json", "--sandbox", "local", env=stranger)
    assert done.returncode == 2 and "If you trust it" in done.stderr

    edit(out / "results/alpha.json", '"points": 2', '"points": 1')
    done = cli("replay", out / "results/alpha.json", "--sandbox", "local")
    assert done.returncode == 1 and "NOT the same" in done.stderr


def test_a_broken_suite_changes_nothing(batch, folders, tmp_path):
    course, source = copy_course(tmp_path / "course"), folders(alpha=RIGHT)
    batch(source, "--course", course)
    edit(course / "exercises/ex3/test_hidden.py", "def test_many", "def test_many oops")
    assert batch(source, "--course", course, status=2)["alpha"]["total"] == "10"


def test_a_suite_that_breaks_on_one_student_gives_no_zero(batch, folders, tmp_path):
    course = copy_course(tmp_path / "course")
    edit(course / "exercises/ex3/test_hidden.py", "run.result == []", "len(run.result) == 0")
    rows = batch(folders(alpha="def crunch_all(jobs): pass", beta=RIGHT), "--course", course, status=3)
    assert [(row["ex3"], row["total"], row["status"]) for row in rows.values()] == [
        ("", "", "grader-error"),
        ("10", "10", "graded"),
    ]


def test_a_folder_of_format_1_opens_whole(batch, folders, table, out):
    """format-1/ is a store as the first release wrote it. Never change it; add a folder for a new format."""
    shutil.copytree(Path(__file__).with_name("format-1"), out)
    rows = batch(folders(gamma=THREADS))
    assert {id: (row["ex3"], row["status"], row["late"]) for id, row in rows.items()} == {
        "101": ("5", "needs-review", "no"),
        "102": ("7.5", "graded", "no"),
        "gamma": ("0", "graded", ""),
    }
    assert (out / "results/earlier/101/1.json").exists()


def test_a_folder_from_a_later_release_is_refused(batch, folders, out):
    write(out / "store/term.json", '{"format": 2, "exercises": []}')
    batch(folders(alpha=RIGHT), status=2)
    assert "later release" in batch.done.stderr


def test_an_exercise_can_join_late_and_be_dropped(batch, folders, tmp_path):
    source = folders(alpha=RIGHT, beta=STUB)
    write(source / "alpha/indexer.py", "index_all = None")
    assert (
        "ex3" not in batch(source, "--exercise", "ex2")["alpha"] and "not graded in this run: ex3" in batch.done.stdout
    )
    assert batch(write(tmp_path / "cruncher.py", THREADS), "--student=beta", "--exercise=ex3")["alpha"]["ex3"] == "10"
    assert "ex2" not in batch(source, "--drop", "ex2")["alpha"]
    assert "ex2" not in batch(source)["alpha"]
    assert "ex2" in batch(source, "--exercise", "ex2")["alpha"]


def test_work_on_a_dropped_exercise_stays_recognised_without_the_course(batch, folders, tmp_path):
    source = folders(alpha=RIGHT)
    write(source / "beta/indexer-1.py", "index_all = None")
    batch(source, "--course", copy_course(tmp_path / "course"), "--exercise=ex2", "--exercise=ex3")
    assert batch(source, "--drop", "ex2")["beta"]["status"] == batch(source)["beta"]["status"] == "missing"
    assert batch(source, "--exercise", "ex2")["beta"]["ex2"] == "0"


def test_a_fixed_course_outlives_a_run_without_it_and_old_stubs_stay_untouched(batch, folders, tmp_path):
    course, source = copy_course(tmp_path / "course"), folders(alpha=RIGHT)
    write(source / "alpha/indexer.py", (course / "exercises/ex2/indexer.py").read_text())
    batch(source, "--course", course)
    edit(course / "exercises/ex2/indexer.py", "starves", "holds up")
    edit(course / "exercises/ex3/test_hidden.py", "* 1.1", "* 0.5")
    assert "ex2" not in batch(source, "--course", course)["alpha"] and "ex3 has changed" in batch.done.stdout
    assert batch(write(tmp_path / "cruncher.py", STUB), "--student", "beta")["alpha"]["ex3"] == "8"


def test_another_moodle_assignment_is_not_merged(batch, zipped, tmp_path):
    def download(first_id):
        names = enumerate(["Student Alpha", "Student Beta"], first_id)
        return zipped(
            f"{first_id}.zip", {f"{name}_{id}_assignsubmission_file/cruncher.py": THREADS for id, name in names}
        )

    batch(download(10))
    assert list(batch(download(20), status=2)) == ["10", "11"] and "another assignment" in batch.done.stderr
    assert list(batch(write(tmp_path / "cruncher.py", THREADS), "--student", "student beta")) == ["10", "11"]


def test_a_student_and_a_course_may_have_names_that_are_not_utf8(batch, tmp_path):
    course = copy_course(tmp_path / os.fsdecode(b"cours\xe9"))
    rows = batch(write(tmp_path / "cruncher.py", RIGHT), "--student", os.fsdecode(b"ren\xe9"), "--course", course)
    assert rows["ren\\xe9"]["status"] == "graded"
