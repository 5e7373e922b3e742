import pytest

from reverie_server import Engine
from tests.support.demo import SMALL_DEMO


@pytest.fixture(scope="session")
def boxed():
    with Engine.from_corpus(SMALL_DEMO, graph="demo") as engine:
        yield engine


@pytest.fixture(scope="session")
def bare():
    """A graph with no boxes, so that the vocabulary alone places things."""
    rooms = [["cat", "table", "chair", "kitchen", "joy"], ["cat", "sofa", "lamp", "turner, joseph"]]
    with Engine.from_label_sets(rooms * 3) as engine:
        yield engine


@pytest.fixture(params=["boxed", "bare"])
def engine(request):
    return request.getfixturevalue(request.param)
