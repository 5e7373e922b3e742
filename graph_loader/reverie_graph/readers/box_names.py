"""Which of a table's columns, or an object's keys, hold a box and the size of its image."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from reverie_graph.readers.names import is_number
from reverie_graph.readers.values import BLANK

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
# Rows of boxes under no header, by whether each cell after the id is a Word, a Number or empty: the places
# of the label, the box and the image's size, and the box's order. The first two are Google AutoML's.
_ROWS = dict.fromkeys(("WNN__NN", "WNNNNNNNN"), (1, [2, 3, 6, 7], list[int](), "xyxy")) | {
    "WNNNN": (1, [2, 3, 4, 5], [], None),
    "NNNNW": (5, [1, 2, 3, 4], [], None),
    "NNNNWNN": (5, [1, 2, 3, 4], [6, 7], None),
}


class BoxNames(NamedTuple):
    """Places among the names."""

    order: str | None
    box: list[int]  # of the four numbers, of one whole box, or none
    size: list[int]  # of the image's width and height, or none

    def reader(self) -> Callable[[list[Any]], Any] | None:
        """Return what takes a box's four numbers, and its image's size, from a row."""
        if not self.box:
            return None
        pick, last = itemgetter(*self.box, *self.size), max(self.box + self.size)
        no_size = () if self.size else (BLANK, BLANK)
        return lambda cells: pick(cells if len(cells) > last else cells + [""] * last) + no_size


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


def find_unnamed_box(rows: list[list[Any]], id_at: int) -> tuple[int, BoxNames] | None:
    """Return the places of the label and the box, if rows under no header are an id, a label and a box."""
    kinds = Counter("".join(map(_kind, cells[id_at + 1 :])) for cells in rows)
    known = [kind for kind in _ROWS if kinds[kind]]
    if sum(kinds[kind] for kind in known) <= 0.8 * (kinds.total() - kinds[""]):
        return None
    label, box, size, order = _ROWS[known[0]]
    return id_at + label, BoxNames(order, [id_at + at for at in box], [id_at + at for at in size])


def _kind(cell: object) -> str:
    return "N" if is_number(cell) else "W" if str(cell).strip() else "_"


def _key(name: str) -> str:
    return _SUFFIX.sub("", re.sub(r"[\W_]", "", name.lower()))


def _places(keys: list[str], parts: Sequence[str]) -> list[int]:
    """Return the place of each part's likeliest name, or nothing unless all are there."""
    found = [[keys.index(name) for name in part.split("|") if name in keys] for part in parts]
    return [places[0] for places in found] if all(found) else []
