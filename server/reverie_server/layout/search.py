"""Settling each thing within its spot's range, where it hides least and lies as the corpus has it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from reverie.layouts import Box
from reverie_server.layout.costs import DEPTH, PIECE, Camera, Piece, Pieces, meeting, pair_costs, place
from reverie_server.layout.models import Floats, Models
from reverie_server.layout.setting import Setting
from reverie_server.layout.statements import Rule
from reverie_server.layout.things import Thing
from reverie_server.runtime.jit import kernel

# Each of these three is for any thing, and then for one that was asked for.
_LEAST_AREAS = 0.0011, 0.0105
_HIDING = 4, 14
_STIFFNESS = 7, 14
_FEW = 4  # of more labels than this, not all can be prominent
_GROWTH = -0.3, 0.2  # how far a scale's logarithm may stray from the perspective's
_DISOBEYING = 40
_ROUNDS, _TRIES = 3, 40
_MOVES = np.random.default_rng(0).uniform(-1, 1, (_ROUNDS, _TRIES, 3))


def settle(things: Sequence[Thing], eye: float, setting: Setting, rules: list[Rule], models: Models) -> None:
    """Give each solid thing a box and a depth. Each family is in a run, with its parent first."""
    index = {thing: at for at, thing in enumerate(things)}
    labels = {label: row for row, label in enumerate(models.labels)}
    asked = [thing for thing in things if thing.asked and not thing.first]
    objects = sum(thing.asked for thing in things)
    pieces, ranges, aspect = [], [], setting.aspect
    for thing, at in index.items():
        is_prominent = thing in asked or (thing.first in asked and objects <= 2 * _FEW)
        is_prominent &= len(asked) <= (1 if thing.support == "surface" else _FEW)
        may_overlap = thing.is_fitted or not thing.is_solid
        # A pinned child says more of its parent's size than the perspective does.
        is_rigid = thing.is_fitted or thing.stated or thing.support in ("ceiling", "foreground")
        give = 3 if any(child.pin for child in thing.children) else not is_rigid
        piece = Piece(
            parent=index[thing.parent] if thing.parent else -1,
            end=1 + max(index[member] for member in thing.family()),
            first=index.get(thing.first or thing, at),
            label=-1 if thing.first else labels.get(thing.label, -1),
            width=thing.width,
            height=thing.height * thing.shown,
            scale=thing.scale,
            nearer=thing.spot.nearer,
            pull=thing.spot.pull,
            stiffness=_STIFFNESS[thing.asked] / max(give, 1),
            hiding=0 if may_overlap else _HIDING[thing.asked or thing.support == "wall"],
            least_area=_LEAST_AREAS[is_prominent and (thing.sort == "thing" or not thing.is_fitted)] * aspect,
            is_pinned=thing.pin is not None or not thing.is_solid,
        )
        pieces.append(piece)
        x, y, across, down, *_ = thing.spot
        ranges.append([across or (x, x), down or (y, y), (_GROWTH[0] * give, _GROWTH[1] * give)])
    preferred, limits = np.array([(*thing.spot[:2], 0) for thing in things], float), np.array(ranges, float)
    unit = np.array([aspect, 1, aspect, 1])
    state = np.array([(*(thing.pin or thing.box), 1, 1) for thing in things]) * (*unit, 1, 1)
    _search(
        state,
        np.array(pieces, PIECE),
        preferred,
        limits,
        np.vstack([preferred.clip(limits[..., 0], limits[..., 1]), np.zeros(3)]),
        pair_costs(list(labels), models),
        np.array([(index[a], index[b]) for a, b, rows in rules for _ in rows], np.int64).reshape(-1, 2),
        np.concatenate([np.zeros((0, 9)), *(rule.rows for rule in rules)]) / (*unit, *unit, 1),
        (aspect, setting.horizon, setting.line, eye),
        _MOVES,
    )
    boxes, depths = (state[:, :4] / unit).clip(0, 1).tolist(), state[:, DEPTH].tolist()
    for thing, box, depth in zip(things, boxes, depths, strict=True):
        if thing.is_solid:
            thing.box, thing.depth = thing.pin or Box(*box), depth


@kernel
def _search(
    state: Floats,
    pieces: Pieces,
    preferred: Floats,
    limits: Floats,
    choices: Floats,
    costs: Floats,
    ruled: NDArray[np.int64],
    rules: Floats,
    camera: Camera,
    moves: Floats,
) -> None:
    """Let each thing in turn try choices for itself and its family: anywhere, and then near its best.

    A choice is an x, a y and a growth, and the last row of `choices` is spare. In the first round a thing
    heeds only those before it.
    """
    count, best = len(pieces), choices[-1]
    for at in range(count):
        place(at, pieces, choices[at], preferred[at], camera, state)
    for round in range(_ROUNDS):
        for at in range(count):
            end, least = pieces[at].end, np.inf
            if pieces[at].is_pinned or (limits[at, 0, 0] == limits[at, 0, 1] and limits[at, 2, 0] == 0):
                continue
            for attempt in range(-1, _TRIES + 1):  # first where it was, and last at its best
                for axis in range(3 if attempt >= 0 else 0):
                    low, high, value = limits[at, axis, 0], limits[at, axis, 1], best[axis]
                    if attempt < _TRIES:
                        move = moves[round, attempt, axis] * (high - low)
                        value = (low + high + move) / 2 if 2 * attempt < _TRIES else value + 0.12 * move
                    choices[at, axis] = min(max(value, low), high)
                cost = 0.0
                for member in range(at, end):
                    cost += place(member, pieces, choices[member], preferred[member], camera, state)
                    for other in range(count):
                        if other < at or (other >= end and (round > 0 or pieces[other].is_pinned)):
                            cost += meeting(member, other, pieces, state, costs)
                for row in range(len(rules)):
                    value = rules[row, 8]
                    for corner in range(4):
                        value += rules[row, corner] * state[ruled[row, 0], corner]
                        value += rules[row, corner + 4] * state[ruled[row, 1], corner]
                    cost += _DISOBEYING * (0.1 - value) if value < 0 else 0
                if cost < least:
                    least = cost
                    for axis in range(3):
                        best[axis] = choices[at, axis]
