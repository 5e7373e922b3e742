"""Half rows are quick because of the order in which Neo4j gives edges, and right in any order."""

from contextlib import closing

import numpy as np
import pytest

from reverie_graph.errors import StoreError
from reverie_graph.graph import commonness_ranks
from reverie_graph.source import MemorySource
from reverie_graph.store.graph_store import GraphStore
from tests.corpora import graph_of
from tests.store.tools import Relay, write

# Three hubs of over 1,000 edges, of which "wall" is the rarest, and one of exactly the 256 read at first.
HUBS = graph_of(
    [["sky", "tree", "wall", f"rare {n}"] + ["door"] * (n < 253) for n in range(1100)]
    + [["sky", "tree"]]
    + [[f"filler {n}" for n in range(101)]] * 2  # a batch's worth, since order holds only between batches
)
RANKS = commonness_ranks(HUBS.label_images)
EVERY = np.random.default_rng(0).permutation(len(HUBS.labels)).astype(np.int32)
WALL = "MATCH (wall:ReverieRow {load: $load, name: 'wall'})"


def assert_half_rows_are_right(store, load):
    memory = MemorySource({"hubs": HUBS})
    expected = memory.read_half_rows(memory.current_loads()["hubs"], EVERY, RANKS)
    assert expected.halves.lengths.sum() == HUBS.edges / 2
    np.testing.assert_equal(store.read_half_rows(load, EVERY, RANKS), expected)


def test_the_hubs_of_a_new_load_need_no_second_query(neo4j, store, name):
    load = store.publish(name, HUBS, source="test")
    hubs = np.argsort(-RANKS)[:4].astype(np.int32)
    sends = []
    with closing(Relay(neo4j)) as relay, GraphStore(relay.settings) as relayed:
        for _ in range(4):  # the first call connects, and one after a pause checks its connection
            relay.sends = 0
            assert relayed.read_half_rows(load, hubs, RANKS).halves.lengths.tolist() == [0, 1, 2, 3]
            sends.append(relay.sends)
    assert min(sends) == 1


@pytest.mark.parametrize(
    "change",
    [
        f"""{WALL} MATCH (wall)-[old:CO_OCCURS]->(rare) WHERE rare.images = 1
        CREATE (wall)-[new:CO_OCCURS]->(rare) SET new = properties(old) DELETE old""",
        "MATCH (row:ReverieRow {load: $load}) REMOVE row.commoner",
        f"{WALL} UNWIND range(1, 300) AS n CREATE (wall)-[:CO_OCCURS]->(wall)",
    ],
    ids=["edges in another order", "a load without the counts", "edges that are not Reverie's"],
)
def test_half_rows_are_right_with(neo4j, store, name, change):
    load = store.publish(name, HUBS, source="test")
    write(neo4j.settings, change, load=load.id)
    assert_half_rows_are_right(store, load)


def test_part_of_a_half_row_is_never_given(neo4j, store, name):
    load = store.publish(name, HUBS, source="test")
    write(neo4j.settings, f"{WALL}-[edge:CO_OCCURS]->({{name: 'sky'}}) DELETE edge", load=load.id)
    with pytest.raises(StoreError, match="Load it again"):
        store.read_half_rows(load, EVERY, RANKS)
