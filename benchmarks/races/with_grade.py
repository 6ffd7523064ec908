"""python with_grade.py PROGRAM TIMES. Prints whether it found a fault."""

import importlib
import sys
import tempfile
from pathlib import Path

from grader.course.exercise import Exercise
from grader.grading.session import Session
from grader.grading.verdict import grade
from grader.sandbox.local import LocalSandbox
from grader.storage import write_tree
from grader.submission.files import read_submission

programs = importlib.import_module("programs")
name, times = sys.argv[1], int(sys.argv[2])
threads = [[(method,)] for method in getattr(programs, name).threads]
suite = f"""
def test_it(submission):
    assert submission.call_together({name!r}, threads={threads}, after=[("is_right",)]).result.after == [True]
"""
manifest = f"{{title: Races, file: programs.py, entry: {name}, checks: [{{id: it, title: It, points: 1}}]}}"
files = {"exercise.yaml": manifest, "test_hidden.py": suite, "programs.py": "", "lesson.md": ""}
with tempfile.TemporaryDirectory() as folder, LocalSandbox(print) as sandbox:
    write_tree(Path(folder, "races"), {path: text.encode() for path, text in files.items()})
    answer = read_submission(Path(__file__).with_name("programs.py"))
    session = Session(sandbox, Exercise(Path(folder, "races")), answer, real_time=False)
    session.wait_until_loaded()
    for _ in range(times):
        (check,) = grade(session, "seed").checks
        print(not check.passed, check.search and check.search.schedules)
