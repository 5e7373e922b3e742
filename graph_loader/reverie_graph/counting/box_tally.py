"""Gathering the records' boxes. They are converted many at a time, which is far quicker than one by one."""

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
from reverie_graph.counting.summary import Summary
from reverie_graph.readers.boxes.image_sizes import Size
from reverie_graph.readers.options import ReadOptions
from reverie_graph.readers.values import BLANK

# Looks elsewhere for the sizes of some records' images. It returns the sizes, and which is each record's.
SizesOf = Callable[[NDArray[np.int32]], tuple[list[Size], NDArray[np.intp]]]
_Batch = tuple[NDArray[np.int32], Numbers]  # the numbers of some records, and their boxes

_THOUSANDS = re.compile(r"^([1-9]\d?)[,\s](?=\d{3}$)")  # any other comma is a decimal one
_ROUNDING = 0.0001  # of the image: a box that sticks out no further is not worth counting as clipped
_MANY_SIDEWAYS = 0.25  # of a file's images: then those whose boxes fit either way are in doubt too
_SMALLEST_SIDE = 2  # pixels: tools write 0 or 1 where they do not know an image's size
_SWAPPED = [0, 1, 2, 3, 5, 4]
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
    """Every box met so far, with the number of its record."""

    def __init__(self, options: ReadOptions, summary: Summary, sizes_of: SizesOf) -> None:
        self.values: list[Any] = []  # six for each box that is not converted yet, as its reader gave them
        self.records = array("i")  # one for each of those boxes
        self._summary, self._sizes_of = summary, sizes_of
        self._said = BoxForm.named(options.boxes) if options.boxes and options.keeps_boxes else BoxForm()
        self._form = BoxForm()
        self._converted: defaultdict[BoxForm, list[_Batch]] = defaultdict(list)
        self._settled: list[tuple[NDArray[np.int32], NDArray[np.int32]]] = []
        self._left_out: Counter[str] = Counter()

    def expect(self, form: BoxForm) -> None:
        if form is not self._form and form != self._form:
            self.convert()
            self._form = form

    def convert(self) -> None:
        """Turn the values into numbers, which take far less memory."""
        if not self.records:
            return
        try:
            boxes = np.fromiter(map(float, self.values), float, len(self.values)).reshape(-1, 6)
        except (TypeError, ValueError, OverflowError):
            boxes = np.fromiter(map(_number, self.values), float, len(self.values)).reshape(-1, 6)
        records, sizes = np.array(self.records), boxes[:, 4:]
        del self.values[:], self.records[:]
        sizes[(sizes < _SMALLEST_SIDE) | (sizes == math.inf)] = math.nan
        if not (is_finite := np.isfinite(boxes[:, :4])).all():
            is_readable = is_finite.all(axis=1)
            self._left_out["unreadable"] += int((boxes[~is_readable, :4] != BLANK).any(axis=1).sum())
            records, boxes = records[is_readable], boxes[is_readable]
        if len(records):
            self._converted[self._form].append((records, boxes))

    def finish(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Return the number of each box's record, and its corners. Report the boxes that were left out."""
        for kind, number in (+self._left_out).items():
            self._summary.counts[f"{kind} boxes, left out"] = number
            self._summary.warnings.append(f"Boxes left out: {number:,}, because {_LEFT_OUT[kind]}")
        none = np.empty(0, np.int32), np.empty((0, 4), np.int32)
        records, corners = map(np.concatenate, zip(none, *self._settled, strict=True))
        self._settled.clear()
        return records, corners

    def settle(self, source: str) -> None:
        """Judge how the boxes since the last call are written, and turn them into corners."""
        self.convert()
        while self._converted:
            form, batches = self._converted.popitem()
            records, boxes = map(np.concatenate, zip(*batches, strict=True))
            batches.clear()
            try:
                with np.errstate(all="ignore"):  # a box that overflows is empty
                    self._settle(form, records, boxes)
            except UnclearBoxes as cause:
                self._summary.warnings.append(f"The boxes of {source} were left out, because {cause}")

    def _settle(self, form: BoxForm, records: NDArray[np.int32], boxes: Numbers) -> None:
        units, is_sideways = units_of(_sample(boxes), form, self._said), np.zeros(len(boxes), bool)
        if units == "pixels":
            if (unsized := np.isnan(boxes[:, 4] + boxes[:, 5])).any():
                boxes[unsized, 4:] = self._sizes(records[unsized])[0]
            if order := (form.order if form.is_certain else self._said.order or form.order):
                is_sideways = self._turn_sideways(BoxForm(order, units), records, boxes)
        form = BoxForm(order_of(_sample(boxes), units, form, self._said), units)
        self._left_out["sideways"] += int(is_sideways.sum())
        self._keep(records[~is_sideways], as_fractions(boxes, form)[~is_sideways])

    def _sizes(self, records: NDArray[np.int32]) -> tuple[Numbers, NDArray[np.intp]]:
        """Return the size of each record's image, as found outside its file, and a number for that image."""
        sizes, image_at = self._sizes_of(records)
        return np.array([list(map(_side, size)) for size in sizes])[image_at], image_at

    def _turn_sideways(self, form: BoxForm, records: NDArray[np.int32], boxes: Numbers) -> NDArray[np.bool_]:
        """Swap width and height where the pictures bear that out. Return the boxes that stay in doubt.

        Some tools draw on a photograph as it is shown, but state its size as it is stored.
        """
        outside = stick_out(as_fractions(boxes, form))
        if (
            not outside.any()
            or not (outside & (fits := ~stick_out(as_fractions(boxes[:, _SWAPPED], form)))).any()
        ):
            return np.zeros(len(boxes), bool)
        shown, image_at = self._sizes(records)
        may_be = np.bincount(image_at, ~fits) == 0
        seems = may_be & (np.bincount(image_at, outside) > 0)
        is_turned = may_be[image_at] & (shown == boxes[:, [5, 4]]).all(axis=1)
        boxes[is_turned, 4:] = shown[is_turned]
        in_doubt = (may_be if seems.mean() > _MANY_SIDEWAYS else seems)[image_at]
        return np.asarray(in_doubt & ~is_turned & (boxes[:, 4] != boxes[:, 5]))

    def _keep(self, records: NDArray[np.int32], fractions: Numbers) -> None:
        corners, is_empty = whole_corners(fractions)
        if is_empty.any():
            unsized = int(np.isnan(fractions).any(axis=1).sum())
            self._left_out.update(unsized=unsized, empty=int(is_empty.sum()) - unsized)
            records, corners, fractions = records[~is_empty], corners[~is_empty], fractions[~is_empty]
        if (is_outside := np.abs(fractions - 0.5) > 0.5 + _ROUNDING).any():
            self._summary.counts["boxes clipped to their images"] += int(is_outside.any(axis=1).sum())
        self._settled.append((records, corners))


def _sample(boxes: Numbers) -> Numbers:
    return boxes[:: len(boxes) // 5000 + 1]


def _side(value: Any) -> float:
    return side if _SMALLEST_SIDE <= (side := _number(value)) < math.inf else math.nan


def _number(value: Any) -> float:
    if value is None or (isinstance(value, str) and value.strip() in ("", "NA")):
        return BLANK
    try:
        return float(_THOUSANDS.sub(r"\1", value).replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
