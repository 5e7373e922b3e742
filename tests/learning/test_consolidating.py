"""Consolidation beside observers, users' loads and failures."""

import pytest

from reverie_graph.changes import Change, recounted
from reverie_graph.errors import GraphBusy, StoreError
from tests.support.stores import PHASES, Stop, assert_no_debris, assert_whole, once_at, random_graph, value

FIRST, SECOND = Change("first", ("1", "new")), Change("second", ("2", "newer"))


@pytest.fixture
def learning(store, name):
    store.publish(name, random_graph(1), source="test")
    store.record(name, [FIRST, random_graph(1).images.ids[0]])


def content(store, name):
    return store.read_head(store.heads()[name]).version


def stop():
    raise Stop


@pytest.mark.parametrize("phase", PHASES[1:])
def test_a_failure_at_any_phase_loses_nothing(store, name, learning, phase):
    before = content(store, name)
    with pytest.raises(Stop):
        store.consolidate_here(name, progress=once_at(phase, stop))
    assert content(store, name) == before
    store.consolidate_here(name)
    assert store.heads()[name].load.version == before
    assert_no_debris(store, name)
    assert value(store, "MATCH (o:ReverieObservation {graph: $name}) RETURN count(o)", name=name) == 0


def test_what_arrives_meanwhile_stays_pending(store, name, learning):
    before = store.read_head(store.heads()[name])
    store.consolidate_here(name, progress=once_at("edges", lambda: store.record(name, [SECOND, "first"])))
    head = store.heads()[name]
    assert (head.load.version, head.pending, head.observed) == (before.version, 2, 1)
    assert (
        content(store, name)
        == recounted(before, [SECOND, Change("first", FIRST.labels, forgets=True)]).version
    )


def test_it_gives_way_to_a_load(store, name, learning):
    load = once_at(
        "edges", lambda: store.publish(name, random_graph(2), source="test", guard=lambda head: None)
    )
    with pytest.raises(GraphBusy):
        store.consolidate_here(name, progress=load)
    assert_whole(store, name, random_graph(2))
    assert (store.heads()[name].pending, store.heads()[name].observed) == (0, 0)


def test_a_load_never_gives_way_to_it(store, name, learning):
    def consolidate():
        with pytest.raises(GraphBusy, match="being loaded"):
            store.consolidate_here(name)

    progress = once_at("edges", consolidate)
    store.publish(name, random_graph(2), source="test", progress=progress, guard=lambda head: None)
    assert_whole(store, name, random_graph(2))


@pytest.mark.parametrize("exists", [True, False])
def test_an_image_observed_during_a_load_stops_the_load(store, name, exists):
    if exists:
        store.publish(name, random_graph(1), source="test")
    observe = once_at("edges", lambda: store.record(name, [FIRST], create=True))
    with pytest.raises(StoreError, match="1 observed image"):
        store.publish(name, random_graph(2), source="test", progress=observe)
    store.consolidate_here(name)
    assert "new" in store.read_labels(store.heads()[name].load)[0]
    assert_no_debris(store, name)
