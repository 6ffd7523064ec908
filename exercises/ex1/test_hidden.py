# Ten, so that a solution whose order is left to chance does not pass by luck.
UNEVEN = [0.8, 0.2, 0.6, 0.2, 1.0, 0.4, 0.6, 0.2, 0.8, 0.4]


def test_order(submission, web):
    pages = web.pages(10, latency=UNEVEN)
    run = submission.call("fetch_all", pages.urls)
    assert run.result == pages.bodies


def test_once(submission, web):
    pages = web.pages(10, latency=UNEVEN)
    run = submission.call("fetch_all", pages.urls)
    assert run.result == pages.bodies
    assert run.repeats == 0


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
    pages = web.pages(3, latency=[1.0, 0.5, 1.0], failing=[1])
    run = submission.call("fetch_all", pages.urls)
    assert run.raised()


def test_empty(submission):
    run = submission.call("fetch_all", [])
    assert run.result == []
