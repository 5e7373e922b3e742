"""Where each tied thing goes on its parent. Positions are fractions of the parent's box."""

from collections import defaultdict
from collections.abc import Sequence

from reverie_server.layout.fittings import FITTINGS
from reverie_server.layout.things import Spot, Thing
from reverie_server.layout.ties import SIDEWAYS

_HIPS = 0.3, 0.62  # of a seated figure that faces right: across and down its box
_SINK = 0.025  # of a holder's height: what rests on it sits a little into its top, as seen from above
_ROOM = {"on": 0.96, "in": 0.9, "under": 0.74}  # the share of a parent's width that a row may take
_HEADROOM = {"in": 1.5, "under": 0.78}  # and of its height
_SUMMIT = 0.39, 0.5  # where a hill is highest, and the share of its width that things stand on
_ALOFT = "air", "wall", "ceiling"
_OFF_WALL = 0.2  # metres by which the foot of a thing near a wall is lower in the picture than the wall's
_MOST_GROWTH = 3, 1.4  # of a small parent and a large one, to take what was said to be there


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


def make_room(family: Sequence[Thing]) -> None:
    """Let each parent grow to hold what was said to be there."""
    for parent in reversed(family):
        loads: defaultdict[str, list[float]] = defaultdict(list)
        for thing in parent.children:
            if thing.stated and thing.tie in _ROOM and not _is_in_vase(thing):
                loads[thing.tie].append(thing.width / _ROOM[thing.tie])
        # One horse may overhang an astronaut, but no pizza its plate.
        is_dish = parent.support == "surface" and all(child.support == "surface" for child in parent.children)
        rows = [sum(each) for tie, each in loads.items() if len(each) > 1 or tie == "in" or is_dish]
        needed = max(rows, default=0) * (1.15 if is_dish else 1)
        parent.resize(min(max(needed / parent.width, 1), _MOST_GROWTH[parent.entry.height > 0.5]))


def _is_in_vase(thing: Thing) -> bool:
    """Return whether it stands in a narrow vessel, where its fellows may overlap it."""
    vessel = thing.parent
    if vessel is None or thing.tie != "in":
        return False
    return vessel.width < vessel.height < 2 * thing.height or "flowerpot" in vessel.kinds


def place_children(parent: Thing, aspect: float) -> None:
    """Give a spot to each of a thing's children. They are turned and sized to fit it."""
    for tie in dict.fromkeys(map(_group, parent.children)):
        children = [child for child in parent.children if _group(child) == tie]
        if tie in FITTINGS:
            spots = [FITTINGS[tie](parent, child, children) for child in children]
        else:
            spots = _beside(parent, children, aspect) if tie == "beside" else _in_a_row(parent, children, tie)
        for child, spot in zip(children, spots, strict=True):
            if parent.shown < 1:  # what it wears is cropped with it
                child.height -= min(max(spot.y - parent.shown, 0) * parent.height, 0.7 * child.height)
                spot = spot._replace(y=min(spot.y / parent.shown, 1))
            child.spot = spot


def _group(thing: Thing) -> str:
    return "beside" if thing.tie in SIDEWAYS else thing.tie


def _beside(parent: Thing, things: list[Thing], aspect: float) -> list[Spot]:
    reach = {-1: parent.width / 2, 1: parent.width / 2}  # how far the row has come on each side, in metres
    if any(child.tie == "at" for child in parent.children):
        reach = {side: far + 0.45 for side, far in reach.items()}
    spots = []
    for thing in things:
        freer = min(reach, key=lambda side: (reach[side], side == (1 if parent.mirrored else -1)))
        side = {"left of": -1, "right of": 1}.get(thing.tie, freer)
        lift = 0.0
        if parent.is_built_in and thing.support not in _ALOFT:
            lift = -parent.sill - _OFF_WALL
        elif thing.support in _ALOFT or parent.support in _ALOFT:
            lift = (parent.height - thing.height) / 2 if parent.support != "ground" else 0.8 * parent.height
        rise = abs(lift + (thing.height - parent.height) / 2)
        centre = reach[side] + 0.1 * min(thing.width, parent.width) + thing.width / 2
        if thing.stated and thing.tie != "near":
            centre = max(centre, 1.08 * rise * max(aspect, 1))  # the line between the centres stays flat
        reach[side] = centre + thing.width / 2
        x, thing.mirrored = 0.5 + side * centre / parent.width, side > 0
        ends = sorted((x, x + side * 0.5))
        is_behind = thing.support == "wall" or (thing.size > parent.size and not parent.is_built_in)
        nearer = -0.02 if is_behind else 0.02
        spots.append(Spot(x, 1 - lift / parent.height, (ends[0], ends[1]), nearer=nearer, pull=0.5))
    return spots


