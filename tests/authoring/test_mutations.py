import ast
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.authoring.mutants import mutants_of
from grader.submission.files import Submission
from tests.answers import ROOT

REFERENCES = sorted(ROOT.glob("solutions/*/right-*.py"))


def in_function(body):
    return "async def f():\n" + textwrap.indent(body, "    ") + "\n"


def mutants(source):
    return list(mutants_of(Submission("a.py", source if isinstance(source, bytes) else source.encode())))


def forms(body):
    return {ast.unparse(ast.parse(each.answer.source)) for each in mutants(in_function(body))}


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("with lock: self.n += 1", "self.n += 1"),
        ("with a, b:\n\tx.n += 1", "with b: x.n += 1"),
        (
            "with ThreadPoolExecutor() as pool:\n  go(pool)\nreturn out",
            "pool = ThreadPoolExecutor()\ngo(pool)\nreturn out",
        ),
        ("async with db.borrow() as c:\n  go(c)", "c = await db.borrow().__aenter__()\ngo(c)"),
        ("a.acquire(); go(); a.release()", "pass\ngo()\npass"),
        ("with a:\n  n = x.n\n  x.n = n + 1", "n = x.n\nwith a: x.n = n + 1"),
        ("with a:\n  n = x.n\n  x.n = n + 1", "with a: n = x.n\nx.n = n + 1"),
        ("with a:\n  n = x.n\n  x.n = n + 1", "with a: n = x.n\nwith a: x.n = n + 1"),
        ("x = 'é', await (a or b)", "x = 'é', a or b"),
        ("try:\n  go()\nfinally:\n  tidy()", "go()\ntidy()"),
        ("try:\n  go()\nexcept E:\n  log()\nfinally:\n  tidy()", "try: go()\nexcept E: log()\ntidy()"),
        ("for t in threads: t.join()", "for t in threads: pass"),
        ("c.notify_all()", "c.notify()"),
        ("while not items:\n  c.wait()", "if not items: c.wait()"),
        ("c.wait_for(lambda: a or b)", "if not (a or b): c.wait()"),
        ("await c.wait_for(ready)", "if not ready(): await c.wait()"),
        ("return 0 <= n < size", "return 0 <= n <= size"),
        ("return len(items) == size", "return len(items) == size + 1"),
        ("s = Semaphore(n or 1)", "s = Semaphore((n or 1) - 1)"),
        ("for _ in range(1, tries): go()", "for _ in range(1, tries + 1): go()"),
        ("q = Queue(maxsize=n)", "q = Queue(maxsize=0)"),
        ("self.value = 1\ndone.set()", "done.set()\nself.value = 1"),
        ("child.kill(); child.wait()", "child.wait(); child.kill()"),
    ],
)
def test_each_kind_of_mistake_is_made(right, wrong):
    assert ast.unparse(ast.parse(in_function(wrong))) in forms(right)


@pytest.mark.parametrize(
    "body",
    [
        "import a\nimport b",
        "self.a = set()\nself.b = 2",
        "with open(p) as file:\n  text = file.read()\nreturn text",
        "with ThreadPoolExecutor(100) as pool:\n  return list(pool.map(f, xs))",
        "left = end - time.monotonic()\nreturn left > 0",
        "return [xs[i] for i in range(len(xs))]",
        "if __name__ == '__main__':\n  t.join()",
    ],
)
def test_what_cannot_matter_is_left_alone(body):
    assert forms(body) == set()


def test_a_reference_is_read_as_python_reads_it():
    source = "# coding: latin-1\r\ndef f():\r\n\tprint('é'); t.join()\r\n".encode("latin-1")
    (mutant,) = mutants(source)
    assert ast.unparse(ast.parse(mutant.answer.source)) == "def f():\n    print('é')\n    pass"


def test_own_modules_are_changed_and_provided_ones_are_not():
    reference = Submission("a.py", b"import b, c\n", {"b.py": b"t.join()\n", "c.py": b"t.join()\n"})
    (mutant,) = mutants_of(reference, ["c.py"])
    assert mutant.name == "b.py: drop `t.join()`" and mutant.answer.files == reference.files | {"b.py": b"pass\n"}


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(REFERENCES), st.integers(1, 9))
def test_names_are_distinct_and_outlast_formatting_and_other_code(reference, lines):
    source = reference.read_text("utf-8")
    names = [each.name for each in mutants(source)]
    edited = "# a comment\n" * lines + ast.unparse(ast.parse(source)) + "\ndef unrelated():\n    return 1\n"
    assert len(set(names)) == len(names) and {each.name for each in mutants(edited)} == set(names)
