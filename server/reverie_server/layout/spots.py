"""Where each tied thing goes on its parent. Positions are fractions of the parent's box."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from reverie_server.layout.things import Thing
from reverie_server.layout.ties import SIDEWAYS

_HIPS = 0.3, 0.62  # of a seated figure that faces right: across and down its box
_SEATED = 0.44, 0.74  # its width and height, against its height when standing
_HAND = {False: (0.95, 0.52), True: (0.72, 0.5)}  # standing, and seated
_SINK = 0.025  # of a holder's height: what rests on it sits a little into its top, as seen from above
# Where clothes are on a figure, standing and seated: left, top, right and bottom.
_SLOTS = {
    "head": ((0.14, -0.05, 0.86, 0.06), (0.08, -0.06, 0.6, 0.08)),
    "eyes": ((0.27, 0.045, 0.73, 0.095), (0.22, 0.06, 0.54, 0.125)),
    "neck": ((0.35, 0.16, 0.65, 0.44), (0.3, 0.21, 0.5, 0.48)),
    "torso": ((0.03, 0.16, 0.97, 0.52), (0.06, 0.2, 0.7, 0.58)),
    "body": ((0.02, 0.16, 0.98, 0.74), (0.05, 0.2, 0.85, 0.72)),
    "waist": ((0.18, 0.48, 0.82, 0.54), (0.08, 0.5, 0.52, 0.57)),
    "legs": ((0.16, 0.5, 0.84, 0.95), (0.08, 0.5, 0.88, 0.94)),
    "feet": ((0.08, 0.9, 0.92, 1), (0.58, 0.88, 1, 1)),
    "hands": ((0.76, 0.46, 1, 0.55), (0.58, 0.44, 0.8, 0.55)),
    "back": ((-0.22, 0.19, 0.3, 0.48), (-0.16, 0.22, 0.22, 0.55)),
}
_LIMBS = {"hand": "hands", "foot": "feet", "leg": "legs", "eye": "eyes"}
# Where a part's centre is on its owner, and how far apart several of it lie.
_PARTS = {"top": (0.5, 0), "bottom": (0.5, 1), "front": (1, 0.4), "back": (0, 0.4), "middle": (0.5, 0.45)}
# Where the seats at a table are: across it, how far before it, and whether they face left.
_SEATS = (
    (-0.04, 0.05, False),
    (1.04, 0.05, True),
    (0.34, -0.07, False),
    (0.66, -0.07, True),
    (-0.3, -0.04, False),
    (1.3, -0.04, True),
)


class Spot(NamedTuple):
    """Where the middle of a thing's foot would best be, and how far the search may move it."""

    x: float
    y: float
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    nearer: float = 0.01  # than its parent, as a share of that one's depth
    pull: float = 1  # what straying costs


def spread(widths: Sequence[float], span: float) -> list[float]:
    """Return the centres of a row with equal gaps, as shares of its span. The first is in the middle."""
    order = [*range(0, len(widths), 2)[::-1], *range(1, len(widths), 2)]
    spare, centres = span - sum(widths), [0.0] * len(widths)
    gap = spare / (len(widths) + 1) if spare > 0 else spare / max(len(widths) - 1, 1)
    edge = gap if spare > 0 or len(widths) == 1 else 0
    for at in order:
        centres[at] = (edge + widths[at] / 2) / span if len(widths) > 1 else 0.5
        edge += widths[at] + gap
    return centres


def spots_on(parent: Thing, aspect: float) -> dict[Thing, Spot]:
    """Return a spot for each of a thing's children. They are posed, turned and sized to fit it."""
    by_tie: defaultdict[str, list[Thing]] = defaultdict(list)
    for child in parent.children:
        by_tie["sideways" if child.tie in SIDEWAYS else child.tie].append(child)
    spots: dict[Thing, Spot] = {}
    for tie, children in by_tie.items():
        if tie == "sideways":
            found = _beside(parent, children, aspect)
        elif tie in ("worn", "part", "held", "at"):
            found = [_FITTINGS[tie](parent, child, children) for child in children]
        else:
            found = _in_a_row(parent, children, tie)
        spots.update(zip(children, found, strict=True))
    return spots


def _facing(parent: Thing, x: float) -> float:
    return 1 - x if parent.mirrored else x


def _is_seated(thing: Thing) -> bool:
    return thing.drawing.endswith(" sitting")


