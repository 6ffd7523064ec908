import random
import time
from typing import NamedTuple

from grader.suite import LoggedCall


class Page(NamedTuple):
    latency: float
    pieces: int = 1
    text: str = "{}"  # its secret goes between the braces
    size: int = 0  # dots fill the body up to this many characters

    def __str__(self):
        return f"{self.latency:g} s" + (f" in {self.pieces} pieces" if self.pieces > 1 else "")


class Reply(NamedTuple):
    number: int
    request: LoggedCall
    report: LoggedCall


class Listener:
    def __init__(self, urls):
        self.urls, self.heard = urls, []

    def on_reply(self, url, body):
        if url not in self.urls:
            raise ValueError(f"on_reply takes one of the URLs first, not {url!r:.60}")
        if url in self.heard:
            time.sleep(0.5)  # or a loop that reports it again and again would never let time pass
        self.heard.append(url)


UNEVEN = [Page(latency) for latency in (1.3, 0.3, 0.9, 0.6, 1.1)]
LONG = "é" * 20_000 + "{}"


def in_full_blocks(latency, size):
    """A page whose whole response, with its head, comes as two pieces of exactly that many bytes."""
    head = (
        "HTTP/1.1 200 OK\r\nContent-Type: text/plain; charset=utf-8\r\n"
        f"Content-Length: {2 * size}\r\nConnection: close\r\n\r\n"
    )
    return Page(latency, 2, size=2 * size - len(head))


def poll(submission, web, pages, timeout=10, about="", second_call_from=None):
    """Each URL must be reported once, with its body, or with None if it is too slow."""
    # In no order, so that sorting the URLs does not help.
    paths = [f"/status/{number * 37 % 101}" for number in range(1, len(pages) + 1)]
    bodies = [page.text.format(web.secret(f"reply {n}")).rjust(page.size, ".") for n, page in enumerate(pages, 1)]
    urls = [
        web.page(path, body, page.latency, pieces=page.pieces)
        for path, body, page in zip(paths, bodies, pages, strict=True)
    ]
    about = about or f"the replies take {', '.join(map(str, pages))}; the timeout is {timeout:g} s"
    on_reply = Listener(urls).on_reply
    if second_call_from:
        calls = [[part, on_reply, timeout] for part in (urls[:second_call_from], urls[second_call_from:])]
        run = submission.call_in_turn("poll_all", *calls, about=about)
    else:
        run = submission.call("poll_all", urls, on_reply, timeout, about=about)
    run.name_rows(lambda call: f"URL {paths.index(call.key) + 1}" if call.key in paths else "")
    requests, replies = {call.key: call for call in reversed(run.work)}, []
    for number, (page, path, url, body) in enumerate(zip(pages, paths, urls, bodies, strict=True), 1):
        reports = [call for call in run.calls("on_reply") if call.arguments[0] == url]
        expected = body if page.latency < timeout else None
        assert [call.arguments[1] for call in reports] == [expected], fault(run, number, reports, expected, bodies)
        request = requests.get(path)
        assert request and (expected is None or request.end <= reports[0].start), (
            f"wrong-result: URL {number} was reported{reports[0].at}, but your code had not got its reply."
        )
        replies.append(Reply(number, request, reports[0]))
    return run, replies


def fault(run, number, reports, expected, bodies):
    if not reports:
        calls = run.calls("on_reply")
        if again := [
            call for at, call in enumerate(calls) if call.arguments[0] in [c.arguments[0] for c in calls[:at]]
        ]:
            return f"wrong-result: URL {number} was never reported, but another was reported twice{again[0].at}."
        return f"wrong-result: poll_all returned{run.at.returned}, but had not called on_reply for URL {number}."
    got, at, body = reports[0].arguments[1], reports[0].at, bodies[number - 1]
    if isinstance(got, str) and len(got) < len(body) and not (got and got in bodies):
        return f"partial-read: URL {number} was reported{at} with {len(got)} of its {len(body)} characters."
    if len(reports) > 1:
        return (
            f"wrong-result: on_reply was called {len(reports)} times for URL {number}, the second time{reports[1].at}."
        )
    if expected is None:
        waited = run.at.waiting(0, reports[0].start)
        return f"missed-deadline: URL {number} took longer than the timeout, but your code kept waiting{waited}."
    if got is None:
        return f"wrong-result: URL {number} answered in time, but was reported as None{at}."
    return f"wrong-result: What on_reply got for URL {number}{at} is not its body, as a str."


