import random
import time
from itertools import dropwhile, pairwise

from grader.suite import SubmissionError

# A script is a list of steps, which driver.py carries out. A number is so many seconds of work before the next step.
YIELD, SUSPEND, RUN, END = ("yield", 1), ("suspend",), ("run",), ("end",)
SETTLE = "sleep", 0.05  # by then the other fibers are suspended, whichever began first
# Fibers fall asleep in another order than they are due, and again while others sleep.
NAPS = {"A": [0.9, 0.45], "B": [0.2, 0.33], "C": [1.15], "D": [0.65, 0.12]}


class Scripts:
    def __init__(self, scripts):
        self.left = {name: list(script) for name, script in scripts.items()}

    def next_step(self, fiber: str, received, was_raised: bool):
        script = self.left.get(fiber, [])
        if script and isinstance(script[0], float):
            time.sleep(script.pop(0))
        step = script.pop(0) if script else END
        if isinstance(step, Exception):
            raise step
        return step


def name_of(call):
    return call.arguments[0]


def action_of(call):
    return call.result[0] if call.result else "fail"


def in_words(step):
    if isinstance(step, float):
        return f"works {step:g} s"
    if isinstance(step, Exception):
        return f"raises {type(step).__name__}"
    return {"sleep": "sleeps {:g} s", "spawn": "spawns {}", "throw": "throws into {}"}.get(
        step[0], f"{step[0]}s"
    ).format(*step[1:])


def start(submission, scripts, about=""):
    """Unless there is a script for main, it spawns the fibers that no other does, and calls run()."""
    children = [
        step[1] for script in scripts.values() for step in script if isinstance(step, tuple) and step[0] == "spawn"
    ]
    main = [*(("spawn", name) for name in scripts if name not in children), RUN]
    about = about or "; ".join(f"{name} {', '.join(map(in_words, script))}" for name, script in scripts.items())
    run = submission.call("Scheduler", Scripts({"main": main, **scripts}).next_step, driver="play", about=about)
    run.name_rows(lambda call: "" if name_of(call) == "main" else f"fiber {name_of(call)}")
    return run


def play(submission, scripts, about=""):
    """Each fiber must run as far as it can, and no further."""
    run = start(submission, scripts, about)
    latest, wakers = {}, {}
    for call in run.work:
        name = name_of(call)
        if name in latest and action_of(latest[name]) == "suspend":
            check_woken(call, wakers.pop(name, None))
        if action_of(call) in ("resume", "throw"):
            wakers[call.result[1]] = call
        latest[name] = call
    for name in ["main", *scripts]:
        last, waker = latest.get(name), wakers.get(name)
        at = last.at if last else run.at.returned
        assert not (waker and action_of(waker) == "throw"), (
            f"error-swallowed: The error given to throw() never reached fiber {name}, which last ran{at}."
        )
        assert last and not waker and action_of(last) in ("end", "suspend"), (
            f"fiber-dropped: run() returned, but fiber {name} never began{at}."
            if not last
            else f"fiber-dropped: run() returned too soon. Fiber {name} last ran{at}, and"
            f" {'was resumed' if waker else 'yielded'} at {(waker or last).end:.2f} s, but it never had another turn."
        )
    for before, due, after in sleeps_in(run):
        assert after.start >= due - 0.05, (
            f"pause-skipped: Fiber {name_of(after)} asked to sleep {due - before.end:.2f} s, but the scheduler"
            f" went on{run.at.waiting(before.end, after.start)}{after.at} after {after.start - before.end:.2f} s."
        )
    return run


def outcome(value, is_raised):
    if isinstance(value, Exception):
        names = value.types[:1] if isinstance(value, SubmissionError) else [type(value).__name__]
        value = f"{''.join(names)}: {value}"
    return {"raises" if is_raised else "gives": value}


def check_woken(call, waker):
    name, received, was_raised = call.arguments
    assert waker, f"value-lost: Fiber {name} was suspended, and nobody resumed it, but it was continued{call.at}."
    action, _, value = waker.result
    assert outcome(received, was_raised) == outcome(value, action == "throw"), (
        f"error-swallowed: Fiber {name} was continued{call.at}, but the error given to throw() was not raised in it."
        if action == "throw"
        else f"value-lost: Fiber {name} was continued{call.at}, but did not get the value given to resume()."
    )


def sleeps_in(run):
    """For each sleep: the step that asked for it, when it is due, and the fiber's next step."""
    for name in dict.fromkeys(map(name_of, run.calls())):
        for before, after in pairwise(call for call in run.calls() if name_of(call) == name):
            if action_of(before) in ("sleep", "sleep until"):
                seconds = before.result[1]
                yield before, before.end + seconds if action_of(before) == "sleep" else max(before.end, seconds), after


