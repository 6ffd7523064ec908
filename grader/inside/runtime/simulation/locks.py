"""Locks and simple queues. Conditions, events, semaphores, queues and futures all rest on these."""

import _queue
import _thread
import os
import sys
from types import FrameType
from typing import Any

from grader.inside.protocol.reports import ACQUIRE, READ, RELEASE
from grader.inside.runtime.events import note
from grader.inside.runtime.frames import innermost_places, own_files
from grader.inside.runtime.patching import Function, replace_method, set_on_type
from grader.inside.runtime.simulation.page import deadline_in, has_passed
from grader.inside.runtime.simulation.scheduler import Thread, scheduler
from grader.inside.runtime.simulation.steps import recorder
from grader.inside.settings import Settings

# What a use of a lock means for the order of the student's steps.
_PRIVATE = 0  # nothing: it is a library's own
_ORDERING = 1  # it hands something over, as a future or a join does, and cannot change places
_STEP = 2  # the student's code uses it, directly or through a queue, a condition or a provided class
_READING = 3  # a step too, but one that only waits for an event, so two of them need not change places
_PASSING = 4  # ask the calling frame
_STANDARD_LIBRARY = os.path.dirname(os.__file__)
_roles: dict[str, int] = {}


def _role_of_file(path: str) -> int:
    name, folder = path.removeprefix(f"{_STANDARD_LIBRARY}/"), Settings.from_environment().code_folder
    if path in own_files():
        return _STEP
    if name == "concurrent/futures/_base.py" or path == f"{folder}/driver.py" or "/runtime/drivers/" in path:
        return _ORDERING
    passes = name in ("threading.py", "queue.py", "contextlib.py") or path.startswith(folder)
    return _PASSING if passes or path.endswith(("/runtime/patching.py", "/simulation/accesses.py")) else _PRIVATE


def _role(me: Thread, frame: FrameType | None) -> tuple[int, int]:
    """The role of the lock that this frame uses, and the site of its step."""
    if not (recorder.recording and me.lock_budget > 0) and not recorder.explain:
        return _PRIVATE, 0
    only_reads = False
    while frame:
        code = frame.f_code
        if (role := _roles.get(code.co_filename)) is None:
            role = _roles[code.co_filename] = _role_of_file(code.co_filename)
        if role != _PASSING:
            return _READING if role == _STEP and only_reads else role, -(frame.f_lineno or 0)
        if code.co_qualname.startswith(("Thread.", "Barrier.")):
            return _ORDERING, 0
        only_reads |= code.co_qualname == "Event.wait"
        frame = frame.f_back
    return _PRIVATE, 0


def _acquire(me: Thread, real: Function, lock: Any, blocking: bool, timeout: float, role: int, site: int) -> bool:
    is_step = role in (_STEP, _READING) and recorder.recording and me.lock_budget > 0
    mode = READ if role == _READING else ACQUIRE
    if is_step:
        me.lock_budget -= 1
        me.reads.clear()
        me.next_step = site, [recorder.resource(lock) + (mode if blocking else READ)]
        scheduler.step(me)
    if not (taken := real(lock, False)) and blocking:
        deadline = deadline_in(None if timeout < 0 else timeout)
        me.lock_step = (lock, site) if is_step else None
        if is_step:
            note("queued")
        try:
            while not (taken := real(lock, False)) and not has_passed(deadline):
                scheduler.wait(me, deadline, key=id(lock))
        finally:
            me.lock_step = None
        if not taken:
            note("timed-out")
    if is_step:
        resource = recorder.resource(lock)
        accesses = [resource + mode] * taken + [resource + READ] * (not blocking or not taken)
        recorder.record(me, site, accesses, ("acquire", "" if taken else "busy", None) if recorder.explain else None)
    elif role == _ORDERING and taken and recorder.recording:
        recorder.take_over(me, lock)
    if recorder.explain and taken and role == _STEP:
        recorder.note_return()
        me.returned = None
        recorder.holders.setdefault(id(lock), (me, innermost_places(1)[0], lock))
    return bool(taken)


