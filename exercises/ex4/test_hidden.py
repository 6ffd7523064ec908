import heapq
from collections import Counter

BAD_GATEWAY = "502 Bad Gateway"
REPLACED_WITHIN = 1.1  # the lesson's second, and time to hand out a request
# Shares that are fixed in advance, and rounds of six, take a third as long again or more.
UNEVEN = [2.9, 0.31, 0.52, 0.23, 0.74, 0.45, 1.9, 2.1, 0.37, 0.58, 0.29, 0.66, 1.3, 1.5, 0.41, 0.33]


def stage(workload, costs, setbacks=None):
    return workload.jobs(len(costs), cost=costs, setbacks=setbacks, cpu=False, noun="request")


def next_free_worker_seconds(costs, workers):
    free_at = [0.0] * workers
    for cost in costs:
        heapq.heapreplace(free_at, free_at[0] + cost)
    return max(free_at)


def busiest(work, since=0.0):
    """The most processes that had a request at one moment."""
    moments = [piece.start + 0.01 for piece in work if piece.start >= since]
    return max((len({p.process for p in work if p.start <= moment < p.end}) for moment in moments), default=0)


def why_slow(run, workers):
    """The general rules do not know the size of the pool."""
    at_once, processes = run.most_at_once, busiest(run.work)
    if float(at_once) <= 1 or float(run.repeats):
        return ""
    if processes == 1:
        return "one-process: The requests overlapped, but within one process, where one crash would end them all."
    if processes < workers:
        return f"too-few-at-once: Only {processes} of the {workers} workers ever had a request at once."
    return "unbalanced: Some workers stood idle while requests were still waiting for one."


def serve_within(submission, requests, workers, seconds):
    run = submission.call("serve", requests.inputs, workers)
    assert run.result == requests.results
    cause = why_slow(run, workers)
    assert run.elapsed < seconds, cause
    assert busiest(run.work) > 1, cause


def crashes_of(run, request):
    return [piece.end for piece in run.work if piece.key == request and piece.fate == "crashes"]


def check_others_undisturbed(run):
    started = [piece.key for piece in run.work if piece.fate != "crashes"]
    assert len(set(started)) == len(started), (
        "repeated-work: One worker died, and the requests of others were started again."
    )


def serve_with_crashes(submission, workload):
    """Two requests kill one worker each."""
    costs = [0.83, 0.55, 0.91, 0.62, 0.74, 0.67, 0.58, 0.79, 0.51]
    requests = stage(workload, costs, setbacks={1: [(0.3, "crashes")], 7: [(0.26, "crashes")]})
    run = submission.call("serve", requests.inputs, 3)
    tries = Counter(piece.key for piece in run.work)
    assert tries[requests.inputs[1]] != 1, (
        "request-lost: The worker with request 2 died, and that request was never tried again."
    )
    if run.result != requests.results:  # requests that went down with another's worker may have used up their tries
        check_others_undisturbed(run)
    assert tries[requests.inputs[7]] != 1, (
        "crashes-miscounted: Request 8 killed one worker and was never tried again, though request 2 had been."
    )
    assert run.result == requests.results
    return requests, run


def check_replaced_after_giving_up(submission, workload):
    """The long requests crash once, so that they are still to do if retries go to the back of the queue."""
    setbacks = {0: [(0.2, "crashes")] * 2, 1: [(0.31, "crashes")], 2: [(0.37, "crashes")]}
    requests = stage(workload, [0.1, 3.0, 3.1], setbacks)
    run = submission.call("serve", requests.inputs, 2)
    given_up = max(crashes_of(run, requests.inputs[0]), default=0)
    done_early = any(
        piece.key in requests.inputs[1:] and piece.fate == "answers" and piece.end <= given_up + REPLACED_WITHIN
        for piece in run.work
    )
    assert done_early or busiest(run.work, since=given_up) >= 2, (
        "not-replaced: Request 1 killed a second worker, and from then on the pool of 2 was a worker short."
    )


def test_order(submission, workload):
    requests = stage(workload, [0.9, 0.3, 0.7, 0.5, 0.8, 0.4])
    run = submission.call("serve", requests.inputs, 3)
    assert run.result == requests.results
    assert run.repeats == 0


def test_overlap(submission, workload):
    serve_within(submission, stage(workload, [0.9, 0.3, 0.7, 0.5, 0.8, 0.4]), workers=3, seconds=3.3)


def test_throughput(submission, workload):
    allowed = round(next_free_worker_seconds(UNEVEN, 6) * 1.15, 2)
    serve_within(submission, stage(workload, UNEVEN), workers=6, seconds=allowed)


def test_size(submission, workload):
    requests = stage(workload, [0.9, 0.3, 0.7, 0.5, 0.8, 0.4])
    run = submission.call("serve", requests.inputs, 3)
    assert run.result == requests.results
    used = run.processes
    assert used <= 3, f"too-many-processes: The requests ran in {used:g} processes, where the pool's size is 3."
    assert run.most_at_once <= 3


def test_no_loss(submission, workload):
    serve_with_crashes(submission, workload)


def test_replaced(submission, workload):
    requests, run = serve_with_crashes(submission, workload)
    check_others_undisturbed(run)
    crashed_at = min(crashes_of(run, requests.inputs[1]), default=0)
    busy = run.measure("workers after the crash", busiest(run.work, since=crashed_at))
    assert busy >= 3, f"not-replaced: After the crash, only {busy:g} of the 3 workers were ever at work together."
    original = {piece.process for piece in run.work if piece.start < crashed_at}
    delay = min((piece.start - crashed_at for piece in run.work if piece.process not in original), default=0)
    assert run.measure("replaced after", delay, "s") <= REPLACED_WITHIN, (
        f"replaced-late: A worker died while requests were waiting, and a new one began only {delay:.2f} s later."
    )
    assert run.most_at_once <= 3
    check_replaced_after_giving_up(submission, workload)


def test_bad_gateway(submission, workload):
    requests = stage(workload, [0.9, 0.3, 0.7, 0.5], setbacks={1: [(0.2, "crashes")] * 4})
    run = submission.call("serve", requests.inputs, 2)
    tries = sum(piece.key == requests.inputs[1] for piece in run.work)
    assert tries != 1, "request-lost: The worker with request 2 died, and that request was never tried again."
    assert run.measure("tries", tries) <= 2, (
        f"endless-retry: Request 2 kept killing its worker, and was tried {tries} times."
    )
    assert run.result == [requests.results[0], BAD_GATEWAY, *requests.results[2:]]
    assert tries > 0, "request-lost: Request 2 was never tried."
