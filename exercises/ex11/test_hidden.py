import asyncio
import math
import random
import threading
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from carrier import Carrier, Refused

MAX_ATTEMPTS = 4
PAUSES = [0.2, 0.4, 0.8]
SLACK, PAUSE_SLACK = 0.1, 0.015
DRAWS = 8  # with jitter, wrong pauses can be right by luck in any one call


class Attempt(NamedTuple):
    about: str
    seconds: float
    error: type | None = None


ANSWERS, SLOW, STUCK = Attempt("answers", 0.05), Attempt("answers after 0.85 s", 0.85), Attempt("is stuck", 2.5)
EMPTY = Attempt("answers with an empty string", 0.05)
DROPPED, REFUSED = Attempt("drops", 0.05, ConnectionError), Attempt("refuses", 0.05, Refused)
RESET = Attempt("resets after 0.3 s", 0.3, ConnectionResetError)


class Plan(NamedTuple):
    """One call of get_quote. After its script, the carrier answers."""

    script: list
    within: float = 10
    cancel: tuple | None = None  # after the start of which attempt, and how long after
    delay: float = 0
    url: str = ""  # a new one, unless it is named

    def __str__(self):
        text = f"within={self.within:g}; the carrier {', '.join(attempt.about for attempt in self.script)}"
        return text + (f"; cancelled {self.cancel[1]:g} s after attempt {self.cancel[0]} starts" if self.cancel else "")

    def model(self):
        """How many attempts it takes, and its error, if it has time and is not cancelled."""
        for number, attempt in enumerate([*self.script, ANSWERS], 1):
            error = TimeoutError if attempt.seconds > 1 else attempt.error
            if error in (None, Refused) or number == MAX_ATTEMPTS:
                return number, error
        return None


class Call(NamedTuple):
    run: object
    plan: Plan
    attempts: list
    outcome: dict

    @property
    def raised(self):
        """The names of the error's class and of its bases."""
        names = self.outcome.get("raised")
        return [str(name) for name in names] if isinstance(names, list) else []


class ScriptedCarrier(Carrier):
    def __init__(self, plans, secret):
        self.plans, self.secret = plans, secret
        self.counts, self.started = Counter(), defaultdict(threading.Event)

    async def attempt(self, url: str) -> str:
        if url not in self.plans:
            raise Refused("the carrier has no such page")
        self.counts[url] += 1
        number, script = self.counts[url], self.plans[url].script
        self.started[url, number].set()
        attempt = script[number - 1] if number <= len(script) else ANSWERS
        await asyncio.sleep(attempt.seconds)
        if attempt.error:
            raise attempt.error(f"the carrier {attempt.about}")
        return "" if attempt is EMPTY else self.secret(f"quote {self.counts.total()}")


def ask(submission, workload, *waves, about="", on_loop=False):
    """Returns a call for each plan, all from one process. The plans of a wave overlap."""
    urls = (f"http://carrier.example/{number}" for number in range(1, 100))
    waves = [[plan._replace(url=plan.url or next(urls)) for plan in wave] for wave in waves]
    plans = [plan for wave in waves for plan in wave]
    carrier = workload.service(ScriptedCarrier({plan.url: plan for plan in plans}, workload.secret), noun="attempt")

    async def wait_to_cancel(url: str) -> bool:
        if url not in carrier.plans or not (cancel := carrier.plans[url].cancel):
            return False
        carrier.started[url, cancel[0]].wait()
        return await asyncio.sleep(cancel[1], True)

    calls = [[(plan.url, plan.within, plan.delay) for plan in wave] for wave in waves]
    canceller = wait_to_cancel if any(plan.cancel for plan in plans) else None
    run = submission.call(
        "get_quote", calls, canceller, driver="in_waves", on_loop=on_loop, about=about or str(plans[0])
    )
    rows = {plan.url: f"call {number}" if len(plans) > 1 else "attempts" for number, plan in enumerate(plans, 1)}
    run.name_rows(lambda call: rows.get(call.arguments[0]) if call.operation == "attempt" else "until cancelled")
    outcomes = run.result
    assert isinstance(outcomes, list) and [type(each) for each in outcomes] == [dict] * len(plans), (
        "wrong-result: The outcomes could not be checked."
    )
    if on_loop and float(run.longest_stall) > SLACK:  # only then is the figure worth a place in the report
        assert run.longest_stall <= SLACK
    return [
        Call(run, plan, [call for call in run.calls("attempt") if call.arguments == (plan.url,)], outcome)
        for plan, outcome in zip(plans, outcomes, strict=True)
    ]


