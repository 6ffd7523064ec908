import re

import pytest

from grader.authoring.verification import verify
from grader.course.course import Course
from tests.answers import edit, write

REFERENCE = "right-thread-pool.py"
MARK = f"- reference: {REFERENCE}\n  mutant: 'look_up_all: {{}}'\n  reason: {{}}\n"
SURVIVOR = "drop `pool.shutdown()`"


@pytest.fixture(autouse=True)
def reference(solutions):
    source = """\
from concurrent.futures import ThreadPoolExecutor
from service import look_up

def look_up_all(keys):
    pool = ThreadPoolExecutor(20)
    futures = [pool.submit(look_up, key) for key in keys]
    pool.shutdown()
    return [future.result() for future in futures if 2 <= len(keys)]
"""
    return write(solutions / REFERENCE, source)


@pytest.fixture
def problems(course, workers):
    def run():
        (proof,) = verify(Course(course), [], "local", workers, print, mutants=True)
        return [problem.text for problem in proof.problems]

    return run


def test_a_survivor_is_shown_until_its_entry_is_pasted_with_a_reason(cli, course, solutions, reference, sandbox):
    def run():
        return cli("verify", "--mutants", "--course", course, "--sandbox", sandbox)

    done = run()
    assert done.returncode == 1 and "1 of 2 mutants caught" in done.stdout
    assert "-    pool.shutdown()\n    +    pass\n" in done.stdout and "2 < len" not in done.stdout
    entry = re.search(r"^- reference.*?reason: ''$", done.stdout, re.MULTILINE | re.DOTALL)[0]
    write(solutions / "equivalent.yaml", entry.replace("''", "Each result is waited for."))
    edit(reference, "    pool = ", "    keys = list(keys)\n    pool = ")
    done = run()
    assert done.returncode == 0 and "1 marked as equivalent" in done.stdout


def test_a_mark_needs_a_reason_and_a_mutant_that_survives(solutions, problems):
    marks = [
        MARK.format(SURVIVOR, ""),
        MARK.format("drop `t.join()`", "Gone."),
        MARK.format("use `2 < len(keys)` for `2 <= len(keys)`", "Untrue."),
        MARK.format(SURVIVOR, "Misspelt.").replace("thread", "thraed"),
    ]
    write(solutions / "equivalent.yaml", "".join(marks))
    expected = ["has no `reason`", "any more", f"Did you mean {REFERENCE}", "but fails error"]
    assert all(words in text for words, text in zip(expected, problems(), strict=True))


def test_a_file_of_marks_that_cannot_be_read_is_named(solutions, problems):
    write(solutions / "equivalent.yaml", MARK.format(SURVIVOR, "`result` waits: always"))
    (text,) = problems()
    assert "equivalent.yaml" in text and "in quotes" in text


def test_a_mutant_that_breaks_the_suite_is_not_counted_as_caught(exercise, reference, problems):
    edit(reference, "2 <= len(keys)", "len(keys) <= 3")
    edit(exercise / "test_hidden.py", "lookups.results\n\n", "lookups.results or run.result[0] is None\n\n")
    assert any("len(keys) < 3" in text and "breaks the suite" in text and "IndexError" in text for text in problems())
