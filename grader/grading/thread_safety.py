"""Checking a thread-safe class: whatever overlapping calls give, some order of the same calls must give it too."""

import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, combinations_with_replacement, product
from typing import Any, NamedTuple

from grader.grading.describing import show, show_call
from grader.grading.diagnosis.cause import HERE, Cause, CheckFailed
from grader.grading.run import Run
from grader.grading.scenario import ScenarioBuilder
from grader.kinds import Kind

Operation = tuple[Any, ...]  # a method's name, and then its arguments
DRIVER = "threads.call_together"


class WouldBlock(Exception):
    """A model raises this where the real class has to wait for another thread."""


class Raised(NamedTuple):
    """The outcome of an operation that raised."""

    types: tuple[str, ...]  # the names of the exception's class and of its base classes

    def __repr__(self) -> str:
        return f"raises {self.types[0]}"


class _Blocked:
    def __repr__(self) -> str:
        return "never returns"


BLOCKED = _Blocked()  # the outcome of an operation that was still waiting at the end, or never began


class Outcomes(NamedTuple):
    before: list[Any]
    threads: list[list[Any]]
    after: list[Any]


class _Case(NamedTuple):
    before: list[Operation]
    threads: list[list[Operation]]


def call_together(
    builder: ScenarioBuilder,
    name: str,
    *arguments: Any,
    threads: Sequence[Sequence[Operation | float]],
    before: Sequence[Operation] = (),
    after: Sequence[Operation] = (),
    about: str = "",
    model: Callable[..., Any] | None = None,
) -> Run:
    """The run's `result` is an `Outcomes`. A number among a thread's operations is a sleep."""
    plans = [list(before), [list(plan) for plan in threads], list(after)]
    run = builder.call(
        name, list(arguments), *plans, driver=DRIVER, about=about or _describe(name, arguments, before, threads)
    )
    execution = builder.evidence.execution
    assert execution
    if execution.returned:
        execution.value = _read_outcomes(execution.value, before, threads, after)
    if model:
        case = _Case(list(before), [[each for each in plan if not isinstance(each, int | float)] for plan in threads])
        if not _explains(model(*copy.deepcopy(arguments)), case, list(after), run.result):
            raise CheckFailed(_cause(builder, model(*copy.deepcopy(arguments)), case, list(after), run.result))
    return run


def check_thread_safe(
    builder: ScenarioBuilder,
    name: str,
    model: Callable[..., Any],
    *arguments: Any,
    operations: Sequence[Operation],
    threads: int = 2,
    per_thread: int = 1,
    starts: Sequence[Sequence[Operation]] | None = None,
) -> None:
    def check(case: _Case) -> None:
        start = _after(model(*copy.deepcopy(arguments)), case.before)
        after = _observations([state for state, _ in _orders(start, case.threads, None)], operations)
        call_together(builder, name, *arguments, threads=case.threads, before=case.before, after=after, model=model)

    fresh = model(*copy.deepcopy(arguments))
    if starts is None:
        starts = [[], *([operation] for operation in operations if _may_block(fresh, operations))]
    states: list[Any] = []
    cases = []
    for start in starts:
        state = _after(copy.deepcopy(fresh), start)
        if state is not None and not any(_same_state(state, other) for other in states):
            states.append(state)
            cases += [_Case(list(start), plans) for plans in _combinations(state, operations, threads, per_thread)]
    builder.for_each(
        sorted(cases, key=lambda case: (len(case.threads), len(case.before), sum(map(len, case.threads)))), check
    )


def _combinations(
    state: Any, operations: Sequence[Operation], threads: int, per_thread: int
) -> Iterator[list[list[Operation]]]:
    """Where an operation has to wait, one more thread joins, since a third can come between a signal and its waiter."""
    plans = [list(plan) for length in range(1, per_thread + 1) for plan in product(operations, repeat=length)]
    yield from ([plan] for plan in plans)
    for size in range(2, threads + 2):
        for chosen in combinations_with_replacement(plans, size):
            waiting = [plan for plan in chosen if _apply(state, plan[0])[1] is BLOCKED]
            if size <= threads:
                yield list(chosen)
            if size == 3 and len(waiting) == 2 and all(len(plan) == 1 for plan in chosen):
                third = next(plan for plan in chosen if plan not in waiting)
                yield from [list(chosen)] * (size > threads)
                yield [*waiting, third * 2]  # so that a signal can reach the wrong one


