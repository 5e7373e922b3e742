"""A graph that was edited in Cypher is refused, and never served with wrong figures."""

import pytest

from reverie import FailedPrecondition
from reverie_graph.changes import Change
from reverie_server import Engine
from rigs.servers import eventually
from tests.support.corpora import graph_of
from tests.support.stores import write

LABEL = "MATCH (l:ReverieLabel {graph: $name, name: 'cat'}) "


@pytest.fixture
def edit(neo4j, store, name):
    store.publish(name, graph_of([["cat", "sofa"]] * 18 + [["sofa", "rug"]] * 16), source="test")
    return lambda cypher: write(neo4j.settings, LABEL + cypher, name=name)


@pytest.mark.parametrize(
    "change", ["SET l.images = 1", "SET l.images = 35", "SET l.images = 'many'", "DETACH DELETE l"]
)
def test_impossible_counts_are_refused(neo4j, name, edit, change):
    edit(change)
    with Engine.from_neo4j(neo4j.settings) as engine:
        with pytest.raises(FailedPrecondition, match="edited"):
            engine.neighbours("sofa", graph=name)
        assert any(name in problem for problem in engine.status().problems)


@pytest.mark.parametrize("change", ["SET l.images = 20", "SET l.name = 'dog'"])
@pytest.mark.parametrize("observed", [[], [Change("new", ("cat", "vet"))]])
def test_reading_a_graph_whole_checks_its_version(neo4j, store, name, edit, change, observed):
    edit(change)
    store.record(name, observed)
    with Engine.from_neo4j(neo4j.settings) as engine:
        for export in engine.export, lambda graph: list(engine.images(graph=graph)):
            with pytest.raises(FailedPrecondition, match="version"):
                export(graph=name)


def test_warming_checks_it_too(neo4j, name, edit):
    edit("SET l.images = 20")
    with Engine.from_neo4j(neo4j.settings, warm=True) as engine:
        eventually(lambda: any(name in problem for problem in engine.status().problems), 100)
        with pytest.raises(FailedPrecondition, match="--replace"):
            engine.imagine("cat", graph=name)
