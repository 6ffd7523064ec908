import ast
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.batch.normal_form import normal_form
from tests.answers import ROOT, write
from tests.batch.stand_in import answer

CODE = """\
import threading as TH
from concurrent.futures import ThreadPoolExecutor

LIMIT = 4

class Box:
    def __init__(self, SIZE=1):
        self.GUARD = TH.Lock()
    def FILL(self, id):
        with self.GUARD as HELD:
            return f"{id!r:>3} of {LIMIT}"

def HELP(URL, *REST):
    FIRST, SECOND = URL, [EACH for EACH in REST if (LAST := EACH)]
    return sorted(SECOND, key=lambda ITEM: len(ITEM)), Box(SIZE=2).FILL(FIRST)

def fetch_all(urls):
    with ThreadPoolExecutor(max_workers=LIMIT) as POOL:
        for URL in urls:
            max_workers = POOL.submit(HELP, URL)
        return max_workers.result()
"""
OWN = ["TH", "LIMIT", "Box", "SIZE", "GUARD", "FILL", "id", "HELD", "HELP", "URL", "REST", "FIRST", "SECOND", "EACH"]
OWN += ["LAST", "ITEM", "POOL", "urls", "self"]


def form(text):
    return normal_form(text.encode())


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(st.permutations([f"név{n}" for n in range(len(OWN) - 2)] + ["input", "result_"]), st.sampled_from(["\t", "  "]))
def test_names_spacing_and_comments_make_no_difference(names, indent):
    renamed = re.sub(r"\w+", lambda word: dict(zip(OWN, names, strict=True)).get(word[0], word[0]), CODE)
    respaced = renamed.replace('"', "'").replace(", ", ",").replace("(", "(\n").replace("    ", indent)
    disguised = respaced.replace("\n", "  # it's (mine\r\n\r\n")
    assert form(f'\ufeff"""My own\nwork."""\n{disguised}') == form(CODE)


def test_a_name_may_change_in_one_function_alone():
    head, tail = CODE.split("def fetch_all")
    tail = tail.replace("URL", "u").replace("max_workers = ", "f = ").replace("max_workers.", "f.")
    assert form(f"{head}def fetch_all{tail}") == form(CODE)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ThreadPool", "ProcessPool"),
        ("TH.Lock", "TH.RLock"),
        ("= 4", "= 5"),
        ("sorted", "max"),
        (" of ", " in "),
        ("max_workers=", "initargs="),
        ("        return max", "            return max"),
        ("HELP, URL", "HELP, urls"),
        ("__init__", "__call__"),
    ],
)
def test_what_the_code_does_makes_a_difference(old, new):
    assert old in CODE and form(CODE.replace(old, new)) != form(CODE)


def test_no_two_different_solutions_of_the_course_are_the_same():
    programs = {}
    for path in ROOT.glob("solutions/*/*.py"):
        key = path.parent.name, *normal_form(path.read_bytes())
        programs.setdefault(key, set()).add(ast.dump(ast.parse(path.read_bytes())))
    assert len(programs) > 50 and max(map(len, programs.values())) == 1


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.sampled_from(['"""', "'", 'f"{', "\\", "\n", " ", "(", ")", "def ", "#", "=", "a", "\0", "global "]))
)
def test_any_text_has_a_form_that_a_comment_before_it_does_not_change(pieces):
    assert form("# mine\n" + "".join(pieces)) == form("".join(pieces))


def test_the_overview_lists_copies_with_their_share_and_no_score_moves(term):
    long = "import os\n" + answer("add", 7)
    write(term.course / "solutions/add/right-plain.py", answer("add", 10, "the solution"))
    files = {"ann": long, "bo": long + "# mine\n", "cy": answer("add"), "di": answer("add", 3), "ed": answer("add", 3)}
    files |= {"fay": answer("add", 0, "a"), "gil": answer("add", 0, "b")}  # the stub, with comments
    source = term.download({f"{who}/add.py": text for who, text in files.items()})
    term.run(source, groups=term.groups("Owls,di", "Owls,ed"))
    rows = term.run(course_folder=None)
    assert term.page("index.html").one("copies").texts("li") == [
        "add 2 statements , the same as the solution right-plain.py 1 of 4 (25%) cy",
        "add 3 statements 2 of 4 (50%) ann · bo",
    ]
    assert [rows[who] for who in ("ann", "bo", "cy")] == [("7", "graded"), ("7", "graded"), ("10", "graded")]
    assert not re.search(r"\bbo\b|same|solution", term.page("feedback/ann.html").one("main").text)


def test_a_gradescope_group_is_one_hand_in(term):
    metadata = "submission_1:\n  :submitters:\n  - :sid: a\n  - :sid: b\n"
    term.run(term.download({"submission_metadata.yml": metadata, "submission_1/add.py": answer("add")}))
    assert len(term.outcome.rows) == 2 and term.page("index.html").all("copies") == []
