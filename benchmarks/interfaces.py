"""Every call, on a median cue and on the largest hub, through each way in."""

import asyncio
import inspect
import json
import subprocess
import time
import urllib.request
from collections import deque
from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.harness import Figure, seconds
from benchmarks.warm import engine_of, warm_server
from reverie import AsyncClient
from reverie_server.solvers.registry import solver_names
from rigs.servers import REVERIE

NEO4J = True


def measure(bench):
    by_pool = np.argsort(np.diff(bench.graph.pair_images.indptr), kind="stable")
    cues = {"median cue": by_pool[len(by_pool) // 2], "hub": by_pool[-1]}
    engine = engine_of(bench)
    with warm_server(bench) as server, server.client(timeout=600) as client, asyncio.Runner() as loop:
        later = AsyncClient(server.address, timeout=600)
        for kind, index in cues.items():
            cue = bench.graph.labels[index]
            labels = list(engine.imagine(cue, seed=0).labels)
            for name, call in calls(engine, cue, labels).items():
                remote, local = (typical(drained, call, api) for api in (client, engine))
                awaited = loop.run(typical_awaited(call, later))
                yield Figure(
                    f"{name}, {kind}: Client ({awaited * 1e3:.3g} ms async) against Engine", remote, local
                )
            for method, request in page_requests(cue, labels).items():
                yield Figure(f"the page's {method}, {kind}", typical(post, server.url, method, request))
            for command in ("senses", "neighbours", "trace", "resolve", "predict", "surprise", "score"):
                words = labels if command in ("predict", "surprise", "score") else [cue]
                arguments = [*REVERIE, command, *words, "--address", server.address]
                run = partial(subprocess.run, arguments, check=True, capture_output=True)
                yield Figure(f"`reverie {command}`, {kind}", typical(run))
        loop.run(later.close())


def calls(engine, cue, labels):
    allowed = [neighbour.label for neighbour in engine.neighbours(cue, limit=100)]

    def imagine(**options):
        return lambda api: api.imagine(cue, seed=0, **options)

    def trace(solver):
        return lambda api: api.trace(cue, solver=solver, seed=0)

    return {
        **{solver: imagine(solver=solver) for solver in solver_names()},
        "exclude 4": imagine(exclude=labels[1:]),
        "allow 100": imagine(allow=allowed),
        "two cues": lambda api: api.imagine(labels[:2], seed=0),
        "text": lambda api: api.imagine(text=cue, seed=0),
        "5 alternatives": imagine(alternatives=5),
        "temperature 1": imagine(solver="evidence", temperature=1),
        "size 32": imagine(size=32),
        "one sense": imagine(sense=1),
        "senses": lambda api: api.senses(cue, seed=0),
        "predict": lambda api: api.predict(labels),
        "surprise": lambda api: api.surprise(labels),
        "associations": lambda api: api.associations(labels),
        "resolve": lambda api: api.resolve(cue),
        "score": lambda api: api.score(labels),
        "neighbours": lambda api: api.neighbours(cue),
        "labels": lambda api: api.labels(cue[:3]),
        "completion": lambda api: api.labels(cue[:3], loose=True),
        "export": lambda api: api.export(cue),
        **{
            f"trace {solver}": trace(solver)
            for solver in ("evidence", "coherencer", "thagard", "coherence-net")
        },
    }


def page_requests(cue, labels):
    scene = {"cues": [cue]}
    return {
        "Imagine": scene,
        "ListSenses": {"request": scene},
        "Trace": {"request": scene | {"solver": "thagard"}, "compact": True},
        "Predict": {"labels": labels},
        "Surprise": {"labels": labels},
        "Resolve": {"text": cue},
    }


def post(url, method, request):
    headers = {"Content-Type": "application/json", "Origin": url.rstrip("/")}
    urllib.request.urlopen(
        urllib.request.Request(f"{url}api/{method}", json.dumps(request).encode(), headers)
    ).read()


def drained(call, api):
    if isinstance(result := call(api), Iterator):
        deque(result, 0)


def typical(function, *arguments):
    times = []
    while wants_more(times):
        times.append(seconds(function, *arguments))
    return np.median(times)


async def typical_awaited(call, api):
    times = []
    while wants_more(times):
        started = time.perf_counter()
        if inspect.isasyncgen(result := call(api)):
            async for _ in result:
                pass
        else:
            await result
        times.append(time.perf_counter() - started)
    return np.median(times)


def wants_more(times):
    """Time as many runs as a fifth of a second allows, and three if they are not long."""
    return sum(times[1:]) < (2 if len(times) < 3 else 0.2)
