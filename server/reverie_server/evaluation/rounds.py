"""Which images build a graph, which can confirm its scenes, and which labels are its cues."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reverie.errors import FailedPrecondition
from reverie_graph.graph import Images, LabelGraph
from reverie_server.evaluation.experiment import SPLIT_KINDS, Experiment
from reverie_server.pairs.rows import Indices

PAPERS_SCORE = "coherent"
MIN_OTHER_IMAGES = 5  # a held-out cue is on at least this many images of the other half
MIN_VARIETY_IMAGES = 20  # and one whose variety is measured is on this many of each half
BLOCKS = 100

ImageRows = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Halves:
    """One split, as rows of the corpus's images."""

    first: ImageRows  # builds the graph
    other: ImageRows  # confirms scenes
    cues: Indices  # all of them, whichever are sampled; ascending


@dataclass(frozen=True, eq=False)
class Round:
    """Cues to put to every setting. The papers' score has one round, and a held-out score one a split."""

    score: str  # PAPERS_SCORE, "held-out-random" or "held-out-blocks"
    split: int | None
    halves: Halves | None
    cues: Indices  # ascending, in the whole graph's indices
    seeds: range
    varied: Indices  # the cues whose variety is measured; ascending


def images_of(graph: LabelGraph) -> Images:
    if graph.images is None:
        raise FailedPrecondition(
            "This graph was made from probabilities and has no images, so no scene can be checked. "
            "Evaluate a corpus that lists each image's labels."
        )
    return graph.images


def keeping_images(graph: LabelGraph, min_labels: int) -> LabelGraph:
    """Return the graph of the images that have enough labels. The papers ask for five."""
    sizes = np.diff(images_of(graph).has_label.indptr)
    kept = np.flatnonzero(sizes >= min_labels)
    if not len(kept):
        raise FailedPrecondition(
            f"None of the {len(sizes):,} images has {min_labels} labels or more, so all would be left out. "
            f"The most is {sizes.max(initial=0)}: give a lower --min-labels."
        )
    return graph if len(kept) == len(sizes) else graph_from(graph, kept)[0]


def plan_rounds(graph: LabelGraph, experiment: Experiment) -> list[Round]:
    """Return the rounds that have any cues."""
    images, seed = images_of(graph), experiment.seed
    # One order for all rounds, so that a sample's splits share their cues as far as they can.
    shuffled = np.random.default_rng([seed, 0]).permutation(len(graph.labels)).astype(np.int32)
    cues = np.sort(shuffled[: experiment.sample])
    seeds = range(seed, seed + experiment.runs)
    rounds = [Round(PAPERS_SCORE, None, None, cues, seeds, varied=cues[:0])]
    distinct = _distinct_in_id_order(images) if experiment.held_out else np.empty(0, np.intp)
    for kind in dict.fromkeys(experiment.held_out):
        for split in range(1, experiment.splits + 1):
            rng = np.random.default_rng([seed, 1 + SPLIT_KINDS.index(kind), split])
            rows = _halve(distinct, len(distinct) if kind == "random" else BLOCKS, rng)
            first, other = (_label_images(images, half) for half in rows)
            eligible = (first > 0) & (other >= MIN_OTHER_IMAGES)
            cues = np.sort(shuffled[eligible[shuffled]][: experiment.sample])
            common = cues[np.minimum(first, other)[cues] >= MIN_VARIETY_IMAGES]
            varied = np.sort(rng.permutation(common)[: experiment.variety])
            if len(cues):
                halves = Halves(*rows, np.flatnonzero(eligible).astype(np.int32))
                seeds = range(seed + split - 1, seed + split)
                rounds.append(Round(f"held-out-{kind}", split, halves, cues, seeds, varied))
    return rounds


def graph_from(graph: LabelGraph, rows: ImageRows) -> tuple[LabelGraph, Indices]:
    """Return the graph of some images alone, and its labels' indices in the whole graph."""
    images = images_of(graph)
    kept = np.flatnonzero(_label_images(images, rows)).astype(np.int32)
    part = Images([images.ids[row] for row in rows], images.has_label[rows][:, kept].sorted_indices())
    return LabelGraph.count([graph.labels[label] for label in kept.tolist()], part), kept


def _label_images(images: Images, rows: ImageRows) -> NDArray[np.int32]:
    return np.bincount(images.has_label[rows].indices, minlength=images.has_label.shape[1]).astype(np.int32)


def _distinct_in_id_order(images: Images) -> ImageRows:
    """Return the first image with each set of labels. Numbers in ids count as numbers: 9 is next to 10."""
    keys = [re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), id) for id in images.ids]
    starts, labels = images.has_label.indptr, images.has_label.indices
    first: dict[bytes, int] = {}
    for row in sorted(range(len(keys)), key=keys.__getitem__):
        first.setdefault(labels[starts[row] : starts[row + 1]].tobytes(), row)
    return np.array(list(first.values()), np.intp)


def _halve(rows: ImageRows, blocks: int, rng: np.random.Generator) -> tuple[ImageRows, ImageRows]:
    """Cut the rows into even runs, and deal half of the runs to each side."""
    blocks = min(blocks, len(rows))
    in_first = (rng.permutation(blocks) < blocks // 2)[np.arange(len(rows)) * blocks // len(rows)]
    return np.sort(rows[in_first]), np.sort(rows[~in_first])
