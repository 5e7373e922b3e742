"""From things and what was said of them to a picture's boxes."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from reverie.layouts import Box
from reverie_graph.vocabulary import entries
from reverie_server.layout.models import Models
from reverie_server.layout.repair import obey
from reverie_server.layout.search import settle
from reverie_server.layout.setting import Setting, backdrop_names, set_scene
from reverie_server.layout.stage import set_stage
from reverie_server.layout.statements import demands
from reverie_server.layout.things import CAPTIONED, Stated, Thing, make_thing
from reverie_server.layout.ties import SIDEWAYS, tie_stated, tie_usual

_BACKDROP_DEPTH = 10_000.0
_CAPTION_SLOTS = 8
_RUG = Box(0.1, 0.77, 0.9, 0.985)


class Picture(NamedTuple):
    things: list[Thing]  # the rearmost first
    props: list[Thing]  # furniture that nobody named, for things that need it
    setting: Setting
    unmet: list[Stated]


def lay_out(
    things: Sequence[Thing],
    statements: Sequence[Stated],
    models: Models,
    absent: Collection[str],
    aspect: float,
    temperature: float,
    luck: np.random.Generator | None,
) -> Picture:
    """Give each thing a box and a depth. The things' order plays no part."""
    things = sorted(things, key=lambda thing: (not thing.asked, thing.label))
    _make_patches(statements)
    _lay_rugs(things, statements)
    tie_stated(statements)
    names = backdrop_names(things)
    tie_usual(things, models, names[0] == "indoors")
    _mend_strays(things)
    is_close_up = _look_closely(things)
    props = [] if is_close_up or names[0] != "indoors" else _props(things, absent, aspect)
    setting = set_scene(things, names, is_close_up)

    roots = [thing for thing in (*things, *props) if thing.is_solid and not thing.parent]
    roots.sort(
        key=lambda root: (not any(thing.asked for thing in root.family()), bool(root.first), -root.size)
    )
    solid = [thing for root in roots for thing in root.family()]
    flat = [thing for thing in things if not thing.is_solid]
    _place_flat(flat, setting)
    if solid:
        stage = set_stage(roots, setting, aspect, luck, temperature)
        rules = [
            rule for stated in statements for ways in demands(stated) if len(ways) == 1 for rule in ways[0]
        ]
        settle([*flat, *solid], stage, setting, rules, models, aspect)
    _keep_first_largest(solid)
    unmet = obey(statements, [*flat, *solid]) if statements else []
    _order_depths([stated for stated in statements if not any(stated is other for other in unmet)])
    return Picture(sorted(things, key=lambda thing: -thing.depth), props, setting, unmet)


def _make_patches(statements: Sequence[Stated]) -> None:
    """Stuff that is on or in a thing, as snow is on a roof, is no backdrop."""
    for stated in statements:
        for subject, other in stated.pairs():
            if stated.relation in ("holding", "wearing"):
                subject, other = other, subject
            if (
                subject.support == "backdrop"
                and other.is_solid
                and stated.relation in ("on", "in", "holding", "wearing")
            ):
                subject.support, subject.width, subject.height = (
                    "ground",
                    0.7 * other.width,
                    0.2 * other.height,
                )


def _lay_rugs(things: Sequence[Thing], statements: Sequence[Stated]) -> None:
    """A rug is part of the floor, unless the caller has said where it is."""
    placed = {thing for stated in statements for thing in stated.subjects}
    placed |= {thing for stated in statements if stated.relation != "on" for thing in stated.others}
    for thing in things:
        if "rug" in thing.kinds and not (thing.first or thing in placed):
            thing.support, thing.box = "floor", _RUG


def _mend_strays(things: Sequence[Thing]) -> None:
    """Let a bird in the air spread its wings, and leave to the caption an unasked shirt that nobody wears."""
    for thing in things:
        is_aloft = thing.tie == "above" or (thing.within and thing.within.entry.at == "sky")
        if is_aloft and thing.drawing == "bird":
            thing.drawing, thing.width = "seagull", 1.9 * thing.height
        is_loose = not (thing.parent or thing.children or thing.pin or thing.asked)
        if is_loose and thing.sort in ("worn", "part") and thing.entry.at not in ("back", "feet"):
            thing.sort = "quality"


