"""What a corpus's boxes say of a label and of a pair. Each model depends on its own histogram alone."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reverie.layouts import Box
from reverie_graph.counting import grid
from reverie_graph.counting.geometry import HOLDS
from reverie_graph.counting.grid import BOX_START, JOINT_START, OFFSET_START, SIDE, VIEW_CELLS
from reverie_graph.counting.histograms import Histogram

Floats = NDArray[np.float64]

ENOUGH_IMAGES = 20  # with so many, the corpus comes before the vocabulary
PILED = 0.27  # what lies inside another in a smaller share of their images should not do so in a layout
EXAMPLES = 4096

_LEAST_SIDE = 0.004
_OBJECT_BYTES = 600  # what Python adds to a model's arrays
# The same noise serves every model, so that equal histograms give equal models.
_SHUFFLE = np.random.default_rng(0).permutation(EXAMPLES)
_JITTER = np.random.default_rng(1).random((4, EXAMPLES))
_OFFSETS = grid.offset_in_cell(np.arange(BOX_START - OFFSET_START))
_DISTANCES = np.hypot(*_OFFSETS)
_DIRECTIONS = _OFFSETS / np.maximum(_DISTANCES, _LEAST_SIDE)


@dataclass(frozen=True, eq=False, slots=True)
class LabelModel:
    """Boxes like those that the label has had."""

    images: int
    examples: NDArray[np.float16]  # one a column, in no order
    typical: Box  # of the median centre and sides
    shape: float  # the median of width over height
    aloft: bool  # nine in ten of its boxes end in the picture's upper half
    counts: Floats | None  # its images with one box, two and so on. An older graph may not have them yet

    @property
    def nbytes(self) -> int:
        return self.examples.nbytes + _OBJECT_BYTES


class Shares(NamedTuple):
    """The shares of a pair's images in which one label lies so to the other. The first are grid.RELATIONS."""

    above: float
    below: float
    inside: float
    around: float
    larger: float
    smaller: float
    beside: float
    apart: float


@dataclass(frozen=True, eq=False, slots=True)
class PairModel:
    """How two labels lie together. The first is the one whose name sorts first."""

    images: int
    shares: tuple[Shares, Shares]  # the first to the second, and the second to the first
    offset: tuple[float, float]  # from the first's centre to the second's, at the mean angle and distance
    counts: Floats  # as a label's, for each of the two
    histogram: Histogram
    nbytes = 2 * _OBJECT_BYTES


class Models(NamedTuple):
    """The models of a scene's labels and pairs, less those that have no boxes."""

    labels: Mapping[str, LabelModel]
    pairs: Mapping[tuple[str, str], PairModel]  # the earlier name first

    def pair(self, label: str, other: str) -> PairModel | None:
        return self.pairs.get((label, other) if label < other else (other, label))

    def shares(self, label: str, other: str) -> Shares | None:
        """Return how the label lies to the other, if enough images show it."""
        pair = self.pair(label, other)
        return pair.shares[label > other] if pair and pair.images >= ENOUGH_IMAGES else None


def label_model(histogram: Histogram) -> LabelModel:
    """Return the model of a label that has at least one box."""
    coarse, end = histogram.cells.searchsorted([grid.DETAIL_START, grid.LABEL_COUNT_START])
    picks = evenly(histogram.counts[:coarse], EXAMPLES)[_SHUFFLE]
    steps = np.array(np.unravel_index(histogram.cells[picks], (grid.LABEL_SIDE,) * 4), np.uint8)
    details = np.zeros((4, grid.DETAIL_CELLS))
    details.flat[histogram.cells[coarse:end] - grid.DETAIL_START] = histogram.counts[coarse:end]
    measures = _JITTER.copy()
    for measure, its_steps, detail in zip(measures, steps, details, strict=True):
        # The coarse view puts the examples in order, and the fine view gives the value at each rank.
        measure[its_steps.argsort(kind="stable")] += evenly(detail, EXAMPLES)
    boxes = grid.boxes_of(measures / grid.DETAIL)
    boxes[:2] = np.clip(boxes[:2], 0, 1 - _LEAST_SIDE)
    boxes[2:] = np.clip(boxes[2:], boxes[:2] + _LEAST_SIDE, 1)
    sides = boxes[2:] - boxes[:2]
    x, y, width, height, shape = np.median([*(boxes[:2] + sides / 2), *sides, sides[0] / sides[1]], axis=1)
    images = int(histogram.counts[:coarse].sum())
    counts = np.zeros(grid.MOST_COUNTED)
    counts[histogram.cells[end:] - grid.LABEL_COUNT_START] = histogram.counts[end:]
    return LabelModel(
        images,
        boxes.astype(np.float16),
        framed(float(x), float(y), float(width), float(height)),
        float(shape),
        bool(np.mean(boxes[3] < 0.5) > 0.9),
        counts if counts.min() >= 0 and counts.sum() == images else None,
    )


def pair_model(histogram: Histogram) -> PairModel:
    """Return the model of a pair that has been boxed together at least once."""
    counts = dense(histogram)
    images = int(counts[:OFFSET_START].sum())
    shares = (counts[:OFFSET_START] @ HOLDS / images).tolist()
    sizes_and_overlap = counts[JOINT_START + VIEW_CELLS : JOINT_START + 2 * VIEW_CELLS]
    apart = float(sizes_and_overlap[::SIDE].sum()) / images
    offsets = counts[OFFSET_START:BOX_START]
    across, down = _DIRECTIONS @ offsets
    angle, distance = math.atan2(down, across), float(_DISTANCES @ offsets) / images
    return PairModel(
        images,
        (Shares._make([*shares, apart]), Shares._make([*(shares[bit] for bit in grid.CONVERSES), apart])),
        (distance * math.cos(angle), distance * math.sin(angle)),
        counts[grid.PAIR_COUNT_START :].reshape(2, -1).clip(0),
        histogram,
    )


def dense(histogram: Histogram) -> Floats:
    """Return the count in each cell of a pair's grid."""
    return np.bincount(histogram.cells, histogram.counts, grid.PAIR_CELLS).astype(np.float64)


def evenly(weights: NDArray[np.number], count: int) -> NDArray[np.intp]:
    """Pick positions in proportion to their weights, in order: one at each equal step through the sum."""
    sums = weights.cumsum()
    return np.asarray(sums.searchsorted((np.arange(count) + 0.5) * (sums[-1] / count)))


def framed(x: float, y: float, width: float, height: float) -> Box:
    """Return the box of this centre and size, moved as little as it takes to lie in the picture."""
    width, height = min(max(width, _LEAST_SIDE), 1.0), min(max(height, _LEAST_SIDE), 1.0)
    left, top = min(max(x - width / 2, 0.0), 1 - width), min(max(y - height / 2, 0.0), 1 - height)
    return Box(left, top, min(left + width, 1.0), min(top + height, 1.0))
