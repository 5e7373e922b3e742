import uuid

import pytest

from reverie_graph.store.graph_store import GraphStore
from tests.support.private_neo4j import private_neo4j


@pytest.fixture
def store(neo4j):
    with GraphStore(neo4j.settings, change_served_seconds=0) as store:
        yield store


@pytest.fixture
def name(store):
    """A graph name that no other test uses."""
    name = f"store-{uuid.uuid4().hex[:8]}"
    yield name
    store.drop(name)


@pytest.fixture(scope="package")
def own_neo4j(tmp_path_factory):
    """A Neo4j that may be killed, and that is thrown away with whatever it holds."""
    with private_neo4j(tmp_path_factory.mktemp("store")) as server:
        yield server
