"""Calls that were right, but used more or less of something than a check allows."""

from collections import Counter

from grader.grading.diagnosis.cause import HERE, Cause, what_limits, where_caller_waits
from grader.grading.execution import Execution
from grader.grading.measure import Topic
from grader.kinds import Kind
from grader.result import Measurement
from grader.wording import count


def out_of_bounds(execution: Execution, topic: Topic, failed: Measurement) -> Cause | None:
    value, stack = failed.value, where_caller_waits(execution)
    if topic is Topic.WAKEUPS:
        timeouts = Counter(tuple(event.stack) for _, event in execution.events("timed-out"))
        polls = [event.stack for _, event in execution.events("polled")]
        stack = next(iter(polls), stack or list(max(timeouts, key=timeouts.__getitem__, default=())))
    if topic is Topic.AT_ONCE and value < failed.bound:
        stack = what_limits(execution, int(value))
    too_many = value > failed.bound or failed.relation == "<"
    if topic is Topic.AT_ONCE and not too_many:
        kind = Kind.SEQUENTIAL if value <= 1 else Kind.TOO_FEW_AT_ONCE
        return Cause(
            kind, f"At most {count(value, execution.noun)} ran at once, with room for {failed.bound:g}.", stack
        )
    if not too_many:
        return None
    kind, message = {
        Topic.AT_ONCE: (Kind.TOO_MANY_AT_ONCE, f"{count(value, execution.noun)} ran at once, past the limit."),
        Topic.THREADS: (Kind.TOO_MANY_THREADS, f"Your code ran in {count(value, 'thread')} at once."),
        Topic.CHILDREN: (Kind.TOO_MANY_PROCESSES, f"Your code had {count(value, 'child process')} at once."),
        Topic.CHILDREN_LEFT: (Kind.CHILD_LEFT, f"Your code left {count(value, 'process')} running or not waited for."),
        Topic.WAKEUPS: (Kind.SPINNING, f"Your code woke up {count(value, 'time')}{HERE} just to look for news."),
    }[topic]
    if topic is Topic.AT_ONCE:
        call = max(
            execution.calls,
            key=lambda one: sum(call.start <= one.start < call.end for call in execution.calls[: one.number + 1]),
            default=None,
        )
        return Cause(kind, message, stack or (call and call.stack), call=call)
    launched = {Topic.THREADS: [0], Topic.CHILDREN: None, Topic.CHILDREN_LEFT: execution.trace.children_left}
    if topic in launched and (launch := execution.launch_of(launched[topic])):
        return Cause(kind, f"{message} It starts them{HERE}.", launch)
    return Cause(kind, message, None if topic is Topic.CHILDREN_LEFT else stack)
