import operator
from typing import NamedTuple

CALLER = 1  # its process in the log
FLOOD = 200_000  # bytes, three times what a pipe holds
AMPLE, TIMEOUT, KILLED_WITHIN = 5, 1.9, 0.3


class Command(NamedTuple):
    plan: dict  # from which the driver makes it
    about: str
    outcome: tuple[int, bytes, bytes] | None = None


def linter(workload, name, seconds, fate="answers", noisy=False, suffix=""):
    source, out, err, code = f"{name}:{seconds:g}", "", "", workload.killed_code
    plan, noise = {"source": source}, ""
    if noisy:
        plan["noise"] = f"notes on {name}"
        noise = workload.job(plan["noise"], 0, workload.secret("notes").ljust(FLOOD, "."), cpu=False, noun="noise")
    verdict = workload.secret(f"{name} is clean") + suffix
    workload.job(source, seconds, verdict, setbacks=[(seconds, fate)], cpu=False, noun="command")
    if fate == "answers":
        code, out, err = 0, verdict, f"linted {source}"
    if fate == "fails":
        code, err = 3, f"cannot lint {source}"
    ending = {"answers": "", "fails": " and fails", "crashes": " and is then killed by a signal"}[fate]
    about = f"{'writes 200 kB to each stream, and then ' * noisy}needs {seconds:g} s{ending}"
    return Command(plan, about, (code, (noise + out).encode(), (noise + err).encode()))


def launch(submission, commands, timeout=AMPLE):
    about = "; ".join(f"command {number} {command.about}" for number, command in enumerate(commands, 1))
    plans = [command.plan for command in commands]
    run = submission.call("run_commands", plans, timeout, driver="launch", about=f"timeout={timeout:g}; {about}")
    rows = {plan.get("source"): f"command {number}" for number, plan in enumerate(plans, 1)}
    run.name_rows(lambda call: rows.get(call.key, ""))
    return run


def launch_in_turn(submission, calls, timeout, about):
    """Returns the run, and the outcomes of each call."""
    plans = [[command.plan for command in commands] for commands in calls]
    run = submission.call("run_commands", plans, timeout, driver="launch_in_turn", about=about)
    return run, [plain(outcomes) for outcomes in run.result] if type(run.result) is list else []


def check_outcomes(run, commands):
    for call in run.work:
        assert call.process != CALLER, f"wrong-result: Your code calls the linter itself{call.at}, and not its command."
    expected = [command.outcome for command in commands]
    if plain(run.result) != expected:
        cause = what_is_wrong(run, plain(run.result), expected)
        assert run.result == expected, cause
    check_started(run, commands)


def check_started(run, commands):
    started = [call.key for call in run.work]
    for number, source in enumerate(sources := [command.plan["source"] for command in commands], 1):
        assert started.count(source) >= sources.count(source), (
            f"wrong-result: You returned{run.at.returned} an outcome for command {number}, which was not run."
        )


def plain(outcomes):
    return [plain_outcome(outcome) for outcome in outcomes] if type(outcomes) is list else outcomes


def plain_outcome(outcome):
    """A list does as well as a tuple."""
    return tuple(outcome) if isinstance(outcome, list | tuple) else outcome


def what_is_wrong(run, actual, expected):
    """Empty where the general rules say it well."""
    if not isinstance(actual, list) or len(actual) != len(expected):
        return ""
    if all(actual.count(each) == expected.count(each) for each in expected):
        return ""
    number, got, wanted = next(
        (n, *pair) for n, pair in enumerate(zip(actual, expected, strict=True), 1) if pair[0] != pair[1]
    )
    command = f"command {number}, started{run.at.started},"
    if wanted is None:
        return f"missed-deadline: Command {number} needs more than the timeout, but your code{{at}} let it finish."
    if got is None:
        return f"wrong-result: The outcome of {command} is None, but it needs less time than that. Was a pipe full?"
    if not (type(got) is tuple and len(got) == 3 and all(isinstance(part, bytes | bytearray) for part in got[1:])):
        return f"wrong-result: The outcome of {command} is not a tuple of an exit code, bytes and bytes."
    if got[0] != wanted[0]:
        return f"wrong-exit-code: Command {number} exits with {wanted[0]}, but your code{{at}} gave another exit code."
    stream = "standard output" if got[1] != wanted[1] else "standard error"
    return f"wrong-result: What you returned as the {stream} of {command} is not what it wrote there."


def three_commands(submission, workload):
    commands = [linter(workload, "models", 1.4), linter(workload, "views", 1.0), linter(workload, "api", 1.2)]
    run = launch(submission, commands)
    check_outcomes(run, commands)
    return run


def four_commands(submission, workload):
    """Command 3 would have finished if its timeout counted from the end of the first."""
    commands = [linter(workload, *each) for each in [("models", 5.0), ("views", 1.05), ("api", 2.5), ("cache", 0.5)]]
    commands[0] = Command(commands[0].plan | {"prints_later": True}, f"prints after 1 s, and {commands[0].about}")
    commands[2] = commands[2]._replace(outcome=None)
    return commands, launch(submission, commands, TIMEOUT)