def wrong_error(call, error):
    at = call.run.at
    if not call.raised:
        return f"error-swallowed: {error.__name__} was lost{at.caught}{at.returned}. Your code should raise it."
    if error.__name__ not in call.raised:
        return f"wrong-result: Your code raised {call.raised[0]}{at.raised}{last_line(call)}, not {error.__name__}."
    return ""


def last_line(call):
    return call.attempts[-1].at if call.attempts else ""


def gave_up(call):
    where, made = call.run.at.raised + last_line(call), len(call.attempts)
    return f"gave-up-early: Your code raised {call.raised[0]}{where} after attempt {made} of 4, with time left."


def wrong_outcome(call):
    """What is wrong with a call that has time and is not cancelled, if anything."""
    (needed, error), attempts, at = call.plan.model(), call.attempts, call.run.at
    if not attempts:
        return f"wrong-result: Your code ended{at.raised}{at.returned} without asking the carrier."
    if len(attempts) > needed:
        extra = attempts[needed].at
        if error is Refused:
            return f"needless-retry: The carrier refused, but your code went on{at.caught}{extra} and asked again."
        if error:
            return f"needless-retry: Your code made a fifth attempt{extra}. Only 4 are allowed, timeouts included."
        return f"repeated-work: Your code asked again{extra} after the carrier had answered."
    if len(attempts) < needed and {"ConnectionError", "TimeoutError"}.intersection(call.raised):
        return gave_up(call)
    if error:
        return wrong_error(call, error) or ("" if len(attempts) == needed else gave_up(call))
    if call.raised:
        return f"wrong-result: Your code raised {call.raised[0]}{at.raised}, but the carrier had a quote."
    if attempts[-1].fate != "answers" or call.outcome != {"returned": attempts[-1].result}:
        return f"wrong-result: What your code returned{at.returned} is not the carrier's quote."
    return ""


def wrong_pause(call):
    """The first pause that is too short or too long, if any."""
    for number, ((failed, then), due) in enumerate(zip(pairwise(call.attempts), PAUSES, strict=False), 1):
        pause = max(0, then.start - failed.end)
        if not due - PAUSE_SLACK <= pause <= due * 1.5 + PAUSE_SLACK:
            attempt = f"attempt {number}" if failed.fate else f"attempt {number}, which timed out,"
            where, allowed = call.run.at.waiting(failed.end, then.start) + then.at, f"{due:g} to {due * 1.5:g}"
            return f"wrong-backoff: After {attempt} the pause{where} was {pause:.2f} s, not {allowed} s."
    return ""


def check(fault):
    assert not fault, fault


def carried_over(fault, number):
    return fault and f"carried-over: A call by itself is right, but call {number} is not. {fault.partition(': ')[2]}"


def check_no_wait_at_the_end(call):
    last, ended = call.attempts[-1].end, float(call.run.elapsed)
    assert ended - last <= SLACK, (
        f"needless-wait: After the last attempt, your code waited {ended - last:.2f} s"
        f"{call.run.at.waiting(last, ended)} before it raised the error."
    )


def check_starts_afresh(submission, workload, call, number):
    """If the same call also goes wrong by itself, another check says why."""
    if (fault := wrong_outcome(call)) and not wrong_outcome(*ask(submission, workload, [call.plan])):
        assert call.run.result  # so that the report shows this run, and not the one just made
        check(carried_over(fault, number))


