"""The default solver through the Engine, gRPC and the command line, beside their floors."""

import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil

from benchmarks.echo import echo
from benchmarks.harness import Figure, seconds
from benchmarks.warm import engine_of, random_cues, warm_server
from reverie_server.home import RunningUp, announce, claimed_home

NEO4J = True

_tate = {}


def measure(bench):
    engine = engine_of(bench)
    with echo() as round_trip, warm_server(bench) as server, server.client() as client:
        yield from single_calls(bench, engine, client, round_trip)
        yield from batches(bench, engine, client)
        megabytes = psutil.Process(server.process.pid).memory_info().rss / 1e6
        yield Figure("the server's memory, after every label was asked", megabytes, unit="MB")
        yield command_line(bench, server)


def single_calls(bench, engine, client, round_trip):
    """The sides take turns, a hundred calls at a time, so that both meet the same noise."""
    cues = random_cues(bench, 10_000)
    for cue in cues[:200]:
        engine.imagine(cue), client.imagine(cue)
    echoes, local, remote = [], [], []
    for start in range(0, len(cues), 100):
        echoes += [seconds(round_trip) for _ in range(100)]
        remote += [seconds(client.imagine, cue) for cue in cues[start : start + 100]]
        local += [seconds(engine.imagine, cue) for cue in cues[start : start + 100]]
    floor, median = np.median(echoes), np.median(remote)
    yield Figure("evidence in process, mean, against the median echo", np.mean(local), floor, within=1)
    yield Figure("warm call, median, against the median echo", median, floor, within=2.5)
    yield Figure("warm call, p99, against the median echo", np.percentile(remote, 99), floor, within=10)
    hubs = [bench.graph.labels[index] for index in np.argsort(-bench.graph.label_images)[:20]]
    times = [(seconds(client.imagine, hub), seconds(round_trip)) for hub in hubs * 50]
    yield Figure("warm call on the twenty commonest labels, median", *np.median(times, axis=0), within=3)
    if bench.name == "tate":
        _tate.update(echoes=median / floor)
    elif bench.name == "generated" and _tate:
        yield Figure(
            "warm median, against Tate's", median / floor, _tate["echoes"], within=1.5, unit="echoes"
        )


def batches(bench, engine, client):
    labels, remote, local = bench.graph.labels, 0, 0
    for _ in range(max(1, 30_000 // len(labels))):
        for start in range(0, len(labels), 5000):
            remote += seconds(client.imagine_many, labels[start : start + 5000])
            local += seconds(engine.imagine_many, labels[start : start + 5000])
    scenes = max(1, 30_000 // len(labels)) * len(labels)
    yield Figure(
        "a scene among many, gRPC against in process", remote / scenes, local / scenes, times_faster=0.8
    )


def command_line(bench, server):
    """The command finds the service as it finds a running `up`, which is its slowest way."""

    def timed(*command):
        return seconds(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)

    reverie = Path(sys.executable).with_name("reverie")
    # Both sides keep their bytecode, as Python does by default.
    variables = {"REVERIE_HOME": str(bench.scratch / "home"), "PYTHONDONTWRITEBYTECODE": ""}
    with patch.dict(os.environ, variables), claimed_home():
        announce(RunningUp(server.address, "", "", "", ""))
        times = [
            (timed(reverie, "imagine", cue), timed(sys.executable, "-c", "import grpc"))
            for cue in random_cues(bench, 20)
        ]
    return Figure("`reverie imagine`, against importing grpc", *np.median(times, axis=0), within=2.5)
