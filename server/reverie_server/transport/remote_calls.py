"""What every remote call shares, whether it came by gRPC or from the page."""

import time

from reverie.errors import Cancelled, ResourceExhausted, ReverieError
from reverie_server.runtime import metrics
from reverie_server.runtime.call import Call
from reverie_server.runtime.logs import log
from reverie_server.runtime.quotas import Quota


class Accounted:
    """Admits the call in its block, counts and times it, and lets no error out but a ReverieError."""

    def __init__(self, method: str, call: Call, quota: Quota) -> None:
        self._method, self._call, self._quota = method, call, quota

    def __enter__(self) -> Call:
        try:
            self._quota.take(self._call.caller)
        except ResourceExhausted:
            metrics.calls(self._method, ResourceExhausted.code).inc()
            raise
        metrics.CALLS_IN_FLIGHT.inc()
        self._started = time.perf_counter()
        return self._call

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._call.finish()
        self._quota.give_back(self._call.caller)
        # A stream whose caller has gone is closed with GeneratorExit.
        failure = error if isinstance(error, ReverieError) else Cancelled if kind is GeneratorExit else None
        metrics.calls(self._method, "OK" if error is None else (failure or ReverieError).code).inc()
        metrics.call_seconds(self._method).observe(time.perf_counter() - self._started)
        metrics.CALLS_IN_FLIGHT.dec()
        if error is not None and failure is None:
            log.error("call_failed", method=self._method, exc_info=error)
            # The error's own text could hold anything, so the caller does not get it.
            raise ReverieError("The server failed. Its log says why.") from None
