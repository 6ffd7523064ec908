from itertools import pairwise
from typing import NamedTuple

MOST_ATTEMPTS = 4
PAUSES = [0.2, 0.4, 0.8]
SLACK = 0.1
DROPPED, REFUSED, STUCK = (0.05, "crashes"), (0.05, "fails"), (2.5, "answers")
DRAWS = 8  # with jitter, wrong pauses can be right by luck in any one call


class Call(NamedTuple):
    outcome: object
    attempts: list
    ended: float
    quote: dict  # the outcome in which it returns the quote


def ask(submission, web, *setbacks, within=10, cancel_after=None):
    """The run, then a call for each list of setbacks, all in one process. After its setbacks, the carrier answers."""
    pages = web.pages(len(setbacks), latency=[0.05] * len(setbacks), setbacks=dict(enumerate(setbacks)))
    run = submission.call("get_quote", pages.urls, within, cancel_after, driver="watch")
    outcomes, ends = run.result, [moment for name, moment in run.marks if name == "ended"]
    assert isinstance(outcomes, list) and len(outcomes) == len(ends) == len(setbacks), (
        "wrong-result: The outcomes could not be checked."
    )
    calls = [
        Call(outcome, [piece for piece in run.work if piece.key == path], ended, {"returned": body})
        for outcome, ended, path, body in zip(outcomes, ends, pages.paths, pages.bodies, strict=True)
    ]
    assert calls[0].attempts, "wrong-result: Your code never asked the carrier."
    assert all(call.attempts for call in calls), (
        "carried-over: Your code asked the carrier in its first call, but a later call made no attempt."
    )
    return run, *calls


def check_outcome(call, expected):
    outcome, attempts = call.outcome, call.attempts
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
    assert outcome == expected, "wrong-result: Your code returned something other than the carrier's quote."


def check_loop_is_free(run):
    if float(run.longest_stall) > SLACK:  # only then is the figure worth a place in the report
        assert run.longest_stall <= SLACK


def check_nothing_runs_on(call):
    overrun = max(attempt.end for attempt in call.attempts) - call.ended
    assert overrun <= SLACK, (
        f"left-running: An attempt was still under way {overrun:.2f} s after your function had ended."
    )


def wrong_pause(call):
    """The first pause that is too short or too long, in words."""
    for number, ((failed, then), due) in enumerate(zip(pairwise(call.attempts), PAUSES, strict=False), 1):
        pause = max(0, then.start - failed.end)
        attempt = f"attempt {number}" if failed.fate else f"attempt {number}, which timed out,"
        was = f"The pause after {attempt} was {pause:.2f} s, where {due:g} s was due."
        if pause < due * 0.9:
            return was
        if pause > due * 1.5 + (0.05 if failed.fate else SLACK):
            return f"{was} Jitter may add up to half."
    return ""


def check_gives_up(run, call, error):
    attempts = call.attempts
    timeouts = sum(attempt.fate is None for attempt in attempts)
    counted = f" The {timeouts} that timed out count too." if timeouts else ""
    assert run.measure("attempts", len(attempts)) <= MOST_ATTEMPTS, (
        f"needless-retry: Your code made {len(attempts)} attempts, where {MOST_ATTEMPTS} are allowed.{counted}"
    )
    if len(attempts) == MOST_ATTEMPTS and isinstance(call.outcome, dict):
        last = f"The last attempt {'timed out' if error == 'TimeoutError' else 'lost its connection'}"
        raised = call.outcome.get("raised")
        assert raised, f"error-swallowed: {last}, but your code returned; {error} should reach the caller."
        assert raised == error, f"wrong-result: {last}, but your code raised {raised} in place of {error}."
    check_outcome(call, {"raised": error})
    assert len(attempts) == MOST_ATTEMPTS, (
        f"gave-up-early: Your code gave up after attempt {len(attempts)} of {MOST_ATTEMPTS}, with time left."
    )
    delay = call.ended - attempts[-1].end
    assert delay <= SLACK, f"needless-wait: After the last attempt, the caller waited {delay:.2f} s for the error."


def check_timeout(run, attempt):
    length = attempt.end - attempt.start
    assert run.measure("attempt", length, "s") <= 1 + SLACK, (
        f"no-timeout: Your code waited {length:.2f} s{{at}} for one attempt, which may have 1 s."
    )
    assert length >= 1 - SLACK, f"gave-up-early: Your code hung up after {length:.2f} s, on an attempt that had 1 s."


