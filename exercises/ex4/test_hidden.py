import heapq
from collections import Counter

BAD_GATEWAY = "502 Bad Gateway"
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


def serve_with_a_crash(submission, workload):
    costs = [0.83, 0.55, 0.91, 0.62, 0.74, 0.67, 0.58, 0.79, 0.51]
    requests = stage(workload, costs, setbacks={1: [(0.3, "crashes")]})
    run = submission.call("serve", requests.inputs, 3)
    tries = sum(piece.key == requests.inputs[1] for piece in run.work)
    assert tries != 1, "request-lost: The worker with request 2 died, and that request was never tried again."
    assert run.result == requests.results
    return requests, run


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
    serve_with_a_crash(submission, workload)


def test_replaced(submission, workload):
    requests, run = serve_with_a_crash(submission, workload)
    tries = Counter(piece.key for piece in run.work if piece.key != requests.inputs[1])
    assert max(tries.values()) == 1, "repeated-work: One worker died, and the requests of others were started again."
    crashed_at = min(piece.end for piece in run.work if piece.key == requests.inputs[1])
    busy = run.measure("workers after the crash", busiest(run.work, since=crashed_at))
    assert busy >= 3, f"not-replaced: After the crash, only {busy:g} of the 3 workers were ever at work together."
    assert run.most_at_once <= 3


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
