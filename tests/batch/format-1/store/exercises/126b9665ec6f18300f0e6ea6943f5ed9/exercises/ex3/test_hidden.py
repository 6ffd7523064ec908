# Any share that is fixed in advance (blocks, strides, pairs, rounds of four) takes half as long again.
UNEVEN = [0.2, 2.3, 0.9, 0.3, 0.2, 0.4, 0.3, 0.3, 0.4, 0.7, 0.3, 0.2, 2.3, 2.3, 0.9, 0.5]


def test_order(submission, workload):
    jobs = workload.jobs(16, cost=UNEVEN)
    run = submission.call("crunch_all", jobs.inputs)
    assert run.result == jobs.results


def test_overlap(submission, workload):
    jobs = workload.jobs(8, cost=1.0)
    run = submission.call("crunch_all", jobs.inputs)
    assert run.result == jobs.results
    assert run.elapsed < 7.5


def test_all_cores(submission, workload):
    jobs = workload.jobs(8, cost=1.0)
    run = submission.call("crunch_all", jobs.inputs)
    assert run.result == jobs.results
    assert run.elapsed < 2.3


def test_uneven(submission, workload):
    jobs = workload.jobs(16, cost=UNEVEN)
    run = submission.call("crunch_all", jobs.inputs)
    assert run.result == jobs.results
    assert run.elapsed <= jobs.next_free_core_seconds * 1.1


def test_many(submission, workload):
    jobs = workload.jobs(100, cost=0.05)
    run = submission.call("crunch_all", jobs.inputs)
    assert run.result == jobs.results
    assert run.elapsed < 1.6
    assert run.processes <= 4


def test_error(submission, workload):
    jobs = workload.jobs(3, cost=[1.0, 0.5, 1.0], failing=[1])
    run = submission.call("crunch_all", jobs.inputs)
    assert run.raised(ValueError)


def test_empty(submission):
    run = submission.call("crunch_all", [])
    assert run.result == []
