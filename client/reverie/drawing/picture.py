"""The illustration: a backdrop, a shape for each object, clothes on their wearers, and names."""

import heapq
import math
import re
import zlib
from collections.abc import Iterator
from itertools import product, starmap
from typing import NamedTuple

from reverie.drawing import colours, svg
from reverie.drawing.names import FONT_SIZE, Point, Target, draw_names
from reverie.drawing.shapes import Shape, fade, painted, shapes
from reverie.drawing.svg import Rectangle
from reverie.layouts import Layout, LayoutObject

_PAPER = "#f4f1ea"
_CROPPED = " cropped"  # ends the drawing of a thing whose box holds only its upper part
_UNIT = Rectangle(0, 0, 1, 1)
_HAND = 0.93, 0.54
# Where these are, in the box of the figure or the garment that needs them.
_PROPS = {"side chair": Rectangle(-0.04, 0.27, 0.62, 0.73), "hanger": Rectangle(0.2, -0.17, 0.6, 0.27)}
_MOST_STRETCH = 1.5
_MOST_REPEATS = 12
_DARKNESS_OUTDOORS, _DARKNESS_INDOORS = 0.56, 0.3
_DARKNESS_OF_THINGS = 0.5  # as a share of the backdrop's, so that they stand out


class _Transform(NamedTuple):
    across: float
    down: float
    x: float
    y: float

    @classmethod
    def between(cls, box: Rectangle, region: Rectangle, mirrored: bool = False) -> "_Transform":
        across, down = region.width / box.width * (-1 if mirrored else 1), region.height / box.height
        return cls(across, down, region.x + region.width * mirrored - across * box.x, region.y - down * box.y)

    def after(self, matrix: str) -> "_Transform":
        across, _, _, down, x, y = map(float, re.findall(r"[-.\d]+", matrix))
        return _Transform(self.across * across, self.down * down, *self.point(x, y))

    def point(self, x: float, y: float) -> Point:
        return self.x + self.across * x, self.y + self.down * y

    def rectangle(self, box: Rectangle) -> Rectangle:
        x, y = self.point(box.x + box.width * (self.across < 0), box.y)
        return Rectangle(x, y, abs(self.across) * box.width, self.down * box.height)

    def group(self, markup: str) -> str:
        across, down, x, y = self
        return f'<g transform="matrix({across:.4f} 0 0 {down:.4f} {x:.2f} {y:.2f})">{markup}</g>'


def draw_picture(layout: Layout, named: bool) -> str:
    picture = _Picture(layout)
    parts, targets = [picture.frame.markup(f'fill="{_PAPER}"')], []
    scenery = set(map(id, layout.backdrop))
    for each in picture.in_order():
        if id(each) in scenery:
            parts.append(f'<g pointer-events="none">{picture.paint(each)[0]}</g>')
            continue
        region = picture.region(each)
        markup, target = ("", Target(each, region)) if picture.is_setting(each) else picture.paint(each)
        parts.append(svg.object_group(each, region.markup('fill="none"') + markup))
        targets.append(target)
    if named:
        parts += draw_names(targets, layout.caption, picture.frame)
    labels = dict.fromkeys(svg.shortened(each.label) for each in layout.objects)
    return svg.document(parts, picture.frame, f"A picture of {', '.join(labels)}", FONT_SIZE)


