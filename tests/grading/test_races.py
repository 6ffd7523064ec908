import pytest

from tests.calling import finding_of, result_of

TWO_ADDS = """
    def test_it(submission):
        run = submission.call_together("Counter", threads=[[("add", "a")], [("add", "a")]], after=[("value",)])
        assert run.result.after == [2]
"""
COUNTER = """
    import collections, functools, threading
    class Counter:
        def __init__(self):
            self.n, self.locks = 0, LOCKS
        def add(self, key):
            with GET:
                self.n += 1
        def value(self):
            return self.n
        @functools.cache
        def cached(self, key):
            return threading.Lock()
"""


@pytest.mark.parametrize(
    ("locks", "get", "is_right"),
    [
        ("collections.defaultdict(threading.Lock)", "self.locks[key]", True),
        ("collections.defaultdict(lambda: threading.Lock())", "self.locks[key]", False),
        ("{}", "self.locks.setdefault(key, threading.Lock())", True),
        ("{}", "self.locks.get(key) or threading.Lock()", False),
        ("{}", "self.cached(key)", False),
        ("self.cached('a')", "self.cached(key)", True),
    ],
)
def test_a_lock_that_is_made_on_first_use(locks, get, is_right):
    assert result_of(COUNTER.replace("LOCKS", locks).replace("GET", get), TWO_ADDS).full_marks == is_right


def test_a_sleep_and_a_service_call_that_end_together_can_interleave():
    source = """
        import threading, time
        n = 0
        def add(wait):
            global n
            wait(1)
            n += 1
        def main(call):
            threads = [threading.Thread(target=add, args=[wait]) for wait in (time.sleep, call)]
            [thread.start() for thread in threads], [thread.join() for thread in threads]
            return n
    """
    suite = """
        import time
        def test_it(submission):
            assert submission.call("main", lambda seconds: time.sleep(seconds)).result == 2
    """
    finding = finding_of(result_of(source, suite))
    assert finding.line == 6 and finding.story


def test_a_lock_that_was_removed_while_in_use_is_blamed():
    source = """
        import threading, time
        class Counter:
            def __init__(self):
                self.n, self.locks = 0, {}
            def add(self, key):
                with self.locks.setdefault(key, threading.Lock()):
                    n = self.n
                    time.sleep(1)
                    self.n = n + 1
                self.locks.pop(key, None)
            def value(self):
                return self.n
    """
    suite = """
        def test_it(submission):
            add = ("add", "a")
            run = submission.call_together("Counter", threads=[[add], [add], [1.5, add]], after=[("value",)])
            assert run.result.after == [3]
    """
    finding = finding_of(result_of(source, suite))
    assert finding.line == 10 and "not the same one" in finding.message


@pytest.mark.parametrize(("gate", "opening"), [("Barrier(5)", "gate.wait()"), ("Event()", "gate.set()")])
@pytest.mark.parametrize(("work", "is_right"), [("counts[at] += 1", True), ("counts[0] += 1", False)])
def test_threads_pass_a_gate_in_few_orders_and_a_race_behind_it_is_found(gate, opening, work, is_right):
    source = f"""
        import threading
        def main():
            gate, counts = threading.{gate}, [0] * 4
            def count(at):
                gate.wait()
                {work}
            threads = [threading.Thread(target=count, args=[at]) for at in range(4)]
            for thread in threads:
                thread.start()
            {opening}
            for thread in threads:
                thread.join()
            return sum(counts)
    """
    (check,) = result_of(source, "def test_it(submission):\n    assert submission.call('main').result == 4").checks
    assert check.passed == is_right and check.search.schedules <= 20


def test_the_many_orders_of_a_lock_do_not_crowd_out_a_race_behind_it():
    source = """
        import threading
        def main():
            changed, opened, counts = threading.Condition(), [], [0]
            def count():
                with changed:
                    changed.wait_for(lambda: opened)
                counts[0] += 1
            threads = [threading.Thread(target=count) for _ in range(4)]
            for thread in threads:
                thread.start()
            with changed:
                opened.append(True)
                changed.notify_all()
            for thread in threads:
                thread.join()
            return counts[0]
    """
    assert (
        finding_of(result_of(source, "def test_it(submission):\n    assert submission.call('main').result == 4")).line
        == 7
    )


@pytest.mark.parametrize(("guard", "is_right"), [("lock", True), ("threading.Lock()", False)])
def test_asking_a_future_and_then_setting_it_is_a_race(guard, is_right):
    source = f"""
        import threading
        from concurrent.futures import Future, ThreadPoolExecutor
        def main():
            first, lock = Future(), threading.Lock()
            def offer(value):
                with {guard}:
                    if not first.done():
                        first.set_result(value)
            with ThreadPoolExecutor(2) as pool:
                return [*pool.map(offer, "ab")]
    """
    assert (
        result_of(source, "def test_it(submission):\n    assert submission.call('main').result").full_marks == is_right
    )
