"""From things and what was said of them to a picture's boxes."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from reverie.layouts import Box
from reverie_server.layout import props
from reverie_server.layout.close_ups import look_at_table, look_at_wearer
from reverie_server.layout.looks import adapt
from reverie_server.layout.models import Models
from reverie_server.layout.repair import obey
from reverie_server.layout.search import settle
from reverie_server.layout.setting import Setting, backdrop_names, set_scene
from reverie_server.layout.stage import set_stage
from reverie_server.layout.statements import demands
from reverie_server.layout.things import CAPTIONED, Stated, Thing
from reverie_server.layout.ties import tie_stated, tie_usual

_BACKDROP_DEPTH = 10_000.0
_CAPTION_SLOTS = 8
_RUG = Box(0.1, 0.77, 0.9, 0.985)


class Picture(NamedTuple):
    things: list[Thing]  # the rearmost first
    props: list[Thing]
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
    indoors, extras = names[0] == "indoors", props.wearer(things, absent) + props.owners(things, absent)
    tie_usual([*things, *extras], models, indoors)
    is_close_up = look_at_table([*things, *extras])
    look_at_wearer(things)
    extras += props.poles(things) + (
        props.table([*things, *extras], absent) if indoors and not is_close_up else []
    )
    for thing in *things, *extras:
        adapt(thing, names, aspect)
    setting = set_scene(things, names, is_close_up, aspect)

    roots = [thing for thing in (*things, *extras) if thing.is_solid and not thing.parent]
    roots.sort(key=lambda root: (not any(each.asked for each in root.family()), bool(root.first), -root.size))
    solid = [thing for root in roots for thing in root.family()]
    flat = [thing for thing in things if not thing.is_solid]
    _place_flat(flat, setting)
    if solid:
        eye = set_stage(roots, setting, luck, temperature)
        certain = (ways[0] for stated in statements for ways in demands(stated) if len(ways) == 1)
        settle([*flat, *solid], eye, setting, [rule for way in certain for rule in way], models)
    if is_close_up:  # the table hides the feet of what stands behind it
        edge = 1.01 * max((thing.depth for thing in solid if thing.root.support == "surface"), default=1)
        setting.bands[-1] = setting.bands[-1]._replace(depth=edge)
    _keep_first_largest(solid)
    unmet = obey(statements, [*flat, *solid]) if statements else []
    _order_depths([stated for stated in statements if not any(stated is other for other in unmet)])
    return Picture(sorted(things, key=lambda thing: -thing.depth), extras, setting, unmet)


def _make_patches(statements: Sequence[Stated]) -> None:
    """Stuff that is on or in a thing, as snow is on a roof, is no backdrop."""
    for stated in statements:
        for subject, other in stated.pairs():
            if stated.relation in ("holding", "wearing"):
                subject, other = other, subject
            is_carried = other.is_solid and stated.relation in ("on", "in", "holding", "wearing")
            if is_carried and subject.support == "backdrop":
                subject.support = "ground"
                subject.width, subject.height = 0.7 * other.width, 0.2 * other.height


def _lay_rugs(things: Sequence[Thing], statements: Sequence[Stated]) -> None:
    """A rug is part of the floor, unless the caller has said where it is."""
    placed = {thing for stated in statements for thing in stated.subjects}
    placed |= {thing for stated in statements if stated.relation != "on" for thing in stated.others}
    for thing in things:
        if "rug" in thing.kinds and not (thing.first or thing in placed):
            thing.support, thing.box = "floor", _RUG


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
            left, bottom = column / _CAPTION_SLOTS, 1 - 0.05 * row
            thing.box = Box(left, bottom - 0.05, left + 1 / _CAPTION_SLOTS, bottom)
            slot += 1
        thing.box = thing.pin or thing.box
        thing.depth = _BACKDROP_DEPTH * (4 if thing.sort in CAPTIONED else 2 - thing.box.ymin)


def _keep_first_largest(things: Sequence[Thing]) -> None:
    for thing in things:
        if thing.first and not (thing.pin or thing.first.pin):
            factor = math.sqrt(_area(thing.first.box) / _area(thing.box)) * 0.999
            foot = np.array([(thing.box.xmin + thing.box.xmax) / 2, thing.box.ymax] * 2)
            for member in thing.family() if factor < 1 else ():
                if not member.pin and (member is thing or member.label != thing.label):
                    member.box = Box(*(foot + factor * (member.box - foot)).tolist())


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
