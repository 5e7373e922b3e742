"""Loading a graph into Neo4j and retrieving neighbourhoods from it, beside plain uses of the driver.

Measure Tate before a larger corpus in the same process, and the larger one is also compared with it.
"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import islice

import neo4j
import numpy as np

from benchmarks.harness import Figure, seconds
from benchmarks.warm import random_cues
from reverie_graph.changes import Change
from reverie_graph.corpus import count_label_sets
from reverie_graph.store.graph_store import GraphStore
from reverie_server import Engine
from reverie_server.graphs.catalogue import Catalogue
from reverie_server.graphs.catalogue.warm_up import read_all
from rigs.private_neo4j import private_neo4j
from rigs.servers import neo4j_environment

NEO4J = True

LARGE_CORPUS_EDGES = 2_000_000  # beyond this, a record for each edge of every cue takes too long
LARGE_POOL = 500
BASELINE_BATCH = 20_000
WARM_UP_ROUNDS = 8  # Java goes on compiling a query's path for about 10,000 runs

EACH_EDGE = """
MATCH (cue:ReverieLabel {graph: $graph, name: $cue})
WITH [cue] + [(cue)-[:CO_OCCURS]->(label) | label] AS members
UNWIND members AS a
MATCH (a)-[edge:CO_OCCURS]->(b) WHERE b IN members
RETURN a.name, b.name, edge.p
"""

LOADER = """
import pathlib, resource, sys, time
from reverie_graph.corpus import ReadOptions, read_corpus
from reverie_graph.store.graph_store import GraphStore
from reverie_graph.store.settings import Neo4jSettings

started = time.perf_counter()
path, name, boxes = sys.argv[1:]
corpus = read_corpus([path], ReadOptions(boxes=boxes or None))
with GraphStore(Neo4jSettings.from_environment(), change_served_seconds=0) as store:
    store.publish(name, corpus.graph, source=corpus.source)
print(time.perf_counter() - started)
if sys.platform == "linux":  # where getrusage would give the parent's peak
    print(int(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6)
else:
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)
"""

_tate = {}
_LOADS = "MATCH (load:ReverieLoad {graph: 'measured'}) RETURN count(load)"


def measure(bench):
    yield from retrieval(bench)
    yield warming(bench)
    yield from small_cache(bench)
    yield from loading(bench)


def retrieval(bench):
    """The server has read the graph's names, as it does once for each load, and holds no rows."""
    rng = np.random.default_rng(0)
    graph = bench.graph
    pools = np.diff(graph.pair_images.indptr)
    large_corpus = graph.edges > LARGE_CORPUS_EDGES
    cues = rng.choice(len(pools), min(1000, len(pools)), replace=False)
    large = rng.permutation(np.flatnonzero(pools + 1 >= LARGE_POOL))[: 3 if large_corpus else 10]

    with (
        _driver(bench.neo4j) as driver,
        driver.session(database=bench.neo4j.database, fetch_size=-1) as session,
    ):

        def each_edge(cue):
            return sum(1 for _ in session.run(EACH_EDGE, graph=bench.name, cue=graph.labels[cue]))

        def baseline(cues):
            return sum(seconds(each_edge, cue) for cue in cues)

        # Both sides start with compiled queries and Neo4j's page cache filled.
        for cue in cues[pools[cues] < LARGE_POOL][:50]:
            members = np.append(graph.pair_images[[cue]].indices, cue)
            assert each_edge(cue) == graph.pair_images[members][:, members].nnz
        for some in [*large[:, None], *[cues] * WARM_UP_ROUNDS]:
            _retrieve(bench, some)

        path, sample = f"retrieve {len(cues):,} cues' neighbourhoods, from an empty cache", cues
        if large_corpus:
            sample = cues[np.argsort(pools[cues], kind="stable")][5::10]
            path += " (baseline scaled from every tenth cue, by pool size)"
        # In turns, so that a busy moment of the machine cannot fall on the quicker side alone.
        turns = [(_retrieve(bench, cues), baseline(part)) for part in np.array_split(sample, 5)]
        ours, theirs = zip(*turns, strict=True)
        yield Figure(path, np.mean(ours), sum(theirs) * len(cues) / len(sample))

        if len(large):
            ours = sum(_retrieve(bench, [cue]) for cue in large)
            path = (
                f"retrieve one neighbourhood of {LARGE_POOL}+ labels, empty cache (mean of {len(large)} cues)"
            )
            yield Figure(path, ours / len(large), baseline(large) / len(large))


def _retrieve(bench, cues):
    catalogue = Catalogue(GraphStore(bench.neo4j))
    try:
        graph = catalogue.graph(bench.name)
        return sum(
            seconds(lambda name: graph.neighbourhood(graph.find([name])), graph.labels[c]) for c in cues
        )
    finally:
        catalogue.close()


def warming(bench):
    rates = []
    for _ in range(3):
        catalogue = Catalogue(GraphStore(bench.neo4j))
        catalogue.graph(bench.name)
        rates.append(bench.graph.edges / seconds(read_all, catalogue.follower(bench.name), catalogue.closed))
        catalogue.close()
    return Figure("warming, against a million edges a second", 1 / np.median(rates), 1e-6, within=1)


