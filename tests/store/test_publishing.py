import json
import time
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from reverie_graph.errors import LoadReplaced, StoreError
from reverie_graph.graph import LabelGraph
from reverie_graph.memory import MemorySource
from reverie_graph.source import CHANGE_SERVED_SECONDS
from reverie_graph.store.graph_store import GraphStore
from tests.support.boxed import images_of
from tests.support.corpora import graph_of
from tests.support.stores import (
    PHASES,
    arrays,
    assert_no_debris,
    assert_whole,
    leave_debris,
    random_graph,
    value,
    write,
)

FIRST = np.array([0], np.int32)


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_reads_match_the_graph_in_memory(neo4j, name, scheme):
    graph = random_graph(1, images=600)
    memory = MemorySource({name: graph})
    twin = memory.heads()[name].load
    rng = np.random.default_rng(0)
    with GraphStore(replace(neo4j.settings, uri=neo4j.settings.uri.replace("bolt", scheme)), 0) as store:
        load = store.publish(name, graph, source="memory")
        assert store.heads()[name].load == load == replace(twin, id=load.id, origin=load.id, format=3)
        np.testing.assert_equal(store.read_labels(load), (list(graph.labels), graph.label_images))
        for count in 0, 1, 7, load.labels:
            indices = rng.permutation(load.labels)[:count].astype(np.int32)
            rows = store.read_rows(load, indices)
            np.testing.assert_equal(arrays(rows), arrays(memory.read_rows(twin, indices)))
            assert {part.dtype for part in arrays(rows)} == {np.dtype(np.int32)}
        common = np.argsort(-graph.label_images)[:12]
        for count, limit in (1, 1000), (2, 0), (2, 5), (3, 5), (12, 5):
            labels = rng.permutation(common)[:count]
            assert store.images_holding(load, labels, limit) == memory.images_holding(twin, labels, limit)
        assert_whole(store, name, graph)
        store.drop(name)
        with pytest.raises(LoadReplaced):
            store.read_rows(load, FIRST)


def test_edges_hold_the_probability_of_their_target(store, name):
    graph = graph_of([["a", "b"], ["a"], ["a"], ["a"], ["alone"]])
    store.publish(name, graph, source="caf\udce9.tsv", options={"min_labels": 1})
    edges = "MATCH (a:ReverieLabel {graph: $name})-[r]->(b) RETURN a.name, b.name, r.p, r.images ORDER BY r.p"
    assert store.query(edges, {"name": name})[1] == [["a", "b", 0.25, 1], ["b", "a", 1.0, 1]]
    record = value(store, "MATCH (l:ReverieLoad {graph: $name}) RETURN properties(l)", name=name)
    assert (record["source"], json.loads(record["options"])) == ("caf?.tsv", {"min_labels": 1})
    assert_whole(store, name, graph)


@pytest.mark.parametrize(
    "graph",
    [replace(random_graph(1), images=None), graph_of([["no"], ["edges"]])],
    ids=["no images", "no edges"],
)
def test_a_graph_may_lack_images_or_edges(store, name, graph):
    assert store.publish(name, graph, source="test").has_images == (graph.images is not None)
    assert_whole(store, name, graph)


def test_names_and_labels_stay_text(store):
    name = "x'}) DETACH DELETE n // `$graph` \\u0027 ü".ljust(999, "é")[:500]
    graph = graph_of([["a'b", '"}) return 1 //', "\x1b[31m", "$load", "🐭", "é" * 500]])
    store.publish(name, graph, source="test")
    assert_whole(store, name, graph)
    assert store.drop(name)


def test_a_reload_replaces_its_own_graph_only(store, name):
    store.publish(name + "2", random_graph(3), source="test")
    old = store.publish(name, random_graph(1), source="test")
    leave_debris(store, name)
    assert_whole(store, name, random_graph(1))
    calls = []
    store.publish(name, random_graph(2), source="test", progress=lambda *call: calls.append(call))
    last = {phase: (done, total) for phase, done, total in calls}
    assert list(last) == PHASES
    assert all(done == total for done, total in last.values())
    assert_whole(store, name, random_graph(2))
    assert_no_debris(store, name)
    assert_whole(store, name + "2", random_graph(3))
    store.drop(name + "2")
    for read in (
        lambda: store.read_labels(old),
        lambda: store.read_rows(old, FIRST),
        lambda: store.images_holding(old, [0], 1),
        lambda: store.read_graph(old),
    ):
        with pytest.raises(LoadReplaced):
            read()


def test_drop_says_whether_there_was_anything(store, name):
    assert not store.drop(name)
    assert value(store, "MATCH (g:ReverieGraph {name: $name}) RETURN count(g)", name=name) == 0
    leave_debris(store, name)
    assert name not in store.heads()
    assert store.drop(name)
    assert not store.drop(name)
    assert_no_debris(store, name)
    store.publish(name, random_graph(1), source="test")
    assert store.drop(name)
    assert name not in store.heads()
    assert_no_debris(store, name)


def test_changes_return_only_once_servers_serve_them(neo4j, name):
    moments = {}

    def note(phase, done, total):
        moments.setdefault(phase, time.monotonic())

    with GraphStore(neo4j.settings) as store:
        store.publish(name, random_graph(1), source="test", progress=note)
        published = time.monotonic()
        store.drop(name)
    assert published - moments["publishing"] >= CHANGE_SERVED_SECONDS
    assert time.monotonic() - published >= CHANGE_SERVED_SECONDS


@pytest.mark.parametrize(
    "bad", ["", "  ", "é" * 501, "a\nb", "a\x1b[0m", "a\x00", "a\x85", "a\udcff"], ids=range(8)
)
def test_a_bad_name_is_refused_before_anything_is_written(store, bad):
    before = value(store, "MATCH (n) RETURN count(n)")
    with pytest.raises(StoreError, match="name"):
        store.publish(bad, random_graph(1), source="test")
    assert value(store, "MATCH (n) RETURN count(n)") == before


