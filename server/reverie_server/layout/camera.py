"""How near the camera is, and how much larger than life small things are drawn.

Lengths in the picture are in heights of it. A scale is so many of them to the metre, and the zoom is the
scale at the front.
"""

import math
from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple

from reverie_server.layout.setting import Setting
from reverie_server.layout.things import Thing

FRONT = 0.91  # where the nearest things usually stand

_LEAST_SIDES = 0.05, 0.125  # at which any thing is drawn, and one that was asked for
_MOST_ENLARGING = 1.6  # of a cup or the like, whose size beside a table everyone knows
_COMPRESSION = 0.35  # beside an enlarged thing, others are larger by this power of their true ratio
_LARGE_METRES = 2  # what is larger than this stands further back
_CROWD = 8
_UNSCALED = "corpus", "foreground"  # supports that the zoom does not govern
_BEFORE_ROOM = 1.5  # the most zoom of a close-up, when other things show behind its table


class Extent(NamedTuple):
    """The size of a thing with all that is placed by it, in metres."""

    width: float
    height: float  # above its foot
    centre: float  # from its own
    asked: bool

    def largest_scale(self, aspect: float) -> float:
        """Return the scale at which it is as large as it may be. A small thing never fills the picture."""
        height, width = min(0.36 + 0.3 * self.height, 0.83), min(0.45 + 0.3 * self.width, 0.9)
        return min(height / self.height, width * aspect / self.width)


def is_grounded(thing: Thing) -> bool:
    return thing.support in ("ground", "surface", "water") and thing.entry.at != "far"


def is_at_wall(thing: Thing, setting: Setting) -> bool:
    loose = thing.kinds & {"person", "animal", "table", "chair", "toy"} and "desk" not in thing.kinds
    return setting.indoors and thing.support == "ground" and not loose and thing.height > 0.55


def is_behind_table(root: Thing, setting: Setting) -> bool:
    return setting.is_close_up and root.support != "surface"


def wall_ratio(setting: Setting) -> float:
    """Return the scale at the back wall, against that at the front."""
    return (setting.line - setting.horizon) / (FRONT - setting.horizon)


def fitting_zoom(extents: Mapping[Thing, Extent], setting: Setting) -> float:
    """Return the zoom that makes what was asked for large, and leaves room for the rest."""
    behind = [root for root in extents if is_behind_table(root, setting)]
    extents = {root: extent for root, extent in extents.items() if root not in behind}
    limits, widths, along_wall = [_BEFORE_ROOM] * len(behind), 0.0, 0.0
    aspect, is_asked = setting.aspect, any(extent.asked for extent in extents.values())
    traffic = sum("vehicle" in root.kinds for root in extents)
    for root, extent in extents.items():
        largest = extent.largest_scale(aspect)
        if is_grounded(root):
            # How many times further than the front it may stand.
            largeness = max(1, max(extent.width, extent.height) / _LARGE_METRES)
            receding = largeness ** (0.2 if extent.asked else 0.9)
            receding *= 1 if extent.asked else 2 if root.first else 1.15
            receding = min(receding, 1.2) if setting.indoors else receding
            limits.append(largest * receding)
            widths += extent.width / receding ** (1 if extent.asked else 2)
            along_wall += extent.width * is_at_wall(root, setting)
            if "vehicle" in root.kinds and (extent.asked or not is_asked):  # it must leave room on its road
                limits.append(largest * (receding if traffic == 1 else 0.75 if is_asked else 0.55))
        elif root.support == "wall":
            limits.append(0.85 / (root.sill + extent.height) / wall_ratio(setting))
            is_low = root.sill < 0.8  # so that it cannot hang over the furniture
            widths += extent.width * (0.7 if is_low else 0.25)
            along_wall += extent.width * (1 if is_low else 0.25)
        elif root.support == "air" and extent.asked and extent.height < _LARGE_METRES:
            limits.append(largest)
    rows = max(1, len(extents) / _CROWD) ** 0.45
    rooms = (rows * aspect, widths), (rows * aspect / (0.25 + wall_ratio(setting)), along_wall)
    return min([*limits, *(room / needed for room, needed in rooms if needed)], default=0.3)


def pinned_zoom(things: Sequence[Thing], setting: Setting) -> float:
    """Return the zoom that the pinned things imply, or 0."""
    zooms: dict[tuple[bool, bool], list[float]] = {}
    for thing in things:
        if thing.pin and thing.support != "corpus":
            left, top, right, bottom = thing.pin
            scale = math.sqrt((right - left) * setting.aspect * (bottom - top)) / thing.size
            stands = is_grounded(thing) and not thing.parent and bottom > setting.line
            nearness = max((bottom - setting.horizon) / (FRONT - setting.horizon), 0.2) if stands else 0.85
            # What stands on the ground shows the perspective, and a small thing may have been enlarged.
            zooms.setdefault((not stands, thing.size < 0.3), []).append(max(scale / nearness, 1e-3))
    return median(zooms[min(zooms)]) if zooms else 0


def enlarge(things: Sequence[Thing], zoom: float) -> None:
    """Draw small things larger than life, as illustrators do. Their order of size stays."""
    things = [each for each in things if not (each.is_fitted or each.root.support in _UNSCALED)]
    asked = [thing.size for thing in things if thing.asked]
    any_side, asked_side = _LEAST_SIDES
    asked_side = max(asked_side / max(1, len(asked) / 4) ** 0.5, any_side)
    smallest = min(asked, default=math.inf)
    for thing in things:
        in_order = asked_side * (thing.size / smallest) ** _COMPRESSION if smallest * zoom < asked_side else 0
        least = max(in_order, asked_side if thing.asked else any_side) / zoom
        if thing.support == "surface" and len(set(asked)) > 1:
            least = min(least, max(_MOST_ENLARGING * thing.size, any_side / zoom))
        thing.resize((1 + (least / thing.size) ** 6) ** (1 / 6))  # a maximum with no corner
