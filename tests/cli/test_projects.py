"""A project, through each command."""

import csv
import io
import json
import shutil
import signal
import subprocess
import zipfile

import pytest

from grader.course.course import Course
from grader.errors import CourseError
from grader.storage import read_tree, write_tree
from tests.answers import edit, findings, write
from tests.ci.samples import Repository
from tests.conftest import GRADE
from tests.intake.samples import as_zip, zipped
from tests.projects import BASKET, JUNK, NO_LOCK, RIGHT, STUB, copy_basket, flat, under

LOCAL = ("--sandbox", "local")
CACHE = "basket/cache.py"


@pytest.fixture
def course(tmp_path):
    return copy_basket(tmp_path / "course")


@pytest.fixture
def work(cli, course, tmp_path):
    assert cli("release", "edition", "--course", course).returncode == 0
    assert cli("init", "--course", "edition").returncode == 0
    return tmp_path / "work/basket"


def places(report):
    return [(finding["file"], finding["line"]) for finding in findings(report)]


def test_a_student_works_through_it(cli, work):
    assert read_tree(work) == BASKET.starter_files and "not started" in cli("list").stdout
    write_tree(work, {CACHE: NO_LOCK[CACHE]})
    assert "not graded yet" in cli("list").stdout
    write_tree(work, NO_LOCK | JUNK)
    shutil.rmtree(work / ".git")  # with it, this would not count as the student's own work
    for path, cwd in [((), work / "basket"), ((".",), work / "basket"), ((CACHE,), work), (("work",), work.parents[1])]:
        report = json.loads(cli("basket", *path, "--json", *LOCAL, cwd=cwd).stdout)
        assert (report["score"], places(report)) == (7, [(CACHE, 9)])
        assert "under way" in cli("list").stdout


def test_reset_keeps_every_edited_file(cli, work):
    for version in (NO_LOCK, RIGHT):
        write_tree(work, version | {"basket/mine.py": b"x = 1"})
        (work / "basket/__main__.py").unlink()
        assert cli("reset", "basket").returncode == 0
        assert read_tree(work) == BASKET.starter_files | {"basket/mine.py": b"x = 1"}
    assert [read_tree(work / ".earlier" / n)[CACHE] for n in "12"] == [NO_LOCK[CACHE], RIGHT[CACHE]]


def test_reset_writes_through_no_link(cli, work, tmp_path):
    (work / "basket").rename(tmp_path / "elsewhere")
    (work / "basket").symlink_to(tmp_path / "elsewhere")
    write_tree(work, RIGHT)
    assert "is a link" in cli("reset", "basket").stderr
    assert (work / CACHE).read_bytes() == RIGHT[CACHE]


def test_an_update_reaches_inner_files_and_spares_edits(cli, course, work, tmp_path):
    write_tree(work, {CACHE: RIGHT[CACHE]})
    for name in (CACHE, "basket/rates.py"):
        write_tree(course / "exercises/basket", {name: STUB[name] + b"# new\n"})
    (course / "exercises/basket/shop/data/rates.csv").rename(course / "exercises/basket/shop/rates.csv")
    assert cli("release", "edition", "--course", course).returncode == 0
    assert not (tmp_path / "edition/exercises/basket/shop/data").exists()
    assert "`grade reset basket`" in cli("init", "--course", "edition").stdout
    assert (work / CACHE).read_bytes() == RIGHT[CACHE] and (work / "basket/rates.py").read_text().endswith("# new\n")


