import json
import shutil

import pytest

from tests.answers import RIGHT, ROOT, STUB, THREADS, TWO_WORKERS, write

CANVAS = {
    "alphastudent_101_9001_cruncher.py": RIGHT,
    "betastudent_LATE_102_9002_cruncher-1.py": TWO_WORKERS,
    "gammastudent_103_9003_first.py": RIGHT,
    "gammastudent_103_9004_second.py": THREADS,
    "deltastudent_104_9005_cruncher.py": STUB,
}
EXPORT = """\
Student,ID,SIS User ID,SIS Login ID,Section,Lab 1 (70),Lab 2 (71)
    Points Possible,,,,,5.00,20.00
"Alpha, Student",101,s1,alpha,A,4,
"Beta, Student",102,s2,beta,A,3,
"Gamma, Student",103,s3,gamma,A,2,
"Delta, Student",104,s4,delta,A,1,7
"Epsilon, Student",105,s5,epsilon,A,1,
"""


def test_from_a_download_to_a_gradebook(batch, zipped, table, out, tmp_path, sandbox):
    export = write(tmp_path / "export.csv", EXPORT)
    rows = batch(zipped("lab.zip", CANVAS), "--gradebook", export, "--column", "Lab 2", sandbox=sandbox)
    assert list(rows["101"]) == ["student_id", "name", "ex3", "total", "status", "note", "submitted_at", "late"]
    assert [(row["ex3"], row["total"], row["status"], row["late"]) for row in rows.values()] == [
        ("10", "10", "graded", "no"),
        ("5", "5", "graded", "yes"),
        ("", "", "needs-review", "no"),
        ("0", "0", "graded", "no"),
    ]
    assert "first.py" in rows["103"]["note"] and "second.py" in rows["103"]["note"]
    upload = {row["ID"]: float(row["Lab 2 (71)"]) for row in table("gradebook-upload.csv")}
    assert upload == {"101": 20, "102": 10}
    assert all(who in batch.done.stdout for who in ("Gamma", "Delta", "Epsilon"))

    alpha, beta = (json.loads((out / f"results/{id}.json").read_text())["exercises"]["ex3"] for id in (101, 102))
    assert alpha["verdict"]["seed"] == beta["verdict"]["seed"]
    assert alpha["verdict"]["submission_hash"] != beta["verdict"]["submission_hash"]
    assert alpha["verdict"]["image"].startswith("grade-sandbox:" if sandbox == "docker" else "local")
    page = (out / "feedback/102.html").read_text()
    assert "betastudent" in page and "alphastudent" not in page and "test_hidden" not in page
    assert beta["verdict"]["seed"] not in page
    assert "feedback/102.html" in (out / "index.html").read_text()


def test_only_exercises_that_the_class_worked_on_are_graded(batch, folders):
    source = folders(alpha=RIGHT)
    write(source / "alpha/indexer.py", (ROOT / "exercises/ex2/indexer.py").read_text())
    write(source / "beta/fetcher.py", "def fetch_all(urls):\n    return []\n")
    (source / "gamma").mkdir()
    batch(source, status=2)
    assert "`--exercise ex1 --exercise ex3`" in batch.done.stderr
    rows = batch(source, "--exercise", "ex1", "--exercise", "ex3")
    assert [(row["ex1"], row["ex3"], row["total"], row["status"]) for row in rows.values()] == [
        ("0", "10", "10", "graded"),
        ("0", "0", "0", "graded"),
        ("", "", "", "missing"),
    ]
    assert "ex2" not in rows["alpha"] and "ex1: nothing handed in" in rows["alpha"]["note"]


def test_names_stay_text_and_ids_stay_apart(batch, folders, out):
    rows = batch(folders(**{"=1+1": RIGHT, "Zoë": RIGHT, "zoë": THREADS, "<b>x": RIGHT}))
    assert set(rows) == {"'=1+1", "Zoë", "zoë", "<b>x"}
    assert len({path.name.lower() for path in (out / "feedback").iterdir()}) == 4
    assert "<b>x" not in (out / "index.html").read_text()


