"""Handing tasks to this machine's cores, or to a Dask cluster."""

import signal
import threading
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack, contextmanager

import joblib

from reverie.errors import FailedPrecondition, InvalidArgument, ReverieError, Unavailable
from reverie_server.evaluation.worker import Parcel, Scenes, Task, run_task

_DASK_SECONDS = 10


@contextmanager
def running(
    parcel: Parcel, tasks: Iterable[Task], workers: int | None, dask: str | None
) -> Iterator[Iterator[Scenes]]:
    """Yield the tasks' scenes, in the tasks' order. Leaving the block early stops the work."""
    with ExitStack() as stack:
        if dask:
            stack.enter_context(_on_dask(dask, parcel))
        else:
            stack.enter_context(joblib.parallel_config("loky", max_nbytes=0, inner_max_num_threads=1))
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", category=UserWarning, module="joblib")  # on dropping the rest
        # Tasks differ a thousandfold in length, which would mislead joblib's own batching.
        parallel = joblib.Parallel(
            workers or -1, return_as="generator", batch_size=1, pre_dispatch="8*n_jobs"
        )
        # Workers inherit this, so Ctrl-C reaches only this process, which ends them without their tracebacks.
        with ignoring(signal.SIGINT):
            results = parallel(joblib.delayed(run_task)(parcel, task) for task in tasks)
            stack.callback(results.close)
        try:
            yield results
        except BrokenExecutor:
            raise ReverieError("A worker died. If memory ran out, try fewer --workers.") from None


@contextmanager
def ignoring(*signals: signal.Signals) -> Iterator[None]:
    """Ignore signals for a moment. Only the main thread is ever interrupted by them."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in signals:
                stack.callback(signal.signal, number, signal.signal(number, signal.SIG_IGN))
        yield


@contextmanager
def _on_dask(address: str, parcel: Parcel) -> Iterator[None]:
    try:
        import distributed
    except ImportError:
        raise FailedPrecondition("--dask needs Reverie's `dask` extra: pip install distributed") from None
    try:
        client = distributed.Client(address, timeout=_DASK_SECONDS)
    except ValueError as error:
        raise InvalidArgument(f"--dask takes a scheduler's address, as tcp://HOST:8786: {error}") from None
    except OSError:
        raise Unavailable(f"No Dask scheduler answers at {address}.") from None
    with client:
        try:
            client.wait_for_workers(1, _DASK_SECONDS)
        except TimeoutError:
            raise Unavailable(f"The Dask cluster at {address} has no workers.") from None
        try:
            with joblib.parallel_config("dask", client=client, scatter=[parcel]):
                yield
        except (distributed.KilledWorker, CancelledError) as error:
            raise Unavailable(f"The Dask cluster lost part of the work: {error}") from None
