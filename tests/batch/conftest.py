import csv
import zipfile

import pytest

from tests.answers import write
from tests.batch.stand_in import Class


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def table(out):
    def read(name="grades.csv"):
        with (out / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return read


@pytest.fixture
def batch(cli, out, table):
    """Runs `grade batch` and returns the rows of grades.csv by student."""

    def run(source, *options, status=0, sandbox="local"):
        run.done = cli("batch", source, "--out", out, "--sandbox", sandbox, "--jobs", 2, *options)
        assert run.done.returncode == status, run.done.stderr + run.done.stdout
        return {row["student_id"]: row for row in table()} if (out / "grades.csv").exists() else {}

    return run


@pytest.fixture
def folders(tmp_path):
    """A folder for each student, from their answers to ex3."""

    def make(name="class", **answers):
        for student, source in answers.items():
            write(tmp_path / name / student / "cruncher.py", source)
        return tmp_path / name

    return make


@pytest.fixture
def zipped(tmp_path):
    def make(name, files):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            for path, content in files.items():
                archive.writestr(path, content)
        return tmp_path / name

    return make


@pytest.fixture
def term(tmp_path, monkeypatch):
    return Class(tmp_path, monkeypatch)
