import random

from grader.suite import BLOCKED, WouldBlock

GET, CLOSE = ("get",), ("close",)
LATER = 0.1  # by then, the other threads are waiting


class SpoolClosed(Exception):
    pass


class Model:
    """The rules, for one thread."""

    def __init__(self, capacity):
        self.capacity, self.jobs, self.closed = capacity, [], False

    def put(self, job):
        if self.closed:
            raise SpoolClosed
        if len(self.jobs) == self.capacity:
            raise WouldBlock
        self.jobs.append(job)

    def get(self):
        if not self.jobs:
            raise SpoolClosed if self.closed else WouldBlock
        return self.jobs.pop(0)

    def close(self):
        self.closed = True


def put(job):
    return "put", job


def case(capacity, *threads, before=(), after=()):
    return capacity, {"threads": threads, "before": before, "after": after}


def check(submission, *cases):
    """Fails unless the outcomes are those that the model gives for some order of the calls."""
    submission.for_each(cases, lambda each: submission.call_together("PrintSpool", each[0], model=Model, **each[1]))


def random_calls(capacity, count):
    """For one thread, so none of them has to wait."""
    chance, calls, held = random.Random(13), [], 0
    for number in range(count):
        puts = held == 0 or (held < capacity and chance.random() < 0.6)
        calls.append(put(number) if puts else GET)
        held += 1 if puts else -1
    return calls + [GET] * held


def test_order(submission):
    check(submission, case(2, [put("b"), put("a"), GET, GET]), case(3, random_calls(3, 10)))
    jobs = ["same", "same", None, 0, ""]
    run = submission.call_together("PrintSpool", 5, threads=[[*map(put, jobs), *[GET] * 5]], model=Model)
    assert run.result.threads[0][5:] == jobs, "wrong-result: A job that is None, false or a repeat did not come back."
    about = "Two spools: first.put('a'), second.put('b'), second.get(), first.get()"
    run = submission.call("PrintSpool", driver="side_by_side", about=about)
    assert run.result == ["b", "a"], "shared-state: A job that was put into one spool came out of another."
    run = submission.call(
        "PrintSpool", driver="an_exception_as_a_job", about="put(ValueError('only a job')), then get()"
    )
    assert run.result is True, "wrong-result: A job that is an exception did not come back."


def test_waits(submission):
    check(
        submission,
        case(1, [GET]),
        case(2, [put("a"), put("b"), put("c")]),
        case(2, [GET], [LATER, put("a")]),
        case(2, [put("c")], [LATER, GET], before=[put("a"), put("b")], after=[GET, GET]),
    )


def test_many_threads(submission):
    check(
        submission,
        # Two threads want the last job, or the last place.
        case(1, [GET], [GET], before=[put("a")]),
        case(1, [put("a")], [put("b")]),
        # One comes just as another is about to wait.
        case(1, [GET], [put("a")]),
        case(1, [put("b")], [GET], before=[put("a")], after=[GET]),
        case(2, [put("b")], [GET], before=[put("a")], after=[GET]),
        # A thread is woken, but another gets there first.
        case(1, [GET], [LATER, put("a"), GET]),
        case(1, [put("b")], [LATER, GET, put("c")], before=[put("a")]),
        # Each change must wake a thread that can use it.
        *(case(size, [GET], [LATER / 2, GET], [LATER, put("a"), put("b")]) for size in (1, 2)),
        case(1, [put("b")], [LATER / 2, put("c")], [LATER, GET, GET], before=[put("a")]),
        case(2, [put("c")], [LATER / 2, put("d")], [LATER, GET, GET], before=[put("a"), put("b")]),
    )


def test_drains(submission):
    check(
        submission,
        case(2, [put("a"), CLOSE, GET, CLOSE, GET, put("b"), GET]),
        case(1, [put(None), CLOSE, put("b"), GET, put("c"), GET]),
        case(2, [GET], [LATER, put("a"), CLOSE], after=[GET]),
        case(2, [GET], [put("a"), CLOSE], after=[GET]),
        case(2, [put("a")], [CLOSE, GET], after=[GET]),
    )


def test_close_wakes(submission):
    check(
        submission,
        case(1, [GET], [CLOSE]),
        case(1, [put("b")], [CLOSE], before=[put("a")], after=[GET, GET]),
        case(1, [GET], [LATER / 2, GET], [LATER, CLOSE]),
        case(1, [put("b")], [LATER / 2, put("c")], [LATER, CLOSE], before=[put("a")], after=[GET, GET]),
        # There is room again, but the spool is closed before the woken thread runs.
        case(1, [put("b")], [LATER, GET, CLOSE, GET], before=[put("a")], after=[GET]),
    )

    def many_wait(count):
        """The model would go through every order of so many threads."""
        threads = [*([LATER * at / count, GET] for at in range(count)), [LATER, CLOSE]]
        about = f"PrintSpool(1): {count} threads wait in get(), and then another calls close()"
        run = submission.call_together("PrintSpool", 1, threads=threads, about=about)
        asleep = sum(outcomes == [BLOCKED] for outcomes in run.result.threads)
        assert not asleep, f"deadlock: After close(), {asleep} of the {count} threads went on waiting."

    submission.for_each([7], many_wait)


def test_no_polling(submission):
    for threads in ([[GET], [4, put("a")]], [[put("a"), put("b")], [4, GET]]):
        run = submission.call_together("PrintSpool", 1, threads=threads, model=Model)
        assert run.wakeups <= 1  # the other thread's sleep of 4 s
