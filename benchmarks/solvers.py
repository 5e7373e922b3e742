"""The papers' solvers beside their literal versions in rigs/."""

import random

import numpy as np

from benchmarks.harness import Figure, seconds
from reverie_graph.memory import MemorySource
from reverie_server.graphs.catalogue import Catalogue
from reverie_server.solvers.registry import make_solver
from rigs import literal

SIZE = 5
UNTRACED = 2**30
LEAST_SECONDS = 10  # of rounds for each solver: one round of the quickest is too short to be steady


def measure(bench):
    graph = Catalogue.holding(MemorySource({"graph": bench.graph})).graph()
    dicts = literal.probability_dicts(bench.graph)
    at_half = {"threshold": 0.5}
    cases = (
        ("coherencer", at_half, literal.coherencer, at_half, 3000, None),
        ("thagard", {}, literal.thagard, {"inhibition": bench.graph.mean_p}, 400, 10),
        ("coherence-net", {}, literal.coherence_net, {}, 40, 20),
    )
    for name, parameters, slow, slow_parameters, count, target in cases:
        solver = make_solver(name, parameters)
        cues = spread_of_cues(bench.graph, count)
        # Each side's generators and its copy of the graph are made before its clock starts.
        imagine_each(graph, solver, cues, generators(cues))
        ours, baseline = [], []
        while sum(baseline) < LEAST_SECONDS:
            ours.append(seconds(imagine_each, graph, solver, cues, generators(cues)))
            rng = random.Random(0)
            baseline.append(sum(seconds(slow, dicts, [cue], SIZE, rng, **slow_parameters) for cue in cues))
        path = f"{name}{' at 0.5' if parameters else ''}, mean over {len(cues):,} labels"
        yield Figure(path, np.mean(ours) / len(cues), np.mean(baseline) / len(cues), times_faster=target)


def spread_of_cues(label_graph, count):
    """Return labels evenly spaced by pool size, which decides the time, among those that need a search."""
    pools = np.diff(label_graph.pair_images.indptr)
    by_pool = np.argsort(pools, kind="stable")[np.count_nonzero(pools < SIZE) :]
    parts = np.array_split(by_pool, min(count, len(by_pool)))
    return [label_graph.labels[label] for label in sorted(part[len(part) // 2] for part in parts)]


def generators(cues):
    return [np.random.default_rng(seed) for seed in range(len(cues))]


def imagine_each(graph, solver, cues, rngs):
    for cue, rng in zip(cues, rngs, strict=True):
        list(solver.search(graph.neighbourhood(graph.find([cue])), SIZE, rng, UNTRACED))
