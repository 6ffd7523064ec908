"""A batch that runs in the test's process, with a stand-in for the sandbox, so that a whole term takes a moment."""

import csv
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import yaml

from grader.batch.records import Verdict
from grader.batch.run import Output, Request, run_batch
from grader.batch.upload import UploadOptions
from grader.cli.batch_output import summary
from grader.gradebook import read_gradebook
from grader.result import CheckResult, Result
from tests.answers import write
from tests.report.pages.samples import parsed

HEADER = "student,exercise,file,score,reason\n"


def answer(exercise, passes=10, remark=""):
    """An answer that passes this many of its exercise's ten checks."""
    return f"def solve_{exercise}():\n    return {passes}  # {remark}\n"


def write_exercise(course, id, points=1, strictness=0, title="Sample", **fields):
    """Check number n is passed by an answer that returns more than n + strictness."""
    checks = [{"id": f"c{n}", "title": f"Check {n}", "points": points, "aim": True} for n in range(10)]
    manifest = {"title": title, "file": f"{id}.py", "entry": f"solve_{id}", "checks": checks} | fields
    test = "def test_c{0}(submission):\n    assert submission.call('solve_{1}').result > {0} + STRICTNESS\n"
    folder = course / "exercises" / id
    write(folder / "exercise.yaml", yaml.safe_dump(manifest, default_flow_style=None))
    write(folder / "test_hidden.py", f"STRICTNESS = {strictness}\n" + "".join(test.format(n, id) for n in range(10)))
    write(folder / f"{id}.py", answer(id, 0, "stub"))
    write(folder / "lesson.md", "Return a large number.\n")


class Class:
    def __init__(self, folder, monkeypatch):
        self.folder, self.course, self.out = folder, folder / "course", folder / "out"
        self.strictness = 0  # of the grader itself; another value stands for another release
        self.clock = "simulated"
        for id in ("add", "sort", "zip"):
            write_exercise(self.course, id)
        monkeypatch.chdir(folder)
        monkeypatch.setattr("grader.batch.executors.local_executor", _in_this_process)
        monkeypatch.setattr("grader.batch.dispatch.grade_student", self._grade)
        monkeypatch.setattr("grader.batch.worker.grader_hash", lambda: f"{self.strictness} {self.clock}")
        monkeypatch.setattr("grader.grading.suite.check_suite", lambda _: None)  # pytest cannot run within itself
        monkeypatch.setattr("os.fsync", lambda _: None)

    def download(self, files, name="download"):
        shutil.rmtree(self.folder / name, ignore_errors=True)
        for path, text in files.items():
            write(self.folder / name / path, text)
        return self.folder / name

    def run(self, source=None, export=None, column="Lab", **options):
        """Returns the total and the status of each student."""
        gradebook = export and read_gradebook(write(self.folder / "export.csv", export), column)
        options = {"course_folder": self.course, "upload": export and UploadOptions(gradebook, True, True)} | options
        self.outcome = run_batch(
            Request(source or self.folder / "download", sandbox="local", **options), self.out, Output()
        )
        return {row["student_id"]: (row["total"], row["status"]) for row in self.table("grades.csv")}

    def decide(self, *lines):
        write(self.out / "overrides.csv", HEADER + "\n".join(lines))

    def mark(self, *lines):
        write(self.out / "marks.csv", "student,item,points,comment,exercise,line,confirmed\n" + "\n".join(lines))

    def extend(self, *lines):
        write(self.out / "extensions.csv", "student,until,days\n" + "\n".join(lines))

    def groups(self, *lines):
        return write(self.folder / "groups.csv", "group,student\n" + "\n".join(lines))

    def page(self, name):
        return parsed((self.out / name).read_text("utf-8"))

    @property
    def said(self):
        return "\n".join(summary(self.outcome, self.out))

    def note(self, student):
        return next(row["note"] for row in self.table("grades.csv") if row["student_id"] == student)

    def uploaded(self):
        rows = self.table("gradebook-upload.csv")
        return {row.get("ID") or row["Identifier"]: float(list(row.values())[-1]) for row in rows}

    def table(self, name):
        with (self.out / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def _grade(self, job):
        return {id: self._verdict(id, job.bundles[id], one, job.environment) for id, one in job.submissions.items()}

    def _verdict(self, id, bundle, submission, environment):
        strictness = self.strictness + int(bundle.files["test_hidden.py"].split()[2])
        passes = int(submission.source.split(b"return")[1].split()[0]) - strictness
        checks = [
            CheckResult(check["id"], check["title"], n < passes, check["points"] * (n < passes), check["points"], True)
            for n, check in enumerate(yaml.load(bundle.files["exercise.yaml"], yaml.CSafeLoader)["checks"])
        ]
        result = Result(
            exercise=id,
            title="Sample",
            file=submission.name,
            score=sum(check.points for check in checks),
            max_score=sum(check.max_points for check in checks),
            sandbox="local",
            clock=self.clock,
            checks=checks,
        )
        return Verdict(submission.digest, bundle.hash, bundle.seed, environment[0], "test", environment[1], result)


def canvas_export(*ids):
    rows = "".join(f'"Student, S{id}",{id},A,\n' for id in ids)
    return f"Student,ID,Section,Lab (1)\n    Points Possible,,,20\n{rows}"


@contextmanager
def _in_this_process(_):
    with ThreadPoolExecutor(1) as executor:
        yield executor, 1
