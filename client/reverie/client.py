"""The calls, over gRPC."""

import os
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any, cast

import grpc
from google.protobuf.message import Message

from reverie import errors
from reverie.api import Api
from reverie.channel import DEFAULT_PORT, open_channel
from reverie.errors import InvalidArgument, ReverieError
from reverie.requests import sendable
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_protos.v1 import reverie_pb2_grpc

DEFAULT_ADDRESS = f"127.0.0.1:{DEFAULT_PORT}"


class Client(Api):
    """A connection to a Reverie service.

    `address` is HOST:PORT, or several as a list or with commas, among which calls are balanced.
    `timeout` is each call's deadline in seconds. `tls` is True, or the path of the certificates to trust.
    Left out, `address`, `token` and `tls` come from REVERIE_ADDRESS, REVERIE_TOKEN and REVERIE_TLS.
    """

    def __init__(
        self,
        address: str | Sequence[str] | None = None,
        *,
        timeout: float | None = 30.0,
        token: str | None = None,
        tls: bool | str | os.PathLike[str] | None = None,
    ) -> None:
        if address is None:
            address = os.environ.get("REVERIE_ADDRESS") or DEFAULT_ADDRESS
        self.address = address if isinstance(address, str) else ",".join(address)
        if timeout is not None and not 0 < timeout < 1e9:
            raise InvalidArgument("The timeout must be a positive number of seconds, or None.", "timeout")
        self.timeout = timeout
        token = (os.environ.get("REVERIE_TOKEN", "") if token is None else token).strip()
        if not (token.isascii() and token.isprintable()):
            raise InvalidArgument("The token must be printable ASCII.", "token")
        self._metadata = (("authorization", f"Bearer {token}"),) if token else None
        if tls is None:
            setting = os.environ.get("REVERIE_TLS", "")
            tls = {"": False, "0": False, "false": False, "1": True, "true": True}.get(
                setting.lower(), setting
            )
        try:
            roots = None if isinstance(tls, bool) else Path(tls).read_bytes()
        except OSError as error:
            message = f"tls (REVERIE_TLS) must be true, false or a file of certificates: {error}"
            raise InvalidArgument(message, "tls") from None
        self._channel = open_channel(self.address.split(","), bool(tls), roots, bool(token))
        self._stub = cast(Any, reverie_pb2_grpc).ReverieStub(self._channel)

    def close(self) -> None:
        self._channel.close()

    def _call(self, method: str, request: Message) -> Any:
        try:
            return getattr(self._stub, method)(sendable(request), self.timeout, self._metadata)
        except grpc.RpcError as error:
            raise self._translated(error) from None

    def _stream(self, method: str, request: Message) -> Generator[Any, None, None]:
        responses = getattr(self._stub, method)(sendable(request), self.timeout, self._metadata)
        try:
            yield from responses
        except grpc.RpcError as error:
            raise self._translated(error) from None
        finally:
            responses.cancel()

    def _translated(self, error: grpc.RpcError) -> ReverieError:
        call = cast(grpc.Call, error)
        for key, value in cast(Any, call.trailing_metadata()) or ():
            if key == errors.ERROR_TRAILER:
                return errors.from_message(pb.Error.FromString(value))
        message = call.details()
        if call.code() == grpc.StatusCode.UNAVAILABLE:
            message = (
                f"No Reverie service answers at {self.address}. Start one with `reverie up`. ({message})"
            )
        elif call.code() == grpc.StatusCode.DEADLINE_EXCEEDED:
            message = f"The service at {self.address} did not answer within {self.timeout} s."
        return errors.from_message(pb.Error(code=call.code().name, message=message))
