"""Which of a table's columns, or an object's keys, hold a box and the size of its image."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from reverie_graph.readers.names import CONFIDENCE, is_number

_SHAPE = re.compile(
    r"(bounding|b|bnd)?box(es|2d)?|rect(angle)?s?|bounds|coord(inate)?s|polygons?|points|(region)?shapeattributes"
    r"|b?box(points|coord(inate)?s)|(b?box)?(xyxy|xywh|ltrb|ltwh)n?|boundingpoly|(normali[sz]ed)?vertices"
)
_HINT = re.compile("box|rect|polygon|cuboid|bounds|coord|corners|vertices", re.IGNORECASE)
_TRAITS = {
    "crowd": "(is)?(crowd|groupof)",
    "angle": "rotation|(rotation)?angle(deg|rad)?",
    "score": CONFIDENCE,
}
_PREFIX = re.compile(r"^(bounding|b|bnd)?box(2d)?(?=.)")
_SUFFIX = re.compile(r"(?<=.)((?<!^to)px|pixels?|norm|normali[sz]ed|rel|relative)$")

# For each order, the names of its four numbers. The surest come first.
_LEFT, _TOP = (
    "xmin|minx|x1|left|xtl|xleft|topleftx|topx|startx|xstart",
    "ymin|miny|y1|top|ytl|ytop|toplefty|topy|starty|ystart",
)
_SIZE = "w|boxwidth|width", "h|boxheight|height"
_NAMES = [
    ("xyxy", ("x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4")),  # the corners of a turned box
    ("xyxy", ("x0", "y0", "x1", "y1", "x2", "y2", "x3", "y3")),
    ("xyxy", ("x0", "y0", "x1", "y1")),
    (
        "xyxy",
        (
            _LEFT,
            _TOP,
            "xmax|maxx|x2|right|xbr|xright|bottomrightx|bottomx|endx|xend",
            "ymax|maxy|y2|bottom|ybr|ybottom|bottomrighty|bottomy|endy|yend",
        ),
    ),
    ("cxcywh", ("cx|xc|xcenter|xcentre|centerx|centrex", "cy|yc|ycenter|ycentre|centery|centrey", *_SIZE)),
    ("xywh", (f"{_LEFT}|x0|x", f"{_TOP}|y0|y", *_SIZE)),
    (None, ("box0", "box1", "box2", "box3")),
]
_IMAGE_SIZE = [
    "|".join(f"{owner}{side}|{owner}{side[0]}" for owner in ("image", "img", "im", "original", "frame", ""))
    for side in ("width", "height")
]
# Rows of boxes under no header, by whether each cell is the Id, a Word, a Number or empty: where the box and
# the image's size are, and the box's order.
_ROWS: dict[str, tuple[list[int], list[int], str | None]] = {
    "IWNN__NN": ([2, 3, 6, 7], [], "xyxy"),  # Google AutoML
    "IWNNNNNNNN": ([2, 3, 6, 7], [], "xyxy"),
    "WNNNNINN": ([1, 2, 3, 4], [6, 7], "xywh"),  # makesense
    "INNWNNNN": ([4, 5, 6, 7], [1, 2], "xyxy"),  # TensorFlow
    "IWNNNN": ([2, 3, 4, 5], [], None),
    "INNNNW": ([1, 2, 3, 4], [], None),
    "INNNNWN": ([1, 2, 3, 4], [], None),  # a score follows
    "INNNNWNN": ([1, 2, 3, 4], [6, 7], None),
}


class BoxNames(NamedTuple):
    """Positions among the names."""

    order: str | None
    box: list[int]  # of the four numbers, of four corners, of one whole box, or none
    size: list[int]  # of the image's width and height, or none


def is_shape_name(name: str) -> bool:
    """Whether this names a whole box or outline, or a list of them."""
    return bool(_SHAPE.fullmatch(_key(name)))


def may_be_box(name: str, value: object) -> bool:
    """Whether something that is not read as a box looks enough like one to deserve a warning."""
    if _HINT.search(name):
        return len(re.findall(r"[\d.]+", str(value)[:1000])) >= 4
    return isinstance(value, list) and len(value) == 4 and all(type(own) in (int, float) for own in value)


@lru_cache(256)
def find_traits(names: tuple[str, ...]) -> dict[str, str]:
    """Return the names that say whether a box is round a crowd, how far it is turned, and its score."""
    return {
        trait: name for trait, known in _TRAITS.items() for name in names if re.fullmatch(known, _key(name))
    }


@lru_cache(256)
def find_box(names: tuple[str, ...]) -> BoxNames:
    keys = list(map(_key, names))
    # Beside bbox_width, a plain width is the image's, so the names with a prefix are tried first.
    prefixed = [_PREFIX.sub("", key) if _PREFIX.match(key) else "" for key in keys]
    for spelt in (prefixed, [_PREFIX.sub("box", key) for key in keys]):
        for order, parts in _NAMES:
            if box := _positions(spelt, parts):
                others = ["" if at in box else key for at, key in enumerate(keys)]
                return BoxNames(order, box, _positions(others, _IMAGE_SIZE))
    return BoxNames(
        None, [at for at, key in enumerate(keys) if is_shape_name(key)][:1], _positions(keys, _IMAGE_SIZE)
    )


def find_unnamed_box(
    rows: list[list[Any]], start: int, id_at: int, labels_at: Sequence[int]
) -> tuple[int, BoxNames] | None:
    """Return the positions of the label and the box, if rows under no header are an id, a label and a box.

    The cells before `start` are ignored, and those at `labels_at` are labels even if they are numbers.
    """
    given = dict.fromkeys(labels_at, "W") | {id_at: "I"}
    kinds = Counter(
        "".join(given.get(at) or _kind(cell) for at, cell in enumerate(cells[start:], start))
        for cells in rows
    )
    known = [kind for kind in _ROWS if kinds[kind]]
    if sum(kinds[kind] for kind in known) <= 0.8 * (kinds.total() - kinds["I"]):
        return None
    box, size, order = _ROWS[known[0]]
    return start + known[0].index("W"), BoxNames(
        order, [start + at for at in box], [start + at for at in size]
    )


def _kind(cell: object) -> str:
    return "N" if is_number(cell) else "W" if str(cell).strip() else "_"


def _key(name: str) -> str:
    return _SUFFIX.sub("", re.sub(r"[\W_]", "", name.lower()))


def _positions(keys: list[str], parts: Sequence[str]) -> list[int]:
    """Return the position of each part's likeliest name, or nothing unless all are there."""
    found = [[keys.index(name) for name in part.split("|") if name in keys] for part in parts]
    return [positions[0] for positions in found] if all(found) else []
