"""Draw the shapes on one sheet, each large and at 40 pixels.

python scripts/contact_sheet.py sheet.png [NAME…]
"""

import sys
from pathlib import Path

from reverie.drawing import png, svg
from reverie.drawing.shapes import Shape, fade, painted, shapes

COLUMNS, CELL = 10, 190


def placed(shape: Shape, x: float, y: float, side: float) -> str:
    """Fit a shape in a square, on its bottom edge."""
    markup = painted(shape, shape.colour, 0, without=("second",))
    if "fade" in shape.data:
        under = fade(shape, shape.colour, 0)
        markup = f'<g transform="scale({shape.box.width} {shape.box.height})">{under}</g>{markup}'
    view = f'viewBox="{" ".join(map(str, shape.box))}" preserveAspectRatio="xMidYMax"'
    return f'<svg x="{x}" y="{y}" width="{side}" height="{side}" {view}>{markup}</svg>'


def main(path: str, *names: str) -> None:
    chosen = names or [name for name, shape in shapes().items() if "on" not in shape.data]
    frame = svg.Rectangle(0, 0, COLUMNS * CELL, -(-len(chosen) // COLUMNS) * (CELL - 30))
    parts = [frame.markup('fill="#e9dfcc"')]
    for index, name in enumerate(chosen):
        x, y, shape = index % COLUMNS * CELL, index // COLUMNS * (CELL - 30), shapes()[name]
        parts += placed(shape, x + 6, y + 6, 130), placed(shape, x + 142, y + 96, 40)
        parts.append(f'<text x="{x + CELL / 2}" y="{y + 152}">{name}</text>')
    Path(path).write_bytes(png(svg.document(parts, frame, "The shapes", 13), COLUMNS * CELL))


if __name__ == "__main__":
    main(*sys.argv[1:])
