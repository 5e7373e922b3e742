"""Drawing a layout. The command line, notebooks and the page all show these drawings.

An SVG has no script, style or id, so any page can hold any number of them, and it brings its own background,
so it reads on light and dark pages alike. Each object is a `<g data-id="…" data-label="…">` whose first
`<rect>` is its box. The names lie over all objects, each in a `<g data-name-of="…">` with its object's id.
"""

import re

from reverie.drawing.boxes import draw_boxes
from reverie.drawing.picture import draw_picture
from reverie.errors import InvalidArgument
from reverie.layouts import Layout
from reverie.text import quoted

STYLES = {"picture": draw_picture, "boxes": draw_boxes}
LARGEST_PNG = 8192  # pixels, on either side


def draw(layout: Layout, style: str = "picture", names: bool = True) -> str:
    """Return an SVG of the layout: an illustration, or with the style "boxes" a diagram."""
    if style not in STYLES:
        raise InvalidArgument(f"There is no style {quoted(str(style))}. Choose {' or '.join(STYLES)}.")
    return STYLES[style](layout, names)


def png(svg: str, width: int = 1280) -> bytes:
    """Return one of these drawings as a PNG, `width` pixels across."""
    sides = re.search(r'viewBox="0 0 (\d+) (\d+)"', svg)
    if not sides:
        raise InvalidArgument("This is not a drawing of a layout.")
    widest = int(LARGEST_PNG * min(1, int(sides[1]) / int(sides[2])))
    if not isinstance(width, int) or not 1 <= width <= widest:
        raise InvalidArgument(f"This PNG's width must be a whole number of pixels from 1 to {widest:,}.")
    try:
        import font_source_sans_pro  # so that names show on a machine with no fonts
        import resvg_py
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("To make a PNG, install reverie-client with its png extra.") from error
    return resvg_py.svg_to_bytes(
        svg,
        width=width,
        font_dirs=[font_source_sans_pro.font_directory],
        sans_serif_family="Source Sans Pro",
        style_sheet=".pictogram { display: none }",  # most servers have no font for emoji
    )
