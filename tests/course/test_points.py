"""Parts of a point reach every report, and whole sums of them still read as whole numbers."""

import csv
import json
import re

import msgspec
import pytest

from grader.ci.conclusion import conclusion_of
from grader.gradescope.autograder import results_json
from grader.result import Result
from tests.answers import write

MANIFEST = """\
title: Doubling
file: {id}.py
entry: double
checks:
  - {{id: one, title: One, points: 1.5, aim: true}}
  - {{id: two, title: Two, points: 0.5}}
  - {{id: three, title: Three, points: 2.0}}
  - {{id: four, title: Four, points: 0.25, secret: true}}
  - {{id: five, title: Five, points: 0.25, secret: true}}
"""
TEST = "def test_{}(submission):\n    assert submission.call('double', {n}).result == 2 * {n}\n"
UP_TO = "def double(n):\n    return 2 * min(n, {})\n"
LOCAL = ("--sandbox", "local")


@pytest.fixture(autouse=True)
def course(tmp_path):
    for id in "ab":
        folder = tmp_path / "course/exercises" / id
        write(folder / "exercise.yaml", MANIFEST.format(id=id))
        write(folder / "lesson.md", "# Doubling\n")
        write(folder / f"{id}.py", UP_TO.format(0))
        tests = [TEST.format(name, n=n) for n, name in enumerate(["one", "two", "three", "four", "five"], 1)]
        write(folder / "test_hidden.py", "".join(tests[:3]))
        write(folder / "test_secret.py", "".join(tests[3:]))


def test_a_student_sees_parts_of_points(cli, tmp_path):
    assert "points to 9." in cli("release", "--gradescope", "a.zip", "--course", "course").stdout
    assert cli("release", "edition", "--course", "course").returncode == 0
    assert cli("init", "work", "--course", "edition").returncode == 0
    for id in "ab":
        write(tmp_path / f"work/{id}/{id}.py", UP_TO.format(1))
        shown = cli(id, *LOCAL, cwd=tmp_path / "work").stdout
        assert re.findall(r"[\d.]+/[\d.]+", shown) == ["1.5/4", "1.5/1.5", "0/0.5", "0/2"]
        assert "0.5 more points" in shown
    listed = cli("list", cwd=tmp_path / "work").stdout
    assert "1.5/4" in listed and "3 of 8 points" in listed


def test_whole_sums_are_integers_in_json(graded):
    report = graded("a", UP_TO.format(2), "--course", "course")
    assert json.dumps([report["score"], report["max_score"], report["checks"][2]["max_points"]]) == "[2, 4.5, 2]"
    results = [msgspec.convert(report | {"score": 1.5}, Result)] * 2
    assert json.dumps(results_json(results, [])["score"]) == "3"
    conclusion = conclusion_of(results, 100, None, "")
    assert conclusion.headline.startswith("3/9 points") and b'"score":3,"max_score":9,' in msgspec.json.encode(
        conclusion
    )


def test_a_batch_adds_parts_of_points(cli, tmp_path):
    for student, reached in {"ann": (1, 1), "bob": (4, 2)}.items():
        for id, n in zip("ab", reached, strict=True):
            write(tmp_path / f"class/{student}/{id}.py", UP_TO.format(n))
    done = cli("batch", "class", "--out", "out", "--course", "course", *LOCAL)
    assert done.returncode == 0, done.stderr
    rows = csv.DictReader((tmp_path / "out/grades.csv").read_text("utf-8-sig").splitlines())
    assert [(row["a"], row["b"], row["total"]) for row in rows] == [("1.5", "1.5", "3"), ("4.25", "2", "6.25")]
    assert '"total": 3,' in (tmp_path / "out/results/ann.json").read_text()
    assert "6.25<small> / 9</small>" in (tmp_path / "out/feedback/bob.html").read_text()
