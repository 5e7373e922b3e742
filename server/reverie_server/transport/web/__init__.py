"""The explorer page, its calls and the metrics, over HTTP. See docs/explorer.md."""

import logging
import socket
import threading
import time
from typing import Any
from urllib.parse import urlsplit

from waitress import wasyncore
from waitress.server import create_server

from reverie.errors import FailedPrecondition
from reverie_server.runtime.call import SlowLane
from reverie_server.service import Service
from reverie_server.transport.web.app import App
from reverie_server.transport.web.bridge import DEADLINE_SECONDS, MAX_CALLS, Bridge
from reverie_server.transport.web.gate import Gate

MAX_REQUEST_BYTES = 2**20
_MAX_CONNECTIONS = 200
_SPARE_THREADS = 4  # serve files, metrics and refusals while the server is full of calls
_WILDCARDS = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


class WebServer:
    """Serves from `start` until `stop`. `address` is the gRPC service's, where the page may show it."""

    def __init__(
        self, service: Service, lane: SlowLane, host: str, port: int, token: str, address: str = ""
    ) -> None:
        try:
            listener = socket.create_server(
                (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            )
        except OSError:
            raise FailedPrecondition(f"Cannot listen on port {port} of {host}.") from None
        shown = _WILDCARDS.get(host, host)
        self.url = f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}/"
        logging.getLogger("waitress").setLevel(logging.ERROR)  # it warns of every short queue
        if urlsplit(f"//{address}").hostname in _WILDCARDS:
            address = ""  # how callers reach it, perhaps through a published port, is not known here
        self._channels: dict[int, Any] = {}
        self._server: Any = create_server(
            App(Gate(host, token), Bridge(service, lane), address),
            self._channels,
            sockets=[listener],
            threads=MAX_CALLS + _SPARE_THREADS,
            connection_limit=_MAX_CONNECTIONS,
            channel_timeout=DEADLINE_SECONDS,
            max_request_body_size=MAX_REQUEST_BYTES,
            channel_request_lookahead=1,  # or a caller's going would pass unnoticed
            asyncore_use_poll=True,
            ident="Reverie",
        )
        self._loop = threading.Thread(target=self._server.run, name="web", daemon=True)

    def start(self) -> None:
        self._loop.start()

    def stop(self) -> None:
        """Refuse new connections, and let the calls under way finish."""
        server = self._server
        server.trigger.pull_trigger(lambda: wasyncore.dispatcher.close(server))
        give_up = time.monotonic() + DEADLINE_SECONDS
        while self._is_answering() and time.monotonic() < give_up:
            time.sleep(0.01)
        server.task_dispatcher.shutdown()
        remaining: dict[int, Any] = {}

        def end_loop() -> None:  # it runs for as long as it has channels
            remaining.update(self._channels)
            self._channels.clear()

        server.trigger.pull_trigger(end_loop)
        self._loop.join()
        wasyncore.close_all(remaining)

    def _is_answering(self) -> bool:
        channels = list(self._server.active_channels.values())
        return any(channel.requests or channel.total_outbufs_len for channel in channels)
