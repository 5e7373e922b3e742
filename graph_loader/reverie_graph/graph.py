"""A corpus reduced to how often its labels share an image."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reverie_graph.rules import LabelRules

BOX_SCALE = 100_000  # an image's width, and its height, in the whole units that boxes are kept in


@dataclass(frozen=True, eq=False)
class Boxes:
    """Where labels are in their images. A *link* is one label of one image: an entry of `has_label`."""

    bounds: NDArray[np.int32]  # link i has `corners[bounds[i]:bounds[i + 1]]`, the largest box first
    corners: NDArray[np.int32]  # xmin, ymin, xmax, ymax: 0 to BOX_SCALE from the top left, and never empty

    @classmethod
    def gather(cls, links: NDArray[np.integer], corners: NDArray[np.int32], total_links: int) -> Self:
        """Put boxes, each with its link's number, in the one order. A repeated box is kept once."""
        areas = np.prod(corners[:, 2:] - corners[:, :2], axis=1, dtype=np.int64)
        packed = np.ravel_multi_index(tuple(corners[:, :3].T), (BOX_SCALE + 1,) * 3)  # the area fixes ymax
        order = np.lexsort((packed, -areas, links))
        links, corners = links[order], corners[order]
        new = np.ones(len(links), bool)
        new[1:] = (links[1:] != links[:-1]) | (corners[1:] != corners[:-1]).any(axis=1)
        return cls(np.searchsorted(links[new], np.arange(total_links + 1)).astype(np.int32), corners[new])


@dataclass(frozen=True, eq=False)
class Images:
    """Which labels each image has. For checking scenes, never for solvers."""

    ids: Sequence[str]  # distinct and sorted
    has_label: sparse.csr_array  # images by labels, int32 ones, sorted indices
    boxes: Boxes | None = None  # absent when no image has one


@dataclass(frozen=True, eq=False)
class LabelGraph:
    """Pair counts over labels. A label's index is its position in name order."""

    labels: Sequence[str]  # normalised, distinct and sorted
    label_images: NDArray[np.int32]  # n(a)
    pair_images: sparse.csr_array  # n(a,b): int32, symmetric, empty diagonal, sorted indices
    total_images: int
    images: Images | None  # absent when the source held only probabilities
    synonyms: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by label: normalised and sorted
    rules: LabelRules = field(default_factory=LabelRules)

    @classmethod
    def count(
        cls, labels: Sequence[str], images: Images, synonyms: Mapping[str, Sequence[str]] | None = None
    ) -> Self:
        """Count the pairs. Every label must be on some image."""
        pairs = (images.has_label.T @ images.has_label).tocsr()
        label_images = pairs.diagonal().astype(np.int32)
        pairs.setdiag(0)
        pairs.eliminate_zeros()
        pairs.sort_indices()
        return cls(labels, label_images, pairs, len(images.ids), images, synonyms or {})

    @classmethod
    def empty(cls) -> Self:
        return cls.count([], Images([], sparse.csr_array((0, 0), dtype=np.int32)))

    def with_synonyms(self, *more: Mapping[str, Sequence[str]]) -> Self:
        """Return the graph with these synonyms of its labels as well as its own."""
        merged = merged_synonyms([self.synonyms, *more])
        return replace(self, synonyms={label: merged[label] for label in self.labels if label in merged})

    @property
    def edges(self) -> int:
        """The number of directed edges."""
        return int(self.pair_images.nnz)

    @cached_property
    def row_sums(self) -> NDArray[np.int64]:
        return np.asarray(self.pair_images.sum(axis=1, dtype=np.int64))

    @cached_property
    def mean_p(self) -> float:
        return mean_p(self.row_sums, self.label_images, self.edges)

    @cached_property
    def version(self) -> str:
        """A hash of the images, their labels and their boxes, whatever order or format they were read in."""
        if self.images is None or self.images.boxes is None:
            return self.labels_version
        return _digest(self.labels_version, [self.images.boxes.bounds, self.images.boxes.corners])

    @cached_property
    def labels_version(self) -> str:
        """The version that the graph would have without its boxes."""
        ids = list(self.images.ids) if self.images else None
        arrays = [self.label_images, self.pair_images.indptr, self.pair_images.indices, self.pair_images.data]
        if self.images:
            arrays += [self.images.has_label.indptr, self.images.has_label.indices]
        return _digest(json.dumps([list(self.labels), self.total_images, ids]), arrays)


def merged_synonyms(parts: Iterable[Mapping[str, Sequence[str]]]) -> dict[str, tuple[str, ...]]:
    merged: defaultdict[str, set[str]] = defaultdict(set)
    for part in parts:
        for label, names in part.items():
            merged[label].update(names)
    return {label: tuple(sorted(names)) for label, names in merged.items() if names}


def mean_p(row_sums: NDArray[np.int64], label_images: NDArray[np.int32], edges: int) -> float:
    """Return the papers' φ, the mean of the non-zero P(b|a), from figures in name order."""
    return float((row_sums / label_images).sum() / edges) if edges else 0.0


def _digest(text: str, arrays: Sequence[NDArray[np.int32]]) -> str:
    digest = hashlib.sha256(text.encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array, dtype="<u4").data)
    return digest.hexdigest()[:16]
