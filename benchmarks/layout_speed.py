"""Layouts over gRPC beside the echo, and what boxes add to a load. Only for corpora that have boxes."""

import random

import numpy as np

from benchmarks.echo import echo
from benchmarks.harness import Figure, seconds
from benchmarks.store import load_in_a_process, warm_up
from benchmarks.warm import engine_of, warm_server
from tests.support.private_neo4j import private_neo4j

NEO4J = True


def measure(bench):
    if not bench.graph.images.boxes:
        return
    common = [bench.graph.labels[index] for index in np.argsort(-bench.graph.label_images)[:60]]
    rng, engine = random.Random(0), engine_of(bench)
    with echo() as round_trip, warm_server(bench) as server, server.client() as client:
        for size, target in (5, 4), (32, 50):
            scenes = [rng.sample(common, size) for _ in range(1000 // size)]
            cold = [seconds(client.layout, scene) for scene in scenes]
            assert all(client.layout(scene).boxes == engine.layout(scene).boxes for scene in scenes)
            yield Figure(f"a layout of {size}, the first few", np.median(cold[1:6]))
            for temperature in 0, 1:
                times = [
                    (seconds(client.layout, scene, None, temperature), seconds(round_trip))
                    for scene in scenes
                ]
                path = f"a warm layout of {size} at temperature {temperature}, against the echo"
                yield Figure(path, *np.median(times, axis=0), within=target)
    with private_neo4j(bench.scratch / f"{bench.name}-boxes") as server:
        warm_up(server.settings)
        rounds = [
            [
                load_in_a_process(server.settings, bench.path, f"{boxes} {round}", boxes)[0]
                for boxes in ("", "none")
            ]
            for round in range(3)
        ]
    yield Figure("a load with boxes, against its labels alone", *np.median(rounds, axis=0), within=2)