def _before_release(me: Thread, lock: Any, frame: FrameType, is_last: bool) -> None:
    role, site = _role(me, frame)
    if is_last:
        recorder.holders.pop(id(lock), None)
    if not recorder.recording or not is_last:
        return
    if role == _ORDERING:
        recorder.hand_over(me, lock)
    elif role == _STEP and me.lock_budget > 0:
        release = recorder.resource(lock) + RELEASE
        if _roles[frame.f_code.co_filename] == _STEP:
            recorder.take_step(me, site, [release], ("release", "", None) if recorder.explain else None)
        else:
            recorder.add_to_last_step(me, release)


def _patch_lock(kind: Any, reentrant: bool) -> None:
    """These run far more often than other patches, so each is one function, with a short way through."""
    real_acquire, real_release = kind.acquire, kind.release
    current, notify, get_frame = scheduler.current, scheduler.notify, sys._getframe

    def acquire(lock: Any, blocking: bool = True, timeout: float = -1) -> bool:
        me = current()
        if me is None or not (timeout == -1 or (blocking and 0 <= timeout <= _thread.TIMEOUT_MAX)):
            return real_acquire(lock, blocking, timeout)  # type: ignore[no-any-return]
        role = site = _PRIVATE
        if (recorder.recording and me.lock_budget > 0) or recorder.explain:
            caller = get_frame(1)
            # A condition's own locks only put its waiters to sleep, and test who owns it.
            if not (lock._is_owned() if reentrant else caller.f_code.co_qualname in _CONDITION_INTERNALS):
                role, site = _role(me, caller)
        if role == _PRIVATE and real_acquire(lock, False):
            return True
        return _acquire(me, real_acquire, lock, bool(blocking and timeout), timeout, role, site)

    def release(lock: Any, *_: object) -> None:
        if (recorder.recording or recorder.explain) and (me := current()) and (me.lock_budget > 0 or recorder.explain):
            caller = get_frame(1)
            if caller.f_code.co_qualname not in _CONDITION_INTERNALS:
                _before_release(me, lock, caller, not reentrant or " count=1 " in repr(lock))
        real_release(lock)
        notify(id(lock))

    def release_save(real: Function, lock: Any) -> Any:
        if me := current():
            _before_release(me, lock, get_frame(2), is_last=True)
        state = real(lock)
        notify(id(lock))
        return state

    def acquire_restore(real: Function, lock: Any, state: Any) -> None:
        if me := current():
            _acquire(me, real_acquire, lock, True, -1, *_role(me, get_frame(2)))
            real_release(lock)
        real(lock, state)

    for name in ("acquire", "__enter__", *(() if reentrant else ["acquire_lock"])):
        set_on_type(kind, name, acquire)
    for name in ("release", "__exit__", *(() if reentrant else ["release_lock"])):
        set_on_type(kind, name, release)
    if reentrant:
        replace_method(kind, "_release_save", release_save)
        replace_method(kind, "_acquire_restore", acquire_restore)


_CONDITION_INTERNALS = ("Condition.wait", "Condition.notify", "Condition._is_owned")


def _put(real: Function, queue: Any, item: object, *args: Any, **kwargs: Any) -> None:
    real(queue, item, *args, **kwargs)
    if recorder.recording and (me := scheduler.current()):
        recorder.hand_over(me, queue, id(item))
    scheduler.notify(id(queue))


def _get(real: Function, queue: Any, block: bool = True, timeout: float | None = None) -> Any:
    if not (me := scheduler.current()) or (block and timeout is not None and timeout < 0):
        return real(queue, block, timeout)
    if block and timeout != 0:
        deadline = deadline_in(timeout)
        while queue.empty() and not has_passed(deadline):
            scheduler.wait(me, deadline, key=id(queue))
    item = real(queue, False)
    if recorder.recording:
        recorder.take_over(me, queue, id(item))
    return item


def install() -> None:
    _patch_lock(_thread.LockType, reentrant=False)
    _patch_lock(_thread.RLock, reentrant=True)
    real_get = _queue.SimpleQueue.get
    replace_method(_queue.SimpleQueue, "get", _get)
    replace_method(_queue.SimpleQueue, "get_nowait", lambda _, queue: _get(real_get, queue, False))
    for name in ("put", "put_nowait"):
        replace_method(_queue.SimpleQueue, name, _put)
