"""Which graphs there are, kept current in the background so that a warm call never waits for Neo4j."""

import itertools
import threading
from contextlib import suppress
from typing import Self

from reverie.errors import InvalidArgument, NotFound, ReverieError
from reverie.text import quoted
from reverie_graph.changes import Wanted
from reverie_graph.errors import LoadReplaced, StoreError, StoreUnavailable
from reverie_graph.source import CHANGE_SERVED_SECONDS, GraphSource, Recorded
from reverie_server.graphs.cache.row_cache import EDGE_BYTES, RowCache
from reverie_server.graphs.catalogue.follower import Follower
from reverie_server.graphs.catalogue.warm_up import read_all, warm
from reverie_server.graphs.graph import Graph
from reverie_server.graphs.reads import Reads
from reverie_server.runtime.call import IN_PROCESS, Call
from reverie_server.runtime.quotas import Turns

DEFAULT_CACHE_BYTES = 256 * 2**20
_HUNG_SECONDS = 4
_WRITERS = 4  # more would only queue in Neo4j, on connections that readers need


class Catalogue:
    """The graphs of a source. It knows of none until a call asks for one, or it is told to `follow`."""

    def __init__(
        self, source: GraphSource, *, default_graph: str | None = None, cache_bytes: int = DEFAULT_CACHE_BYTES
    ) -> None:
        self.source = source
        self.default_graph = default_graph
        self.reads = Reads()
        self.cache = RowCache(cache_bytes, self.reads)
        self.followers: dict[str, Follower] = {}  # as last seen; replaced, never changed
        self.closed = threading.Event()
        self._writers = Turns(_WRITERS)
        self._lock = threading.Lock()
        self._looks = itertools.count(1)
        self._latest_look = 0
        self._changed = threading.Event()

    @classmethod
    def holding(cls, source: GraphSource) -> Self:
        """Return the catalogue of a source in memory, with every row at hand, and room to learn."""
        edges = sum(head.load.edges for head in source.heads().values())
        catalogue = cls(source, cache_bytes=max(DEFAULT_CACHE_BYTES, 3 * edges * EDGE_BYTES))
        catalogue._look()
        for follower in catalogue.followers.values():
            read_all(follower, catalogue.closed)
            follower.is_checked = True
        return catalogue

    def follow(self, warm: bool) -> None:
        """Look at the source, and keep looking. With `warm`, also read ahead the graphs that fit."""
        self._poll()
        threading.Thread(target=self._watch, name="watch", daemon=True).start()
        if warm:
            threading.Thread(target=self._warm, name="warm", daemon=True).start()

    def close(self) -> None:
        self.closed.set()
        self._changed.set()
        self.source.close()

    def chosen(self, name: str | None) -> Follower | None:
        """Return the named graph's follower, or else the default one's, or else the only one's."""
        followers = self.followers
        if name := name or self.default_graph:
            return followers.get(name)
        return next(iter(followers.values())) if len(followers) == 1 else None

    def follower(self, name: str | None, call: Call = IN_PROCESS) -> Follower:
        """Return what `chosen` does, after a new look if there is none or the caller has written since."""
        follower = self.chosen(name)
        if follower is None or call.written.get(follower.head.load.graph, 0) > follower.head.sequence:
            self.refresh(call)
            if (follower := self.chosen(name)) is None:
                raise self._refusal(name or self.default_graph)
        return follower

    def graph(self, name: str | None = None, call: Call = IN_PROCESS) -> Graph:
        follower = self.follower(name, call)
        return follower.content(
            call, min(follower.head.sequence, call.written.get(follower.head.load.graph, 0))
        )

    def record(self, name: str, wanted: Wanted, create: bool, window: int | None, call: Call) -> Recorded:
        """Write changes. Once this returns they are durable, and the graph's head includes them."""

        def write() -> Recorded:
            recorded = self.source.record(name, wanted, create, window)
            follower = self.followers.get(name)
            if follower is None or follower.head.load.origin != recorded.head.load.origin:
                self._look()
            else:
                follower.see(recorded.head)
                with suppress(LoadReplaced):  # the call that follows this up starts over
                    follower.catch_up(recorded)
            return recorded

        with call.in_turn(self._writers):
            return call.wait(self.reads.start("writes", write))

    def refresh(self, call: Call) -> None:
        """Look at the source now."""
        call.wait(self.reads.start("graphs", self._look))

    def _refusal(self, name: str | None) -> ReverieError:
        names = sorted(self.followers)[:10]
        if not names:
            return NotFound("No graph is loaded. Load one with `reverie load PATH --graph NAME`.", "graph")
        listed = ", ".join(map(quoted, names)) + ", …" * (len(self.followers) > len(names))
        short = [name for name in names if len(name.encode()) <= 200]
        if name:
            return NotFound(f"There is no graph {quoted(name)}. Choose from: {listed}.", "graph", short)
        message = f"Several graphs are loaded, so name one (--graph, or graph=): {listed}."
        return InvalidArgument(message, "graph", short)

    def _look(self) -> None:
        look = next(self._looks)
        heads = self.source.heads()
        with self._lock:
            # A slow look must not undo a later one.
            if look < self._latest_look:
                return
            self._latest_look = look
            followers = {}
            for name, head in heads.items():
                follower = self.followers.get(name)
                if follower is None or follower.head.load.origin != head.load.origin:
                    follower = Follower(self.source, head, self.cache)
                follower.see(head)
                followers[name] = follower
            if followers != self.followers:
                gone, self.followers = set(self.followers.values()) - set(followers.values()), followers
                for follower in gone:
                    follower.close()
                self._changed.set()

    def _watch(self) -> None:
        while not self.closed.wait(CHANGE_SERVED_SECONDS / 4):
            self._poll()
            for follower in self.followers.values():
                if follower.is_behind:
                    with suppress(
                        StoreError, ReverieError
                    ):  # an outage or overload; the next look tries again
                        follower.catching_up().add_done_callback(lambda _: self._changed.set())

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
        while self._changed.wait() and not self.closed.is_set():
            self._changed.clear()
            warm(list(self.followers.values()), self.cache.budget_edges, self.closed)
