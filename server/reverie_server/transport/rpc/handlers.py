"""The service's calls as gRPC handlers, with their deadlines and status codes."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from typing import Any, NoReturn, cast

import grpc
from google.protobuf.message import DecodeError

from reverie import errors
from reverie.errors import InvalidArgument, ReverieError
from reverie.requests import WRITTEN_HEADER
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.runtime.call import Call, SlowLane
from reverie_server.runtime.quotas import Quota
from reverie_server.service import Service
from reverie_server.transport.remote_calls import Accounted

DESCRIPTOR = pb.DESCRIPTOR.services_by_name["Reverie"]

# While its caller reads, each of these holds a neighbourhood's or a graph's worth of memory.
_LARGE_STREAMS = ("Trace", "Export", "ExportImages")
_STREAMS_A_CALLER = 16


def method_handlers(service: Service, lane: SlowLane, calls: Quota) -> dict[str, Any]:
    handlers = {}
    streams = Quota(sys.maxsize, "traces and exports", _STREAMS_A_CALLER)
    for method in DESCRIPTOR.methods:
        served = _Method(
            service, method.name, lane, calls, streams if method.name in _LARGE_STREAMS else None
        )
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
    def __init__(
        self, service: Service, name: str, lane: SlowLane, calls: Quota, streams: Quota | None
    ) -> None:
        self._name, self._work, self._lane = name, getattr(service, name), lane
        self._calls, self._streams = calls, streams

    def unary(self, request: object, context: grpc.ServicerContext) -> Any:
        try:
            with self._accounted(context) as call:
                return self._work(request, call)
        except ReverieError as error:
            _abort(error, context)

    def stream(self, request: object, context: grpc.ServicerContext) -> Iterator[Any]:
        try:
            with self._accounted(context) as call, ExitStack() as held:
                if self._streams:
                    self._streams.take(call.caller)
                    held.callback(self._streams.give_back, call.caller)
                for response in self._work(request, call):
                    call.rest()  # a slow reader must not hold a turn
                    yield response
        except ReverieError as error:
            _abort(error, context)

    def _accounted(self, context: grpc.ServicerContext) -> Accounted:
        call = Call(
            context.time_remaining(), context.is_active, self._lane, context.peer(), _written(context)
        )
        return Accounted(self._name, call, self._calls)


def _written(context: grpc.ServicerContext) -> Mapping[str, int] | None:
    for key, value in cast(Any, context.invocation_metadata()):
        if key == WRITTEN_HEADER:
            try:
                return pb.Written.FromString(value).sequences
            except DecodeError:
                raise InvalidArgument(f"The header {WRITTEN_HEADER} must hold a Written message.") from None
    return None


def _abort(error: ReverieError, context: grpc.ServicerContext) -> NoReturn:
    # The second asks gRPC not to retry: replicas share Neo4j, and a retry would only run out the deadline.
    trailer: Any = (
        (errors.ERROR_TRAILER, errors.to_message(error).SerializeToString()),
        ("grpc-retry-pushback-ms", "-1"),
    )
    context.set_trailing_metadata(trailer)
    context.abort(grpc.StatusCode[error.code], str(error))
