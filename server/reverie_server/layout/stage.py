"""The camera, and where each thing that has no parent stands, hangs, floats or flies.

Lengths here are in heights of the picture, and a scale is so many of them to the metre.
"""

import math
from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from reverie_server.layout.setting import Setting
from reverie_server.layout.spots import Spot, spots_on, spread
from reverie_server.layout.things import PICTURE_METRES, Thing

FRONT = 0.91  # where the nearest things usually stand

_LEAST_SIDES = 0.055, 0.125  # at which any thing is drawn, and one that was asked for
_COMPRESSION = 0.35  # beside an enlarged thing, others are larger by this power of their true ratio
_FITTED = ("worn", "part")
_LARGE_METRES = 3  # what is larger than this stands further back
_CROWD = 8


class Stage(NamedTuple):
    eye: float  # a thing on the ground has the scale (its foot - the horizon) / eye
    spots: dict[Thing, Spot]  # a child's is on its parent, and any other's on the picture
    scales: dict[Thing, float]  # the scale of what is off the ground, and the most for what is on it


class _Extent(NamedTuple):
    """The size of a thing with all that is placed by it, in metres."""

    width: float
    height: float  # above its foot
    centre: float  # from its own
    asked: bool


def set_stage(
    roots: Sequence[Thing],
    setting: Setting,
    aspect: float,
    luck: np.random.Generator | None,
    temperature: float,
) -> Stage:
    """Choose the camera, enlarge what would be a speck, and give each thing its spot."""
    things = [thing for root in roots for thing in root.family()]
    bare = {
        root: _Extent(
            root.width, max(t.height for t in root.family()), 0, any(t.asked for t in root.family())
        )
        for root in roots
    }
    zoom = _pinned_zoom(things, setting, aspect)
    _enlarge(things, zoom or _zoom(bare, setting, aspect))
    centres = _centres(bare, setting)
    warmth = min(temperature, 1)
    if luck:
        turn = luck.random() < warmth / 2
        centres = {
            root: abs(turn - x) + 0.16 * temperature * luck.uniform(-1, 1) for root, x in centres.items()
        }
    spots: dict[Thing, Spot] = {}
    for root in roots:
        root.mirrored = centres[root] > 0.52
        for thing in root.family():
            spots |= spots_on(thing, aspect) if thing.children else {}
    extents = {root: _extent(root, spots) for root in roots}
    zoom = zoom or _zoom(extents, setting, aspect) * (1 - 0.32 * warmth * luck.random() if luck else 1)
    stage = Stage((FRONT - setting.horizon) / zoom, spots, {})
    for root, extent in extents.items():
        spot, stage.scales[root] = _stand(root, extent, setting, zoom, aspect)
        x, y = centres[root] - extent.centre * min(zoom, stage.scales[root]) / aspect, spot.y
        if luck and spot.y_range:
            y += 0.25 * temperature * luck.uniform(-1, 1) * (spot.y_range[1] - spot.y_range[0])
        spots[root] = spot if root.support == "corpus" and not luck else spot._replace(x=x, y=y)
    return stage


def _is_grounded(thing: Thing) -> bool:
    return thing.support in ("ground", "surface", "water") and thing.entry.at != "far"


def _is_at_wall(thing: Thing, setting: Setting) -> bool:
    loose = thing.kinds & {"person", "animal", "table", "chair", "toy"} and "desk" not in thing.kinds
    return setting.indoors and thing.support == "ground" and not loose and thing.height > 0.55


def _wall_ratio(setting: Setting) -> float:
    return (setting.line - setting.horizon) / (FRONT - setting.horizon)


def _fit(extent: _Extent, aspect: float) -> float:
    """Return the scale at which a thing is as large as it may be. A small one never fills the picture."""
    height, width = min(0.36 + 0.3 * extent.height, 0.8), min(0.45 + 0.3 * extent.width, 0.9)
    return min(height / extent.height, width * aspect / extent.width)


def _zoom(extents: Mapping[Thing, _Extent], setting: Setting, aspect: float) -> float:
    """Return the scale at the front that makes what was asked for large, and leaves room for the rest."""
    limits, widths, back = [], 0.0, 0.0
    for root, extent in extents.items():
        if _is_grounded(root):
            longest = max(extent.width, extent.height)
            receding = max(1, longest / _LARGE_METRES) ** (0.3 if extent.asked else 0.8)
            receding *= 1 if extent.asked else 1.2
            limits.append(_fit(extent, aspect) * (min(receding, 1.2) if setting.indoors else receding))
            widths += 0 if root.is_flat else extent.width / receding**2
            back += extent.width * _is_at_wall(root, setting)
        elif root.support == "wall":
            limits.append(0.85 / (_sill(root) + extent.height) / _wall_ratio(setting))
            widths += extent.width * (0.3 if _sill(root) else 0.7)
            back += extent.width * (0.3 if _sill(root) else 0.9)
        elif root.support == "air" and extent.asked and extent.height < _LARGE_METRES:
            limits.append(_fit(extent, aspect))
    rows = (1.05 if setting.indoors else 1.0) * max(1, len(extents) / _CROWD) ** 0.45
    rooms = (rows * aspect, widths), (0.98 * aspect / (0.5 + _wall_ratio(setting) / 2), back)
    limits += [room / needed for room, needed in rooms if needed]
    return min(limits, default=0.3)


