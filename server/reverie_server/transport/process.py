"""One server process: gRPC, the page, and the watch over both."""

import gc
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from reverie_server.engine import Engine
from reverie_server.graphs.cache.row_cache import EDGE_BYTES
from reverie_server.graphs.catalogue import Catalogue
from reverie_server.runtime import metrics
from reverie_server.runtime.logs import log
from reverie_server.transport.rpc.access import Access
from reverie_server.transport.rpc.server import DEFAULT_MAX_CALLS, RpcServer, require_free
from reverie_server.transport.web import WebServer

_REPORT_SECONDS = 0.1


@dataclass(frozen=True)
class Listening:
    """Where and how a process serves."""

    access: Access
    port: int
    web_port: int | None
    max_calls: int = DEFAULT_MAX_CALLS

    @property
    def web_host(self) -> str:
        """The page has no TLS, so only a trusted network may see it."""
        return self.access.host if self.access.trusted_network or self.access.is_loopback else "127.0.0.1"

    def require_free_ports(self) -> None:
        require_free(self.access.host, self.port, "--port")
        if self.web_port is not None:
            require_free(self.web_host, self.web_port, "--web-port")


@contextmanager
def serving(engine: Engine, listening: Listening) -> Iterator[tuple[str, str]]:
    """Serve for the length of the block, then drain. Yield the gRPC address and the page's."""
    service = engine.service
    with ExitStack() as stack:
        listening.require_free_ports()
        rpc = RpcServer(service, listening.access, listening.port, listening.max_calls)
        url = ""
        stopping = stack.enter_context(ThreadPoolExecutor())  # both refuse new calls before either waits
        if listening.web_port is not None:
            web = WebServer(
                service, rpc.lane, listening.web_host, listening.web_port, listening.access.token, rpc.address
            )
            web.start()
            stack.callback(stopping.submit, web.stop)
            url = web.url
        was_up = service.catalogue.reads.outage is None
        rpc.set_healthy(was_up)
        rpc.start()
        stack.callback(stopping.submit, rpc.stop)
        stopped = threading.Event()
        stack.callback(stopped.set)
        threading.Thread(target=_report, args=(service.catalogue, rpc, was_up, stopped), daemon=True).start()
        yield rpc.address, url


def tune_process() -> None:
    """Keep the interpreter's own pauses short. For a process that does nothing but serve."""
    gc.collect()
    gc.freeze()  # a full collection would otherwise walk all of numba's objects in mid-call
    sys.setswitchinterval(0.0005)


def wait_for_signal(meanwhile: Callable[[], None] = lambda: None) -> None:
    """Return on Ctrl-C or SIGTERM, which the command line raises as KeyboardInterrupt."""
    try:
        while True:
            threading.Event().wait(0.5)
            meanwhile()
    except KeyboardInterrupt:
        signal.signal(
            signal.SIGTERM, signal.SIG_IGN
        )  # a repeated request to stop must not cut the drain short


def _report(catalogue: Catalogue, rpc: RpcServer, was_up: bool, stopped: threading.Event) -> None:
    """Mirror the catalogue's state in the health checks, the metrics and the log."""
    metrics.CACHE_BYTES.set_function(lambda: catalogue.cache.edges * EDGE_BYTES)
    metrics.NEO4J_UP.set_function(lambda: catalogue.reads.outage is None)
    seen = catalogue.followers
    while not stopped.wait(_REPORT_SECONDS):
        outage, followers = catalogue.reads.outage, catalogue.followers
        if was_up != (outage is None):
            was_up = outage is None
            rpc.set_healthy(was_up)
            if outage:
                log.warning("neo4j_away", reason=str(outage))
            else:
                log.info("neo4j_back")
        for name in seen.keys() - followers.keys():
            log.info("graph_dropped", graph=name)
        for name, follower in followers.items():
            if seen.get(name) is not follower:
                log.info("graph_loaded", graph=name, version=follower.head.load.version)
        seen = followers