def ask_and_stay(submission, workload, *plans):
    """The calls one after another, and then an ordinary one, during which the carrier sees what is left of them."""
    about = "; then ".join([*(f"call {number} ({plan})" for number, plan in enumerate(plans, 1)), "an ordinary call"])
    return ask(submission, workload, *([plan] for plan in plans), [Plan([DROPPED] * 3)], about=about)


def check_nothing_runs_on(call, end):
    for attempt in call.attempts:
        assert attempt.end <= end + SLACK, (
            f"left-running: A call was over at {end:.2f} s, but its attempt{attempt.at} ran until {attempt.end:.2f} s."
        )


def test_recovers(submission, workload):
    scripts = [[ANSWERS], [DROPPED, DROPPED, ANSWERS], [RESET, EMPTY]]
    submission.for_each(scripts, lambda script: check(wrong_outcome(*ask(submission, workload, [Plan(script)]))))

    plan = Plan([DROPPED, DROPPED, ANSWERS] * 2, url="http://carrier.example/")
    about = "two calls for one URL, one after the other; each time the carrier drops, drops, answers"
    _, second = ask(submission, workload, [plan], [plan], about=about)
    check(carried_over(wrong_outcome(second._replace(attempts=second.attempts[3:])), 2))


def test_backoff(submission, workload):
    plan = Plan([DROPPED, RESET, DROPPED, ANSWERS])
    (call,) = ask(submission, workload, [plan], on_loop=True)
    check(wrong_outcome(call) or wrong_pause(call))

    plan = Plan([DROPPED] * 3)
    about = f"{DRAWS} calls one after another; each time the carrier drops three attempts"
    faults = [
        wrong_pause(call) or wrong_outcome(call) for call in ask(submission, workload, *[[plan]] * DRAWS, about=about)
    ]
    # Bad luck spoils some calls. What an earlier call left behind spoils them all.
    check(all(faults[1:]) and not faults[0] and carried_over(faults[1], 2))
    check(next(filter(None, faults), ""))

    about = "three calls overlap, from 0, 0.33 and 0.91 s; each time the carrier drops three attempts"
    brief = Plan([DROPPED._replace(seconds=0.002)] * 3 + [ANSWERS._replace(seconds=0.002)])
    calls = ask(submission, workload, [brief._replace(delay=delay) for delay in (0, 0.33, 0.91)], about=about)
    for number, call in enumerate(calls, 1):
        check(carried_over(wrong_outcome(call) or wrong_pause(call), number))


def test_gives_up(submission, workload):
    def gives_up(script):
        (call,) = ask(submission, workload, [Plan(script)])
        check(wrong_outcome(call))
        check_no_wait_at_the_end(call)

    # In the second, the last error differs from the others.
    submission.for_each([[DROPPED] * 5, [*[DROPPED] * 3, RESET, DROPPED]], gives_up)


def test_refused(submission, workload):
    scripts = [[*[DROPPED] * failures, REFUSED, REFUSED] for failures in (0, 1, 3)]
    submission.for_each(scripts, lambda script: check(wrong_outcome(*ask(submission, workload, [Plan(script)]))))


def test_slow_attempt(submission, workload):
    def times_out(script):
        (call,) = ask(submission, workload, [Plan(script)])
        for first, then in pairwise(call.attempts):
            assert then.start >= first.end - SLACK, (
                f"left-running: Your code began another attempt, but left the one before running{first.at}."
            )
        for attempt, planned in zip(call.attempts, script, strict=False):
            length, where = attempt.end - attempt.start, call.run.at.waiting(attempt.start, attempt.end) + attempt.at
            assert length <= 1 + SLACK, (
                f"no-timeout: Your code waited {length:.2f} s{where} for an attempt that has 1 s."
            )
            assert length >= min(planned.seconds, 1 - SLACK) - 0.001, (
                f"gave-up-early: Your code hung up{where} after {length:.2f} s, on an attempt that has 1 s."
            )
        check(wrong_outcome(call) or wrong_pause(call))
        if call.raised:
            check_no_wait_at_the_end(call)

    chance = random.Random(11)
    mixed = [*chance.sample([STUCK, RESET, DROPPED], 3), DROPPED]
    submission.for_each([[STUCK, SLOW], [DROPPED, STUCK, STUCK, STUCK], mixed], times_out)


