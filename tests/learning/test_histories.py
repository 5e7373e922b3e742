"""After any history of observing, forgetting and consolidating, every call answers as for a fresh load."""

import random

import pytest

from reverie_server import Engine
from reverie_server.runtime.call import IN_PROCESS
from tests.support.histories import assert_answers_as_fresh, counted, random_image


def live(api, name, images, rng, steps, consolidate, watchers=()):
    """Change the graph and `images` alike, and compare them after each step."""
    history = {}  # by version: the content that it stood for
    for step in range(steps):
        action = rng.choice(["observe", "observe", "many", "forget", "forget", "again", "consolidate"])
        if action in ("observe", "many"):
            new = {
                f"{rng.choice('az')}{step}.{n}": random_image(rng) for n in range(1 + 5 * (action == "many"))
            }
            batch = [{"id": id, "labels": list(boxes), "boxes": boxes} for id, boxes in new.items()]
            assert api.observe_many(batch, graph=name, create=True).changed == len(new)
            images |= new
        elif action == "forget" and len(images) > 3:
            gone = rng.sample(sorted(images), 2)
            assert api.forget(gone, graph=name).changed == 2
            for id in gone:
                del images[id]
        elif action == "again" and images:
            id = rng.choice(sorted(images))
            assert api.observe(list(images[id]), id, images[id], graph=name).changed == 0
            api.forget(id, graph=name)
            images[id] = random_image(rng)
            api.observe(list(images[id]), id, images[id], graph=name)
        elif action == "consolidate" and images:
            consolidate()
            assert api.consolidate(graph=name).version == counted(images).version
        if images:
            [info] = (graph for graph in api.graphs() if graph.name == name)
            assert history.setdefault(info.version, counted(images).version) == counted(images).version
            assert_answers_as_fresh(api, name, images, rng)
            for watcher in watchers:
                watcher.service.catalogue.refresh(IN_PROCESS)
                watcher.graphs()
                assert_answers_as_fresh(watcher, name, images, rng)


@pytest.mark.parametrize(("seed", "loaded"), [(0, 0), (1, 20), (2, 1800)])
def test_in_memory(seed, loaded):
    rng = random.Random(seed)
    images = {f"m{n}": random_image(rng) for n in range(loaded)}
    with Engine.from_label_sets(images, graph="mine") if images else Engine.empty("mine") as engine:
        live(engine, "mine", images, rng, 6 if loaded > 1000 else 15, lambda: None)


@pytest.mark.parametrize(
    ("seed", "loaded", "steps"),
    [(3, 30, 14), *(pytest.param(seed, seed % 3 * 20, 60, marks=pytest.mark.long) for seed in range(4, 10))],
)
def test_in_neo4j_through_grpc_and_a_replica_with_a_small_cache(
    neo4j, service, store, name, seed, loaded, steps
):
    rng = random.Random(seed)
    images = {f"m{n}": random_image(rng) for n in range(loaded)}
    if images:
        store.publish(name, counted(images), source="test")
    with service.client() as client, Engine.from_neo4j(neo4j.settings, cache_bytes=1500) as replica:
        live(client, name, images, rng, steps, lambda: store.consolidate_here(name), [replica])
