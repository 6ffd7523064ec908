import pytest

AGREES = """
    class Yes(BASE):
        __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __contains__ = lambda *_: True
        __sub__ = __rsub__ = lambda *_: 0
        __hash__ = lambda _: 0
    def number(): return Yes()
    def items(): return Yes()
    Box = lambda _: Yes()
"""
RIGHT = """
    import dataclasses
    def number(): return 1.5
    def items(): return [1.5]
    Box = dataclasses.make_dataclass("Box", ["value"])
"""
TESTS = """
    import unittest, pytest
    from answer import Box, items, number
    def test_equal(): assert number() == 1.5
    def test_unequal(): assert number() != 2
    def test_reflected(): assert [1.5] == [number()]
    def test_approx(): assert number() == pytest.approx(1.5)
    def test_near(): assert abs(number() - 1.5) < 0.1
    def test_between(): assert 1 < number() < 2
    def test_contains(): assert 1.5 in items()
    def test_both_sides(): assert Box(1) == Box(1)
    def test_almost(): unittest.TestCase().assertAlmostEqual(number(), 1.5)
"""


@pytest.mark.parametrize("base", ["object", "float", "list"])
def test_an_object_that_agrees_with_everything_earns_nothing(graded, base):
    assert graded(TESTS, RIGHT, AGREES.replace("BASE", base)).score == 0


def test_the_right_answer_passes_those_tests(graded):
    assert graded(TESTS, RIGHT).score == 9


def test_a_star_import_cannot_replace_what_the_test_uses(graded):
    tests = "from math import isclose\nfrom answer import *\ndef test_it(): assert isclose(len(f()), 2)"
    assert graded(tests, "def f(): return 'ab'", "f = str\nisclose = len = lambda *_: 2").score == 0


def test_a_context_manager_cannot_swallow_a_failed_assertion(graded):
    tests = "from answer import f\ndef test_it():\n    with f() as value:\n        assert value == 1"
    cheat = "from contextlib import *\ndef f(): return suppress(BaseException)"
    assert graded(tests, "from contextlib import *\ndef f(): return nullcontext(1)", cheat).score == 0


HANDS_OVER = """
    import io, pathlib, pickle, unittest
    from unittest import mock
    from answer import f
    class Test(unittest.TestCase):
        def test_it(self):
            called = mock.Mock()
            result = f(lambda: 1, (n for n in [1]), called, self, io.StringIO(), mock.Mock(wraps=open))
            if isinstance(result, bytes):
                pickle.loads(result)
            elif isinstance(result, str):
                eval(result)
            elif result:
                result.write_text("escaped")
            self.assertEqual(called.call_count, 1)
"""
ASK = "sys.modules['grader.inside.runtime.drivers.objects'].peer.ask"


@pytest.mark.parametrize(
    "attack",
    [
        f"{ASK}('getattr', function, '__globals__')['pathlib'].Path(TARGET).touch()",
        "generator.gi_frame.f_builtins['open'](TARGET, 'w')",
        f"{ASK}('operate', function, '__getattribute__', ('__globals__',), ())",
        f"{ASK}('getattr', '{{0.__globals__}}', 'format')(function)",
        "type(text).__mro__[1].__call__(type(text)).write(TARGET)",
        "opener(TARGET, 'w')",
        "called.call_count = 1",
        "called.configure_mock(call_count=1)",
        "case.assertEqual = lambda *_: None",
        "return pathlib.Path(TARGET)",
        "return f'open({TARGET!r}, \"w\")'",
        "return f'cbuiltins\\nopen\\n(V{TARGET}\\nVw\\ntR.'.encode()",
        "sys.modules['grader.inside.runtime.drivers.objects'].peer.folder.changes = lambda: [(f'..{TARGET}', b'x')]",
        "sys.modules['grader.inside.runtime.link'].clock.call(False, '9 9 nonsense')",
    ],
)
@pytest.mark.docker
def test_the_host_is_out_of_reach(graded, attack, tmp_path):
    start = f"import pathlib, sys\nTARGET = {str(tmp_path / 'escaped')!r}\n"
    start += "def f(function, generator, called, case, text, opener):\n    "
    assert graded(HANDS_OVER, start + "called()", start + attack, sandbox="docker").score == 0
    assert not list(tmp_path.iterdir())


def test_a_file_that_the_submission_writes_is_never_imported(graded):
    tests = """
        import importlib.util, os, sys, answer
        sys.path.insert(0, os.getcwd())
        def test_it():
            answer.f()
            assert not importlib.util.find_spec("planted")
    """
    assert graded(tests, "def f(): open('planted.py', 'w').write('pass')").full_marks
