"""Where the caller waits, whether its event loop is free, and what the other threads are doing."""

import sys
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any

from grader.inside.protocol.encoding import Message
from grader.inside.protocol.reports import LoopRan, Place, ThreadState, Waiting
from grader.inside.runtime.frames import own_files, places_in_stack, stack_of
from grader.inside.runtime.peeking import brief

MAX_THREADS = 30


class Inspector:
    def __init__(self, caller: int, report: Callable[[Message], None]) -> None:
        self._caller, self._report = caller, report
        self._last = Waiting([], False)
        self._ping_due = False

    def report_caller(self) -> None:
        waiting, loop = self._look_at_caller(sys._current_frames().get(self._caller))
        if waiting.loop_blocked and not self._ping_due:
            # The ping queues up like any other client's request, so its wait is theirs.
            with suppress(RuntimeError):  # the loop has just closed
                loop.call_soon_threadsafe(self._pong)
                self._ping_due = True
        if waiting != self._last:
            self._last = waiting
            self._report(waiting)

    def threads(self) -> dict[object, ThreadState]:
        """By thread id or task, with the caller first. Those that are not in the student's code are left out."""
        frames = sys._current_frames()
        caller = frames.pop(self._caller, None)
        waiting, loop = self._look_at_caller(caller)
        states: dict[object, ThreadState] = {self._caller: ThreadState(label_of(stack_of(caller)), waiting.stack)}
        stacks: dict[object, list[FrameType]] = {ident: stack_of(frame) for ident, frame in frames.items()}
        if loop:
            stacks |= {task: _awaits_of(task) for task in sys.modules["asyncio"].all_tasks(loop)}
        others = [(key, ThreadState(label_of(stack), places_in_stack(stack))) for key, stack in stacks.items()]
        others = sorted((pair for pair in others if pair[1].stack), key=lambda pair: (pair[1].stack[-1], pair[1].label))
        return states | dict(others[:MAX_THREADS])

    def _look_at_caller(self, frame: FrameType | None) -> tuple[Waiting, Any]:
        stack = stack_of(frame)
        loop, root_task, in_loop = _event_loop_in(stack)
        blocked = loop is not None and not _is_in_selector(in_loop)
        places: list[Place] = places_in_stack(stack, name_the_call=blocked)
        if loop and not places_in_stack(in_loop):
            places += places_in_stack(_awaits_of(root_task))
        return Waiting(places, blocked), loop

    def _pong(self) -> None:
        self._ping_due, self._last = False, self._last._replace(loop_blocked=False)
        self._report(LoopRan())


def label_of(stack: list[FrameType]) -> str:
    """The outermost call of a function of the student's, such as `transfer('a', 'b', 10)`."""
    own = [frame for frame in stack if frame.f_code.co_filename in own_files()]
    if not (frame := next((frame for frame in own if not frame.f_code.co_name.startswith("<")), None)):
        return own[0].f_code.co_name if own else ""
    code, values = frame.f_code, frame.f_locals
    names = [name for name in code.co_varnames[: code.co_argcount] if name not in ("self", "cls")]
    arguments = ", ".join(brief(values.get(name), 12) for name in names)
    return f"{code.co_name}({arguments if len(arguments) <= 30 else '...'})"


def _event_loop_in(stack: list[FrameType]) -> tuple[Any, Any, list[FrameType]]:
    """The running loop, the task that it runs for, and the frames above its `run_forever`."""
    task = None
    for depth, frame in enumerate(stack):
        if frame.f_code.co_name.startswith("run_") and frame.f_globals.get("__name__") == "asyncio.base_events":
            if frame.f_code.co_name == "run_until_complete":
                task = frame.f_locals.get("future")
            elif frame.f_code.co_name == "run_forever":
                return frame.f_locals["self"], task, stack[depth + 1 :]
    return None, None, []


def _is_in_selector(in_loop: list[FrameType]) -> bool:
    """The first frame is the loop's `_run_once`. Our own wrappers may stand between that and `select`."""
    called = (frame for frame in in_loop[1:] if not frame.f_globals.get("__name__", "").startswith("grader."))
    return next((frame.f_code.co_name == "select" for frame in called), False)


def _awaits_of(task: Any) -> list[FrameType]:
    """The frames of a suspended task, followed into the task that it awaits if none is the student's."""
    frames: list[FrameType] = []
    seen = set()
    while hasattr(task, "get_coro") and task not in seen and not places_in_stack(frames):
        seen.add(task)
        coroutine = task.get_coro()
        while frame := getattr(coroutine, "cr_frame", None):
            frames.append(frame)
            coroutine = coroutine.cr_await
        task = getattr(task, "_fut_waiter", None)
    return frames
