"""Where each thing that has no parent stands, hangs, floats or flies. Lengths are as in camera.py."""

import math
from collections.abc import Mapping, Sequence

from numpy.random import Generator

from reverie_server.layout import camera
from reverie_server.layout.camera import FRONT, Extent, is_at_wall, is_behind_table, is_grounded
from reverie_server.layout.setting import Setting
from reverie_server.layout.spots import make_room, place_children, spread
from reverie_server.layout.things import PICTURE_METRES, Spot, Thing

# At temperature 1: how far a thing may stray across the picture and through its range of depths, and how
# much of the zoom may be given up.
_STRAYING, _RECEDING, _ZOOMING_OUT = 0.16, 0.25, 0.2
_HEAVENLY = {"sun", "moon", "star", "cloud"}  # these are behind the mountains
_ROOM_ZOOM = 0.45  # of the room behind a close-up
_NEAR_ENOUGH = 0.55  # the least size of what was asked for, against its size where it would best stand
_BESIDE_ASKED = 0.4  # the most of the picture's width that anything else may take, out of doors

_Level = tuple[float, tuple[float, float] | None, float]


def set_stage(roots: Sequence[Thing], setting: Setting, luck: Generator | None, temperature: float) -> float:
    """Enlarge what would be a speck, give each thing its spot, and return the height of the camera's eye."""
    families = {root: list(root.family()) for root in roots}
    things = [thing for family in families.values() for thing in family]
    rough = {
        root: Extent(root.width, max(each.height for each in family), 0, any(each.asked for each in family))
        for root, family in families.items()
    }
    zoom = camera.pinned_zoom(things, setting)
    camera.enlarge(things, zoom or camera.fitting_zoom(rough, setting))

    warmth, centres = min(temperature, 1), _centres(rough, setting)
    is_turned = _draw(luck) < warmth - 1
    for root in centres:
        centres[root] = abs(is_turned - centres[root]) + _STRAYING * temperature * _draw(luck)
    for root, family in families.items():
        root.mirrored = centres[root] > 0.52
        make_room(family)
        for thing in family:
            place_children(thing, setting.aspect)
    extents = {root: _extent(family) for root, family in families.items()}
    zoom = zoom or camera.fitting_zoom(extents, setting) * (1 - _ZOOMING_OUT * warmth * (1 + _draw(luck)) / 2)

    asked = sum(each.asked for each in extents.values())
    for root, extent in extents.items():
        largest, is_behind = extent.largest_scale(setting.aspect), is_behind_table(root, setting)
        if asked and not (extent.asked or setting.indoors):  # it is kept smaller than what was asked for
            largest = min(0.85 * largest, _BESIDE_ASKED * setting.aspect / extent.width)
        y, heights, root.scale = _level(root, extent, setting, _ROOM_ZOOM if is_behind else zoom, largest)
        x = centres[root] - extent.centre * min(zoom, abs(root.scale)) / setting.aspect
        pull = 2 / asked if extent.asked else 0.4
        if root.support == "corpus" and root.model:
            x, pull = x if luck else (root.model.typical.xmin + root.model.typical.xmax) / 2, 4
        nearer = 0.95 if root.support == "foreground" else -2 * is_behind - bool(root.kinds & _HEAVENLY)
        y += _RECEDING * temperature * _draw(luck) * (heights[1] - heights[0]) if heights else 0
        root.spot = Spot(x, y, (0, 1), heights, nearer, pull)
    return (FRONT - setting.horizon) / zoom


def _draw(luck: Generator | None) -> float:
    return luck.uniform(-1, 1) if luck else 0


def _centres(extents: Mapping[Thing, Extent], setting: Setting) -> dict[Thing, float]:
    """Spread things evenly across the picture, those on the ground apart from those off it."""
    centres: dict[Thing, float] = {}
    behind = [root for root in extents if is_behind_table(root, setting)]
    for grounded in True, False:
        row = [root for root in extents if (is_grounded(root) and root not in behind) == grounded]
        widest = max((extents[root].width for root in row if extents[root].asked), default=3)
        widths = [min(extents[root].width, widest, 3) for root in row]  # so that the subject keeps the middle
        is_aside = len(row) == 1 and not grounded and not extents[row[0]].asked
        centres.update(zip(row, [0.72] if is_aside else spread(widths, 1.25 * sum(widths)), strict=True))
    return centres


