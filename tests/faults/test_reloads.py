import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from reverie import NotFound
from reverie_graph.store.graph_store import GraphStore
from reverie_server import Engine
from rigs.servers import eventually
from tests.support.versions import CUES, two_versions


@pytest.mark.long
def test_reloads_under_steady_calls_give_only_whole_scenes(neo4j, service):
    versions = two_versions("reloaded")
    finished = threading.Event()
    latest = {}  # by caller: the version of its latest scene

    def call_steadily(number, api):
        rng = random.Random(0)
        while not finished.is_set():
            cue = rng.choice(CUES)
            scene = api.imagine(cue, graph="reloaded", seed=1)
            assert scene == versions[scene.version][1].imagine(cue, seed=1)
            latest[number] = scene.version

    def wait_until_all_see(version):
        eventually(lambda: all(call.done() or latest.get(n) == version for n, call in enumerate(callers)))

    graphs = [graph for graph, _ in versions.values()]
    with (
        GraphStore(neo4j.settings) as store,
        GraphStore(neo4j.settings, change_served_seconds=0) as hasty_store,
        service.client() as client,
        Engine.from_neo4j(neo4j.settings, cache_bytes=0) as always_cold,
        ThreadPoolExecutor() as threads,
    ):
        store.publish("reloaded", graphs[0], source="test")
        callers = [
            threads.submit(call_steadily, *each) for each in enumerate([client, always_cold, always_cold])
        ]
        try:
            for graph in graphs[::-1] * 3:
                hasty_store.publish("reloaded", graph, source="test")
            for graph in graphs[::-1]:
                store.publish("reloaded", graph, source="test")
                assert client.imagine(CUES[0], graph="reloaded").version == graph.version
                wait_until_all_see(graph.version)
        finally:
            finished.set()
        for caller in callers:
            caller.result()
        store.drop("reloaded")
        with pytest.raises(NotFound):
            client.imagine(CUES[0], graph="reloaded")
