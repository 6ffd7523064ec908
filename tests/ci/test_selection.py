"""Which exercises a pull request changes, and which file answers each."""

import json
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grader.ci.answers import FoundAnswer, work_in
from grader.ci.checkout import select
from grader.ci.tree import tree_on_disk
from grader.course.course import Course
from grader.errors import UsageError
from grader.intake import read_one_student, wanted_for
from grader.storage import read_tree, write_tree
from tests.ci.samples import BROKEN, CRUNCHER, INDEXER, STUBS, Repository, write_files

WORKSPACE = {"ex2/indexer.py": STUBS["ex2"], "ex3/cruncher.py": STUBS["ex3"]}
WITH_HELPER = {"cruncher.py": "from pool.fast import crunch_all\n", "pool/fast.py": CRUNCHER}


def chosen(folder, base="main", named=(), course=None):
    """By exercise, the answer's path or why there is none."""
    answers = {work.exercise.id: work.answer() for work in select(folder, course, base, named).work}
    return {id: answer.path if isinstance(answer, FoundAnswer) else answer.reason for id, answer in answers.items()}


@pytest.mark.parametrize("path", ["cruncher.py", "ex3/cruncher.py", "work/ex3/cruncher.py", "a b/é\n/c/Cruncher.py"])
def test_an_answer_may_lie_at_any_depth(repo, path):
    repo.pull_request(WORKSPACE, {path: CRUNCHER})
    assert chosen(repo.folder) == {"ex3": path}


@pytest.mark.parametrize(
    "change",
    [
        {"README.md": "Hello"},
        {"ex1/fetcher.py": STUBS["ex1"], "ex1/slow_web.py": "provided"},
        {"ex3/cruncher.py": CRUNCHER.replace("\n", "\r\n")},
        {".venv/cruncher.py": BROKEN, "venv/lib/site-packages/indexer.py": BROKEN},
        {"exercises/ex3/test_hidden.py": "", "ex3/exercise.yaml": ""},
    ],
)
def test_changes_that_are_no_answer_select_nothing(repo, change):
    repo.pull_request(WORKSPACE | {"ex3/cruncher.py": CRUNCHER}, change)
    assert chosen(repo.folder) == {}


@pytest.mark.parametrize(
    ("base", "change", "expected"),
    [
        ({"ex3/cruncher.py": CRUNCHER}, {"ex3/cruncher.py": None}, "There is no cruncher.py"),
        ({"cruncher.py": STUBS["ex3"]}, {"cruncher.py": None, "mine.py": CRUNCHER}, "mine.py"),
        ({}, {"ex3/solution.py": "def crunch(): pass"}, "Commit your answer as ex3/cruncher.py"),
        ({"cruncher.py": BROKEN}, {"cruncher.py": None, "moved/cruncher.py": BROKEN}, "moved/cruncher.py"),
        ({"cruncher.py": CRUNCHER}, {"cruncher.py": STUBS["ex3"]}, "cruncher.py"),
        (WITH_HELPER, {"pool/fast.py": BROKEN}, "cruncher.py"),
        (WITH_HELPER, {"pool/fast.py": None}, "cruncher.py"),
        ({"a/cruncher.py": CRUNCHER}, {"b/cruncher.py": BROKEN}, "the answer: a/cruncher.py, b/cruncher.py"),
        ({"exercises/ex3/cruncher.py": STUBS["ex3"]}, {"exercises/ex3/cruncher.py": CRUNCHER}, "course's own stub"),
        (WITH_HELPER, {"pool/fast.py": "#" * 2_000_001}, "exceed 2 MB"),
    ],
)
def test_no_change_to_an_answer_passes_in_silence(repo, base, change, expected):
    repo.pull_request(base, change)
    assert expected in chosen(repo.folder)["ex3"]


def test_a_helper_with_another_exercises_file_name_does_not_answer_it(repo):
    repo.pull_request(WORKSPACE, {"ex3/cruncher.py": "from indexer import *\n", "ex3/indexer.py": CRUNCHER})
    assert chosen(repo.folder) == {"ex3": "ex3/cruncher.py"}
    repo.commit({"ex2/indexer.py": INDEXER})
    assert chosen(repo.folder) == {"ex2": "ex2/indexer.py", "ex3": "ex3/cruncher.py"}


