"""Telling from a file's numbers how its boxes are written. What they leave open is never guessed."""

import numpy as np
from numpy.typing import NDArray

from reverie_graph.boxes import ORDERS, UNITS, BoxForm

Numbers = NDArray[np.float64]  # a row for each box: its four numbers, then its image's width and height

_LARGEST_FRACTION = 2  # a box may stick out of its image
_OVERHANG = 0.02  # of the image: how far rounding and careless drawing put a box outside it
_STRAYS = 0.02  # the share of a sound file's boxes that may fit no rule
_ENOUGH = 20  # boxes, from which on a pattern in them is no accident


class UnclearBoxes(Exception):
    """The boxes cannot be located. The message says why, and which option settles it."""


def units_of(sample: Numbers, form: BoxForm, said: BoxForm) -> str:
    """Return the units of a file's boxes, from what the file says, and what the user has `said`."""
    given = (form.units or said.units) if form.is_certain else (said.units or form.units)
    return given or _units(sample[:, :4], sample[:, 4:])


def order_of(sample: Numbers, units: str, form: BoxForm, said: BoxForm) -> str:
    if form.is_certain and form.order:
        return form.order
    # Where the file names the four numbers, it has already said which of them are x and which are y.
    order = None if form.order and (said.order or "").startswith("y") else said.order
    return order or _order(sample, units, form.order)


def as_fractions(boxes: Numbers, form: BoxForm) -> Numbers:
    """Return each box's corners as fractions, or NaN where its image's size is needed and unknown."""
    corners = boxes[:, :4] @ ORDERS[form.order or "xyxy"]
    return corners / (UNITS[form.units or "fractions"] or boxes[:, [4, 5, 4, 5]])


def stick_out(corners: Numbers) -> NDArray[np.bool_]:
    """Return for each box, in fractions, whether it is inside out or reaches beyond its image."""
    outside = (corners < -_OVERHANG) | (corners > 1 + _OVERHANG)
    return np.asarray((outside[:, :2] | outside[:, 2:] | (corners[:, 2:] < corners[:, :2])).any(axis=1))


def _units(numbers: Numbers, sizes: Numbers) -> str:
    small = np.abs(numbers).max(axis=1) <= _LARGEST_FRACTION
    has_decimals = (numbers % 1 != 0).any(axis=1)
    if small.mean() >= 1 - _STRAYS:
        return "fractions"
    if (small & has_decimals).mean() > _STRAYS:
        raise UnclearBoxes(
            "some seem to be in pixels and some in fractions. Say --boxes pixels or --boxes fractions."
        )
    if len(numbers) >= _ENOUGH and has_decimals.any() and numbers.max() <= 101 and not (sizes < 150).any():
        raise UnclearBoxes("they may be in pixels or in percent. Say --boxes pixels or --boxes percent.")
    return "pixels"


def _order(boxes: Numbers, units: str, stated: str | None) -> str:
    """Return the stated order unless the numbers speak against it, or else the only order that they fit."""
    if units == "pixels":
        boxes = boxes[np.isfinite(boxes[:, 4:]).all(axis=1)]
    if not len(boxes):  # nothing can be located in any order
        return stated or "xyxy"
    misfits = {order: stick_out(as_fractions(boxes, BoxForm(order, units))).mean() for order in ORDERS}
    best = min(misfits.values())
    # The fewer the boxes, the better another order must fit them to cast doubt on the stated one.
    fits = stated and misfits[stated] <= best + max(0.25, 4 / len(boxes))
    # A centre that is taken for a corner puts only a few boxes outside, and shifts them all.
    may_be_centres = stated == "xywh" and len(boxes) >= _ENOUGH and not misfits["cxcywh"]
    if stated and fits and not (may_be_centres and misfits[stated] * len(boxes) > 1):
        if len(boxes) >= _ENOUGH and misfits[stated] > 0.75:
            raise UnclearBoxes(
                "most of them do not fit in their images. Check the images' sizes, or say how the boxes "
                f"are written, as in --boxes {stated},pixels."
            )
        return stated
    fitting = [order for order in ORDERS if misfits[order] <= best + _STRAYS]
    if not stated and len(fitting) == 1 and best <= 0.25:
        return fitting[0]
    choices = " or ".join(f"--boxes {order}" for order in dict.fromkeys([*fitting, stated or fitting[0]]))
    raise UnclearBoxes(f"it is not certain what their four numbers are. Say {choices}.")
