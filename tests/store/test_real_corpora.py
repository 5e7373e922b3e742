import pytest

from tests.support.corpora import real_graph
from tests.support.stores import value


@pytest.mark.parametrize(
    ("name", "images", "labels", "edges", "largest_pool", "pair", "probabilities"),
    [
        ("ade20k", 19_721, 2_602, 177_564, 2_115, ["mouse", "keyboard"], [20 / 41, 20 / 71]),
        ("tate", 34_147, 15_376, 807_630, 7_514, ["boat, fishing", "sea"], [113 / 205, 113 / 2225]),
    ],
    ids=["ade20k", "tate"],
)
def test_counts_read_back_in_cypher(
    store, real_loads, name, images, labels, edges, largest_pool, pair, probabilities
):
    graph = real_graph(name)
    load = real_loads[name]
    pools = """MATCH (a:ReverieLabel {graph: $name}) WITH COUNT { (a)-[:CO_OCCURS]->() } AS pool
        RETURN [count(*), sum(pool), max(pool)]"""
    assert value(store, pools, name=name) == [labels, edges, largest_pool]
    held = "MATCH (:ReverieLabel {graph: $name})<-[:HAS_LABEL]-(i:ReverieImage) RETURN count(DISTINCT i)"
    assert value(store, held, name=name) == images
    both_ways = """MATCH (a:ReverieLabel {graph: $name, name: $pair[0]})-[there:CO_OCCURS]->
        (:ReverieLabel {graph: $name, name: $pair[1]})-[back:CO_OCCURS]->(a) RETURN [there.p, back.p]"""
    assert value(store, both_ways, name=name, pair=pair) == probabilities
    assert store.read_graph(load).version == graph.version
