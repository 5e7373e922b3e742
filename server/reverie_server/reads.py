"""Reading from a source that may be slow, down or hung."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from reverie_graph.errors import StoreError
from reverie_server import metrics

Result = TypeVar("Result")


class Reads:
    """Runs each read on a thread of its own, so that callers can stop waiting: the driver cannot."""

    def __init__(self) -> None:
        self.outage: StoreError | None = None  # while set, reads fail at once

    def start(self, kind: str, read: Callable[[], Result], *, probe: bool = False) -> Future[Result]:
        """Start a read. A probe goes ahead during an outage, to find its end."""
        if (outage := self.outage) and not probe:
            raise type(outage)(*outage.args)  # a shared exception would gather every caller's traceback
        future: Future[Result] = Future()

        def run() -> None:
            try:
                with metrics.NEO4J_READS.labels(kind).time():
                    future.set_result(read())
            except BaseException as error:
                future.set_exception(error)

        # A daemon, unlike a pool's worker, does not keep a stopping process waiting for a hung database.
        threading.Thread(target=run, name=f"read-{kind}", daemon=True).start()
        return future
