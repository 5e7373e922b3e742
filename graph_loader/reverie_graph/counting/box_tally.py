"""Gathering the records' boxes, until a file has shown how they are written."""

import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reverie_graph.boxes import BoxForm, whole_corners
from reverie_graph.counting.box_forms import (
    Numbers,
    UnclearBoxes,
    as_fractions,
    order_of,
    stick_out,
    units_of,
)
from reverie_graph.readers.boxes.image_sizes import Size
from reverie_graph.readers.options import ReadOptions
from reverie_graph.readers.summary import Summary
from reverie_graph.readers.values import BLANK, Box

Integers = NDArray[np.int32]

_THOUSANDS = re.compile(r"^([1-9]\d?)[,\s](?=\d{3}$)")  # any other comma is a decimal one
_SAMPLE = 5000  # boxes, from which their form is told
_ROUNDING = 0.0001  # of the image: a box that sticks out no further is not worth counting as clipped
_MANY_SIDEWAYS = 0.25  # of a file's images: then those whose boxes fit either way are in doubt too
_SMALLEST_SIDE = 2  # pixels: tools write 0 or 1 where they do not know an image's size
_LEFT_OUT = {
    "empty": "they are empty, or wholly outside their images.",
    "unreadable": "they are not four numbers under a known name, or are turned by an angle whose meaning is "
    "not known. See --box-columns and --box-path, or say --boxes none.",
    "sideways": "they fit their images only if width and height are swapped, as when a camera was on its "
    "side. Say --image-sizes with the folder of the pictures, or a table of ids, widths and heights.",
    "unsized": "they are in pixels, and the sizes of their images are not known. Say --image-sizes with one "
    "size for all (such as 640x480), a table of ids, widths and heights, or the folder of the pictures.",
}


class BoxTally:
    """Every box met so far, with the numbers of its image and label."""

    def __init__(self, options: ReadOptions, summary: Summary, size_of: Callable[[int], Size]) -> None:
        self._summary, self._size_of = summary, size_of  # this looks for an image's size outside its file
        self._said = BoxForm.named(options.boxes) if options.boxes and options.keeps_boxes else BoxForm()
        self._written: defaultdict[BoxForm, array[float]] = defaultdict(lambda: array("d"))
        self._settled = [np.empty((0, 6), np.int32)]
        self._left_out: Counter[str] = Counter()

    def add(self, image: int, label: int, box: Box) -> None:
        form, numbers, size = box
        try:
            self._written[form].fromlist([image, label, *map(float, numbers), *map(float, size)])
        except (TypeError, ValueError, OverflowError):
            self._written[form].fromlist([image, label, *map(_number, (*numbers, *size))])

    def finish(self) -> Integers:
        """Return each box's image, label and corners. Report the boxes that were left out."""
        for kind, number in (+self._left_out).items():
            self._summary.count(f"{kind} boxes, left out", number)
            self._summary.warnings.append(f"Boxes left out: {number:,}, because {_LEFT_OUT[kind]}")
        return np.concatenate(self._settled)

    def settle(self, source: str) -> None:
        """Judge how the boxes since the last call are written, and turn them into corners."""
        while self._written:
            form, values = self._written.popitem()
            rows = np.asarray(values).reshape(-1, 8)
            is_readable = np.isfinite(rows[:, 2:6]).all(axis=1)
            self._left_out["unreadable"] += (rows[~is_readable, 2:6] != BLANK).any(axis=1).sum()
            try:
                with np.errstate(all="ignore"):  # a box that overflows is empty
                    if is_readable.any():
                        self._settle(form, rows[is_readable, :2].astype(np.int32), rows[is_readable, 2:])
            except UnclearBoxes as cause:
                self._summary.warnings.append(f"The boxes of {source} were left out, because {cause}")

    def _settle(self, form: BoxForm, links: Integers, boxes: Numbers) -> None:
        sample, is_sideways = boxes[:: len(boxes) // _SAMPLE + 1], np.zeros(len(boxes), bool)
        boxes[:, 4:] = _known(boxes[:, 4:])
        if (units := units_of(sample, form, self._said)) == "pixels":
            unsized = np.isnan(boxes[:, 4] + boxes[:, 5])
            boxes[unsized, 4:] = self._sizes(links[unsized, 0])
            if order := (form.order if form.is_certain else self._said.order or form.order):
                is_sideways = self._turn_sideways(BoxForm(order, units), links[:, 0], boxes)
        fractions = as_fractions(boxes, BoxForm(order_of(sample, units, form, self._said), units))
        corners, is_empty = whole_corners(fractions)
        is_kept, unsized = ~is_empty & ~is_sideways, np.isnan(fractions.sum(axis=1))
        self._left_out.update(
            sideways=is_sideways.sum(),
            unsized=unsized.sum(),
            empty=(is_empty & ~unsized & ~is_sideways).sum(),
        )
        is_outside = ((fractions < -_ROUNDING) | (fractions > 1 + _ROUNDING)).any(axis=1)
        self._summary.count("boxes clipped to their images", (is_outside & is_kept).sum())
        self._settled.append(np.hstack([links, corners])[is_kept])

    def _sizes(self, images: Integers) -> Numbers:
        distinct, image_at = np.unique(images, return_inverse=True)
        sizes = [_number(side) for image in distinct.tolist() for side in self._size_of(image)]
        return _known(np.array(sizes).reshape(-1, 2))[image_at]

    def _turn_sideways(self, form: BoxForm, images: Integers, boxes: Numbers) -> NDArray[np.bool_]:
        """Swap width and height where the pictures bear that out. Return the boxes that stay in doubt.

        Some tools draw on a photograph as it is shown, but state its size as it is stored.
        """
        if not (outside := stick_out(as_fractions(boxes, form))).any():
            return outside
        swapped, image_at = boxes[:, [0, 1, 2, 3, 5, 4]], np.unique(images, return_inverse=True)[1]
        may_be = np.bincount(image_at, stick_out(as_fractions(swapped, form))) == 0
        if not (seems := may_be & (np.bincount(image_at, outside) > 0)).any():
            return np.zeros(len(boxes), bool)
        is_turned = may_be[image_at] & (self._sizes(images) == swapped[:, 4:]).all(axis=1)
        boxes[is_turned] = swapped[is_turned]
        in_doubt = (may_be if seems.mean() > _MANY_SIDEWAYS else seems)[image_at]
        return np.asarray(in_doubt & ~is_turned & (np.abs(boxes[:, 4] - boxes[:, 5]) > 0))


def _known(sizes: Numbers) -> Numbers:
    return np.where((sizes >= _SMALLEST_SIDE) & (sizes < math.inf), sizes, math.nan)


def _number(value: Any) -> float:
    if value is None or (isinstance(value, str) and value.strip() in ("", "NA")):
        return BLANK
    try:
        return float(_THOUSANDS.sub(r"\1", value).replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
