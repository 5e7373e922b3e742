"""A gRPC server with health checks and reflection."""

import os
import socket
from concurrent.futures import ThreadPoolExecutor

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from reverie.errors import FailedPrecondition
from reverie.requests import MAX_REQUEST_BYTES
from reverie_server.runtime.call import SlowLane
from reverie_server.runtime.quotas import Quota
from reverie_server.service import Service
from reverie_server.transport.rpc.access import Access, TokenCheck
from reverie_server.transport.rpc.handlers import DESCRIPTOR, method_handlers

DEFAULT_MAX_CALLS = 128
DRAIN_SECONDS = 30
_LAST_WORDS_SECONDS = 0.5  # for the replies of finished calls to reach their callers
_SPARE_THREADS = 32  # for health checks and refusals, while the server is full of calls
_OPTIONS = [
    ("grpc.so_reuseport", 0),  # or a second server would share the port without a word
    ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
    ("grpc.http2.min_ping_interval_without_data_ms", 1000),  # clients ping to notice a lost replica
]


class RpcServer:
    """Serves from `start` until `stop`."""

    def __init__(
        self, service: Service, access: Access, port: int, max_calls: int = DEFAULT_MAX_CALLS
    ) -> None:
        self._server = grpc.server(
            ThreadPoolExecutor(max_calls + _SPARE_THREADS, "call"),
            interceptors=[TokenCheck(access.token)] if access.token else [],
            options=_OPTIONS,
            maximum_concurrent_rpcs=max_calls + _SPARE_THREADS,
        )
        # Slow calls may take half of the room, so that quick ones always find some.
        width = min(os.cpu_count() or 1, max_calls // 2)
        self.lane = SlowLane(width, max_calls // 2)
        self._calls = Quota(max_calls, "calls")
        handlers = method_handlers(service, self.lane, self._calls)
        generic = grpc.method_handlers_generic_handler(DESCRIPTOR.full_name, handlers)
        self._server.add_generic_rpc_handlers([generic])
        self._health = health.HealthServicer()
        self._health.set("liveness", health_pb2.HealthCheckResponse.SERVING)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        names = [DESCRIPTOR.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, self._server)
        try:
            if credentials := access.credentials():
                port = self._server.add_secure_port(access.address(port), credentials)
            else:
                port = self._server.add_insecure_port(access.address(port))
        except RuntimeError:
            raise FailedPrecondition(f"Cannot listen on {access.address(port)}.") from None
        self.address = access.address(port)

    def start(self) -> None:
        self._server.start()

    def set_healthy(self, healthy: bool) -> None:
        states = health_pb2.HealthCheckResponse
        for name in ("", DESCRIPTOR.full_name):
            self._health.set(name, states.SERVING if healthy else states.NOT_SERVING)

    def stop(self) -> None:
        """Refuse new calls, and let those under way finish."""
        self._health.enter_graceful_shutdown()
        stopped = self._server.stop(DRAIN_SECONDS)
        # A health watch or a reflection stream never ends by itself, so only our own calls are waited for.
        while not stopped.wait(_LAST_WORDS_SECONDS):
            if self._calls.is_idle and not stopped.wait(_LAST_WORDS_SECONDS):
                self._server.stop(None)


def require_free(host: str, port: int, flag: str) -> None:
    """Fail before any slow start-up, and in words, if the port cannot be had."""
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        message = f"Cannot listen on port {port} of {host}: {reason}. Choose another with {flag}."
        raise FailedPrecondition(message) from None
