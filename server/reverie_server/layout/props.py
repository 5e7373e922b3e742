"""Things that nobody named, which hold up those that were named. They are part of the backdrop."""

from collections.abc import Collection, Sequence

from reverie_graph.vocabulary import entries
from reverie_server.layout.things import Thing, make_thing
from reverie_server.layout.ties import SIDEWAYS

_HEADS = {"stop sign": 0.4, "traffic light": 0.52}  # the share of each drawing that is above its pole


def wearer(things: Sequence[Thing], absent: Collection[str]) -> list[Thing]:
    """Return a person for imagined clothes, or for a part such as a face, if the scene has none."""
    has_wearer = any(thing.kinds & {"person", "animal"} for thing in things)
    outfit = [thing for thing in things if thing.is_garment or thing.entry.at.startswith("person:")]
    is_needed = not (has_wearer or absent) and any(not (thing.asked and thing.drawing) for thing in outfit)
    return [make_thing("person", "", entries()["person"], None, 1)] if is_needed else []


def owners(things: Sequence[Thing], absent: Collection[str]) -> list[Thing]:
    """Return a lamp for a lampshade, and so for any part that has no drawing and one small owner."""
    present = frozenset(absent).union(*(thing.kinds for thing in things), ["person"])
    parts = (thing for thing in things if thing.sort == "part" and not (thing.drawing or thing.pin))
    names = sorted({part.entry.at.partition(":")[0] for part in parts} - present)
    found = filter(None, map(entries().get, names))
    return [make_thing(each.name, "", each, None, 1) for each in found if each.drawing and each.width < 2.5]


def table(things: Sequence[Thing], absent: Collection[str]) -> list[Thing]:
    """Return a table for the things that would otherwise lie on the floor, if there are any."""
    loose = [
        thing
        for thing in things
        if thing.is_solid and thing.support == "surface" and not (thing.parent or thing.within or thing.pin)
        if not any(child.tie in SIDEWAYS and child.support == "ground" for child in thing.children)
    ]
    is_fitted_room = any(thing.kinds & {"sink", "toilet", "stove", "oven", "bathtub"} for thing in things)
    name = "counter" if is_fitted_room or any("table" in label for label in absent) else "table"
    prop = make_thing("", "", entries()[name], None, 1)
    prop.width = min(max(prop.width * 0.65, 1.25 * sum(thing.width for thing in loose)), 1.5 * prop.width)
    prop.kinds = frozenset()  # so that it stands at the wall, behind everything
    for thing in loose:
        thing.resize(min(1, 0.6 * prop.width / thing.width))
        thing.attach(prop, "on")
    return [prop] if loose else []


def poles(things: Sequence[Thing]) -> list[Thing]:
    """Return a pole for each road sign, whose own box then holds only its head, as a corpus's does."""
    found = []
    for sign in things:
        if sign.drawing in _HEADS and not (sign.parent or sign.children or sign.within):
            found.append(pole := make_thing("", "", entries()["pole"], None, 1))
            sign.shown, sign.width, sign.height = _HEADS[sign.drawing], sign.entry.width, sign.entry.height
            pole.width, pole.height = 0.15, (1 - sign.shown) * sign.height
            sign.attach(pole, "on", stated=True)
    return found