def _may_block(state: Any, operations: Sequence[Operation]) -> bool:
    return any(_after(state, pair) is None for pair in product(operations, repeat=2))


def _same_state(one: Any, other: Any) -> bool:
    return hasattr(one, "__dict__") and vars(one) == vars(other)


def _apply(state: Any, operation: Operation) -> tuple[Any, Any]:
    """The model's next state, and the outcome. The state that is given stays as it is."""
    changed, method = copy.deepcopy(state), operation[0]
    if not hasattr(changed, method):
        raise ValueError(f"the model has no method {method!r}")
    try:
        return changed, getattr(changed, method)(*copy.deepcopy(operation[1:]))
    except WouldBlock:
        return state, BLOCKED
    except (NameError, AttributeError):  # a bug in the model
        raise
    except Exception as error:
        return changed, Raised((type(error).__name__,))


def _after(state: Any, operations: Sequence[Operation]) -> Any:
    """None if one of them blocks."""
    for operation in operations:
        state, outcome = _apply(state, operation)
        if outcome is BLOCKED:
            return None
    return state


def _matches(actual: Any, expected: Any) -> bool:
    """Where the model returns None, the class may return anything."""
    if isinstance(expected, Raised):
        return isinstance(actual, Raised) and expected.types[0] in actual.types
    if actual is BLOCKED or isinstance(actual, Raised):
        return actual is expected
    return expected is None or bool(actual == expected)


def _orders(
    state: Any, plans: list[list[Operation]], outcomes: list[list[Any]] | None, done: list[list[Any]] | None = None
) -> Iterator[tuple[Any, list[list[Any]]]]:
    """The final state and the outcomes of each sequential order, or of those that give these outcomes."""
    done, stuck = done or [[] for _ in plans], True
    for thread, (plan, so_far) in enumerate(zip(plans, done, strict=True)):
        if len(so_far) < len(plan):
            changed, outcome = _apply(state, plan[len(so_far)])
            if outcome is not BLOCKED:
                stuck = False
                if outcomes is None or _matches(outcomes[thread][len(so_far)], outcome):
                    yield from _orders(
                        changed, plans, outcomes, [*done[:thread], [*so_far, outcome], *done[thread + 1 :]]
                    )
    if stuck:
        padded = [[*each, *[BLOCKED] * (len(plan) - len(each))] for each, plan in zip(done, plans, strict=True)]
        if outcomes is None or all(map(_matches, chain(*outcomes), chain(*padded))):
            yield state, padded


def _observations(states: list[Any], operations: Sequence[Operation]) -> list[Operation]:
    """Operations that show the state afterwards, and that block after no order."""
    chosen = []
    for operation in (*operations, *operations):
        applied = [_apply(state, operation) for state in states]
        if all(outcome is not BLOCKED for _, outcome in applied) and any(outcome is not None for _, outcome in applied):
            chosen.append(operation)
            states = [state for state, _ in applied]
    return chosen


def _sequence(state: Any, operations: Sequence[Operation]) -> tuple[Any, list[Any]]:
    outcomes = []
    for operation in operations:
        state, outcome = _apply(state, operation)
        outcomes.append(outcome)
    return state, outcomes


def _explains(fresh: Any, case: _Case, after: list[Operation], outcomes: Outcomes) -> bool:
    start, expected = _sequence(fresh, case.before)
    some_blocked = any(BLOCKED in each for each in outcomes.threads)
    return all(map(_matches, outcomes.before, expected)) and any(
        some_blocked or all(map(_matches, outcomes.after, _sequence(state, after)[1]))
        for state, _ in _orders(start, case.threads, outcomes.threads)
    )


