"""The calls, in process."""

import os
from collections.abc import Generator, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from google.protobuf.message import Message

from reverie.api import Api
from reverie.errors import InvalidArgument
from reverie.requests import sendable
from reverie.text import printable
from reverie_graph.corpus import Corpus, ReadOptions, count_label_sets, read_corpus
from reverie_graph.errors import CorpusError, StoreError
from reverie_graph.source import MemorySource
from reverie_server.graphs.catalogue import DEFAULT_CACHE_BYTES, Catalogue
from reverie_server.runtime.pacing import IN_PROCESS
from reverie_server.service import Service, refusal

if TYPE_CHECKING:
    from reverie_graph.store.settings import Neo4jSettings

CorpusPath = str | os.PathLike[str]


class Engine(Api):
    """The same calls, results and errors as `reverie.Client`, with no server. Use a `from_` method."""

    def __init__(self, catalogue: Catalogue) -> None:
        if not isinstance(catalogue, Catalogue):
            raise TypeError("Use Engine.from_corpus, Engine.from_label_sets or Engine.from_neo4j.")
        self.service = Service(catalogue)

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

    @classmethod
    def from_neo4j(
        cls,
        settings: "Neo4jSettings | None" = None,
        *,
        cache_bytes: int = DEFAULT_CACHE_BYTES,
        warm: bool = False,
    ) -> Self:
        """Follow the graphs in Neo4j: by default the NEO4J_* variables', or else `reverie up`'s."""
        from reverie_graph.store.graph_store import GraphStore
        from reverie_server.home import neo4j_settings

        try:
            store = GraphStore(settings or neo4j_settings())
        except StoreError as error:
            raise refusal(error) from None
        default = os.environ.get("REVERIE_GRAPH")
        catalogue = Catalogue(store, default_graph=default, cache_bytes=cache_bytes)
        catalogue.follow(warm)
        return cls(catalogue)

    def close(self) -> None:
        self.service.catalogue.close()

    def _call(self, method: str, request: Message) -> Any:
        return getattr(self.service, method)(sendable(request), IN_PROCESS)

    def _stream(self, method: str, request: Message) -> Generator[Any, None, None]:
        yield from self._call(method, request)


def graph_name(path: CorpusPath) -> str:
    """Return what a corpus's graph is called in process: "tate" for tate.tsv.gz."""
    return Path(path).absolute().name.partition(".")[0] or "corpus"
