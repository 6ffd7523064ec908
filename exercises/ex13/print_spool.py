"""ex13: this keeps jobs in order, but it never waits and cannot be closed. lesson.md has the task."""

from collections import deque


class SpoolClosed(Exception):
    """Raised by `put` on a closed spool, and by `get` on one that is closed and empty."""


class PrintSpool:
    """Many threads put jobs into one spool, and many others take them out."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.jobs: deque[object] = deque()

    def put(self, job: object) -> None:
        """Add the job at the end. While the spool is full, wait."""
        self.jobs.append(job)

    def get(self) -> object:
        """Remove and return the oldest job. While the spool is empty, wait."""
        return self.jobs.popleft()

    def close(self) -> None:
        """Accept no more jobs, and wake every thread that waits."""


if __name__ == "__main__":
    import threading
    import time

    spool = PrintSpool(2)
    printed: list[object] = []

    def printer() -> None:
        try:
            while True:
                printed.append(spool.get())
                time.sleep(0.1)
        except Exception as error:
            print(f"The printer stopped with {type(error).__name__} after {len(printed)} of 6 jobs")

    thread = threading.Thread(target=printer, daemon=True)
    thread.start()
    time.sleep(0.05)
    for number in range(1, 7):
        spool.put(f"job {number}")
        print(f"Put job {number}; jobs in the spool, which has room for 2: {number - len(printed)}")
    spool.close()
    thread.join(2)
