"""What the two gRPC clients share: their settings, their metadata and their errors."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, cast

import grpc

from reverie import errors
from reverie.calls import Calls
from reverie.channel import DEFAULT_PORT, ChannelSettings
from reverie.errors import InvalidArgument, ReverieError
from reverie.exchange import Send
from reverie.requests import WRITTEN_HEADER, sendable
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_protos.v1 import reverie_pb2_grpc

DEFAULT_ADDRESS = f"127.0.0.1:{DEFAULT_PORT}"


class Remote(Calls):
    def __init__(
        self,
        address: str | Sequence[str] | None = None,
        *,
        graph: str | None = None,
        timeout: float | None = 30.0,
        token: str | None = None,
        tls: bool | str | os.PathLike[str] | None = None,
    ) -> None:
        """`address` is HOST:PORT, or several as a list or with commas, among which calls are balanced.

        `graph` is for calls that name none. `timeout` is each call's deadline in seconds. `tls` is True, or
        the path of the certificates to trust. Left out, `address`, `token` and `tls` come from
        REVERIE_ADDRESS, REVERIE_TOKEN and REVERIE_TLS.
        """
        if address is None:
            address = os.environ.get("REVERIE_ADDRESS") or DEFAULT_ADDRESS
        self.address = address if isinstance(address, str) else ",".join(address)
        self.graph = graph
        if timeout is not None and not 0 < timeout < 1e9:
            raise InvalidArgument("The timeout must be a positive number of seconds, or None.", "timeout")
        self.timeout = timeout and float(timeout)
        token = (os.environ.get("REVERIE_TOKEN", "") if token is None else token).strip()
        if not (token.isascii() and token.isprintable()):
            raise InvalidArgument("The token must be printable ASCII.", "token")
        self._metadata: dict[str, str | bytes] = {"authorization": f"Bearer {token}"} if token else {}
        self._written: dict[str, int] = {}
        self._lock = threading.Lock()
        self._settings = ChannelSettings.of(self.address.split(","), *_tls(tls), bool(token))
        self._channel: Any = None
        self._stub: Any = None
        self._closed = False

    def _wrote(self, graph: str, sequence: int) -> None:
        with self._lock:
            self._written[graph] = max(sequence, self._written.pop(graph, 0))
            # gRPC limits metadata to 8 KiB, so the graphs that were written longest ago are left out.
            while (written := pb.Written(sequences=self._written)).ByteSize() > 4000:
                del self._written[next(iter(self._written))]
            self._metadata = self._metadata | {WRITTEN_HEADER: written.SerializeToString()}

    def _start(self, send: Send, library: ModuleType) -> Any:
        """Start a call with `grpc` or `grpc.aio`. The first opens the channel, in its own event loop."""
        self._check_open()
        if self._stub is None:
            with self._lock:
                self._channel = self._channel or self._settings.open(library)
                self._stub = cast(Any, reverie_pb2_grpc).ReverieStub(self._channel)
        method, timeout = getattr(self._stub, send.method), None if send.patient else self.timeout
        return method(sendable(send.request), timeout=timeout, metadata=tuple(self._metadata.items()))

    def _check_open(self) -> None:
        if self._closed:
            raise errors.Cancelled("The client was closed. Make a new one for further calls.")

    def _translated(self, call: Any) -> ReverieError:
        for key, value in call.trailing_metadata() or ():
            if key == errors.ERROR_TRAILER:
                return errors.from_message(pb.Error.FromString(value))
        code, message = call.code(), call.details()
        if code == grpc.StatusCode.CANCELLED and not self._closed:  # by a server that is stopping
            code = grpc.StatusCode.UNAVAILABLE
        if code == grpc.StatusCode.UNAVAILABLE:
            message = (
                f"No Reverie service answers at {self.address}. Start one with `reverie up`. ({message})"
            )
        elif code == grpc.StatusCode.DEADLINE_EXCEEDED:
            message = f"The service at {self.address} did not answer within {self.timeout} s."
        elif code == grpc.StatusCode.UNIMPLEMENTED:
            message = f"The service at {self.address} lacks this call. Upgrade it."
        return errors.from_message(pb.Error(code=code.name, message=message))


def _tls(tls: bool | str | os.PathLike[str] | None) -> tuple[bool, bytes | None]:
    """Return whether to use TLS, and the certificates to trust if they are not the system's."""
    if tls is None:
        setting = os.environ.get("REVERIE_TLS", "")
        tls = {"": False, "0": False, "false": False, "1": True, "true": True}.get(setting.lower(), setting)
    try:
        return bool(tls), None if isinstance(tls, bool) else Path(tls).read_bytes()
    except OSError as error:
        message = f"tls (REVERIE_TLS) must be true, false or a file of certificates: {error}"
        raise InvalidArgument(message, "tls") from None
