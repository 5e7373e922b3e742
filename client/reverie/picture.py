"""Drawing a layout as SVG. The command line, notebooks and the page all show this one drawing.

It has no script, style or id, so any page can hold any number of them, and it brings its own paper, so it
reads on light and dark pages alike.
"""

import unicodedata
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from html import escape
from itertools import product
from typing import NamedTuple

from reverie.text import printable

WIDTH, HEIGHT = 640, 480

# Each is dark enough for white text.
_COLOURS = (
    *("#1f66c1", "#c2410c", "#15803d", "#9333b8", "#b91c50", "#0e7490"),
    *("#8a6100", "#4f46d0", "#55760f", "#8b4a2b", "#b0268f", "#0f766e"),
)
_NATURAL_COLOURS = {
    **dict.fromkeys(("sky", "night sky"), _COLOURS[0]),
    **dict.fromkeys(("water", "sea", "river", "lake"), _COLOURS[5]),
    **dict.fromkeys(("grass", "field", "lawn", "tree", "trees", "forest"), _COLOURS[2]),
    **dict.fromkeys(("sand", "beach", "desert"), _COLOURS[6]),
    **dict.fromkeys(("ground", "soil", "floor", "road", "street"), _COLOURS[9]),
}
_GREY, _PAPER, _FRAME = "#62606c", "#fcfbf7", "#b4b1c0"
_FONT_SIZE, _TAG_HEIGHT, _TAG_PADDING = 14, 19, 5
_LONGEST_NAME = 32
_LEAST_SIDE = 4  # so that a speck can still be seen
_LARGEST_PICTOGRAM = 220
_STANDING = "\N{STANDING PERSON}"
_REACHES = 0, 1, 2, 3, 5, 8  # how far a name may stand from its region, in its own heights


