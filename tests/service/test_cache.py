import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from reverie_server import Engine, metrics
from tests.corpora import demo_graph
from tests.servers import eventually


def rows_read():
    return metrics.REGISTRY.get_sample_value("reverie_neo4j_rows_total")


@pytest.mark.parametrize("budget", [0, 3000, 30_000])
def test_scenes_do_not_depend_on_the_cache_which_keeps_to_its_budget(neo4j, service, engine, budget):
    cues = random.Random(budget).choices(demo_graph().labels, k=60)
    options = {"graph": "demo", "solver": "coherencer", "threshold": 0.6, "seed": 1}
    with Engine.from_neo4j(neo4j.settings, cache_bytes=budget) as small, ThreadPoolExecutor(4) as threads:
        scenes = list(threads.map(lambda cue: small.imagine(cue, **options), cues))
        assert small.status().cache_bytes <= budget
    assert scenes == engine.imagine_many(cues, **options)


def test_what_is_in_use_outlasts_what_is_not(neo4j, service):
    with Engine.from_neo4j(neo4j.settings, cache_bytes=40_000) as engine:
        engine.imagine("mousetrap", graph="demo")
        for cue in demo_graph().labels[:200]:
            engine.neighbours(cue, graph="demo")
            engine.score([cue, "tree" if cue != "tree" else "sky"], graph="demo", images=False)
            before = rows_read()
            engine.imagine("mousetrap", graph="demo")
            assert rows_read() == before


def test_a_crowd_at_a_cold_hub_reads_each_row_once(neo4j, real_loads):
    with Engine.from_neo4j(neo4j.settings) as engine, ThreadPoolExecutor(24) as threads:
        before = rows_read()
        scenes = list(threads.map(lambda _: engine.imagine("wall", graph="ade20k", seed=1), range(24)))
        assert rows_read() - before == 1 + engine.neighbours("wall", graph="ade20k").total
    assert all(scene == scenes[0] for scene in scenes)


def test_the_server_warms_what_fits(client):
    eventually(lambda: client.status().cache_bytes == sum(8 * graph.edges for graph in client.graphs()), 100)