def check_prompt(run, replies):
    number, request, report = max(replies, key=lambda reply: reply.report.start - reply.request.end)
    assert run.measure("longest delay", report.start - request.end, "s") <= 0.1, (
        f"late-reply: Reply {number} was complete at {request.end:.2f} s, but your code"
        f" waited{run.at.waiting(request.end, report.start)} and reported it at {report.start:.2f} s."
    )


def random_pages(chance, latencies):
    return [Page(latency, chance.choice([1, 1, 2, 7])) for latency in chance.sample(latencies, chance.randint(2, 5))]


def test_replies(submission, web):
    def check(case):
        run, _ = poll(submission, web, **case)
        assert run.repeats == 0
        return run

    if float(check({"pages": UNEVEN}).most_threads) > 1:
        return  # it meets neither aim, and a finding about the rarer cases would only distract from that
    odd = [Page(0.2, text=""), Page(0), Page(0.2, text=" {}\r\n\r\nmore\n")]
    cases = [
        {"pages": odd, "about": "an empty body, a reply that comes at once, and a body with an empty line in it"},
        {"pages": UNEVEN[1:], "second_call_from": 2, "about": "two calls in one process, with two URLs each"},
    ]
    submission.for_each(cases, check)


def test_overlap(submission, web):
    run, _ = poll(submission, web, UNEVEN)
    assert run.elapsed < 3.9
    assert run.most_threads <= 1


def test_many(submission, web):
    run, _ = poll(submission, web, [Page(0.5), Page(1)] * 20, about="40 replies, which take 0.5 s and 1 s in turn")
    assert run.elapsed < 1.2
    assert run.most_threads <= 1


def test_prompt(submission, web):
    check_prompt(*poll(submission, web, UNEVEN))
    check_prompt(*poll(submission, web, [Page(1), *[Page(0.4)] * 12], about="a reply of 1 s, and 12 of 0.4 s"))


def test_pieces(submission, web):
    # The slow reply begins first, so that reading it to its end holds up the others.
    check_prompt(*poll(submission, web, [Page(1.9, 17, LONG), Page(0.8, 3, LONG), Page(1.25, 3, LONG)]))
    # Short replies are cut inside their headers, and the long one is more than one `recv` takes.
    check_prompt(*poll(submission, web, [Page(0.9, 30), Page(0.5, 7), Page(0.3, 1, "é" * 20_000 + LONG)]))
    # A full buffer does not mean that more has come. The usual sizes of a buffer divide one of these two.
    pages = [in_full_blocks(1, 65_536), in_full_blocks(1.2, 20_000), Page(0.7)]
    about = "two replies pause after exactly 65,536 and 20,000 bytes, and a third ends during that pause"
    check_prompt(*poll(submission, web, pages, about=about))


def test_idle(submission, web):
    run, _ = poll(submission, web, [Page(4), Page(0.3), Page(0.9, 3), Page(0.6), Page(1.1)])
    assert run.wakeups <= 5


def test_timeout(submission, web):
    def check(pages, timeout, about="", second_call_from=None):
        run, replies = poll(submission, web, pages, timeout, about, second_call_from)
        given_up = [reply for reply in replies if reply.report.arguments[1] is None]
        for number, request, report in given_up:
            waited = round(report.start - request.start, 6)
            was = f"missed-deadline: With a timeout of {timeout:g} s, URL {number} was given up after {waited:.2f} s"
            assert waited <= timeout + 0.2, (
                f"{was}: your code waited{run.at.waiting(request.start + timeout, report.start)}."
            )
            assert waited >= round(timeout - 0.1, 6), f"{was}{report.at}."

    chance = random.Random(5)
    two_calls = "a call for one reply of 1.5 s in 5 pieces, then one for replies of 0.8 s and 3 s; the timeout is 1 s"
    cases = [
        # No piece arrives near the deadline, so the loop has to wake by itself.
        ([Page(0.4), Page(5), Page(1.1), Page(3.6, 8, LONG)], 1.5),
        # The loop is never idle for long, so it has to look at the clock although sockets are ready.
        ([Page(2, 60), Page(0.55), Page(2)], 0.7),
        ([Page(3)] * 3, 0.3),
        *(([*random_pages(chance, [0, 0.2, 0.5, 0.85, 1.25, 2, 3]), Page(1.6)], 1) for _ in range(2)),
        # The reply that the first call gave up ends during the second, which has a deadline of its own.
        ([Page(1.5, 5), Page(0.8), Page(3)], 1, two_calls, 1),
    ]
    submission.for_each(cases, lambda case: check(*case))
