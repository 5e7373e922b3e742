"""A real Neo4j for tests, on ports of its own."""

import random
import socket

from reverie_graph.local_neo4j import LocalNeo4j

# Below the range that systems hand to outgoing connections, one of which could otherwise take the port
# while its server is starting or restarting. No port is offered twice.
_candidates = iter(random.SystemRandom().sample(range(12000, 27000), k=15000))


def free_port():
    for port in _candidates:
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            continue
        return port
    raise RuntimeError("no port is free")


def private_neo4j(home):
    """Return a LocalNeo4j that is not yet started: use it in a `with` statement."""
    return LocalNeo4j(home, bolt_port=free_port(), browser_port=free_port())