class _Picture:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.frame = layout, svg.frame_of(layout.aspect)
        self.by_id = {each.id: each for each in (*layout.backdrop, *layout.objects) if each.id}
        self.bands = [band for band in layout.backdrop if band.sort == "stuff"]
        outdoors = any(band.drawing in ("sky", "night", "sunset") for band in self.bands)
        self.darkness = layout.night * (_DARKNESS_OUTDOORS if outdoors else _DARKNESS_INDOORS)
        self.garments = {each: shape for each in layout.objects if (shape := self._garment_of(each))}

    def region(self, each: LayoutObject) -> Rectangle:
        return svg.region_of(each.box, self.frame)

    def in_order(self) -> Iterator[LayoutObject]:
        """Yield the objects from back to front, each wearer followed by their clothes from the inside out."""
        worn = sorted(self.garments, key=lambda each: int(self.garments[each].data["layer"]))
        scenery = sorted(self.layout.backdrop, key=_farness)
        for each in heapq.merge(scenery, self.layout.objects, key=_farness):
            if each not in self.garments:
                yield each
                yield from (garment for garment in worn if garment.owner == each.id)

    def is_setting(self, each: LayoutObject) -> bool:
        """Tell whether the caption or the backdrop already shows an object."""
        is_band = not each.pinned and any(band.drawing == each.drawing for band in self.bands)
        return each.sort in svg.CAPTION_SORTS or is_band

    def paint(self, each: LayoutObject) -> tuple[str, Target]:
        """Return an object's markup, and where its name may point."""
        region, owner = self.region(each), self.by_id.get(each.owner)
        shape = shapes()["night"] if self.layout.night and each.drawing == "sky" else _shape(each)
        middle = (region.middle(),) * 4
        if owner and each in self.garments:
            return self._garment(each, self.garments[each], owner)
        if owner and owner.drawing and (each.sort == "part" or (each.sort == "worn" and not shape)):
            return "", Target(each, self.region(owner), middle)
        if not shape:
            return _plain(each, region), Target(each, region, middle, solid=each.sort != "stuff")
        if not shape.points:
            return self._stuff(each, shape, region), Target(each, region)
        return self._thing(each, shape, region)

    def _thing(self, each: LayoutObject, shape: Shape, region: Rectangle) -> tuple[str, Target]:
        worn = [garment for one, garment in self.garments.items() if one.owner == each.id]
        replaced = [name for garment in worn for name in garment.data.get("replaces", "").split()]
        skin = _skin(each) if "body" in shape.data else 0
        hidden = "first" if _number(each) % 2 else "second", *replaced
        markup = painted(shape, _colour(each, shape), self.darkness * _DARKNESS_OF_THINGS, skin, hidden)
        if "repeat" in shape.data:
            tiles = _tiles(region, region.width / region.height / shape.aspect, 1)
        else:
            tiles = [self._figure(each, shape)]
            region = region if each.drawing.endswith(_CROPPED) else tiles[0]
        mirrored = each.mirrored and "lettered" not in shape.data
        fits = [_Transform.between(shape.box, tile, mirrored) for tile in tiles]
        markup = self._cropped(each, "".join(fit.group(markup) for fit in fits))
        shadow = "" if "flat" in shape.data else self._shadow(each, region)
        markup = shadow + self._support(each, shape, fits[0]) + markup
        return markup, Target(each, region, self._points(each, shape, fits[len(fits) // 2]), solid=True)

    def _figure(self, each: LayoutObject, shape: Shape) -> Rectangle:
        """Return as much of a box as a shape can fill and still be itself. A cropped one runs on below."""
        x, y, width, height = self.region(each)
        if each.drawing.endswith(_CROPPED):
            return Rectangle(x, y, width, max(height, width / shape.aspect))
        across = min(width, height * shape.aspect * _MOST_STRETCH)
        down = min(height, width / shape.aspect * _MOST_STRETCH)
        return Rectangle(x + (width - across) / 2, y + height - down, across, down)

    def _points(self, each: LayoutObject, shape: Shape, fit: _Transform) -> tuple[Point, ...]:
        """Return where names may point, on what is in view of a thing."""
        edges = (band.box.ymin for band in self.bands if 0 < band.depth < each.depth)
        lowest = min([each.box.ymax, *edges]) * self.frame.height - 2
        top, left, right, bottom = ((x, min(y, lowest)) for x, y in starmap(fit.point, shape.points))
        return (top, left, right, bottom) if fit.across > 0 else (top, right, left, bottom)

    def _cropped(self, each: LayoutObject, markup: str) -> str:
        if not each.drawing.endswith(_CROPPED) or each.box.ymax == 1:
            return markup
        size = f'width="{self.frame.width}" height="{each.box.ymax * self.frame.height:.1f}"'
        return f"<svg {size}>{markup}</svg>"

    def _support(self, each: LayoutObject, shape: Shape, fit: _Transform) -> str:
        """Return what keeps a thing up and is no object: a string or a handle, a chair, or a hanger."""
        owner = self.by_id.get(each.owner)
        if owner and "line" in shape.data and (holder := _shape(owner)) and "body" in holder.data:
            *end, width = map(float, shape.data["line"].split())
            hand = _Transform.between(_UNIT, self._figure(owner, holder), owner.mirrored).point(*_HAND)
            ends = " ".join(f"{at:.1f}" for at in (*fit.point(*end), *hand))
            return f'<path d="M{ends}" stroke="#474d5c" stroke-width="{width * fit.down:.1f}"/>'
        name = "side chair" if each.drawing.endswith(" sitting") else "hanger" * ("hung" in shape.data)
        if owner or not name:
            return ""
        prop, region = shapes()[name], fit.rectangle(shape.box)
        place = _Transform.between(_UNIT, region, each.mirrored).rectangle(_PROPS[name])
        markup = painted(prop, prop.colour, self.darkness * _DARKNESS_OF_THINGS)
        return _Transform.between(prop.box, place, each.mirrored).group(markup)

    def _garment_of(self, each: LayoutObject) -> Shape | None:
        """Return the shape of a worn thing as its wearer's pose needs it, if there is one."""
        owner = self.by_id.get(each.owner)
        wearer = _shape(owner) if owner and each.sort == "worn" else None
        if not owner or not wearer or "body" not in wearer.data:
            return None
        pose = " sitting" * (" sitting" in owner.drawing)
        return shapes().get(f"{each.drawing} worn{pose}") or shapes().get(f"{each.drawing} worn")

    def _garment(self, each: LayoutObject, shape: Shape, owner: LayoutObject) -> tuple[str, Target]:
        wearer = shapes()[owner.drawing.removesuffix(_CROPPED)]
        figure = self._figure(owner, wearer)
        fit = _Transform.between(wearer.box, figure, owner.mirrored).after(wearer.data[shape.data["on"]])
        markup = painted(shape, _colour(each, shape), self.darkness * _DARKNESS_OF_THINGS, _skin(owner))
        markup = self._cropped(owner, fit.group(markup))
        top, left, right, bottom = self._points(owner, shape, fit)
        # A pointer from above or below would cross the face.
        if shape.data["on"] == "body":
            return markup, Target(each, figure, (None, left, right, bottom))
        region = fit.rectangle(shape.box)
        points = top if region.y < figure.y else None, left, right, None
        return markup, Target(each, region, points, solid=True)

    def _stuff(self, each: LayoutObject, shape: Shape, region: Rectangle) -> str:
        named = (one.colour for one in self.layout.objects if one.drawing == each.drawing and one.colour)
        colour = colours.NAMED.get(next(named, ""), shape.colour)
        markup, texture = "", painted(shape, colour, self.darkness)
        if "shadow" in shape.data and region.width < self.frame.width:  # a patch on the ground is an oval
            (x, y), (_, _, width, height) = region.middle(), region
            oval = f'cx="{x:.1f}" cy="{y:.1f}" rx="{width / 2:.1f}" ry="{height / 2:.1f}"'
            markup = colours.repainted(f'<ellipse {oval} fill="{colour}"/>', {}, self.darkness)
            region = Rectangle(x - 0.35 * width, y - 0.35 * height, 0.7 * width, 0.7 * height)
        elif "fade" in shape.data:
            bled = region._replace(height=region.height + 0.5)  # or a hairline shows between two bands
            markup = _Transform.between(_UNIT, bled).group(fade(shape, colour, self.darkness))
        repeat = shape.data.get("repeat", "")
        columns, rows = region.width / shape.box.width, region.height / shape.box.height
        tiles = _tiles(region, columns if "x" in repeat else 1, rows if "y" in repeat else 1)
        return markup + "".join(_Transform.between(shape.box, tile).group(texture) for tile in tiles)

    def _shadow(self, each: LayoutObject, region: Rectangle) -> str:
        under = [band.drawing for band in self.bands if band.box.ymin < each.box.ymax <= band.box.ymax]
        ground = shapes().get(under[-1]) if under else None
        if each.owner or each.drawing.endswith(_CROPPED) or not ground or "shadow" not in ground.data:
            return ""
        x, y, width, height = region
        return (
            f'<ellipse cx="{x + width / 2:.1f}" cy="{y + height - 1:.1f}" rx="{0.52 * width:.1f}" '
            f'ry="{min(1.5 + 0.035 * width, 8):.1f}" fill="{ground.data["shadow"]}" opacity="0.16" '
            'pointer-events="none"/>'
        )


def _farness(each: LayoutObject) -> float:
    return -(each.depth or math.inf)


def _shape(each: LayoutObject) -> Shape | None:
    return shapes().get(each.drawing.removesuffix(_CROPPED))


def _tiles(region: Rectangle, across: float, down: float) -> list[Rectangle]:
    columns, rows = (min(max(round(count), 1), _MOST_REPEATS) for count in (across, down))
    width, height = region.width / columns, region.height / rows
    return [
        Rectangle(region.x + column * width, region.y + row * height, width, height)
        for row, column in product(range(rows), range(columns))
    ]


def _number(each: LayoutObject) -> int:
    """Return 0 for a label's first object, 1 for its second, and so on."""
    suffix = each.id.removeprefix(f"{each.label}#")
    return int(suffix) - 1 if each.id != each.label and suffix.isdecimal() else 0


def _colour(each: LayoutObject, shape: Shape) -> str:
    usual = shape.colour, *shape.data.get("others", "").split()
    return colours.NAMED.get(each.colour) or usual[_number(each) % len(usual)]


def _skin(person: LayoutObject) -> int:
    return (zlib.crc32(svg.escaped(person.label).encode()) + _number(person)) % len(colours.SKINS)


def _plain(each: LayoutObject, region: Rectangle) -> str:
    """Draw a thing that has no shape."""
    colour = colours.NAMED.get(each.colour, "#d9d3c7")
    radius, edge = min(region.width, region.height, 40) / 4, colours.mixed(colour, "#262038", 0.25)
    opacity = 0.35 if each.sort == "stuff" else 0.85
    return region.markup(f'rx="{radius:.1f}" fill="{colour}" stroke="{edge}" opacity="{opacity}"')
