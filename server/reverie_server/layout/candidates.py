"""The boxes that each label chooses among, before any other label has chosen."""

import math

import numpy as np
from numpy.typing import NDArray

from reverie_graph.counting.grid import TOUCHING, VIEW_CELLS
from reverie_server.layout.cells import (
    LEAST_SIDE,
    Box,
    Columns,
    Flags,
    Floats,
    area,
    column,
    evenly,
    framed,
    put,
    smoothed,
)
from reverie_server.layout.company import Company
from reverie_server.layout.models import EXAMPLES, FEW_IMAGES, PAIR_EXAMPLES, WHOLE
from reverie_server.runtime.jit import inlined, kernel

_LEAST_FOLLOWING = 0.15  # the share of candidates that follow a pinned box, however usual it is
_RARE = 0.0005  # half of the rest follow one that only this share of its label's boxes resemble
_NEAR = 0.18  # two boxes resemble each other if no edge differs by more
_MOST_ZOOM = 3.0
_GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples spread evenly from 0 to 1


@kernel
def find_candidates(company: Company, pins: Columns, pinned: Flags, count: int, start: float) -> Floats:
    """Return each label's candidates, as Columns in no order. Another `start`, from 0 to 1, picks others."""
    candidates = np.empty((len(pinned), 4, count))
    for place in range(len(pinned)):
        examples, boxes = company.examples[place], candidates[place]
        for at, pick in enumerate(evenly(_suiting_company(company, place), count, start)):
            for corner in range(4):
                boxes[corner, at] = examples[corner, pick] / WHOLE
    if pinned.any():
        _follow_pins(company, candidates, pins, pinned)
    return candidates


@kernel
def largest_first(candidates: Floats, pinned: Flags) -> NDArray[np.int64]:
    """Return the places to fill, in order: a scene's large things set the stage for its small ones."""
    areas = np.zeros(len(pinned))
    for place, boxes in enumerate(candidates):
        for at in range(boxes.shape[1]):
            areas[place] += area(column(boxes, at))
    order = np.argsort(-areas, kind="mergesort")
    return order[~pinned[order]]


@kernel
def _suiting_company(company: Company, place: int) -> Floats:
    """Weigh a label's examples by how like its boxes in this company they are. This picks its sense."""
    cells = company.cells[place]
    usual, accompanied, trust = np.zeros(VIEW_CELLS), np.zeros(VIEW_CELLS), 0.0
    for cell in cells:
        usual[cell] += 1 / EXAMPLES
    for other, row in enumerate(company.pair_at[place]):
        if row >= 0:
            its_trust = company.images[row] / (company.images[row] + FEW_IMAGES)
            trust += its_trust
            for cell in company.pair_cells[row, int(place > other)]:
                accompanied[cell] += its_trust / PAIR_EXAMPLES
    doubt = 0.3 + 0.1 * trust  # leaves every example some chance
    usual, accompanied, weights = smoothed(usual), smoothed(accompanied), np.empty(EXAMPLES)
    for at, cell in enumerate(cells):
        weights[at] = accompanied[cell] / usual[cell] + doubt
    return weights


@kernel
def _follow_pins(company: Company, candidates: Floats, pins: Columns, pinned: Flags) -> None:
    """Move some candidates as a pinned box has moved from one of its own usual places.

    A box may be pinned where its label has never been. The rarer its place, the more candidates follow it,
    so that a shirt can go where the person now is.
    """
    count, following = candidates.shape[2], np.zeros(len(pinned))
    for leader in np.flatnonzero(pinned):
        following[leader] = _share_following(candidates[leader], column(pins, int(leader)))
    for place in np.flatnonzero(~pinned):
        boxes, leaders = candidates[place], np.flatnonzero(pinned & (company.pair_at[place] >= 0))
        for at in range(count if len(leaders) else 0):
            leader = leaders[at % len(leaders)]
            if at * _GOLDEN % 1 < following[leader]:
                # Count from the other end, as labels with equal histograms have equal candidates.
                was = column(candidates[leader], count - 1 - at)
                put(boxes, at, _moved(column(boxes, at), was, column(pins, leader)))


@kernel
def _share_following(usual: Columns, pin: Box) -> float:
    count, like_pin, like_each_other = usual.shape[1], 0.0, 0.0
    for at in range(count):
        like_pin += _resemble(column(usual, at), pin) / count
        like_each_other += _resemble(column(usual, at), column(usual, count - 1 - at)) / count
    rare = _RARE + like_each_other**3  # for a label that hardly moves, a small step is already strange
    return _LEAST_FOLLOWING + (1 - _LEAST_FOLLOWING) * rare / (rare + like_pin)


@inlined
def _resemble(a: Box, b: Box) -> bool:
    return max(abs(a[0] - b[0]), abs(a[1] - b[1]), abs(a[2] - b[2]), abs(a[3] - b[3])) < _NEAR


@inlined
def _moved(box: Box, was: Box, now: Box) -> Box:
    """Return a box as it would look if the camera had moved so that `was` became `now`."""
    if _is_backdrop(box):  # the sky makes way for the sea, but not for a dog
        return _stretched(box, was, now) if _is_backdrop(was) else box
    zoom = min(max(math.sqrt(area(now) / area(was)), 1 / _MOST_ZOOM), _MOST_ZOOM)
    x = (now[0] + now[2] + zoom * (box[0] + box[2] - was[0] - was[2])) / 2
    y = (now[1] + now[3] + zoom * (box[1] + box[3] - was[1] - was[3])) / 2
    return framed(x, y, zoom * (box[2] - box[0]), zoom * (box[3] - box[1]))


@inlined
def _is_backdrop(box: Box) -> bool:
    return box[0] < TOUCHING and box[2] > 1 - TOUCHING


@inlined
def _stretched(box: Box, was: Box, now: Box) -> Box:
    """Move a backdrop's top and bottom as another's have moved, unless they run off the picture."""
    zoom = (now[3] - now[1]) / (was[3] - was[1])
    top = box[1] if box[1] < TOUCHING else min(max(now[1] + zoom * (box[1] - was[1]), 0.0), 1.0)
    bottom = box[3] if box[3] > 1 - TOUCHING else min(max(now[1] + zoom * (box[3] - was[1]), 0.0), 1.0)
    return (box[0], top, box[2], bottom) if bottom - top > LEAST_SIDE else box