def _worn(wearer: Thing, thing: Thing, worn: list[Thing]) -> Spot:
    slot = thing.entry.at if thing.entry.at in _SLOTS else "head"
    left, top, right, bottom = _SLOTS[slot][_is_seated(wearer)]
    thing.mirrored = wearer.mirrored
    if "person" in wearer.kinds and thing.sort == "worn":
        layers = [other for other in worn if {slot, other.entry.at} <= {"torso", "body"}]
        is_outer = thing is max(layers, key=lambda other: "coat" in other.kinds, default=thing)
        width = (right - left) * (1 if is_outer else 0.42)  # what shows of a shirt under a jacket
        if slot == "legs":  # shorts end sooner than trousers
            bottom = min(bottom, top + thing.entry.height / wearer.entry.height)
        thing.width, thing.height = width * wearer.width, (bottom - top) * wearer.height
        return Spot(
            _facing(wearer, (left + right) / 2), bottom, nearer=0.001 * (1 + is_outer + (slot != "legs"))
        )
    # An animal's head is at its front, and an odd garment keeps its own shape.
    thing.resize(min(0.4 * wearer.height / thing.height, 0.5 * wearer.width / thing.width))
    is_animal, share = "animal" in wearer.kinds, thing.height / wearer.height
    x = 0.78 if is_animal and slot in ("head", "eyes", "neck") else 0.5
    return Spot(_facing(wearer, x), 0.1 if slot == "head" else min(top + 0.1 + share, 1))


def _part(owner: Thing, part: Thing, parts: list[Thing]) -> Spot:
    where = part.entry.at.partition(":")[2]
    row = [other for other in parts if other.entry.at.partition(":")[2] == where]
    shared = sum(other.width for other in row) if where not in ("top", "bottom") else part.width
    part.resize(min(1, 0.9 * owner.width / shared, 0.6 * owner.height / part.height))
    x, y = _PARTS.get(where, _PARTS["middle"])
    if "person" in owner.kinds and (slot := _LIMBS.get(part.entry.word)):
        left, top, right, bottom = _SLOTS[slot][_is_seated(owner)]
        x = (left + right) / 2
        return Spot(_facing(owner, 1 - x if row.index(part) % 2 else x), bottom)
    if part.support == "wall" and part.entry.at == "0":  # a door
        y = 1
    across, down = part.width / owner.width, part.height / owner.height
    if where in ("bottom", "middle", "") and (len(row) > 1 or across < 0.3):
        x = 0.2 + 0.6 * row.index(part) / max(len(row) - 1, 1)
    elif where == "top" and "animal" in owner.kinds:
        x = 1
    part.mirrored = owner.mirrored
    return Spot(_facing(owner, min(max(x, across / 2), 1 - across / 2)), min(max(y + down / 2, down), 1))


def _held(holder: Thing, thing: Thing, held: list[Thing]) -> Spot:
    x, y = _HAND[_is_seated(holder)] if "person" in holder.kinds else (0.97, 0.35)
    across, down = thing.width / holder.width, thing.height / holder.height
    reach, turn = divmod(held.index(thing) + any(each.entry.at == "hands" for each in holder.children), 2)
    thing.mirrored = holder.mirrored != bool(turn)
    if "umbrella" in thing.kinds:
        return Spot(_facing(holder, 0.85), y - 0.12, nearer=-0.01)
    x += 0.25 * across
    # A bag hangs from the hand, and anything else stands up from it.
    bottom = y + (0.9 * down if thing.kinds & {"bag", "luggage", "basket", "bucket"} else 0.2 * down)
    return Spot(_facing(holder, 1 - x if turn else x), min(bottom - 0.1 * (reach % 4), 1), nearer=0.02)


def _at(table: Thing, seat: Thing, seats: list[Thing]) -> Spot:
    x, nearer, seat.mirrored = _SEATS[seats.index(seat)]
    beyond = 0.3 * seat.width / table.width * (-1 if x < 0 else x > 1)
    return Spot(x + beyond, 1 + nearer, nearer=nearer)


_FITTINGS = {"worn": _worn, "part": _part, "held": _held, "at": _at}


def _beside(parent: Thing, things: list[Thing], aspect: float) -> list[Spot]:
    reach = {-1: parent.width / 2, 1: parent.width / 2}  # how far the row has come on each side, in metres
    if any(child.tie == "at" for child in parent.children):
        reach = {side: far + 0.45 for side, far in reach.items()}
    spots = []
    for thing in things:
        freer = min(reach, key=lambda side: (reach[side], side == (1 if parent.mirrored else -1)))
        side = {"left of": -1, "right of": 1}.get(thing.tie, freer)
        aloft = thing.support in ("air", "wall", "ceiling") or parent.support in ("air", "wall", "ceiling")
        lift = 0.0
        if aloft:
            lift = (parent.height - thing.height) / 2 if parent.support != "ground" else 0.8 * parent.height
        rise = abs(lift + (thing.height - parent.height) / 2)
        centre = reach[side] + 0.1 * min(thing.width, parent.width) + thing.width / 2
        if thing.stated and thing.tie != "near":
            centre = max(centre, 1.08 * rise * max(aspect, 1))  # the line between the centres stays flat
        reach[side] = centre + thing.width / 2
        x, thing.mirrored = 0.5 + side * centre / parent.width, side > 0
        ends = sorted((x, x + side * 0.5))
        nearer = -0.02 if thing.support == "wall" or thing.size > parent.size else 0.02
        spots.append(Spot(x, 1 - lift / parent.height, (ends[0], ends[1]), nearer=nearer, pull=0.5))
    return spots