def _pinned_zoom(things: Sequence[Thing], setting: Setting, aspect: float) -> float:
    """Return the scale at the front that the pinned things imply, or 0."""
    zooms = []
    for thing in things:
        if thing.pin and thing.support != "corpus":
            left, top, right, bottom = thing.pin
            scale = math.sqrt((right - left) * aspect * (bottom - top)) / thing.size
            stands = _is_grounded(thing) and not thing.parent and bottom > setting.line
            nearness = max((bottom - setting.horizon) / (FRONT - setting.horizon), 0.2) if stands else 0.85
            zooms.append((not stands, thing.size < 0.3, max(scale / nearness, 1e-3)))
    # What stands on the ground shows the perspective, and a small thing may have been enlarged.
    return median(zoom for *doubts, zoom in zooms if doubts == list(min(zooms)[:2])) if zooms else 0


def _enlarge(things: Sequence[Thing], zoom: float) -> None:
    """Draw small things larger than life, as illustrators do. Their order of size stays."""
    asked = sum(thing.asked for thing in things)
    any_side, cue_side = _LEAST_SIDES
    cue_side = max(cue_side / max(1, asked / 4) ** 0.5, any_side)
    smallest = min(
        (thing.size for thing in things if thing.asked and thing.tie not in _FITTED), default=math.inf
    )
    for thing in things:
        if thing.tie not in _FITTED and thing.support != "corpus":
            side = cue_side * (thing.size / smallest) ** _COMPRESSION if smallest * zoom < cue_side else 0
            least = max(side, cue_side if thing.asked else any_side) / zoom
            thing.resize((1 + (least / thing.size) ** 6) ** (1 / 6))


def _centres(extents: Mapping[Thing, _Extent], setting: Setting) -> dict[Thing, float]:
    """Spread things evenly across the picture, those on the ground apart from those off it."""
    centres: dict[Thing, float] = {}
    for grounded in (True, False):
        row = [root for root in extents if _is_grounded(root) == grounded]
        widths = [min(extents[root].width, _LARGE_METRES) for root in row]
        found = spread(widths, 1.25 * sum(widths)) if row else []
        centres.update(
            zip(
                row,
                [0.72] if len(row) == 1 and not grounded and not extents[row[0]].asked else found,
                strict=True,
            )
        )
    return centres


def _extent(root: Thing, spots: Mapping[Thing, Spot]) -> _Extent:
    feet = {root: (0.0, 0.0)}  # across, and up
    for thing in root.family():
        x, y = feet[thing]
        for child in thing.children:
            feet[child] = x + (spots[child].x - 0.5) * thing.width, y + (1 - spots[child].y) * thing.height
    left = min(x - thing.width / 2 for thing, (x, _) in feet.items())
    right = max(x + thing.width / 2 for thing, (x, _) in feet.items())
    height = max(y + thing.height for thing, (_, y) in feet.items())
    return _Extent(right - left, height, (left + right) / 2, any(thing.asked for thing in feet))


def _sill(thing: Thing) -> float:
    """Return how far a thing on a wall is from the floor, in metres."""
    return float(thing.entry.at) if thing.entry.at.replace(".", "").isdigit() else 1.35


def _stand(root: Thing, extent: _Extent, setting: Setting, zoom: float, aspect: float) -> tuple[Spot, float]:
    """Return how high in the picture a thing goes, and its scale."""
    line, horizon, fit = setting.line, setting.horizon, _fit(extent, aspect)
    across, pull = (0.0, 1.0), 2 if extent.asked else 0.5
    role = root.within.entry.at if root.within else root.support
    if root.support == "corpus" and root.model and not root.within:
        left, _, right, bottom = root.model.typical
        return Spot((left + right) / 2, bottom, across, (bottom - 0.1, bottom + 0.1), pull=4), min(
            1 / PICTURE_METRES, 0.99 / extent.height
        )
    if role == "wall":
        scale = min(zoom * _wall_ratio(setting), (line - 0.1) / extent.height, fit)
        highest = extent.height * scale + (
            0.1 if any(band.role == "ceiling" for band in setting.bands) else 0.04
        )
        y = max(line - _sill(root) * scale, min(highest, line))
        return Spot(
            0, y, across, (max(y - 0.15, highest), y) if _sill(root) and highest < y else None, pull=pull
        ), scale
    if role == "ceiling":
        scale = min(0.85 * zoom, 0.28 / extent.height)
        return Spot(0, root.height * scale, across, pull=pull), scale
    if role in ("air", "sky"):
        side = 0.34 if extent.asked else 0.17
        scale = min(
            0.9 * zoom, side / math.sqrt(extent.width * extent.height), (line - 0.1) / extent.height, fit
        )
        highest, lowest = extent.height * scale + 0.03, line - 0.06
        return Spot(
            0,
            highest + (0.45 if extent.asked else 0.25) * (lowest - highest),
            across,
            (highest, lowest),
            pull=pull,
        ), scale
    if root.entry.at == "far" and not setting.indoors and not root.within:
        return Spot(0, line + 0.004, across, pull=pull), min(
            (0.42 if extent.asked else 0.28) / extent.height, fit
        )
    if setting.indoors:
        y = line if _is_at_wall(root, setting) else FRONT - 0.02 * (not extent.asked)
    else:
        y = horizon + (FRONT - horizon) * min(
            1 if extent.asked else 0.88, fit * (1 if extent.asked else 0.75) / zoom
        )
    strips = [root.within.box[1::2]] if root.within else [band[2:] for band in setting.strips(root)]
    top, bottom = min(strips, key=lambda strip: max(strip[0] - y, y - strip[1]))
    top, bottom = top + 0.13 * (bottom - top), bottom - 0.1 * (bottom - top)
    y = min(max(y, top), bottom)
    bottom = y + 0.03 if _is_at_wall(root, setting) else bottom
    return Spot(0, y, across, (top, bottom), pull=pull), -min(fit * 1.1, (y - 0.03) / extent.height)
