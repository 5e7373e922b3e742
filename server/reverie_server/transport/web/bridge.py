"""The service's calls, from JSON to JSON."""

from collections.abc import Callable, Mapping
from typing import Any

from google.protobuf import json_format
from google.protobuf.descriptor_pb2 import MethodOptions

from reverie import errors
from reverie.errors import InvalidArgument, ReverieError
from reverie.text import printable
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.runtime.call import Call, SlowLane
from reverie_server.runtime.quotas import Quota
from reverie_server.service import Service
from reverie_server.transport.remote_calls import Accounted
from reverie_server.transport.rpc.handlers import DESCRIPTOR
from reverie_server.transport.web.replies import as_json, reply

MAX_CALLS = 16
DEADLINE_SECONDS = 30

# Any web page can reach this port, so a call is here only if the .proto says that it changes nothing.
METHODS = {
    method.name: getattr(pb, method.input_type.name)
    for method in DESCRIPTOR.methods
    if method.GetOptions().idempotency_level == MethodOptions.NO_SIDE_EFFECTS
}
_HTTP_STATUS = {
    "INVALID_ARGUMENT": 400,
    "FAILED_PRECONDITION": 400,
    "NOT_FOUND": 404,
    "RESOURCE_EXHAUSTED": 429,
    "CANCELLED": 499,
    "UNAVAILABLE": 503,
    "DEADLINE_EXCEEDED": 504,
}


class Bridge:
    """Runs the page's calls under the same pacing as gRPC's."""

    def __init__(self, service: Service, lane: SlowLane) -> None:
        self._service, self._lane = service, lane
        self._quota = Quota(MAX_CALLS, "calls")

    def answer(
        self, method: str, body: bytes, query: Mapping[str, str], caller: str, is_active: Callable[[], bool]
    ) -> tuple[int, dict[str, Any]]:
        """Return the HTTP status, and the response or an Error."""
        try:
            with Accounted(
                method, Call(DEADLINE_SECONDS, is_active, self._lane, caller), self._quota
            ) as call:
                request = _parsed(method, body)
                return 200, reply(request, getattr(self._service, method)(request, call), query)
        except ReverieError as error:
            return _HTTP_STATUS.get(error.code, 500), as_json(errors.to_message(error))


def _parsed(method: str, body: bytes) -> Any:
    try:
        return json_format.Parse(body, METHODS[method]())
    except (json_format.ParseError, ValueError, TypeError) as error:
        raise InvalidArgument(f"Bad request: {printable(str(error).splitlines()[0][:200])}") from None
