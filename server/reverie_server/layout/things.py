"""The objects of a layout while it is made, and what the vocabulary and the corpus say of each."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from reverie.layouts import Box
from reverie_graph.vocabulary import Entry, entry_for, exterior, kinds, senses
from reverie_server.layout.models import ENOUGH_IMAGES, LabelModel

WHOLE_PICTURE = Box(0.0, 0.0, 1.0, 1.0)
CAPTIONED = ("place", "quality")
PICTURE_METRES = 2.5  # the height that a corpus's picture is taken to show, where nothing else gives a size
ROOM_METRES = 6  # no room holds a taller thing

_UNKNOWN = Entry("", "", (), "", "thing", 0.5, 0.5, "ground", "", 0, "", ())
# What things hang from, and how far down its box they grip it.
_GRIPS = {"hook": 0.55, "hanger": 0.35, "towel rack": 0.3, "coat stand": 0.1, "washing line": 0.03}
_MOST_RESHAPING = 1.85  # a box's shape keeps within this factor of its label's median


class Spot(NamedTuple):
    """Where the middle of a thing's foot would best be, and how far the search may move it."""

    x: float
    y: float
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    nearer: float = 0.01  # than its parent, as a share of that one's depth
    pull: float = 1  # what straying costs


_NO_SPOT = Spot(0, 0)


@dataclass(eq=False, slots=True)
class Thing:
    """One object. Its sizes are in metres, and its boxes in fractions of the picture."""

    id: str
    label: str
    entry: Entry
    kinds: frozenset[str]  # the names of its entry and of all that it is a kind of
    sort: str
    support: str  # the vocabulary's; or "backdrop", "floor", "foreground", or "corpus" if only boxes place it
    drawing: str
    width: float
    height: float
    model: LabelModel | None = None
    asked: bool = False
    colour: str = ""
    pin: Box | None = None
    first: "Thing | None" = None  # its label's first object, if that is another

    parent: "Thing | None" = None  # what it is placed by
    tie: str = ""  # how it lies to its parent
    stated: bool = False  # the caller asked for that tie
    children: list["Thing"] = field(default_factory=list)
    within: "Thing | None" = None  # the stuff that it must lie in

    spot: Spot = _NO_SPOT  # on its parent, or else on the picture
    scale: float = 0  # of a root. A negative one is the most that the perspective may give it
    box: Box = WHOLE_PICTURE
    depth: float = 0
    mirrored: bool = False
    is_seated: bool = False
    shown: float = 1  # the share of its height, from the top, that is in view and in its box

    @property
    def size(self) -> float:
        return math.sqrt(self.width * self.height)

    @property
    def is_fitted(self) -> bool:
        """Whether it takes its size from its parent."""
        return self.tie in ("worn", "part", "fixed")

    @property
    def is_garment(self) -> bool:
        return self.sort == "worn" and self.entry.at in ("torso", "body", "legs")

    @property
    def is_solid(self) -> bool:
        return self.sort not in CAPTIONED and self.support not in ("backdrop", "floor")

    @property
    def sill(self) -> float:
        """How far it is from the floor, if it is on a wall."""
        usual = 0.7 if self.is_garment else 1.4
        return float(self.entry.at) if self.entry.at.replace(".", "").isdigit() else usual

    @property
    def is_built_in(self) -> bool:
        """Whether it is low on a wall, as a door, a window or a fireplace is."""
        return self.support == "wall" and self.sill < 1 and not self.is_garment

    def grip(self, holder: "Thing") -> float | None:
        """Return where it would hang from a hook or the like. A bird perches instead."""
        return None if self.kinds & {"animal", "person"} else _GRIPS.get(holder.entry.name)

    @property
    def is_in_water(self) -> bool:
        return self.within.entry.at == "water" if self.within else self.support == "water"

    @property
    def root(self) -> "Thing":
        return self.parent.root if self.parent else self

    def family(self) -> Iterator["Thing"]:
        """Yield it, and then all that are placed by it, each before its own children."""
        yield self
        for child in self.children:
            yield from child.family()

    def attach(self, parent: "Thing", tie: str, stated: bool = False) -> bool:
        """Place one solid thing by another, unless it has a parent already or the other is placed by it."""
        if self.parent or parent.root is self or not (self.is_solid and parent.is_solid):
            return False
        self.parent, self.tie, self.stated = parent, tie, stated
        parent.children.append(self)
        return True

    def detach(self) -> None:
        if self.parent:
            self.parent.children.remove(self)
        self.parent, self.tie = None, ""

    def leave_to_caption(self) -> None:
        """Take it out of the picture, with all that is placed by it."""
        for member in list(self.family()):
            member.sort = "quality"
            member.detach()

    def facing(self, x: float) -> float:
        """Return a position across its box, given as for one that faces right."""
        return 1 - x if self.mirrored else x

    def resize(self, factor: float) -> None:
        self.width *= factor
        self.height *= factor

    def keep_shape(self, aspect: float) -> None:
        """Stretch it until its shape is near enough to the corpus's."""
        if self.model and self.model.images >= ENOUGH_IMAGES:
            usual, own = self.model.shape * aspect, self.width / self.height
            stretch = math.sqrt(min(max(own, usual / _MOST_RESHAPING), usual * _MOST_RESHAPING) / own)
            self.width, self.height = self.width * stretch, self.height / stretch


