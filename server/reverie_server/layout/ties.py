"""Which thing is placed by which: first as the caller stated, and then as is usual."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import tee

from reverie_graph.vocabulary import Entry, entries
from reverie_server.layout.fittings import fixture
from reverie_server.layout.habits import usual_ties
from reverie_server.layout.models import PILED, Models
from reverie_server.layout.things import CAPTIONED, Stated, Thing, kind_names

SIDEWAYS = ("left of", "right of", "beside", "near")

_CONVERSES = {"left of": "right of", "in front of": "behind", "beside": "beside", "near": "near"}
_CONVERSES |= {converse: relation for relation, converse in _CONVERSES.items()}
_USUALLY = 0.5  # the share of a pair's images that makes a habit
_HOLDERS = ("table", "counter", "cabinet", "shelf")
_SMALL_METRES = 0.75  # what is smaller belongs on a table
_MOST_LOAD = 1.1  # the widths of what rests on a thing, against its own


def tie_stated(statements: Sequence[Stated]) -> None:
    """Tie things as the relations say, where that makes a tree. What holds a thing up comes first."""
    for stated in sorted(statements, key=lambda stated: stated.relation in (*_CONVERSES, "between")):
        if stated.relation == "between":
            for subject in stated.subjects:
                _tie_across(subject, "right of", stated.others[0])
            _tie_across(stated.others[-1], "right of", stated.others[0])
            continue
        for subject, other in stated.pairs():
            if stated.stands_before(other):
                continue
            if not other.is_solid:
                if stated.stands_in(subject, other) and other.sort not in CAPTIONED:
                    subject.within = other
            elif stated.relation in _CONVERSES:
                _tie_across(subject, stated.relation, other)
            elif subject.is_solid:
                _tie_upright(subject, stated.relation, other)


def _tie_upright(subject: Thing, relation: str, other: Thing) -> None:
    if relation in ("holding", "wearing"):
        other.attach(subject, "held" if relation == "holding" else "worn", stated=True)
    elif relation == "under" and other.drawing == "umbrella" and "person" in subject.kinds:
        other.attach(subject, "held", stated=True)
    elif relation == "under":
        is_aloft = other.support in ("air", "wall", "ceiling")
        is_taller = other.support in ("ground", "water") and other.height > 1.1 * subject.height
        if not (is_taller and subject.attach(other, "under", stated=True)):
            other.attach(subject, "above" if is_aloft else "on", stated=True)
    elif relation == "below":
        other.attach(subject, "above", stated=True)
    else:
        subject.attach(other, "on" if relation == "riding" else relation, stated=True)


def _tie_across(subject: Thing, relation: str, other: Thing) -> None:
    a, b = subject.root, other.root
    needs_table = [one.support == "surface" for one in (a, b) if not one.is_built_in]
    share_holder = any(needs_table) and all(needs_table) and relation in SIDEWAYS
    keeps_to_road = relation == "in front of" and a.kinds & {"car", "bus", "truck"} and "building" in b.kinds
    is_in_use = relation == "near" and "person" in a.kinds and b.support == "surface"  # it keeps its table
    if a is b or not subject.is_solid or a.within or share_holder or keeps_to_road or is_in_use:
        return  # the search sorts them
    draws_up = a.kinds & {"person", "chair", "stool"} and b.kinds & {"table", "piano"}
    if relation == "near" and draws_up and len(b.children) < 6:
        a.attach(b, "at", stated=True)
    elif _firmness(a) > _firmness(b):
        b.attach(a, _CONVERSES[relation], stated=True)
    else:
        a.attach(b, relation, stated=True)


def _firmness(thing: Thing) -> int:
    """Of two things side by side, the firmer keeps its usual place and the other comes to it."""
    return 2 if thing.is_built_in else thing.support == "ground"


def tie_usual(things: Sequence[Thing], models: Models, indoors: bool) -> None:
    """Give what is still loose a wearer, an owner, a holder or a neighbour, where the scene has one."""
    # Staff come last, so that the wheelchair is the patient's.
    solid = [each for each in things if each.is_solid]
    solid.sort(key=lambda each: (not each.asked, "worker" in each.kinds, -each.size))
    for thing in solid:
        if thing.parent or thing.within or any(child.tie in _CONVERSES for child in thing.children):
            continue
        # Those with fewest of its kind come first, so that several tables or people each get their share.
        others = [other for other in solid if other.label != thing.label and other.root is not thing]
        others.sort(key=lambda other: sum(_is_like(child, thing) for child in other.children))
        offers = _offers(thing, others, models, indoors)
        suitable, again = tee(each for each in offers if _suits(thing, *each, models))
        # A crowded sofa or table is better than another table.
        crowded = (each for each in again if each[0] == "on" and thing.support == "surface")
        if best := next((each for each in suitable if _has_room(thing, *each)), None) or next(crowded, None):
            thing.attach(best[1], best[0])
    for thing in solid:
        if not thing.parent:
            thing.support = _usual_level(thing, things, models) or _footing(thing, indoors)


def _usual_level(thing: Thing, things: Sequence[Thing], models: Models) -> str:
    """Return "ground" for an aircraft and "air" for a ball, if the corpus has them so in this company."""
    if thing.within or any(child.stated for child in thing.children):
        return ""
    for other in things:
        shares = models.shares(thing.label, other.label)
        if shares and other.support != "air" and other.entry.at != "sky":
            if thing.support == "air" and "vehicle" in thing.kinds and shares.apart < _USUALLY:
                return "ground"
            if "ball" in thing.kinds and "person" in other.kinds and shares.above > _USUALLY:
                return "air"
    return ""


def _is_like(a: Thing, b: Thing) -> bool:
    """Return whether one person would not wear both. A shirt goes under a coat, but not under a dress."""
    layers = [(thing.entry.at.replace("body", "torso"), "coat" in thing.kinds) for thing in (a, b)]
    return a.label == b.label or (a.sort == "worn" and layers[0] == layers[1])


def _offers(thing: Thing, others: list[Thing], models: Models, indoors: bool) -> Iterator[tuple[str, Thing]]:
    """Yield the ties that a thing might have: to what the corpus shows it in, and then by its habits."""
    yield from (("fixed", other) for other in others if fixture(other, thing))
    is_part = thing.sort == "part" or thing.support == "corpus" or (thing.support == "wall" and not indoors)
    if is_part or thing.support == "surface" or "animal" in thing.kinds:
        for other in others:
            shares = models.shares(thing.label, other.label)
            if shares and shares.inside > _USUALLY and other.size > thing.size and other.sort == "thing":
                yield "part" if is_part else "on", other
    footing = _footing(thing, indoors)
    for tie, kind in _habits(thing.entry, footing, indoors):
        yield from ((tie, other) for other in others if kind in other.kinds)
    if thing.first and thing.first.tie == "on":
        yield from (("on", other) for other in others if other is thing.first.parent)
    elif footing == "surface" and thing.height < _SMALL_METRES:
        yield from (("on", other) for kind in _HOLDERS for other in others if kind in other.kinds)
        is_handy = thing.size < 0.4 and not (indoors and thing.entry.at.startswith("desk"))
        people = (other for other in others if "person" in other.kinds and is_handy)
        yield from (("held", each) for each in people if (each.asked if thing.asked else not indoors))


@cache
def _habits(entry: Entry, footing: str, indoors: bool) -> list[tuple[str, str]]:
    """Return the ties that the vocabulary and the demo give an entry, with the kind that each is to."""
    kinds, usual = kind_names(entry), usual_ties(entry)
    is_person = "person" in kinds
    rests = is_person or "animal" in kinds or entry.support in ("surface", "water")
    wearers = [kind for tie, kind in usual if tie == "worn by" and kind != "person"]
    habits = (
        (entry.sort == "worn", [*(("worn", kind) for kind in wearers), ("worn", "person")]),
        (entry.sort == "part", [("part", owner) for owner in entry.at.partition(":")[0].split(",")]),
        (entry.at == "held", [("held", kind) for tie, kind in usual if tie == "held by"]),
        (entry.at == "held" or "kite" in kinds, [("held", "person")]),
        (is_person, [("on", each.name) for each in entries().values() if is_person and each.at == "ridden"]),
        (entry.support == "wall" and not indoors, [("part", "building"), ("part", "tower")]),
        (rests, [(tie, kind) for tie, kind in usual if tie in ("on", "in")]),
        ("plant" in kinds, [("in", "vase")] * ("flower" in kinds) + [("in", "flowerpot")]),
        (entry.support in ("wall", "ceiling"), [(tie, kind) for tie, kind in usual if tie == "above"]),
        ("curtain" in kinds, [("beside", "window")]),
        (entry.support == "surface", [("on", holder) for holder in entry.at.split(",")]),
        (not kinds.isdisjoint(("chair", "stool")) and "armchair" not in kinds, [("at", "table")]),
        (is_person, [("on", "seat")]),
        (footing == "ground", [(tie, kind) for tie, kind in usual if tie == "beside"]),
    )
    return [tie for applies, ties in habits if applies for tie in ties]


def _suits(thing: Thing, tie: str, other: Thing, models: Models) -> bool:
    if tie == "in" and "plant" in thing.kinds:  # it stands out of its vase or pot
        return thing.height < 4 * other.height
    if tie == "in" or (tie == "on" and other.entry.top < 0.8):  # it would lie within the other's box
        shares = models.shares(thing.label, other.label)
        if shares and shares.inside < PILED and other.entry.at != "ridden":
            return False
    if tie == "on":
        if other.support == "surface" and other.height > 0.5 * other.width:  # only a plate or the like
            return False
        if "animal" in thing.kinds:
            return thing.height < 0.7 and not other.kinds.isdisjoint(("bed", "seat"))
        is_low = other.support == "wall" or other.height * other.entry.top < 1.3 or "person" in thing.kinds
        is_small = thing.entry.height < 0.9 + ("person" in thing.kinds)
        return other.entry.at == "ridden" or (other.entry.top > 0 and is_low and is_small)
    if tie == "at":
        return other.height > 0.65 and other.width > 0.7
    if tie == "beside":
        is_peer = other.asked >= thing.asked and other.size < 4 * thing.size
        return is_peer and other.support == thing.support and not other.parent
    return tie != "held" or thing.entry.at == "held" or not thing.first


def _has_room(thing: Thing, tie: str, other: Thing) -> bool:
    fellows = [child for child in other.children if child.tie == tie]
    load = sum(child.width for child in fellows) + thing.width
    if tie == "worn":
        is_only = thing.entry.at in ("head", "eyes", "legs") and not thing.asked
        like = sum(child.label == thing.label or (is_only and _is_like(child, thing)) for child in fellows)
        return like <= (thing.entry.at in ("feet", "hands"))
    if tie == "on" and "person" in thing.kinds:
        return not fellows or (other.entry.at != "ridden" and load < 0.7 * other.width)
    if tie in ("on", "in"):
        if tie == "in" and "plant" in thing.kinds:
            return not fellows or "vase" in other.kinds
        if any(child.stated and child.tie == "in" for child in other.children):
            return False
        return load <= (0.6 if any(child.stated for child in fellows) else 1) * _MOST_LOAD * other.width
    most = {"at": 4 + 2 * (other.width > 1.5), "beside": 2}.get(tie, 1)
    return tie in ("part", "fixed") or len(fellows) < most


def _footing(thing: Thing, indoors: bool) -> str:
    """Return what holds a thing up, where nothing in the scene does."""
    if indoors and thing.first and thing.entry.name == "cabinet" and thing.id[-1] in "2468":
        return "wall"  # a kitchen has as many up as down
    if thing.is_garment or thing.entry.at == "feet":
        return "wall" if indoors and thing.is_garment else "ground"
    if thing.size < 0.4 and any(child.tie == "in" and child.support == "surface" for child in thing.children):
        return "surface"  # a basket goes where its eggs would
    lacking = ("wearer", "water") if indoors else ("wearer", "wall", "ceiling")
    if thing.support in lacking or (thing.entry.at == "held" and indoors):
        return "surface" if max(thing.width, thing.height) < _SMALL_METRES else "ground"
    return thing.support
