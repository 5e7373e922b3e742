"""What the numbers after a YOLO line's class are. One line shows too little, so a folder's are judged.

They are a box, an outline, or a box with key points. A score may follow, and then a track's number. Some
detectors put the score first.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

_MARGIN = 0.02  # of the image: how far rounding and careless drawing put a point outside
_MOST = 0.8  # a detector puts some key points outside their box, and some boxes over the image's edge


@dataclass(frozen=True)
class Habits:
    """How one folder's lines are written."""

    is_tracked: bool = False
    is_score_first: bool = False
    point_size: int = 0  # the numbers of each key point; 0 where longer lines are outlines

    @classmethod
    def of(cls, lines: Sequence[list[float]], has_keypoints: bool) -> Self:
        """Judge from some lines of more than four numbers."""
        ends = [line[-1] for line in lines]
        # A lone object's track is 1 throughout, but so is the last number of an outline that ends at an edge.
        are_ones = set(ends) == {1} and (len(lines) > 3 or len(lines[0]) == 6)
        tracking = cls(are_ones or any(end > 1 and end.is_integer() for end in ends))
        lines = [tracking._untracked(line) for line in lines]
        fives = np.array([line for line in lines if len(line) == 5]).reshape(-1, 5)
        longer = [line for line in lines if len(line) > 5]
        return cls(
            tracking.is_tracked,
            bool(_fit(fives[:, 1:]).sum() > _fit(fives[:, :4]).sum()),
            _point_size(longer, has_keypoints) if longer else 0,
        )

    def parts(self, line: list[float]) -> tuple[list[float], float | None]:
        """Return the four numbers of a box, or the more of an outline, and the score if there is one."""
        line = self._untracked(line)
        if len(line) == 5 and self.is_score_first:
            return line[1:], line[0]
        score = line[-1] if (len(line) - 4) % (self.point_size or 2) == 1 else None
        return line[: 4 if self.point_size else len(line) // 2 * 2], score

    def _untracked(self, line: list[float]) -> list[float]:
        has_track = self.is_tracked and len(line) > 4 and line[-1] >= 1 and line[-1].is_integer()
        return line[:-1] if has_track else line


def _fit(boxes: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Return which centres and sizes lie within their images."""
    return np.asarray((np.abs(boxes[:, :2] - 0.5) + boxes[:, 2:] / 2 <= 0.5 + _MARGIN).all(axis=1))


def _point_size(lines: list[list[float]], is_certain: bool) -> int:
    """Return 2 or 3 if the first four numbers are a box that holds points of so many numbers, or else 0."""
    shortest = min(map(len, lines))
    table = np.array([line[:shortest] for line in lines])
    centres, sizes = table[:, None, :2], table[:, None, 2:4]

    def points(size: int) -> NDArray[np.float64]:
        found = np.stack([table[:, 4:-1:size], table[:, 5::size]], axis=2)
        return np.where(found.any(axis=2, keepdims=True), found, centres)  # one that is not seen is 0, 0

    def share_inside(found: NDArray[np.float64]) -> float:
        return float((np.abs(found - centres) <= sizes / 2 + _MARGIN).all(axis=2).mean())

    size = max((2, 3), key=lambda size: share_inside(points(size)))
    if is_certain or (shortest > 6 and np.isin(table[:, 6::3], (0, 1, 2)).all() and table[:, 6::3].size > 1):
        return size if is_certain else 3  # a key point's third number says how well it is seen
    are_alike = max(map(len, lines)) - shortest <= 1 and _fit(table[:, :4]).mean() >= _MOST
    # Two points of a small outline, taken as a box, would hold all its points, but far too loosely.
    is_loose = (
        share_inside(sizes) == 1 and np.ptp(points(size), axis=1).prod(axis=1).sum() < sizes.prod(2).sum() / 4
    )
    return size if are_alike and share_inside(points(size)) >= _MOST and not is_loose else 0
