"""What only a report needs: calls of services as steps with their results, and who holds which lock."""

from collections.abc import Callable

from grader.inside.protocol.reports import READ, READ_PART, WRITE, WRITE_PART, HeldLock, Snapshot, ThreadState
from grader.inside.runtime.inspection import Inspector
from grader.inside.runtime.peeking import brief
from grader.inside.runtime.simulation.scheduler import scheduler
from grader.inside.runtime.simulation.steps import recorder

_services: dict[str, list[object]] = {}


def call_step(owner: str, operation: str, arguments: list[object]) -> Callable[[object], None]:
    """Two calls of one service conflict if they have a string in common among their arguments, or one has none."""
    me = scheduler.current()
    if not me or not recorder.recording or me.lock_budget <= 0:
        return lambda _: None
    me.lock_budget -= 1
    service, keys = _services.setdefault(owner, []), [each for each in arguments if type(each) is str]

    def accesses(mode: int, mode_of_part: int) -> list[int]:
        whole = recorder.resource(service)
        return (
            [whole + mode_of_part, *(recorder.resource(service, key) + mode for key in keys)]
            if keys
            else [whole + mode]
        )

    recorder.take_step(me, -1_000_000 - sum(operation.encode()), accesses(WRITE, WRITE_PART), None)
    if not recorder.explain or not owner:
        return lambda _: None
    # A call that returns something is told as a read when it starts, and any other as a write when it ends.
    subject = f"{operation}({', '.join(brief(each, 16) for each in arguments)})"
    set_value = recorder.add_description(me, accesses(READ, READ_PART), ("call", subject, None))

    def note_result(result: object) -> None:
        if result is not None:
            set_value(brief(result))
        elif recorder.recording:
            recorder.add_description(me, accesses(WRITE, WRITE_PART), ("call", subject, None))("done")

    return note_result


def snapshot(inspector: Inspector) -> Snapshot:
    states = inspector.threads()
    numbers = {lock: number for number, lock in enumerate(recorder.holders, 1)}
    for lock, (holder, since, _) in recorder.holders.items():
        key = holder if holder.ended else holder.ident
        state = states.get(key) or ThreadState(recorder.label(holder), [holder.returned or since], ended=True)
        states[key] = state._replace(holds=[*state.holds, HeldLock(numbers[lock], since)])
    for thread in scheduler.waiting:
        if thread.ident in states and thread.key in numbers:
            states[thread.ident] = states[thread.ident]._replace(wants=numbers[thread.key])
    return Snapshot(list(states.values()))
