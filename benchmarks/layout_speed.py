"""Layouts over gRPC beside the echo, and what boxes add to a load. Only for corpora that have boxes."""

import random

import numpy as np

from benchmarks.echo import echo
from benchmarks.harness import Figure, seconds
from benchmarks.store import load_in_a_process, warm_up
from benchmarks.warm import engine_of, warm_server
from rigs.private_neo4j import private_neo4j

NEO4J = True


def measure(bench):
    if not bench.graph.images.boxes:
        return
    common = [bench.graph.labels[index] for index in np.argsort(-bench.graph.label_images)[:60]]
    rng, engine = random.Random(0), engine_of(bench)
    with echo() as round_trip, warm_server(bench) as server, server.client() as client:

        def against_echo(path, call, requests, target):
            for request in requests:
                call(request)
            times = [(seconds(call, request), seconds(round_trip)) for request in requests * 3]
            return Figure(f"{path}, against the echo", *np.median(times, axis=0), within=target)

        def imagined(text):
            return client.imagine(text=text, layout=True).layout

        scenes = [rng.sample(common, 5) for _ in range(100)]
        cold = [seconds(client.layout, scene) for scene in scenes]
        assert all(client.layout(scene).boxes == engine.layout(scene).boxes for scene in scenes)
        yield Figure("a layout of 5, the first few", np.median(cold[1:6]))
        yield against_echo("a warm layout of 5", client.layout, scenes, 10)
        yield against_echo(
            "of 64 objects", client.layout, [rng.choices(common, k=64) for _ in range(15)], 100
        )
        relations = "under", "on", "beside", "behind", "to the left of"
        texts = [f"two {a} {rng.choice(relations)} a {b}" for a, b, *_ in scenes]
        yield against_echo("a sentence to its imagined layout", imagined, texts, 10)
        yield against_echo("a sentence to its SVG", lambda text: imagined(text).to_svg(), texts, 15)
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
