"""A fresh layout: each label in turn, the largest first, draws a box that suits those before it.

Going round again, as a Gibbs sampler would, makes the layouts less like real pictures: the pairs' lifts
reinforce one another.
"""

import numpy as np

from reverie_server.layout.candidates import find_candidates, largest_first
from reverie_server.layout.cells import Columns, Flags, Floats, column, evenly, put
from reverie_server.layout.company import Company, weigh
from reverie_server.layout.models import vary
from reverie_server.runtime.jit import kernel

_CANDIDATES = 512
_STRENGTH = 0.88
_STRETCH = 0.07  # of a box's side, so that no box is drawn twice
_WANDERING = 0.15  # of the picture's side, at the highest temperatures
_COLDEST = 0.5


def fresh_boxes(
    company: Company, pins: Columns, pinned: Flags, temperature: float, rng: np.random.Generator
) -> Columns:
    """Return every label's box. Above temperature 1 the boxes wander, and the pairs count for less."""
    candidates = find_candidates(company, pins, pinned, _CANDIDATES, rng.random())
    noise = rng.standard_normal((6, _CANDIDATES))
    for boxes in candidates:
        vary(boxes, noise, _STRETCH, _WANDERING * max(1 - 1 / temperature, 0.0))
    strength = _STRENGTH / max(temperature, _COLDEST)
    return _draw(company, candidates, pins, pinned, strength, rng.random(len(pinned)))


@kernel
def _draw(
    company: Company, candidates: Floats, pins: Columns, pinned: Flags, strength: float, dice: Floats
) -> Columns:
    boxes, placed = pins.copy(), pinned.copy()
    for place in largest_first(candidates, pinned):
        weights = weigh(company, place, candidates[place], boxes, placed, strength)
        put(boxes, place, column(candidates[place], evenly(weights, 1, dice[place])[0]))
        placed[place] = True
    return boxes
