"""Loads beside other loads, readers, and other people's data."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest

from reverie_graph.errors import LoadReplaced, StoreError
from reverie_graph.memory import MemorySource
from rigs.servers import eventually
from tests.support.stores import (
    arrays,
    assert_no_debris,
    assert_whole,
    leave_debris,
    loader,
    once_at,
    random_graph,
    value,
    write,
)


@pytest.mark.parametrize("phase", ["clearing", "edges", "publishing"])
def test_the_later_load_wins_and_the_earlier_says_so(store, name, phase):
    leave_debris(store, name)
    later = once_at(phase, lambda: store.publish(name, random_graph(2), source="later"))
    with pytest.raises(StoreError, match="later load or drop"):
        store.publish(name, random_graph(1), source="earlier", progress=later)
    assert_whole(store, name, random_graph(2))
    assert_no_debris(store, name)


def test_a_later_load_takes_over_deleting_the_old_graph(store, name):
    store.publish(name, random_graph(0), source="test")
    later = once_at("deleting", lambda: store.publish(name, random_graph(2), source="later"))
    store.publish(name, random_graph(1), source="earlier", progress=later)
    assert_whole(store, name, random_graph(2))
    assert_no_debris(store, name)


def test_a_drop_stops_a_load(store, name):
    with pytest.raises(StoreError, match="later load or drop"):
        store.publish(
            name, random_graph(1), source="test", progress=once_at("edges", lambda: store.drop(name))
        )
    assert name not in store.heads()
    assert_no_debris(store, name)


@pytest.mark.parametrize("rounds", [1, pytest.param(15, marks=pytest.mark.long)])
def test_loader_processes_at_once_never_mix(neo4j, store, name, rounds):
    for _ in range(rounds):
        with loader(neo4j.settings, name, 1, 1000) as one, loader(neo4j.settings, name, 2, 1000) as two:
            said = {seed: process.communicate()[0] for seed, process in [(1, one), (2, two)]}
        winners = {seed for seed, process in [(1, one), (2, two)] if process.returncode == 0}
        assert all("later load or drop" in said[seed] for seed in said.keys() - winners)
        versions = {random_graph(seed, 1000).version: random_graph(seed, 1000) for seed in winners}
        assert_whole(store, name, versions[store.heads()[name].load.version])
        assert_no_debris(store, name)


@pytest.mark.parametrize(("reloads", "images"), [(6, 100), pytest.param(20, 2000, marks=pytest.mark.long)])
def test_readers_get_a_whole_version_during_reloads(store, name, reloads, images):
    graphs = [random_graph(seed, images) for seed in (1, 2)]
    memory = MemorySource({graph.version: graph for graph in graphs})
    store.publish(name, graphs[1], source="test")
    done, seen = threading.Event(), set()

    def read(seed):
        rng = np.random.default_rng(seed)
        while not done.is_set():
            load = store.heads()[name].load
            twin = memory.heads()[load.version].load
            # As a server does, go on with a load until told that it has gone.
            with suppress(LoadReplaced):
                while not done.is_set():
                    indices = rng.permutation(load.labels)[:200].astype(np.int32)
                    np.testing.assert_equal(
                        arrays(store.read_rows(load, indices)), arrays(memory.read_rows(twin, indices))
                    )
                    assert store.read_labels(load)[0] == list(memory.read_labels(twin)[0])
                    assert store.images_holding(load, [1], 3) == memory.images_holding(twin, [1], 3)
                    assert name in store.heads()
                    seen.add(load.version)

    def wait_until_read(version):
        eventually(lambda: version in seen or any(reader.done() for reader in readers))

    with ThreadPoolExecutor() as pool:
        readers = [pool.submit(read, seed) for seed in range(2)]
        try:
            for reload in range(reloads):
                store.publish(name, graphs[reload % 2], source="test")
                if reload >= reloads - 2:  # the reloads so far may all have outrun the readers
                    wait_until_read(graphs[reload % 2].version)
        finally:
            done.set()
    for reader in readers:
        reader.result()
    assert len(seen) == 2


def test_other_data_is_untouched_even_where_it_is_linked_to_ours(neo4j, store, name):
    load = store.publish(name, random_graph(1), source="test")
    write(
        neo4j.settings,
        """MATCH (a:ReverieRow {load: $load, index: 0}), (b:ReverieRow {load: $load, index: 1}),
                 (image:ReverieImage {load: $load, index: 0}), (record:ReverieLoad {id: $load})
        CREATE (theirs:Theirs:Label:Image {graph: $name, name: a.name, load: $load, index: 3, id: $load}),
               (theirs)-[:CO_OCCURS {theirs: 1, images: 9}]->(:Theirs:Graph {name: $name}),
               (a)-[:CO_OCCURS {theirs: 2, images: 9}]->(theirs), (theirs)-[:HAS_LABEL {theirs: 3}]->(a),
               (a)-[:LIKE {theirs: 4}]->(b), (theirs)-[:SAW {theirs: 5}]->(image),
               (theirs)-[:USED {theirs: 6}]->(record)""",
        load=load.id,
        name=name,
    )

    def their_data():
        nodes = store.query("MATCH (n:Theirs) RETURN elementId(n) AS id, n ORDER BY id")
        links = """MATCH (:Theirs)-[*0..1]-()-[r WHERE r.theirs > 0]-()
        WITH DISTINCT r RETURN r, startNode(r).name, endNode(r).name, endNode(r).id ORDER BY r.theirs"""
        return nodes, store.query(links)[1]

    before = their_data()
    assert len(before[1]) == 6
    assert_whole(store, name, random_graph(1))
    assert store.images_holding(load, [0], 0)[0] == random_graph(1).label_images[0]
    store.publish(name, random_graph(2), source="test")
    assert their_data() == before
    assert_whole(store, name, random_graph(2))
    assert_no_debris(store, name)
    store.drop(name)
    assert their_data() == before

    retired = "MATCH (n:ReverieRetired {graph: $name}) RETURN count(n)"
    assert value(store, retired, name=name) == 4
    write(neo4j.settings, "MATCH (:ReverieRetired {graph: $name})-[r]-() DELETE r", name=name)
    write(neo4j.settings, "MATCH (n:Theirs) DETACH DELETE n")
    store.publish(name, random_graph(1), source="test")
    store.drop(name)
    assert value(store, retired, name=name) == 0
