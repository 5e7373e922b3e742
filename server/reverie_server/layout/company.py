"""The models of one scene's labels, and how well a box goes with the others'."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from reverie_graph.counting.grid import JOINT_VIEWS, RELATIONS, VIEW_CELLS
from reverie_server.layout.cells import Columns, Flags, Floats, column, joint_cells
from reverie_server.layout.models import LIFT_UNITS, PAIR_EXAMPLES, LabelModel, PairModel
from reverie_server.runtime.jit import kernel

_ECHO = 0.35  # pairs partly repeat one another, so each counts less by this power of their number


class Company(NamedTuple):
    """Labels are known by their places, in name order."""

    examples: NDArray[np.uint16]  # by place, as in LabelModel
    cells: NDArray[np.uint16]
    pair_at: NDArray[np.int64]  # by two places: a row of the arrays below, or -1 if never boxed together
    images: NDArray[np.int64]  # by row, as in PairModel
    agreeing: NDArray[np.int64]
    pair_cells: NDArray[np.uint16]
    lifts: NDArray[np.int8]

    @classmethod
    def of(cls, labels: Sequence[LabelModel], pairs: Mapping[tuple[int, int], PairModel]) -> Self:
        pair_at = np.full((len(labels), len(labels)), -1)
        for row, (first, second) in enumerate(pairs):
            pair_at[first, second] = pair_at[second, first] = row
        rows = pairs.values()
        return cls(
            np.array([label.examples for label in labels]),
            np.array([label.cells for label in labels]),
            pair_at,
            np.array([pair.images for pair in rows], np.int64),
            np.array([pair.agreeing for pair in rows], np.int64).reshape(-1, len(RELATIONS)),
            np.array([pair.cells for pair in rows], np.uint16).reshape(-1, 2, PAIR_EXAMPLES),
            np.array([pair.lifts for pair in rows], np.int8).reshape(-1, JOINT_VIEWS, VIEW_CELLS),
        )


@kernel
def weigh(
    company: Company, place: int, candidates: Columns, boxes: Columns, placed: Flags, strength: float
) -> Floats:
    """Return how well each candidate goes with the boxes placed so far: a power of its lifts' product."""
    count = candidates.shape[1]
    cells, sums, pairs = np.empty((JOINT_VIEWS, count), np.uint32), np.zeros(count, np.int32), 0
    for other, row in enumerate(company.pair_at[place]):
        if row < 0 or not placed[other]:
            continue
        pairs += 1
        box, lifts = column(boxes, other), company.lifts[row]
        if place < other:
            for at in range(count):
                cells[0, at], cells[1, at], cells[2, at] = joint_cells(column(candidates, at), box)
        else:
            for at in range(count):
                cells[0, at], cells[1, at], cells[2, at] = joint_cells(box, column(candidates, at))
        for at in range(count):
            sums[at] += lifts[0, cells[0, at]] + lifts[1, cells[1, at]] + lifts[2, cells[2, at]]
    weights: Floats = np.exp((sums - sums.max()) * (strength / LIFT_UNITS / max(pairs, 1) ** _ECHO))
    return weights
