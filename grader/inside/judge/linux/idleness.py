"""Whether everything below the judge is blocked, according to the kernel.

At rest means that every thread is blocked, and that none has run, come or gone between two polls of all of them.
No length of real time is involved.
"""

import os
import time
from typing import NamedTuple

from grader.inside.judge.linux import procfs
from grader.inside.judge.linux.threads import State, Thread
from grader.inside.judge.program import Census

# An interpreter's wait for its own lock is timed too, but within 5 ms it ends or starts again.
TIMED_LOCK_SECONDS = 0.1
MAX_KNOWN = 1200  # threads, with five open files each; above the most that a manifest may allow
EXIT_POLLS = 50


class _Family(NamedTuple):
    threads: list[str]  # their folders in /proc
    children: list[int]


class Idleness:
    def __init__(self, helpers: list[int]) -> None:
        """The `helpers` are processes of our own, with one thread each."""
        self._helpers = helpers
        self._judge = Thread(procfs.main_thread_of(os.getpid()))
        self._known: dict[str, Thread] = {}
        self.reset()

    def reset(self) -> None:
        """Forget all that belongs to one call."""
        for thread in self._known.values():
            thread.close()
        self._known = {}
        self._families: dict[int, _Family] = {}  # by process
        self._order: list[int] = []
        self._last_busy: Thread | None = None
        self._changed_at = 0.0
        self._census = Census(0, 0, "")

    def at_rest(self) -> bool:
        try:
            if self._last_busy:  # most likely it still is
                self._last_busy.poll()
                if self._last_busy.state is State.BUSY:
                    return False
                self._last_busy = None
            if not (self._poll_all() or (self._last_busy is None and self._poll_all())):
                return False
            return self._all_wait()
        except (FileNotFoundError, ProcessLookupError, PermissionError):  # one is ending, or changing its user
            self._forget_ended()
            return False

    def census(self) -> Census:
        return self._census

    def has_run(self) -> bool:
        changed_at = self._changed_at
        return not self.at_rest() or self._changed_at != changed_at

    def shows_only(self, pids: list[int], threads: int) -> bool:
        try:
            mains = [self._thread(procfs.main_thread_of(pid)) for pid in pids]
            for child in {child for thread in (self._judge, *mains) for child in thread.children()}:
                if child not in pids and child not in self._helpers and not self._has_ended(child):
                    return False
            for _ in range(EXIT_POLLS):  # a thread that has ended its last turn is gone a moment later
                if (shown := sum(main.count_threads() for main in mains)) <= threads:
                    return shown == threads
                os.sched_yield()
        except OSError:
            self._forget_ended()
        return False

    def close(self) -> None:
        self.reset()
        self._judge.close()

    def _has_ended(self, pid: int) -> bool:
        thread = self._thread(procfs.main_thread_of(pid))
        thread.poll()
        return thread.state is State.ENDED and thread.threads_in_process == 1

    def _poll_all(self) -> bool:
        """Returns whether nothing has changed since the last poll."""
        unchanged, processes = True, self._judge.children()
        for process in processes:
            unchanged &= self._poll(process)
            if self._last_busy:
                self._order = []
                return False
            processes += self._families[process].children
        unchanged, self._order = unchanged and processes == self._order, processes
        if not unchanged:
            self._changed_at = time.monotonic()
        return unchanged

    def _poll(self, process: int) -> bool:
        """Returns whether it is unchanged. Stops at a busy thread."""
        # Taken out, so that a poll that is cut short leaves nothing stale behind.
        paths, children = self._families.pop(process, ([], []))
        main = self._thread(procfs.main_thread_of(process))
        same = main.poll()
        # If one thread has taken the place of another, polling the old one raises.
        if main.threads_in_process != len(paths) and main.state is not State.BUSY:
            same, paths = False, procfs.threads_of(process) if main.threads_in_process > 1 else [main.path]
        threads = [main, *(self._thread(path) for path in paths if path != main.path)]
        for thread in threads:
            if thread is not main:
                same &= thread.poll()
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
        count, real_timer = sum(map(len, alive)), ""
        for thread in (thread for threads in alive for thread in threads if thread.state is not State.WAITING):
            if thread.state is State.ON_TIMED_LOCK and time.monotonic() - self._changed_at < TIMED_LOCK_SECONDS:
                return False
            program = procfs.read(f"{thread.path}/comm").decode(errors="replace").strip()
            real_timer = f"a timer in the program `{program}`"
        self._census = Census(count - len(self._helpers), sum(map(bool, alive)) - len(self._helpers), real_timer)
        if len(self._known) > 2 * count + 50:
            self._forget_ended()
        return True

    def _thread(self, path: str) -> Thread:
        if path not in self._known:
            if len(self._known) >= MAX_KNOWN:
                raise FileNotFoundError(path)
            self._known[path] = Thread(path)
        return self._known[path]

    def _forget_ended(self) -> None:
        self._last_busy, self._order = None, []
        for path in [path for path, thread in self._known.items() if not thread.exists()]:
            self._known.pop(path).close()
