"""What the search weighs: where a thing is, and how two things lie. Lengths are in heights of the picture."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reverie_server.layout.models import PILED, Floats, Models
from reverie_server.runtime.jit import part

FOCAL_LENGTH = 1.2  # a thing's depth is this over its scale

_PULLS = 4, 24  # for straying from a spot, across and down
_OUTSIDE = 60  # for leaving the picture
_OFF_PIN = 30  # for a parent that is not where its pinned child needs it
_CROWDING = 2  # for two things at one depth that overlap, and so would be in each other
_PILE = 0.45, 5  # the share of a box that makes a pile with one of like size, and what that costs
_PERCH = 0.05, 3  # feet this near the top of a nearer thing seem to stand on it, and what that costs
_BREATHING_ROOM = 0.008
_OUTGROWING = 6  # for being larger than the label's first object
_ODD, _USUAL = 3, 1.6  # the cost of what the corpus hardly ever shows, and the reward for what it does
_RARE = 0.12  # the share under which a relation is odd
_ABOVE, _LARGER, _INSIDE, _APART = range(4)


class Piece(NamedTuple):
    """A thing, as the compiled search sees it."""

    parent: int
    end: int  # its family runs from it to here
    first: int  # its label's first object
    label: int  # its row among the pairs' costs, or -1
    width: float  # in metres
    height: float
    scale: float  # as a Thing's
    nearer: float
    pull: float
    stiffness: float  # what it costs to be larger or smaller than the perspective has it
    hiding: float  # what it costs to hide all of it
    least_area: float
    is_pinned: bool


PIECE = np.dtype(list(Piece.__annotations__.items()))
Pieces = NDArray[Any]
Camera = tuple[float, float, float, float]  # the picture's aspect, the horizon, the ground's line and the eye
# The columns of a thing's state: its box, and then these.
SCALE, DEPTH = 4, 5


def pair_costs(labels: Sequence[str], models: Models) -> Floats:
    """Return the cost of each label's being above, larger than, inside or apart from each other one."""
    rows, costs = {label: row for row, label in enumerate(labels)}, np.zeros((len(labels), len(labels), 4))
    for pair in models.pairs:
        for a, b in pair, pair[::-1]:
            if shares := models.shares(a, b):
                usual = (_ODD * (share < _RARE) - _USUAL * share for share in (shares.above, shares.larger))
                odd = _ODD * (shares.inside < PILED), _ODD * (shares.apart < _RARE)
                costs[rows[a], rows[b]] = *usual, *odd
    return costs


@part
def place(at: int, pieces: Pieces, choice: Floats, best: Floats, camera: Camera, state: Floats) -> float:
    """Work out a thing's state from a choice of x, y and growth, and return what that choice costs."""
    piece, (aspect, horizon, line, eye) = pieces[at], camera
    x, y, growth = choice[0], choice[1], choice[2]
    cost = piece.pull * (_PULLS[0] * (x - best[0]) ** 2 + _PULLS[1] * (y - best[1]) ** 2)
    cost += piece.stiffness * growth**2
    on = piece.parent
    if on >= 0:
        x = state[on, 0] + x * (state[on, 2] - state[on, 0])
        y = state[on, 1] + y * (state[on, 3] - state[on, 1])
        scale, depth = state[on, SCALE] * math.exp(growth), state[on, DEPTH] * (1 - piece.nearer)
    elif piece.scale < 0:
        x, scale = x * aspect, min(-piece.scale, max(y - horizon, 0.01) / eye) * math.exp(growth)
        scale = min(scale, -piece.scale)
        depth = FOCAL_LENGTH * eye / max((state[at, 3] if piece.is_pinned else y) - horizon, 0.01)
    else:  # at the wall or the horizon, the smaller in front
        x, scale = x * aspect, piece.scale * math.exp(growth)
        depth = FOCAL_LENGTH * eye / (line - horizon) * (1 + 0.001 * min(piece.width * piece.height, 100))
        depth *= 1 - piece.nearer
    area = piece.width * piece.height
    scale = min(max(scale, math.sqrt(piece.least_area / area)), aspect / piece.width, 1 / piece.height)
    width, height = piece.width * scale, piece.height * scale
    if piece.is_pinned:
        left, top, right, bottom = state[at, 0], state[at, 1], state[at, 2], state[at, 3]
        cost = _OFF_PIN * (abs(y - bottom) + abs(x - (left + right) / 2) + abs(height - (bottom - top)) / 2)
        scale = max(math.sqrt((right - left) * (bottom - top) / area), 1e-4)
    else:
        margin = 0.0 if on >= 0 or width > 0.9 * aspect else 0.02
        left = min(max(x - width / 2, margin), aspect - width - margin)
        top = min(max(y - height, 0), 1 - height)
        cost += _OUTSIDE * (abs(left + width / 2 - x) + abs(top + height - y))
        state[at, 0], state[at, 1], state[at, 2], state[at, 3] = left, top, left + width, top + height
    state[at, SCALE], state[at, DEPTH] = scale, depth
    return float(cost)


@part
def meeting(a: int, b: int, pieces: Pieces, state: Floats, costs: Floats) -> float:
    """Return what it costs for two things to lie as they do."""
    area_a = max((state[a, 2] - state[a, 0]) * (state[a, 3] - state[a, 1]), 1e-9)
    area_b = max((state[b, 2] - state[b, 0]) * (state[b, 3] - state[b, 1]), 1e-9)
    across = min(state[a, 2], state[b, 2]) - max(state[a, 0], state[b, 0])
    down = min(state[a, 3], state[b, 3]) - max(state[a, 1], state[b, 1])
    shared, smaller, cost = max(across, 0) * max(down, 0), min(area_a, area_b), 0.0
    is_tied = b < a < pieces[b].end
    if across > -_BREATHING_ROOM and down > 0 and pieces[a].hiding and pieces[b].hiding and not is_tied:
        near, far = min(state[a, DEPTH], state[b, DEPTH]), max(state[a, DEPTH], state[b, DEPTH])
        hiding = pieces[a].hiding / area_a if state[a, DEPTH] == far else pieces[b].hiding / area_b
        cost += (across + _BREATHING_ROOM) * down * (hiding + _CROWDING * (near / far) ** 4 / smaller)
        cost += _PILE[1] * (shared > _PILE[0] * smaller and 5 * smaller > max(area_a, area_b))
    behind, before = (a, b) if state[a, DEPTH] > state[b, DEPTH] else (b, a)
    if across > 0 and pieces[behind].scale < 0 and abs(state[behind, 3] - state[before, 1]) < _PERCH[0]:
        cost += _PERCH[1] * across / (state[behind, 2] - state[behind, 0]) * (pieces[before].hiding > 0)
    if pieces[a].first == b or pieces[b].first == a:
        cost += _OUTGROWING * max((area_a / area_b if pieces[a].first == b else area_b / area_a) - 1, 0)
    row, column = pieces[a].label, pieces[b].label
    if row >= 0 and column >= 0:
        is_above = state[a, 1] + state[a, 3] < state[b, 1] + state[b, 3]
        cost += costs[row, column, _ABOVE] if is_above else costs[column, row, _ABOVE]
        cost += costs[row, column, _LARGER] if area_a > area_b else costs[column, row, _LARGER]
        cost += costs[row, column, _INSIDE] * (2 * shared > area_a)
        cost += costs[column, row, _INSIDE] * (2 * shared > area_b)
        cost += costs[row, column, _APART] * (shared == 0)
    return float(cost)