def test_in_a_copy_of_the_courses_repository_the_graders_own_files_answer_nothing(repo):
    clone = {"exercises/ex3/cruncher.py": STUBS["ex3"], "grader/ci/indexer.py": BROKEN, "tests/cruncher.py": BROKEN}
    repo.pull_request(clone, {"work/ex3/cruncher.py": CRUNCHER})
    assert chosen(repo.folder) == chosen(repo.folder, base=None) == {"ex3": "work/ex3/cruncher.py"}


def test_an_edited_course_stub_does_not_displace_the_students_copy(repo):
    repo.pull_request({}, {"exercises/ex3/cruncher.py": BROKEN, "work/ex3/cruncher.py": CRUNCHER})
    answer = select(repo.folder, None, "main", ()).work[0].answer()
    assert answer.path == "work/ex3/cruncher.py"
    assert "exercises/ex3/cruncher.py" in answer.notes[0]


@pytest.mark.parametrize("link", ["cruncher.py", "ex3", "work"])
def test_links_are_not_followed(repo, tmp_path, link):
    write_files(tmp_path, {"outside/cruncher.py": CRUNCHER, "outside/ex3/cruncher.py": CRUNCHER})
    repo.pull_request({}, {})
    (repo.folder / link).symlink_to(tmp_path / "outside" / ("cruncher.py" if link.endswith(".py") else ""))
    repo.commit({})
    assert f"Links are never followed: {link}." in chosen(repo.folder)["ex3"]
    assert chosen(repo.folder, base="HEAD") == {}


def test_a_linked_helper_is_left_out(repo, tmp_path):
    write_files(tmp_path, {"secret.py": "TOKEN = 1", "checkout/cruncher.py": "import secret"})
    (repo.folder / "secret.py").symlink_to(tmp_path / "secret.py")
    assert select(repo.folder, None, None, ()).work[0].answer().submission.helpers == {}


def test_a_path_that_the_checkout_links_elsewhere_is_refused(repo, tmp_path):
    (repo.folder / "lab").symlink_to(tmp_path)
    with pytest.raises(UsageError, match="lab is a link"):
        chosen(repo.folder / "lab")


def test_what_main_gained_since_the_branch_began_is_not_graded(repo):
    repo.pull_request(WORKSPACE, {"ex3/cruncher.py": CRUNCHER})
    repo.git("switch", "main")
    repo.commit({"ex2/indexer.py": INDEXER})
    repo.git("switch", "answer")
    assert list(chosen(repo.folder)) == ["ex3"]


def test_a_subfolder_is_graded_alone_with_paths_from_the_root(repo):
    repo.pull_request({"other/indexer.py": INDEXER}, {"lab/cruncher.py": CRUNCHER, "other/cruncher.py": BROKEN})
    assert chosen(repo.folder / "lab") == {"ex3": "lab/cruncher.py"}


def test_without_a_base_all_that_differs_from_its_stub_is_graded_and_git_is_not_needed(tmp_path):
    write_files(tmp_path, WORKSPACE | {"ex2/indexer.py": INDEXER})
    assert chosen(tmp_path, base=None) == {"ex2": "ex2/indexer.py"}
    assert chosen(tmp_path, base=None, named=["ex3"]) == {"ex3": "ex3/cruncher.py"}
    with pytest.raises(UsageError, match="not in a git repository"):
        chosen(tmp_path)


@pytest.fixture
def twin_course(repo):
    """Two exercises that ask for one file name."""
    ex3 = Course().exercise("ex3")
    for id in ("one", "two"):
        write_tree(repo.folder / "course" / "exercises" / id, ex3.files)
    return repo.folder / "course"


def test_a_course_that_the_pull_request_could_rewrite_is_refused(repo, twin_course):
    repo.pull_request({}, {})
    with pytest.raises(UsageError, match="part of the checkout"):
        chosen(repo.folder, course=twin_course)


