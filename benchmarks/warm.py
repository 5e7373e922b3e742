"""A `reverie serve` process whose cache is full, and cues to ask it."""

import random
from contextlib import contextmanager

import psutil

from reverie_graph.corpus import Corpus
from reverie_server import Engine
from rigs.servers import eventually, serve


@contextmanager
def warm_server(bench, *flags):
    with serve(bench.neo4j, bench.scratch, *flags) as server, server.client() as client:
        eventually(lambda: client.status().cache_bytes == 8 * bench.graph.edges, 300)
        settle(server)
        yield server


def settle(server):
    """Wait until it has also checked the graph and prepared its words."""
    process = psutil.Process(server.process.pid)
    quiet = 0
    while quiet < 3:
        quiet = quiet + 1 if process.cpu_percent(0.5) < 4 else 0


def engine_of(bench):
    return Engine.over(Corpus(bench.graph, bench.name), bench.name)


def random_cues(bench, count):
    return random.Random(0).choices(bench.graph.labels, k=count)