def test_watch_follows_every_file(work):
    write_tree(work, NO_LOCK)
    with subprocess.Popen(
        [GRADE, "basket", "--watch", *LOCAL], cwd=work, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as watching:

        def next_report():
            lines = []
            while not (line := watching.stdout.readline()).startswith("Watching"):
                assert line, lines
                lines.append(line)
            return "".join(lines)

        try:
            assert " 7/10" in next_report()
            write_tree(work, {CACHE: RIGHT[CACHE] + b"\nopen('data/ready.txt').close()\n"})
            assert " 0/10" in next_report()
            write(work / "data/ready.txt", "")
            assert "10/10" in next_report()
        finally:
            watching.send_signal(signal.SIGINT)


def test_each_call_may_change_the_students_data_and_gets_it_back(cli, course, tmp_path, sandbox):
    start = """
import os, pathlib, shutil
assert pathlib.Path("count.txt").read_text() == "0" == pathlib.Path(__file__).with_name("é.txt").read_text()
assert sorted(os.listdir()) == ["basket", "count.txt", "out", "shop"] and os.listdir("out") == ["old.txt"]
pathlib.Path("count.txt").write_text("1")
pathlib.Path("basket/new.txt").write_text("1")
os.replace("basket/new.txt", "basket/é.txt")
shutil.rmtree("out")
os.symlink("/tmp", "out")
"""
    data = {"count.txt": b"0", "basket/é.txt": b"0", "out/old.txt": b""}
    write_tree(tmp_path / "mine", RIGHT | JUNK | data | {CACHE: start.encode() + RIGHT[CACHE]})
    done = cli("basket", "mine", "--course", course, "--sandbox", sandbox)
    assert done.returncode == 0, done.stdout


def test_a_provided_module_in_the_students_package_cannot_be_replaced(cli, course, tmp_path):
    exercise = course / "exercises/basket"
    (exercise / "shop/catalogue.py").rename(exercise / "basket/catalogue.py")
    edit(exercise / "exercise.yaml", "[shop]\nservices: [shop.", "[shop/, basket/catalogue.py]\nservices: [basket.")
    edit(exercise / "test_hidden.py", "from shop.", "from basket.")
    write(exercise / "basket/__init__.py", "raise SystemExit('The suite must not run this.')")
    rivals = ["basket/catalogue.py", "basket/catalogue/__init__.py", "shop.py"]
    write_tree(tmp_path / "mine", RIGHT | dict.fromkeys(rivals, b"1 / 0"))
    done = cli("basket", "mine", "--course", course, *LOCAL)
    assert done.returncode == 0, done


def test_a_work_function_in_a_shared_package_is_seen_from_spawned_workers(cli, tmp_path):
    manifest = "title: T\nfile: app/core/__init__.py\nentry: run\nprovides: [lib]\nwork: [lib.jobs.do]\n"
    suite = "def test_a(submission, workload):\n    jobs = workload.jobs(2, 1.0)\n"
    suite += (
        "    run = submission.call('run', jobs.inputs)\n    assert run.result == jobs.results and run.elapsed < 1.2"
    )
    main = "import multiprocessing\nfrom ..steps import step\ndef run(jobs):\n"
    main += "    with multiprocessing.get_context('spawn').Pool(2) as pool:\n        return pool.map(step, jobs)"
    files = {
        "lib/jobs.py": "def do(job): ...",
        "p/exercise.yaml": manifest + "checks: [{id: a, title: A, points: 1, aim: true}]",
        "p/lesson.md": "",
        "p/test_hidden.py": suite,
        "p/app/core/__init__.py": main,
        "p/app/steps.py": "from lib import jobs\ndef step(job): return jobs.do(job)",
    }
    write_tree(tmp_path / "course/exercises", {name: text.encode() for name, text in files.items()})
    done = cli("p", "--course", "course", *LOCAL)
    assert done.returncode == 0, done


def test_the_example_verifies_and_a_mark_in_another_file_is_not_met(cli, course):
    assert "basket verified" in cli("verify", "--course", course, *LOCAL).stdout
    wrong = course / "solutions/basket/wrong-no-lock/basket"
    edit(wrong / "cache.py", "  # here", "")
    edit(wrong / "checkout.py", "as pool:", "as pool:  # here")
    write(course / "solutions/basket/right-misplaced/checkout.py", "")
    shown = cli("verify", "--course", course, *LOCAL).stdout
    assert "must get repeated-work at line 9, but gets repeated-work at line 9 of basket/cache.py" in shown
    assert "right-misplaced: It has none of the stub's files" in shown


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[shop]", "[shop, nothing/]", "nothing is missing"),
        ("[shop]", "[shop, ../basket]", "provides"),
        ("[shop]", "[shop, basket]", "`provides` has it too"),
        ("[shop]", "[shop]\nproject: [test_hidden.py]", "hands test_hidden.py to students"),
        ("[shop]", "[shop]\nproject: [words.zip]", "words.zip is never taken from a hand-in"),
        ("[shop]", "[shop, other]", "other is missing"),
        ("[shop]", "[shop, other/test_hidden.py]", "test_hidden.py is missing"),
        ("[shop]", "[shop/data]", "not in `provides`"),
    ],
)
def test_a_bad_manifest_is_explained(course, old, new, words):
    write_tree(course / "exercises", {"basket/words.zip": b"", "other/exercise.yaml": b"", "other/test_hidden.py": b""})
    edit(course / "exercises/basket/exercise.yaml", old, new)
    with pytest.raises(CourseError, match=words):
        Course(course).exercise("basket")


