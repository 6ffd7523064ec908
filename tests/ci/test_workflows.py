"""The action, and the workflows that `grade init --ci` writes, linted and run step by step."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from junitparser import JUnitXml

from tests.ci.samples import BROKEN, CRUNCHER, INDEXER, obeyed_commands, write_files

PROJECT = Path(__file__).parents[2]
ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())
SOURCE = "example/grade@v1"


def lint(program, *arguments, **options):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed; .ci/actionlint installs it")
    done = subprocess.run([program, *arguments], capture_output=True, text=True, **options)
    return done.returncode, done.stdout + done.stderr


def run_action(runner, variables, **inputs):
    """Runs each step as a runner does. Returns the last one's process, and the action's outputs."""
    context = {f"inputs.{name}": inputs.get(name, spec["default"]) for name, spec in ACTION["inputs"].items()}
    context["runner.temp"] = variables["RUNNER_TEMP"]

    def value_of(expression):
        choices = (term.strip("'") if term[0] == "'" else context.get(term) for term in expression[1].split(" || "))
        return next(filter(None, choices), "")

    def filled(text):
        return re.sub(r"\$\{\{ (.*?) }}", value_of, text)

    for step in ACTION["runs"]["steps"]:
        Path(variables["GITHUB_OUTPUT"]).touch()
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=filled(step.get("working-directory", variables["GITHUB_WORKSPACE"])),
            env=os.environ | variables | {name: filled(value) for name, value in step["env"].items()},
            capture_output=True,
            text=True,
        )
        context |= {f"steps.{step['id']}.outputs.{name}": value for name, value in runner.take_outputs().items()}
        if done.returncode:
            break
    return done, {name: filled(spec["value"]) for name, spec in ACTION["outputs"].items()}


def tripwires(mark):
    names = ["pip", "venv", "sitecustomize", "hatchling/__init__", "grader/__init__", "click"]
    return {f"{name}.py": f"open({str(mark)!r}, 'w')\n" for name in names}


@pytest.mark.docker
def test_the_action_installs_itself_and_grades_the_merge_commit(repo, runner, tmp_path):
    repo.pull_request({}, {"ex2/indexer.py": INDEXER, "ex3/cruncher.py": BROKEN} | tripwires(tmp_path / "ran"))
    repo.git("switch", "main")
    base = repo.commit({"ex1/fetcher.py": BROKEN})
    repo.git("switch", "--detach")
    repo.git("merge", "--no-edit", "answer")
    places = {"GITHUB_WORKSPACE": repo.folder, "GITHUB_ACTION_PATH": PROJECT, "PYTHONPATH": repo.folder}
    done, outputs = run_action(runner, runner.variables(base) | places, python=sys.executable, junit="a b.xml")
    assert outputs == {"status": "failed", "score": "10", "max-score": "20"}, done.stderr
    assert done.returncode == 1
    assert "file=ex3/cruncher.py,line=2" in obeyed_commands(done.stdout)[0]
    assert "Short of full marks: ex3." in runner.summary
    assert (repo.folder / "a b.xml").is_file()
    assert not (tmp_path / "ran").exists()


def test_a_failed_installation_is_an_error_and_not_a_zero(repo, runner):
    places = {"GITHUB_WORKSPACE": repo.folder, "GITHUB_ACTION_PATH": PROJECT}
    done, outputs = run_action(runner, runner.variables("") | places, python="false")
    assert (done.returncode, outputs) == (3, {"status": "error", "score": "", "max-score": ""})


def test_the_action_hands_inputs_on_as_data(runner, tmp_path):
    step = ACTION["runs"]["steps"][-1]
    write_files(tmp_path, {"python": '#!/bin/sh\nprintf "%s\\n" "$@"\n'})
    (tmp_path / "python").chmod(0o755)
    env = {"PYTHON": tmp_path / "python", "GITHUB_WORKSPACE": "/w", "CHECKOUT": "-p", "COURSE": "/c", "JUNIT": ""}
    env |= {"BASE": "$(exit) x", "EXERCISES": "ex1, ex2\n*", "MIN_SCORE": "50"}
    arguments = subprocess.check_output(["bash", "-ec", step["run"]], env=env, cwd=tmp_path, text=True).splitlines()
    exercises = ["--exercise=ex1", "--exercise=ex2", "--exercise=*"]
    assert arguments[4:] == ["--min-score=50", "--base=$(exit) x", *exercises, "--course=/c", "/w/-p"]
    assert not any("${{" in step["run"] for step in ACTION["runs"]["steps"])


def test_the_workflows_and_the_action_pass_actionlint(cli, repo):
    assert cli("init", "--ci=github", f"--grader={SOURCE}", cwd=repo.folder).returncode == 0
    workflows = {"own.yml": (PROJECT / ".github/workflows/ci.yml").read_text()}
    for number, example in enumerate(re.findall(r"(?s)```yaml\n(name:.*?)```", (PROJECT / "docs/ci.md").read_text())):
        # actionlint reads an action, and holds a workflow to its inputs and outputs, only if it is local.
        workflows[f"example{number}.yml"] = example.replace("OWNER/grade@COMMIT", "./action")
    write_files(repo.folder / ".github/workflows", workflows)
    write_files(repo.folder, {"action/action.yml": (PROJECT / "action.yml").read_text()})
    assert len(workflows) > 1
    assert lint("actionlint", cwd=repo.folder) == (0, "")


def test_the_shell_scripts_pass_shellcheck():
    scripts = [".ci/actionlint", "grader/gradescope/setup.sh", "grader/gradescope/run_autograder"]
    assert lint("shellcheck", *scripts, cwd=PROJECT) == (0, "")
    for step in ACTION["runs"]["steps"]:
        assert lint("shellcheck", "--shell=bash", "-", input=step["run"]) == (0, "")


@pytest.mark.docker
def test_the_gitlab_job_grades_a_merge_request(cli, repo, tmp_path):
    cli("init", ".", "--ci=gitlab", f"--grader={PROJECT.as_uri()}", cwd=repo.folder)
    base = repo.pull_request({}, {"ex3/cruncher.py": CRUNCHER} | tripwires(tmp_path / "ran"))
    job = yaml.safe_load((repo.folder / ".gitlab-ci.yml").read_text())["grade"]
    assert job["variables"]["GRADER"] == PROJECT.as_uri()
    variables = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "GRADER": "pip",  # which is there already, so that the tests' own installation stays as it is
        "CI_PROJECT_DIR": repo.folder,
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": base,
    }
    subprocess.run(["bash", "-ec", "\n".join(job["script"])], cwd=repo.folder, env=os.environ | variables, check=True)
    [suite] = JUnitXml.fromfile(str(repo.folder / job["artifacts"]["reports"]["junit"]))
    assert (suite.name, suite.failures) == ("ex3", 0)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("options", [["--ci=github"], ["--ci=github", "--grader=a/b"], ["--grader=a/b@c"]])
def test_init_invents_no_address_and_then_writes_nothing(cli, tmp_path, options):
    done = cli("init", *options)
    assert done.returncode == 2
    assert "--grader" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_init_keeps_the_workspaces_marker_out_of_git(cli, repo):
    (repo.folder / ".gitignore").write_bytes(b"*.log ")
    for _ in range(2):
        cli("init", ".", "--ci=github", f"--grader={SOURCE}", cwd=repo.folder)
    assert (repo.folder / ".gitignore").read_text() == "*.log \n.grade-workspace\n"


def test_init_never_overwrites_a_workflow(cli, repo):
    workflow = repo.folder / ".github/workflows/grade.yml"
    arguments = ["init", "--ci=github", f"--grader={SOURCE}"]
    assert [cli(*arguments, cwd=repo.folder).returncode for _ in range(2)] == [0, 0]
    assert yaml.safe_load(workflow.read_text())["jobs"]["grade"]["steps"][-1] == {"uses": SOURCE}
    workflow.write_text("mine")
    done = cli(*arguments, cwd=repo.folder)
    assert (done.returncode, workflow.read_text()) == (2, "mine")
    assert "never overwritten" in done.stderr
