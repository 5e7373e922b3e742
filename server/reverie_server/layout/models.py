"""What the layout knows of a label and of a pair. Each model depends on its own histogram alone."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reverie_graph.counting import grid
from reverie_graph.counting.geometry import HOLDS
from reverie_graph.counting.grid import BOX_START, JOINT_START, JOINT_VIEWS, OFFSET_START, SIDE, VIEW_CELLS
from reverie_graph.counting.histograms import Histogram
from reverie_server.layout.cells import (
    LEAST_SIDE,
    Columns,
    Floats,
    column,
    evenly,
    framed,
    joint_cells,
    mirrored,
    put,
    smoothed,
)
from reverie_server.runtime.jit import kernel

EXAMPLES = 4096
PAIR_EXAMPLES = 512
WHOLE = 65535  # a picture's side, in an example's units
LIFT_UNITS = 16  # in each unit of a lift's natural logarithm
FEW_IMAGES = 5.0  # a pair on this many is trusted as much as its labels' own statistics

_ONE_SIDED = 3.3  # standard errors, which chance exceeds for one label in a thousand
_NO_GAP = 0.0003  # less than a pixel of most pictures: an edge this near the picture's lies on it
_CHANCE_MEETINGS = EXAMPLES
_PRIOR_COUNT = 0.07  # added to each cell, so that a rare pair's lifts stay near 1
_OBJECT_BYTES = 600  # what Python adds to a model's arrays

# The same noise serves every model, so that equal histograms give equal models.
_rng = np.random.default_rng(0)
_SHUFFLE = _rng.permutation(EXAMPLES)
_MIRRORING = _rng.random(EXAMPLES) < 0.5
_UNIFORM = _rng.random((2, 5, EXAMPLES))
_NORMAL = _rng.standard_normal((6, EXAMPLES)).clip(-2.5, 2.5)

_OFFSETS = grid.offset_in_cell(np.arange(BOX_START - OFFSET_START))
_DISTANCES = np.hypot(*_OFFSETS)
_DIRECTIONS = _OFFSETS / np.maximum(_DISTANCES, LEAST_SIDE)


@dataclass(frozen=True, eq=False, slots=True)
class LabelModel:
    """Boxes like those that the label has had."""

    images: int
    examples: NDArray[np.uint16]  # one a column, in no order
    cells: NDArray[np.uint16]  # each example's `box_cell`
    mean: Floats

    @property
    def nbytes(self) -> int:
        return self.examples.nbytes + self.cells.nbytes + _OBJECT_BYTES


@dataclass(frozen=True, eq=False, slots=True)
class PairModel:
    """How two labels lie together. The first is the one whose name sorts first."""

    images: int
    agreeing: list[int]  # the images in which each of `grid.RELATIONS` holds
    cells: NDArray[np.uint16]  # for each label, examples of its `box_cell` in the other's company
    lifts: NDArray[np.int8]  # by joint view and cell: the log of how much likelier it is than by chance
    offset: tuple[float, float]  # from the first's centre to the second's, at the mean angle and distance

    @property
    def nbytes(self) -> int:
        return self.cells.nbytes + self.lifts.nbytes + _OBJECT_BYTES


def prepare_label(histogram: Histogram) -> LabelModel:
    """Return the model of a label that has at least one box."""
    coarse = histogram.cells.searchsorted(grid.DETAIL_START)
    images = int(histogram.counts[:coarse].sum())
    picks = evenly(histogram.counts[:coarse].astype(np.float64), EXAMPLES, 0.5)
    steps = np.array(np.unravel_index(histogram.cells[picks[_SHUFFLE]], (grid.LABEL_SIDE,) * 4), np.uint8)
    details = np.zeros((4, grid.DETAIL_CELLS))
    details.flat[histogram.cells[coarse:] - grid.DETAIL_START] = histogram.counts[coarse:]
    measures = _UNIFORM[0, :4].copy()
    for measure, its_steps, detail in zip(measures, steps, details, strict=True):
        # The coarse view puts the examples in order, and the fine view gives the value at each rank.
        measure[its_steps.argsort(kind="stable")] += evenly(detail, EXAMPLES, 0.5)
    boxes = grid.boxes_of(measures / grid.DETAIL)
    mean = boxes.mean(axis=1)
    boxes = np.where(np.minimum(boxes, 1 - boxes) < _NO_GAP, boxes.round(), boxes)

    # A mirror image is as good as its original, unless the label keeps to one side, as "left hand" may.
    if abs(np.sign(boxes[0] + boxes[2] - 1).mean()) * math.sqrt(min(images, EXAMPLES)) < _ONE_SIDED:
        boxes = np.where(_MIRRORING, mirrored(boxes), boxes)
    doubt = 1 / math.sqrt(images)  # the fewer the boxes, the more others each must stand for
    vary(boxes, _NORMAL, 0.03 + 0.25 * doubt, 0.1 * doubt)
    examples = np.rint(boxes * WHOLE).astype(np.uint16)
    return LabelModel(images, examples, grid.box_cell(boxes).astype(np.uint16), mean)


def prepare_pair(histogram: Histogram) -> PairModel:
    """Return the model of a pair that has been boxed together at least once."""
    counts = np.zeros(grid.PAIR_CELLS)
    counts[histogram.cells] = histogram.counts
    relations = counts[:OFFSET_START].astype(np.int64)
    images = int(relations.sum())
    views = counts[BOX_START:JOINT_START].reshape(2, VIEW_CELLS)
    cells = np.array([evenly(view, PAIR_EXAMPLES, 0.5) for view in views], np.uint16)

    # A few images would explain their own arrangement by chance, so their boxes are spread out.
    spread = 1.5 / math.sqrt(images)
    a = _boxes_in_cells(cells[0], _UNIFORM[0], _NORMAL[:3], spread)
    b = _boxes_in_cells(cells[1], _UNIFORM[1], _NORMAL[3:], spread)
    lifts = _lifts(counts[JOINT_START:].reshape(JOINT_VIEWS, VIEW_CELLS), images, a, b)

    offsets = counts[OFFSET_START:BOX_START]
    across, down = (_DIRECTIONS * offsets).sum(axis=1)
    angle, distance = math.atan2(down, across), float((_DISTANCES * offsets).sum()) / images
    offset = distance * math.cos(angle), distance * math.sin(angle)
    return PairModel(images, (relations @ HOLDS).tolist(), cells, lifts, offset)


@kernel
def vary(boxes: Columns, noise: Floats, stretch: float, wander: float) -> None:
    """Move each edge that is not on the picture's, by shares of its box's side and of the picture's."""
    for axis in range(2):
        for at in range(boxes.shape[1]):
            low, high = boxes[axis, at], boxes[axis + 2, at]
            give, shift = stretch * (high - low), wander * noise[axis + 4, at]
            # A box that would leave the picture bounces back whole.
            shift = -shift if low + shift < 0 or high + shift > 1 else shift
            if low > grid.TOUCHING:
                low = abs(low + give * noise[axis, at] + shift)
            if high < 1 - grid.TOUCHING:
                high = 1 - abs(1 - high - give * noise[axis + 2, at] - shift)
            boxes[axis, at] = min(max(low, 0.0), 1 - LEAST_SIDE)
            boxes[axis + 2, at] = min(max(high, boxes[axis, at] + LEAST_SIDE), 1.0)


