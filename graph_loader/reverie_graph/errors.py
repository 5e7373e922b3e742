"""What can go wrong between a file and Neo4j. Each message is fit to show to a user.

GraphError
├── CorpusError         a file, or what it holds, cannot be used
└── StoreError          Neo4j refused, or holds something that this release cannot use
    ├── StoreUnavailable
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


class LoadReplaced(StoreError):
    """The load stopped being its graph's current one, so what was read of it may be incomplete."""


class CorpusWarning(UserWarning):
    """A corpus was read, but something in it was left out or is in doubt."""
