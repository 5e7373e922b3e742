"""The fixed grids on which boxes are counted. Stored histograms depend on them: they are part of the format.

A box is `(xmin, ymin, xmax, ymax)`. Finding a cell takes no logarithm or angle, whose last digit varies, so a
box falls in the same cell on any machine. The functions that take `Corners` work alike on numbers and on
arrays, and call no helper but their own, so that the layout can compile them.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Corners = Any  # four numbers, or four arrays of numbers
Cells = Any  # a whole number, or an array of them; not always of an integer type

# Each grid ends in views of how many boxes a label has on an image. Their cell n - 1 is for n boxes.
MOST_COUNTED = 30  # the last cell is for this many or more

# A label's box has four measures: its width, its height, and where it lies in the room left across and down.
# The label's grid is a coarse view of all four together, and then a fine view of each by itself.
LABEL_SIDE = 15
DETAIL = 16  # fine steps to a coarse one
DETAIL_START = LABEL_SIDE**4
DETAIL_CELLS = LABEL_SIDE * DETAIL
LABEL_COUNT_START = DETAIL_START + 4 * DETAIL_CELLS
LABEL_CELLS = LABEL_COUNT_START + MOST_COUNTED
TOUCHING = 0.016  # a box this near an edge runs off the picture, as the sky does

# A pair's grid is several views of its two boxes, end to end. Each image counts once in each view.
RELATIONS = ("above", "below", "inside", "around", "larger", "smaller", "beside")  # the bits of a cell
ABOVE, BELOW, INSIDE, AROUND, LARGER, SMALLER, BESIDE = range(len(RELATIONS))
CONVERSES = (BELOW, ABOVE, AROUND, INSIDE, SMALLER, LARGER, BESIDE)
RELATION_CELLS = 1 << len(RELATIONS)
OFFSET_SIDE = 21
SIDE = 11  # of the other views, which have three axes. Odd, so that "level" and "equal" are mid-cell.
VIEW_CELLS = SIDE**3
JOINT_VIEWS = 3
OFFSET_START = RELATION_CELLS
BOX_START = OFFSET_START + OFFSET_SIDE**2  # the first box's view, then the second's
JOINT_START = BOX_START + 2 * VIEW_CELLS
PAIR_COUNT_START = JOINT_START + JOINT_VIEWS * VIEW_CELLS  # the first label's view, then the second's
PAIR_CELLS = PAIR_COUNT_START + 2 * MOST_COUNTED


def label_cells(box: NDArray[np.float64], count_cells: Cells) -> Cells:
    """Return the cells of boxes, in fractions, in each of a label's six views."""
    steps = np.minimum(np.floor(measures_of(box) * DETAIL), DETAIL_CELLS - 1)
    together = LABEL_SIDE ** np.arange(3, -1, -1) @ (steps // DETAIL)
    details = steps + np.arange(DETAIL_START, LABEL_COUNT_START, DETAIL_CELLS)[:, None]
    return np.vstack([together, details, LABEL_COUNT_START + count_cells])


def measures_of(box: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the four measures of boxes, from 0 to LABEL_SIDE.

    Many boxes touch an edge or span the picture, so the end steps are kept for those. Roots give small sizes
    and small gaps finer steps.
    """
    before, after = box[:2], 1 - box[2:]
    room, last = before + after, LABEL_SIDE - 1
    spanning = np.maximum(before, after) < TOUCHING
    sizes = np.where(spanning, last + np.sqrt(room / (2 * TOUCHING)), last * np.sqrt(box[2:] - box[:2]))
    gaps = np.where(spanning, 1, np.sqrt(np.minimum(before, after) / TOUCHING))
    between = 1 + (last - 1) * before / np.maximum(room, 1e-9)
    return np.concatenate(
        [sizes, np.where(gaps >= 1, between, np.where(before < after, gaps, LABEL_SIDE - gaps))]
    )


def boxes_of(measures: NDArray[np.float64]) -> NDArray[np.float64]:
    """Undo `measures_of`."""
    sizes, spots, last = measures[:2], measures[2:], LABEL_SIDE - 1
    spanning = sizes >= last
    room = np.where(spanning, 2 * TOUCHING * (sizes - last) ** 2, 1 - (sizes / last) ** 2)
    gaps = np.minimum(TOUCHING * np.minimum(spots, LABEL_SIDE - spots) ** 2, room)
    between = room * np.clip((spots - 1) / (last - 1), 0, 1)
    touching = ((spots < 1) | (spots >= last)) & ~spanning
    before = np.where(touching, np.where(spots < 1, gaps, room - gaps), between)
    return np.concatenate([before, before + (1 - room)])


def relation_cell(a: Corners, b: Corners) -> Cells:
    """Return the relations of a to b, as bits. Any unit will do, and whole units make ties exact."""
    area_a, area_b = (a[2] - a[0]) * (a[3] - a[1]), (b[2] - b[0]) * (b[3] - b[1])
    across = np.maximum(np.minimum(a[2], b[2]) - np.maximum(a[0], b[0]), 0)
    down = np.maximum(np.minimum(a[3], b[3]) - np.maximum(a[1], b[1]), 0)
    lower = (a[1] + a[3]) - (b[1] + b[3])
    twice_shared = 2 * across * down
    level = 2 * down > np.minimum(a[3] - a[1], b[3] - b[1])
    apart = 2 * across <= np.minimum(a[2] - a[0], b[2] - b[0])
    return (
        (lower < 0) * (1 << ABOVE)
        + (lower > 0) * (1 << BELOW)
        + (twice_shared > area_a) * (1 << INSIDE)
        + (twice_shared > area_b) * (1 << AROUND)
        + (area_a > area_b) * (1 << LARGER)
        + (area_a < area_b) * (1 << SMALLER)
        + (level & apart) * (1 << BESIDE)
    )


def offset_cell(a: NDArray[np.float64], b: NDArray[np.float64]) -> Cells:
    """Return the cells of the steps from a's centre to b's, in fractions."""
    step = ((b[:2] + b[2:]) - (a[:2] + a[2:])) / 2
    across, down = np.floor((np.copysign(np.sqrt(np.abs(step)), step) + 1) * (OFFSET_SIDE / 2))
    return across * OFFSET_SIDE + down


def offset_in_cell(cells: NDArray[np.integer]) -> NDArray[np.float64]:
    """Undo `offset_cell`: return the steps across and down at the middle of each cell."""
    roots = (np.array(np.divmod(cells, OFFSET_SIDE)) + 0.5) * (2 / OFFSET_SIDE) - 1
    return np.asarray(roots * np.abs(roots))


def box_cell(box: Corners) -> Cells:
    """Return the cell of one box of a pair, in fractions: its width, its height and its centre's height."""

    def step(share: Any) -> Any:
        return np.minimum(np.floor(share * SIDE), SIDE - 1)

    width, height = np.sqrt(box[2] - box[0]), np.sqrt(box[3] - box[1])
    return (step(width) * SIDE + step(height)) * SIDE + step((box[1] + box[3]) / 2)


def joint_cells(a: Corners, b: Corners) -> tuple[Cells, Cells, Cells]:
    """Return the cells of two boxes, in fractions, in the three views that see both.

    One table of all these measures would be too fine for any corpus to fill, so each view has three. None
    tells left from right.
    """

    def step(share: Any) -> Any:
        return np.minimum(np.maximum(np.floor(share * SIDE), 0), SIDE - 1)

    def drop(distance: Any) -> Any:
        return step(0.5 + 0.55 * np.copysign(np.sqrt(np.abs(distance)), distance))

    width_a, height_a, width_b, height_b = a[2] - a[0], a[3] - a[1], b[2] - b[0], b[3] - b[1]
    area_a, area_b = width_a * height_a, width_b * height_b
    widths, heights = width_a + width_b, height_a + height_b
    aside, lower = np.abs((a[0] + a[2]) - (b[0] + b[2])), (a[1] + a[3]) - (b[1] + b[3])
    across = np.maximum(np.minimum(a[2], b[2]) - np.maximum(a[0], b[0]), 0)
    down = np.maximum(np.minimum(a[3], b[3]) - np.maximum(a[1], b[1]), 0)

    # Offsets are taken against the boxes' own sizes, so that a scene seen from afar keeps its cell.
    sideways = step(1.2 * aside / (aside + widths))
    downwards = step(0.5 + 0.6 * lower / (np.abs(lower) + 0.7 * heights))
    overlap = step(0.08 + 0.88 * across * down / np.minimum(area_a, area_b))
    size_a, size_b = step(np.sqrt(np.sqrt(area_a))), step(np.sqrt(np.sqrt(area_b)))
    return (
        (drop(a[1] - b[1]) * SIDE + drop(a[3] - b[3])) * SIDE + sideways,  # how the tops and bottoms line up
        (size_a * SIDE + size_b) * SIDE + overlap,
        (step(width_a / widths) * SIDE + step(height_a / heights)) * SIDE + downwards,
    )
