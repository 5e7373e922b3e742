"""The explorer page and the metrics, over HTTP."""

import threading

from prometheus_client import start_http_server

from reverie_server import metrics
from reverie_server.pacing import SlowLane
from reverie_server.service import Service


class WebServer:
    """Serves from `start` until `stop`."""

    def __init__(self, service: Service, lane: SlowLane, host: str, port: int, token: str) -> None:
        self._server, _ = start_http_server(port, host, metrics.REGISTRY)
        self.url = f"http://{host}:{self._server.server_port}/"

    def start(self) -> None:
        pass

    def stop(self) -> None:
        threading.Thread(target=self._server.shutdown).start()
