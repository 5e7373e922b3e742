"""A graph with a window holds its loaded images and its latest observed ones, whatever happens in between."""

import random

import pytest

from reverie import InvalidArgument
from reverie_graph.changes import Change
from reverie_graph.store.graph_store import GraphStore
from reverie_server import Engine
from tests.support.corpora import graph_of
from tests.support.stores import once_at, value

LOADED = {"x": ["cat", "sofa"], "y": ["cat", "rug"]}


@pytest.fixture(params=["engine", "client"])
def api(request, name):
    if request.param == "engine":
        api = Engine.from_label_sets(LOADED, graph=name)
    else:
        request.getfixturevalue("store").publish(name, graph_of(LOADED), source="test")
        api = request.getfixturevalue("service").client(graph=name)
    with api:
        yield api


def test_any_history_leaves_the_latest_images(api, store, name):
    rng, recent = random.Random(0), {}
    api.observe_many([], window=4)
    for step in range(60):
        action = rng.choice(["one", "one", "one", "many", "forget", "again"])
        if action == "forget" and recent:
            api.forget(gone := rng.choice(list(recent)))
            del recent[gone]
        elif action == "again" and recent:
            assert api.observe(recent[id := rng.choice(list(recent))], id).changed == 0
        else:
            ids = [
                f"{rng.random():.3f} {step} {n}" for n in range(rng.randint(2, 6) if action == "many" else 1)
            ]
            batch = {id: ["cat", f"toy {rng.randrange(5)}"] for id in ids}
            assert [api.observe_many(batch).changed for _ in range(2)] == [len(batch), 0]
            recent = dict(list((recent | batch).items())[-4:])
        assert {image.id for image in api.images()} == {*LOADED, *recent}
        assert api.labels("cat")[0].images == 2 + len(recent)
        if step % 20 == 19:
            if name in store.heads():
                store.consolidate_here(name)
            info = api.consolidate()
            assert (info.version, info.observed, info.window) == (
                graph_of(LOADED | recent).version,
                len(recent),
                4,
            )


def test_a_window_never_takes_what_was_observed_without_it(api):
    kept = api.observe(["cat", "vet"]).id
    with pytest.raises(InvalidArgument, match="1 observed") as caught:
        api.observe(["cat", "toy"], window=5)
    assert caught.value.field == "window"
    api.forget(kept)
    api.observe_many([["cat", "toy"]] * 3, window=3)
    for bad in 2, 0, -1, 1.5:
        with pytest.raises(InvalidArgument, match="window"):
            api.observe(["cat", "toy"], window=bad)
    api.observe(["cat", "toy"], window=4)
    assert api.labels("toy")[0].images == 4


def test_nothing_is_left_of_what_a_window_let_go(store, name):
    for number in range(30):
        store.record(name, [Change(str(number), ("cat", f"toy {number}"))], True, 3)
        if number % 2:
            store.record(name, [str(number - 1)])
    store.consolidate_here(name)
    head = store.heads()[name]
    history = store.read_history(head)
    assert (history.observed.keys(), history.forgotten) == ({"27", "29"}, set())
    nodes = "MATCH (n) WHERE n.graph = $name OR n.load = $load RETURN count(n)"
    assert value(store, nodes, name=name, load=head.load.id) == 8  # graph, log, load, 2 images and 3 labels


def test_a_reload_keeps_the_window_and_what_arrives_meanwhile(store, name):
    def observe(*ids):
        store.record(name, [Change(id, ("cat", id)) for id in ids], True, 3)

    observe("c", "b", "a")
    head = store.heads()[name]
    graph = graph_of(LOADED | {id: ["cat", id] for id in "cba"})
    meanwhile = once_at("edges", lambda: (observe("d"), store.record(name, ["a"])))
    options = {"history": store.read_history(head), "continues": head, "guard": lambda head: None}
    store.publish(name, graph, source="test", progress=meanwhile, **options)
    store.record(name, [Change(id, ("cat", id)) for id in "ef"])
    assert store.read_head(store.heads()[name]).images.ids == ["d", "e", "f", "x", "y"]


def test_a_window_outlasts_the_store_that_set_it(neo4j, store, name):
    store.record(name, [Change("first", ("cat", "sofa"))], True, 2)
    for id in "second", "third":
        with GraphStore(neo4j.settings) as another:
            another.record(name, [Change(id, ("cat", "rug"))])
    assert store.read_head(store.heads()[name]).images.ids == ["second", "third"]
