"""The illustration: a backdrop, a shape for each object, clothes on their wearers, and names."""

import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import product, zip_longest
from typing import NamedTuple

from reverie.drawing import colours, svg
from reverie.drawing.names import Target, draw_names
from reverie.drawing.shapes import Shape, fade, painted, shapes
from reverie.drawing.svg import Rectangle
from reverie.layouts import Layout, LayoutObject

_FONT_SIZE = 12
_PAPER = "#f4f1ea"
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

    def point(self, x: float, y: float) -> tuple[float, float]:
        return self.x + self.across * x, self.y + self.down * y

    def group(self, markup: str) -> str:
        across, down, x, y = self
        return f'<g transform="matrix({across:.4f} 0 0 {down:.4f} {x:.2f} {y:.2f})">{markup}</g>'


def draw_picture(layout: Layout, named: bool) -> str:
    picture = _Picture(layout)
    parts = [picture.frame.markup(f'fill="{_PAPER}"')]
    parts += [
        f'<g pointer-events="none">{picture.paint(band)[0]}</g>' for band in _overlapped(layout.backdrop)
    ]
    targets = []
    for each in picture.in_order():
        markup, target = picture.paint(each, unless_backdrop=True)
        parts.append(svg.object_group(each, picture.region(each).markup('fill="none"') + markup))
        targets.append(target)
    if named:
        parts += draw_names(targets, layout.caption, picture.frame, _FONT_SIZE)
    labels = dict.fromkeys(svg.shortened(each.label) for each in layout.objects)
    return svg.document(parts, picture.frame, f"A picture of {', '.join(labels)}", _FONT_SIZE)


