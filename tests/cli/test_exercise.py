import json
import subprocess
import sys
import zipfile

import pytest

from tests.answers import RIGHT, ROOT, STUB, THREADS, TWO_WORKERS, findings, kinds, write
from tests.conftest import GRADE


def score(done):
    return json.loads(done.stdout)["score"]


def test_a_newcomer_gets_a_workspace_and_a_report(cli, tmp_path, no_docker):
    done = cli("ex3", env=no_docker)
    assert done.returncode == 1
    assert "edit work/ex3/cruncher.py" in done.stderr
    assert "0/10" in done.stdout and "Graded without Docker" in done.stdout and "cruncher.py:8" in done.stdout
    assert {path.name for path in (tmp_path / "work/ex3").iterdir()} == {"cruncher.py", "lesson.md", "workload.py"}


@pytest.mark.docker
def test_docker_is_the_default(cli):
    assert json.loads(cli("ex3", "--json").stdout)["sandbox"] == "docker"


@pytest.mark.parametrize("folder", [".", "work", "work/ex3", "work/ex1"])
def test_the_students_copy_is_found(cli, tmp_path, no_docker, folder):
    cli("init", "work")
    write(tmp_path / "work/ex3/cruncher.py", RIGHT)
    assert cli("ex3", cwd=tmp_path / folder, env=no_docker).returncode == 0


def test_init_never_overwrites(cli, tmp_path):
    mine = write(tmp_path / "here/ex3/cruncher.py", "mine")
    assert cli("init", "here").returncode == 0
    assert mine.read_text() == "mine" and (tmp_path / "here/ex1/fetcher.py").exists()


def test_nobody_works_in_the_course_itself(cli):
    done = cli("ex3", cwd=ROOT / "exercises/ex3")
    assert done.returncode == 2 and not (ROOT / "exercises/ex3/work").exists()


@pytest.mark.parametrize("place", ["download", "clone in the workspace", "link", "same path", "existing ./work"])
def test_other_peoples_code_never_runs_outside_docker(cli, tmp_path, no_docker, place):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    if place == "existing ./work":
        answer = write(tmp_path / "work/ex3/cruncher.py", code)
        cli("ex2", env=no_docker)
    else:
        cli("init", "work")
        answer = write(tmp_path / "download/cruncher.py", code)
    if place == "clone in the workspace":
        (tmp_path / "work/theirs/.git").mkdir(parents=True)
        answer = write(tmp_path / "work/theirs/ex3/cruncher.py", code)
    elif place == "link":
        (tmp_path / "work/link.py").symlink_to(answer)
        answer = tmp_path / "work/link.py"
    elif place == "same path":
        write(tmp_path / "work/.grade-workspace", "their token")
        answer = write(tmp_path / "work/ex3/cruncher.py", code)
    done = cli("ex3", answer, "--json", env=no_docker)
    assert (done.returncode, done.stdout) == (3, "") and "--sandbox local" in done.stderr
    assert not (tmp_path / "ran").exists()


def test_docker_that_was_asked_for_is_not_replaced(cli, no_docker):
    assert cli("ex3", "--sandbox", "docker", env=no_docker).returncode == 3


def test_nothing_beside_a_submission_is_loaded_on_the_host(tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    for name in ("conftest.py", "sitecustomize.py", "yaml.py", "pytest.py", "workload.py", "workload/__init__.py"):
        write(tmp_path / name, trap)
    write(tmp_path / "pytest.ini", "[pytest]\naddopts = -k nothing")
    write(tmp_path / "cruncher.py", RIGHT)
    command = [sys.executable, "-m", "grader", "ex3", "--sandbox", "local"]
    assert subprocess.run(command, cwd=tmp_path, env={"PYTEST_ADDOPTS": "--collect-only"}).returncode == 0
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("typed", "meant"), [("ex03", "ex3"), ("EX2", "ex2"), ("3", "ex3"), ("lsit", "list")])
def test_a_mistyped_name_gets_a_suggestion(cli, typed, meant):
    done = cli(typed)
    assert done.returncode == 2 and f"Did you mean {meant}?" in done.stderr


def test_a_path_that_is_not_there_is_a_wrong_call(cli):
    assert cli("ex3", "nowhere.py").returncode == 2


def test_a_folder_without_the_file_is_never_a_pass(cli, tmp_path):
    done = cli("ex3", tmp_path, "--json")
    assert done.returncode == 1 and kinds(json.loads(done.stdout)) == {"missing"}


