"""What both styles are made of: rectangles, text and markup."""

import math
import unicodedata
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from html import escape
from typing import NamedTuple

from reverie.layouts import Box, LayoutObject
from reverie.text import printable

CAPTION_SORTS = "place", "quality"
_AREA = 640 * 480  # of every drawing, whatever its shape, so that names keep their size
_LEAST_SIDE = 4  # so that a speck can still be seen
_LONGEST_NAME = 32


class Rectangle(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def covered_by(self, other: "Rectangle") -> float:
        """Return the share of this that lies under the other."""
        (x, y, width, height), (left, top, across, down) = self, other
        if x >= left + across or left >= x + width or y >= top + down or top >= y + height:
            return 0.0
        across, down = min(x + width, left + across) - max(x, left), min(y + height, top + down) - max(y, top)
        return across * down / (width * height)

    def holds(self, x: float, y: float) -> bool:
        return 0 <= x - self.x <= self.width and 0 <= y - self.y <= self.height

    def within(self, frame: "Rectangle") -> "Rectangle":
        x, y = min(max(self.x, 0), frame.width - self.width), min(max(self.y, 0), frame.height - self.height)
        return Rectangle(x, y, self.width, self.height)

    def nearest_to(self, x: float, y: float) -> tuple[float, float]:
        return min(max(x, self.x), self.x + self.width), min(max(y, self.y), self.y + self.height)

    def middle(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def markup(self, attributes: str) -> str:
        x, y, width, height = self
        return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" {attributes}/>'


def frame_of(aspect: float) -> Rectangle:
    across, down = Fraction(aspect).limit_denominator(20).as_integer_ratio()  # so 16:9 stays exact
    unit = round(math.sqrt(_AREA / (across * down)))
    return Rectangle(0, 0, across * unit, down * unit)


def region_of(box: Box, frame: Rectangle) -> Rectangle:
    left, top, right, bottom = box
    width, height = (right - left) * frame.width, (bottom - top) * frame.height
    sides = max(width, _LEAST_SIDE), max(height, _LEAST_SIDE)
    return Rectangle(left * frame.width, top * frame.height, *sides).within(frame)


def document(parts: Iterable[str], frame: Rectangle, description: str, font_size: int) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {frame.width} {frame.height}" '
        f'width="{frame.width}" height="{frame.height}" class="reverie" role="group" '
        f'aria-label="{escaped(description)}" font-family="Helvetica, Arial, sans-serif" '
        f'font-size="{font_size}" text-anchor="middle" stroke-linecap="round" stroke-linejoin="round">\n'
        + "\n".join(parts)
        + "\n</svg>"
    )


def object_group(each: LayoutObject, content: str, note: str = "") -> str:
    label = escaped(each.label)
    return f'<g data-label="{label}" data-id="{escaped(each.id)}"><title>{label}{note}</title>{content}</g>'


def name_group(each: LayoutObject, content: str) -> str:
    return f'<g data-name-of="{escaped(each.id)}" aria-hidden="true">{content}</g>'


def fitted_text(text: str, tag: Rectangle, font_size: int, colour: str) -> str:
    """Centre text in a tag. The reader's font is unknown, so the text is fitted to the expected width."""
    x, y = tag.middle()
    return (
        f'<text x="{x:.1f}" y="{y + 0.33 * font_size:.1f}" fill="{colour}" '
        f'textLength="{font_size * ems(text):.1f}" lengthAdjust="spacingAndGlyphs">{escaped(text)}</text>'
    )


def shortened(label: str, longest: int = _LONGEST_NAME) -> str:
    name = printable(label)
    return name if len(name) <= longest else name[: longest - 1] + "…"


@lru_cache(4096)
def ems(text: str) -> float:
    """Estimate a text's width, in its font's size."""

    def width(character: str) -> float:
        if unicodedata.category(character) in ("Mn", "Cf"):
            return 0
        if unicodedata.east_asian_width(character) in "WF":
            return 1
        return 0.27 if character in " fijlrt.,:;'!()-·" else 0.8 if character in "mw…" else 0.56

    return max(sum(map(width, text)), 0.25)


@lru_cache(4096)
def escaped(text: str) -> str:
    return escape(printable(text))