def test_a_separate_course_checkout_holds_no_answer_and_folders_tell_namesakes_apart(repo, twin_course):
    Repository(twin_course).git("init")
    Repository(twin_course).commit({"solutions/cruncher.py": CRUNCHER})
    repo.pull_request({}, {"two/cruncher.py": BROKEN})
    assert chosen(repo.folder, course=twin_course) == {"two": "two/cruncher.py"}


def test_a_shallow_clone_says_what_to_fetch_and_that_fixes_it(repo, tmp_path):
    base = repo.pull_request(WORKSPACE, {"ex3/cruncher.py": CRUNCHER})
    repo.git("clone", "--depth=1", repo.folder.as_uri(), tmp_path / "shallow")
    with pytest.raises(UsageError, match="fetch-depth: 0") as refusal:
        chosen(tmp_path / "shallow", base)
    Repository(tmp_path / "shallow").git(*str(refusal.value).split("`")[-2].replace("'", "").split()[1:])
    assert list(chosen(tmp_path / "shallow", "origin/main")) == ["ex3"]


@pytest.mark.parametrize("base", ["mian", "--all", "--output=written", "-h"])
def test_a_base_is_only_ever_a_commit(repo, base):
    repo.pull_request({}, {})
    with pytest.raises(UsageError, match="is not a commit"):
        chosen(repo.folder, base)


@pytest.fixture
def tripwire(tmp_path):
    """A program that leaves `ran` beside itself."""
    program = tmp_path / "hooks" / "tripwire"
    write_files(program.parent, {program.name: f"#!/bin/sh\ntouch {program.parent}/ran\n"})
    program.chmod(0o755)
    return program


def test_git_runs_nothing_that_the_repository_names(repo, tripwire):
    repo.pull_request(WORKSPACE, {"ex3/cruncher.py": CRUNCHER, ".gitattributes": "* filter=x diff=x\n"})
    settings = "core.fsmonitor core.pager diff.external diff.x.textconv diff.x.command filter.x.clean filter.x.smudge"
    for setting in [*settings.split(), "pager.ls-tree"]:
        repo.git("config", setting, tripwire)
    repo.git("config", "core.hooksPath", tripwire.parent)
    for hook in ("post-index-change", "reference-transaction"):
        tripwire.with_name(hook).symlink_to(tripwire)
    assert list(chosen(repo.folder)) == ["ex3"]
    assert not tripwire.with_name("ran").exists()
    repo.git("diff", "main")
    assert tripwire.with_name("ran").exists()


def test_a_partial_clone_is_not_completed(repo, tmp_path, tripwire):
    repo.pull_request({"cruncher.py": BROKEN}, {"cruncher.py": CRUNCHER})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--filter=blob:none", repo.folder.as_uri(), tmp_path / "partial")
    Repository(tmp_path / "partial").git("config", "remote.origin.uploadpack", tripwire)
    with pytest.raises(UsageError, match="Clone without --filter"):
        chosen(tmp_path / "partial", "origin/main")
    assert not tripwire.with_name("ran").exists()


def test_a_committed_bare_repository_is_not_taken_for_the_real_one(repo, tmp_path):
    repo.pull_request({}, {"lab/cruncher.py": BROKEN})
    repo.git("clone", "--bare", repo.folder, tmp_path / "bare")
    Repository(tmp_path / "bare").git("branch", "--force", "main", "answer")
    write_tree(repo.folder / "lab", read_tree(tmp_path / "bare"))
    assert list(chosen(repo.folder / "lab")) == ["ex3"]


@pytest.fixture
def moved_on(repo):
    """The commits of a pull request that changes ex3, while main has gained an answer to ex2."""
    old = repo.pull_request(WORKSPACE, {"ex3/cruncher.py": CRUNCHER})
    head = repo.commit({"README.md": "Hello"})
    repo.git("switch", "main")
    new = repo.commit({"ex2/indexer.py": INDEXER})
    repo.git("update-ref", "refs/remotes/origin/main", new)
    return old, new, head