@kernel
def _boxes_in_cells(cells: NDArray[np.uint16], uniform: Floats, normal: Floats, spread: float) -> Columns:
    """Return boxes from random ones of some `box_cell`s, anywhere from left to right."""
    boxes = np.empty((4, _CHANCE_MEETINGS))
    for at in range(_CHANCE_MEETINGS):
        cell = cells[int(uniform[0, at] * len(cells))]
        width = ((cell // SIDE**2 + uniform[1, at] + spread * normal[0, at]) / SIDE) ** 2
        height = ((cell // SIDE % SIDE + uniform[2, at] + spread * normal[1, at]) / SIDE) ** 2
        y = (cell % SIDE + uniform[3, at] + spread * normal[2, at]) / SIDE
        put(boxes, at, framed(width / 2 + uniform[4, at] * (1 - width), y, width, height))
    return boxes


@kernel
def _lifts(views: Floats, images: int, a: Columns, b: Columns) -> NDArray[np.int8]:
    """Compare how two labels met with how a and b meet: boxes like theirs, but each placed by itself."""
    met = np.empty((JOINT_VIEWS, _CHANCE_MEETINGS), np.uint32)
    for at in range(_CHANCE_MEETINGS):
        met[0, at], met[1, at], met[2, at] = joint_cells(column(a, at), column(b, at))
    lifts = np.empty((JOINT_VIEWS, VIEW_CELLS), np.int8)
    for view in range(JOINT_VIEWS):
        by_chance = np.zeros(VIEW_CELLS)
        for cell in met[view]:
            by_chance[cell] += images / _CHANCE_MEETINGS
        seen, by_chance = smoothed(views[view]), smoothed(by_chance)
        for cell in range(VIEW_CELLS):
            lift = math.log((seen[cell] + _PRIOR_COUNT) / (by_chance[cell] + _PRIOR_COUNT))
            lifts[view, cell] = min(max(np.rint(LIFT_UNITS * lift), -127), 127)
    return lifts
