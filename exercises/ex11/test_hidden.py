import asyncio
import math
import random
import threading
from bisect import bisect
from collections import Counter, defaultdict
from itertools import compress, count, pairwise, product
from typing import NamedTuple

from carrier import Carrier, Refused

MAX_ATTEMPTS = 4
PAUSES = [0.2, 0.4, 0.8]
SLACK, ROUNDING = 0.1, 0.001
PAUSE_SHORT_BY, PAUSE_LONG_BY = 0.015, 0.05  # a pause seems longer if the failure is noticed late
SAME_URL = "http://carrier.example/"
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
        self.plans, self.secret = {plan.url: plan for plan in reversed(plans)}, secret
        self.counts, self.started, self.quotes = Counter(), defaultdict(threading.Event), count(1)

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
        return "" if attempt is EMPTY else self.secret(f"quote {next(self.quotes)}")


def ask(submission, workload, *waves, about="", on_loop=False):
    """Returns a call for each plan, all from one process.

    The plans of a wave overlap. If they have one URL, they share the first one's script, and their attempts.
    """
    urls = (f"http://carrier.example/{number}" for number in range(1, 100))
    waves = [[plan._replace(url=plan.url or next(urls)) for plan in wave] for wave in waves]
    plans = [plan for wave in waves for plan in wave]
    carrier = workload.service(ScriptedCarrier(plans, workload.secret), noun="attempt")
    later = {url: [plan for plan in plans if plan.url == url][1:] for url in carrier.plans}

    def next_plan(url: str) -> None:
        if later.get(url):
            carrier.plans[url], carrier.counts[url] = later[url].pop(0), 0

    async def wait_to_cancel(url: str) -> bool:
        if url not in carrier.plans or not (cancel := carrier.plans[url].cancel):
            return False
        carrier.started[url, cancel[0]].wait()
        return await asyncio.sleep(cancel[1], True)

    calls = [[(plan.url, plan.within, plan.delay) for plan in wave] for wave in waves]
    canceller = wait_to_cancel if any(plan.cancel for plan in plans) else None
    run = submission.call(
        "get_quote", calls, canceller, next_plan, driver="in_waves", on_loop=on_loop, about=about or str(plans[0])
    )
    attempts = attempts_of_each(run, waves)
    rows = defaultdict(list)
    for number, made in enumerate(attempts, 1):
        for attempt in made:
            rows[attempt.key, attempt.start].append(str(number))

    def row_of(call):
        if call.operation != "attempt":
            return "until cancelled" if call.operation == "wait_to_cancel" else ""
        numbers = rows.get((call.key, call.start))
        return f"call {' or '.join(dict.fromkeys(numbers))}" if numbers and len(plans) > 1 else "attempts"

    run.name_rows(row_of)
    outcomes = run.result
    assert isinstance(outcomes, list) and [type(each) for each in outcomes] == [dict] * len(plans), (
        "wrong-result: The outcomes could not be checked."
    )
    if on_loop and float(run.longest_stall) > SLACK:  # only then is the figure worth a place in the report
        assert run.longest_stall <= SLACK
    return [Call(run, *each) for each in zip(plans, attempts, outcomes, strict=True)]


def attempts_of_each(run, waves):
    """For each plan, the attempts at its URL until a later wave uses that URL."""
    attempts, turns = [], Counter()
    for wave in waves:
        for url in (plan.url for plan in wave):
            changes = [call.start for call in run.calls("next_plan") if call.arguments == (url,)]
            made = [call for call in run.calls("attempt") if call.arguments == (url,)]
            attempts.append([call for call in made if bisect(changes, call.start) == turns[url]])
        turns.update({plan.url for plan in wave})
    return attempts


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
        if not due - PAUSE_SHORT_BY <= pause <= due * 1.5 + PAUSE_LONG_BY:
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


def ask_and_stay(submission, workload, first, second):
    """Two calls, and then two ordinary ones. During the third, the carrier sees what is left of the first two."""
    about = f"call 1 ({first}); then call 2 ({second}); then two ordinary calls, the last for the URL of call 2"
    ordinary = Plan([DROPPED] * 3)
    plans = [first, second._replace(url=SAME_URL), ordinary, ordinary._replace(url=SAME_URL)]
    return ask(submission, workload, *([plan] for plan in plans), about=about)


def can_be_told_apart(first, second):
    """Whether the attempts at one URL can be divided between two calls so that both are right."""

    def is_right(call, attempts):
        plan = Plan([DROPPED for attempt in attempts if attempt.error])
        call = call._replace(plan=plan, attempts=attempts)
        return not (wrong_outcome(call) or wrong_pause(call))

    attempts = first.attempts
    return len(attempts) <= 2 * MAX_ATTEMPTS and any(
        is_right(first, list(compress(attempts, chosen)))
        and is_right(second, list(compress(attempts, (not each for each in chosen))))
        for chosen in product((True, False), repeat=len(attempts))
    )


def check_nothing_runs_on(call, end):
    for attempt in call.attempts:
        assert attempt.end <= end + SLACK, (
            f"left-running: A call was over at {end:.2f} s, but its attempt{attempt.at} ran until {attempt.end:.2f} s."
        )


def test_recovers(submission, workload):
    scripts = [[ANSWERS], [DROPPED, DROPPED, ANSWERS], [RESET, EMPTY]]
    submission.for_each(scripts, lambda script: check(wrong_outcome(*ask(submission, workload, [Plan(script)]))))

    plan = Plan([DROPPED, DROPPED, ANSWERS], url=SAME_URL)
    about = "two calls for one URL, one after the other; each time the carrier drops, drops, answers"
    _, second = ask(submission, workload, [plan], [plan], about=about)
    check(carried_over(wrong_outcome(second), 2))


