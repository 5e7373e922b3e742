"""Every call, on a median cue and on the largest hub, over gRPC beside the same in process."""

import json
import subprocess
import time
import urllib.request
from collections import deque
from functools import partial

import numpy as np

from benchmarks.harness import Figure, seconds
from benchmarks.warm import engine_of, warm_server
from reverie_server.solvers.registry import solver_names
from tests.support.servers import REVERIE

NEO4J = True


def measure(bench):
    by_pool = np.argsort(np.diff(bench.graph.pair_images.indptr), kind="stable")
    cues = {"median cue": by_pool[len(by_pool) // 2], "hub": by_pool[-1]}
    engine = engine_of(bench)
    with warm_server(bench) as server, server.client(timeout=600) as client:
        for kind, index in cues.items():
            cue = bench.graph.labels[index]
            for name, call in calls(engine, cue).items():
                yield Figure(
                    f"{name}, {kind}: gRPC against in process", typical(call, client), typical(call, engine)
                )
            for method in ("Imagine", "ListSenses"):
                yield Figure(f"the page's {method}, {kind}", typical(post, server.url, method, cue))
            for command in ("senses", "neighbours", "trace"):
                arguments = [*REVERIE, command, cue, "--address", server.address]
                run = partial(subprocess.run, arguments, check=True, stdout=subprocess.DEVNULL)
                yield Figure(f"`reverie {command}`, {kind}", typical(run))


def calls(engine, cue):
    scene = engine.imagine(cue, seed=0)
    allowed = [neighbour.label for neighbour in engine.neighbours(cue, limit=100).neighbours]

    def imagine(**options):
        return lambda api: api.imagine(cue, seed=0, **options)

    def trace(solver):
        return lambda api: deque(api.trace(cue, solver=solver, seed=0), 0)

    return {
        **{solver: imagine(solver=solver) for solver in solver_names()},
        "exclude 4": imagine(exclude=scene.imagined),
        "allow 100": imagine(allow=allowed),
        "5 alternatives": imagine(alternatives=5),
        "distinctiveness": imagine(solver="evidence", distinctiveness=0.5),
        "size 32": imagine(size=32),
        "one sense": imagine(sense=1),
        "senses": lambda api: api.senses(cue, seed=0),
        "score": lambda api: api.score(scene.labels),
        "neighbours": lambda api: api.neighbours(cue),
        "labels": lambda api: api.labels(cue[:3]),
        "export": lambda api: api.export(cue),
        **{
            f"trace {solver}": trace(solver)
            for solver in ("evidence", "coherencer", "thagard", "coherence-net")
        },
    }


def post(url, method, cue):
    request = {"cues": [cue]}
    body = json.dumps(request if method == "Imagine" else {"request": request}).encode()
    headers = {"Content-Type": "application/json", "Origin": url.rstrip("/")}
    urllib.request.urlopen(urllib.request.Request(f"{url}api/{method}", body, headers)).read()


def typical(function, *arguments):
    """Return the median of as many runs as a fifth of a second allows, and of three if they are not long."""
    started, times = time.monotonic(), []
    while time.monotonic() - started < (2 if len(times) < 3 else 0.2):
        times.append(seconds(function, *arguments))
    return np.median(times)
