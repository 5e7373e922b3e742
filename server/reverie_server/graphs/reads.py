"""Reading from a source that may be slow, down or hung."""

import copy
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any, TypeVar

from reverie.errors import ResourceExhausted
from reverie_graph.errors import StoreError
from reverie_server.runtime import metrics

Result = TypeVar("Result")

_MOST_READS = 90  # the driver has 100 connections, and a probe must always find one


class Reads:
    """Runs each read on a thread of its own, so that callers can stop waiting: the driver cannot."""

    def __init__(self) -> None:
        self.outage: StoreError | None = None  # while set, reads fail at once
        self._pending: set[Future[Any]] = set()

    def start(self, kind: str, read: Callable[[], Result], *, probe: bool = False) -> Future[Result]:
        """Start a read. A probe goes ahead during an outage, to find its end."""
        if (outage := self.outage) and not probe:
            raise copy.copy(outage)  # a shared exception would gather every caller's traceback
        if len(self._pending) >= _MOST_READS and not probe:
            raise ResourceExhausted("Too many reads from Neo4j are under way. Try again later.")
        future: Future[Result] = Future()
        self._pending.add(future)
        future.add_done_callback(self._pending.discard)

        def run() -> None:
            with suppress(InvalidStateError):  # an outage has failed it meanwhile
                try:
                    with metrics.NEO4J_READS.labels(kind).time():
                        result = read()
                except BaseException as error:
                    future.set_exception(error)
                else:
                    future.set_result(result)

        # Unlike a pool's workers, a daemon does not keep a stopping process waiting for a hung database.
        threading.Thread(target=run, name="read", daemon=True).start()
        return future

    def fail(self, outage: StoreError) -> None:
        """Declare an outage, and release all who wait: their threads are needed for cached cues."""
        self.outage = outage
        for future in self._pending.copy():
            with suppress(InvalidStateError):
                future.set_exception(copy.copy(outage))
