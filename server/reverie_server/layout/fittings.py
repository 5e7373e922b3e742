"""Where clothes, parts, held things and chairs go on their parent. Positions are fractions of its box."""

from reverie_server.layout.things import Spot, Thing

_Fixture = tuple[str, tuple[float, float, float, float]]

_HAND = {False: (0.95, 0.52), True: (0.72, 0.5)}  # standing, and seated
# Where clothes are on a figure, standing and seated: left, top, right and bottom.
_SLOTS = {
    "head": ((0.14, -0.05, 0.86, 0.06), (0.08, -0.06, 0.6, 0.08)),
    "eyes": ((0.26, 0.04, 0.74, 0.1), (0.22, 0.06, 0.54, 0.125)),
    "mouth": ((0.4, 0.09, 0.6, 0.13), (0.3, 0.11, 0.46, 0.16)),
    "neck": ((0.38, 0.16, 0.62, 0.44), (0.3, 0.21, 0.5, 0.48)),
    "torso": ((0.03, 0.16, 0.97, 0.52), (0.06, 0.2, 0.7, 0.58)),
    "body": ((0.02, 0.16, 0.98, 0.74), (0.05, 0.2, 0.85, 0.72)),
    "waist": ((0.18, 0.48, 0.82, 0.54), (0.08, 0.5, 0.52, 0.57)),
    "legs": ((0.16, 0.5, 0.84, 0.95), (0.08, 0.5, 0.88, 0.94)),
    "feet": ((0.08, 0.9, 0.92, 1), (0.58, 0.88, 1, 1)),
    "hands": ((0.78, 0.49, 1.02, 0.58), (0.58, 0.44, 0.8, 0.55)),
    "back": ((-0.22, 0.19, 0.3, 0.48), (-0.16, 0.22, 0.22, 0.55)),
}
_LIMBS = {"hand": "hands", "foot": "feet", "leg": "legs", "eye": "eyes", "nose": "mouth", "mouth": "mouth"}
# Where a part's centre is on its owner, and how far apart several of it lie.
_PARTS = {"top": (0.5, 0), "bottom": (0.5, 1), "front": (1, 0.4), "back": (0, 0.4), "middle": (0.5, 0.45)}
# Where the seats at a table are: across it, and how much nearer than it.
_SEATS = (-0.04, -0.02), (1.04, -0.02), (0.34, -0.07), (0.66, -0.07), (-0.3, -0.04), (1.3, -0.04)
# For an owner's drawing and a kind of thing that has a fixed place on it: that thing's drawing and box.
# Where there is no drawing, the owner's shows it already.
_FIXTURES: dict[str, dict[str, _Fixture]] = {
    "bed": {"pillow": ("", (0.06, 0.16, 0.31, 0.46)), "bedding": ("cloth", (0.27, 0.38, 0.95, 0.8))},
    "table": {"tablecloth": ("cloth", (-0.02, 0, 1.02, 0.36))},
    "tree": {"branch": ("branch", (0.3, 0.4, 0.7, 0.56))},
    "window": {"windowsill": ("shelf", (-0.05, 0.95, 1.05, 1.25))},
    "house": {"door": ("door", (0.415, 0.59, 0.585, 1))},
    "sink": {"faucet": ("", (0.35, 0, 0.65, 0.4))},
    "cake": {"candle": ("candle", (0.45, -0.4, 0.55, 0.17))},
    "birthday cake": {"candle": ("", (0.45, 0, 0.55, 0.35))},
    "staircase": {"railing": ("", (0.03, 0.26, 0.6, 0.82))},
    "fireplace": {"fire": ("", (0.33, 0.45, 0.67, 0.9)), "mantelpiece": ("", (0, 0, 1, 0.1))},
    "astronaut": {"helmet": ("", (0.15, 0, 0.65, 0.18))},
}


def fixture(owner: Thing, thing: Thing) -> _Fixture | None:
    is_special = thing.colour or (thing.asked and not owner.asked)  # so that it needs a drawing
    for kind, (drawing, box) in _FIXTURES.get(owner.drawing.removesuffix(" sitting"), {}).items():
        if kind in thing.kinds and (drawing or not is_special):
            return drawing, box
    return None


def _fill(owner: Thing, thing: Thing, left: float, top: float, right: float, bottom: float) -> Spot:
    thing.width, thing.height = (right - left) * owner.width, (bottom - top) * owner.height
    return Spot(owner.facing((left + right) / 2), bottom)


def _fixed(owner: Thing, thing: Thing, fellows: list[Thing]) -> Spot:
    thing.drawing, (left, top, right, bottom) = fixture(owner, thing) or ("", (0, 0, 1, 1))
    thing.sort = "thing" if thing.drawing else "part"
    row = [other for other in fellows if other.label == thing.label]
    step = min(0.14, 1.5 * max(min(left, 1 - right), 0) / max(len(row) - 1, 1))
    shift = (row.index(thing) - (len(row) - 1) / 2) * step
    return _fill(owner, thing, left + shift, top, right + shift, bottom)._replace(nearer=0.003)