def test_recovers(submission, web):
    _, call = ask(submission, web, [DROPPED] * 2)
    check_outcome(call, call.quote)
    assert len(call.attempts) <= 3, "repeated-work: Your code asked again after the carrier had answered."


def test_backoff(submission, web):
    run, first, *later = ask(submission, web, *[[DROPPED] * 3] * DRAWS)
    check_outcome(first, first.quote)
    check_loop_is_free(run)
    assert not wrong_pause(first), f"wrong-backoff: {wrong_pause(first)}"
    # Bad luck spoils some calls. What an earlier call left behind spoils them all.
    spoilt = all(wrong_pause(call) or call.outcome != call.quote for call in later)
    for number, call in enumerate(later, 2):
        fault = wrong_pause(call)
        assert not spoilt, (
            "carried-over: Your first call was right, but no later one in that process."
            f" {fault or 'The second did not return the quote.'}"
        )
        assert not fault, f"wrong-backoff: Call {number} of {DRAWS} went wrong. {fault}"
        check_outcome(call, call.quote)


def test_gives_up(submission, web):
    run, call = ask(submission, web, [DROPPED] * 5)
    check_gives_up(run, call, "ConnectionError")


def test_refused(submission, web):
    run, call = ask(submission, web, [REFUSED] * 5)
    assert run.measure("attempts", len(call.attempts)) <= 1, (
        "needless-retry: The carrier refused the parcel, and your code asked again."
    )
    check_outcome(call, {"raised": "Refused"})


def test_slow_attempt(submission, web):
    run, call = ask(submission, web, [STUCK])
    first, *later = call.attempts
    assert not (later and later[0].start < first.end - SLACK), (
        "left-running: Your code began a second attempt, but left the first one running."
    )
    check_timeout(run, first)
    check_outcome(call, call.quote)
    assert not wrong_pause(call), f"wrong-backoff: {wrong_pause(call)}"
    # The first failure differs from the last, whose error is the one to raise.
    run, call = ask(submission, web, [DROPPED, STUCK, STUCK, STUCK])
    if stuck := call.attempts[1:MOST_ATTEMPTS]:
        check_timeout(run, max(stuck, key=lambda attempt: abs(attempt.end - attempt.start - 1)))
    check_gives_up(run, call, "TimeoutError")
    assert not wrong_pause(call), f"wrong-backoff: {wrong_pause(call)}"


def test_deadline(submission, web):
    during_an_attempt, during_a_pause = ([DROPPED, STUCK, STUCK, STUCK], 0.8), ([*[DROPPED] * 3, STUCK], 1.3)
    for setbacks, within in (during_an_attempt, during_a_pause):
        run, call = ask(submission, web, setbacks, within=within)
        check_loop_is_free(run)
        assert run.measure("ended at", call.ended, "s") <= round(within + SLACK, 2), (
            f"deadline-missed: The caller allowed {within:g} s, and your code took {call.ended:.2f} s."
        )
        check_outcome(call, {"raised": "TimeoutError"})
        # Only a pause that would pass the deadline is a reason to stop before it.
        assert call.ended >= within - SLACK or len(call.attempts) >= 3, (
            f"gave-up-early: Your code gave up after {call.ended:.2f} s, though the caller allowed {within:g} s."
        )
        check_nothing_runs_on(call)


def test_cancel(submission, web):
    during_an_attempt, during_a_pause = ([STUCK], 0.5), ([DROPPED, STUCK], 0.15)
    for setbacks, cancel_after in (during_an_attempt, during_a_pause):
        run, call = ask(submission, web, setbacks, cancel_after=cancel_after)
        check_loop_is_free(run)
        marks = dict(run.marks)
        if "cancelled" not in marks:
            check_outcome(call, {"raised": "CancelledError"})
        assert run.starts_after("cancelled") == 0
        delay = call.ended - marks["cancelled"]
        assert delay <= SLACK, f"cancel-ignored: After the cancellation, your code went on for {delay:.2f} s."
        check_outcome(call, {"raised": "CancelledError"})
        check_nothing_runs_on(call)