def check_only_queues(run, action):
    for call, following in pairwise(run.calls()):
        assert action_of(call) != action or name_of(following) == name_of(call), (
            f"not-queued: Fiber {name_of(following)} ran inside {action}(){following.at}, which may only queue it."
        )


def napping(naps):
    return {name: [step for nap in own for step in (0.01, ("sleep", nap))] for name, own in naps.items()}


def check_sleeps_overlap(submission):
    run = play(submission, napping(NAPS), "A sleeps 0.9 and 0.45 s, B 0.2 and 0.33 s, C 1.15 s, D 0.65 and 0.12 s")
    assert run.elapsed < 3.5, "sequential: The fibers slept one after another: the whole scheduler waited{at}."
    assert run.most_threads <= 1
    return run


def test_overlap(submission):
    check_sleeps_overlap(submission)


def test_on_time(submission):
    def check_on_time(run):
        def lateness(sleep):
            """No scheduler can help the time for which another fiber works."""
            _, due, after = sleep
            return after.start - due - sum(max(0, min(c.end, after.start) - max(c.start, due)) for c in run.calls())

        _, due, after = latest = max(sleeps_in(run), key=lateness)
        assert run.measure("overslept", max(0, lateness(latest)), "s") <= 0.1, (
            f"overslept: Fiber {name_of(after)} was due at {due:.2f} s, but the scheduler"
            f" waited{run.at.waiting(due, after.start)} until {after.start:.2f} s."
        )

    def random_scripts(chance):
        def script():
            naps = chance.choices([0, 0.05, 0.3, 0.7, 1], k=2)
            return [step for nap in naps for step in (chance.choice([0.0, 0.01, 0.25]), ("sleep", nap))]

        return {name: script() for name in "ABCD"}

    check_on_time(check_sleeps_overlap(submission))
    at_once = [("sleep", 0.2), ("sleep until", 0.5, "monotonic"), ("sleep until", 0.8, "time")]
    chance = random.Random(6)
    cases = [
        (dict.fromkeys("ABCD", at_once), "four fibers are all due at the same moment, three times"),
        # A is overdue when the scheduler next looks, and the time that it read before B's turn is out of date.
        ({"A": [("sleep", 0.1)], "B": [0.3, ("sleep", 0.2), 0.3, ("sleep", 0.4)]},),
        *((random_scripts(chance),) for _ in range(2)),
    ]
    submission.for_each(cases, lambda case: check_on_time(play(submission, *case)))


def test_turns(submission):
    def check(scripts, about=""):
        run = play(submission, scripts, about)
        check_only_queues(run, "spawn")
        queue, begun = [], set()
        for call in run.calls():
            if (name := name_of(call)) in queue:
                # A new fiber has to wait only for the new ones before it.
                ahead = [other for other in queue[: queue.index(name)] if name in begun or other not in begun]
                assert not ahead, f"unfair: Fiber {name} got a turn{call.at}, but {ahead[0]} was queued before it."
                queue.remove(name)
            begun.add(name)
            queue += {"yield": [name], "spawn": (call.result or ())[1:]}.get(action_of(call), [])

    check({name: [0.02, YIELD] * 3 for name in "ABC"}, "A, B and C each work 0.02 s and yield, three times")
    cases = [
        {"A": [YIELD], "B": [0.02], "C": [YIELD, YIELD, YIELD], "D": [0.02], "E": [YIELD, YIELD]},
        {
            "A": [("spawn", "C"), ("spawn", "D"), YIELD, YIELD],
            "B": [YIELD, ("spawn", "E")],
            "C": [YIELD],
            "D": [0.02],
            "E": [YIELD],
        },
    ]
    submission.for_each(cases, check)

    main = [("spawn", "A"), ("use scheduler", 2), RUN, ("spawn", "B"), RUN, ("spawn", "C"), RUN]
    main += [("use scheduler", 1), RUN]
    about = "scheduler 1 gets A, which yields 1,200 times; scheduler 2 runs no fiber, then B, then C; then 1 runs"
    run = play(submission, {"main": main, "A": [("yield", 1200)], "B": [YIELD], "C": [YIELD]}, about)
    last_run = [call for call in run.calls() if action_of(call) == "run"][-1]
    early = [call for call in run.calls()[: last_run.number] if name_of(call) == "A"]
    assert not early, f"not-queued: Fiber A ran{early[0].at} before run() was called on its own scheduler."


def test_no_starvation(submission):
    def check(case):
        about, busy = case
        run = play(submission, {"A": [0.01, ("sleep", 0.15)], **busy}, f"A sleeps 0.15 s, while {about}")
        _, due, after = next(sleep for sleep in sleeps_in(run) if name_of(sleep[0]) == "A")
        assert run.measure("overslept", max(0, after.start - due), "s") <= 0.2, (
            f"unfair: Fiber A was due at {due:.2f} s, but others got all the turns{after.at} until {after.start:.2f} s."
        )

    def resuming(other):
        return [0.03, ("resume", other, None), SUSPEND] * 8

    cases = [
        ("B works 0.03 s and yields, 16 times", {"B": [0.03, YIELD] * 16}),
        (
            "B and C work 0.03 s and resume each other, 8 times",
            {"B": [SETTLE, *resuming("C")], "C": [SUSPEND, *resuming("B")]},
        ),
    ]
    submission.for_each(cases, check)


