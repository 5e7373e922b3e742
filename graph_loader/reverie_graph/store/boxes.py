"""Boxes as :HAS_LABEL holds them: each one's corners in turn, as fractions that people can query."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from reverie_graph.graph import BOX_SCALE


def fractions(corners: NDArray[np.int32]) -> list[float]:
    flat: list[float] = (corners.ravel() / BOX_SCALE).tolist()
    return flat


def whole_corners(flat: Sequence[float]) -> NDArray[np.int32]:
    return np.rint(np.array(flat, np.float64) * BOX_SCALE).astype(np.int32).reshape(-1, 4)