def test_unfit_content_never_replaces_a_graph(store, name):
    store.publish(name, random_graph(1), source="test")
    empty = LabelGraph([], np.empty(0, np.int32), sparse.csr_array((0, 0), dtype=np.int32), 0, None)
    with pytest.raises(StoreError, match="nothing to load"):
        store.publish(name, empty, source="test")
    with pytest.raises(StoreError, match="1,000 bytes"):
        store.publish(name, replace(graph_of([["a", "b"]]), labels=["a", "é" * 501]), source="test")
    assert_whole(store, name, random_graph(1))
    assert_no_debris(store, name)


def test_a_newer_format_is_listed_but_never_read_or_changed(neo4j, store, name):
    store.publish(name, random_graph(1), source="test")
    newer = name + "-newer"
    write(
        neo4j.settings,
        """CREATE (:ReverieGraph {name: $newer, load: $newer}),
                  (:ReverieLoad {id: $newer, graph: $newer, format: 4, labels: 'counted otherwise'}),
                  (:ReverieLoad {id: $newer + ' unfinished', graph: $name, format: 4})""",
        newer=newer,
        name=name,
    )
    try:
        load = store.heads()[newer].load
        for use in (
            lambda: store.read_labels(load),
            lambda: store.read_rows(load, FIRST),
            lambda: store.read_graph(load),
            lambda: store.publish(newer, random_graph(1), source="test"),
            lambda: store.drop(newer),
        ):
            with pytest.raises(StoreError, match=r"format 4.*Upgrade"):
                use()
        store.publish(name, random_graph(2), source="test")
        assert_whole(store, name, random_graph(2))
        assert value(store, "MATCH (l:ReverieLoad {format: 4}) RETURN count(l)") == 2
    finally:
        write(neo4j.settings, "MATCH (l:ReverieLoad {format: 4}) DELETE l")
        write(neo4j.settings, "MATCH (g:ReverieGraph {name: $newer}) DELETE g", newer=newer)


def test_format_1_still_opens(neo4j, store, name):
    """Format 1 written out. Users hold graphs like this, so it must never be changed to suit the code."""
    write(
        neo4j.settings,
        """CREATE (:ReverieGraph {name: $name, load: $name, claim: $name}),
        (:ReverieLoad {id: $name, graph: $name, format: 1, version: '1ae22402e4b97c7d', images: 2,
                       labels: 2, edges: 2, mean_p: 0.75, has_images: true, source: 'old.tsv',
                       options: '{}', loaded_at: datetime()}),
        (a:ReverieLabel:ReverieRow {load: $name, index: 0, graph: $name,
                                    name: 'a', images: 2, neighbours: 1}),
        (b:ReverieLabel:ReverieRow {load: $name, index: 1, graph: $name,
                                    name: 'b', images: 1, neighbours: 1}),
        (a)-[:CO_OCCURS {p: 0.5, images: 1, entry: 3}]->(b),
        (b)-[:CO_OCCURS {p: 1.0, images: 1, entry: 2}]->(a),
        (a)<-[:HAS_LABEL]-(:ReverieImage {load: $name, index: 0, id: '1'})-[:HAS_LABEL]->(b),
        (a)<-[:HAS_LABEL]-(:ReverieImage {load: $name, index: 1, id: '2'})""",
        name=name,
    )
    graph = store.read_graph(store.heads()[name].load)
    assert (graph.labels, graph.images.ids) == (["a", "b"], ["1", "2"])
    assert graph.pair_images.toarray().tolist() == [[0, 1], [1, 0]]
    assert graph.images.has_label.toarray().tolist() == [[1, 1], [1, 0]]


@pytest.mark.parametrize(
    "lose", ["(row)-[r:CO_OCCURS]->() WITH r LIMIT 1 DELETE r", "(row) DETACH DELETE row"]
)
def test_part_of_a_row_is_never_given(neo4j, store, name, lose):
    """This is also how a load can look on a cluster member that lags."""
    load = store.publish(name, random_graph(1), source="test")
    write(neo4j.settings, f"MATCH (row:ReverieRow {{load: $load, index: 0}}), {lose}", load=load.id)
    with pytest.raises(StoreError, match="Load it again"):
        store.read_rows(load, FIRST)
    store.publish(name, random_graph(1), source="test")
    assert_whole(store, name, random_graph(1))


def test_each_edge_has_its_own_shares_of_the_boxed_images(store, name):
    bed, labels = (0.1, 0.5, 0.7, 0.9), ["bed", "lamp", "rug"]
    lamps = [(0.3, 0.1, 0.4, 0.3), (0.3, 0.55, 0.4, 0.65), (0.8, 0.6, 0.9, 0.8), (0.8, 0.7, 0.9, 0.9), None]
    pictures = [{"bed": bed, "lamp": lamp} for lamp in lamps] + [{"bed": bed, "rug": None}]
    store.publish(name, LabelGraph.count(labels, images_of(pictures, labels)), source="test")
    query = """MATCH (a:ReverieLabel {graph: $graph})-[r:CO_OCCURS]->(b)
               RETURN a.name, b.name, r.boxed, r.above, r.inside, r.larger, r.beside"""
    assert sorted(store.query(query, {"graph": name})[1]) == [
        ["bed", "lamp", 4, 0.25, 0, 1, 0.5],
        ["bed", "rug", *[None] * 5],
        ["lamp", "bed", 4, 0.5, 0.25, 0, 0.5],
        ["rug", "bed", *[None] * 5],
    ]
