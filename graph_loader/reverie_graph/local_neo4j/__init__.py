"""A private Neo4j Community server that needs neither Docker nor a system Java."""

from reverie_graph.local_neo4j.errors import DownloadFailed, HomeInUse, LocalNeo4jError, PortInUse
from reverie_graph.local_neo4j.server import LocalNeo4j

__all__ = ["DownloadFailed", "HomeInUse", "LocalNeo4j", "LocalNeo4jError", "PortInUse"]
