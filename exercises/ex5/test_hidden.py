UNEVEN = [1.3, 0.3, 0.9, 0.6, 1.1]
AMPLE = 10


def poll(submission, urls, bodies, timeout=AMPLE, too_slow=()):
    """Each URL must be reported once, with its body, or with None if it is too slow."""
    run = submission.call("poll_all", urls, timeout, driver="listen")
    heard = run.result
    assert isinstance(heard, list) and len(heard) == len(urls), "wrong-result: The replies could not be checked."
    for at, (reports, body) in enumerate(zip(heard, bodies, strict=True)):
        in_time = at not in too_slow
        assert reports == [body if in_time else None], what_is_wrong(at + 1, reports, body, in_time)
    return run


def what_is_wrong(number, reports, body, in_time):
    if not isinstance(reports, list) or not reports:
        return f"wrong-result: on_reply was never called for URL {number}."
    if isinstance(reports[0], str) and len(reports[0]) < len(body):
        return f"partial-read: URL {number} was reported with {len(reports[0])} of its {len(body)} characters."
    if len(reports) > 1:
        return f"wrong-result: on_reply was called {len(reports)} times for URL {number}."
    if not in_time:
        return f"missed-deadline: URL {number} took longer than the timeout, but was not reported as None."
    if reports[0] is None:
        return f"wrong-result: URL {number} answered in time, but was reported as None."
    return f"wrong-result: What on_reply got for URL {number} is not its body, as a str."


def reported_at(run, at):
    return dict(run.marks).get(f"reply {at + 1} reported", AMPLE)


def assert_prompt(run, paths):
    arrived = {piece.key: piece.end for piece in run.work}
    delays = [reported_at(run, at) - arrived.get(path, 0) for at, path in enumerate(paths)]
    number, delay = delays.index(max(delays)) + 1, max(delays)
    assert run.measure("longest delay", max(0, delay), "s") <= 0.1, (
        f"late-reply: Reply {number} was complete, but lay unreported for {delay:.2f} s while your code waited{{at}}."
    )


def test_replies(submission, web):
    pages = web.pages(5, latency=UNEVEN)
    run = poll(submission, pages.urls, pages.bodies)
    assert run.repeats == 0


def test_overlap(submission, web):
    pages = web.pages(5, latency=UNEVEN)
    run = poll(submission, pages.urls, pages.bodies)
    assert run.elapsed < 3.9
    assert run.most_threads <= 1


def test_many(submission, web):
    pages = web.pages(40, latency=[0.5 + at % 2 / 2 for at in range(40)])
    run = poll(submission, pages.urls, pages.bodies)
    assert run.elapsed < 1.2
    assert run.most_threads <= 1


def test_prompt(submission, web):
    pages = web.pages(5, latency=UNEVEN)
    assert_prompt(poll(submission, pages.urls, pages.bodies), pages.paths)


def test_pieces(submission, web):
    # The slow reply begins first, so that reading it to its end holds up the others.
    slow = web.pages(1, latency=1.9, pieces=17, size=20_000)
    quick = web.pages(2, latency=[0.8, 1.25], pieces=3, size=20_000)
    run = poll(submission, slow.urls + quick.urls, slow.bodies + quick.bodies)
    assert_prompt(run, slow.paths + quick.paths)


def test_idle(submission, web):
    pages = web.pages(5, latency=UNEVEN)
    run = poll(submission, pages.urls, pages.bodies)
    assert run.wakeups <= 5


def test_timeout(submission, web):
    pages = web.pages(3, latency=[0.4, 5.0, 1.1])
    # No piece arrives near the deadline, so the loop has to wake by itself.
    dripping = web.pages(1, latency=3.6, pieces=8)
    paths, too_slow = pages.paths + dripping.paths, [1, 3]
    run = poll(submission, pages.urls + dripping.urls, pages.bodies + dripping.bodies, 1.5, too_slow)
    asked = {piece.key: piece.start for piece in run.work}
    waits = [reported_at(run, at) - asked.get(paths[at], 0) for at in too_slow]
    assert run.measure("gave up after", max(waits), "s") <= 1.7, (
        f"missed-deadline: With a timeout of 1.5 s, a URL was given up after {max(waits):.2f} s."
    )
    assert min(waits) >= 1.4, f"missed-deadline: With a timeout of 1.5 s, a URL had only {min(waits):.2f} s."
