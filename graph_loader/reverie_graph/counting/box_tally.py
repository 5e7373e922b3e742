"""Gathering the records' boxes. They are converted many at a time, which is far quicker than one by one."""

import math
from array import array
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reverie_graph.boxes import BoxForm, whole_corners
from reverie_graph.counting.box_forms import Numbers, UnclearBoxes, as_fractions, settled
from reverie_graph.counting.summary import Summary
from reverie_graph.readers.options import ReadOptions
from reverie_graph.readers.values import BLANK

_ROUNDING = 0.0001  # of the image: a box that sticks out no further is not worth counting as clipped
_LEFT_OUT = {
    "empty": "they are empty, or wholly outside their images.",
    "unreadable": "they are not four numbers.",
    "unsized": "they are in pixels, and the sizes of their images are not known.",
}


class BoxTally:
    """Every box met so far, with the number of its record."""

    def __init__(self, options: ReadOptions, summary: Summary) -> None:
        self.values: list[Any] = []  # six for each box that is not converted yet, as its reader gave them
        self.records = array("i")  # one for each of those boxes
        self._summary = summary
        self._said = BoxForm.named(options.boxes) if options.boxes and options.keeps_boxes else BoxForm()
        self._form, self._source = BoxForm(), ""
        self._converted: list[tuple[NDArray[np.int32], Numbers]] = []
        self._placed: list[tuple[NDArray[np.int32], NDArray[np.int32]]] = []
        self._left_out: Counter[str] = Counter()

    def start(self, form: BoxForm, source: str) -> None:
        """Expect boxes of this form. Each file's are judged apart, unless their form is certain."""
        if form != self._form or not form.is_certain:
            self._place()
        self._form, self._source = form, source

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
        sizes[(sizes <= 0) | (sizes == math.inf)] = math.nan
        if not (is_finite := np.isfinite(boxes[:, :4])).all():
            is_readable = is_finite.all(axis=1)
            self._left_out["unreadable"] += int((boxes[~is_readable, :4] != BLANK).any(axis=1).sum())
            records, boxes = records[is_readable], boxes[is_readable]
        if len(records):
            self._converted.append((records, boxes))

    def finish(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Return the number of each box's record, and its corners. Report the boxes that were left out."""
        self._place()
        for kind, number in (+self._left_out).items():
            self._summary.counts[f"{kind} boxes, left out"] = number
            self._summary.warnings.append(f"Boxes left out: {number:,}, because {_LEFT_OUT[kind]}")
        none = np.empty(0, np.int32), np.empty((0, 4), np.int32)
        records, corners = map(np.concatenate, zip(none, *self._placed, strict=True))
        self._placed.clear()
        return records, corners

    def _place(self) -> None:
        self.convert()
        batches, self._converted = self._converted, []
        if not batches:
            return
        sample = np.concatenate([boxes[:: len(batches)] for _, boxes in batches])
        with np.errstate(all="ignore"):  # a box that overflows is empty
            try:
                form = settled(sample, self._form, self._said)
            except UnclearBoxes as cause:
                self._summary.warnings.append(f"The boxes of {self._source} were left out, because {cause}")
                return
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


def _number(value: Any) -> float:
    if value is None or (isinstance(value, str) and value.strip() in ("", "NA")):
        return BLANK
    try:
        return float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