class Stated(NamedTuple):
    """A relation that the caller asked for, between objects."""

    subjects: list[Thing]
    relation: str
    others: list[Thing]

    def stands_in(self, subject: Thing, other: Thing) -> bool:
        """Return whether it puts a thing in stuff or a place. So does a bridge's being over a river."""
        spans = self.relation == "above" and "bridge" in subject.kinds
        return not other.is_solid and (spans or self.relation in ("on", "in", "riding"))

    def stands_before(self, other: Thing) -> bool:
        """Return whether it puts a thing in a forest or the like, which is painted behind its own ground."""
        return self.relation == "in" and other.entry.at == "far"

    def pairs(self) -> list[tuple[Thing, Thing]]:
        """Return the pairs between which it must hold. Two riders share two horses, one each."""
        subjects, others = self.subjects, self.others
        if self.relation in ("left of", "right of"):
            return [(subject, other) for other in others for subject in subjects]
        count = max(len(subjects), len(others) if self.relation in ("holding", "wearing") else 0)
        return [(subjects[at % len(subjects)], others[at % len(others)]) for at in range(count)]


def entry_of(label: str, company: Collection[str]) -> Entry | None:
    """Return what a label names. A "boat, fishing" and a "fishing boat" are each a boat."""
    head = label.partition(",")[0]
    names = label, head, head.rpartition(" ")[2]
    entry = next(filter(None, (entry_for(name, company) for name in names)), None)
    if entry and "building" in kind_names(entry) and ("floor" in company or "ceiling" in company):
        return next((inside for inside in senses(entry.word) if inside.sort == "place"), entry)
    if entry and "road" in company:
        return exterior(entry, "beside") or entry
    return entry


def make_thing(id: str, label: str, entry: Entry | None, model: LabelModel | None, aspect: float) -> Thing:
    """Return an object of this label, for a picture of this shape."""
    known = entry or _UNKNOWN
    sort = known.sort if entry else "quality"
    width, height = known.width or _UNKNOWN.width, known.height or _UNKNOWN.height
    support = "backdrop" if sort == "stuff" else known.support or _UNKNOWN.support
    if model and not entry:
        left, top, right, bottom = model.typical
        width, height = (right - left) * aspect * PICTURE_METRES, (bottom - top) * PICTURE_METRES
        sort, support = "thing", "corpus"
    elif model and model.images >= ENOUGH_IMAGES and model.aloft and known.at != "far":
        support = "air" if support == "ground" else support
    thing = Thing(id, label, known, kind_names(known), sort, support, known.drawing, width, height, model)
    thing.keep_shape(aspect)
    return thing


@cache
def kind_names(entry: Entry) -> frozenset[str]:
    return frozenset(name for each in (entry, *kinds(entry)) for name in (each.name, *each.names))
