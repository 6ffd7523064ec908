"""The state of a race or a deadlock after each step of its story."""

from typing import NamedTuple

from grader.result import Story, StoryStep


class ThreadState(NamedTuple):
    last_step: StoryStep | None = None
    holds: tuple[str, ...] = ()
    earlier_read: StoryStep | None = None  # its latest before `last_step`


class Frame(NamedTuple):
    step: StoryStep
    threads: list[ThreadState]
    values: dict[str, str]  # of variables and of calls, as a step last saw them


def frames(story: Story) -> list[Frame]:
    # A deadlock's story has a step for each lock that matters. In a race's, each step says what its thread holds.
    is_deadlock = any(step.action == "wait" for step in story.steps)
    threads = [ThreadState()] * len(story.threads)
    variables: dict[str, str] = {}
    calls: dict[str, str] = {}
    found = []
    for step in story.steps:
        holds = _holds_after(step, threads[step.thread].holds) if is_deadlock else tuple(step.holds)
        threads = [each._replace(holds=tuple(lock for lock in each.holds if lock not in holds)) for each in threads]
        before, _, earlier_read = threads[step.thread]
        was_read = before and before.action in ("read", "call") and before.value
        threads[step.thread] = ThreadState(step, holds, before if was_read else earlier_read)
        if step.action == "write" or (step.action == "read" and step.value):
            variables[step.subject] = step.value or "(changed)"
        elif step.action == "call":
            # A call that returns nothing changes the service, so earlier answers may no longer be true.
            calls = calls | {step.subject: step.value} if step.value else {step.subject: ""}
        found.append(Frame(step, threads, variables | calls))
    return found


def _holds_after(step: StoryStep, before: tuple[str, ...]) -> tuple[str, ...]:
    if step.action == "acquire" and not step.value:
        return (*before, step.subject)
    return tuple(lock for lock in before if (step.action, step.subject) != ("release", lock))
