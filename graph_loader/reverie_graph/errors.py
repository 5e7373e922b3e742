"""What can go wrong between a file and Neo4j. Each message is fit to show to a user.

GraphError
├── CorpusError         a file, or what it holds, cannot be used
└── StoreError          Neo4j refused, or holds something that this release cannot use
    ├── StoreUnavailable
    ├── DiskFull
    ├── NoSuchGraph
    ├── ChangeRefused
    ├── GraphEdited
    ├── GraphBusy
    └── LoadReplaced
"""


class GraphError(Exception):
    """The root of the loader's errors."""


class CorpusError(GraphError):
    """A file, or what it holds, cannot be used."""


class StoreError(GraphError):
    """Neo4j refused, or holds something that this release cannot use."""


class StoreUnavailable(StoreError):
    """Neo4j does not answer."""


class DiskFull(StoreError):
    """A write was not begun, because Neo4j's disk has too little room."""


class NoSuchGraph(StoreError):
    """A change is for a graph that does not exist."""


class ChangeRefused(StoreError):
    """An observation contradicts what the graph holds. `field` names the argument at fault."""

    def __init__(self, message: str, field: str = "id") -> None:
        super().__init__(message)
        self.field = field


class GraphEdited(StoreError):
    """A stored graph is not as Reverie wrote it."""

    def __init__(self, graph: str, sign: str = "it does not match its version") -> None:
        super().__init__(graph, sign)

    def __str__(self) -> str:
        graph, sign = self.args
        return (
            f"Graph {graph[:60]!r} is not as it was loaded: {sign}. Was it edited in Neo4j? "
            "Load it again, with `reverie load --replace --keep-observed`."
        )


class GraphBusy(StoreError):
    """Another load, drop or consolidation has the graph."""


class LoadReplaced(StoreError):
    """The load stopped being its graph's current one, so what was read of it may be incomplete."""


class CorpusWarning(UserWarning):
    """A corpus was read, but something in it was left out or is in doubt."""
