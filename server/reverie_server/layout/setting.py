"""The backdrop: indoors or out, and the bands of sky, wall, water and ground that cover the picture."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from reverie.layouts import Box
from reverie_graph.vocabulary import entries
from reverie_server.layout.habits import usual_place
from reverie_server.layout.things import Thing

WAYS = ("road", "rails")

_PLAIN = {"sky": "sky", "wall": "wall", "ceiling": "ceiling", "far": "hills", "water": "water"}
_FAR_HEIGHT = 0.17
_CEILING_HEIGHT = 0.09
_SHORE = 0.36  # the share of the ground that water takes, behind land
_DARK = {"night", "space"}


class Band(NamedTuple):
    role: str  # sky, wall, ceiling, far, water or ground
    drawing: str
    top: float
    bottom: float


@dataclass
class Setting:
    """Where a scene is. Heights are fractions of the picture's, from the top."""

    indoors: bool
    line: float  # where the ground meets the sky or the wall
    horizon: float  # where things on the ground would shrink to nothing
    bands: list[Band] = field(default_factory=list)

    @property
    def is_night(self) -> bool:
        return any(band.drawing in _DARK for band in self.bands)

    def strips(self, thing: Thing) -> list[Band]:
        """Return the bands that a thing may stand on: a boat on water, a car on the road, a tree off it."""
        role = "water" if thing.support == "water" else "ground"
        own = [band for band in self.bands if band.role == role] or self.bands[-1:]
        way = "rails" if "train" in thing.kinds else "road"
        drives = "vehicle" in thing.kinds and any(band.drawing == way for band in own)
        return [band for band in own if (band.drawing == way if drives else band.drawing not in WAYS)] or own


def backdrop_names(things: Sequence[Thing]) -> list[str]:
    """Return "indoors" or "outdoors", and then the stuff of the place that is named or likeliest."""
    places = [thing.entry for thing in things if thing.sort == "place" and thing.entry.at]
    known = [thing.entry for thing in things if thing.sort != "quality" and not thing.first]
    place = places[0] if places else usual_place(known)
    names = place.at.split(",") if place and place.sort == "place" and place.at else ["outdoors"]
    roles = {thing.entry.at for thing in things if thing.sort == "stuff"}
    if "sky" in roles and "ceiling" not in roles and not (places and names[0] == "indoors"):
        side = "outdoors"
    elif "ceiling" in roles or (
        "wall" in roles and not places and any(t.entry.name == "floor" for t in things)
    ):
        side = "indoors"
    else:
        side = names[0]
    return names if side == names[0] else [side]


def set_scene(things: Sequence[Thing], names: Sequence[str], is_close_up: bool) -> Setting:
    """Return the setting, and give each stuff its band's box. A close-up has a table's top as its ground."""
    indoors = names[0] == "indoors"
    stuff = [thing for thing in things if thing.support == "backdrop"]
    usual = [entries()[name] for name in names[1:] if name in entries()]
    ground = "floorboards" if indoors else "grass"
    drawings: dict[str, list[str]] = {}
    for entry in usual:
        ground = entry.drawing if entry.at == "ground" and entry.drawing else ground
        drawings.setdefault(entry.at, []).append(entry.drawing or _PLAIN.get(entry.at, ground))
    for thing in stuff:
        thing.drawing = thing.drawing or _PLAIN.get(_role(thing), ground)
    for role in dict.fromkeys(map(_role, stuff)):
        drawings[role] = list(dict.fromkeys(thing.drawing for thing in stuff if _role(thing) == role))
    supports = {thing.support for thing in things if thing.is_solid and not thing.parent and not thing.within}
    if is_close_up:
        drawings = {role: each for role, each in drawings.items() if role != "water"} | {
            "ground": ["tabletop"]
        }
    elif "water" in supports and not indoors:
        drawings.setdefault("water", ["water"])
    if "water" not in drawings or indoors or supports - {"water", "air"}:
        grounds = drawings.setdefault("ground", [ground])
        if not indoors and "rails" not in grounds and any("train" in thing.kinds for thing in things):
            grounds.append("rails")
        if set(grounds) <= set(WAYS):
            grounds.append(
                "pavement"
                if any("building" in t.kinds and "house" not in t.kinds for t in things)
                else "grass"
            )
    is_traffic = not any(
        t.asked and t.support == "ground" and t.is_solid and t.size < 5 and "vehicle" not in t.root.kinds
        for t in things
    )

    line, horizon = (0.56, -0.3) if is_close_up else (0.73, 0.15) if indoors else (0.56, 0.54)
    for thing in stuff:
        if thing.pin and _role(thing) in ("sky", "wall") and 0.2 < thing.pin.ymax < 0.85:
            line, horizon = thing.pin.ymax, horizon + thing.pin.ymax - line
    setting = Setting(indoors, line, horizon, _bands(drawings, indoors, line, is_traffic))
    if setting.bands[0].drawing == "sky" and any(thing.kinds & {"moon", "star"} for thing in things):
        setting.bands[0] = setting.bands[0]._replace(drawing="night")
    for thing in stuff:
        own = [band for band in setting.bands[::-1] if band.role == _role(thing)]
        if band := next((band for band in own if band.drawing == thing.drawing), own[0] if own else None):
            thing.box, thing.drawing = Box(0.0, band.top, 1.0, band.bottom), band.drawing
        elif _role(thing) == "wall":  # a garden's, at the back of the ground
            thing.box = Box(0.0, line - _FAR_HEIGHT, 1.0, line)
        else:  # the sky from indoors, or a floor beyond the table: a glimpse of it
            thing.box = Box(0.72, line - 0.45, 0.96, line - 0.15)
    return setting


def _role(stuff: Thing) -> str:
    return stuff.entry.at or "ground"


def _bands(drawings: dict[str, list[str]], indoors: bool, line: float, is_traffic: bool) -> list[Band]:
    back = "wall" if indoors else "sky"
    # Of a sky and a sunset, or a wall and its bricks, the less plain is painted.
    bands = [Band(back, max(drawings.get(back, [back]), key=lambda drawing: drawing != back), 0.0, line)]
    if indoors and "ceiling" in drawings:
        bands.append(Band("ceiling", drawings["ceiling"][0], 0.0, _CEILING_HEIGHT))
    if not indoors and "far" in drawings:
        bands.append(Band("far", drawings["far"][0], line - _FAR_HEIGHT, line))
    grounds = drawings.get("ground", [])
    if "water" in drawings:
        shore = line + _SHORE * (1 - line) if grounds else 1.0
        bands.append(Band("water", drawings["water"][0], line, shore))
        line = shore
    ways, verges = ([each for each in grounds if (each in WAYS) == is_way] for is_way in (True, False))
    # A road runs between verges. The near one is left out where the traffic is what matters.
    strips = [(verge, 0.8) for verge in sorted(verges, key=lambda verge: verge == "pavement")]
    strips += [(way, 2.0 if is_traffic else 1.0) for way in ways]
    strips += [(strips[len(verges) - 1][0], 1.2)] if ways and verges and not is_traffic else []
    edges = [
        line + (1 - line) * done / sum(share for _, share in strips)
        for done in accumulate(share for _, share in strips)
    ]
    tops, bottoms = [line, *edges[:-1]], [*edges[:-1], 1.0]
    return bands + [
        Band("ground", strip, top, bottom)
        for (strip, _), top, bottom in zip(strips, tops, bottoms, strict=False)
    ]
