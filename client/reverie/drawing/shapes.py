"""The shapes, which are the symbols of the SVG files in `symbols/`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from reverie.drawing import colours
from reverie.drawing.svg import Rectangle

_FADE_STEPS = 32  # a fade is flat strips, because a gradient would need an id


@dataclass(frozen=True, eq=False)
class Shape:
    """A symbol. Its `data` are its `data-` attributes, each of which may be missing.

    points    all but stuff: what a name above, to the left, to the right and below would point at
    others    the main colours of a second and a third of its kind
    flat      it casts no shadow
    hung      it gets a hanger when nobody wears it
    line      where its string or handle starts when it is held, and that line's width
    lettered  it is never mirrored
    lit       night does not darken it
    repeat    "x" or "xy": it is repeated to fill a box, rather than stretched
    fade      stuff: the colours under its texture, from top to bottom
    shadow    stuff: the colour of the mark that a thing makes on it
    body      a person: where the garments of the body go, as a transform; `head` likewise
    on        a garment: "body" or "head"
    layer     a garment: higher ones lie over lower ones
    replaces  a garment: the classes of the wearer's own clothes that it stands in for

    Parts of the classes "first" and "second" show by turns, so that several of a kind differ.
    """

    box: Rectangle
    colour: str
    data: Mapping[str, str]
    points: tuple[tuple[float, float], ...]
    markup: str

    @property
    def aspect(self) -> float:
        return self.box.width / self.box.height


@cache
def shapes() -> dict[str, Shape]:
    found = {}
    for path in sorted(Path(__file__).with_name("symbols").glob("*.svg")):
        for head, markup in re.findall(r"<symbol (.*?)>(.*?)</symbol>", path.read_text("utf-8"), re.DOTALL):
            data = dict(re.findall(r'(\w+)="(.*?)"', head))
            box = Rectangle(*map(float, data["viewBox"].split()))
            numbers = [float(number) for number in data.get("points", "").split()]
            points = tuple(zip(numbers[::2], numbers[1::2], strict=True))
            found[data["id"].replace("-", " ")] = Shape(box, data["color"], data, points, markup)
    return found


@lru_cache(2048)
def painted(shape: Shape, colour: str, darkness: float, skin: int = 0, without: tuple[str, ...] = ()) -> str:
    """Return a shape's markup in this main colour, without the parts of these classes."""
    markup = re.sub(r">\s+<", "><", shape.markup.strip())
    for name in without:
        markup = markup.replace(f'<g class="{name}">', '<g display="none">')
    changes = colours.with_shades(colours.SKINS[0], colours.SKINS[skin])
    changes |= colours.with_shades(shape.colour, colour)
    return colours.repainted(markup, changes, 0 if "lit" in shape.data else darkness)


@lru_cache(256)
def fade(shape: Shape, colour: str, darkness: float) -> str:
    """Return the colours under a stuff's texture, as markup that fills a unit square."""
    changes = colours.with_shades(shape.colour, colour)
    stops = colours.repainted(shape.data["fade"], changes, 0 if "lit" in shape.data else darkness).split()
    strips = []
    for step in range(_FADE_STEPS):
        stop, share = divmod(step / _FADE_STEPS * (len(stops) - 1), 1)
        fill = colours.mixed(stops[int(stop)], stops[int(stop) + 1], share)
        strips.append(f'<path d="M0 {step / _FADE_STEPS:.3f}H1V1H0" fill="{fill}"/>')
    return "".join(strips)