def small_cache(bench):
    """A graph that is four times its cache."""
    cues = random_cues(bench, 40 if bench.graph.edges > LARGE_CORPUS_EDGES else 500)
    with Engine.from_neo4j(bench.neo4j, cache_bytes=2 * bench.graph.edges) as engine:
        times = [seconds(engine.imagine, cue, graph=bench.name) for cue in cues][len(cues) // 5 :]
    for name, share in ("median", 50), ("p99", 99):
        yield Figure(f"imagine with a quarter of the rows cached, {name}", np.percentile(times, share))


def loading(bench):
    """Both sides write to a Neo4j of their own, which is quicker to throw away than to empty.

    Ours runs from the file to the published graph, without the pause that then lets servers notice it. The
    baseline counts only the driver's calls: not reading, counting, or building their parameters.
    """
    with tempfile.TemporaryDirectory(dir=bench.scratch) as home, private_neo4j(home) as server:
        warm_up(server.settings)
        ours, megabytes = load_in_a_process(server.settings, bench.path, "measured")
        baseline = _write_by_name(server.settings, bench.graph, "Baseline")
        with GraphStore(server.settings) as store:
            store.record("measured", [Change("observed", ("a", "b"))])
            consolidation = seconds(store.consolidate, "measured")
            while store.query(_LOADS)[1] != [[1]]:  # the old load is deleted afterwards
                time.sleep(0.5)
    yield Figure("a consolidation, until Cypher sees it, against a load", consolidation, ours, within=1.3)
    yield Figure("load, from file to published", ours, baseline, times_faster=2)
    yield Figure("load, the loader's peak memory", megabytes, unit="MB")
    if bench.name.lower() == "tate":
        _tate.update(seconds=ours, megabytes=megabytes)
    elif _tate and bench.graph.edges > LARGE_CORPUS_EDGES:
        yield Figure("load, against Tate", ours, _tate["seconds"], within=12)
        yield Figure(
            "the loader's peak memory, against Tate", megabytes, _tate["megabytes"], within=12, unit="MB"
        )


def load_in_a_process(settings, path, name, boxes=""):
    """Return the seconds and peak megabytes of a process that imports only what a load needs."""
    environment = os.environ | neo4j_environment(settings) | {"NEO4J_DATABASE": settings.database}
    command = [sys.executable, "-c", LOADER, path, name, boxes]
    return list(map(float, subprocess.check_output(command, env=environment).split()))


def warm_up(settings):
    """Let Java compile both sides' paths, as it has in any Neo4j that has been at work."""
    rng = np.random.default_rng(0)
    graph = count_label_sets(map(str, labels) for labels in rng.zipf(1.3, (5000, 12)) % 2000).graph
    with GraphStore(settings, change_served_seconds=0) as store:
        for round in range(3):
            store.publish(f"warm {round}", graph, source="generated")
            _write_by_name(settings, graph, f"Warm{round}")


def _write_by_name(settings, graph, prefix):
    label, image = f"{prefix}Label", f"{prefix}Image"
    names, counts = graph.labels, graph.label_images.tolist()
    writes = {
        f"CREATE (:{label} {{name: row.name, images: row.images}})": (
            {"name": name, "images": count} for name, count in zip(names, counts, strict=True)
        ),
        f"""MATCH (a:{label} {{name: row.a}}) MATCH (b:{label} {{name: row.b}})
        CREATE (a)-[:CO_OCCURS {{p: row.p, images: row.images}}]->(b)""": (
            {"a": names[a], "b": names[b], "p": shared / counts[a], "images": shared}
            for a, b, shared in _entries(graph.pair_images)
        ),
        f"CREATE (:{image} {{id: row.id}})": ({"id": id} for id in graph.images.ids),
        f"MATCH (a:{image} {{id: row.a}}) MATCH (b:{label} {{name: row.b}}) CREATE (a)-[:HAS_LABEL]->(b)": (
            {"a": graph.images.ids[a], "b": names[b]} for a, b, _ in _entries(graph.images.has_label)
        ),
    }
    with _driver(settings) as driver, driver.session(database=settings.database) as session:
        session.run(f"CREATE CONSTRAINT FOR (n:{label}) REQUIRE n.name IS UNIQUE").consume()
        session.run(f"CREATE CONSTRAINT FOR (n:{image}) REQUIRE n.id IS UNIQUE").consume()

        def write(query, batch):
            session.run(f"UNWIND $rows AS row {query}", rows=batch).consume()

        taken = 0.0
        for query, rows in writes.items():
            while batch := list(islice(rows, BASELINE_BATCH)):
                taken += seconds(write, query, batch)
        return taken


def _entries(matrix):
    for row in range(matrix.shape[0]):
        part = slice(matrix.indptr[row], matrix.indptr[row + 1])
        for column, value in zip(matrix.indices[part].tolist(), matrix.data[part].tolist(), strict=True):
            yield row, column, value


def _driver(settings):
    login = settings.username, settings.password
    return neo4j.GraphDatabase.driver(settings.uri, auth=login, notifications_min_severity="OFF")
