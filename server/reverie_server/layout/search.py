"""Settling each thing within its spot's range, where it hides least and lies as the corpus has it."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reverie.layouts import Box
from reverie_server.layout.models import PILED, Floats, Models
from reverie_server.layout.setting import Setting
from reverie_server.layout.spots import Spot
from reverie_server.layout.stage import Stage
from reverie_server.layout.statements import Rule
from reverie_server.layout.things import Thing
from reverie_server.runtime.jit import kernel, part

FOCAL_LENGTH = 1.2  # in heights of the picture; a thing's depth is this over its scale

_LEAST_AREAS = 0.0011, 0.0105  # of any thing, and of one that was asked for among a few
_FEW = 4
_HIDING = 4, 14  # what it costs to hide all of a thing, and of one that was asked for
_PILING = 2
_BREATHING_ROOM = 0.008
_OUTSIDE = 60  # for each picture's height by which a box would leave the picture
_DISOBEYING = 40
_OFF_PIN = 30
_RESIZING = 0.16, 12  # how far a scale's logarithm may stray from the perspective's, and what that costs
_DEPTH_PULL = 6  # against the pull across
_ODD, _USUAL = 1.5, 0.9  # the cost of what the corpus hardly ever shows, and the reward for what it does
_RARE = 0.12  # the share under which a relation is odd
_ROUNDS, _TRIES = 3, 40
_MOVES = np.random.default_rng(0).uniform(-1, 1, (_ROUNDS * _TRIES, 3))


class _Piece(NamedTuple):
    """A thing, as the compiled search sees it. Lengths are in heights of the picture, or in metres."""

    parent: int
    end: int  # its family runs from it to here
    first: int  # its label's first object
    label: int  # its row among the pairs' costs, or -1
    width: float
    height: float
    scale: float  # as in Stage.scales
    nearer: float
    pull: float
    hiding: float
    least_area: float
    is_pinned: bool


_PIECE = np.dtype(list(_Piece.__annotations__.items()))


def settle(
    things: Sequence[Thing],
    stage: Stage,
    setting: Setting,
    rules: Sequence[Rule],
    models: Models,
    aspect: float,
) -> None:
    """Give each solid thing a box and a depth. Each family is in a run, with its parent first."""
    index = {thing: at for at, thing in enumerate(things)}
    labels = {label: row for row, label in enumerate(dict.fromkeys(t.label for t in things if t.model))}
    is_few = sum(thing.asked and not thing.first for thing in things) <= _FEW
    pieces, ranges = [], []
    for thing, at in index.items():
        spot, is_fitted = stage.spots.get(thing, Spot(0, 0)), thing.is_fitted
        piece = _Piece(
            parent=index[thing.parent] if thing.parent else -1,
            end=at + sum(1 for _ in thing.family()),
            first=index.get(thing.first or thing, at),
            label=-1 if thing.first else labels.get(thing.label, -1),
            width=thing.width,
            height=thing.height,
            scale=stage.scales.get(thing, 0),
            nearer=spot.nearer,
            pull=spot.pull,
            hiding=0
            if thing.is_flat or is_fitted or not thing.is_solid
            else _HIDING[thing.asked or thing.support == "wall"],
            least_area=_LEAST_AREAS[thing.asked and is_few and not (thing.first or thing.sort != "thing")]
            * aspect,
            is_pinned=thing.pin is not None or not thing.is_solid,
        )
        pieces.append(piece)
        resizing = _RESIZING[0] * (1 + 3 * any(t.pin for t in thing.children)) * (not thing.parent)
        (left, right), (top, bottom) = spot.x_range or (spot.x, spot.x), spot.y_range or (spot.y, spot.y)
        ranges.append([(left, top, -resizing), (spot.x, spot.y, 0), (right, bottom, resizing)])
    unit = np.array([aspect, 1, aspect, 1])
    boxes, depths = _search(
        np.array(pieces, _PIECE),
        np.array(ranges, float),
        np.array([thing.pin or thing.box for thing in things]) * unit,
        _pair_costs(list(labels), models),
        np.array([(index[a], index[b]) for a, b, rows in rules for _ in rows], np.int64).reshape(-1, 2),
        np.concatenate([np.zeros((0, 9)), *(rule.rows for rule in rules)]) / (*unit, *unit, 1),
        (aspect, setting.horizon, setting.line, stage.eye),
        _MOVES,
    )
    for thing, box, depth in zip(things, (boxes / unit).clip(0, 1).tolist(), depths.tolist(), strict=True):
        if thing.is_solid:
            thing.box, thing.depth = thing.pin or Box(*box), depth


def _pair_costs(labels: Sequence[str], models: Models) -> Floats:
    """Return the cost of each label's being above, larger than, inside or apart from each other one."""

    def cost(share: float) -> float:
        return _ODD * (share < _RARE) - _USUAL * share

    costs = np.zeros((len(labels), len(labels), 4))
    for a, label in enumerate(labels):
        for b, other in enumerate(labels):
            if a != b and (shares := models.shares(label, other)):
                piled, apart = shares.inside < PILED, shares.apart < _RARE
                costs[a, b] = cost(shares.above), cost(shares.larger), 2 * _ODD * piled, _ODD / 2 * apart
    return costs


