"""Which scenes some images hold whole."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reverie_server.pairs.rows import Counts, Indices
from reverie_server.runtime.jit import kernel


class ImageIndex:
    """Each label's images."""

    def __init__(self, has_label: sparse.csr_array) -> None:
        by_label = has_label.tocsc().sorted_indices()
        self._starts, self._images = by_label.indptr.astype(np.int64), by_label.indices.astype(np.int32)

    def holding(self, scenes: Indices) -> Counts:
        """Return how many images hold each row of labels. A short row is padded with -1."""
        return _holding(self._starts, self._images, scenes)


@kernel
def _holding(starts: NDArray[np.int64], images: Indices, scenes: Indices) -> Counts:
    counts = np.zeros(len(scenes), np.int32)
    for at in range(len(scenes)):
        rarest = scenes[at, 0]
        for label in scenes[at]:
            if label >= 0 and starts[label + 1] - starts[label] < starts[rarest + 1] - starts[rarest]:
                rarest = label
        for image in images[starts[rarest] : starts[rarest + 1]]:
            counts[at] += _holds(starts, images, image, scenes[at])
    return counts


@kernel
def _holds(starts: NDArray[np.int64], images: Indices, image: int, scene: Indices) -> bool:
    for label in scene:
        if label >= 0:
            low, high = starts[label], starts[label + 1]
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if images[middle] < image else (low, middle)
            if low == starts[label + 1] or images[low] != image:
                return False
    return True
