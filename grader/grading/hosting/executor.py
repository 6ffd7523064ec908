"""`concurrent.futures` on simulated time."""

import concurrent.futures as futures
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from grader.grading.hosting.standard_library import Condition, Semaphore, Thread, wait_until
from grader.inside.settings import CORES

Future = futures.Future[Any]


class ThreadPoolExecutor(futures.Executor):
    """Each piece of work gets a thread, which waits for a free place."""

    def __init__(self, max_workers: int | None = None, thread_name_prefix: str = "") -> None:
        self._places, self._futures = Semaphore(max_workers or CORES + 4), list[Future]()

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future:
        def run() -> None:
            with self._places:
                if future.set_running_or_notify_cancel():
                    try:
                        future.set_result(function(*args, **kwargs))
                    except Exception as error:
                        future.set_exception(error)

        self._futures.append(future := Future())
        future._condition = Condition()  # type: ignore[assignment]
        Thread(target=run).start()
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for future in self._futures:
            if not (cancel_futures and future.cancel()) and wait:
                wait_until(future.done)


def as_completed(pending: Iterable[Future], timeout: float | None = None) -> Iterator[Future]:
    left = list(dict.fromkeys(pending))
    while left:
        if not wait_until(lambda: any(future.done() for future in left), timeout):
            raise TimeoutError
        left.remove(done := next(future for future in left if future.done()))
        yield done


def wait(pending: Iterable[Future], timeout: float | None = None, return_when: str = futures.ALL_COMPLETED) -> Any:
    def is_over() -> bool:
        done = [future for future in every if future.done()]
        failed = return_when == futures.FIRST_EXCEPTION and any(not f.cancelled() and f.exception() for f in done)
        return len(done) == len(every) or failed or (return_when == futures.FIRST_COMPLETED and bool(done))

    every = set(pending)
    wait_until(is_over, timeout)
    finished = {future for future in every if future.done()}
    return futures._base.DoneAndNotDoneFutures(finished, every - finished)
