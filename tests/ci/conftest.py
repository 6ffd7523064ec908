import json
import os

import pytest

from tests.ci.samples import Repository


@pytest.fixture(autouse=True)
def outside_any_job(monkeypatch):
    """These tests may themselves run in a pull request's job."""
    for name in [name for name in os.environ if name.startswith(("GITHUB_", "CI_MERGE_REQUEST_"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def repo(tmp_path):
    repository = Repository(tmp_path / "checkout")
    repository.folder.mkdir()
    repository.git("init", "--initial-branch=main")
    return repository


class Runner:
    """What a GitHub runner gives a step of a pull request's job."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def variables(self, base_commit):
        (self.folder / "event.json").write_text(json.dumps({"pull_request": {"base": {"sha": base_commit}}}))
        return {
            "GITHUB_ACTIONS": "true",
            "GITHUB_BASE_REF": "main",
            "GITHUB_EVENT_PATH": str(self.folder / "event.json"),
            "GITHUB_OUTPUT": str(self.folder / "output"),
            "GITHUB_STEP_SUMMARY": str(self.folder / "summary"),
            "RUNNER_TEMP": str(self.folder),
        }

    def take_outputs(self):
        lines = (self.folder / "output").read_text().splitlines()
        (self.folder / "output").write_text("")
        return dict(line.split("=", 1) for line in lines)

    @property
    def summary(self):
        return (self.folder / "summary").read_text(encoding="utf-8")


@pytest.fixture
def runner(tmp_path):
    return Runner(tmp_path / "runner")
