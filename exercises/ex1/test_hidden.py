import operator

# Ten, so that a solution whose order is left to chance does not pass by luck.
UNEVEN = [0.8, 0.2, 0.6, 0.2, 1.0, 0.4, 0.6, 0.2, 0.8, 0.4]


def fetch_uneven(submission, web):
    pages = web.pages(10, latency=UNEVEN)
    run = submission.call("fetch_all", pages.urls)
    assert run.result == pages.bodies
    return run


def fetch_with_a_failure(submission, web, position):
    """The first page is the last to answer."""
    pages = web.pages(3, latency=[1.0, 0.5, 0.2], failing=[position])
    return submission.call("fetch_all", pages.urls)


def test_order(submission, web, workload):
    def unusual_pages():
        line, long = f" {workload.secret('line')}\n", "é" * 50_000 + workload.secret("long")
        urls = [web.page("/line", line, 0.3), web.page("/empty", ""), web.page("/long", long, 0.2, pieces=3)]
        about = "fetch_all of /line, /empty, /long (100 kB of UTF-8, in 3 pieces) and /line again"
        run = submission.call("fetch_all", [*urls, urls[0]], about=about)
        assert run.result == [line, "", long, line]

    def second_call():
        pages = web.pages(2, latency=[0.2, 0.1])
        run = submission.call_in_turn("fetch_all", [pages.urls[:1]], [pages.urls])
        assert run.result == [pages.bodies[:1], pages.bodies]

    submission.for_each([lambda: fetch_uneven(submission, web), unusual_pages, second_call], operator.call)


def test_once(submission, web):
    def without_a_failure():
        assert fetch_uneven(submission, web).repeats == 0

    def with_a_failure():
        run = fetch_with_a_failure(submission, web, 1)
        failed = [call for call in run.calls() if call.fate == "fails" and run.raised()]
        assert len(failed) <= 1, f"repeated-work: A page answered with HTTP 500, and was fetched again{failed[1].at}."

    submission.for_each([without_a_failure, with_a_failure], operator.call)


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


def test_fifty(submission, web):
    pages = web.pages(50, latency=1.0)
    run = submission.call("fetch_all", pages.urls)
    assert run.result == pages.bodies
    assert run.elapsed < 1.2


def test_error(submission, web):
    def check(position):
        assert fetch_with_a_failure(submission, web, position).raised()

    submission.for_each([1, 0, 2], check)


def test_empty(submission):
    run = submission.call("fetch_all", [])
    assert run.result == []
