"""What every remote call shares, whether it came by gRPC or from the page."""

import threading
import time
from functools import cache

from prometheus_client import Counter, Histogram

from reverie.errors import Cancelled, ResourceExhausted, ReverieError
from reverie_server import metrics
from reverie_server.logs import log
from reverie_server.pacing import Call


class Accounted:
    """Gives the call in its block a place, counts and times it, and lets no error out but a ReverieError."""

    def __init__(self, method: str, call: Call, places: threading.Semaphore) -> None:
        self._method, self._call, self._places = method, call, places

    def __enter__(self) -> Call:
        if not self._places.acquire(blocking=False):
            metrics.CALLS.labels(self._method, ResourceExhausted.code).inc()
            raise ResourceExhausted("Too many calls are under way. Try again later.")
        metrics.CALLS_IN_FLIGHT.inc()
        self._started = time.perf_counter()
        return self._call

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._call.finish()
        self._places.release()
        # A stream whose caller has gone is closed with GeneratorExit.
        failure = error if isinstance(error, ReverieError) else Cancelled if kind is GeneratorExit else None
        calls, seconds = _meters(self._method, "OK" if error is None else (failure or ReverieError).code)
        calls.inc()
        seconds.observe(time.perf_counter() - self._started)
        metrics.CALLS_IN_FLIGHT.dec()
        if error is not None and failure is None:
            log.error("call_failed", method=self._method, exc_info=error)
            raise ReverieError(
                "The server failed. Its log says why."
            ) from None  # its text could hold anything


@cache
def _meters(method: str, code: str) -> tuple[Counter, Histogram]:
    return metrics.CALLS.labels(method, code), metrics.CALL_SECONDS.labels(method)