def _in_a_row(parent: Thing, things: list[Thing], tie: str) -> list[Spot]:
    """Line things up on, in, under, over, before or behind their parent."""
    is_seat = parent.kinds & {"animal", "furniture", "vehicle", "toilet", "bathtub"} and not parent.is_board
    for thing in things if tie in ("on", "in") and is_seat else ():
        if "person" in thing.kinds and thing.height > 0.8 and thing.drawing:
            thing.drawing += " sitting"
            thing.width, thing.height = (share * thing.height for share in _SEATED)
            thing.mirrored = parent.mirrored
    stated = [thing for thing in things if thing.stated]
    if tie in ("on", "in", "under"):
        room = {"on": 0.96, "in": 0.8, "under": 0.74}[tie] * parent.width
        load = sum(thing.width for thing in things)
        # One big thing may overhang what it was said to be on, but a crowd is made to fit.
        factor = min(1, room / load) if len(things) > 1 or tie != "on" or not stated else 1
        for thing in things:
            if not _is_seated(thing) or tie == "in":
                thing.resize(
                    min(factor, {"in": 1.5, "under": 0.78}.get(tie, 1e9) * parent.height / thing.height)
                )
    span = parent.width * (0.8 if tie in ("under", "in") else 1)
    if tie in ("above", "in front of", "behind"):
        span = max(span, 1.05 * sum(thing.width for thing in things) * (len(things) > 1))
    centres = dict(zip(things, spread([thing.width for thing in things], span), strict=True))
    centres.update(zip(stated, spread([thing.width for thing in stated], span), strict=True))
    spots = []
    for thing in things:
        across, down = thing.width / parent.width, thing.height / parent.height
        x = 0.5 + (centres[thing] - 0.5) * span / parent.width
        if not _is_seated(thing):
            thing.mirrored = x > 0.55 if abs(x - 0.5) > 0.05 else parent.mirrored
        spot = _level(parent, thing, tie, x, across, down)
        if tie == "on" and not thing.stated and across < 0.6 and not _is_seated(thing):
            if thing.kinds & {"pillow"} and "bed" in parent.kinds:
                spot = spot._replace(x=_facing(parent, 0.1 + across / 2))
            spot = spot._replace(x_range=(0.03 + across / 2, 0.97 - across / 2), pull=0.3)
        spots.append(spot)
    return spots


def _level(parent: Thing, thing: Thing, tie: str, x: float, across: float, down: float) -> Spot:
    top = 1 - (parent.entry.top or (0.5 if parent.is_flat else 1)) + _SINK
    if tie == "in" and (
        parent.kinds & {"furniture", "bathtub"} and parent.entry.top < 0.9 and parent.entry.top
    ):
        return Spot(x, min(max(top + 0.15, 0.51 * down), 1))
    if tie == "in":
        if (parent.kinds & {"vehicle", "building"} and "boat" not in parent.kinds) or (
            down < 0.3 and parent.height > 0.6
        ):
            return Spot(x, min(0.45 + down / 2, 0.98))
        return Spot(x, min(0.52 * down, 0.98), nearer=-0.005)  # it looks out over the rim
    if tie == "on" and _is_seated(thing):
        forwards = (0.5 - _HIPS[0]) * across * (-1 if thing.mirrored else 1)
        y = min(top + (1 - _HIPS[1]) * down, 0.48 + down / 2)
        return Spot(x + (0.5 * forwards if thing.stated else forwards), y)
    if tie == "on":
        return Spot(x, min(top, 0.48 + down / 2))
    if tie == "under":
        return Spot(x, 1.04)
    if tie == "beneath":
        return Spot(0.5, 1 + down / 2, nearer=-0.2)
    if tie == "above":
        return Spot(x, -min(0.35 * down + 0.15, 0.45 / parent.height + 0.02), nearer=-0.03)
    side = -1 if parent.mirrored else 1
    if len(parent.children) == 1:  # a little to one side, so that neither hides the other
        x += side * (0.3 + 0.2 * across if (tie == "behind") != (down > 1.2) or 0.6 < down < 1.7 else 0.12)
    step = min(0.14 * max(1, down), 0.6)
    return Spot(x, 1 + step, nearer=0.1) if tie == "in front of" else Spot(x, 1 - step, nearer=-0.1)
