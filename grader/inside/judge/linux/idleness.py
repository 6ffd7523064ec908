"""Whether everything below the judge is waiting, so that the clock may jump.

Idle means: every thread is blocked in a call that only the judge or another of those threads can end,
and none has run, come or gone between two looks at all of them. No length of real time is involved.
"""

import os
import time

from grader.inside.judge.linux import procfs
from grader.inside.judge.linux.threads import WAITING_CALLS, State, Thread
from grader.inside.judge.record import CallOver

# A wait for the GIL is timed too, but within 5 ms it ends or starts again.
KERNEL_TIMER_PATIENCE = 0.1
MOST_KNOWN = 1200  # threads, with four open files each; above the most that a manifest may allow


def can_see_idleness() -> bool:
    """Call this while we have a child."""
    try:
        return bool(WAITING_CALLS and procfs.read(f"/proc/{procfs.own_children()[0]}/syscall"))
    except OSError:
        return False


class Idleness:
    def __init__(self) -> None:
        self.threads = self.processes = 0  # those alive when all was last idle
        self._judge = Thread(f"/proc/self/task/{os.getpid()}")
        self._known: dict[str, Thread] = {}
        self._families: dict[int, tuple[list[Thread], list[int]]] = {}  # a process's threads and children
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
        return all(self._families[child][0][0].polling for child in self._families[parent][1])

    def close(self) -> None:
        for thread in (self._judge, *self._known.values()):
            thread.close()

    def _look_at_all(self) -> bool:
        """Returns whether nothing has changed since the last look."""
        unchanged, processes = True, self._judge.children()
        for process in processes:
            threads = [self._known.get(path) or self._meet(path) for path in procfs.threads_of(process)]
            # Taken out, so that a look that is cut short leaves nothing stale behind.
            old_threads, children = self._families.pop(process, ([], []))
            same = threads == old_threads
            for thread in threads:
                same &= thread.look()
                if thread.state is State.BUSY:
                    self._last_busy, self._order = thread, []
                    return False
            if not same or children:
                # A child passes to another thread or to us when its parent ends, so read them all.
                before, children = children, [child for thread in threads for child in thread.children()]
                same &= children == before
            self._families[process] = threads, children
            processes += children
            unchanged &= same
        unchanged, self._order = unchanged and processes == self._order, processes
        if not unchanged:
            self._changed_at = time.monotonic()
        return unchanged

    def _all_wait(self) -> bool:
        alive = [
            [thread for thread in self._families[process][0] if thread.state is not State.ENDED]
            for process in self._order
        ]
        self.threads, self.processes = sum(map(len, alive)), sum(map(bool, alive))
        if len(self._known) > 2 * self.threads + 50:
            self._forget_the_dead()
        timed = [thread for threads in alive for thread in threads if thread.state is not State.WAITING]
        for thread in timed:
            if thread.state is State.SLEEPING_FOR_REAL or time.monotonic() - self._changed_at > KERNEL_TIMER_PATIENCE:
                program = procfs.read(f"{thread.path}/comm").decode(errors="replace").strip()
                raise CallOver("real-wait", f"a timer in the program `{program}`")
        return not timed

    def _meet(self, path: str) -> Thread:
        if len(self._known) >= MOST_KNOWN:
            raise FileNotFoundError(path)
        return self._known.setdefault(path, Thread(path))

    def _forget_the_dead(self) -> None:
        self._last_busy, self._order = None, []
        for path in [path for path, thread in self._known.items() if not thread.exists()]:
            self._known.pop(path).close()
