"""The diagram: a tinted box for each object, with its name and its pictogram."""

import zlib
from collections.abc import Collection, Iterator
from itertools import product

from reverie.drawing import svg
from reverie.drawing.svg import Rectangle
from reverie.layouts import Layout, LayoutObject
from reverie.text import printable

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
_LARGEST_PICTOGRAM = 220
_STANDING = "\N{STANDING PERSON}"
_REACHES = 0, 1, 2, 3, 5, 8  # how far a name may stand from its region, in its own heights

_Rectangles = dict[LayoutObject, Rectangle]


def draw_boxes(layout: Layout, named: bool) -> str:
    frame = svg.frame_of(layout.aspect)
    regions = {each: svg.region_of(each.box, frame) for each in layout.objects}
    guesses = layout.without_boxes
    colours = _colours({each.label for each in regions}) | dict.fromkeys(guesses, _GREY)
    names = {each: svg.shortened(each.label) + " ?" * (each.label in guesses) for each in regions}
    figures = _place_pictograms(regions, layout.pictograms)
    parts = [frame.markup(f'fill="{_PAPER}" stroke="{_FRAME}"')]
    for each, region in regions.items():
        colour, guessed = colours[each.label], each.label in guesses
        outline = f'stroke="{colour}" stroke-width="1.5"' + ' stroke-dasharray="4 5"' * guessed
        content = region.markup(f'rx="3" fill="{colour}" fill-opacity="0.14" {outline}')
        if each in figures:
            content += _draw_pictogram(layout.pictograms[each.label], figures[each], colour)
        parts.append(svg.object_group(each, content, ": the corpus has no boxes for it" * guessed))
    if named:
        tags = _place_tags(regions, figures, names, frame)
        for each, region in regions.items():
            parts.append(
                svg.name_group(each, _draw_tag(names[each], tags[each], region, colours[each.label]))
            )
    return svg.document(parts, frame, f"A layout of {', '.join(names.values())}", _FONT_SIZE)


def _draw_pictogram(pictogram: str, figure: Rectangle, colour: str) -> str:
    (x, y), size = figure.middle(), 0.8 * figure.height  # an emoji is larger than its font's size
    return (
        f'<text x="{x:.1f}" y="{y + 0.35 * size:.1f}" font-size="{size:.1f}" fill="{colour}" '
        f'class="pictogram" aria-hidden="true">{svg.escaped(pictogram)}</text>'
    )


def _draw_tag(name: str, tag: Rectangle, region: Rectangle, colour: str) -> str:
    (x1, y1), (x2, y2) = tag.nearest_to(*region.middle()), region.nearest_to(*tag.middle())
    line = f'<line x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}" stroke="{colour}"/>'
    content = tag.markup(f'rx="3" fill="{colour}"') + svg.fitted_text(name, tag, _FONT_SIZE, "#fff")
    return content if region.covered_by(tag) else line + content


def _place_pictograms(regions: _Rectangles, pictograms: dict[str, str]) -> _Rectangles:
    """Put each pictogram in the middle of its region, or aside if those in front would hide it there."""
    figures: _Rectangles = {}
    for each, region in reversed(regions.items()):
        pictogram = pictograms.get(each.label, "")
        if pictogram.startswith(_STANDING):  # a person is narrow, and wears what is in front
            height, (x, y) = min(region.height, 2.5 * region.width), region.middle()
            figures[each] = Rectangle(x - height / 5, y - height / 2, height / 2.5, height)
        elif pictogram:
            (x, y, width, height), most = region, min(region.width, region.height, _LARGEST_PICTOGRAM)
            spots = [
                Rectangle(x + across * (width - side), y + down * (height - side), side, side)
                for side, across, down in product((most, 0.6 * most), (0.5, 0, 1), (0.5, 0, 1))
            ]
            hidden = [max(sum(map(spot.covered_by, figures.values())), 0.4) for spot in spots]
            figures[each] = spots[hidden.index(min(hidden))]
    return figures


def _place_tags(
    regions: _Rectangles, figures: _Rectangles, names: dict[LayoutObject, str], frame: Rectangle
) -> _Rectangles:
    """Put each name where it hides least. The frontmost regions have the fewest choices, and choose first."""
    tags: _Rectangles = {}
    in_front: list[Rectangle] = []
    for each, region in reversed(regions.items()):
        in_front.append(region)
        least = float("inf")
        for cost, tag in _spots(region, _FONT_SIZE * svg.ems(names[each]) + 2 * _TAG_PADDING, frame):
            if cost >= least:
                break
            cost += sum(10 + 50 * share for other in tags.values() if (share := tag.covered_by(other)))
            if cost < least:
                cost += 3 * sum(other.covered_by(tag) for other in (*in_front, *figures.values()))
                cost += 0.25 * sum(tag.covered_by(other) for other in in_front[:-1])  # whose name is it?
            if cost < least:
                least, best = cost, tag
        tags[each] = best
    return tags


def _spots(region: Rectangle, width: float, frame: Rectangle) -> Iterator[tuple[float, Rectangle]]:
    """Yield the spots for a region's name, each with its cost, the cheapest first."""
    left, top, right, bottom = region.x, region.y, region.x + region.width, region.y + region.height
    along = left, right - width, (left + right - width) / 2
    down = top, bottom - _TAG_HEIGHT, (top + bottom - _TAG_HEIGHT) / 2
    if width <= region.width and region.height >= _TAG_HEIGHT:
        for choice, (y, x) in enumerate(product(down, along)):
            yield 0.02 * choice, Rectangle(x, y, width, _TAG_HEIGHT)
    for reach in _REACHES:
        gap = reach * _TAG_HEIGHT
        over = [(x, y) for y in (top - gap - _TAG_HEIGHT, bottom + gap) for x in along]
        for x, y in (*over, *product((right + gap, left - gap - width), down)):
            yield 0.3 + 0.6 * reach, Rectangle(x, y, width, _TAG_HEIGHT).within(frame)
    for y, x in product(range(0, int(frame.height), _TAG_HEIGHT), range(0, int(frame.width), 80)):
        yield 8.0, Rectangle(x, y, width, _TAG_HEIGHT).within(frame)  # better than on another name


def _colours(labels: Collection[str]) -> dict[str, str]:
    """Give each label a colour of its own while they last. It keeps that colour however the boxes move."""
    colours = {label: _NATURAL_COLOURS[label] for label in labels if label in _NATURAL_COLOURS}
    free = [colour for colour in _COLOURS if colour not in colours.values()]
    for label in sorted(set(labels) - colours.keys()):
        free = free or list(_COLOURS)
        colours[label] = free.pop(zlib.crc32(printable(label).encode()) % len(free))
    return colours
