import pytest

from reverie_server import Engine
from tests.support.demo import SMALL_DEMO


@pytest.fixture(scope="session")
def engine():
    with Engine.from_corpus(SMALL_DEMO, graph="demo") as engine:
        yield engine


@pytest.fixture(scope="session")
def client(service):
    with service.client() as client:
        yield client


@pytest.fixture(params=["engine", "client"])
def api(request):
    """The demo graph, in process and then over gRPC from Neo4j."""
    return request.getfixturevalue(request.param)
