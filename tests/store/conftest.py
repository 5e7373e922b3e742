import pytest

from rigs.private_neo4j import private_neo4j


@pytest.fixture(scope="package")
def own_neo4j(tmp_path_factory):
    """A Neo4j that may be killed, and that is thrown away with whatever it holds."""
    with private_neo4j(tmp_path_factory.mktemp("store")) as server:
        yield server
