"""Whether everything below the judge is waiting, so that the clock may jump.

Idle means: every thread is blocked in a call that only the judge or another of those threads can end,
and none has run, come or gone between two looks at all of them. No length of real time is involved.
"""

import os
import time
from typing import NamedTuple

from grader.inside.judge.linux import procfs
from grader.inside.judge.linux.threads import WAITING_CALLS, State, Thread
from grader.inside.judge.record import CallOver

# A wait for the GIL is timed too, but within 5 ms it ends or starts again.
KERNEL_TIMER_PATIENCE = 0.1
MOST_KNOWN = 1200  # threads, with five open files each; above the most that a manifest may allow


def can_see_idleness() -> bool:
    """Call this while we have a child."""
    try:
        return bool(WAITING_CALLS and procfs.read(f"/proc/{procfs.own_children()[0]}/syscall"))
    except OSError:
        return False


class _Family(NamedTuple):
    threads: list[str]  # their folders in /proc
    children: list[int]


class Idleness:
    def __init__(self) -> None:
        self.threads = self.processes = 0  # those alive when all was last idle
        self._judge = Thread(procfs.main_thread_of(os.getpid()))
        self._known: dict[str, Thread] = {}
        self._families: dict[int, _Family] = {}  # by process
        self._order: list[int] = []
        self._last_busy: Thread | None = None
        self._changed_at = 0.0

    def idle(self) -> bool:
        try:
            if self._last_busy:  # most likely it still is
                self._last_busy.look()
                if self._last_busy.state is State.BUSY:
                    return False
                self._last_busy = None
            if not (self._look_at_all() or (self._last_busy is None and self._look_at_all())):
                return False
            return self._all_wait()
        except (FileNotFoundError, ProcessLookupError, PermissionError):  # one is ending, or changing its user
            self._forget_the_dead()
            return False

    def child_is_polling(self, parent: int) -> bool:
        """Of the main thread of that process's child, when all was last idle."""
        return all(self._thread(procfs.main_thread_of(child)).polling for child in self._families[parent].children)

    def close(self) -> None:
        for thread in (self._judge, *self._known.values()):
            thread.close()

    def _look_at_all(self) -> bool:
        """Returns whether nothing has changed since the last look."""
        unchanged, processes = True, self._judge.children()
        for process in processes:
            unchanged &= self._look_at(process)
            if self._last_busy:
                self._order = []
                return False
            processes += self._families[process].children
        unchanged, self._order = unchanged and processes == self._order, processes
        if not unchanged:
            self._changed_at = time.monotonic()
        return unchanged

    def _look_at(self, process: int) -> bool:
        """Returns whether it is unchanged. Stops at a busy thread."""
        # Taken out, so that a look that is cut short leaves nothing stale behind.
        paths, children = self._families.pop(process, ([], []))
        main = self._thread(procfs.main_thread_of(process))
        same = main.look()
        # If one thread has taken the place of another, looking at the old one raises.
        if main.threads_in_process != len(paths) and main.state is not State.BUSY:
            same, paths = False, procfs.threads_of(process) if main.threads_in_process > 1 else [main.path]
        threads = [main, *(self._thread(path) for path in paths if path != main.path)]
        for thread in threads:
            if thread is not main:
                same &= thread.look()
            if thread.state is State.BUSY:
                self._last_busy = thread
                return False
        if not same or children:
            # A child passes to another thread or to us when its parent ends, so read them all.
            before, children = children, [child for thread in threads for child in thread.children()]
            same &= children == before
        self._families[process] = _Family(paths, children)
        return same

    def _all_wait(self) -> bool:
        families = ([self._known[path] for path in self._families[process].threads] for process in self._order)
        alive = [[thread for thread in threads if thread.state is not State.ENDED] for threads in families]
        self.threads, self.processes = sum(map(len, alive)), sum(map(bool, alive))
        if len(self._known) > 2 * self.threads + 50:
            self._forget_the_dead()
        timed = [thread for threads in alive for thread in threads if thread.state is not State.WAITING]
        for thread in timed:
            if thread.state is State.SLEEPING_FOR_REAL or time.monotonic() - self._changed_at > KERNEL_TIMER_PATIENCE:
                program = procfs.read(f"{thread.path}/comm").decode(errors="replace").strip()
                raise CallOver("real-wait", f"a timer in the program `{program}`")
        return not timed

    def _thread(self, path: str) -> Thread:
        if path not in self._known:
            if len(self._known) >= MOST_KNOWN:
                raise FileNotFoundError(path)
            self._known[path] = Thread(path)
        return self._known[path]

    def _forget_the_dead(self) -> None:
        self._last_busy, self._order = None, []
        for path in [path for path, thread in self._known.items() if not thread.exists()]:
            self._known.pop(path).close()
