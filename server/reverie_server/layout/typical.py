"""The typical layout: each box overlaps its label's likely boxes most, and each pair lies as it usually does.

Nothing here is random.
"""

import numpy as np
from numpy.typing import NDArray

from reverie_graph.counting.grid import ABOVE, AROUND, BELOW, CONVERSES, INSIDE, LARGER, RELATIONS, SMALLER
from reverie_server.layout.candidates import find_candidates, largest_first
from reverie_server.layout.cells import (
    LEAST_SIDE,
    Box,
    Columns,
    Flags,
    Floats,
    column,
    evenly,
    overlap,
    put,
    relation_cell,
)
from reverie_server.layout.company import Company, weigh
from reverie_server.layout.models import EXAMPLES, FEW_IMAGES
from reverie_server.runtime.jit import kernel

_STRENGTH = 0.8
_CHOICES = 48  # of the likely boxes, tried as they are
_AGREEMENT = 0.3  # what a sure relation is worth, beside a perfect overlap's 1
_CONTAINMENT = 0.45
_OFTEN_INSIDE = 0.3  # under a half, as a layout that shows only near certainties shows almost nothing
_STACKING = 0.3  # the cost of lying exactly over another box, which would hide it
_CHANCE_MEETINGS = 64

_STEPS = (0.4, 0.3, 0.2, 0.2, 0.1, 0.05)  # of a box's side
# Ways to nudge a box, as a step for each corner: not at all, by one edge, across, down, or in size.
_GROWING = [*np.eye(4), (1, 0, 1, 0), (0, 1, 0, 1), (-0.5, -0.5, 0.5, 0.5)]
_NUDGES = np.vstack([np.zeros(4), _GROWING, np.negative(_GROWING)]).T.copy()


def typical_boxes(company: Company, pins: Columns, pinned: Flags) -> Columns:
    """Return every label's box."""
    # A lone missing box has nobody to settle with, so it spends the time on a closer look.
    rounds, count, likely = (1, EXAMPLES, 1024) if np.count_nonzero(~pinned) == 1 else (3, 384, _CHOICES)
    candidates = find_candidates(company, pins, pinned, rounds * count, 0.5)
    return _settle(company, candidates, pins, pinned, rounds, likely)


@kernel
def _settle(
    company: Company, candidates: Floats, pins: Columns, pinned: Flags, rounds: int, likely_count: int
) -> Columns:
    """Let each label in turn take the best box that it can find, given the others'."""
    boxes, placed, order = pins.copy(), pinned.copy(), largest_first(candidates, pinned)
    rewards, settled = _rewards(company, candidates, pinned), np.zeros_like(pinned)
    count = candidates.shape[2] // rounds
    for start in range(0, rounds * count, count):
        for place in order:
            offered = _picked(candidates[place], np.arange(start, start + count))
            weights = weigh(company, place, offered, boxes, placed, _STRENGTH)
            likely = _picked(offered, evenly(weights, likely_count, 0.5))
            choices = _picked(offered, evenly(weights, _CHOICES, 0.5))
            if placed[place]:
                settled[place] = False
                put(choices, 0, column(boxes, place))
            best = _best(choices, likely, boxes, settled, rewards[place])
            for step in _STEPS:
                best = _best(_nudged(best, step), likely, boxes, settled, rewards[place])
            put(boxes, place, best)
            placed[place] = settled[place] = True
    return boxes


@kernel
def _picked(boxes: Columns, picks: NDArray[np.int64]) -> Columns:
    picked = np.empty((4, len(picks)))
    for at, pick in enumerate(picks):
        put(picked, at, column(boxes, pick))
    return picked


@kernel
def _nudged(box: Box, step: float) -> Columns:
    nudged = np.empty_like(_NUDGES)
    for axis, (start, end) in enumerate(((box[0], box[2]), (box[1], box[3]))):
        reach = step * (end - start)
        for at in range(nudged.shape[1]):
            low = min(max(start + reach * _NUDGES[axis, at], 0.0), 1 - LEAST_SIDE)
            high = max(end + reach * _NUDGES[axis + 2, at], low + LEAST_SIDE)
            nudged[axis, at], nudged[axis + 2, at] = low, min(high, 1.0)
    return nudged


@kernel
def _best(choices: Columns, likely: Columns, boxes: Columns, settled: Flags, rewards: Floats) -> Box:
    """Return the choice with most merit: its mean overlap with the likely boxes, plus its rewards.

    Only the settled boxes give rewards. Of a pinned one the likely boxes, which know where it is, say more.
    """
    merits = np.zeros(choices.shape[1])
    for sample in range(likely.shape[1]):
        box = column(likely, sample)
        for at in range(len(merits)):
            merits[at] += overlap(column(choices, at), box)
    merits /= likely.shape[1]
    for other in range(len(settled)):
        if settled[other]:
            box, reward = column(boxes, other), rewards[other]
            for at in range(len(merits)):
                choice = column(choices, at)
                cell, earned = relation_cell(choice, box), -_STACKING * overlap(choice, box) ** 3
                for relation in range(len(RELATIONS)):
                    earned += reward[relation] if cell >> relation & 1 else 0.0
                merits[at] += earned
    return column(choices, int(merits.argmax()))


@kernel
def _rewards(company: Company, candidates: Floats, pinned: Flags) -> Floats:
    """Return, by two places and a relation, what it is worth for the layout to show it."""
    size = len(pinned)
    rewards = np.zeros((size, size, len(RELATIONS)))
    for first in range(size):
        for second in range(first + 1, size):
            if pinned[first] or pinned[second]:
                continue
            shares, reward = _shares(company, candidates, first, second), rewards[first, second]
            for relation in (ABOVE, BELOW, LARGER, SMALLER):
                reward[relation] = _AGREEMENT * shares[relation]
            for relation in (INSIDE, AROUND):
                reward[relation] = _CONTAINMENT * (shares[relation] - _OFTEN_INSIDE)
            for relation, converse in enumerate(CONVERSES):
                rewards[second, first, converse] = reward[relation]
    return rewards


@kernel
def _shares(company: Company, candidates: Floats, first: int, second: int) -> Floats:
    """Return how often each relation holds. A rare pair leans on how its labels' own boxes would meet."""
    a, b, row = candidates[first], candidates[second], company.pair_at[first, second]
    agreeing = np.zeros(len(RELATIONS))
    for at in range(_CHANCE_MEETINGS):
        cell = relation_cell(column(a, at), column(b, at + _CHANCE_MEETINGS))
        for relation in range(len(RELATIONS)):
            agreeing[relation] += (cell >> relation & 1) * (FEW_IMAGES / _CHANCE_MEETINGS)
    if row < 0:
        return agreeing / FEW_IMAGES
    shares: Floats = (agreeing + company.agreeing[row]) / (FEW_IMAGES + company.images[row])
    return shares
