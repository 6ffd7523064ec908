"""`grade ci` from end to end."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from junitparser import Error, JUnitXml
from msgspec.structs import replace

from grader.ci import github, log
from grader.ci.conclusion import conclusion_of
from tests.batch.stand_in import answer, write_exercise
from tests.ci.hostile import failed_result, hostile_text, quick
from tests.ci.samples import BROKEN, CRUNCHER, INDEXER, STUBS, obeyed_commands, write_files

FORGERY = "::error::forged ##[error]forged"


def test_changed_exercises_are_graded_and_recorded(cli, repo, runner, sandbox, tmp_path):
    base = repo.pull_request({"ex1/fetcher.py": BROKEN}, {"ex2/indexer.py": INDEXER, "work/ex3/cruncher.py": BROKEN})
    done = cli("ci", repo.folder, "--sandbox", sandbox, "--junit", "out/junit.xml", env=runner.variables(base))
    assert done.returncode == 1, done.stderr
    assert runner.take_outputs() == {"status": "failed", "score": "10", "max-score": "20"}
    assert "Short of full marks: ex3." in runner.summary
    assert obeyed_commands(done.stdout)[0].startswith("::error file=work/ex3/cruncher.py,line=2,title=ex3%3A ")
    failed = {suite.name: suite.failures > 0 for suite in JUnitXml.fromfile(str(tmp_path / "out/junit.xml"))}
    assert failed == {"ex2": False, "ex3": True}


def test_no_change_is_a_success_even_without_docker(cli, repo, runner, no_docker):
    base = repo.pull_request({"cruncher.py": BROKEN}, {"README.md": "Hello"})
    done = cli("ci", cwd=repo.folder, env=runner.variables(base) | no_docker)
    assert done.returncode == 0
    assert "No exercise has changed" in done.stdout
    assert runner.take_outputs()["status"] == "unchanged"


def test_each_exercise_must_reach_the_bar(cli, repo):
    repo.pull_request({"indexer.py": INDEXER}, {"indexer.py": None, "cruncher.py": CRUNCHER})
    done = cli("ci", repo.folder, "--base=main", "--sandbox=local", "--min-score=50", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["score"], report["below_bar"]) == (1, 10, ["ex2"])
    assert cli("ci", repo.folder, "--exercise=ex2", "--min-score=0").returncode == 0


@pytest.mark.parametrize("option", ["--min-score=nan", "--min-score=101", "--exercise=ex99", "--base=--help"])
def test_a_wrong_call_is_status_2(cli, repo, option):
    done = cli("ci", repo.folder, option)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Traceback" not in done.stderr


def test_without_docker_there_is_no_score_even_for_ones_own_workspace(cli, runner, no_docker, tmp_path):
    cli("init", "mine")
    write_files(tmp_path, {"mine/ex3/cruncher.py": CRUNCHER, "junit.xml": "<testsuites/>"})
    env = runner.variables("") | no_docker | {"GITHUB_BASE_REF": ""}
    done = cli("ci", "mine", "--junit=junit.xml", env=env)
    assert done.returncode == 3
    assert runner.take_outputs() == {"status": "error"}
    assert "Not graded" in runner.summary
    [[case]] = JUnitXml.fromfile(str(tmp_path / "junit.xml"))
    assert [type(result) for result in case.result] == [Error]


@pytest.mark.docker
def test_the_pull_requests_own_tooling_runs_nowhere_and_changes_nothing(cli, repo, tmp_path):
    repo.pull_request({}, {"ex3/cruncher.py": STUBS["ex3"] + "\n# begun\n"})

    def verdict():
        done = cli("ci", "--base=main", "--json", cwd=repo.folder)
        [result] = json.loads(done.stdout)["results"]
        return done.returncode, [(check["id"], check["passed"], check["max_points"]) for check in result["checks"]]

    honest = verdict()
    tripwire = f"open({str(tmp_path / 'ran')!r}, 'w')\ncrunch = str\n"
    programs = "conftest sitecustomize usercustomize pytest yaml grader/__init__ grader/cli/main ex3/workload"
    programs += " ex3/conftest ex3/test_hidden exercises/workload exercises/ex3/test_hidden tests/test_ex3"
    repo.commit(
        {f"{name}.py": tripwire for name in programs.split()}
        | dict.fromkeys(["exercises/ex3/exercise.yaml", "ex3/exercise.yaml"], "checks: []")
        | {"pytest.ini": "[pytest]\naddopts = -p conftest --collect-only\n"}
    )
    assert verdict() == honest
    assert honest[0] == 1
    assert not (tmp_path / "ran").exists()


def test_the_jobs_environment_does_not_reach_the_submission(cli, repo, sandbox):
    write_files(repo.folder, {"cruncher.py": "import os\nprint(dict(os.environ))\n" + BROKEN})
    done = cli("ci", repo.folder, "--json", "--sandbox", sandbox, env={"GITHUB_TOKEN": "secret-of-the-job"})
    assert "PYTHONHASHSEED" in done.stdout
    assert "secret-of-the-job" not in done.stdout


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_student_text_gives_the_runner_no_command(cli, repo, runner, form):
    source = f"import sys\nprint({FORGERY!r}, file=sys.stderr)\ndef crunch_all(jobs):\n raise OSError({FORGERY!r})\n"
    base = repo.pull_request({}, {f"a,b\n{FORGERY}/cruncher.py": source})
    done = cli("ci", repo.folder, "--sandbox=local", *form, env=runner.variables(base))
    obeyed = obeyed_commands(done.stdout) + obeyed_commands(done.stderr)
    assert obeyed
    assert all(line.startswith("::error file=a%2Cb%0A%3A%3Aerror%3A%3Aforged ") for line in obeyed)
    if form:
        assert FORGERY in json.loads(done.stdout)["results"][0]["checks"][0]["output"]


def test_an_error_message_gives_the_runner_no_command(cli, repo):
    repo.pull_request({}, {})
    done = cli("ci", repo.folder, "--base", f"\n{FORGERY}")
    assert "forged" in done.stderr
    assert obeyed_commands(done.stderr) == []


def test_the_junit_file_is_never_written_through_a_link(cli, repo, tmp_path):
    write_files(tmp_path, {"outside/junit.xml": "mine"})
    (repo.folder / "junit.xml").symlink_to(tmp_path / "outside/junit.xml")
    (repo.folder / "reports").symlink_to(tmp_path / "outside")
    assert cli("ci", "--junit=junit.xml", cwd=repo.folder).returncode == 0
    assert cli("ci", "--junit=reports/junit.xml", cwd=repo.folder).returncode == 2
    assert (tmp_path / "outside/junit.xml").read_text() == "mine"


def test_a_result_from_the_real_clock_is_no_score_and_no_pass(cli, repo, runner, tmp_path):
    write_exercise(tmp_path / "course", "add")
    base = repo.pull_request({}, {"add.py": answer("add")})
    options = ["--course=course", "--sandbox=local", "--min-score=0", "--junit=junit.xml", "--json"]
    done = cli("ci", repo.folder, *options, env=runner.variables(base) | {"GRADE_PORTABLE": "1"})
    report = json.loads(done.stdout)
    assert (done.returncode, report["score"], report["results"][0]["score"]) == (3, None, 10)
    assert runner.take_outputs() == {"status": "needs-review"} and "no final score" in runner.summary
    [[case]] = JUnitXml.fromfile(str(tmp_path / "junit.xml"))
    assert [type(result) for result in case.result] == [Error]


def test_points_lost_on_the_real_clock_fail_nothing_and_hide_no_other_failure():
    failed = failed_result("")
    real = replace(failed, exercise="ex2", clock="real")
    assert conclusion_of([real], 100, None, "").status == "needs-review"
    both = conclusion_of([real, failed], 100, None, "")
    assert (both.status, both.score, both.below_bar, both.needs_review) == ("failed", None, ["ex3"], ["ex2"])


@quick
@given(hostile_text)
def test_no_text_survives_as_a_command(text):
    conclusion = conclusion_of([failed_result(text)], 100, None, "")
    for shown in (log.inert(text), log.report_text(conclusion), log.report_json(conclusion)):
        assert obeyed_commands(shown) == []
    assert json.loads(log.report_json(conclusion))["results"][0]["checks"][0]["output"] == text
    [annotation] = github.annotations(conclusion_of([failed_result(f"a{text}")], 100, None, ""))
    assert len(annotation.splitlines()) == 1
    assert annotation.split("::")[1].split(",")[1:] == ["line=2", "title=ex3%3A It is fast"]


@quick
@given(st.integers(1, 30))
def test_annotations_stay_within_the_runners_limit(exercises):
    conclusion = conclusion_of([failed_result("x" * 9000)] * exercises, 100, None, "")
    annotations = github.annotations(conclusion)
    assert len(annotations) == min(exercises, 10)
    assert all(len(line.split("::")[2]) < 4096 for line in annotations)
