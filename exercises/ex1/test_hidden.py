import operator
from collections import Counter
from functools import partial

from grader.suite import seconds_after_first

# Ten, so that a solution whose order is left to chance does not pass by luck.
UNEVEN = [0.8, 0.2, 0.6, 0.2, 1.0, 0.4, 0.6, 0.2, 0.8, 0.4]
# Its 7 bytes repeat, so that blocks of any round size end inside a character.
LONG = "éé€" * 14_000


def fetch_uneven(submission, web):
    pages = web.pages(10, latency=UNEVEN)
    run = submission.call("fetch_all", pages.urls)
    assert run.result == pages.bodies
    return run


def fetch_with_a_failure(submission, web, position):
    """The first page is the last to answer."""
    pages = web.pages(3, latency=[1.0, 0.5, 0.2], failing=[position])
    return submission.call("fetch_all", pages.urls)


def fetch_unusual(submission, web, workload):
    """Returns the run, and the bodies that it should give."""
    lines = f" {workload.secret('lines')}\r\n\r\nHTTP/1.1 500 is only text here\n\nend\r\n"
    long = "\N{BYTE ORDER MARK}" + LONG + workload.secret("long")
    urls = [web.page("/lines", lines, 0.3, pieces=3), web.page("/empty", ""), web.page("/long", long, 0.2, pieces=4)]
    about = (
        "fetch_all of /lines (with blank lines and \\r\\n), /empty, /long (98 kB in pieces, U+FEFF first), /lines again"
    )
    return submission.call("fetch_all", [*urls, urls[0]], about=about), [lines, "", long, lines]


def fetch_twice(submission, web):
    """First one page, and then that one and two more. Returns the run and its due result."""
    pages = web.pages(3, latency=[1.0, 0.9, 0.8])
    return submission.call_in_turn("fetch_all", [pages.urls[:1]], [pages.urls]), [pages.bodies[:1], pages.bodies]


def check_not_fetched_again(run, listed_twice=None):
    seen = Counter()
    for call in run.calls():
        seen[call.key] += 1
        assert seen[call.key] <= (2 if call.key == listed_twice else 1), (
            f"repeated-work: Your code had already asked for {call.key}, and fetched it again{call.at}."
        )


def test_order(submission, web, workload):
    def unusual_pages():
        run, bodies = fetch_unusual(submission, web, workload)
        assert run.result == bodies

    def second_call():
        run, results = fetch_twice(submission, web)
        assert run.result == results

    submission.for_each([lambda: fetch_uneven(submission, web), unusual_pages, second_call], operator.call)


def test_once(submission, web, workload):
    def without_a_failure():
        assert fetch_uneven(submission, web).repeats == 0

    def with_a_failure():
        run = fetch_with_a_failure(submission, web, 1)
        if run.raised():
            check_not_fetched_again(run)

    def unusual_pages():
        run, _ = fetch_unusual(submission, web, workload)
        check_not_fetched_again(run, listed_twice="/lines")

    submission.for_each([without_a_failure, with_a_failure, unusual_pages], operator.call)


def test_overlap(submission, web):
    pages = web.pages(10, latency=1.0)
    run = submission.call("fetch_all", pages.urls)
    assert run.result == pages.bodies
    assert run.elapsed < 9.5


def test_three(submission, web):
    pages = web.pages(3, latency=1.0)
    run = submission.call("fetch_all", pages.urls)
    assert run.result == pages.bodies
    assert run.elapsed < 1.2

    def second_call(_):
        """If that call fails, another check says why."""
        run, _ = fetch_twice(submission, web)
        seconds = seconds_after_first(run.calls())
        assert seconds < 1.2, (
            f"too-few-at-once: After a call with one page, 3 pages of up to 1 s took {seconds:.1f} s{run.at.limited}."
        )

    submission.for_each([None], second_call)


def test_fifty(submission, web):
    pages = web.pages(50, latency=1.0)
    run = submission.call("fetch_all", pages.urls)
    assert run.result == pages.bodies
    assert run.elapsed < 1.2


def test_error(submission, web):
    def raises(position):
        assert fetch_with_a_failure(submission, web, position).raised()

    def works_again():
        """A fetch that the second call leaves behind ends in the middle of the third."""
        pages = web.pages(6, latency=[0.1, 0.1, 0.2, 0.6, 0.1, 0.9], failing=[1, 2], setbacks={0: [(0.1, "fails")]})
        calls = pages.urls[:1], pages.urls[1:4], [*pages.urls[4:], pages.urls[0]]
        about = "3 calls of fetch_all: /a fails; two of three other pages fail; two good pages, and /a, which now works"
        run = submission.call("fetch_all", *calls, driver="despite_errors", about=about)
        assert run.result == ["an exception", "an exception", [*pages.bodies[4:], pages.bodies[0]]], (
            "wrong-result: Each call must raise if one of its own pages fails, and otherwise return its own bodies."
        )

    submission.for_each([*(partial(raises, position) for position in (1, 0, 2)), works_again], operator.call)


def test_empty(submission):
    run = submission.call("fetch_all", [])
    assert run.result == []
