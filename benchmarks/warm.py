"""A `reverie serve` process whose cache is full, and cues to ask it."""

import random
from contextlib import contextmanager

from reverie_graph.corpus import Corpus
from reverie_server import Engine
from tests.support.servers import eventually, serve


@contextmanager
def warm_server(bench):
    with serve(bench.neo4j, bench.scratch) as server, server.client() as client:
        eventually(lambda: client.status().cache_bytes == 8 * bench.graph.edges, 300)
        yield server


def engine_of(bench):
    return Engine.over(Corpus(bench.graph, bench.name), bench.name)


def random_cues(bench, count):
    return random.Random(0).choices(bench.graph.labels, k=count)
