"""From files, or any label sets, to a counted graph."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from scipy import sparse

from reverie_graph.graph import Images, LabelGraph
from reverie_graph.labels import normalise
from reverie_graph.options import ReadOptions

__all__ = ["Corpus", "ReadOptions", "count_label_sets", "read_corpus"]

DEMO = Path(__file__).with_name("demo.tsv")


@dataclass(frozen=True)
class Corpus:
    """A counted graph, and where it came from."""

    graph: LabelGraph
    source: str


def read_corpus(paths: Sequence[str | PathLike[str]], options: ReadOptions | None = None) -> Corpus:
    """Read the paths as one corpus."""
    files = [DEMO if path == "demo" else Path(path) for path in paths]
    lines = (line for file in files for line in file.read_text("utf-8").splitlines())
    rows = (line.split("\t") for line in lines)
    return Corpus(_count(((row[0], row[1:]) for row in rows), options), Path(paths[0]).name)


def count_label_sets(label_sets: Iterable[Iterable[str]], options: ReadOptions | None = None) -> Corpus:
    """Count any iterable of label sets, one for each image."""
    return Corpus(_count(((str(n), labels) for n, labels in enumerate(label_sets, 1)), options), "Python")


def _count(images: Iterable[tuple[str, Iterable[str]]], options: ReadOptions | None) -> LabelGraph:
    least = (options or ReadOptions()).min_labels
    named = ((image, {normalise(label) for label in labels} - {""}) for image, labels in images)
    kept = dict(sorted((image, sorted(labels)) for image, labels in named if len(labels) >= least))
    labels = sorted({label for held in kept.values() for label in held})
    index = {label: place for place, label in enumerate(labels)}
    indices = np.array([index[label] for held in kept.values() for label in held], np.int32)
    starts = np.cumsum([0, *map(len, kept.values())], dtype=np.int32)
    has_label = sparse.csr_array((np.ones_like(indices), indices, starts), (len(kept), len(labels)))
    return LabelGraph.count(labels, Images(list(kept), has_label))
