"""The shapes, and their agreement with the vocabulary."""

import io
from collections import defaultdict
from xml.etree import ElementTree

import resvg_py
from PIL import Image

from reverie.drawing.shapes import shapes
from reverie_graph.vocabulary import entries

SIDE, MARGIN = 100, 10
THINGS = {name: shape for name, shape in shapes().items() if shape.points and "on" not in shape.data}


def paint_of(shape):
    """Return where a shape paints, with its box stretched to a square inside a margin."""
    x, y, width, height = shape.box
    fit = f"translate({MARGIN} {MARGIN}) scale({SIDE / width} {SIDE / height}) translate({-x} {-y})"
    size = f'width="{SIDE + 2 * MARGIN}" height="{SIDE + 2 * MARGIN}"'
    strokes = 'stroke-linecap="round" stroke-linejoin="round"'
    group = f'<g transform="{fit}" {strokes}>{shape.markup}</g>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{group}</svg>'
    image = Image.open(io.BytesIO(resvg_py.svg_to_bytes(svg, skip_system_fonts=True)))
    return image.getchannel("A").point(lambda alpha: 255 * (alpha > 20))


def test_each_shape_fills_its_box_and_its_name_points_at_paint():
    box = MARGIN, MARGIN, MARGIN + SIDE, MARGIN + SIDE
    loose, missed = [], []
    for name, shape in THINGS.items():
        paint, (left, top, width, height) = paint_of(shape), shape.box
        if any(abs(edge - wanted) > 3 for edge, wanted in zip(paint.getbbox(), box, strict=True)):
            loose.append(name)
        spots = [
            ((x - left) / width * SIDE + MARGIN, (y - top) / height * SIDE + MARGIN) for x, y in shape.points
        ]
        if len(spots) != 4 or not all(paint.crop((x - 2, y - 2, x + 2, y + 2)).getbbox() for x, y in spots):
            missed.append(name)
    assert len(THINGS) > 300 and not loose and not missed


def test_shapes_use_only_what_every_viewer_draws_alike():
    for name, shape in shapes().items():
        elements = list(ElementTree.fromstring(f"<g>{shape.markup}</g>").iter())
        assert {element.tag for element in elements} <= {"g", "path", "rect", "circle", "ellipse"}, name
        assert not {"id", "style", "filter"} & {key for element in elements for key in element.attrib}, name


def test_every_person_can_sit_and_every_garment_fits_both_poses():
    for name, shape in shapes().items():
        if "body" in shape.data or shape.data.get("on") == "body":
            assert name.endswith(" sitting") or f"{name} sitting" in shapes()


def test_every_drawing_of_the_vocabulary_exists_and_has_about_its_aspect():
    drawn = [entry for entry in entries().values() if entry.drawing]
    assert not {entry.drawing for entry in drawn} - shapes().keys()
    aspects = defaultdict(list)
    for entry in drawn:
        if entry.sort == "thing" and entry.drawing in THINGS:
            aspects[entry.drawing].append(entry.width / entry.height)
    for name, sharers in aspects.items():  # things of other proportions may share a shape with its own thing
        assert any(2 / 3 <= aspect / THINGS[name].aspect <= 3 / 2 for aspect in sharers), name
