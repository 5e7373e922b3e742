"""From boxes as people write them to the whole units that a graph keeps."""

import re
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reverie_graph.errors import CorpusError
from reverie_graph.graph import BOX_SCALE

# What a box's four numbers are. Each matrix turns them into xmin, ymin, xmax and ymax.
ORDERS: dict[str, NDArray[np.float64]] = {
    "xyxy": np.eye(4),
    "xywh": np.array([[1, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 0], [0, 0, 0, 1]], float),
    "cxcywh": np.array([[1, 0, 1, 0], [0, 1, 0, 1], [-0.5, 0, 0.5, 0], [0, -0.5, 0, 0.5]]),
    "yxyx": np.eye(4)[[1, 0, 3, 2]],
    "yyxx": np.eye(4)[[1, 3, 0, 2]],
}
UNITS = {"pixels": None, "fractions": 1, "percent": 100, "thousandths": 1000}  # how many span an image


class BoxForm(NamedTuple):
    """How boxes are written. What is None has to be told from the numbers."""

    order: str | None = None  # in ORDERS
    units: str | None = None  # in UNITS
    is_certain: bool = False  # the format allows nothing else, so the user's option changes none of this

    @classmethod
    def named(cls, option: str) -> Self:
        """Read an option such as "xywh", "pixels" or "xywh,pixels"."""
        words = re.findall(r"[^\s,]+", option.lower())
        orders, units = ([word for word in words if word in known] for known in (ORDERS, UNITS))
        if len(orders) > 1 or len(units) > 1 or len(orders + units) < max(len(words), 1):
            raise CorpusError(
                f"--boxes takes an order ({', '.join(ORDERS)}), units ({', '.join(UNITS)}), one of each "
                f"as in xywh,pixels, or none. It cannot be {option!r}."
            )
        return cls(next(iter(orders), None), next(iter(units), None))


IN_PIXELS = BoxForm("xyxy", "pixels", is_certain=True)
IN_FRACTIONS = BoxForm("xyxy", "fractions", is_certain=True)


def whole_corners(fractions: ArrayLike) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """Return boxes in whole units, clipped to their image, and which of them are then empty.

    A box is xmin, ymin, xmax and ymax, as fractions of its image. One that is inside out, or that holds a
    NaN or an infinity, is empty too. `corners / BOX_SCALE` gives fractions that lead to the same corners.
    """
    boxes = np.asarray(fractions, np.float64).reshape(-1, 4)
    if not (is_finite := np.isfinite(boxes)).all():
        boxes = np.where(is_finite.all(axis=1, keepdims=True), boxes, 0)
    corners = np.rint(boxes.clip(0, 1) * BOX_SCALE).astype(np.int32)
    return corners, (corners[:, 2] <= corners[:, 0]) | (corners[:, 3] <= corners[:, 1])