def test_a_batch_from_canvas(cli, course, tmp_path):
    renamed = {name: text.replace(b"_prices", b"_known") for name, text in NO_LOCK.items()}
    uploads = {
        "ann_1": {"lab.zip": zipped(under("lab", NO_LOCK | JUNK | {"photo.png": b"\x89PNG private"}))},
        "bo_2": flat(renamed),
        "cy_3": {"lab.zip": zipped(STUB)},
        "di_4": {"lab.zip": zipped(STUB)},
    }
    files = {
        f"{who}_90{who[-1]}{n}_{name}": content
        for who, upload in uploads.items()
        for n, (name, content) in enumerate(upload.items())
    }
    write(tmp_path / "out/marks.csv", "student,item,points,comment,file,line\n1,style,,Name this.,rates.py,4\n")
    done = cli("batch", as_zip(tmp_path, files), "--out", "out", "--course", course, *LOCAL)
    assert done.returncode == 0, done
    rows = csv.DictReader((tmp_path / "out/grades.csv").read_text("utf-8-sig").splitlines())
    totals = [(row["total"], "untouched" in row["note"]) for row in rows]
    assert totals == [("7", False), ("7", False), ("0", True), ("0", True)]
    page = (tmp_path / "out/feedback/1.html").read_text()
    assert CACHE in page and "Name this." in page and "private" not in page
    assert (tmp_path / "out/index.html").read_text().count("wrong-no-lock") == 1

    returned = zipfile.ZipFile(tmp_path / "out/feedback-upload.zip")
    archive = zipfile.ZipFile(io.BytesIO(returned.read("feedback-for_1_9010_feedback.zip")))
    assert {name.removeprefix("feedback/basket/") for name in archive.namelist()} == NO_LOCK.keys()
    assert b"# here\n#> Mistake 1" in archive.read(f"feedback/basket/{CACHE}")
    attachment = list(flat(renamed)).index("cache.py")
    assert b"# here\n#> Mistake 1" in returned.read(f"feedback-for_2_902{attachment}_feedback.py")


def test_a_pull_request_that_changes_one_module_or_only_data(cli, course, tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    repo = Repository(tmp_path / "checkout")
    write_tree(repo.folder, under("lab/basket", BASKET.starter_files | RIGHT))
    repo.git("init")

    def after(change):
        base = repo.commit({})
        repo.commit(change)
        return json.loads(cli("ci", repo.folder, "--base", base, "--course", course, "--json", *LOCAL).stdout)

    assert after({"README.md": "Mine"})["status"] == "unchanged"
    assert after({"lab/basket/words.txt": "tea"})["score"] == 10
    (result,) = after({f"lab/basket/{CACHE}": NO_LOCK[CACHE].decode()})["results"]
    assert places(result) == [(f"lab/basket/{CACHE}", 9)]
