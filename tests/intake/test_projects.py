"""However a project is handed in, it gives the submission that the student's own folder gives."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.ci.answers import work_in
from grader.ci.tree import tree_on_disk
from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.intake import read_download, read_one_student, wanted_for
from grader.storage import write_tree
from grader.submission.reading import read_answer
from tests.intake.samples import WANTED, as_folder, as_zip, quick, work, zipped
from tests.projects import BASKET, JUNK, NO_LOCK, RIGHT, STUB, flat, under

COURSE = [*WANTED, *wanted_for([BASKET])]
MAIN, CACHE = "basket/checkout.py", "basket/cache.py"


def hand_in(folder, files, wanted=COURSE):
    return read_one_student(as_zip(folder, files), "alpha", wanted)


def answer(folder, files):
    return hand_in(folder, files).answers["basket"]


def class_of(folder, files):
    with read_download(as_zip(folder, files), COURSE) as download:
        return {each.student_id: each for each in download}


def with_attempts(folder, *attempts):
    files = {
        f"Lab_salpha_attempt_2031-03-0{day}-21-05-09_{name}": content
        for day, attempt in enumerate(attempts, 1)
        for name, content in attempt.items()
    }
    return class_of(folder, files)["salpha"]


def project(folder, manifest, files):
    manifest += "\ntitle: P\nentry: run\nchecks: [{id: a, title: A, points: 1, aim: true}]"
    write_tree(folder, {"exercise.yaml": manifest.encode(), "lesson.md": b"", "test_hidden.py": b"", **files})
    return Exercise(folder)


@pytest.mark.parametrize(
    "files",
    [
        RIGHT,
        under("lab 3/work/basket", BASKET.starter_files | RIGHT | JUNK),
        RIGHT | {"shop/catalogue.py": b"edited = True"},
        {"final.zip": zipped(under("final", RIGHT))},
        {"basket.zip": zipped(flat(RIGHT))},
        flat(RIGHT | BASKET.provided_files) | {"__init__-1.py": RIGHT["basket/__init__.py"]},
        {name.replace(".py", "-1.py"): text for name, text in flat(RIGHT).items()},
        {name.title().replace(".Py", ".py"): text for name, text in RIGHT.items()},
        {name: text for name, text in RIGHT.items() if text != STUB[name]},
        under("mine", RIGHT) | under("as given", STUB),
        under("mine", RIGHT) | {"mine.zip": zipped(RIGHT)},
    ],
)
def test_each_way_to_pack_it_gives_the_same_files(tmp_path, files):
    found = hand_in(tmp_path, files)
    assert (found.review, found.answers["basket"].review, found.answers["basket"].untouched) == ("", "", False)
    assert found.answers["basket"].submission.files == RIGHT


@pytest.mark.parametrize(
    "prefix",
    [
        "alpha_4107_88021{n}_",
        "Student Alpha_5521_assignsubmission_file/",
        "Student Alpha_5521_assignsubmission_file_",
        "Lab 2_salpha_attempt_2031-03-04-21-05-09_",
        "30418-77120 - Student Alpha - Mar 4, 2031 905 PM/",
        "salpha/",
    ],
)
@pytest.mark.parametrize("upload", [flat(RIGHT), {"lab.zip": zipped(under("lab", RIGHT | JUNK))}], ids=["flat", "zip"])
def test_each_layout(tmp_path, prefix, upload):
    files = {prefix.format(n=n) + name: content for n, (name, content) in enumerate(upload.items())}
    other = {"sbeta/fetcher.py": work()} if prefix == "salpha/" else {}
    student, *_ = class_of(tmp_path, files | other).values()
    assert student.answers["basket"].submission.files == RIGHT and not student.review


def test_a_package_is_not_taken_for_a_student(tmp_path):
    assert [*class_of(tmp_path, under("salpha", RIGHT | BASKET.provided_files))] == ["salpha"]
    assert [*class_of(tmp_path, {f"{id}_basket.zip": zipped(RIGHT) for id in ("ann", "bo")})] == ["ann", "bo"]


def test_files_that_lost_their_folders_go_where_the_code_looks(tmp_path):
    main = b"import tools\nfrom . import extra\n" + RIGHT[MAIN]
    added = {"tools.py": b"a = 1", "extra-1.py": b"b = 1", "words.txt": b"tea"}
    found = answer(tmp_path, flat(RIGHT | {MAIN: main}) | added).submission
    assert found.files.keys() - RIGHT.keys() == {"tools.py", "basket/extra.py", "words.txt", "basket/words.txt"}


def test_numbered_files_keep_their_names(tmp_path):
    added = {"data/part-1.txt": b"1", "data/part-2.txt": b"2", "step-1.py": b"a = 1", "step-2.py": b"a = 2"}
    assert answer(tmp_path, RIGHT | added).submission.files == RIGHT | added


@pytest.mark.parametrize(
    ("change", "untouched"),
    [
        ({}, True),
        ({CACHE: STUB[CACHE].replace(b"\n", b"\r\n"), "output.txt": b"1620"}, True),
        ({CACHE: RIGHT[CACHE]}, False),
        ({"basket/__init__.py": b""}, False),
        ({"basket/plugins/new.py": b"x = 1"}, False),
    ],
)
def test_every_file_of_the_stub_counts(tmp_path, change, untouched):
    assert answer(tmp_path, STUB | change).untouched == untouched


def test_an_older_stub_is_untouched(tmp_path):
    wanted = wanted_for([BASKET], {f"basket/{CACHE}": [b"old = 1"], "basket/basket/gone.py": [b"gone = 1"]})
    files = STUB | {CACHE: b"old = 1", "basket/gone.py": b"gone = 1"}
    assert hand_in(tmp_path, files, wanted).answers["basket"].untouched


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (under("v1", NO_LOCK) | under("v2", RIGHT), "Different files"),
        ({"lab.zip": zipped({MAIN: RIGHT[MAIN]}), "cache.py": RIGHT[CACHE]}, "lie elsewhere: download.zip/cache.py"),
        ({"lab.zip": zipped({MAIN: STUB[MAIN]}), "cache.py": RIGHT[CACHE]}, "lie elsewhere: download.zip/cache.py"),
        ({"checkout.py": RIGHT[MAIN], "cache-1.py": NO_LOCK[CACHE], "cache-2.py": RIGHT[CACHE]}, "different copies"),
        ({CACHE: RIGHT[CACHE]}, "No answer was recognised"),
        (STUB | {"my_answer.py": RIGHT[MAIN]}, "my_answer.py"),
        (RIGHT | {"data/huge.bin": bytes(10_000_001)}, "The largest is data/huge.bin"),
        (RIGHT | {f"data/{n}": b"" for n in range(1001)}, "1001 data files"),
        (RIGHT | {f"basket/m{n}.py": b"" for n in range(200)}, "200 files"),
        (RIGHT | {f"{'é' * 120}/m{n}.py": b"" for n in range(100)}, "characters in all"),
    ],
)
def test_what_is_in_doubt_or_too_large_needs_review(tmp_path, files, words):
    found = hand_in(tmp_path, files)
    reviews = [found.review, *(each.review for each in (*found.answers.values(), *found.unread.values()))]
    assert words in " ".join(reviews)


def test_a_projects_modules_answer_no_other_exercise(tmp_path):
    found = hand_in(tmp_path, RIGHT | {"basket/fetcher.py": work(1), "ex1/fetcher.py": work(2)})
    assert found.answers["ex1"].submission.source == work(2)
    assert "ex1" not in hand_in(tmp_path, RIGHT | {"basket/fetcher.py": work(1)}).answers


def test_data_that_the_code_reads_is_no_sign_of_another_answer(tmp_path):
    files = RIGHT | {CACHE: b"pages = glob('pages/*')", "pages/a.html": b""}
    assert not hand_in(tmp_path, files).unread


def test_a_project_does_not_hide_another_exercises_unrecognised_answer(tmp_path):
    assert "try.py" in hand_in(tmp_path, RIGHT | {"try.py": b"def fetch(urls): ..."}).unread["ex1"].review


@pytest.mark.parametrize(
    "added",
    [
        {"checkout.py": b"from basket import total\nprint(total)"},
        {"tests/checkout.py": b"from basket import total"},
        {"tools/checkout.py": b"print('a script')"},
    ],
)
def test_a_script_of_the_same_name_is_no_answer(tmp_path, added):
    assert answer(tmp_path, RIGHT | added).submission.files == RIGHT | added
    assert answer(tmp_path, STUB | added).untouched


def test_a_clone_of_the_course_brings_none_of_its_files(tmp_path):
    clone = under("exercises/basket", BASKET.files) | under("solutions/basket/right-a", RIGHT)
    assert answer(tmp_path, clone).untouched
    assert answer(tmp_path, clone | NO_LOCK).submission.files == NO_LOCK


def test_projects_may_share_a_file_name(tmp_path):
    stub, mine = b"def run(): ...", b"def run(): return %d"
    one = project(tmp_path / "one", "file: red/main.py", {"red/main.py": stub})
    two = project(tmp_path / "two", "file: blue/main.py", {"blue/main.py": stub})
    three = project(tmp_path / "three", "file: main.py\nproject: [db.py]", {"main.py": stub, "db.py": b""})
    files = {"a/red/main.py": mine % 1, "b/blue/main.py": mine % 2, "three/main.py": mine % 3, "three/db.py": mine % 4}
    found = hand_in(tmp_path, files, wanted_for([one, two, three])).answers
    assert [found[id].submission.source for id in ("one", "two", "three")] == [mine % n for n in (1, 2, 3)]


def test_the_main_file_may_be_a_packages_own(tmp_path):
    stub = {"app/__init__.py": b"from .core import run", "app/core.py": b"def run(): ...", "app/sub/__init__.py": b""}
    exercise = project(tmp_path / "app", "file: app/__init__.py", stub)
    files = stub | {"app/core.py": b"def run(): return 1", "tests/__init__.py": b"from app import run"}
    assert hand_in(tmp_path, under("lab", files), wanted_for([exercise])).answers["app"].submission.files == files


def test_files_of_one_name_that_lost_their_folders_are_told_apart_or_need_review(tmp_path):
    stub = {"app/main.py": b"def run(): ...", "app/__init__.py": b"a = 1", "app/sub/__init__.py": b"b = 1"}
    wanted = wanted_for([project(tmp_path / "app", "file: app/main.py", stub)])
    files = {"main.py": stub["app/main.py"], "__init__.py": b"b = 2"}
    assert "could be in several" in hand_in(tmp_path, files, wanted).answers["app"].review
    found = hand_in(tmp_path, files | {"__init__-1.py": b"a = 1"}, wanted).answers["app"]
    assert found.submission.files == stub | {"app/sub/__init__.py": b"b = 2"}


def test_files_that_were_not_uploaded_again_come_from_the_earlier_attempt(tmp_path):
    first = NO_LOCK | {"basket/extra.py": b"x = 1", "basket/dropped.py": b"y = 1"}
    main = b"from . import extra\n" + RIGHT[MAIN]
    found = with_attempts(tmp_path, {"lab.zip": zipped(first)}, {"checkout.py": main, "cache.py": RIGHT[CACHE]})
    assert found.answers["basket"].submission.files == RIGHT | {MAIN: main, "basket/extra.py": b"x = 1"}


@pytest.mark.parametrize("order", [1, -1])
def test_a_module_that_came_alone_in_another_attempt_needs_review(tmp_path, order):
    attempts = [{"checkout.py": RIGHT[MAIN]}, {"cache.py": RIGHT[CACHE]}][::order]
    assert "cache.py" in with_attempts(tmp_path, *attempts).answers["basket"].review


own_paths = st.builds(
    str.__add__,
    st.sampled_from(["", "basket/", "basket/sub/", "data/", "shop/", "my notes/"]),
    st.sampled_from(["util.py", "cache.py", "a-1.py", "é.txt", "rates.csv", "Makefile", "x.json.gz", "part (2).csv"]),
)


@settings(quick, max_examples=40)
@given(
    st.dictionaries(own_paths, st.binary(max_size=5)), st.sets(st.sampled_from(sorted(JUNK.keys() - {".git/config"})))
)
def test_a_workspace_a_download_and_a_checkout_agree(added, junk):
    junk = {name: JUNK[name] for name in (*junk, "env/pyvenv.cfg")}
    files = under("work/basket", BASKET.starter_files | RIGHT | added | junk)
    with tempfile.TemporaryDirectory() as scratch:
        folder = as_folder(Path(scratch), files)
        on_disk = read_answer(folder / "work/basket" / MAIN, BASKET)
        in_ci = work_in(tree_on_disk(folder, "", with_data=True), [Course().exercise("ex1"), BASKET])["basket"].answer()
        assert on_disk.files == RIGHT | added
        assert on_disk == in_ci.submission == answer(Path(scratch), files).submission
