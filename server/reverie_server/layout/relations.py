"""Naming what a layout shows, with how often the corpus agrees."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reverie_graph.counting import grid
from reverie_graph.counting.grid import ABOVE, AROUND, BELOW, BESIDE, INSIDE, LARGER, SMALLER
from reverie_server.layout.cells import Columns
from reverie_server.layout.models import PairModel


class Relation(NamedTuple):
    """Something that a layout shows, such as "sky above road"."""

    label: str
    relation: str  # above, inside, beside or larger
    other: str
    share: float  # of the images, in which it is so too
    images: int  # with both labels boxed


def name_relations(
    names: Sequence[str], boxes: Columns, pairs: Mapping[tuple[int, int], PairModel]
) -> list[Relation]:
    """Return, for each pair that has been boxed together, how its boxes lie and which is the larger."""
    firsts, seconds = np.array(list(pairs), np.int64).reshape(-1, 2).T
    cells = grid.relation_cell(boxes[:, firsts], boxes[:, seconds]).tolist()
    return [
        Relation(
            names[places[turned]],
            word,
            names[places[not turned]],
            pair.agreeing[bit] / pair.images,
            pair.images,
        )
        for (places, pair), cell in zip(pairs.items(), cells, strict=True)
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