def test_deadline(submission, workload):
    def runs_out(plan):
        (call,) = ask(submission, workload, [plan], on_loop=True)
        ended, attempts = float(call.run.elapsed), call.attempts
        assert ended <= plan.within + SLACK, (
            f"deadline-missed: The caller allowed {plan.within:g} s, but your code"
            f" waited{call.run.at.waiting(plan.within, ended)} until {ended:.2f} s."
        )
        # Only a pause that would pass the deadline is a reason to stop before it.
        failed = attempts and (attempts[-1].error or attempts[-1].end - attempts[-1].start >= 1 - SLACK)
        longest_pause = 1.5 * PAUSES[len(attempts) - 1] if failed and len(attempts) < MAX_ATTEMPTS else 0
        check(call.raised and ended + longest_pause < plan.within - SLACK and gave_up(call))
        check(wrong_error(call, TimeoutError))

    in_a_pause, in_an_attempt = Plan([*[DROPPED] * 3, STUCK], 1.33), Plan([DROPPED, STUCK, STUCK], 0.83)
    others = [Plan([STUCK], 0), Plan([STUCK] * 3, 2.33), Plan([*[DROPPED] * 3, STUCK], 2.37)]
    submission.for_each([in_an_attempt, in_a_pause, *others], runs_out)
    check(wrong_outcome(*ask(submission, workload, [Plan([DROPPED, ANSWERS], 0.63)])))

    *calls, last = ask_and_stay(submission, workload, in_an_attempt, in_a_pause)
    for call in calls:
        if call.attempts:
            check_nothing_runs_on(call, call.attempts[0].start + call.plan.within)
    check(carried_over(wrong_error(calls[1], TimeoutError), 2))
    check_starts_afresh(submission, workload, last, 3)

    patient, hasty = Plan([DROPPED] * 3), Plan([STUCK], 0.43, delay=0.1)
    about = "a call with within=10, whose carrier drops three attempts, overlaps with one with within=0.43"
    first, _ = ask(submission, workload, [patient, hasty], about=about)
    check_starts_afresh(submission, workload, first, 1)


def cancelled_at(call):
    number, delay = call.plan.cancel
    return call.attempts[number - 1].start + delay if len(call.attempts) >= number else math.inf


def check_no_new_attempt(call):
    for attempt in call.attempts:
        assert attempt.start <= cancelled_at(call) + 0.01, (
            f"cancel-ignored: Your code was cancelled at {cancelled_at(call):.2f} s, but it went"
            f" on{call.run.at.caught}{attempt.at} and made another attempt."
        )


def test_cancel(submission, workload):
    def stops(plan):
        (call,) = ask(submission, workload, [plan], on_loop=True)
        moment, ended = cancelled_at(call), float(call.run.elapsed)
        if plan in later and moment == math.inf:
            return  # another check says why it did not get that far
        check(ended < moment and (wrong_outcome(call) or "wrong-result: The call ended before it was cancelled."))
        check_no_new_attempt(call)
        assert ended - moment <= SLACK, (
            f"cancel-ignored: Once cancelled, your code waited {ended - moment:.2f} s"
            f"{call.run.at.waiting(moment, ended)}."
        )
        check(wrong_error(call, asyncio.CancelledError))

    in_an_attempt, in_a_pause = Plan([STUCK], cancel=(1, 0.5)), Plan([DROPPED, STUCK], cancel=(1, 0.15))
    later = [Plan([STUCK, STUCK], cancel=(2, 0.3)), Plan([*[DROPPED] * 3, STUCK], cancel=(4, 0.3))]
    submission.for_each([in_an_attempt, in_a_pause, *later], stops)

    *calls, last = ask_and_stay(submission, workload, in_an_attempt, in_a_pause)
    for call in calls:
        check_no_new_attempt(call)
        check_nothing_runs_on(call, cancelled_at(call))
    check_starts_afresh(submission, workload, last, 3)