def merge(repo, first, second):
    repo.git("switch", "--detach", first)
    repo.git("merge", "--no-edit", second)
    return repo.git("rev-parse", "HEAD").strip()


@pytest.mark.parametrize("checkout", ["test merge", "test merge of a later push", "head", "student's merge"])
@pytest.mark.parametrize("merged_since", [False, True])
def test_on_github_only_the_pull_requests_own_changes_are_graded(repo, moved_on, monkeypatch, checkout, merged_since):
    old, new, head = moved_on
    if checkout == "student's merge":
        head = merge(repo, head, new)
    commit = merge(repo, new, head) if checkout.startswith("test merge") else head
    repo.git("switch", "--detach", commit)
    if merged_since:
        repo.git("update-ref", "refs/remotes/origin/main", commit)
    base = new if merged_since and checkout == "student's merge" else old
    event = {"pull_request": {"base": {"sha": base}, "head": {"sha": old if "later" in checkout else head}}}
    write_files(repo.folder.parent, {"event.json": json.dumps(event)})
    variables = {"BASE_REF": "main", "EVENT_PATH": repo.folder.parent / "event.json", "REF": "refs/pull/1/merge"}
    for name, value in (variables | {"SHA": commit}).items():
        monkeypatch.setenv(f"GITHUB_{name}", str(value))
    assert list(chosen(repo.folder, base=None)) == ["ex3"]


@pytest.mark.parametrize("service", ["github without an event", "gitlab", "gitlab's merged result"])
def test_the_service_gives_the_base(repo, moved_on, monkeypatch, service):
    old, new, head = moved_on
    repo.git("switch", "answer") if service == "gitlab" else merge(repo, new, head)
    if service.startswith("gitlab"):
        monkeypatch.setenv("CI_MERGE_REQUEST_DIFF_BASE_SHA", old)
        monkeypatch.setenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "" if service == "gitlab" else new)
    else:
        monkeypatch.setenv("GITHUB_BASE_REF", "main")
    assert select(repo.folder, None, None, ()).merge_base == (old if service == "gitlab" else new)


COURSE = Course().exercises()
places = st.sampled_from(["", "ex3/", "ex2/", "old/"])
names = st.sampled_from(["cruncher.py", "cruncher (1).py", "pool.py", "indexer.py"])
texts = st.sampled_from([STUBS["ex3"], CRUNCHER, BROKEN, INDEXER, "from pool import *\n"])


@settings(derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.dictionaries(st.tuples(places, names).map("".join), texts, min_size=1, max_size=4))
def test_a_checkout_gives_the_answer_that_a_batch_takes_from_it(tmp_path, files):
    shutil.rmtree(tmp_path / "student", ignore_errors=True)
    write_files(tmp_path / "student", files)
    in_batch = read_one_student(tmp_path / "student", "s", wanted_for(COURSE)).answers.get("ex3")
    in_ci = work_in(tree_on_disk(tmp_path / "student", "", with_data=False), COURSE)["ex3"].answer()
    assert (in_ci.submission if isinstance(in_ci, FoundAnswer) else None) == (in_batch and in_batch.submission)


@pytest.mark.parametrize("base", ["main", None])
@pytest.mark.parametrize("folder", ["alerts", "work/alerts"])
def test_work_on_an_exercise_of_another_course_is_never_a_pass(repo, base, folder):
    repo.pull_request({f"{folder}/lesson.md": "", f"{folder}/pkg/task.py": ""}, {f"{folder}/pkg/task.py": "wrong = 1"})
    with pytest.raises(UsageError, match=f"^{folder} is an exercise that this course does not have"):
        chosen(repo.folder, base)


@pytest.mark.parametrize("base", ["main", None])
def test_an_untouched_exercise_of_another_course_and_a_renamed_folder_do_no_harm(repo, base):
    repo.pull_request(
        {"alerts/lesson.md": "", "alerts/task.py": "x = 1", "mine/lesson.md": ""}, {"mine/cruncher.py": CRUNCHER}
    )
    assert chosen(repo.folder, base) == {"ex3": "mine/cruncher.py"}
