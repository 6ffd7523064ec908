import operator
import random
from collections import Counter
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from webapp import BAD_GATEWAY

from grader.suite import greedy_seconds

MASTER = 1  # the caller's process in the log
REPLACED_WITHIN = 1.1  # the lesson's second, and time to hand out a request


class Case(NamedTuple):
    workers: int
    costs: list[float]
    crashes: dict[int, list[float]]  # by position: how long each of its first tries takes to kill its worker


def generated(seed, workers):
    """With few different times, so that deaths and responses fall in the same moment."""
    pick = random.Random(seed)
    costs = pick.choices([0.1, 0.2, 0.3], k=6)
    return Case(workers, costs, {at: [0.1] * pick.randint(1, 2) for at in pick.sample(range(6), k=3)})


SIX = Case(3, [0.9, 0.3, 0.7, 0.5, 0.8, 0.4], {})
# Shares that are fixed in advance, and rounds of six, take a third as long again or more.
UNEVEN = Case(6, [2.9, 0.31, 0.52, 0.23, 0.74, 0.45, 1.9, 2.1, 0.37, 0.58, 0.29, 0.66, 1.3, 1.5, 0.41, 0.33], {})
TWO_CRASHES = Case(3, [0.83, 0.55, 0.91, 0.62, 0.74, 0.67, 0.58, 0.79, 0.51], {1: [0.3], 7: [0.26]})
DIES_AT_ONCE = Case(1, [0.2], {0: [0]})
# The master is never without news for long, and the long requests at the end show whether the pool is whole.
BUSY = Case(2, [0.3] * 14 + [2.0] * 2, {at: [0.1] for at in (0, 4, 8, 12)})
# The long requests crash once, so that they are still to do if retries go to the back of the queue.
GIVES_UP = Case(2, [0.1, 3.0, 3.1, 3.2], {0: [0.2, 0.2], 1: [0.31], 2: [0.37], 3: [0.23]})
ALWAYS_CRASHES = Case(2, [0.9, 0.3, 0.7, 0.5], {1: [0.2] * 4})
# Nothing but the request that crashed is waiting for the new worker.
ONLY_A_RETRY = Case(2, [3.0, 0.4], {1: [0.1]})
# Enough deaths to use up a budget of restarts, or to let a growing pause pass its limit.
MANY_DEATHS = Case(1, [0.1] * 7, {at: [0.1, 0.1] for at in range(6)})


def stage(workload, case):
    """Returns the requests, and the responses that they should get."""
    setbacks = {at: [(seconds, "crashes") for seconds in times] for at, times in case.crashes.items()}
    jobs = workload.jobs(len(case.costs), case.costs, setbacks=setbacks, cpu=False, noun="request")
    given_up = [at for at, times in case.crashes.items() if len(times) >= 2]
    return jobs.inputs, [BAD_GATEWAY if at in given_up else result for at, result in enumerate(jobs.results)]


def describe(case):
    """Where there are crashes, they matter more than the times."""
    crashes = [
        f"request {at + 1} crashes after {times[0]:g} s ({'once' if len(times) == 1 else f'{len(times)} times'})"
        for at, times in sorted(case.crashes.items())
    ]
    return (
        "; ".join([f"serve with len(requests)={len(case.costs)} and workers={case.workers}", *crashes])
        if crashes
        else ""
    )


def with_named_rows(run):
    workers = list(dict.fromkeys(call.process for call in run.calls()))
    run.name_rows(lambda call: "master" if call.process == MASTER else f"worker {workers.index(call.process) + 1}")
    return run


def serve_unchecked(submission, workload, case):
    """Returns the run, the requests, and the responses that they should get."""
    requests, responses = stage(workload, case)
    return with_named_rows(submission.call("serve", requests, case.workers, about=describe(case))), requests, responses


def serve(submission, workload, case):
    run, requests, responses = serve_unchecked(submission, workload, case)
    check_responses(run, requests, responses)
    return run


def serve_twice(submission, workload, *cases):
    (first, first_responses), (second, second_responses) = (stage(workload, case) for case in cases)
    run = with_named_rows(submission.call_in_turn("serve", [first, cases[0].workers], [second, cases[1].workers]))
    check_responses(run, first + second, [first_responses, second_responses])
    return run


