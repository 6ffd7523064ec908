"""Where students are graded: in processes on this machine, or on a Dask cluster."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any

from grader.batch.pool import WorkerPool
from grader.errors import GraderFailure, UsageError

CLUSTER_TIMEOUT_SECONDS = 30
_TLS_ADVICE = (
    "TLS is not set up. It needs a tls:// address, and files named by DASK_DISTRIBUTED__COMM__TLS__CA_FILE, "
    "DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT and DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY."
)


def default_jobs() -> int:
    """There are two jobs for each core, because a grading often waits for Docker or for an endless loop."""
    return min(16, 2 * (os.cpu_count() or 1))


@contextmanager
def local_executor(jobs: int) -> Iterator[tuple[Executor, int]]:
    """Gives the executor, and how many tasks it can run at once."""
    with WorkerPool(jobs) as pool:
        yield pool, jobs


@contextmanager
def cluster_executor(address: str) -> Iterator[tuple[Executor, int]]:
    import ssl

    try:
        import distributed
    except ImportError:
        raise UsageError("--cluster needs Dask. Install grade with its `cluster` extra.") from None
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=CLUSTER_TIMEOUT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise UsageError(f"--cluster {address}: {error}. Give an address such as tls://HOST:8786.") from None
    except (TypeError, RuntimeError, ssl.SSLError, FileNotFoundError) as error:
        raise UsageError(f"--cluster {address}: {_TLS_ADVICE} Dask said: {error}") from None
    except OSError as error:
        raise GraderFailure(f"No Dask scheduler answers at {address}: {error}. Start it and try again.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CLUSTER_TIMEOUT_SECONDS)
        except TimeoutError:
            raise GraderFailure(f"The cluster at {address} has no worker. Start one and try again.") from None
        yield client.get_executor(pure=False), sum(client.nthreads().values())
