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
from reverie_graph.counting.box_forms import Numbers, UnclearBoxes, as_fractions, order_of, units_of
from reverie_graph.counting.summary import Summary
from reverie_graph.readers.image_sizes import Size
from reverie_graph.readers.options import ReadOptions
from reverie_graph.readers.values import BLANK

# Looks elsewhere for the sizes of some records' images. It returns the sizes, and which is each record's.
SizesOf = Callable[[NDArray[np.int32]], tuple[list[Size], NDArray[np.intp]]]
_Batch = tuple[NDArray[np.int32], Numbers]  # the numbers of some records, and their boxes

_THOUSANDS = re.compile(r"^([1-9]\d?)[,\s](?=\d{3}$)")  # any other comma is a decimal one
_ROUNDING = 0.0001  # of the image: a box that sticks out no further is not worth counting as clipped
_SMALLEST_SIDE = 2  # pixels: tools write 0 or 1 where they do not know an image's size
_LEFT_OUT = {
    "empty": "they are empty, or wholly outside their images.",
    "unreadable": "they are not four numbers.",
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
        self._placed: list[tuple[NDArray[np.int32], NDArray[np.int32]]] = []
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
        records, corners = map(np.concatenate, zip(none, *self._placed, strict=True))
        self._placed.clear()
        return records, corners

    def place(self, source: str) -> None:
        """Judge how the boxes since the last call are written, and turn them into corners."""
        self.convert()
        while self._converted:
            form, batches = self._converted.popitem()
            with np.errstate(all="ignore"):  # a box that overflows is empty
                try:
                    units = units_of(_sample(batches), form, self._said)
                    for records, boxes in batches if units == "pixels" else ():
                        if (unsized := np.isnan(boxes[:, 4] + boxes[:, 5])).any():
                            sizes, size_at = self._sizes_of(records[unsized])
                            boxes[unsized, 4:] = np.array([list(map(_side, size)) for size in sizes])[size_at]
                    form = BoxForm(order_of(_sample(batches), units, form, self._said), units)
                except UnclearBoxes as cause:
                    self._summary.warnings.append(f"The boxes of {source} were left out, because {cause}")
                    continue
                for records, boxes in batches:
                    self._keep(records, as_fractions(boxes, form))

    def _keep(self, records: NDArray[np.int32], fractions: Numbers) -> None:
        corners, is_empty = whole_corners(fractions)
        if is_empty.any():
            unsized = int(np.isnan(fractions).any(axis=1).sum())
            self._left_out.update(unsized=unsized, empty=int(is_empty.sum()) - unsized)
            records, corners, fractions = records[~is_empty], corners[~is_empty], fractions[~is_empty]
        if (is_outside := np.abs(fractions - 0.5) > 0.5 + _ROUNDING).any():
            self._summary.counts["boxes clipped to their images"] += int(is_outside.any(axis=1).sum())
        self._placed.append((records, corners))


def _sample(batches: list[_Batch]) -> Numbers:
    step = sum(len(boxes) for _, boxes in batches) // 5000 + 1
    return np.concatenate([boxes[::step] for _, boxes in batches])


def _side(value: Any) -> float:
    return side if _SMALLEST_SIDE <= (side := _number(value)) < math.inf else math.nan


def _number(value: Any) -> float:
    if value is None or (isinstance(value, str) and value.strip() in ("", "NA")):
        return BLANK
    try:
        return float(_THOUSANDS.sub(r"\1", value).replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
