"""The backdrop: indoors or out, and the bands of sky, wall, water and ground that cover the picture."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from reverie.layouts import Box
from reverie_graph.vocabulary import Entry, entries
from reverie_server.layout.habits import usual_place
from reverie_server.layout.things import ROOM_METRES, Thing

_WAYS = ("road", "rails")
_PLAIN = {"sky": "sky", "wall": "wall", "ceiling": "ceiling", "far": "hills", "water": "water"}
# Where the ground meets the sky or the wall, and the horizon, in heights of the picture from its top.
_OUTDOORS, _INDOORS, _CLOSE_UP = (0.55, 0.53), (0.73, 0.15), (0.58, -0.4)
_FAR_HEIGHT = 0.17
_CEILING_HEIGHT = 0.09
_BEYOND_TABLE = 0.1  # how much of the ground shows in a close-up


class Band(NamedTuple):
    role: str  # sky, wall, ceiling, far, water, ground or table
    drawing: str
    top: float
    bottom: float
    depth: float = 0  # if it hides the things that are further than this


class Setting(NamedTuple):
    """Where a scene is."""

    indoors: bool
    line: float  # where the ground meets the sky or the wall
    horizon: float  # where things on the ground would shrink to nothing
    bands: list[Band]
    aspect: float

    @property
    def is_close_up(self) -> bool:
        return self.bands[-1].role == "table"

    def strips(self, thing: Thing) -> list[Band]:
        """Return the bands that a thing may stand on: a boat on water, a car on the road, a tree off it."""
        role = "table" if self.is_close_up else "water" if thing.support == "water" else "ground"
        own = [band for band in self.bands if band.role == role] or self.bands[-1:]
        ways = [band for band in own if band.drawing == _way(thing)]
        if "person" in thing.kinds:
            return own
        return ways or [band for band in own if band.drawing not in _WAYS] or own


def backdrop_names(things: Sequence[Thing]) -> list[str]:
    """Return "indoors" or "outdoors", and then the stuff of the place that is named or likeliest."""
    named = next((thing.entry for thing in things if thing.sort == "place" and thing.entry.at), None)
    telling = [thing for thing in things if thing.sort in ("thing", "stuff") and not thing.first]
    place = named or usual_place(thing.entry for thing in telling for _ in range(1 + thing.asked))
    names = place.at.split(",") if place and place.at else ["outdoors"]
    stuff = {name for thing in telling if thing.sort == "stuff" for name in (thing.entry.name, _role(thing))}
    is_room = "ceiling" in stuff or ("floor" in stuff and "sky" not in stuff)
    is_room |= any(one.support == "wall" and any(each.grip(one) for each in one.children) for one in telling)
    is_open = "sky" in stuff or any(_way(thing) for thing in telling)
    side = names[0] if named else "indoors" if is_room else "outdoors" if is_open else names[0]
    if side == "outdoors" and _needs_facade(telling):
        return ["indoors", "brick wall", "sidewalk"]  # a house's front is staged as a room's wall is
    tall = (thing for thing in telling if thing.height > ROOM_METRES or "storefront" in thing.kinds)
    if any(thing.parent or thing.children or "building" in thing.kinds for thing in tall):
        side = "outdoors"
    return names if side == names[0] else [side]


def _needs_facade(things: Sequence[Thing]) -> bool:
    """Return whether a door or a window was asked for, and would stand in the open by itself."""
    openings = [thing for thing in things if thing.asked and thing.kinds & {"door", "window"}]
    is_related = any(thing.parent or thing.children for thing in openings)
    owners = (
        thing for thing in things if thing.kinds & {"building", "tower", "vehicle"} and thing.height > 1.3
    )
    return bool(openings) and not any(owner.asked or not is_related for owner in owners)


def set_scene(things: Sequence[Thing], names: Sequence[str], is_close_up: bool, aspect: float) -> Setting:
    """Return the setting, and give each stuff its band's box. A close-up has a table's top as its ground."""
    indoors = names[0] == "indoors"
    stuff = [thing for thing in things if thing.support == "backdrop"]
    line, horizon = _CLOSE_UP if is_close_up else _INDOORS if indoors else _OUTDOORS
    drawings = _drawings(things, names)
    skyline = _FAR_HEIGHT if drawings.get("far") and not indoors else 0
    for thing in stuff:
        if thing.pin and _role(thing) in ("sky", "wall") and 0.2 < (moved := thing.pin.ymax + skyline) < 0.85:
            line, horizon = moved, horizon + moved - line
    edge = line
    if is_close_up and (not indoors or any(_role(thing) == "ground" for thing in stuff)):
        line -= _BEYOND_TABLE

    back = "wall" if indoors else "sky"
    # Of a sky and a sunset, or a wall and its bricks, the less plain is painted.
    bands = [Band(back, max(drawings.get(back, [back]), key=lambda drawing: drawing != back), 0.0, line)]
    if indoors and "ceiling" in drawings:
        bands.append(Band("ceiling", drawings["ceiling"][0], 0.0, _CEILING_HEIGHT))
    if skyline:
        bands.append(Band("far", drawings["far"][0], line - _FAR_HEIGHT, line))
    asked = [thing.root for thing in things if thing.asked and thing.is_solid]
    if line < (end := edge if is_close_up else 1.0):
        bands += _strips(drawings, line, end, asked, {thing.drawing for thing in stuff})
    bands += [Band("table", "tabletop", edge, 1.0)] * is_close_up

    for thing in stuff:
        own = [band for band in bands if band.role == _role(thing)]
        if own:
            own = [band for band in own if band.drawing == thing.drawing] or own[:1]
            bottom = own[-1].bottom - skyline * (_role(thing) == "sky")
            thing.box, thing.drawing = Box(0.0, own[0].top, 1.0, bottom), own[0].drawing
        elif _role(thing) == "wall":  # a garden's, at the back of the ground
            thing.box, thing.drawing = Box(0.0, line - _FAR_HEIGHT / 2, 1.0, line), "brick"
        elif _role(thing) in ("sky", "far") and indoors:
            thing.box, thing.drawing = Box(0.74, 0.2 * line, 0.95, 0.65 * line), "window"
        elif _role(thing) == "ceiling":
            thing.sort = "quality"
        else:  # a patch of it, such as a pool indoors
            thing.box = Box(0.62, line + 0.1 * (1 - line), 0.98, line + 0.6 * (1 - line))
    return Setting(indoors, edge, horizon, bands, aspect)


def _role(stuff: Thing) -> str:
    return "table" if stuff.drawing == "tabletop" else _role_of(stuff.entry)


def _role_of(entry: Entry) -> str:
    return "sky" if entry.drawing == "underwater" else entry.at or "ground"  # it fills the picture's back


def _way(thing: Thing) -> str:
    """Return what a thing drives on, if it does."""
    drives = "vehicle" in thing.kinds and thing.support == "ground"
    return ("rails" if "train" in thing.kinds else "road") * drives


def _drawings(things: Sequence[Thing], names: Sequence[str]) -> dict[str, list[str]]:
    """Return what is painted in each role: the scene's own stuff, else its place's, and what things need."""
    indoors = names[0] == "indoors"
    ground = "floorboards" if indoors else "grass"
    usual: dict[str, list[str]] = {}
    for entry in (entries()[name] for name in names[1:] if name in entries()):
        ground = (entry.at == "ground" and entry.drawing) or ground
        usual.setdefault(_role_of(entry), []).append(entry.drawing or _PLAIN.get(entry.at, ground))
    own: dict[str, list[str]] = {}
    for thing in things:
        if thing.support == "backdrop":
            thing.drawing = thing.drawing or _PLAIN.get(_role(thing), ground)
            own.setdefault(_role(thing), []).append(thing.drawing)
    drawings = {role: list(dict.fromkeys(each)) for role, each in (usual | own).items()}

    loose = [thing for thing in things if thing.is_solid and not (thing.parent or thing.within)]
    kinds = frozenset().union(*(thing.kinds for thing in loose))
    if not kinds.isdisjoint(("moon", "star")) and drawings.get("sky", ["sky"]) == ["sky"]:
        drawings["sky"] = ["night"]
    if not (indoors or "ground" in own or kinds.isdisjoint(("snowman", "igloo"))):
        drawings["ground"] = ["snow"]
    if "underwater" in drawings.get("sky", ()):
        for thing in loose:  # what swims is then placed as if it flew
            thing.support = "air" if thing.support == "water" else thing.support
        return {"sky": ["underwater"], "ground": drawings.get("ground", ["sand"])}
    if indoors:
        drawings.pop("water", None)
    elif any(thing.support == "water" for thing in loose):
        drawings.setdefault("water", ["water"])
    if "water" not in drawings or any(thing.support not in ("water", "air") for thing in loose):
        grounds = drawings.setdefault("ground", ["moonscape" if drawings.get("sky") == ["space"] else ground])
        if not indoors and "train" in kinds and "rails" not in grounds:
            grounds.append("rails")
        if grounds == ["pavement"] and ("road" in names or kinds & {"car", "bus", "truck"}):
            grounds.append("road")
        if set(grounds) <= set(_WAYS):
            grounds.append("grass" if kinds & {"house", "tree", "mammal"} else "pavement")
    is_bare = "water" not in drawings and all(thing.entry.at != "far" for thing in loose)
    if is_bare and drawings.get("sky") != ["space"]:  # such a horizon looks unfinished
        is_green = "grass" in drawings["ground"] or "field" in drawings["ground"]
        drawings.setdefault("far", ["city"] if "pavement" in drawings["ground"] else ["hills"] * is_green)
    return drawings


def _strips(
    drawings: dict[str, list[str]], top: float, end: float, asked: Sequence[Thing], named: set[str]
) -> list[Band]:
    """Divide the ground into strips. The one that what was asked for stands on is wide, and in front."""
    grounds = sorted(drawings.get("ground", []), key=lambda drawing: drawing == "pavement")
    water = [("water", drawing) for drawing in drawings.get("water", [])[:1]]
    ways = [("ground", drawing) for drawing in grounds if drawing in _WAYS]
    verges = [("ground", drawing) for drawing in grounds if drawing not in _WAYS]
    verges.sort(key=lambda verge: any(thing.within and thing.within.drawing == verge[1] for thing in asked))
    wet = [thing for thing in asked if thing.is_in_water]
    on_land = [thing for thing in asked if thing.support in ("ground", "surface") and thing.entry.at != "far"]
    if wet and set(on_land) <= set(wet):
        strips = [*verges, *ways, *water]
    elif all(_way(each) or each.size > 5 or "building" in each.kinds for each in on_land) and (
        on_land or not asked
    ):
        strips = [*water, *verges, *ways]
    else:
        strips = [*water, *verges, *ways, *verges[-1:] * bool(ways)]
    shares = [1.0 if strip in ways else 0.3 if strip in verges and ways else 0.8 for strip in strips]
    shares[-1] = 1.7
    if strips[-1] in ways and verges and not all(map(_way, on_land)):  # a house needs ground behind its road
        shares[len(water) + len(verges) - 1] = 2.6
    for at, (_, drawing) in enumerate(strips):
        shares[at] = max(1.8 * shares[at], 1.5) if drawing in named else shares[at]
    edges = [top + (end - top) * done / sum(shares) for done in accumulate(shares[:-1], initial=0.0)]
    return [Band(*strip, *span) for strip, span in zip(strips, pairwise([*edges, end]), strict=True)]
