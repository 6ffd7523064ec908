from itertools import pairwise

# Fibers fall asleep in another order than they are due, and again while others sleep.
NAPS = [[0.9, 0.45], [0.2, 0.33], [1.15], [0.65, 0.12]]
FALSY = [0, "", None, []]


def stage(workload, count, cost=0.002, failing=()):
    return workload.jobs(count, cost=[cost] * count, failing=failing, cpu=False, noun="step")


def follow(submission, scripts):
    """Every step must be done. Returns the run, and each step's piece of work."""
    run = submission.call("Scheduler", scripts, driver="follow")
    done = {piece.key: piece for piece in run.work if piece.fate == "answers"}
    for number, script in enumerate(scripts, 1):
        finished = all(line in done for line in script if isinstance(line, str))
        assert finished, f"fiber-dropped: run() returned before fiber {number} had come to its end."
    return run, done


def sleep_through(submission, workload, all_naps=NAPS, cost=0.002):
    """Returns the run, and for each sleep its length as asked and as it was."""
    steps = [stage(workload, len(naps) + 1, cost).inputs for naps in all_naps]
    scripts = [
        [own[0], *(line for pair in zip(naps, own[1:], strict=True) for line in pair)]
        for own, naps in zip(steps, all_naps, strict=True)
    ]
    run, done = follow(submission, scripts)
    sleeps = [
        (nap, done[after].start - done[before].end)
        for own, naps in zip(steps, all_naps, strict=True)
        for nap, (before, after) in zip(naps, pairwise(own), strict=True)
    ]
    for asked, slept in sleeps:
        assert slept >= asked - 0.05, f"pause-skipped: A fiber asked to sleep {asked} s, and ran after {slept:.2f} s."
    return run, sleeps


def assert_sleeps_overlap(run):
    assert run.elapsed < 3.5, "sequential: The fibers slept one after another: the whole scheduler waited{at}."
    assert run.most_threads <= 1


def assert_on_time(run, sleeps):
    asked, slept = max(sleeps, key=lambda sleep: sleep[1] - sleep[0])
    assert run.measure("overslept", max(0, slept - asked), "s") <= 0.1, (
        f"overslept: A fiber asked to sleep {asked} s, and ran after {slept:.2f} s: the scheduler was waiting{{at}}."
    )


def what_was_lost(received, sent):
    if not isinstance(received, list):
        return ""
    for got, value in zip(received, sent, strict=False):
        if got != value and value in FALSY:
            instead = "None" if got is None else "another value"
            return f"value-lost: A fiber was resumed with {value!r}, but its `yield Suspend()` gave {instead}."
        if got != value:
            return "value-lost: A fiber's `yield Suspend()` did not give the value that it was resumed with."
    if len(received) > len(sent):
        return "value-lost: A suspended fiber was continued, though nobody had resumed it."
    return "fiber-dropped: run() returned while a fiber that was spawned or resumed had not had its turn."


def test_overlap(submission, workload):
    run, _ = sleep_through(submission, workload)
    assert_sleeps_overlap(run)


def test_on_time(submission, workload):
    run, sleeps = sleep_through(submission, workload)
    assert_sleeps_overlap(run)
    assert_on_time(run, sleeps)
    # Steps that take no time, so that these fibers are due at the very same moment.
    assert_on_time(*sleep_through(submission, workload, [[0.3, 0.2]] * 3, cost=0))


def test_turns(submission, workload):
    steps = stage(workload, 9, cost=0.02).inputs
    scripts = [[line for step in steps[first::3] for line in (step, None)] for first in range(3)]
    run, _ = follow(submission, scripts)
    assert run.result is False, "not-queued: A fiber began inside spawn(), before run() was called."
    turns = [steps.index(piece.key) % 3 + 1 for piece in run.work]
    assert turns == [1, 2, 3] * 3, f"unfair: Three fibers that yield after each step ran in the order {turns}."


def test_no_starvation(submission, workload):
    before, after = stage(workload, 2).inputs
    busy = [line for step in stage(workload, 16, cost=0.03).inputs for line in (step, None)]
    run, done = follow(submission, [[before, 0.1, after], busy])
    slept = done[after].start - done[before].end
    assert slept >= 0.05, f"pause-skipped: A fiber asked to sleep 0.1 s, and ran after {slept:.2f} s."
    if done[after].start > done[busy[0]].start:  # a scheduler that sleeps with the fiber fails the aims for it
        assert run.measure("overslept", max(0, slept - 0.1), "s") <= 0.2, (
            f"unfair: A fiber asked to sleep 0.1 s, and ran after {slept:.2f} s, though the other kept yielding."
        )


def test_values(submission, workload):
    steps = stage(workload, 4, cost=0.02)
    run = submission.call("Scheduler", steps.inputs, FALSY, driver="converse")
    sent = [*steps.results, *FALSY]
    assert run.result == sent, what_was_lost(run.result, sent)


def test_errors(submission, workload):
    steps = stage(workload, 2, cost=0.02)
    run = submission.call("Scheduler", *steps.inputs, driver="interrupt")
    assert run.work, "fiber-dropped: run() returned while a fiber was still asleep."
    assert run.result != ["too soon", *steps.results], (
        "not-queued: A fiber got its error inside throw(), while the fiber that threw it was still running."
    )
    assert run.result == steps.results, (
        "fiber-dropped: A fiber caught the error that was thrown in and yielded again, but was never continued."
        if run.result == steps.results[:1]
        else "error-swallowed: The error given to throw() was never raised at the fiber's `yield Suspend()`."
    )
    good, bad = stage(workload, 2, cost=0.02, failing=[1]).inputs
    run = submission.call("Scheduler", [[good, None, bad]], driver="follow")
    assert run.raised(ValueError)


def test_idle(submission, workload):
    run, _ = sleep_through(submission, workload)
    assert run.wakeups <= 20