Camera = tuple[float, float, float, float]  # the picture's aspect, the horizon, the ground's line and the eye


@kernel
def _search(
    pieces: NDArray[Any],
    ranges: Floats,
    pins: Floats,
    pair_costs: Floats,
    ruled: NDArray[np.int64],
    rules: Floats,
    camera: Camera,
    moves: Floats,
) -> tuple[Floats, Floats]:
    """Let each thing in turn try places for itself and its family: at first anywhere, and then nearby."""
    count = len(pieces)
    places, boxes, scales, depths = np.zeros((count, 3)), np.zeros((count, 4)), np.ones(count), np.ones(count)
    best = np.zeros(3)
    for at in range(count):
        for axis in range(3):
            places[at, axis] = min(max(ranges[at, 1, axis], ranges[at, 0, axis]), ranges[at, 2, axis])
        _place(at, pieces, ranges, places, pins, camera, boxes, scales, depths)
    for round in range(_ROUNDS):
        for at in range(count):
            is_free = ranges[at, 0, 0] < ranges[at, 2, 0] and not pieces[at].is_pinned
            least, seen = np.inf, pieces[at].end if round == 0 else count
            for axis in range(3):
                best[axis] = places[at, axis]
            for attempt in range(_TRIES + 2 if is_free else 0):
                for axis in range(3):
                    low, high, value = ranges[at, 0, axis], ranges[at, 2, axis], best[axis]
                    if 0 < attempt <= _TRIES:
                        move = moves[round * _TRIES + attempt - 1, axis] * (high - low)
                        value = (low + high + move) / 2 if attempt <= _TRIES // 2 else value + 0.12 * move
                    places[at, axis] = min(max(value, low), high)
                cost = 0.0
                for member in range(at, pieces[at].end):
                    cost += _place(member, pieces, ranges, places, pins, camera, boxes, scales, depths)
                for member in range(at, pieces[at].end):
                    for other in range(count):
                        if not at <= other < pieces[at].end and (other < seen or pieces[other].is_pinned):
                            cost += _meeting(member, other, pieces, boxes, depths, pair_costs)
                for row in range(len(rules)):
                    value = rules[row, 8]
                    for corner in range(4):
                        value += rules[row, corner] * boxes[ruled[row, 0], corner]
                        value += rules[row, corner + 4] * boxes[ruled[row, 1], corner]
                    cost += 1 - _DISOBEYING * value if value < 0 else 0
                if cost < least:
                    least = cost
                    for axis in range(3):
                        best[axis] = places[at, axis]
    return boxes, depths