def _look_closely(things: Sequence[Thing]) -> bool:
    """Return whether the scene is all of small things on one table, whose top then becomes the ground."""
    roots = [
        thing
        for thing in things
        if thing.is_solid and not thing.parent and thing.support not in ("wall", "ceiling")
    ]
    tables = [root for root in roots if root.support != "surface"]
    if not roots or len(tables) > 1 or any(root.within for root in roots):
        return False
    if any(thing.support == "backdrop" and thing.entry.at in ("ground", "water") for thing in things):
        return False
    for table in tables:
        load = table.children
        if table.asked or table.pin or not table.kinds & {"table", "counter"} or not load:
            return False
        if any(child.tie != "on" or child.support != "surface" or child.height > 0.7 for child in load):
            return False
        for child in load:
            child.parent, child.tie = None, ""
        table.children, table.support, table.sort, table.drawing = [], "backdrop", "stuff", "tabletop"
    return True


def _props(things: Sequence[Thing], absent: Collection[str], aspect: float) -> list[Thing]:
    """Return a table for the things that would otherwise lie on the floor, if there are any."""
    things = [thing for thing in things if thing.is_solid]
    loose = [
        thing
        for thing in things
        if thing.support == "surface" and not (thing.parent or thing.within or thing.pin)
    ]
    loose = [
        thing
        for thing in loose
        if not any(child.tie in SIDEWAYS and child.support == "ground" for child in thing.children)
    ]
    if not loose:
        return []
    is_fitted_room = any(thing.kinds & {"sink", "toilet", "stove", "oven", "bathtub"} for thing in things)
    name = "counter" if is_fitted_room or any("table" in label for label in absent) else "table"
    table = make_thing("", "", entries()[name], None, aspect)
    table.width = min(max(table.width * 0.65, 1.25 * sum(thing.width for thing in loose)), 1.5 * table.width)
    table.kinds = frozenset()  # so that it stands at the wall, behind everything
    for thing in loose:
        thing.resize(min(1, 0.6 * table.width / thing.width))
        thing.attach(table, "on")
    return [table]


def _place_flat(things: Sequence[Thing], setting: Setting) -> None:
    """Put the backdrop's stuff behind everything, and what is no thing in the caption."""
    slot = 0
    for thing in things:
        if thing.model and thing.sort in CAPTIONED:
            thing.box = thing.model.typical
            if thing.sort == "place" and thing.box.ymin > 0.3:  # the corpus boxes its ground, as a street's
                thing.box = Box(0.0, setting.line + 0.2 * (1 - setting.line), 1.0, 1.0)
        elif thing.sort == "quality":
            row, column = divmod(slot, _CAPTION_SLOTS)
            thing.box = Box(
                column / _CAPTION_SLOTS, 0.95 - 0.05 * row, (column + 1) / _CAPTION_SLOTS, 1 - 0.05 * row
            )
            slot += 1
        thing.box = thing.pin or thing.box
        thing.depth = _BACKDROP_DEPTH * (4 if thing.sort in CAPTIONED else 2 - thing.box.ymin)


def _keep_first_largest(things: Sequence[Thing]) -> None:
    for thing in things:
        if thing.first and not (thing.pin or thing.first.pin):
            factor = math.sqrt(_area(thing.first.box) / _area(thing.box)) * 0.999
            if factor < 1:
                x, y = (thing.box.xmin + thing.box.xmax) / 2, thing.box.ymax
                for member in thing.family():
                    if not member.pin and (member is thing or member.label != thing.label):
                        member.box = Box(
                            *(
                                at + factor * (edge - at)
                                for edge, at in zip(member.box, (x, y, x, y), strict=True)
                            )
                        )


def _order_depths(statements: Sequence[Stated]) -> None:
    """Bring what was said to be in front of something nearer than it, with all that it carries."""
    pairs = [pair for stated in statements if stated.relation == "in front of" for pair in stated.pairs()]
    pairs += [pair[::-1] for stated in statements if stated.relation == "behind" for pair in stated.pairs()]
    for near, far in sorted(pairs, key=lambda pair: pair[1].box.ymax):
        if (factor := 0.97 * far.depth / near.depth) < 1:
            for member in near.family():
                member.depth *= factor if member is not far else 1


def _area(box: Box) -> float:
    return (box.xmax - box.xmin) * (box.ymax - box.ymin)
