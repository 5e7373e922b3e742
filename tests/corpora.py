"""Graphs for tests: the real corpora where they are present, and small made-up ones."""

from functools import cache
from pathlib import Path

from reverie_graph.corpus import ReadOptions, count_label_sets, read_corpus
from reverie_graph.source import MemorySource
from reverie_server.catalogue import Catalogue
from tests.tools import absent

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


def shared_file(name):
    """Return a real corpus or sample. Users do not have them, so tests skip unless told not to."""
    path = SHARED_DATA / name
    if not path.exists():
        absent(f"../shared/data/{name} is absent", "REVERIE_REQUIRE_SHARED")
    return path


@cache
def real_graph(name):
    """Return the LabelGraph of "ade20k" or "tate"."""
    return read_corpus([shared_file(f"{name}.tsv")]).graph


def graph_of(label_sets):
    return count_label_sets(label_sets, ReadOptions(min_labels=1)).graph


def in_memory(label_graph, warm=True):
    """Return the server's view of a LabelGraph."""
    catalogue = Catalogue(MemorySource({"graph": label_graph}))
    if warm:
        catalogue.read_all(catalogue.graph())
    return catalogue.graph()


@cache
def demo_graph():
    return read_corpus(["demo"]).graph
