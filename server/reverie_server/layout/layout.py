"""From labels and their models to a layout."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from reverie_server.layout.cells import Box, Columns, Flags, area, column, framed, mirrored, overlap
from reverie_server.layout.company import Company
from reverie_server.layout.fresh import fresh_boxes
from reverie_server.layout.models import LabelModel, PairModel
from reverie_server.layout.relations import Relation, name_relations
from reverie_server.layout.soilie import around_cue
from reverie_server.layout.typical import typical_boxes
from reverie_server.runtime.jit import kernel

METHODS = ("relations", "soilie")  # the first is the default

_WHOLE_PICTURE = 0.0, 0.0, 1.0, 1.0
_THINNEST_PIN = 1e-9  # a thinner one's area could round to nothing
_NEUTRAL_SIDE = 0.16
_NEUTRAL_SPOTS = np.linspace(0.1, 0.9, 7)


@dataclass(frozen=True)
class Layout:
    boxes: dict[str, Box]  # in the order that the labels were given
    order: list[str]  # for drawing: the largest first, so that nothing is hidden
    without_boxes: list[str]  # the corpus has no box for these, so their places mean nothing
    relations: list[Relation]  # by pair, in name order


def lay_out(
    labels: Sequence[str],
    label_models: Mapping[str, LabelModel],
    pair_models: Mapping[tuple[str, str], PairModel],
    *,
    method: str = METHODS[0],
    pinned: Mapping[str, Box] | None = None,
    temperature: float = 0.0,
    rng: np.random.Generator | None = None,
) -> Layout:
    """Give each of some distinct labels a box.

    A label or pair that has no boxes has no model, and a pair's key has the earlier name first. `rng` is
    used only above temperature 0. SOILIE's rule ignores both, and its cue is the first label with boxes.
    """
    pinned = pinned or {}
    _check(labels, method, pinned, temperature)
    known = [label for label in labels if label in label_models]
    names = sorted(known)
    found = map(pair_models.get, combinations(names, 2))
    pairs = {
        places: pair for places, pair in zip(combinations(range(len(names)), 2), found, strict=True) if pair
    }

    boxes = dict(pinned)
    is_pinned = np.array([name in pinned for name in names], bool)
    if not is_pinned.all():
        models = [label_models[name] for name in names]
        pins = _columns(pinned.get(name, _WHOLE_PICTURE) for name in names)
        pins[2:] = np.maximum(pins[2:], pins[:2] + _THINNEST_PIN)
        if method == "soilie":
            placed = around_cue(models, pairs, names.index(known[0]), pins, is_pinned)
        else:
            placed = _by_relations(Company.of(models, pairs), pins, is_pinned, temperature, rng)
        boxes = dict(zip(names, zip(*placed.tolist(), strict=True), strict=True)) | boxes
    for label in sorted(set(labels) - boxes.keys()):
        boxes[label] = _free_spot(_columns(boxes[name] for name in sorted(boxes)))

    return Layout(
        {label: boxes[label] for label in labels},
        sorted(labels, key=lambda label: (-area(boxes[label]), label)),
        [label for label in labels if label not in label_models],
        name_relations(names, _columns(boxes[name] for name in names), pairs),
    )


def _check(labels: Sequence[str], method: str, pinned: Mapping[str, Box], temperature: float) -> None:
    if method not in METHODS:
        raise ValueError(f"The method must be {' or '.join(METHODS)}.")
    if not temperature >= 0:
        raise ValueError("The temperature must be 0 or more.")
    for label, (left, top, right, bottom) in pinned.items():
        if label not in labels:
            raise ValueError("Only a label of the layout can be pinned.")
        if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
            raise ValueError("A pinned box must be (xmin, ymin, xmax, ymax), from 0 to 1, and not empty.")


def _columns(boxes: Iterable[Box]) -> Columns:
    return np.array(list(boxes), np.float64).reshape(-1, 4).T.copy()


def _by_relations(
    company: Company, pins: Columns, pinned: Flags, temperature: float, rng: np.random.Generator | None
) -> Columns:
    if temperature == 0:
        return typical_boxes(company, pins, pinned)
    fresh = fresh_boxes(company, pins, pinned, temperature, np.random.default_rng(rng))
    if temperature >= 1:
        return fresh
    # Go part of the way to the fresh layout. What lies above or within something in both does so all the way.
    typical = typical_boxes(company, pins, pinned)
    if not pinned.any():  # heading for a mirror image would crowd everything into the middle
        fresh = min(fresh, mirrored(fresh), key=lambda boxes: np.abs(boxes - typical).sum())
    return np.clip(typical + temperature * (fresh - typical), 0, 1)


@kernel
def _free_spot(boxes: Columns) -> Box:
    """Return a small box that is least in the way of the others, and otherwise near the middle."""
    best, least = _WHOLE_PICTURE, np.inf
    for y in _NEUTRAL_SPOTS:
        for x in _NEUTRAL_SPOTS:
            box = framed(x, y, _NEUTRAL_SIDE, _NEUTRAL_SIDE)
            cost = 0.01 * ((x - 0.5) ** 2 + (y - 0.5) ** 2)
            for at in range(boxes.shape[1]):
                cost += overlap(box, column(boxes, at))
            if cost < least:
                best, least = box, cost
    return best
