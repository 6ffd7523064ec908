"""A thread that tells the judge where the caller waits, and whether its event loop is free."""

import _signal
import _thread
import json
import sys
from contextlib import suppress
from types import FrameType
from typing import Any

from grader.inside.link import Link, tell
from grader.inside.runtime.frames import Place, places_in_stack, stack_of

MOST_THREADS_SHOWN = 8


def start_inspector(counts_threads: bool) -> None:
    link = Link()
    link.send("inspector")
    # A raw thread, so that `threading` does not list it.
    _thread.start_new_thread(_Inspector(_thread.get_ident(), counts_threads).serve, (link,))


class _Inspector:
    def __init__(self, caller: int, counts_threads: bool) -> None:
        self._caller, self._counts_threads = caller, counts_threads
        self._ping_due = False

    def serve(self, link: Link) -> None:
        if sys.platform != "win32":  # signals are for the student's threads
            _signal.pthread_sigmask(_signal.SIG_BLOCK, _signal.valid_signals())
        while True:
            self._answer(link, everyone=link.receive() == "everyone")

    def _answer(self, link: Link, everyone: bool) -> None:
        threads = sys._current_frames()
        stack = stack_of(threads.pop(self._caller, None))
        loop, root_task, in_loop = _event_loop_in(stack)
        listening = len(in_loop) > 1 and in_loop[1].f_code.co_name == "select"
        blocked = loop is not None and not listening
        places = places_in_stack(stack, name_the_call=blocked)
        if loop and not places_in_stack(in_loop):
            places += places_in_stack(_awaits_of(root_task))
        if everyone:
            stacks = [stack_of(frame) for frame in threads.values()] + _awaits_of_tasks(loop)
            link.send("others", json.dumps(_distinct_innermost(stacks, places[-1:])))
        if blocked and not self._ping_due:
            # The ping queues up like any other client's request, so its wait is theirs.
            with suppress(RuntimeError):  # the loop has just closed
                loop.call_soon_threadsafe(self._pong)
                self._ping_due = True
        if self._counts_threads:
            link.send("threads", len(threads))  # the caller has been taken out, and we stand in for it
        link.send("blocked-at" if blocked else "waiting-at", json.dumps(places))

    def _pong(self) -> None:
        self._ping_due = False
        tell("pong")


def _event_loop_in(stack: list[FrameType]) -> tuple[Any, Any, list[FrameType]]:
    """The running loop, the task that it runs for, and the frames above its `run_forever`."""
    task = None
    for depth, frame in enumerate(stack):
        if frame.f_globals.get("__name__") == "asyncio.base_events":
            if frame.f_code.co_name == "run_until_complete":
                task = frame.f_locals.get("future")
            elif frame.f_code.co_name == "run_forever":
                return frame.f_locals["self"], task, stack[depth + 1 :]
    return None, None, []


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


def _awaits_of_tasks(loop: Any) -> list[list[FrameType]]:
    return [_awaits_of(task) for task in sys.modules["asyncio"].all_tasks(loop)] if loop else []


def _distinct_innermost(stacks: list[list[FrameType]], known: list[Place]) -> list[Place]:
    places = {_line_of(place): place for stack in stacks for place in places_in_stack(stack)[-1:]}
    return [places[line] for line in sorted(places.keys() - map(_line_of, known))][:MOST_THREADS_SHOWN]


def _line_of(place: Place) -> tuple[Any, Any]:
    return place["file"], place["line"]
