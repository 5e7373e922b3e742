"""Naming what a layout shows, with how often the corpus agrees."""

from collections.abc import Mapping

import numpy as np

from reverie.layouts import Box, Relation
from reverie_graph.counting import grid
from reverie_graph.counting.grid import ABOVE, AROUND, BELOW, BESIDE, INSIDE, LARGER, SMALLER
from reverie_server.layout.models import Models


def name_relations(boxes: Mapping[str, Box], models: Models) -> list[Relation]:
    """Return, for each pair that has been boxed together, how its boxes lie and which is the larger."""
    if not models.pairs:
        return []
    corners = np.array([(*boxes[first], *boxes[second]) for first, second in models.pairs]).T
    cells = grid.relation_cell(corners[:4], corners[4:]).tolist()
    return [
        Relation(labels[turned], word, labels[not turned], pair.shares[0][bit], pair.images)
        for (labels, pair), cell in zip(models.pairs.items(), cells, strict=True)
        for bit, word, turned in _WORTH_NAMING[cell]
    ]


def _worth_naming(cell: int) -> list[tuple[int, str, bool]]:
    """Return a cell's most telling relations: each one's bit, its word, and whether it is turned round."""
    holding = {bit for bit in range(len(grid.RELATIONS)) if cell >> bit & 1}
    if LARGER in holding:
        holding.discard(INSIDE)  # of two boxes that are mostly in each other, the smaller is inside
    where = [bit for bit in (INSIDE, AROUND, BESIDE, ABOVE, BELOW) if bit in holding][:1]
    named = [(bit, bit in (AROUND, BELOW, SMALLER)) for bit in (*where, *(holding & {LARGER, SMALLER}))]
    return [(bit, grid.RELATIONS[grid.CONVERSES[bit] if turned else bit], turned) for bit, turned in named]


_WORTH_NAMING = [_worth_naming(cell) for cell in range(grid.RELATION_CELLS)]
