"""What the whole suite shares: one private Neo4j, and a clean environment."""

import os
import uuid

import pytest

from reverie_graph.store.graph_store import GraphStore
from rigs.private_neo4j import private_neo4j
from rigs.servers import publish, serve
from tests.support.corpora import demo_graph, real_graph

SLOW_FOLDERS = "containers", "faults", "local_neo4j", "web"
# Short-lived servers never repay Java's optimising compiler, and their jars' checksums are already checked.
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Give each file to one worker, and to one worker all that needs the real corpora in Neo4j."""
    real = {item.path for item in items if "real_loads" in item.fixturenames}
    # Files that take long go first, so that the workers finish together.
    items.sort(key=lambda item: not (item.path in real or item.path.parent.name in SLOW_FOLDERS))
    for item in items:
        item.add_marker(
            pytest.mark.xdist_group("real" if item.path in real else item.nodeid.partition(".py")[0])
        )


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    """Keep tests away from the developer's own home, service and database."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REVERIE_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("JAVA_TOOL_OPTIONS", QUICK_JAVA)
        patch.setenv("REVERIE_MEANING", "0")  # the tests of meaning turn it on
        ours = ["REVERIE_ADDRESS", "REVERIE_GRAPH", "REVERIE_TOKEN", "REVERIE_TLS"]
        for name in ours + [name for name in os.environ if name.startswith("NEO4J_")]:
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def neo4j(tmp_path_factory):
    """A running private Neo4j. Tests use graph names of their own."""
    with private_neo4j(tmp_path_factory.mktemp("neo4j")) as server:
        yield server


@pytest.fixture(scope="session")
def service(neo4j, tmp_path_factory):
    """A writable `reverie serve` on that Neo4j, which holds the demo as "demo", among other graphs."""
    publish(neo4j.settings, "demo", demo_graph())
    with serve(neo4j.settings, tmp_path_factory.mktemp("service"), "--writable") as server:
        yield server


@pytest.fixture(scope="session")
def real_loads(neo4j):
    """The real corpora, in that Neo4j as "ade20k" and "tate"."""
    return {name: publish(neo4j.settings, name, real_graph(name)) for name in ("ade20k", "tate")}


@pytest.fixture
def store(neo4j):
    with GraphStore(neo4j.settings, change_served_seconds=0) as store:
        yield store


@pytest.fixture
def name(store):
    """A graph name that no other test uses."""
    name = f"store-{uuid.uuid4().hex[:8]}"
    yield name
    store.drop(name, guard=lambda head: None)