def test_values(submission, workload):
    def check(case):
        check_only_queues(play(submission, *case), "resume")

    secrets = [workload.secret(f"value {number}") for number in range(1, 6)]
    values = [*secrets[:2], 0, "", None, [], False, (1, 2), ValueError("only a value"), StopIteration("only a value")]

    def resuming(other, values):
        return [step for value in values for step in (0.02, ("resume", other, value), SUSPEND)]

    in_turn = {"A": [("spawn", "B"), SETTLE, *resuming("B", values[::2])], "B": [SUSPEND, *resuming("A", values[1::2])]}
    waiting = {
        name: [SUSPEND, step, SUSPEND] for name, step in zip("BCD", [YIELD, ("sleep", 0.1), ("sleep", 0)], strict=True)
    }
    together = [("resume", name, value) for name, value in zip("DBC", secrets[2:], strict=True)]
    again = [("resume", name, None) for name in "CD"]
    cases = [
        (in_turn, "A and B resume each other in turn, with all sorts of values; nobody resumes B at the end"),
        (
            {"A": [SETTLE, *together, ("sleep", 0.5), *again], **waiting},
            "A resumes D, B and C in one turn. B then yields, C sleeps 0.1 s and D sleeps 0 s, and all three suspend"
            " again. Later A resumes C and D with None, and ends",
        ),
        (
            {"main": [("spawn", "A"), RUN, ("resume", "A", secrets[0]), RUN], "A": [SUSPEND, YIELD]},
            "A suspends, and run() returns; then the program resumes A, and calls run() again",
        ),
    ]
    submission.for_each(cases, check)


def check_sleeper_stays_behind(submission):
    """An error is the one way for run() to end while a fiber is still asleep."""
    main = [("spawn", "A"), ("spawn", "B"), ("run and catch",), ("use scheduler", 2), ("spawn", "C"), RUN]
    scripts = {"main": main, "A": [("sleep", 0.3)], "B": [SETTLE, ValueError("bad step")], "C": [("sleep", 0.5)]}
    run = start(submission, scripts, "in scheduler 1, B raises while A sleeps; then scheduler 2 runs C, which sleeps")
    turns = list(dropwhile(lambda call: action_of(call) != "run", run.work))
    strays = [call for call in turns if name_of(call) == "A"]
    assert not strays, f"not-queued: Fiber A belongs to scheduler 1, but scheduler 2 continued it{strays[0].at}."
    assert any(name_of(call) == "C" and action_of(call) == "end" for call in turns), (
        f"fiber-dropped: After an error in scheduler 1, scheduler 2 did not run its fiber to the end{run.at.returned}."
    )


def test_errors(submission, workload):
    def throw(other, number):
        return "throw", other, LookupError(workload.secret(f"error {number}"))

    def caught(scripts):
        check_only_queues(play(submission, scripts), "throw")

    def uncaught(case):
        scripts, kind = case
        run = start(submission, scripts)
        where = run.at.caught + "".join(call.at for call in run.calls() if call.error)
        assert run.raised(kind), (
            f"error-swallowed: The {kind.__name__} of fiber A was lost{where}. It should end run()."
        )

    pause = "sleep", 0.3
    catching = [
        {"A": [SUSPEND, SETTLE], "B": [SETTLE, 0.02, throw("A", 1)]},
        {
            "A": [SUSPEND, YIELD, SUSPEND, SUSPEND, SUSPEND],
            "B": [SUSPEND],
            "C": [SETTLE, throw("A", 1), throw("B", 2), pause, throw("A", 3), pause, ("resume", "A", 7)],
        },
    ]
    submission.for_each(catching, caught)
    failing = [
        ({"A": [0.02, YIELD, 0.02, ValueError("bad step")]}, ValueError),
        ({"A": [IndexError("bad step")], "B": [YIELD]}, IndexError),
        ({"A": [SETTLE, RuntimeError("bad step")], "B": [pause]}, RuntimeError),
        ({"A": [SUSPEND, LookupError("not caught")], "B": [SETTLE, throw("A", 1)]}, LookupError),
    ]
    submission.for_each(failing, uncaught)
    check_sleeper_stays_behind(submission)


def test_idle(submission):
    naps = {name: [3 * nap for nap in own] for name, own in NAPS.items()}
    about = "four fibers sleep seven times in all, for up to 3.45 s, and a fifth is suspended"
    assert play(submission, {**napping(naps), "E": [SUSPEND]}, about).wakeups <= 20
