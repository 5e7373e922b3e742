"""Graphs for tests: the real corpora where they are present, and small made-up ones."""

from functools import cache
from pathlib import Path

import numpy as np

from reverie_graph.corpus import ReadOptions, count_label_sets, read_corpus
from reverie_graph.graph import Images, LabelGraph
from reverie_graph.memory import MemorySource
from reverie_server.graphs.catalogue import Catalogue
from tests.support.demo import SMALL_DEMO
from tests.support.tools import absent

SHARED_DATA = Path(__file__).parents[3] / "shared" / "data"


def shared_file(name):
    """Return a real corpus or sample. Users do not have them, so tests skip unless told not to."""
    path = SHARED_DATA / name
    if not path.exists():
        absent(f"../shared/data/{name} is absent", "REVERIE_REQUIRE_SHARED")
    return path


@cache
def real_graph(name):
    """Return the LabelGraph of "ade20k" or "tate", by the papers' rule of five labels an image."""
    return read_corpus([shared_file(f"{name}.tsv")], ReadOptions(min_labels=5)).graph


def graph_of(label_sets):
    return count_label_sets(label_sets).graph


def in_memory(label_graph, warm=True):
    """Return the server's view of a LabelGraph."""
    source = MemorySource({"graph": label_graph})
    return (Catalogue.holding(source) if warm else Catalogue(source)).graph()


def with_shuffled_indices(label_graph, seed=0):
    """Return the same counts with labels out of name order, as a graph has them once it has learnt."""
    order = np.random.default_rng(seed).permutation(len(label_graph.labels))
    has_label = label_graph.images.has_label[:, order]
    has_label.sort_indices()
    return LabelGraph.count(
        [label_graph.labels[at] for at in order], Images(label_graph.images.ids, has_label)
    )


@cache
def demo_graph():
    return read_corpus([SMALL_DEMO]).graph


@cache
def packaged_demo():
    """Return the real demo's Corpus, for the tests of the demo itself and of the manual."""
    return read_corpus(["demo"])