def flood(submission, workload):
    """The second command can begin its work only once somebody has read its noise."""
    commands = [linter(workload, "models", 1.1), linter(workload, "views", 0.9, noisy=True)]
    run = launch(submission, commands)
    stuck = [call.operation for call in run.work].count("command") == 1 and run.calls("noise")
    assert not stuck, "pipe-full: Command 2 filled a pipe, and stood still until your code{at} gave it up."
    check_outcomes(run, commands)
    return run


def test_output(submission, workload):
    def different_commands():
        assert three_commands(submission, workload).repeats == 0

    def equal_commands_in_a_second_call():
        # Both text mode and `strip` change a final carriage return.
        first, second = linter(workload, "views", 0, suffix="\r"), linter(workload, "api", 0.2)
        about = "run_commands of one command, whose output ends in \\r; then, in the same process, of two equal ones"
        run, outcomes = launch_in_turn(submission, [[first], [second] * 2], AMPLE, about)
        assert outcomes == [[first.outcome], [second.outcome] * 2], (
            f"wrong-result: Your code{run.at.returned} did not return the exact outcome of each command of a call."
        )
        check_started(run, [second] * 2)

    submission.for_each([different_commands, equal_commands_in_a_second_call], operator.call)


def test_overlap(submission, workload):
    assert three_commands(submission, workload).elapsed < 3.3


def test_all_at_once(submission, workload):
    def three():
        assert three_commands(submission, workload).elapsed < 1.9

    def four():
        _, run = four_commands(submission, workload)
        late = [call for call in run.calls() if call.start >= 0.5]
        assert not late, (
            f"too-few-at-once: Only {4 - len(late)} of the 4 commands ran at once. The limit is set{run.at.limited}."
        )

    submission.for_each([three, four], operator.call)


def test_exit_code(submission, workload):
    commands = [linter(workload, "models", 0.3, "fails"), linter(workload, "views", 0.2, "crashes")]
    run = launch(submission, commands)
    check_outcomes(run, commands)
    assert run.repeats == 0


def test_full_pipe(submission, workload):
    flood(submission, workload)


def test_drained(submission, workload):
    run = flood(submission, workload)
    noise, work = run.calls("noise"), run.calls("command")[-1]
    held_up = noise and work.key.startswith("views") and work.start - noise[0].end > 0.5
    waiting = run.at.waiting(0, work.start)
    cause = f"pipe-full: Command 2 stood still on a full pipe while your code waited{waiting}." if held_up else ""
    assert run.elapsed < 1.7, cause


def test_timeout(submission, workload):
    commands, run = four_commands(submission, workload)
    check_outcomes(run, commands)
    assert run.children_left <= 0
    check_killed_in_time(run)

    def later_call(commands):
        about = "timeout=1.9; a call whose one command needs 5 s; then a call whose one command needs 0.2 s"
        run, outcomes = launch_in_turn(submission, [[command] for command in commands], TIMEOUT, about)
        assert outcomes == [[None], [commands[1].outcome]], (
            f"wrong-result: After a call with a timeout, your code{run.at.returned} gave the next call a wrong outcome."
        )

    submission.for_each([[linter(workload, "stuck", 5), linter(workload, "quick", 0.2)]], later_call)


def check_killed_in_time(run):
    if not run.work:
        return
    longest = max(run.work, key=lambda call: call.end - call.start)
    ran = longest.end - longest.start
    assert run.measure("stopped after", ran, "s") <= TIMEOUT + KILLED_WITHIN, (
        f"missed-deadline: With a timeout of {TIMEOUT:g} s, a command ran for {ran:.2f} s while your code "
        f"waited{run.at.waiting(longest.start + TIMEOUT, longest.end)}."
    )


def test_cannot_start(submission, workload):
    def check(commands):
        run = launch(submission, commands, TIMEOUT)
        assert run.raised(OSError, in_group=True), (
            f"error-swallowed: A program cannot be started, but your code{run.at.caught}{run.at.returned} let no "
            "OSError reach the caller."
        )
        assert run.children_left <= 0
        check_killed_in_time(run)

    quick, slow, stuck = linter(workload, "models", 0.2), linter(workload, "views", 1.5), linter(workload, "api", 3)
    also_stuck = linter(workload, "cache", 5)
    missing = Command({"program": "no-such-linter"}, "does not exist")
    forbidden = Command({"program": "/"}, "is a folder, which gives a PermissionError")
    # This error has no subclass of its own, so no list of subclasses catches it. The limit on a whole path is the
    # kernel's, and so the same on every file system.
    too_long = Command({"program": "/x" * 2100}, "has too long a path, which gives a plain OSError")
    submission.for_each([[forbidden], [quick, too_long, slow], [stuck, also_stuck, missing]], check)
