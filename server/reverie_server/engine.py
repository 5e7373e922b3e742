"""The calls, in process."""

import os
import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from reverie.calls import Api
from reverie.errors import InvalidArgument
from reverie.exchange import Send, Stream
from reverie.requests import sendable
from reverie.text import printable
from reverie_graph.corpus import Corpus, ReadOptions, count_label_sets, read_corpus
from reverie_graph.errors import CorpusError, StoreError
from reverie_graph.graph import LabelGraph
from reverie_graph.memory import MemorySource
from reverie_server.graphs.catalogue import DEFAULT_CACHE_BYTES, Catalogue
from reverie_server.runtime.call import IN_PROCESS
from reverie_server.service import Service, refusal

if TYPE_CHECKING:
    from reverie_graph.store.settings import Neo4jSettings

CorpusPath = str | os.PathLike[str]


class Engine(Api):
    """The same calls, results and errors as `reverie.Client`, with no server. Use a `from_` method.

    An Engine that holds its graph in memory also learns there, and keeps nothing unless it is exported.
    """

    def __init__(self, catalogue: Catalogue) -> None:
        if not isinstance(catalogue, Catalogue):
            raise TypeError("Use Engine.from_corpus, from_label_sets, from_neo4j or empty.")
        self._service = Service(catalogue, writable=True)

    @property
    def service(self) -> Service:
        return self._service

    @classmethod
    def empty(cls, graph: str = "memory") -> Self:
        """Start with a graph of no images, which `observe` then fills."""
        return cls.over(Corpus(LabelGraph.empty(), "observations"), graph)

    @classmethod
    def from_corpus(
        cls, paths: CorpusPath | Sequence[CorpusPath], *, graph: str | None = None, **options: Any
    ) -> Self:
        """Read files, or "demo", as `reverie load` does. `options` are the fields of `ReadOptions`."""
        paths = [paths] if isinstance(paths, str | os.PathLike) else paths
        try:
            corpus = read_corpus(paths, ReadOptions(**options))
        except CorpusError as error:
            raise InvalidArgument(str(error), "paths") from None
        return cls.over(corpus, graph or graph_name(paths[0]))

    @classmethod
    def from_label_sets(
        cls, label_sets: Iterable[Iterable[str]], *, graph: str = "corpus", **options: Any
    ) -> Self:
        """Count a set of labels for each image. `options` are the fields of `ReadOptions`."""
        try:
            return cls.over(count_label_sets(label_sets, ReadOptions(**options)), graph)
        except CorpusError as error:
            raise InvalidArgument(str(error), "label_sets") from None

    @classmethod
    def over(cls, corpus: Corpus, graph: str) -> Self:
        """Serve a corpus that is already counted."""
        source = MemorySource({printable(graph): corpus.graph}, printable(corpus.source))  # names of files
        return cls(Catalogue.holding(source))

    @staticmethod
    def from_neo4j(
        settings: "Neo4jSettings | None" = None,
        *,
        cache_bytes: int = DEFAULT_CACHE_BYTES,
        warm: bool = False,
        writable: bool = False,
    ) -> "Engine":
        """Follow the graphs in Neo4j: by default the NEO4J_* variables', or else `reverie up`'s."""
        from reverie_server.home import neo4j_settings

        start = partial(_following, settings or neo4j_settings(), cache_bytes, warm, writable)
        return _Neo4jEngine(start, start())

    def close(self) -> None:
        self.service.catalogue.close()

    def _call(self, send: Send) -> Any:
        return getattr(self.service, send.method)(sendable(send.request), IN_PROCESS)

    def _stream(self, stream: Stream) -> Generator[Any, None, None]:
        yield from self._call(stream)


class _Neo4jEngine(Engine):
    """A forked process lacks its parent's threads and must not use its sockets, so it starts afresh."""

    def __init__(self, start: Callable[[], Service], service: Service) -> None:
        self._start = start
        self._services = {os.getpid(): service}  # the parent's is kept: collecting it could close its sockets
        self._starting = threading.Lock()

    @property
    def service(self) -> Service:
        if (process := os.getpid()) not in self._services:
            with self._starting:
                if process not in self._services:
                    self._services[process] = self._start()
        return self._services[process]

    def close(self) -> None:
        if service := self._services.get(os.getpid()):
            service.catalogue.close()


def _following(settings: "Neo4jSettings", cache_bytes: int, warm: bool, writable: bool) -> Service:
    """Return a service that follows the graphs in Neo4j. A writable one also consolidates them."""
    from reverie_graph.store.graph_store import GraphStore

    try:
        store = GraphStore(settings)
    except StoreError as error:
        raise refusal(error) from None
    catalogue = Catalogue(store, default_graph=os.environ.get("REVERIE_GRAPH"), cache_bytes=cache_bytes)
    catalogue.follow(warm)
    service = Service(catalogue, writable)
    if writable:
        service.consolidator.start()
    return service


def graph_name(path: CorpusPath) -> str:
    """Return what a corpus's graph is called in process: "tate" for tate.tsv.gz."""
    return Path(path).absolute().name.partition(".")[0] or "corpus"
