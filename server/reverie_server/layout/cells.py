"""Boxes, cells and weights, as the layout's compiled loops handle them."""

import numpy as np
from numpy.typing import NDArray

from reverie_graph.counting import grid
from reverie_graph.counting.grid import SIDE, VIEW_CELLS
from reverie_server.runtime.jit import inlined, kernel

Box = tuple[float, float, float, float]  # xmin, ymin, xmax, ymax, from 0 to 1
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Columns = Floats  # many boxes, one a column, so that a loop can work on several at once

LEAST_SIDE = 0.004
_NEIGHBOURS_SHARE = 0.22  # of a cell's count, that smoothing gives to each side


joint_cells = inlined(grid.joint_cells)
relation_cell = inlined(grid.relation_cell)


@inlined
def column(boxes: Columns, at: int) -> Box:
    return boxes[0, at], boxes[1, at], boxes[2, at], boxes[3, at]


@inlined
def put(boxes: Columns, at: int, box: Box) -> None:
    boxes[0, at], boxes[1, at], boxes[2, at], boxes[3, at] = box


@inlined
def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


@inlined
def overlap(a: Box, b: Box) -> float:
    """Return the intersection over the union."""
    shared = max(min(a[2], b[2]) - max(a[0], b[0]), 0.0) * max(min(a[3], b[3]) - max(a[1], b[1]), 0.0)
    return shared / (area(a) + area(b) - shared)


@inlined
def framed(x: float, y: float, width: float, height: float) -> Box:
    """Return the box of this centre and size, moved as little as it takes to lie in the picture."""
    width, height = min(max(width, LEAST_SIDE), 1.0), min(max(height, LEAST_SIDE), 1.0)
    left, top = min(max(x - width / 2, 0.0), 1 - width), min(max(y - height / 2, 0.0), 1 - height)
    return left, top, min(left + width, 1.0), min(top + height, 1.0)


def mirrored(boxes: Columns) -> Columns:
    return np.array([1 - boxes[2], boxes[1], 1 - boxes[0], boxes[3]])


@kernel
def smoothed(view: Floats) -> Floats:
    """Return a view's counts, blurred along each of its three axes. Their sum stays the same."""
    for _ in range(3):
        # Blur the first axis, and make it the last.
        rest = VIEW_CELLS // SIDE
        rows, turned = view.reshape((SIDE, rest)), np.empty((rest, SIDE))
        for row in range(SIDE):
            before, here, after = rows[max(row - 1, 0)], rows[row], rows[min(row + 1, SIDE - 1)]
            for at in range(rest):
                turned[at, row] = here[at] + _NEIGHBOURS_SHARE * (before[at] + after[at] - 2 * here[at])
        view = turned.reshape(VIEW_CELLS)
    return view


@kernel
def evenly(weights: Floats, count: int, start: float) -> NDArray[np.int64]:
    """Pick positions in proportion to their weights, in order: one at each equal step through the sum.

    `start`, from 0 to 1, is how far through its step each pick lies.
    """
    picks = np.zeros(count + 1, np.int64)
    scale, reached = count / weights.sum(), 1 - start
    for weight in weights[:-1]:
        reached += weight * scale
        picks[min(int(reached), count)] += 1  # from this pick on, the position has been passed
    return picks[:count].cumsum()
