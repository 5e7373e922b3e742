"""A corpus reduced to how often its labels share an image."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse


def commonness_ranks(label_images: NDArray[np.int32]) -> NDArray[np.int32]:
    """Return each label's place in order of n(a), then of name. Stored graphs depend on this order."""
    return np.argsort(np.argsort(label_images, kind="stable")).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Images:
    """Which labels each image has. For checking scenes, never for solvers."""

    ids: Sequence[str]  # distinct and sorted
    has_label: sparse.csr_array  # images by labels, int32 ones, sorted indices


@dataclass(frozen=True, eq=False)
class LabelGraph:
    """Pair counts over labels. A label's index is its place in name order."""

    labels: Sequence[str]  # normalised, distinct and sorted
    label_images: NDArray[np.int32]  # n(a)
    pair_images: sparse.csr_array  # n(a,b): int32, symmetric, empty diagonal, sorted indices
    total_images: int
    images: Images | None  # absent when the source held only probabilities

    @classmethod
    def count(cls, labels: Sequence[str], images: Images) -> Self:
        """Count the pairs. Every label must be on some image."""
        pairs = (images.has_label.T @ images.has_label).tocsr()
        label_images = pairs.diagonal().astype(np.int32)
        pairs.setdiag(0)
        pairs.eliminate_zeros()
        pairs.sort_indices()
        return cls(labels, label_images, pairs, len(images.ids), images)

    @property
    def edges(self) -> int:
        """The number of directed edges."""
        return int(self.pair_images.nnz)

    @cached_property
    def mean_p(self) -> float:
        """The papers' φ: the mean of the non-zero P(b|a)."""
        row_sums = self.pair_images.sum(axis=1, dtype=np.int64) / self.label_images
        return float(row_sums.sum() / self.edges) if self.edges else 0.0

    @cached_property
    def version(self) -> str:
        """A hash of the content, whatever order or format it was read in."""
        ids = list(self.images.ids) if self.images else None
        digest = hashlib.sha256(json.dumps([list(self.labels), self.total_images, ids]).encode())
        arrays = [self.label_images, self.pair_images.indptr, self.pair_images.indices, self.pair_images.data]
        if self.images:
            arrays += [self.images.has_label.indptr, self.images.has_label.indices]
        for array in arrays:
            digest.update(np.ascontiguousarray(array, dtype="<u4").data)
        return digest.hexdigest()[:16]
