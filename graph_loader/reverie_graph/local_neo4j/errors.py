"""Why the private Neo4j did not start. Each message is fit to show to a user."""

from reverie_graph.errors import GraphError


class LocalNeo4jError(GraphError):
    """The private Neo4j cannot be installed or started."""


class DownloadFailed(LocalNeo4jError):
    """A jar did not arrive, or is not the pinned one."""


class HomeInUse(LocalNeo4jError):
    """Another process runs the private Neo4j of this home."""


class PortInUse(LocalNeo4jError):
    """Another program listens on a port that Neo4j needs."""
