"""Opening a gRPC channel to one server or several."""

import json
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Self
from urllib.parse import urlsplit

import grpc

from reverie.errors import InvalidArgument, Unavailable
from reverie.requests import MAX_REQUEST_BYTES
from reverie.text import quoted

DEFAULT_PORT = 50051
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_RETRY_ELSEWHERE = {
    "name": [{"service": "reverie.v1.Reverie"}],
    "retryPolicy": {
        "maxAttempts": 4,
        "initialBackoff": "0.02s",
        "maxBackoff": "0.2s",
        "backoffMultiplier": 2,
        # A server that is stopping answers CANCELLED to the calls that it has not yet begun.
        "retryableStatusCodes": ["UNAVAILABLE", "CANCELLED"],
    },
}


@dataclass(frozen=True)
class ChannelSettings:
    target: str
    options: list[tuple[str, int | str]]
    credentials: grpc.ChannelCredentials | None

    @classmethod
    def of(cls, addresses: Sequence[str], tls: bool, roots: bytes | None, sends_token: bool) -> Self:
        servers = [_host_and_port(address) for address in addresses]
        local = all(host in _LOOPBACK for host, _ in servers)
        if sends_token and not (tls or local):
            raise InvalidArgument(
                "A token is sent to another machine only over TLS: set tls or REVERIE_TLS.", "tls"
            )
        config = {"loadBalancingConfig": [{"round_robin": {}}], "methodConfig": [_RETRY_ELSEWHERE]}
        options: dict[str, int | str] = {
            "grpc.max_receive_message_length": -1,
            "grpc.per_rpc_retry_buffer_size": 2 * MAX_REQUEST_BYTES,  # a larger request is never retried
            "grpc.initial_reconnect_backoff_ms": 100,
            "grpc.max_reconnect_backoff_ms": 1000,
            "grpc.keepalive_time_ms": 5000,  # so that a frozen replica is left within a call's deadline
            "grpc.keepalive_timeout_ms": 10_000,
            "grpc.http2.ping_timeout_ms": 10_000,
            "grpc.http2.max_pings_without_data": 0,  # or the pings stop after two, in a long call
            "grpc.use_local_subchannel_pool": 1,  # a server tells its callers apart by their connections
            "grpc.enable_http_proxy": int(not local),
        }
        target = _joined(*servers[0])
        if len(servers) > 1:
            options["grpc.default_authority"] = target
            target = _address_list(servers)
        options["grpc.service_config"] = json.dumps(config)
        return cls(target, list(options.items()), grpc.ssl_channel_credentials(roots) if tls else None)

    def open(self, library: ModuleType) -> Any:
        if self.credentials:
            return library.secure_channel(self.target, self.credentials, self.options)
        return library.insecure_channel(self.target, self.options)


def _host_and_port(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address.strip()}")
        if parts.hostname and not parts.hostname.isdecimal() and not parts.path:
            return parts.hostname, parts.port or DEFAULT_PORT
    except ValueError:
        pass
    raise InvalidArgument(f"The address {quoted(address)} is not HOST:PORT.", "address")


def _joined(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _address_list(servers: Sequence[tuple[str, int]]) -> str:
    """Return a target for gRPC's own balancing, whose lists take numeric addresses of one family."""
    scheme, family = ("ipv6", socket.AF_INET6) if ":" in servers[0][0] else ("ipv4", socket.AF_INET)
    found = []
    for host, port in servers:
        try:
            entries = socket.getaddrinfo(host, port, family, socket.SOCK_STREAM)
        except (socket.gaierror, UnicodeError):
            continue  # a replica that is gone may have lost its name too
        found += [_joined(str(entry[4][0]), port) for entry in entries]
    if not found:
        raise Unavailable("None of the service's host names could be resolved.")
    return f"{scheme}:{','.join(found)}"
