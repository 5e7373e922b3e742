"""Who may reach the service."""

import hmac
import ipaddress
import ssl
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import grpc

from reverie.errors import InvalidArgument

_SHORTEST_TOKEN = 16


@dataclass(frozen=True)
class Access:
    """Where to listen, and what callers must show. An unsafe combination cannot be made."""

    host: str = "127.0.0.1"
    token: str = field(default="", repr=False)
    tls_cert: Path | None = None
    tls_key: Path | None = None
    trusted_network: bool = False

    def __post_init__(self) -> None:
        if (self.tls_cert is None) != (self.tls_key is None):
            raise InvalidArgument("TLS needs both --tls-cert and --tls-key.")
        if self.token and not (
            len(self.token) >= _SHORTEST_TOKEN and self.token.isascii() and self.token.isprintable()
        ):
            raise InvalidArgument(
                f"The token must be at least {_SHORTEST_TOKEN} ASCII characters, on one line."
            )
        if not (self.is_loopback or self.trusted_network or (self.token and self.tls_cert)):
            raise InvalidArgument(
                f"Other machines could reach {self.host or 'every address'}. Give a token and TLS "
                "(REVERIE_TOKEN, --tls-cert, --tls-key), or pass --trusted-network if everyone on the "
                "network may call."
            )
        if self.tls_cert:
            try:  # gRPC would say only that it failed to bind
                ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.tls_cert, self.tls_key, "")
            except OSError as error:
                message = f"{self.tls_cert} and {self.tls_key} are not a PEM certificate and its key: {error}"
                raise InvalidArgument(message) from None

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def address(self, port: int) -> str:
        return f"[{self.host}]:{port}" if ":" in self.host else f"{self.host}:{port}"

    def credentials(self) -> grpc.ServerCredentials | None:
        if self.tls_cert and self.tls_key:
            return grpc.ssl_server_credentials([(self.tls_key.read_bytes(), self.tls_cert.read_bytes())])
        return None


class TokenCheck(grpc.ServerInterceptor):
    """Refuses callers without the token. Health checks need none, because probes seldom can send one."""

    def __init__(self, token: str) -> None:
        self._expected = f"Bearer {token}".encode()

    def intercept_service(self, continuation: Callable[[Any], Any], handler_call_details: Any) -> Any:
        shown = dict(handler_call_details.invocation_metadata).get("authorization", "").encode()
        is_health = handler_call_details.method.startswith("/grpc.health.v1.Health/")
        if is_health or hmac.compare_digest(shown, self._expected):
            return continuation(handler_call_details)
        return grpc.stream_stream_rpc_method_handler(_refuse)


def _refuse(requests: object, context: grpc.ServicerContext) -> Any:
    context.abort(grpc.StatusCode.UNAUTHENTICATED, "The token is missing or wrong: set REVERIE_TOKEN.")