def _cause(builder: ScenarioBuilder, fresh: Any, case: _Case, after: list[Operation], outcomes: Outcomes) -> Cause:
    execution = builder.evidence.execution
    assert execution
    start, before = _sequence(fresh, case.before)
    legal = [Outcomes(before, done, _sequence(state, after)[1]) for state, done in _orders(start, case.threads, None)]
    calls = [*case.before, *chain(*case.threads), *after]

    def flat(each: Outcomes) -> list[Any]:
        return [*each.before, *chain(*each.threads), *each.after]

    actual = flat(outcomes)
    if any(BLOCKED in each for each in outcomes.threads):  # the later operations never ran
        actual = actual[: len(actual) - len(after)]
    nearest = max(map(flat, legal), key=lambda expected: sum(map(_matches, actual, expected)))
    differing = [at for at, outcome in enumerate(actual) if not _matches(outcome, nearest[at])][:3] or [0]

    def listed(outcomes: list[Any]) -> str:
        verbs = ["" if each is BLOCKED or isinstance(each, Raised) else "gives " for each in outcomes]
        shown = ["returns" if outcomes[at] is None else f"{verbs[at]}{show(outcomes[at], None)}" for at in differing]
        return "; ".join(
            f"{show_call(calls[at][0], calls[at][1:])} {text}" for at, text in zip(differing, shown, strict=True)
        )

    first = differing[0]
    wrong, call = actual[first], show_call(calls[first][0], calls[first][1:])
    parts = enumerate([case.before, *case.threads, after])
    position = [f"{part} {at}" for part, plan in parts for at in range(len(plan))][first]
    ended_at = next((event.stack for _, event in execution.events("operation") if event.detail == position), [])
    if wrong is BLOCKED:
        stack = next((each.stack for each in execution.threads if each.label.startswith(f"{calls[first][0]}(")), [])
        cause = Cause(Kind.DEADLOCK, f"{call} waits{HERE} for ever, though it could go on.", stack)
    elif isinstance(wrong, Raised) and not any(_matches(wrong, flat(each)[first]) for each in legal):
        errors = (notice.error for notice in execution.notices if notice.error and notice.error.stack == ended_at)
        detail = next((f": {error.message.rstrip('.')}" for error in errors if error.message), "")
        cause = Cause(Kind.RAISED, f"{call} raised {wrong.types[0]}{HERE}{detail}.", ended_at)
    elif nearest[first] is BLOCKED and len(case.threads) == 1:
        cause = Cause(Kind.WRONG_RESULT, f"{call} returned{HERE}, though it has to wait.", ended_at)
    elif len(case.threads) > 1:
        message = "These calls overlapped, and gave a result that no order of them, one by one, can give."
        cause = Cause(Kind.RACE, message, ended_at)
    else:
        cause = Cause(Kind.WRONG_RESULT, f"With only one thread, {listed(actual)}, which is wrong.", ended_at)
    return cause._replace(actual=listed(actual), expected=listed(nearest))


def _describe(
    name: str, arguments: Sequence[Any], before: Sequence[Operation], threads: Sequence[Sequence[Any]]
) -> str:
    def plan(operations: Sequence[Any]) -> str:
        steps = (
            f"wait {each:g} s" if isinstance(each, int | float) else show_call(each[0], each[1:]) for each in operations
        )
        return ", then ".join(steps)

    first = show_call(name, arguments) + (f", then {plan(before)}" if before else "")
    if len(threads) == 1:
        return f"{first}, then {plan(threads[0])}"
    return f"{first}, then at the same time: {' | '.join(map(plan, threads))}"


def _read_outcomes(
    value: Any, before: Sequence[Any], threads: Sequence[Sequence[Any]], after: Sequence[Any]
) -> Outcomes:
    def read(reported: Any, operations: Sequence[Any]) -> list[Any]:
        size = sum(not isinstance(each, int | float) for each in operations)
        outcomes = [
            outcome if returned else Raised(tuple(map(str, outcome)) or ("?",)) for returned, outcome in reported
        ]
        return [*outcomes, *[BLOCKED] * size][:size]

    with suppress(TypeError, ValueError):
        first, during, last = value
        return Outcomes(
            read(first, before), [read(*pair) for pair in zip(during, threads, strict=True)], read(last, after)
        )
    raise AssertionError("wrong-result: The outcomes of the calls could not be read.")
