"""Which of a table's columns, or an object's keys, hold a box and the size of its image."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_SHAPE = re.compile(
    r"(bounding|b|bnd)?box(es|2d)?|rect(angle)?s?|bounds|coord(inate)?s|polygons?|points|(region)?shapeattributes"
)
_PREFIX = re.compile(r"^(bounding|b|bnd)?box(2d)?(?=.)")
_SUFFIX = re.compile(r"(?<=.)(px|pixels?|norm|normali[sz]ed|rel|relative)$")

# For each order, the names of its four numbers. The surest come first.
_LEFT, _TOP = "xmin|minx|x1|left|xtl|xleft|topleftx", "ymin|miny|y1|top|ytl|ytop|toplefty"
_SIZE = "w|boxwidth|width", "h|boxheight|height"
_NAMES = [
    ("xyxy", ("x0", "y0", "x1", "y1")),
    (
        "xyxy",
        (
            _LEFT,
            _TOP,
            "xmax|maxx|x2|right|xbr|xright|bottomrightx",
            "ymax|maxy|y2|bottom|ybr|ybottom|bottomrighty",
        ),
    ),
    ("cxcywh", ("cx|xc|xcenter|xcentre|centerx|centrex", "cy|yc|ycenter|ycentre|centery|centrey", *_SIZE)),
    ("xywh", (f"{_LEFT}|x0|x", f"{_TOP}|y0|y", *_SIZE)),
]
_IMAGE_SIZE = [
    "|".join(f"{owner}{side}|{owner}{side[0]}" for owner in ("image", "img", "im", "original", "frame", ""))
    for side in ("width", "height")
]


class BoxNames(NamedTuple):
    """Places among the names."""

    order: str | None
    box: list[int]  # of the four numbers, of one whole box, or none
    size: list[int]  # of the image's width and height, or none


def is_shape_name(name: str) -> bool:
    """Whether this names a whole box or outline, or a list of them."""
    return bool(_SHAPE.fullmatch(_key(name)))


def find_box(names: Sequence[str]) -> BoxNames:
    keys = list(map(_key, names))
    # Beside bbox_width, a plain width is the image's, so the names with a prefix are tried first.
    prefixed = [_PREFIX.sub("", key) if _PREFIX.match(key) else "" for key in keys]
    for spelt in (prefixed, [_PREFIX.sub("box", key) for key in keys]):
        for order, parts in _NAMES:
            if box := _places(spelt, parts):
                others = ["" if at in box else key for at, key in enumerate(keys)]
                return BoxNames(order, box, _places(others, _IMAGE_SIZE))
    return BoxNames(
        None, [at for at, key in enumerate(keys) if is_shape_name(key)][:1], _places(keys, _IMAGE_SIZE)
    )


def _key(name: str) -> str:
    return _SUFFIX.sub("", re.sub(r"[\W_]", "", name.lower()))


def _places(keys: list[str], parts: Sequence[str]) -> list[int]:
    """Return the place of each part's likeliest name, or nothing unless all are there."""
    found = [[keys.index(name) for name in part.split("|") if name in keys] for part in parts]
    return [places[0] for places in found] if all(found) else []
