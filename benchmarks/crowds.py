"""Many callers at once: quick calls among slow ones, and a second replica."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np

from benchmarks.harness import Figure, seconds
from benchmarks.warm import random_cues, warm_server
from reverie import Client

NEO4J = True

SECONDS = 4


def measure(bench):
    cues, hub = random_cues(bench, 2000), bench.graph.labels[bench.graph.label_images.argmax()]
    with (
        warm_server(bench) as first,
        warm_server(bench) as second,
        first.client() as client,
        ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as callers,
    ):
        idle = [seconds(client.imagine, cue) for cue in cues]
        slow_calls = callers.submit(keep_busy, first.address, hub, cues)
        while first.metric("reverie_calls_in_flight") < 12:
            time.sleep(0.05)
        among_slow, until = [], time.monotonic() + SECONDS / 2
        while time.monotonic() < until:
            among_slow.append(seconds(client.imagine, cues[len(among_slow) % len(cues)]))
        slow_calls.result()
        for name, share in (("median", 50), ("p99", 99)):
            ours, baseline = np.percentile(among_slow, share), np.percentile(idle, share)
            yield Figure(f"a quick call among 24 slow ones, {name}, against idle", ours, baseline)

        def rate(address):
            return sum(callers.map(calls_a_second, [address] * 2, [cues] * 2))

        one, two = rate(first.address), rate(f"{first.address},{second.address}")
        yield Figure("two replicas against one, 8 callers on the same machine", two, one, unit="calls/s")


def keep_busy(address, hub, cues):
    with Client(address, timeout=300) as client:
        kinds = [
            lambda: client.imagine(hub, solver="thagard"),
            lambda: client.imagine(hub, solver="coherence-net", threshold=1),
            lambda: client.imagine_many(cues),
        ]
        repeat(kinds * 8)


def calls_a_second(address, cues):
    with Client(address) as client:
        picks = np.random.default_rng(0).choice(cues, 10**5).tolist()
        return repeat([lambda: client.imagine(picks.pop())] * 4) / SECONDS


def repeat(calls):
    """Repeat each call on a thread of its own, for a while. Return how many were made."""
    until = time.monotonic() + SECONDS

    def loop(call):
        made = 0
        while time.monotonic() < until:
            call()
            made += 1
        return made

    with ThreadPoolExecutor(len(calls)) as threads:
        return sum(threads.map(loop, calls))