def test_a_new_id_is_questioned_only_if_the_gradebook_lacks_it(batch, zipped, tmp_path):
    export = write(tmp_path / "export.csv", EXPORT)
    batch(zipped("lab.zip", {"alphastudent_101_9001_cruncher.py": RIGHT}), "--gradebook", export, "--column", "Lab 2")
    answer = write(tmp_path / "cruncher.py", RIGHT)
    batch(answer, "--student", "102", "--dry-run")
    assert "102 is new to this batch.\n" in batch.done.stdout
    batch(answer, "--student", "109", "--dry-run")
    assert "109 is new to this batch. Did you mean 101?" in batch.done.stdout


def test_a_dry_run_writes_nothing(cli, zipped, out, no_docker):
    done = cli("batch", zipped("lab.zip", CANVAS), "--dry-run", "--out", out, env=no_docker)
    assert done.returncode == 0 and not out.exists()
    assert "Canvas: 4 students" in done.stdout and "REVIEW" in done.stdout and "untouched" in done.stdout


def test_docker_is_required_unless_local_is_typed(cli, folders, out, no_docker, tmp_path):
    source = folders(alpha=f"open({str(tmp_path / 'ran')!r}, 'w')\n{RIGHT}")
    done = cli("batch", source, "--out", out, env=no_docker)
    assert done.returncode == 3 and "--sandbox local" in done.stderr
    assert not (tmp_path / "ran").exists() and not (out / "grades.csv").exists()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--exercise", "ex33"], "Did you mean ex3?"),
        (["--overwrite"], "need --gradebook"),
        (["--gradebook", "export.csv"], "needs --column"),
        (["--gradebook", "export.csv", "--column", "Lba 2"], "Lab 2"),
        (["--out", "class/out"], "outside"),
    ],
)
def test_a_wrong_call_is_refused_before_any_grading(batch, folders, tmp_path, out, options, words):
    write(tmp_path / "export.csv", EXPORT)
    batch(folders(alpha=RIGHT), *options, status=2)
    assert words in batch.done.stderr and not out.exists()


def test_files_of_the_instructors_own_are_never_lost(batch, folders, out):
    source = folders(alpha=THREADS)
    write(out / "grades.csv", "student_id\nmine\n")
    assert list(batch(source, status=2)) == ["mine"]
    (out / "grades.csv").unlink()
    batch(source)
    write(out / "grades.csv", "edited by hand")
    assert batch(source)["alpha"]["total"] == "0"
    assert [path.read_text() for path in out.glob("grades-edited-*.csv")] == ["edited by hand"]


def test_a_fresh_workspace_and_a_fresh_clone_hold_no_work(cli, tmp_path):
    cli("init", "class/workspace")
    for part in ("exercises", "solutions", "grader", "benchmarks"):
        shutil.copytree(ROOT / part, tmp_path / "class/clone" / part, ignore=shutil.ignore_patterns("__pycache__"))
    done = cli("batch", "class", "--dry-run")
    assert "Would grade nothing" in done.stdout and "test_hidden" not in done.stdout
    assert "REVIEW" not in next(line for line in done.stdout.splitlines() if line.startswith("workspace"))


def test_a_class_under_another_file_name_is_found(cli, tmp_path):
    write(tmp_path / "class/alpha/final.py", "class Bank:\n    pass\n")
    assert "ex12: final.py" in cli("batch", "class", "--dry-run").stdout


def test_an_upload_waits_only_on_its_own_exercises_and_is_never_left_stale(batch, zipped, table, out, tmp_path):
    ambiguous = {"alpha_101_2_a.py": "async def index_all(d): 1", "alpha_101_3_b.py": "async def index_all(d): 2"}
    source = zipped("lab.zip", {"alpha_101_1_cruncher.py": RIGHT} | ambiguous)
    assert batch(source)["101"]["status"] == "needs-review"
    batch(source, "--exercise", "ex3", "--gradebook", write(tmp_path / "export.csv", EXPORT), "--column", "Lab 2")
    assert [float(row["Lab 2 (71)"]) for row in table("gradebook-upload.csv")] == [20]
    write(out / "overrides.csv", "student,exercise,score\n101,ex3,1\n")
    batch(source)
    assert not (out / "gradebook-upload.csv").exists()
