import pytest

from tests.calling import finding_of, result_of

BUFFER_SUITE = """
    from grader.suite import WouldBlock

    class Model:
        def __init__(self, size):
            self.size, self.items = size, []

        def put(self, item):
            if len(self.items) == self.size:
                raise WouldBlock
            self.items.append(item)

        def get(self):
            if not self.items:
                raise WouldBlock
            return self.items.pop(0)

    def test_it(submission):
        submission.check_thread_safe("Buffer", Model, 1, operations=[("put", "a"), ("put", "b"), ("get",)])
"""
BUFFER = """
    import threading
    class Buffer:
        def __init__(self, size):
            self.size, self.items, self.changed = size, [], threading.Condition()
        def put(self, item):
            with self.changed:
                while len(self.items) == self.size:
                    self.changed.wait()
                self.items.append(item)
                self.changed.notify_all()
        def get(self):
            with self.changed:
                while not self.items:
                    self.changed.wait()
                self.changed.notify_all()
                return self.items.pop(0)
"""
ON_A_QUEUE = "import queue\nclass Buffer(queue.Queue): pass"
ON_SEMAPHORES = """
    import collections, threading
    class Buffer:
        def __init__(self, size):
            self.items, self.room, self.ready = collections.deque(), threading.Semaphore(size), threading.Semaphore(0)
        def put(self, item):
            self.room.acquire()
            self.items.append(item)
            self.ready.release()
        def get(self):
            self.ready.acquire()
            item = self.items.popleft()
            self.room.release()
            return item
"""


@pytest.mark.parametrize("source", [BUFFER, ON_A_QUEUE, ON_SEMAPHORES], ids=["condition", "queue", "semaphores"])
def test_right_buffers_pass_under_every_order(source):
    result = result_of(source, BUFFER_SUITE)
    assert result.full_marks, finding_of(result)
    assert result.checks[0].search.complete


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("while not", "if not", "raised"),
        ("while len", "if len", "race"),
        ("append(item)\n                self.changed.notify_all()", "append(item)", "deadlock"),
        (
            "                self.items.append(item)\n                self.changed.notify_all()",
            "                self.changed.notify_all()\n            self.items.append(item)",
            "race",
        ),
        ("pop(0)", "pop(0) * 2", "wrong-result"),
    ],
)
def test_faulty_buffers_fail(old, new, kind):
    assert old in BUFFER
    assert finding_of(result_of(BUFFER.replace(old, new), BUFFER_SUITE)).kind == kind


def test_the_smallest_failing_combination_is_shown_with_both_outcomes():
    source = """
        class Account:
            def __init__(self, balance):
                self.balance = balance
            def withdraw(self, amount):
                if amount > self.balance:
                    raise ValueError(amount)
                self.balance -= amount
                return True
    """
    suite = (
        source.replace("Account", "Model")
        + """
        def test_it(submission):
            submission.check_thread_safe("Account", Model, 10, operations=[("withdraw", 7)], threads=3)
    """
    )
    finding = finding_of(result_of(source, suite))
    assert finding.scenario == "Account(10), then at the same time: withdraw(7) | withdraw(7)"
    assert (finding.kind, finding.line) == ("race", 7)
    assert (finding.actual, finding.expected) == ("withdraw(7) gives True", "withdraw(7) raises ValueError")
