"""The diagram: a tinted box for each object, with its name and its pictogram."""

import zlib
from collections.abc import Collection
from itertools import product

from reverie.drawing import svg
from reverie.drawing.names import FONT_SIZE, Target, place_names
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
_ROOMY = 130  # the sides of a box that can hold its own name
_LARGEST_PICTOGRAM = 220
_STANDING = "\N{STANDING PERSON}"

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
        targets = [_target(*each) for each in regions.items()]
        spots = dict(place_names(targets, dict(enumerate(names.values())), frame, []))
        for at, (each, region) in enumerate(regions.items()):
            tag = _draw_tag(names[each], spots[at].tag, region, colours[each.label])
            parts.append(svg.name_group(each, tag))
    return svg.document(parts, frame, f"A layout of {', '.join(names.values())}", FONT_SIZE)


def _draw_pictogram(pictogram: str, figure: Rectangle, colour: str) -> str:
    (x, y), size = figure.middle(), 0.8 * figure.height  # an emoji is larger than its font's size
    return (
        f'<text x="{x:.1f}" y="{y + 0.35 * size:.1f}" font-size="{size:.1f}" fill="{colour}" '
        f'class="pictogram" aria-hidden="true">{svg.escaped(pictogram)}</text>'
    )


def _draw_tag(name: str, tag: Rectangle, region: Rectangle, colour: str) -> str:
    (x1, y1), (x2, y2) = tag.nearest_to(*region.middle()), region.nearest_to(*tag.middle())
    line = f'<line x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}" stroke="{colour}"/>'
    content = tag.markup(f'rx="3" fill="{colour}"') + svg.fitted_text(name, tag, FONT_SIZE, "#fff")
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


def _target(each: LayoutObject, region: Rectangle) -> Target:
    """A large box has its name in it, and a small one beside it."""
    (left, top, width, height), (x, y) = region, region.middle()
    if min(width, height) > _ROOMY:
        return Target(each, region)
    return Target(each, region, ((x, top), (left, y), (left + width, y), (x, top + height)), solid=True)


def _colours(labels: Collection[str]) -> dict[str, str]:
    """Give each label a colour of its own while they last. It keeps that colour however the boxes move."""
    colours = {label: _NATURAL_COLOURS[label] for label in labels if label in _NATURAL_COLOURS}
    free = [colour for colour in _COLOURS if colour not in colours.values()]
    for label in sorted(set(labels) - colours.keys()):
        free = free or list(_COLOURS)
        colours[label] = free.pop(zlib.crc32(printable(label).encode()) % len(free))
    return colours