class _Rectangle(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def covered_by(self, other: "_Rectangle") -> float:
        """Return the share of this that lies under the other."""
        across = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        if across <= 0:
            return 0.0
        down = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        return across * max(down, 0) / (self.width * self.height)

    def framed(self) -> "_Rectangle":
        x, y = min(max(self.x, 0), WIDTH - self.width), min(max(self.y, 0), HEIGHT - self.height)
        return _Rectangle(x, y, self.width, self.height)

    def nearest_to(self, other: "_Rectangle") -> tuple[float, float]:
        x, y = other.middle()
        return min(max(x, self.x), self.x + self.width), min(max(y, self.y), self.y + self.height)

    def square(self, side: float, across: float, down: float) -> "_Rectangle":
        """Return a square that lies these shares of the way across and down."""
        return _Rectangle(
            self.x + across * (self.width - side), self.y + down * (self.height - side), side, side
        )

    def middle(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2


def draw(
    boxes: Mapping[str, Sequence[float]],
    pictograms: Mapping[str, str] | None = None,
    without_boxes: Collection[str] = (),
) -> str:
    """Return an SVG of labelled boxes, each `(xmin, ymin, xmax, ymax)` from 0 to 1, the rearmost first.

    The labels in `without_boxes` are drawn as guesses. Each region is a `<g data-label="…">`. The names lie
    over all regions, each in a `<g data-name-of="…">`.
    """
    regions = {label: _region(box) for label, box in boxes.items()}
    colours = _colours(boxes) | dict.fromkeys(without_boxes, _GREY)
    names = {label: _shortened(label) + " ?" * (label in without_boxes) for label in boxes}
    pictograms = pictograms or {}
    figures = _place_pictograms(regions, pictograms)
    tags = _place_tags(regions, figures, names)
    parts = [_element("rect", width=WIDTH, height=HEIGHT, fill=_PAPER, stroke=_FRAME)]
    for label, region in regions.items():
        content = _draw_region(label, region, colours[label], label in without_boxes)
        if label in figures:
            content += _draw_pictogram(pictograms[label], figures[label], colours[label])
        parts.append(_element("g", content, data_label=label))
    parts += [_draw_tag(label, names[label], tags[label], regions[label], colours[label]) for label in boxes]
    return _element(
        "svg",
        "\n" + "\n".join(parts) + "\n",
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {WIDTH} {HEIGHT}",
        width=WIDTH,
        height=HEIGHT,
        role="group",
        aria_label=f"A layout of {', '.join(names.values())}",
        font_family="Helvetica, Arial, sans-serif",
        font_size=_FONT_SIZE,
        text_anchor="middle",
    )


def _draw_region(label: str, region: _Rectangle, colour: str, guessed: bool) -> str:
    note = ": the corpus has no boxes for it, so its place means nothing" * guessed
    return _element("title", _text(label + note)) + _element(
        "rect",
        **region._asdict(),
        rx=3,
        fill=colour,
        fill_opacity=0.14,
        stroke=colour,
        stroke_width=1.5,
        stroke_dasharray="5 4" if guessed else "none",
    )


def _draw_pictogram(pictogram: str, figure: _Rectangle, colour: str) -> str:
    (x, y), size = figure.middle(), 0.8 * figure.height  # an emoji is larger than its font's size
    return _element(
        "text", _text(pictogram), x=x, y=y + 0.35 * size, font_size=size, fill=colour, aria_hidden="true"
    )


def _draw_tag(label: str, name: str, tag: _Rectangle, region: _Rectangle, colour: str) -> str:
    (x1, y1), (x2, y2), (x, y) = tag.nearest_to(region), region.nearest_to(tag), tag.middle()
    content = "" if region.covered_by(tag) else _element("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour)
    content += _element("rect", **tag._asdict(), rx=3, fill=colour)
    # The reader's font is unknown, so the name is fitted to its tag.
    fit: dict[str, str | float] = {
        "textLength": tag.width - 2 * _TAG_PADDING,
        "lengthAdjust": "spacingAndGlyphs",
    }
    content += _element("text", _text(name), x=x, y=y + 0.33 * _FONT_SIZE, fill="#fff", **fit)
    return _element("g", content, data_name_of=label, aria_hidden="true")


def _place_pictograms(regions: dict[str, _Rectangle], pictograms: Mapping[str, str]) -> dict[str, _Rectangle]:
    """Put each pictogram in the middle of its region, or aside if those in front would hide it there."""
    figures: dict[str, _Rectangle] = {}
    for label, region in reversed(regions.items()):
        if pictograms.get(label, "").startswith(_STANDING):  # a person is narrow, and wears what is in front
            height, (x, y) = min(region.height, 2.5 * region.width), region.middle()
            figures[label] = _Rectangle(x - height / 5, y - height / 2, height / 2.5, height)
        elif pictograms.get(label):
            side = min(region.width, region.height, _LARGEST_PICTOGRAM)
            spots = [
                region.square(side * scale, x, y) for scale, x, y in product((1, 0.6), *[(0.5, 0, 1)] * 2)
            ]
            hidden = [max(sum(map(spot.covered_by, figures.values())), 0.4) for spot in spots]
            figures[label] = spots[hidden.index(min(hidden))]
    return figures


def _place_tags(
    regions: dict[str, _Rectangle], figures: dict[str, _Rectangle], names: Mapping[str, str]
) -> dict[str, _Rectangle]:
    """Put each name where it hides least. The frontmost regions have the fewest choices, and choose first."""
    tags: dict[str, _Rectangle] = {}
    in_front: list[_Rectangle] = []
    for label, region in reversed(regions.items()):
        in_front.append(region)
        least = float("inf")
        for cost, tag in _spots(region, _text_width(names[label]) + 2 * _TAG_PADDING):
            if cost >= least:
                break
            cost += sum(10 + 50 * share for other in tags.values() if (share := tag.covered_by(other)))
            if cost < least:
                cost += 3 * sum(other.covered_by(tag) for other in (*in_front, *figures.values()))
                cost += 0.25 * sum(tag.covered_by(other) for other in in_front[:-1])  # whose name is it?
            if cost < least:
                least, best = cost, tag
        tags[label] = best
    return tags


def _spots(region: _Rectangle, width: float) -> Iterator[tuple[float, _Rectangle]]:
    """Yield the places for a region's name, each with its cost, the cheapest first."""
    left, top, right, bottom = region.x, region.y, region.x + region.width, region.y + region.height
    along = left, right - width, (left + right - width) / 2
    down = top, bottom - _TAG_HEIGHT, (top + bottom - _TAG_HEIGHT) / 2
    if width <= region.width and region.height >= _TAG_HEIGHT:
        for choice, (y, x) in enumerate(product(down, along)):
            yield 0.02 * choice, _Rectangle(x, y, width, _TAG_HEIGHT)
    for reach in _REACHES:
        gap = reach * _TAG_HEIGHT
        over = [(x, y) for y in (top - gap - _TAG_HEIGHT, bottom + gap) for x in along]
        for x, y in (*over, *product((right + gap, left - gap - width), down)):
            yield 0.3 + 0.6 * reach, _Rectangle(x, y, width, _TAG_HEIGHT).framed()
    for y, x in product(range(0, HEIGHT, _TAG_HEIGHT), range(0, WIDTH, WIDTH // 8)):
        yield 8.0, _Rectangle(x, y, width, _TAG_HEIGHT).framed()  # anywhere is better than on another name


def _region(box: Sequence[float]) -> _Rectangle:
    left, top, right, bottom = box
    width, height = max((right - left) * WIDTH, _LEAST_SIDE), max((bottom - top) * HEIGHT, _LEAST_SIDE)
    return _Rectangle(left * WIDTH, top * HEIGHT, width, height).framed()


def _colours(labels: Collection[str]) -> dict[str, str]:
    """Give each label a colour of its own while they last. It keeps that colour however the boxes move."""
    colours = {label: _NATURAL_COLOURS[label] for label in labels if label in _NATURAL_COLOURS}
    free = [colour for colour in _COLOURS if colour not in colours.values()]
    for label in sorted(set(labels) - colours.keys()):
        free = free or list(_COLOURS)
        colours[label] = free.pop(zlib.crc32(printable(label).encode()) % len(free))
    return colours


def _shortened(label: str) -> str:
    name = printable(label)
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def _text_width(text: str) -> float:
    def ems(character: str) -> float:
        if unicodedata.category(character) in ("Mn", "Cf"):
            return 0
        if unicodedata.east_asian_width(character) in "WF":
            return 1
        return 0.27 if character in " fijlrt.,:;'!()-" else 0.8 if character in "mw…" else 0.56

    return _FONT_SIZE * max(sum(map(ems, text)), 0.25)


def _text(text: str) -> str:
    return escape(printable(text))


def _element(name: str, markup: str = "", **attributes: str | float) -> str:
    written = ""
    for key, value in attributes.items():
        text = _text(value) if isinstance(value, str) else f"{round(value, 2):g}"
        written += f' {key.replace("_", "-")}="{text}"'
    return f"<{name}{written}>{markup}</{name}>"
