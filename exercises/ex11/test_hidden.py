from itertools import pairwise

MOST_ATTEMPTS = 4
PAUSES = [0.2, 0.4, 0.8]
SLACK = 0.1
DROPPED, REFUSED, STUCK = (0.05, "crashes"), (0.05, "fails"), (2.5, "answers")


def ask(submission, web, setbacks, within=10, cancel_after=None):
    """The run, and the outcome in which it returns the quote. After the setbacks, the carrier answers."""
    pages = web.pages(1, latency=0.05, setbacks={0: setbacks})
    run = submission.call("get_quote", pages.urls[0], within, cancel_after, driver="watch")
    assert run.work, "wrong-result: Your code never asked the carrier."
    return run, {"returned": pages.bodies[0]}


def moment(run, mark):
    marks = dict(run.marks)
    assert mark in marks, "wrong-result: Your code had already ended when it was to be cancelled."
    return marks[mark]


def check_outcome(run, expected):
    outcome, attempts = run.result, run.work
    if outcome != expected and isinstance(outcome, dict):
        error = outcome.get("raised")
        retriable = error == "ConnectionError" or (error == "TimeoutError" and "returned" in expected)
        assert not (retriable and len(attempts) < MOST_ATTEMPTS), (
            f"gave-up-early: Your code raised {error} after attempt {len(attempts)} of {MOST_ATTEMPTS}, with time left."
        )
        wanted = expected.get("raised", "the quote")
        assert not error, f"wrong-result: Your code raised {error}, where the caller expected {wanted}."
        assert "returned" in expected, (
            f"error-swallowed: Your code returned as if all were well; {wanted} should reach the caller."
        )
        assert outcome.get("returned") == expected["returned"], (
            "wrong-result: Your code returned something other than the carrier's quote."
        )
    assert run.result == expected


def check_loop_is_free(run):
    if float(run.longest_stall) > SLACK:  # only then is the figure worth a place in the report
        assert run.longest_stall <= SLACK


def check_nothing_runs_on(run):
    overrun = max(attempt.end for attempt in run.work) - moment(run, "ended")
    assert overrun <= SLACK, (
        f"left-running: An attempt was still under way {overrun:.2f} s after your function had ended."
    )


def test_recovers(submission, web):
    run, quote = ask(submission, web, [DROPPED] * 2)
    check_outcome(run, quote)
    assert len(run.work) <= 3, "repeated-work: Your code asked again after the carrier had answered."


def test_backoff(submission, web):
    run, quote = ask(submission, web, [DROPPED] * 3)
    check_outcome(run, quote)
    check_loop_is_free(run)
    for number, ((failed, then), due) in enumerate(zip(pairwise(run.work), PAUSES, strict=False), 1):
        pause = max(0, then.start - failed.end)
        was = f"The pause after attempt {number} was {pause:.2f} s, where {due:g} s was due."
        assert pause >= due * 0.9, f"wrong-backoff: {was}"
        assert pause <= due * 1.5 + 0.05, f"wrong-backoff: {was} Jitter may add up to half."


def test_gives_up(submission, web):
    run, _ = ask(submission, web, [DROPPED] * 5)
    attempts = run.work
    assert run.measure("attempts", len(attempts)) <= MOST_ATTEMPTS, (
        f"needless-retry: Your code made {len(attempts)} attempts, where {MOST_ATTEMPTS} are allowed."
    )
    check_outcome(run, {"raised": "ConnectionError"})
    assert len(attempts) == MOST_ATTEMPTS, (
        f"gave-up-early: Your code gave up after attempt {len(attempts)} of {MOST_ATTEMPTS}, with time left."
    )
    delay = moment(run, "ended") - attempts[-1].end
    assert delay <= SLACK, f"needless-wait: After the last attempt, the caller waited {delay:.2f} s for the error."


def test_refused(submission, web):
    run, _ = ask(submission, web, [REFUSED] * 5)
    assert run.measure("attempts", len(run.work)) <= 1, (
        "needless-retry: The carrier refused the parcel, and your code asked again."
    )
    check_outcome(run, {"raised": "Refused"})


def test_slow_attempt(submission, web):
    run, quote = ask(submission, web, [STUCK])
    first, *later = run.work
    length = first.end - first.start
    assert not (later and later[0].start < first.end - SLACK), (
        "left-running: Your code began a second attempt, but left the first one running."
    )
    assert run.measure("attempt", length, "s") <= 1 + SLACK, (
        f"no-timeout: Your code waited {length:.2f} s{{at}} for one attempt, which may have 1 s."
    )
    assert length >= 1 - SLACK, f"gave-up-early: Your code hung up after {length:.2f} s, on an attempt that had 1 s."
    check_outcome(run, quote)
    pause = later[0].start - first.end if later else 0
    assert pause >= PAUSES[0] * 0.9, f"wrong-backoff: The pause after a timeout was {max(0, pause):.2f} s, not 0.2 s."


def test_deadline(submission, web):
    during_an_attempt, during_a_pause = ([DROPPED, STUCK, STUCK, STUCK], 0.8), ([*[DROPPED] * 3, STUCK], 1.3)
    for setbacks, within in (during_an_attempt, during_a_pause):
        run, _ = ask(submission, web, setbacks, within)
        check_loop_is_free(run)
        ended = moment(run, "ended")
        assert run.measure("ended at", ended, "s") <= round(within + SLACK, 2), (
            f"deadline-missed: The caller allowed {within:g} s, and your code took {ended:.2f} s."
        )
        check_outcome(run, {"raised": "TimeoutError"})
        # Only a pause that would pass the deadline is a reason to stop before it.
        assert ended >= within - SLACK or len(run.work) >= 3, (
            f"gave-up-early: Your code gave up after {ended:.2f} s, though the caller allowed {within:g} s."
        )
        check_nothing_runs_on(run)


def test_cancel(submission, web):
    during_an_attempt, during_a_pause = ([STUCK], 0.5), ([DROPPED, STUCK], 0.15)
    for setbacks, cancel_after in (during_an_attempt, during_a_pause):
        run, _ = ask(submission, web, setbacks, cancel_after=cancel_after)
        check_loop_is_free(run)
        if "cancelled" not in dict(run.marks):
            check_outcome(run, {"raised": "CancelledError"})
        assert run.starts_after("cancelled") == 0
        delay = moment(run, "ended") - moment(run, "cancelled")
        assert delay <= SLACK, f"cancel-ignored: After the cancellation, your code went on for {delay:.2f} s."
        check_outcome(run, {"raised": "CancelledError"})
        check_nothing_runs_on(run)