def _worn(wearer: Thing, thing: Thing, worn: list[Thing]) -> Spot:
    slot = thing.entry.at if thing.entry.at in _SLOTS else "head" if thing.size < 0.35 else "hands"
    left, top, right, bottom = _SLOTS[slot][wearer.is_seated]
    thing.mirrored = wearer.mirrored
    if "person" in wearer.kinds and thing.sort == "worn":
        layers = [other for other in worn if {slot, other.entry.at} <= {"torso", "body"}]
        is_outer = thing is max(layers, key=lambda other: "coat" in other.kinds, default=thing)
        if not is_outer:  # what shows of a shirt under a jacket
            lapel = 0.19 * (right - left)
            left, right, bottom = left + lapel, right - lapel, top + 0.78 * (bottom - top)
        if slot == "legs":  # shorts end sooner than trousers
            bottom = min(bottom, top + thing.entry.height / wearer.entry.height)
        if slot == "hands" and thing.size > 0.2:  # a catcher's mitt is larger than its hand
            return Spot(wearer.facing(right), bottom)
        nearer = 0.001 * (1 + is_outer + (slot != "legs"))
        return _fill(wearer, thing, left, top, right, bottom)._replace(nearer=nearer)
    # An animal's head is at its front, and an odd garment keeps its own shape.
    if slot == "neck":
        thing.sort, thing.drawing = "part", ""
    thing.resize(min(0.3 * wearer.height / thing.height, 0.5 * wearer.width / thing.width))
    is_animal, share = "animal" in wearer.kinds, thing.height / wearer.height
    x = 0.78 if is_animal and slot in ("head", "eyes", "neck") else 0.5
    return Spot(wearer.facing(x), 0.1 if slot == "head" else min(top + 0.15 + share, 1))


def _part(owner: Thing, part: Thing, parts: list[Thing]) -> Spot:
    where = part.entry.at.partition(":")[2]
    row = [other for other in parts if other.entry.at.partition(":")[2] == where]
    shared = sum(other.width for other in row) if where not in ("top", "bottom") else part.width
    part.resize(min(1, 0.9 * owner.width / shared, 0.6 * owner.height / part.height))
    x, y = _PARTS.get(where, _PARTS["middle"])
    if "person" in owner.kinds and (slot := _LIMBS.get(part.entry.word)):
        spot = _fill(owner, part, *_SLOTS[slot][owner.is_seated])
        return spot._replace(x=1 - spot.x) if row.index(part) % 2 else spot
    if part.support == "wall" and part.entry.at == "0":  # a door
        y = 1
    across, down = part.width / owner.width, part.height / owner.height
    if where in ("bottom", "middle", "") and (len(row) > 1 or across < 0.3):
        x = 0.2 + 0.6 * row.index(part) / max(len(row) - 1, 1)
    elif where == "top" and "animal" in owner.kinds:
        x = 1
    part.mirrored = owner.mirrored
    return Spot(owner.facing(min(max(x, across / 2), 1 - across / 2)), min(max(y + down / 2, down), 1))


def _held(holder: Thing, thing: Thing, held: list[Thing]) -> Spot:
    x, y = _HAND[holder.is_seated] if "person" in holder.kinds else (0.97, 0.35)
    across, down = thing.width / holder.width, thing.height / holder.height
    reach, turn = divmod(held.index(thing) + any(each.entry.at == "hands" for each in holder.children), 2)
    thing.mirrored = holder.mirrored != bool(turn)
    if thing.drawing == "canopy":
        return Spot(holder.facing(0.8), 0.02, nearer=-0.01)
    if thing.support == "air" and thing.kinds & {"kite", "balloon"}:  # on its string
        return Spot(holder.facing(1 + 0.45 * across + 1.5 * (not thing.stated)), 0.2, nearer=-0.01)
    x += 0.25 * across
    # A bag hangs from the hand, a broom reaches the ground, and anything else stands up from the hand.
    hangs = thing.kinds & {"bag", "luggage", "basket", "bucket"} or (thing.support == "ground" and down > 0.6)
    bottom = y + (0.9 if hangs else 0.2) * down
    return Spot(holder.facing(1 - x if turn else x), min(bottom - 0.1 * (reach % 4), 1), nearer=0.02)


def _at(table: Thing, seat: Thing, seats: list[Thing]) -> Spot:
    x, nearer = _SEATS[seats.index(seat)]
    seat.mirrored = x > 0.5
    beyond = 0.3 * seat.width / table.width * (-1 if x < 0 else x > 1)
    return Spot(x + beyond, 1 + nearer, nearer=nearer)


FITTINGS = {"worn": _worn, "part": _part, "fixed": _fixed, "held": _held, "at": _at}
