"""Which graphs there are, kept current in the background so that a warm call never waits for Neo4j."""

import itertools
import threading
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Self

import numpy as np

from reverie.errors import InvalidArgument, NotFound, ReverieError
from reverie.text import quoted
from reverie_graph.errors import StoreError, StoreUnavailable
from reverie_graph.source import CHANGE_SERVED_SECONDS, GraphSource, Load
from reverie_server.graphs.graph import Graph
from reverie_server.graphs.reads import Reads
from reverie_server.graphs.row_cache import EDGE_BYTES, RowCache
from reverie_server.runtime.pacing import IN_PROCESS, Call

DEFAULT_CACHE_BYTES = 256 * 2**20
_HUNG_SECONDS = 4
_WARM_EDGES_A_READ = 50_000  # short reads, so that a caller who needs one of their rows waits little


class Catalogue:
    """The graphs of a source. It knows of none until a call asks for one, or it is told to `follow`."""

    def __init__(
        self,
        source: GraphSource,
        *,
        default_graph: str | None = None,
        cache_bytes: int = DEFAULT_CACHE_BYTES,
    ) -> None:
        self.default_graph = default_graph
        self.reads = Reads()
        self.cache = RowCache(cache_bytes, self.reads)
        self.loads: dict[str, Load] = {}  # as last seen
        self._source = source
        self._opening: dict[str, Future[Graph]] = {}
        self._open: dict[str | None, Graph] = {}  # by the name that calls ask for
        self._lock = threading.Lock()
        self._looks = itertools.count(1)
        self._latest_look = 0
        self._changed = threading.Event()
        self._closed = threading.Event()

    @classmethod
    def holding(cls, source: GraphSource) -> Self:
        """Return the catalogue of a source in memory, with every row at hand."""
        edges = sum(load.edges for load in source.current_loads().values())
        catalogue = cls(source, cache_bytes=edges * EDGE_BYTES)
        catalogue._look()
        for name in catalogue.loads:
            catalogue.read_all(catalogue.graph(name))
        return catalogue

    def follow(self, warm: bool) -> None:
        """Look at the source, and keep looking. With `warm`, also read ahead the graphs that fit."""
        self._poll()
        threading.Thread(target=self._watch, name="watch", daemon=True).start()
        if warm:
            threading.Thread(target=self._warm, name="warm", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._changed.set()
        self._source.close()

    def graph(self, name: str | None = None, call: Call = IN_PROCESS) -> Graph:
        """Return the named graph, or else the default one, or else the only one."""
        if graph := self._open.get(name):
            return graph
        if self.chosen(name) is None:
            self.refresh(call)
        with self._lock:
            load = self.chosen(name)
            if load is None:
                raise self._refusal(name or self.default_graph)
            opening = self._opening.get(load.id)
            if opening is None or (opening.done() and opening.exception()):
                opening = self._opening[load.id] = self.reads.start("labels", partial(self._read, load))
        graph = call.wait(opening)
        with self._lock:
            if self.chosen(name) == load:
                self._open[name] = graph
        return graph

    def chosen(self, name: str | None) -> Load | None:
        """Return the load that a request for this name would get."""
        loads = self.loads
        if name := name or self.default_graph:
            return loads.get(name)
        return next(iter(loads.values())) if len(loads) == 1 else None

    def refresh(self, call: Call) -> None:
        """Look at the source now."""
        call.wait(self.reads.start("graphs", self._look))

    def _refusal(self, name: str | None) -> ReverieError:
        names = sorted(self.loads)[:10]
        if not names:
            return NotFound("No graph is loaded. Load one with `reverie load PATH --graph NAME`.", "graph")
        listed = ", ".join(map(quoted, names)) + ", …" * (len(self.loads) > len(names))
        short = [name for name in names if len(name.encode()) <= 200]
        if name:
            return NotFound(f"There is no graph {quoted(name)}. Choose from: {listed}.", "graph", short)
        message = f"Several graphs are loaded, so name one (--graph, or graph=): {listed}."
        return InvalidArgument(message, "graph", short)

    def _read(self, load: Load) -> Graph:
        graph = Graph.read(self._source, load, self.cache)
        if self.loads.get(load.graph) != load:
            graph.rows.close()
        return graph

    def _look(self) -> None:
        look = next(self._looks)
        loads = self._source.current_loads()
        with self._lock:
            # A slow look must not undo a later one.
            if look < self._latest_look:
                return
            self._latest_look = look
            if loads != self.loads:
                self.loads, self._open = loads, {}
                for gone in self._opening.keys() - {load.id for load in loads.values()}:
                    self._opening.pop(gone).add_done_callback(_release)
                self._changed.set()

    def _watch(self) -> None:
        while not self._closed.wait(CHANGE_SERVED_SECONDS / 4):
            self._poll()

    def _poll(self) -> None:
        try:
            self.reads.start("graphs", self._look, probe=True).result(_HUNG_SECONDS)
        except StoreError as error:
            self.reads.fail(error)
        except TimeoutError:
            self.reads.fail(StoreUnavailable(f"Neo4j has not answered for {_HUNG_SECONDS} s."))
        except Exception as error:  # whatever it was, the watch must go on
            self.reads.fail(StoreUnavailable(f"Neo4j could not be read ({type(error).__name__})."))
        else:
            if self.reads.outage:
                self.reads.outage = None
                self._changed.set()

    def _warm(self) -> None:
        while self._changed.wait() and not self._closed.is_set():
            self._changed.clear()
            room = self.cache.budget_edges
            for load in sorted(self.loads.values(), key=lambda load: load.edges):
                room -= load.edges
                # Warming only saves time: a call meets the same fault, and reports it.
                with suppress(Exception):
                    if room >= 0:
                        self.read_all(self.graph(load.graph))

    def read_all(self, graph: Graph) -> None:
        """Fill the cache with a whole graph. Hubs come first, because nearly every pool holds them."""
        commonest_first = np.argsort(-graph.label_images, kind="stable").astype(np.int32)
        missing = graph.rows.held_of(commonest_first)[1]
        done, count = 0, 1
        while done < len(missing) and not self._closed.is_set():
            indices = missing[done : done + count]
            rows = graph.rows.holding(indices, IN_PROCESS)
            done += count
            length = (rows.ends[indices] - rows.starts[indices]).mean()
            count = max(1, min(2 * count, int(_WARM_EDGES_A_READ / (1 + length))))


def _release(opening: Future[Graph]) -> None:
    if not opening.exception():
        opening.result().rows.close()