def test_backoff(submission, workload):
    plan = Plan([DROPPED, RESET, DROPPED, ANSWERS])
    (call,) = ask(submission, workload, [plan], on_loop=True)
    check(wrong_outcome(call) or wrong_pause(call))

    plan = Plan([DROPPED] * 3)
    again = [plan._replace(url=SAME_URL), Plan([DROPPED] * 4, url=SAME_URL), plan._replace(url=SAME_URL)]
    plans = [plan] * (DRAWS - 1) + again
    about = (
        f"{len(plans)} calls one after another, the last three for one URL; the carrier drops three attempts of each,"
        f" and all four of call {DRAWS + 1}"
    )
    calls = ask(submission, workload, *([each] for each in plans), about=about)
    faults = [wrong_pause(call) or wrong_outcome(call) for call in calls[:DRAWS]]
    # Bad luck spoils some calls. What an earlier call left behind spoils them all.
    check(all(faults[1:]) and not faults[0] and carried_over(faults[1], 2))
    check(next(filter(None, faults), ""))
    for number, call in enumerate(calls[DRAWS:], DRAWS + 1):
        check(carried_over(wrong_pause(call), number))

    about = "three calls overlap, from 0, 0.33 and 0.91 s, the first two for one URL; each has three attempts dropped"
    # These are so brief that it does no harm if the attempts of all calls take turns.
    drop, answer = DROPPED._replace(seconds=0.002), ANSWERS._replace(seconds=0.002)
    twin, other = Plan([drop] * 6 + [answer] * 2, url=SAME_URL), Plan([drop] * 3 + [answer], delay=0.91)
    first, second, third = ask(submission, workload, [twin, twin._replace(delay=0.33), other], about=about)
    check(carried_over(wrong_outcome(third) or wrong_pause(third), 3))
    assert can_be_told_apart(first, second), (
        "carried-over: A call by itself is right. But two that overlap, for one URL, did not each make their own"
        f" attempts{last_line(first)}, with their own pauses."
    )


def test_gives_up(submission, workload):
    def gives_up(script):
        (call,) = ask(submission, workload, [Plan(script)])
        check(wrong_outcome(call))
        check_no_wait_at_the_end(call)

    # In the second, the last error differs from the others.
    submission.for_each([[DROPPED] * 5, [*[DROPPED] * 3, RESET, DROPPED]], gives_up)

    # The first call has time for four attempts, but not for a further pause.
    ordinary = Plan([DROPPED] * 3)
    plans = [Plan([DROPPED] * 5, 2.5), ordinary, Plan([DROPPED, REFUSED]), ordinary]
    about = (
        "four calls for one URL, one after another; call 1 has within=2.5, and the carrier drops all its attempts;"
        " call 3 is refused; calls 2 and 4 get a quote at the fourth attempt"
    )
    calls = ask(submission, workload, *([plan._replace(url=SAME_URL)] for plan in plans), about=about)
    attempts = calls[0].attempts
    # If its pauses were too long for four attempts, another check says so.
    if len(attempts) == MAX_ATTEMPTS and attempts[-1].end < plans[0].within - SLACK:
        check(wrong_outcome(calls[0]))
    for number in (2, 4):
        check_starts_afresh(submission, workload, calls[number - 1], number)


def test_refused(submission, workload):
    plans = [Plan([*[DROPPED] * failures, REFUSED, REFUSED]) for failures in (1, 3)]
    plans.append(Plan([REFUSED] * 2, 0.2))  # no time for a pause, which must not turn the refusal into a timeout
    submission.for_each(plans, lambda plan: check(wrong_outcome(*ask(submission, workload, [plan]))))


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
    check(wrong_outcome(*ask(submission, workload, [Plan([DROPPED, ANSWERS], 0.57)])))

    *calls, third, fourth = ask_and_stay(submission, workload, in_an_attempt, in_a_pause)
    for call in calls:
        if call.attempts:
            check_nothing_runs_on(call, call.attempts[0].start + call.plan.within)
    check(carried_over(wrong_error(calls[1], TimeoutError), 2))
    check_starts_afresh(submission, workload, third, 3)
    check_starts_afresh(submission, workload, fourth, 4)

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
        check(
            ended < moment - ROUNDING
            and (wrong_outcome(call) or "wrong-result: The call ended before it was cancelled.")
        )
        check_no_new_attempt(call)
        assert ended - moment <= SLACK, (
            f"cancel-ignored: Once cancelled, your code waited {ended - moment:.2f} s"
            f"{call.run.at.waiting(moment, ended)}."
        )
        check(wrong_error(call, asyncio.CancelledError))

    in_an_attempt, in_a_pause = Plan([STUCK], cancel=(1, 0.5)), Plan([DROPPED, STUCK], cancel=(1, 0.15))
    later = [Plan([STUCK, STUCK], cancel=(2, 0.3)), Plan([*[DROPPED] * 3, STUCK], cancel=(4, 0.3))]
    submission.for_each([in_an_attempt, in_a_pause, *later], stops)

    *calls, third, fourth = ask_and_stay(submission, workload, in_an_attempt, in_a_pause)
    for call in calls:
        check_no_new_attempt(call)
        check_nothing_runs_on(call, cancelled_at(call))
    check_starts_afresh(submission, workload, third, 3)
    check_starts_afresh(submission, workload, fourth, 4)
