"""Loading five million made-up images over 20,000 labels. It takes a quarter of an hour and 6 GB of disk."""

import numpy as np

from benchmarks.harness import Figure
from benchmarks.store import load_in_a_process
from reverie_graph.store.graph_store import GraphStore
from rigs.private_neo4j import private_neo4j

PER_CORPUS = False

IMAGES, LABELS, TOPICS, TOPIC_LABELS, DRAWS = 5_000_000, 20_000, 2000, 80, 8


def measure(bench):
    write_corpus(path := bench.scratch / "millions.tsv")
    with private_neo4j(bench.scratch / "millions") as server, GraphStore(server.settings) as store:
        taken, megabytes = load_in_a_process(server.settings, path, "millions")
        load = store.heads()["millions"].load
    yield Figure(f"load {load.images:,} images, {load.labels:,} labels and {load.edges:,} edges", taken)
    yield Figure("the loader's peak memory, against 4 GB", megabytes, 4000, within=1, unit="MB")


def write_corpus(path):
    """Each image draws most of its labels from one topic, and two from a long tail over all labels."""
    rng = np.random.default_rng(0)
    topics = rng.permutation(np.arange(TOPICS * TOPIC_LABELS) % LABELS).reshape(TOPICS, TOPIC_LABELS)
    names = np.array([f"label {label}" for label in range(LABELS)], object)
    with path.open("w") as file:
        for first in range(0, IMAGES, 100_000):
            ranks = (TOPIC_LABELS ** rng.random((100_000, DRAWS - 2))).astype(int) - 1
            own = topics[rng.integers(TOPICS, size=(100_000, 1)), ranks]
            rows = names[np.hstack((own, (rng.zipf(1.4, (100_000, 2)) - 1) % LABELS))].tolist()
            file.writelines(
                "\t".join((f"image-{number}", *row)) + "\n" for number, row in enumerate(rows, first)
            )
