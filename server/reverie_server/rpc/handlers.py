"""What every call shares on the wire: its deadline, its errors and its metrics."""

import time
from collections.abc import Iterator
from typing import Any, NoReturn

import grpc

from reverie import errors
from reverie.errors import ReverieError
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server import metrics
from reverie_server.logs import log
from reverie_server.pacing import Call, SlowLane
from reverie_server.service import Service

DESCRIPTOR = pb.DESCRIPTOR.services_by_name["Reverie"]


def method_handlers(service: Service, lane: SlowLane) -> dict[str, Any]:
    handlers = {}
    for method in DESCRIPTOR.methods:
        served = _Method(service, method.name, lane)
        codecs = (
            getattr(pb, method.input_type.name).FromString,
            getattr(pb, method.output_type.name).SerializeToString,
        )
        if method.server_streaming:
            handlers[method.name] = grpc.unary_stream_rpc_method_handler(served.stream, *codecs)
        else:
            handlers[method.name] = grpc.unary_unary_rpc_method_handler(served.unary, *codecs)
    return handlers


class _Method:
    def __init__(self, service: Service, name: str, lane: SlowLane) -> None:
        self._name, self._work, self._lane = name, getattr(service, name), lane
        self._succeeded = metrics.CALLS.labels(name, "OK")
        self._seconds = metrics.CALL_SECONDS.labels(name)

    def unary(self, request: object, context: grpc.ServicerContext) -> Any:
        call, started = self._begin(context)
        try:
            response = self._work(request, call)
        except Exception as error:
            self._fail(error, context)
        finally:
            self._end(call, started)
        self._succeeded.inc()
        return response

    def stream(self, request: object, context: grpc.ServicerContext) -> Iterator[Any]:
        call, started = self._begin(context)
        try:
            for response in self._work(request, call):
                call.rest()  # a slow reader must not hold a turn
                yield response
        except GeneratorExit:
            metrics.CALLS.labels(self._name, "CANCELLED").inc()
            raise
        except Exception as error:
            self._fail(error, context)
        finally:
            self._end(call, started)
        self._succeeded.inc()

    def _begin(self, context: grpc.ServicerContext) -> tuple[Call, float]:
        metrics.CALLS_IN_FLIGHT.inc()
        return Call(context.time_remaining(), context.is_active, self._lane), time.perf_counter()

    def _end(self, call: Call, started: float) -> None:
        call.finish()
        self._seconds.observe(time.perf_counter() - started)
        metrics.CALLS_IN_FLIGHT.dec()

    def _fail(self, error: Exception, context: grpc.ServicerContext) -> NoReturn:
        if not isinstance(error, ReverieError):
            log.exception("call_failed", method=self._name)
            error = ReverieError("The server failed. Its log says why.")  # the text could hold anything
        metrics.CALLS.labels(self._name, error.code).inc()
        trailer: Any = ((errors.ERROR_TRAILER, errors.to_message(error).SerializeToString()),)
        context.set_trailing_metadata(trailer)
        context.abort(grpc.StatusCode[error.code], str(error))
