"""Where submissions are graded: in threads here, each driving a sandboxed process, or on a Dask cluster."""

import contextlib
import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor

from reglab_grader.errors import UserError


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextlib.contextmanager
def executor_for(jobs: int | None, scheduler: str | None) -> Iterator[tuple[Executor, int]]:
    """An executor, and how many submissions it works on at once."""
    if scheduler is None:
        pool = ThreadPoolExecutor(jobs or cores())
        try:
            yield pool, jobs or cores()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return
    try:
        from distributed import Client
    except ImportError:
        raise UserError("--scheduler needs Dask. Install Regression Lab with its `cluster` extra.") from None
    try:
        client = Client(scheduler, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=120)
        except TimeoutError:
            raise UserError(f"The Dask scheduler at {scheduler} has no workers.") from None
        yield client.get_executor(pure=False), jobs or sum(client.nthreads().values())
