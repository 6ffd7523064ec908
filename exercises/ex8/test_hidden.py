FLOOD = 6000  # lines, three times what a pipe holds
AMPLE = 5
LINGER = 0.5


def stage(workload, costs, failing=()):
    return workload.jobs(len(costs), cost=costs, failing=failing, cpu=False, noun="command")


def launch(submission, sources, noise=None, timeout=AMPLE, linger=0):
    pairs = list(zip(sources, noise or [0] * len(sources), strict=True))
    return submission.call("run_commands", pairs, timeout, linger, driver="launch")


def outcome(out, err, code=0, noise=0):
    return {"exit code": code, "standard output": [noise, out], "standard error": [noise, err]}


def clean(jobs, at, noise=0):
    return outcome(jobs.results[at], f"linted {jobs.inputs[at]}", noise=noise)


def assert_outcomes(run, expected):
    cause = what_is_wrong(run.result, expected)
    assert run.result == expected, cause


def what_is_wrong(actual, expected):
    """Empty where the general rules say it well."""
    if not isinstance(actual, list) or len(actual) != len(expected) or all(each in actual for each in expected):
        return ""
    for number, (got, wanted) in enumerate(zip(actual, expected, strict=True), 1):
        if got == wanted:
            continue
        if wanted is None:
            return f"missed-deadline: Command {number} took longer than the timeout, but its outcome is not None."
        if got is None:
            return f"wrong-result: The outcome of command {number} is None, though it needs less than the timeout."
        if not isinstance(got, dict) or got.keys() != wanted.keys():
            return f"wrong-result: The outcome of command {number} is not a tuple of an exit code, bytes and bytes."
        if got["exit code"] != wanted["exit code"]:
            told = got["exit code"] if isinstance(got["exit code"], int | None) else "something else"
            return f"wrong-exit-code: Command {number} exits with {wanted['exit code']}, but you returned {told}."
        stream = next(name for name in wanted if got[name] != wanted[name])
        return f"wrong-result: What you returned as the {stream} of command {number} is not what it wrote there."
    return ""


def three_commands(submission, workload):
    jobs = stage(workload, [1.4, 1.0, 1.2])
    run = launch(submission, jobs.inputs)
    assert_outcomes(run, [clean(jobs, at) for at in range(3)])
    return run


def flood(submission, workload):
    """The second command can begin its work only once somebody has read its noise."""
    jobs = stage(workload, [1.1, 0.9])
    run = launch(submission, jobs.inputs, noise=[0, FLOOD])
    stuck = run.work_order == jobs.inputs[:1] and float(run.most_children) >= 2
    assert not stuck, "pipe-full: Command 2 filled a pipe, and stood still until your code gave it up."
    assert_outcomes(run, [clean(jobs, 0), clean(jobs, 1, FLOOD)])
    return run


def test_output(submission, workload):
    assert three_commands(submission, workload).repeats == 0


def test_overlap(submission, workload):
    assert three_commands(submission, workload).elapsed < 3.3


def test_all_at_once(submission, workload):
    assert three_commands(submission, workload).elapsed < 1.9


def test_exit_code(submission, workload):
    (source,) = stage(workload, [0.3], failing=[0]).inputs
    run = launch(submission, [source])
    assert_outcomes(run, [outcome("", f"cannot lint {source}", code=3)])
    assert [piece.fate for piece in run.work] == ["fails"], "wrong-result: The command was not run exactly once."


def test_full_pipe(submission, workload):
    flood(submission, workload)


def test_drained(submission, workload):
    run = flood(submission, workload)
    # Both were started, and yet they did not overlap.
    held_up = float(run.most_children) >= 2 and float(run.most_at_once) <= 1
    cause = "pipe-full: Command 2 stood still on a full pipe while your code waited{at}." if held_up else ""
    assert run.elapsed < 1.7, cause


def test_timeout(submission, workload):
    jobs = stage(workload, [0.8, 4.0])
    run = launch(submission, jobs.inputs, timeout=1.5, linger=LINGER)
    assert_outcomes(run, [clean(jobs, 0), None])
    assert run.children_left <= 0
    ran = max((piece.end - piece.start for piece in run.work if piece.key == jobs.inputs[1]), default=0)
    assert run.measure("stopped after", ran, "s") <= 1.8, (
        f"missed-deadline: With a timeout of 1.5 s, command 2 was left to run for {ran:.2f} s."
    )


def test_cannot_start(submission, workload):
    run = launch(submission, [*stage(workload, [1.5]).inputs, None], linger=LINGER)
    assert run.result == "OSError", "error-swallowed: A program does not exist, but no OSError reached the caller."
    assert run.children_left <= 0