def serve_few_twice(submission, workload):
    return serve_twice(submission, workload, Case(2, [0.2], {}), Case(1, [0.2, 0, 0.1], {}))


def deaths(run):
    return sorted((call for call in run.work if call.fate == "crashes"), key=lambda call: call.end)


def noticed(run):
    """The line that caught the news of a death, or else the one at which the master waits."""
    return run.at.caught + "{at}"


def check_responses(run, requests, responses):
    tries, kills = Counter(call.key for call in run.work), Counter(call.key for call in deaths(run))
    for key in kills:
        request = f"request {requests.index(key) + 1}"
        if tries[key] == 1 and max(tries[each] for each in kills) > 1:
            check_others_undisturbed(run)  # a request that went down with another's worker may have used up its tries
            raise AssertionError(
                f"crashes-miscounted: Your code{noticed(run)} gave up {request}, which had killed only one worker."
            )
        assert tries[key] > 1, f"request-lost: A worker died, and your code{noticed(run)} never tried {request} again."
        assert kills[key] < 2 or tries[key] <= 2, (
            f"endless-retry: Your code{noticed(run)} tried {request} again after it had killed two workers."
        )
    if kills and run.result != responses:
        check_others_undisturbed(run)
    assert run.result == responses
    assert tries.keys() >= set(requests), f"request-lost: Your code{run.at.returned} answered a request without a try."


def check_others_undisturbed(run):
    started = [call.key for call in run.work if call.fate != "crashes"]
    assert len(set(started)) == len(started), (
        f"repeated-work: Your code{noticed(run)} started a request again, though the worker that died had another."
    )


def busiest(run, since=0.0):
    """The most processes that had a request at one moment."""
    work = run.calls()
    moments = [call.start + 0.01 for call in work if call.start >= since]
    return max((len({call.process for call in work if call.start <= at < call.end}) for at in moments), default=0)


def why_slow(run, workers):
    """The general rules do not know the size of the pool."""
    at_once, processes = run.most_at_once, busiest(run)
    if float(at_once) <= 1 or float(run.repeats):
        return ""
    if processes == 1:
        return "one-process: The requests overlapped, but within one process, where one crash would end them all."
    if processes < workers:
        return f"too-few-at-once: Only {processes} of the {workers} workers ever had a request at once."
    return "unbalanced: Some workers stood idle while requests were still waiting for one."


def serve_within(submission, workload, case, seconds):
    run = serve(submission, workload, case)
    cause = why_slow(run, case.workers)
    assert run.elapsed < seconds, cause
    assert busiest(run) > 1, cause


def check_pool_is_whole(run, workers, death):
    busy = run.measure("workers after the crash", busiest(run, since=death.end))
    assert busy >= workers, (
        f"not-replaced: After the crash at {death.end:.2f} s, your code{noticed(run)} never had more than {busy:g} "
        f"of the {workers} workers at work."
    )


def check_never_all_idle(run):
    for end, call in zip(accumulate((call.end for call in run.work), max), run.work[1:], strict=False):
        assert call.start - end <= REPLACED_WITHIN, (
            f"needless-wait: After a crash, the master waited{run.at.waiting(end, call.start)} for "
            f"{call.start - end:.2f} s with every worker idle, though a request was still to be handled."
        )


def test_order(submission, workload):
    def six_requests():
        assert serve(submission, workload, SIX).repeats == 0

    def equal_requests():
        (same, other), (response, other_response) = stage(workload, Case(2, [0.2, 0], {}))
        run = with_named_rows(submission.call("serve", [same, other, same], 2))
        assert run.result == [response, other_response, response]
        assert run.work_order.count(same) > 1, (
            "request-lost: Two requests are equal, and your code{at} handled only one."
        )

    submission.for_each([six_requests, equal_requests, partial(serve_few_twice, submission, workload)], operator.call)


def test_overlap(submission, workload):
    serve_within(submission, workload, SIX, seconds=3.3)


def test_throughput(submission, workload):
    serve_within(submission, workload, UNEVEN, seconds=round(greedy_seconds(UNEVEN.costs, UNEVEN.workers) * 1.15, 2))