@part
def _place(
    at: int,
    pieces: NDArray[Any],
    ranges: Floats,
    places: Floats,
    pins: Floats,
    camera: Camera,
    boxes: Floats,
    scales: Floats,
    depths: Floats,
) -> float:
    """Work out a thing's box, scale and depth from its place, and return what that place costs."""
    piece, (aspect, horizon, line, eye) = pieces[at], camera
    x, y, growth = places[at, 0], places[at, 1], places[at, 2]
    cost = piece.pull * ((x - ranges[at, 1, 0]) ** 2 + _DEPTH_PULL * (y - ranges[at, 1, 1]) ** 2) * 4
    cost += _RESIZING[1] * growth**2 / (1 + 10 * ranges[at, 2, 2] - 10 * _RESIZING[0] * (piece.parent < 0))
    if piece.parent >= 0:
        on = piece.parent
        x = boxes[on, 0] + x * (boxes[on, 2] - boxes[on, 0])
        y = boxes[on, 1] + y * (boxes[on, 3] - boxes[on, 1])
        scale, depth = scales[on], depths[on] * (1 - piece.nearer)
    else:
        x, scale = x * aspect, piece.scale * math.exp(growth)
        foot = pins[at, 3] if piece.is_pinned else y
        depth = FOCAL_LENGTH * eye / max((foot if scale < 0 else line) - horizon, 0.01)
        if scale < 0:
            scale = min(-piece.scale, max(y - horizon, 0.01) / eye * math.exp(growth))
        else:  # at the wall or the horizon, the smaller in front
            depth *= 1 + 0.001 * min(piece.width * piece.height, 100)
    area = piece.width * piece.height
    scale = max(scale, math.sqrt(piece.least_area / area))
    scale = min(scale, aspect / piece.width, 1 / piece.height)
    width, height = piece.width * scale, piece.height * scale
    if piece.is_pinned:
        left, top, right, bottom = pins[at, 0], pins[at, 1], pins[at, 2], pins[at, 3]
        pinned_scale = max(math.sqrt((right - left) * (bottom - top) / area), 1e-4)
        cost = _OFF_PIN * (abs(y - bottom) + abs(x - (left + right) / 2) + abs(height - (bottom - top)) / 2)
        scale = pinned_scale
    else:
        margin = 0.0 if piece.parent >= 0 or width > 0.9 * aspect else 0.02
        left, top = (
            min(max(x - width / 2, margin), aspect - width - margin),
            min(max(y - height, 0), 1 - height),
        )
        right, bottom = left + width, top + height
        cost += _OUTSIDE * (abs(left + width / 2 - x) + abs(bottom - y))
    boxes[at, 0], boxes[at, 1], boxes[at, 2], boxes[at, 3] = left, top, right, bottom
    scales[at], depths[at] = scale, depth
    return float(cost)


@part
def _meeting(
    a: int, b: int, pieces: NDArray[Any], boxes: Floats, depths: Floats, pair_costs: Floats
) -> float:
    """Return what it costs for two things to lie as they do."""
    if b < a < pieces[b].end:
        return 0.0  # the one is placed by the other
    area_a = (boxes[a, 2] - boxes[a, 0]) * (boxes[a, 3] - boxes[a, 1])
    area_b = (boxes[b, 2] - boxes[b, 0]) * (boxes[b, 3] - boxes[b, 1])
    across = min(boxes[a, 2], boxes[b, 2]) - max(boxes[a, 0], boxes[b, 0])
    down = min(boxes[a, 3], boxes[b, 3]) - max(boxes[a, 1], boxes[b, 1])
    shared, cost = max(across, 0) * max(down, 0), 0.0
    if across > -_BREATHING_ROOM and down > 0 and pieces[a].hiding and pieces[b].hiding:
        crowded = (across + _BREATHING_ROOM) * down
        hiding, hidden = (pieces[a].hiding, area_a) if depths[a] > depths[b] else (pieces[b].hiding, area_b)
        # Things at one depth would be in each other.
        closeness = min(depths[a], depths[b]) / max(depths[a], depths[b])
        cost += crowded * (
            hiding / max(hidden, 1e-9) + _PILING * closeness**4 / max(min(area_a, area_b), 1e-9)
        )
    if pieces[a].first == b or pieces[b].first == a:
        cost += 4 * max(
            (area_a / max(area_b, 1e-9) if pieces[a].first == b else area_b / max(area_a, 1e-9)) - 1, 0
        )
    row, column = pieces[a].label, pieces[b].label
    if row >= 0 and column >= 0:
        is_above = boxes[a, 1] + boxes[a, 3] < boxes[b, 1] + boxes[b, 3]
        cost += pair_costs[row, column, 0] if is_above else pair_costs[column, row, 0]
        cost += pair_costs[row, column, 1] if area_a > area_b else pair_costs[column, row, 1]
        cost += pair_costs[row, column, 2] * (2 * shared > area_a) + pair_costs[column, row, 2] * (
            2 * shared > area_b
        )
        cost += 2 * pair_costs[row, column, 3] * (shared == 0)
    return float(cost)
