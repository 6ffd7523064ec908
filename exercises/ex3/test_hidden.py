import operator

from grader.suite import seconds_after_first

# Shares that are fixed in advance (blocks, strides, pairs, rounds) take too long, and so does shortest first.
UNEVEN = [0.2, 0.7, 2.5, 0.3, 0.2, 0.4, 0.3, 0.3, 0.4, 0.9, 0.3, 0.2, 2.3, 2.3, 0.9, 0.5]
LONG_RESULT = 700  # characters: a hundred of them are more than a pipe holds


def crunch_uneven(submission, workload):
    jobs = workload.jobs(16, cost=UNEVEN)
    run = submission.call("crunch_all", jobs.inputs)
    assert run.result == jobs.results
    return jobs, run


def crunch_twice(submission, workload):
    """First a single job, and then seven out of five, so that some are equal. Returns the run and its due result."""
    jobs, picks = workload.jobs(5, cost=[0.1, 0.9, 0, 0.8, 0.7]), [4, 3, 2, 1, 0, 3, 4]
    run = submission.call_in_turn("crunch_all", [jobs.inputs[:1]], [[jobs.inputs[at] for at in picks]])
    return run, [jobs.results[:1], [jobs.results[at] for at in picks]]


def test_order(submission, workload):
    def second_call():
        run, results = crunch_twice(submission, workload)
        assert run.result == results

    submission.for_each([lambda: crunch_uneven(submission, workload), second_call], operator.call)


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

    def second_call(_):
        """If that call fails, another check says why."""
        run, _ = crunch_twice(submission, workload)
        seconds = seconds_after_first(run.calls())
        assert seconds < 2.3, (
            f"too-few-at-once: After a call with one job, 7 jobs of under 1 s took {seconds:.1f} s{run.at.limited}."
        )

    submission.for_each([None], second_call)


def test_uneven(submission, workload):
    jobs, run = crunch_uneven(submission, workload)
    assert run.elapsed <= jobs.next_free_core_seconds * 1.1


def test_many(submission, workload):
    jobs = [f"job{number}:0.05" for number in range(1, 101)]
    results = [workload.job(job, 0.05, workload.secret(job).ljust(LONG_RESULT, ".")) for job in jobs]
    about = f"crunch_all of 100 jobs of 0.05 s, each with a result of {LONG_RESULT} characters"
    run = submission.call("crunch_all", jobs, about=about)
    assert run.result == results
    assert run.elapsed < 1.6
    assert run.processes <= 4


def test_error(submission, workload):
    def check(case):
        costs, failing = case
        run = submission.call("crunch_all", workload.jobs(len(costs), costs, failing).inputs)
        assert run.raised(ValueError)

    the_first_fails_last = [1.0, 0.5], [0]
    more_fail_than_there_are_cores = [1.0, 0.5, 0.4, 0.3, 0.2, 0.1], [1, 2, 3, 4, 5]
    submission.for_each([the_first_fails_last, more_fail_than_there_are_cores], check)


def test_empty(submission):
    run = submission.call("crunch_all", [])
    assert run.result == []