def test_size(submission, workload):
    def check(case):
        run = serve(submission, workload, case)
        used = run.processes
        assert used <= case.workers, (
            f"too-many-processes: Your code{run.at.started} used {used:g} processes for a pool of {case.workers}."
        )
        assert run.most_at_once <= case.workers

    def smaller_second_call():
        run = serve_few_twice(submission, workload)
        used = len({call.process for call in run.work[1:]})
        assert used <= 1, (
            f"too-many-processes: In a second call, your code{run.at.started} used {used} processes for a pool of 1."
        )

    checks = [partial(check, case) for case in (SIX, Case(1, [0.2, 0.1], {}))]
    submission.for_each([*checks, smaller_second_call], operator.call)


def test_no_loss(submission, workload):
    def equal_requests():
        """The first two tries crash. If they overlap, then each request has killed just one worker."""
        (request,), _ = stage(workload, Case(2, [0.1], {0: [0.3, 0.3]}))
        about = "serve of 2 equal requests on 2 workers, which both die after 0.3 s"
        run = with_named_rows(submission.call("serve", [request, request], 2, about=about))
        responses = [call.result for call in run.work if call.fate == "answers"]
        if busiest(run) == 2:
            assert len(responses) >= 2, (
                f"crashes-miscounted: Your code{noticed(run)} gave up a request that had killed only one worker."
            )
            assert run.result == responses[:2]

    checks = [partial(serve, submission, workload, case) for case in (TWO_CRASHES, DIES_AT_ONCE)]
    submission.for_each([*checks, equal_requests], operator.call)


def test_replaced(submission, workload):
    def in_time(case, count):
        """Requests are waiting at that many deaths, and for long enough after them."""
        run = serve(submission, workload, case)
        check_others_undisturbed(run)
        first_starts = sorted({call.process: call.start for call in reversed(run.work)}.values())
        for number, death in enumerate(deaths(run)[:count]):
            check_pool_is_whole(run, case.workers, death)
            delay = min(first_starts[case.workers + number :], default=death.end) - death.end
            assert run.measure("replaced after", delay, "s") <= REPLACED_WITHIN, (
                f"replaced-late: A worker died while requests were queued, and a new one began only {delay:.2f} s "
                f"later. The master was waiting{run.at.waiting(death.end, death.end + delay)}."
            )
        assert run.most_at_once <= case.workers
        check_never_all_idle(run)

    def after_giving_up():
        run, requests, _ = serve_unchecked(submission, workload, GIVES_UP)
        answered = [call.end for call in run.work if call.key != requests[0] and call.fate == "answers"]
        for death in [death for death in deaths(run) if death.key == requests[0]][-1:]:
            if all(end > death.end + REPLACED_WITHIN for end in answered):
                check_pool_is_whole(run, GIVES_UP.workers, death)
        assert run.most_at_once <= GIVES_UP.workers

    def after_many_deaths():
        run, _, _ = serve_unchecked(submission, workload, MANY_DEATHS)
        check_never_all_idle(run)

    checks = [partial(in_time, TWO_CRASHES, 1), after_giving_up, partial(in_time, BUSY, 4)]
    submission.for_each([*checks, partial(in_time, ONLY_A_RETRY, 1), after_many_deaths], operator.call)


def test_bad_gateway(submission, workload):
    def second_call():
        """What the first call has counted must not count in the second."""
        serve_twice(submission, workload, DIES_AT_ONCE, Case(1, [0.1], {0: [0.1, 0.1]}))

    def same_request_again():
        tries = [(0.1, "crashes"), (0.1, "answers"), (0.1, "crashes")]
        jobs = workload.jobs(1, 0.1, setbacks={0: tries}, cpu=False, noun="request")
        about = "2 calls of serve with the same request and 2 workers; it crashes once in each call"
        run = with_named_rows(submission.call_in_turn("serve", [jobs.inputs, 2], [jobs.inputs, 2], about=about))
        assert run.result != [jobs.results, [BAD_GATEWAY]], (
            f"crashes-miscounted: Your code{noticed(run)} gave up a request that had killed one worker in this call."
        )
        assert run.result == [jobs.results, jobs.results]

    cases = ALWAYS_CRASHES, generated(seed=1, workers=3), MANY_DEATHS
    checks = [partial(serve, submission, workload, case) for case in cases]
    submission.for_each([*checks, second_call, same_request_again], operator.call)