def _in_a_row(parent: Thing, things: list[Thing], tie: str) -> list[Spot]:
    """Line things up on, in, under, over, before or behind their parent."""
    stated, widths = [thing for thing in things if thing.stated], {thing: thing.width for thing in things}
    load = sum(widths.values())
    span = _ROOM[tie] * parent.width if tie in _ROOM else max(parent.width, 1.05 * load * (len(things) > 1))
    # One big thing may overhang what it was said to be on, but a crowd is made to fit.
    if tie in _ROOM and not (tie == "on" and len(things) == len(stated) == 1):
        for thing in things:
            if thing.support == "surface" and not thing.asked:  # it must not dwarf what it lies on
                thing.resize(min(1, 0.5 * parent.width / thing.width + (thing.height > 0.5 * thing.width)))
            if not thing.is_seated:
                row = [thing] if _is_in_vase(thing) else stated if thing.stated else things
                headroom = _HEADROOM.get(tie, 1e9) * parent.height / thing.height
                thing.resize(min(1, span / sum(widths[each] for each in row), headroom))
    if tie == "on" and parent.entry.at == "far":
        span *= _SUMMIT[1]
    if _is_in_vase(things[0]):  # they fan out
        span = min(load, 0.95 * parent.width + things[0].width)
    centres = dict(zip(things, spread([thing.width for thing in things], span), strict=True))
    centres.update(zip(stated, spread([thing.width for thing in stated], span), strict=True))
    spots = []
    for thing in things:
        across, down = thing.width / parent.width, thing.height / parent.height
        x = 0.5 + (centres[thing] - 0.5) * span / parent.width
        thing.mirrored = parent.mirrored if thing.is_seated or abs(x - 0.5) < 0.05 else x > 0.5
        spot = (_resting if tie in ("on", "in") else _clear_of)(parent, thing, x, down)
        if tie == "on" and across < 0.6 and not (thing.stated or thing.is_seated):
            spot = spot._replace(x_range=(0.03 + across / 2, 0.97 - across / 2), pull=0.3)
        spots.append(spot._replace(nearer=spot.nearer + 0.002 * thing.asked))
    return spots


def _resting(parent: Thing, thing: Thing, x: float, down: float) -> Spot:
    if thing.tie == "on" and (grip := thing.grip(parent)):
        return Spot(x, grip + down)
    if parent.entry.at == "far":  # on its slopes, and so lower towards each side
        return Spot(x - 0.5 + parent.facing(_SUMMIT[0]), min(0.2 + 1.8 * abs(x - 0.5), 0.48 + down / 2))
    rest = 0.5 if parent.drawing == "pond" else 0.8 if parent.sort == "part" else 1
    top = 1 - (parent.entry.top or rest) + _SINK
    is_furniture = "furniture" in parent.kinds and 0 < parent.entry.top < 0.9
    is_tucked_in = "boat" in parent.kinds or (thing.tie == "in" and "seat" not in parent.kinds)
    if (thing.is_seated and is_tucked_in) or not (thing.tie == "on" or is_furniture):
        return _inside(parent, thing, x, down)
    if thing.is_seated:  # its hips are on the seat, and its knees before it
        forwards = (0.5 - _HIPS[0]) * thing.width / parent.width * (-1 if thing.mirrored else 1)
        x = parent.facing(0.4) if parent.entry.at == "ridden" and len(parent.children) == 1 else x
        x, top = x + forwards / (1 + thing.stated), top + (1 - _HIPS[1]) * down
    top += 0.25 * (parent.support == "surface" and parent.entry.top <= 0.5)  # a plate is seen from above
    return Spot(x, min(top, 0.48 + down / 2) if thing.tie == "on" else min(max(top, 0.51 * down), 1))


def _inside(parent: Thing, thing: Thing, x: float, down: float) -> Spot:
    rim = 1 - (parent.entry.top or 1)
    if "vehicle" in parent.kinds and "boat" not in parent.kinds and parent.entry.height > 1.3:
        thing.shown = min(0.55, 0.28 / down)  # at a window
        return Spot(x, 0.4)
    if thing.is_seated and "building" not in parent.kinds:
        thing.shown = 0.55
        return Spot(parent.facing(0.39) if x == 0.5 else x, 0.58, nearer=-0.005)
    if parent.drawing == "bowl" and thing.drawing in ("bowl of food", "fruit") and x == 0.5:
        thing.resize(0.97 * parent.width / thing.width)  # its drawing has a bowl, which lies over this one
        return Spot(x, 0.99)
    if parent.drawing == "fishbowl":  # it shows through the glass
        thing.resize(0.6)
        return Spot(x, min(0.52 + 0.3 * down, 0.98))
    is_roomy = parent.entry.height > 1.2 or down < (0.55 if parent.entry.height > 0.35 else 0.25)
    if is_roomy and not parent.entry.top:
        return Spot(x, min(0.52 + down / 2, 0.98))
    if parent.entry.top and not (_is_in_vase(thing) or parent.kinds & {"basket", "box", "bathtub", "boat"}):
        return Spot(x, min(max(rim + 0.075, 0.51 * down), 0.98))  # its opening shows, as a bowl's does
    return Spot(x, min(max(rim + 0.2, 0.52 * down), 0.98), nearer=-0.005)  # it looks out over the rim


def _clear_of(parent: Thing, thing: Thing, x: float, down: float) -> Spot:
    if thing.tie == "under":
        return Spot(x, 1.04)
    if thing.tie == "above":
        return Spot(x, -min(0.35 * down + 0.15, 0.45 / parent.height + 0.02), nearer=-0.03)
    forwards = 1 if thing.tie == "in front of" else -1
    if sum(child.tie == thing.tie for child in parent.children) == 1:
        # It stands to one side, the more so if the nearer of the two is large enough to hide the other.
        x = parent.facing(0.92 if down**forwards > 0.6 else 0.62)
    if parent.is_built_in and thing.support not in _ALOFT:  # nothing shows behind a wall
        return Spot(x, 1 + (parent.sill + 2 * _OFF_WALL) / parent.height, nearer=0.1)
    if forwards > 0 and down < 0.4:  # a small thing comes well forward, and so looks larger
        thing.resize(1.5)
        return Spot(x, 1.3, nearer=1 - 1 / 1.5)
    return Spot(x, 1 + forwards * min(0.14 * max(down, 0.5), 0.6), nearer=0.1 * forwards)