def _extent(family: Sequence[Thing]) -> Extent:
    feet = {family[0]: (0.0, 0.0)}  # across, and up
    for thing in family:
        (x, y), height = feet[thing], thing.height * thing.shown
        for child in thing.children:
            feet[child] = x + (child.spot.x - 0.5) * thing.width, y + (1 - child.spot.y) * height
    left = min(x - thing.width / 2 for thing, (x, _) in feet.items())
    right = max(x + thing.width / 2 for thing, (x, _) in feet.items())
    height = max(y + thing.height * thing.shown for thing, (_, y) in feet.items())
    return Extent(right - left, height, (left + right) / 2, any(thing.asked for thing in family))


def _level(root: Thing, extent: Extent, setting: Setting, zoom: float, largest: float) -> _Level:
    """Return how high in the picture a root's foot would best be, how high it may be, and its scale."""
    line = setting.line
    match root.within.entry.at if root.within else root.support:
        case "corpus" if root.model:
            y = root.model.typical.ymax
            return y, (y - 0.1, y + 0.1), min(1 / PICTURE_METRES, 0.99 / extent.height)
        case "foreground":
            return 1, None, min(0.97 / extent.height, 1.2)
        case "wall":
            drop = max((child.height for child in root.children if child.grip(root)), default=0)
            scale = min(zoom * camera.wall_ratio(setting), (line - 0.12) / (extent.height + drop), largest)
            has_ceiling = any(band.role == "ceiling" for band in setting.bands)
            highest = extent.height * scale + (0.1 if has_ceiling else 0.04)
            y = max(line - root.sill * scale, highest)
            is_free = y < line - 0.1 and root.sill > 0.8 and not (root.is_built_in and root.children)
            return y, (max(y - 0.15, highest), min(y + 0.2, line - 0.1)) if is_free else None, scale
        case "ceiling":
            scale = min(0.85 * zoom, 0.28 / extent.height)
            return root.height * scale, None, scale
        case "air" | "sky":
            is_dot = not setting.indoors and (root.first or "star" in root.kinds)
            side = 0.34 if extent.asked else 0.07 if is_dot else 0.17
            scale = min(0.9 * zoom, side / math.sqrt(extent.width * extent.height), largest)
            scale = min(scale, (line - 0.1) / extent.height)
            highest, lowest = extent.height * scale + 0.03, line - 0.04
            y = highest + (0.45 if extent.asked else 0.25) * (lowest - highest)
            return y, (highest, lowest), scale
    if root.entry.at == "far" and not (setting.indoors or root.within):
        scale = min((0.42 if extent.asked else 0.28) / extent.height, 1.3 * largest)
        return line + 0.004, None, scale
    if is_behind_table(root, setting):
        scale = min(zoom, 0.62 / extent.height, largest)
        return line + (0.3 * root.height * scale if root.height < 2.5 else -0.02), None, scale

    if setting.indoors:
        y = line if is_at_wall(root, setting) else FRONT - 0.02 * (not extent.asked)
    else:
        nearness = min(1 if extent.asked else 0.5 if root.first else 0.88, largest / zoom)
        y = setting.horizon + (FRONT - setting.horizon) * nearness
    strips = [root.within.box[1::2]] if root.within else [band[2:4] for band in setting.strips(root)]
    top, bottom = min(strips, key=lambda strip: max(strip[0] - y, y - strip[1]))
    is_small, deep = root.support == "surface" and root.height < 0.3, bottom - top
    top, bottom = top + (0.3 * deep if is_small else min(0.2 * deep, 0.035)), bottom - 0.1 * deep
    top = (top + bottom) / 2 if "train" in root.kinds else top  # where the track is drawn
    y = min(max(y, top), bottom)
    # Any nearer, it would be too small for where it stood.
    nearest = setting.horizon + (FRONT - setting.horizon) * 1.15 * largest / zoom
    if extent.asked:  # it keeps near enough to be the subject
        top = max(top, setting.horizon + _NEAR_ENOUGH * (y - setting.horizon))
    heights = top, y + 0.04 if is_at_wall(root, setting) else min(bottom, max(nearest, y + 0.01))
    return y, heights, -min(1.1 * largest, (y - 0.03) / extent.height)
