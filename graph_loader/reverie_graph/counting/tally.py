"""Gathering records as integers, and turning them into a graph."""

from array import array
from collections.abc import Callable, Iterable

import numpy as np
from scipy import sparse

from reverie_graph import limits
from reverie_graph.counting.image_ids import ImageIds
from reverie_graph.counting.vocabulary import NO_LABEL, BadValue, Vocabulary
from reverie_graph.errors import CorpusError
from reverie_graph.graph import Images, LabelGraph
from reverie_graph.options import ReadOptions
from reverie_graph.readers import Record
from reverie_graph.summary import Summary

_TICK_RECORDS = 20_000


class Tally:
    """Every (image, label) met so far, at a few bytes each."""

    def __init__(self, options: ReadOptions, summary: Summary) -> None:
        self.ids = ImageIds(options, summary)
        self.vocabulary = Vocabulary(options)
        self._options, self._summary = options, summary
        self._images, self._lengths = array("i"), array("i")  # one of each a record
        self._labels = array("i")

    def add(
        self, records: Iterable[Record], error: Callable[[str, int], CorpusError], tick: Callable[[], None]
    ) -> None:
        """Take in one file's records. `error` names the file, and `tick` is called now and then."""
        ids, number_of, most = self.ids, self.vocabulary.__getitem__, limits.MAX_LABELS_PER_IMAGE
        add_image, add_length, add_labels = self._images.append, self._lengths.append, self._labels.extend
        place = 0
        try:
            for done, (place, image, labels) in enumerate(records, 1):  # noqa: B007
                if len(labels) > most:
                    labels = list(set(labels))
                    if (distinct := len(set(map(number_of, labels)) - {NO_LABEL})) > most:
                        raise BadValue(_too_many(image, distinct))
                add_image(ids[image])
                add_length(len(labels))
                add_labels(map(number_of, labels))
                if not done % _TICK_RECORDS:
                    tick()
        except BadValue as problem:
            raise error(str(problem), place) from None

    def graph(self) -> LabelGraph:
        """Drop the images with too few labels, and count the pairs of the rest."""
        ids, labels = self.ids.distinct_names(), list(self.vocabulary.numbers)
        has_label = self._has_label(len(ids), len(labels))
        sizes = np.diff(has_label.indptr)
        if len(ids) and sizes.max() > limits.MAX_LABELS_PER_IMAGE:
            raise CorpusError(_too_many(ids[sizes.argmax()], sizes.max()).replace("image", "Image", 1))

        kept = sorted(np.flatnonzero(sizes >= self._options.min_labels).tolist(), key=ids.__getitem__)
        has_label = has_label[kept]
        used = np.flatnonzero(np.bincount(has_label.indices, minlength=len(labels))).tolist()
        used.sort(key=labels.__getitem__)
        has_label = has_label[:, used]
        has_label.sort_indices()
        _check_edges(has_label)

        self._summary.images_read, self._summary.images_dropped = len(ids), len(ids) - len(kept)
        self._summary.labels_read = len(labels)
        return LabelGraph.count([labels[at] for at in used], Images([ids[at] for at in kept], has_label))

    def _has_label(self, images: int, labels: int) -> sparse.csr_array:
        rows = np.repeat(np.asarray(self._images), np.asarray(self._lengths))
        columns = np.asarray(self._labels)
        real = columns != NO_LABEL
        present = np.ones(np.count_nonzero(real), bool)  # booleans, so that repeats add up to one
        return sparse.csr_array((present, (rows[real], columns[real])), (images, labels)).astype(np.int32)


def _too_many(image: str, labels: int) -> str:
    return f"image {image[:60]!r} has {labels:,} labels; the limit is {limits.MAX_LABELS_PER_IMAGE:,}."


def _check_edges(has_label: sparse.csr_array) -> None:
    companions = has_label.T @ (np.diff(has_label.indptr).astype(np.int64) - 1)
    if (most := np.minimum(companions, has_label.shape[1] - 1).sum()) > limits.MAX_EDGES:
        raise CorpusError(f"The corpus could have {most:,} edges; the limit is {limits.MAX_EDGES:,}.")
