import io
import re

from grader.grading.verdict import first_failed_check, grade
from tests.calling import calls_of, exercise_with, finding_of, result_of

SUITE = """
    def test_one(submission, web):
        pages = web.pages(2, latency=1)
        assert submission.call("main", pages.urls).result == pages.bodies

    def test_two(submission):
        assert submission.call("main", []).result == "never"

    def test_three(submission):
        raise KeyError
"""
FETCHES = (
    "from urllib.request import urlopen\ndef main(urls):\n    return [urlopen(url).read().decode() for url in urls]"
)


def test_nothing_runs_after_the_first_failed_check():
    with exercise_with(SUITE) as exercise, calls_of(FETCHES, exercise) as calls:
        assert first_failed_check(calls.session, "seed") == "two"


def test_a_passed_check_has_a_timeline_only_when_asked():
    with exercise_with(SUITE) as exercise, calls_of(FETCHES, exercise) as calls:
        assert grade(calls.session, "seed", only=["one"]).checks[0].timeline is None
        timeline = grade(calls.session, "seed", only=["one"], all_timelines=True).checks[0].timeline
    assert [span.source.line for row in timeline.rows for span in row.spans] == [3, 3]


def test_a_race_says_which_locks_were_held():
    source = """
        import threading
        class Counter:
            def __init__(self):
                self.n, self.one, self.other = 0, threading.Lock(), threading.Lock()
            def up(self):
                with self.one:
                    self.n += 1
            def down(self):
                with self.other:
                    self.n -= 1
            def value(self):
                return self.n
    """
    suite = """
        def test_it(submission):
            run = submission.call_together("Counter", threads=[[("up",)], [("down",)]], after=[("value",)])
            assert run.result.after == [0]
    """
    steps = finding_of(result_of(source, suite)).story.steps
    assert {(step.thread, *step.holds) for step in steps} == {(0, "lock 1"), (1, "lock 2")}


def test_the_debugger_stops_in_the_order_that_fails(monkeypatch, capsys):
    source = """
        class Counter:
            n = 0
            def add(self):
                self.n += 1
            def value(self):
                import pdb; pdb.set_trace()
                return self.n
    """
    suite = """
        def test_it(submission):
            assert submission.call_together("Counter", threads=[[("add",)]] * 2, after=[("value",)]).result.after == [2]
    """
    monkeypatch.setattr("sys.stdin", io.StringIO("p self.n * 111\nc\n"))
    with exercise_with(suite) as exercise, calls_of(source, exercise) as calls:
        assert not grade(calls.session, "seed", only=["it"], debug=True).full_marks
    assert re.findall(r"111|222", capsys.readouterr().out) == ["111"]


def test_one_check_shows_what_each_of_its_calls_printed():
    suite = "def test_it(submission):\n    submission.call('main', 1), submission.call('main', 2)"
    with exercise_with(suite) as exercise, calls_of("main = print", exercise) as calls:
        assert grade(calls.session, "seed", only=["it"]).checks[0].output == "1\n2\n"
