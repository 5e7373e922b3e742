"""Which scenes some images hold whole."""

import numpy as np
from scipy import sparse

from reverie_server.pairs.rows import Counts, Indices


class ImageIndex:
    """Each label's images."""

    def __init__(self, has_label: sparse.csr_array) -> None:
        by_label = has_label.tocsc().sorted_indices()
        self._images = np.split(by_label.indices, by_label.indptr[1:-1])

    def holding(self, scenes: Indices) -> Counts:
        """Return how many images hold each row of labels. A short row is padded with -1."""
        return np.array([self._count(scene) for scene in scenes.tolist()], np.int32)

    def _count(self, scene: list[int]) -> int:
        held, *others = sorted((self._images[label] for label in scene if label >= 0), key=len)
        for images in others:
            held = held[images.take(images.searchsorted(held), mode="clip") == held]
        return len(held)
