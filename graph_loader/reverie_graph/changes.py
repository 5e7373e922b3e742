"""Observing and forgetting: the changes that a graph takes between loads."""

import hashlib
import json
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reverie_graph.graph import Boxes, Images, LabelGraph
from reverie_graph.rules import LabelRules


@dataclass(frozen=True, slots=True)
class Change:
    """An image that a graph gains or loses. Either way it is given whole, so that counts can follow."""

    id: str
    labels: tuple[str, ...]  # normalised, distinct and sorted
    boxes: tuple[int, ...] = ()  # for each box, in sorted order: its label's position, then its corners
    forgets: bool = False
    lapses: bool = field(default=False, compare=False)  # it only makes way, so its id is not remembered
    synonyms: Mapping[str, Sequence[str]] = field(default_factory=dict, compare=False)  # that it brings

    @classmethod
    def of(cls, id: str, boxes: Mapping[str, Iterable[Sequence[int]]]) -> Self:
        """Return the observation of an image, given the boxes, if any, of each of its labels."""
        labels = sorted(boxes)
        distinct = {(at, *box) for at, label in enumerate(labels) for box in boxes[label]}
        return cls(id, tuple(labels), tuple(chain.from_iterable(sorted(distinct))))

    @property
    def sign(self) -> int:
        return -1 if self.forgets else 1

    def only(self, labels: Container[str]) -> "Change":
        """Return the change as it concerns some labels."""
        return self._renamed([label * (label in labels) for label in self.labels])

    def under(self, rules: LabelRules) -> "Change":
        """Return the change as a load with these rules would read it."""
        if (names := tuple(map(rules.kept_as, self.labels))) == self.labels:
            return self
        synonyms: dict[str, list[str]] = {}
        for label, name in zip(self.labels, names, strict=True):
            if name and (others := {label, *self.synonyms.get(label, ()), *synonyms.get(name, ())} - {name}):
                synonyms[name] = sorted(others)
        return replace(self._renamed(names), synonyms=synonyms)

    def _renamed(self, names: Sequence[str]) -> "Change":
        """Give each label the name at its position. Those named "" are left out."""
        boxes: dict[str, list[Sequence[int]]] = {name: [] for name in names}
        for start in range(0, len(self.boxes), 5):
            boxes[names[self.boxes[start]]].append(self.boxes[start + 1 : start + 5])
        boxes.pop("", None)
        return replace(Change.of(self.id, boxes), forgets=self.forgets)

    def digest(self) -> int:
        """Return a signed hash, so that an observation's and its forgetting's add up to nothing."""
        content = json.dumps([self.id, self.labels, self.boxes]).encode()
        return self.sign * int.from_bytes(hashlib.blake2b(content, digest_size=16).digest())


Wanted = Sequence[Change | str]  # images to observe, and the ids of images to forget


def observation_of(graph: LabelGraph, image: int) -> Change:
    """Return one of a graph's images, by its position among them."""
    assert graph.images is not None
    has_label, boxes = graph.images.has_label, graph.images.boxes
    found = {}
    for link in range(has_label.indptr[image], has_label.indptr[image + 1]):
        corners = boxes.corners[boxes.bounds[link] : boxes.bounds[link + 1]].tolist() if boxes else []
        found[graph.labels[has_label.indices[link]]] = corners
    return Change.of(graph.images.ids[image], found)


def recounted(graph: LabelGraph, changes: Sequence[Change]) -> LabelGraph:
    """Return what a fresh load would count, of the images that a graph has after these changes."""
    if not changes:
        return graph
    assert graph.images is not None
    latest = {change.id: change for change in changes}
    added = [change for change in latest.values() if not change.forgets]
    names = sorted({*graph.labels, *(label for change in added for label in change.labels)})
    index = {name: at for at, name in enumerate(names)}
    old, new = graph.images, images_of(added, index)

    stays = np.array([id not in latest for id in old.ids] + [True] * len(added), bool)
    ids = [*old.ids, *new.ids]
    order = np.array(sorted(np.flatnonzero(stays).tolist(), key=ids.__getitem__), np.int64)
    renamed = np.array([index[name] for name in graph.labels], np.int32)
    labels = np.concatenate((renamed[old.has_label.indices], new.has_label.indices))
    bounds, links = _gathered(_joined(old.has_label.indptr, new.has_label.indptr), order)

    used = np.bincount(labels[links], minlength=len(names)) > 0
    columns = (np.cumsum(used, dtype=np.int32) - 1)[labels[links]]
    has_label = sparse.csr_array((np.ones_like(columns), columns, bounds), (len(order), int(used.sum())))
    names = list(compress(names, used))
    counted = LabelGraph.count(names, Images([ids[at] for at in order], has_label, _boxes(old, new, links)))
    brought = (change.synonyms for change in changes)
    return replace(counted, rules=graph.rules).with_synonyms(graph.synonyms, *brought)


def images_of(changes: Sequence[Change], index: Mapping[str, int]) -> Images:
    """Return the changes' images in the order given. `index` numbers their labels, in name order."""
    bounds = np.cumsum([0, *(len(change.labels) for change in changes)], dtype=np.int32)
    labels = np.array([index[label] for change in changes for label in change.labels], np.int32)
    has_label = sparse.csr_array((np.ones_like(labels), labels, bounds), (len(changes), len(index)))
    flat = np.fromiter(chain.from_iterable(change.boxes for change in changes), np.int32).reshape(-1, 5)
    boxes = None
    if len(flat):
        links = bounds[:-1].repeat([len(change.boxes) // 5 for change in changes]) + flat[:, 0]
        boxes = Boxes.gather(links, flat[:, 1:], len(labels))
    return Images([change.id for change in changes], has_label, boxes)


def _boxes(old: Images, new: Images, links: NDArray[np.int64]) -> Boxes | None:
    """Return the boxes of some links, which are numbered through the old images and then the new."""
    if not (old.boxes or new.boxes):
        return None
    first, second = (
        images.boxes or Boxes(np.zeros(images.has_label.nnz + 1, np.int32), np.empty((0, 4), np.int32))
        for images in (old, new)
    )
    bounds, kept = _gathered(_joined(first.bounds, second.bounds), links)
    return Boxes(bounds, np.concatenate((first.corners, second.corners))[kept]) if len(kept) else None


def _joined(first: NDArray[np.int32], second: NDArray[np.int32]) -> NDArray[np.int32]:
    return np.concatenate((first, first[-1] + second[1:]))


def _gathered(
    bounds: NDArray[np.int32], runs: NDArray[np.int64]
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Put some runs of a flat array end to end. Return their new bounds, and where each item was."""
    lengths = np.diff(bounds)[runs]
    new = np.concatenate(([0], np.cumsum(lengths))).astype(np.int32)
    return new, np.repeat(bounds[runs] - new[:-1], lengths) + np.arange(new[-1])
