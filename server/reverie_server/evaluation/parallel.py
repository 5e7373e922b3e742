"""Handing tasks to this machine's cores, or to a Dask cluster."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import joblib
import psutil

from reverie.errors import FailedPrecondition, InvalidArgument, ReverieError, Unavailable
from reverie_server.evaluation.worker import Parcel, Scenes, Task, run_task

_DASK_SECONDS = 10
_WATCH_SECONDS = 0.25


@contextmanager
def running(
    parcel: Parcel, tasks: Iterable[Task], workers: int | None, dask: str | None
) -> Iterator[Iterator[Scenes]]:
    """Yield the tasks' scenes, in the tasks' order. Leaving the block early stops the work."""
    with ExitStack() as stack:
        if dask:
            stack.enter_context(_on_dask(dask, parcel))
        else:
            stack.enter_context(joblib.parallel_config(_LocalWorkers(), max_nbytes=0))
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", category=UserWarning, module="joblib")  # on dropping the rest
        # Tasks differ a thousandfold in length, which would mislead joblib's own batching.
        parallel = joblib.Parallel(workers or -1, return_as="generator", batch_size=1)
        # Workers inherit this, so Ctrl-C reaches only this process, which ends them without their tracebacks.
        with ignoring(signal.SIGINT):
            results = parallel(joblib.delayed(run_task)(parcel, task) for task in tasks)
            stack.callback(results.close)
        try:
            yield results
        except BrokenExecutor:
            raise ReverieError("A worker died. If memory ran out, try fewer --workers.") from None


class _LocalWorkers(joblib.parallel.LokyBackend):  # type: ignore[misc]
    """joblib's usual worker processes, which can be stopped at any moment and never outlive this process."""

    def __init__(self) -> None:
        super().__init__(inner_max_num_threads=1, initializer=_end_with, initargs=(os.getpid(),))
        self._submitting = threading.Lock()
        self._stopping = False
        self._latest: Future[Any] | None = None

    def submit(self, func: Callable[[], Any], callback: Callable[..., None] | None = None) -> Future[Any]:
        with self._submitting:
            if self._stopping:
                return Future()
            future: Future[Any] = super().submit(func)
            self._latest = future
        if callback:
            future.add_done_callback(callback)  # outside the lock, because it submits the next task
        return future

    def abort_everything(self, ensure_ready: bool = True) -> None:
        # loky's manager thread crashes if it is shut down with a task that it has yet to put in the workers'
        # queue. That queue has room for the two tasks a worker that joblib sends ahead, so the wait is brief.
        with ignoring(signal.SIGINT, signal.SIGTERM):
            with self._submitting:
                self._stopping = True
            while self._latest and not (self._latest.running() or self._latest.done()):
                time.sleep(0.001)
            super().abort_everything(ensure_ready)


def _end_with(parent_id: int) -> None:
    """Make a worker end when its parent does, even if that is killed and cannot say so."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_WATCH_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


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