def test_a_folder_gives_the_answer_that_a_batch_takes(cli, tmp_path):
    write(tmp_path / "class/a/cruncher.py", STUB)
    write(tmp_path / "class/a/final/mine.py", RIGHT)
    for name, source in (("cruncher.py", RIGHT), ("cruncher (1).py", THREADS)):
        write(tmp_path / "class/b" / name, source)
    chosen = cli("batch", "class", "--dry-run").stdout
    done = cli("ex3", "class/a", "--json", "--sandbox=local")
    assert score(done) == 10 and "final/mine.py" in done.stderr and "a ex3: final/mine.py" in chosen
    done = cli("ex3", "class/b", "--sandbox=local")
    assert done.returncode == 2 and all("could be the answer" in text for text in (done.stderr, chosen))


def test_an_archive_in_a_workspace_is_not_own_work(cli, tmp_path, no_docker):
    cli("init", "work")
    with zipfile.ZipFile(tmp_path / "work/theirs.zip", "w") as archive:
        archive.writestr("cruncher.py", f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert cli("ex3", "work", env=no_docker).returncode == 3 and not (tmp_path / "ran").exists()


def test_json_has_the_promised_fields(graded):
    report = graded("ex3", TWO_WORKERS)
    expected = {"format": 1, "exercise": "ex3", "score": 5, "max_score": 10, "sandbox": "local", "clock": "simulated"}
    assert expected.items() <= report.items()
    assert {"id", "title", "passed", "points", "max_points", "findings"} <= report["checks"][0].keys()
    assert {"kind": "too-few-at-once", "file": "answer.py", "line": 5}.items() <= findings(report)[0].items()


def test_helpers_a_bom_and_crlf_are_taken(cli, tmp_path, sandbox):
    write(tmp_path / "mine/tools/pools.py", RIGHT)
    (tmp_path / "mine/Cruncher.PY").write_bytes(b"\xef\xbb\xbf# \xc3\xa9\r\nfrom tools.pools import crunch_all\r\n")
    assert score(cli("ex3", "mine", "--json", "--sandbox", sandbox)) == 10


def test_a_file_in_utf_16_is_named_as_the_cause(cli, tmp_path):
    (tmp_path / "cruncher.py").write_text(RIGHT, encoding="utf-16")
    assert "UTF-8" in findings(json.loads(cli("ex3", "--json", "--sandbox", "local").stdout))[0]["message"]


def test_the_real_clock_agrees(graded):
    report = graded("ex2", (ROOT / "exercises/ex2/indexer.py").read_text(), "--real-time")
    assert (report["clock"], report["score"]) == ("real", 0) and "loop-blocked" in kinds(report)


def test_html_is_written(cli, tmp_path):
    write(tmp_path / "cruncher.py", THREADS)
    assert cli("ex3", "--sandbox", "local", "--html", "report.html").returncode == 1
    assert "<svg" in (tmp_path / "report.html").read_text()
    assert cli("ex3", "--sandbox", "local", "--html", "cruncher.py").returncode == 2


def test_a_stub_runs_without_the_grader(cli, tmp_path):
    cli("init", "work")
    runs = [
        subprocess.Popen([sys.executable, file], cwd=tmp_path / "work" / id, stdout=subprocess.PIPE, text=True)
        for id, file in (("ex1", "fetcher.py"), ("ex2", "indexer.py"), ("ex3", "cruncher.py"))
    ]
    printed = [run.communicate()[0] for run in runs]
    assert "This is /c" in printed[0] and "['A', 'B', 'C']" in printed[1] and "'D']" in printed[2]
    assert (tmp_path / "work/ex3/cruncher.py").read_text() == STUB


def test_list_and_doctor(cli, no_docker):
    assert [line.split()[0] for line in cli("list").stdout.splitlines()][:3] == ["ex1", "ex2", "ex3"]
    done = cli("doctor", env=no_docker)
    assert done.returncode == 0 and "NO  Docker" in done.stdout and "ok  local sandbox" in done.stdout


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_closed_pipe_is_not_a_lower_score(tmp_path, form):
    command = [GRADE, "ex3", write(tmp_path / "a.py", RIGHT), "--sandbox", "local", *form]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as grading:
        grading.stdout.close()
    assert grading.returncode == 0


@pytest.mark.parametrize(("module", "says"), [("greenlet", "Install grade again"), ("grader.suggestions", "report it")])
def test_a_missing_dependency_is_told_from_a_fault_in_grade(cli, tmp_path, module, says):
    write(tmp_path / "site/sitecustomize.py", f"import sys\nsys.modules[{module!r}] = None\n")
    answer = write(tmp_path / "cruncher.py", RIGHT)
    done = cli("ex3", answer, "--sandbox", "local", env={"PYTHONPATH": str(tmp_path / "site")})
    assert done.returncode == 3 and says in done.stderr
    assert ("Traceback" in done.stderr) == (module != "greenlet")
