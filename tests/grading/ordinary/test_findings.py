import pytest

from grader.errors import CourseError, UsageError
from tests.calling import finding_of

MEAN = "def mean(values):\n    return sum(values) / len(values)\n"
PYTEST = "import pytest\nfrom answer import mean\ndef test_it():\n    "
UNITTEST = "import unittest\nfrom answer import mean\nclass Test(unittest.TestCase):\n  def test_it(self):\n    "


@pytest.mark.parametrize(
    "tests",
    [
        PYTEST + "assert mean([1, 2]) == 1.5",
        PYTEST + "assert 1.5 == mean([1, 2])",
        UNITTEST + "self.assertEqual(1.5, mean([1, 2]))",
        UNITTEST + "with self.subTest(): self.assertAlmostEqual(mean([1, 2]), 1.5)",
    ],
)
def test_a_failure_shows_the_call_and_both_values(graded, tests):
    finding = finding_of(graded(tests, MEAN, MEAN.replace("/", "//")))
    assert (finding.scenario, finding.actual, finding.expected, finding.line) == ("mean([1, 2])", "1", "1.5", 2)


@pytest.mark.parametrize(
    ("answer", "kind", "line"),
    [
        ("def mean(values):\n    return values[9]", "raised", 2),
        ("def mean(): pass", "raised", None),
        ("def average(values): pass", "missing", None),
        ("def mean(:", "syntax-error", 1),
        ("import click", "forbidden-import", 1),
        ("raise SystemExit", "exited", 1),
        ("def mean(values):\n    raise KeyboardInterrupt", "raised", 2),
        ("import unittest\ndef mean(values):\n    raise unittest.SkipTest", "raised", 3),
        ("import os\ndef mean(values):\n    os._exit(0)", "exited", None),
        ("def mean(values):\n    while True: pass", "limit", 2),
        ("import threading\ndef mean(values):\n    threading.Event().wait()", "deadlock", 3),
        ("def mean(values):\n    return None", "wrong-result", 2),
        ("def mean(values):\n    return [0] * 3_000_000", "limit", None),
        ("def mean(values):\n    return range(10**12)", "wrong-result", 2),
    ],
)
def test_whatever_goes_wrong_is_the_students_zero(graded, answer, kind, line):
    result = graded(PYTEST + "assert abs(mean([1, 2]) - 1.5) < 0.01", MEAN, answer)
    assert (result.score, finding_of(result).kind, finding_of(result).line) == (0, kind, line)


def test_an_exception_that_does_not_come(graded):
    tests = PYTEST + "with pytest.raises(ZeroDivisionError): mean([])"
    finding = finding_of(graded(tests, MEAN, "def mean(values):\n    return 0"))
    assert (finding.line, finding.scenario) == (2, "mean([])") and "ZeroDivisionError" in finding.message


def test_a_race_between_the_tests_own_threads_is_found(graded):
    tests = """
        from threading import Thread
        from answer import Counter
        def test_it():
            counter = Counter()
            threads = [Thread(target=lambda: [counter.add() for _ in range(50)]) for _ in range(4)]
            [thread.start() for thread in threads], [thread.join() for thread in threads]
            assert counter.n == 200
    """
    right = """
        import threading
        class Counter:
            def __init__(self):
                self.n, self.lock = 0, threading.Lock()
            def add(self):
                with self.lock:
                    self.n += 1
    """
    assert graded(tests, right).full_marks
    finding = finding_of(graded(tests, right, right.replace("with self.lock", "if True")))
    assert finding.line == 7 and finding.story


def test_each_test_has_a_fresh_process_and_fresh_values(graded):
    tests = """
        import pytest
        from answer import add
        SEEN = [0]
        @pytest.mark.parametrize("turn", [1, 2])
        def test_it(turn):
            assert add(SEEN) == 1 and SEEN == [0, 1]
    """
    assert (
        graded(tests, "calls = []\ndef add(items):\n    calls.append(1), items.append(1)\n    return len(calls)").score
        == 2
    )


def test_a_case_that_is_named_by_the_students_value_is_found_by_its_position(graded):
    tests = "import pytest, answer\n@pytest.mark.parametrize('f', [answer.f, 1])\ndef test_it(f): assert f"
    assert graded(tests, "def f(): pass", "f = lambda: 0").score == 2


def test_helpers_fixtures_and_data_beside_the_tests_come_along(graded):
    beside = {"conftest.py": "import pytest\n@pytest.fixture\ndef three(): return 3", "util.py": "N = 3", "n.txt": "3"}
    tests = "from answer import *\nimport util\ndef test_it(three): assert load('n.txt') == three == util.N"
    assert graded(tests, "def load(name): return int(open(name).read())", beside=beside).full_marks


def test_a_timeout_is_in_simulated_time(graded):
    tests = "import pytest, answer\n@pytest.mark.timeout(20)\ndef test_it(): answer.wait()"
    source = "import time\ndef wait(): time.sleep(10)"
    assert (
        graded(tests, source).full_marks
        and finding_of(graded(tests, source, source.replace("10", "30"))).kind == "limit"
    )


def test_an_ordinary_file_may_also_have_the_graders_own_checks(graded):
    tests = (
        PYTEST
        + "assert mean([1]) == 1\ndef test_other(submission):\n    assert submission.call('mean', [2]).result == 2"
    )
    assert graded(tests, MEAN).score == 2


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("mean(__import__('sys')._getframe())", "frame cannot be sent"),
        ("with pytest.raises(Exception): mean(memoryview(b''))", "memoryview cannot be sent"),
        ("mean(lambda: memoryview(b''))", "memoryview cannot be sent"),
        ("__import__('subprocess').run(['true'])", "cannot start a program"),
        ("import no_such_package", "no_such_package"),
    ],
)
def test_what_cannot_cross_is_the_courses_fault(graded, body, problem):
    with pytest.raises(CourseError, match=problem):
        graded(PYTEST + body, "def mean(values): return values()")


def test_a_reference_that_the_tests_cannot_import_is_refused(graded):
    with pytest.raises(UsageError, match="does not define mean"):
        graded(PYTEST + "pass", "def average(): pass")