class _Picture:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.frame = layout, svg.frame_of(layout.aspect)
        self.by_id = {each.id: each for each in layout.objects}
        self.bands = {band.drawing for band in layout.backdrop}
        outdoors = self.bands & {"sky", "night", "sunset"}
        self.darkness = layout.night * (_DARKNESS_OUTDOORS if outdoors else _DARKNESS_INDOORS)
        self.garments = {each.id: shape for each in layout.objects if (shape := self._garment(each))}

    def region(self, each: LayoutObject) -> Rectangle:
        return svg.region_of(each.box, self.frame)

    def in_order(self) -> Iterator[LayoutObject]:
        """Yield the objects from back to front, each wearer followed by their clothes from the inside out."""
        worn = sorted(self.garments, key=lambda id: int(self.garments[id].data["layer"]))
        for each in self.layout.objects:
            if each.id not in self.garments:
                yield each
                yield from (self.by_id[id] for id in worn if self.by_id[id].owner == each.id)

    def paint(self, each: LayoutObject, unless_backdrop: bool = False) -> tuple[str, Target]:
        """Return an object's markup, and where its name may point."""
        region, owner = self.region(each), self.by_id.get(each.owner)
        shape = shapes().get("night" if self.layout.night and each.drawing == "sky" else each.drawing)
        if each.sort in svg.CAPTION_SORTS:
            return "", Target(each, region, (), False)
        if shape and not shape.points:
            shown = unless_backdrop and each.drawing in self.bands and not each.pinned
            return "" if shown else self._stuff(each, shape, region), Target(each, region, (), False)
        darkness = self.darkness * _DARKNESS_OF_THINGS
        if owner and (garment := self.garments.get(each.id)):
            wearer = shapes()[owner.drawing]
            fit = _Transform.between(wearer.box, _fitted(wearer, self.region(owner)), owner.mirrored)
            fit = fit.after(wearer.data[garment.data["on"]])
            markup = painted(garment, _colour(each, garment), darkness, _skin(owner))
            return fit.group(markup), Target(each, self.region(owner), _points(garment, fit), False)
        if (
            owner
            and owner.drawing in shapes()
            and (each.sort == "part" or (each.sort == "worn" and not shape))
        ):
            return "", Target(each, self.region(owner), (region.middle(),) * 4, False)
        if not shape:
            return _plain(each, region), Target(each, region, (region.middle(),) * 4, each.sort != "stuff")
        replaced = tuple(
            part
            for id, garment in self.garments.items()
            if self.by_id[id].owner == each.id
            for part in garment.data.get("replaces", "").split()
        )
        markup = painted(
            shape, _colour(each, shape), darkness, _skin(each) * ("body" in shape.data), replaced
        )
        if "repeat" in shape.data:
            tiles = _tiles(region, region.width / region.height / shape.aspect, 1)
        else:
            region = _fitted(shape, region)
            tiles = [region]
        fits = [_Transform.between(shape.box, tile, each.mirrored) for tile in tiles]
        markup = self._shadow(each, region) + "".join(fit.group(markup) for fit in fits)
        return markup, Target(each, region, _points(shape, fits[len(fits) // 2]), True)

    def _garment(self, each: LayoutObject) -> Shape | None:
        """Return the shape of a worn thing as its wearer's pose needs it, if there is one."""
        owner = self.by_id.get(each.owner)
        if each.sort != "worn" or not owner or owner.drawing not in shapes():
            return None
        if "body" not in shapes()[owner.drawing].data:
            return None
        pose = " sitting" * owner.drawing.endswith(" sitting")
        return shapes().get(f"{each.drawing} worn{pose}") or shapes().get(f"{each.drawing} worn")

    def _stuff(self, each: LayoutObject, shape: Shape, region: Rectangle) -> str:
        colour, repeat = colours.NAMED.get(each.colour, shape.colour), shape.data.get("repeat", "")
        markup, texture = "", painted(shape, colour, self.darkness)
        if "fade" in shape.data:
            bled = region._replace(height=region.height + 0.5)  # or a hairline shows between two bands
            markup = _Transform.between(Rectangle(0, 0, 1, 1), bled).group(fade(shape, colour, self.darkness))
        columns, rows = region.width / shape.box.width, region.height / shape.box.height
        tiles = _tiles(region, columns if "x" in repeat else 1, rows if "y" in repeat else 1)
        return markup + "".join(_Transform.between(shape.box, tile).group(texture) for tile in tiles)

    def _shadow(self, each: LayoutObject, region: Rectangle) -> str:
        under = [
            band for band in self.layout.backdrop if band.sort == "stuff" and band.box.ymin < each.box.ymax
        ]
        ground = shapes().get(under[-1].drawing) if under else None
        if each.owner or each.sort != "thing" or not ground or "ground" not in ground.data:
            return ""
        x, y, width, height = region
        across = min(0.54 * width, x + width / 2, self.frame.width - x - width / 2)
        return (
            f'<ellipse cx="{x + width / 2:.1f}" cy="{y + height - 1:.1f}" rx="{across:.1f}" '
            f'ry="{min(1.5 + 0.035 * width, 8):.1f}" fill="#1c2030" opacity="0.14" pointer-events="none"/>'
        )


def _overlapped(backdrop: Sequence[LayoutObject]) -> Iterator[LayoutObject]:
    """Yield the bands, with each one drawn out behind a skyline that follows it."""
    for band, following in zip_longest(backdrop, backdrop[1:]):
        shape = following and shapes().get(following.drawing)
        if shape and not shape.points and "fade" not in shape.data:
            band = band._replace(box=band.box._replace(ymax=max(band.box.ymax, following.box.ymax)))
        yield band


def _fitted(shape: Shape, region: Rectangle) -> Rectangle:
    """Return as much of a region as a shape can fill and still be itself, on the region's bottom edge."""
    x, y, width, height = region
    across, down = (
        min(width, height * shape.aspect * _MOST_STRETCH),
        min(height, width / shape.aspect * _MOST_STRETCH),
    )
    return Rectangle(x + (width - across) / 2, y + height - down, across, down)


def _tiles(region: Rectangle, across: float, down: float) -> list[Rectangle]:
    columns, rows = (min(max(round(count), 1), _MOST_REPEATS) for count in (across, down))
    width, height = region.width / columns, region.height / rows
    return [
        Rectangle(region.x + column * width, region.y + row * height, width, height)
        for row, column in product(range(rows), range(columns))
    ]


def _points(shape: Shape, fit: _Transform) -> tuple[tuple[float, float], ...]:
    top, left, right, bottom = (fit.point(*point) for point in shape.points)
    return (top, left, right, bottom) if fit.across > 0 else (top, right, left, bottom)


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
