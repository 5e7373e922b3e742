"""Observing beside a bare write to Neo4j, and the calls of an agent beside the echo."""

import multiprocessing
import random
import time
from concurrent.futures import ProcessPoolExecutor

import neo4j
import numpy as np

from benchmarks.echo import echo
from benchmarks.harness import Figure, seconds
from benchmarks.warm import random_cues, settle, warm_server
from reverie import Client
from reverie_graph.changes import observation_of
from reverie_graph.store.graph_store import GraphStore
from rigs.servers import eventually

NEO4J = True

RATE, SECONDS = 100, 10


def measure(bench):
    """This changes the graph, so it comes last."""
    with echo() as round_trip, warm_server(bench, "--writable") as server, server.client() as client:
        yield from perceiving(bench, client, round_trip)
        yield from observing(bench, client)
        # The pause before the next figure would start a consolidation, which steady writes do not.
        yield Figure("consolidating those observations", seconds(client.consolidate))
        with GraphStore(bench.neo4j) as store:  # the old load is deleted afterwards, which takes both cores
            loads = "MATCH (load:ReverieLoad) RETURN count(*)"
            yield Figure(
                "then deleting the old load", seconds(eventually, lambda: store.query(loads)[1] == [[1]], 900)
            )
        settle(server)
        yield from imagining_meanwhile(bench, server, client, round_trip)
        scenes = new_scenes(bench, 6000, "batch")
        yield Figure(
            "observing in one batch", len(scenes) / seconds(client.observe_many, scenes), unit="images/s"
        )


def new_scenes(bench, count, kind):
    """Return scenes like the corpus's own. One in ten has a label that the graph has never seen."""
    numbers = random.Random(kind).choices(range(bench.graph.total_images), k=count)
    scenes = [observation_of(bench.graph, number).labels for number in numbers]
    return [[*labels, *[f"{kind} {at}"] * (at % 10 == 0)] for at, labels in enumerate(scenes)]


def perceiving(bench, client, round_trip):
    hubs = [bench.graph.labels[index] for index in np.argsort(-bench.graph.label_images)[:20]]
    rng = random.Random(0)
    kinds = {"scenes": new_scenes(bench, 500, "seen"), "five hubs": [rng.sample(hubs, 5) for _ in range(200)]}
    for call, target in (client.predict, 5), (client.surprise, 3):
        for kind, scenes in kinds.items():
            times = [(seconds(call, scene), seconds(round_trip)) for scene in scenes]
            yield Figure(
                f"{call.__name__}, {kind}, against the echo", *np.median(times, axis=0), within=target
            )


def observing(bench, client):
    settings = bench.neo4j
    with neo4j.GraphDatabase.driver(settings.uri, auth=(settings.username, settings.password)) as driver:

        def bare_write(labels):
            with driver.session(database=settings.database) as session:
                session.run("CREATE (:Baseline {labels: $labels})", labels=labels).consume()

        times = [
            (seconds(client.observe, scene), seconds(bare_write, scene))
            for scene in new_scenes(bench, 1000, "one")
        ]
    yield Figure("observe, against a bare write of one node", *np.median(times[200:], axis=0), within=3)


def imagining_meanwhile(bench, server, client, round_trip):
    cues, times = random_cues(bench, 5000), []
    floor = np.median([seconds(round_trip) for _ in range(2000)])
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as other:
        before = client.graphs()[0].images
        observer = other.submit(observe_steadily, server.address, new_scenes(bench, RATE * SECONDS, "steady"))
        while client.graphs()[0].images == before:
            time.sleep(0.01)
        while not observer.done():
            times.append(seconds(client.imagine, cues[len(times) % len(cues)]))
    path = f"imagine, p99, beside {observer.result():.0f} observations a second, against the idle echo"
    yield Figure(path, np.percentile(times, 99), floor, within=10)


def observe_steadily(address, scenes):
    with Client(address) as client:
        started = time.monotonic()
        for number, scene in enumerate(scenes):
            time.sleep(max(0, started + number / RATE - time.monotonic()))
            client.observe(scene)
        return len(scenes) / (time.monotonic() - started)
