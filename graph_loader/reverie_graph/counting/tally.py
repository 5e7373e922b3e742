"""Gathering records as integers, and turning them into a graph."""

from array import array
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reverie_graph import limits
from reverie_graph.counting.box_tally import BoxTally
from reverie_graph.counting.image_ids import ImageIds
from reverie_graph.counting.vocabulary import NO_LABEL, BadValue, Vocabulary
from reverie_graph.errors import CorpusError
from reverie_graph.graph import Boxes, Images, LabelGraph
from reverie_graph.options import ReadOptions
from reverie_graph.readers import Finding, Synonyms, Terms
from reverie_graph.summary import Summary

_TICK_RECORDS = 500  # so few that their boxes are still in the processor's cache when they are converted
_LEFT_OUT = -1


class Tally:
    """Every (image, label) met so far, at a few bytes each."""

    def __init__(self, options: ReadOptions, summary: Summary) -> None:
        self.ids = ImageIds(options, summary)
        self.vocabulary = Vocabulary(options)
        self._options, self._summary = options, summary
        self._images, self._lengths = array("i"), array("i")  # one of each a record
        self._labels = array("i")
        self._boxes = BoxTally(options, summary)

    def add(
        self,
        findings: Iterable[Finding],
        source: str,
        error: Callable[[str, int], CorpusError],
        tick: Callable[[], None],
    ) -> None:
        """Take in one file's findings. `source` and `error` name it, and `tick` is called now and then."""
        ids, number_of, most = self.ids, self.vocabulary.__getitem__, limits.MAX_LABELS_PER_IMAGE
        add_image, add_length, add_labels = self._images.append, self._lengths.append, self._labels.extend
        add_values, add_boxed = self._boxes.values.extend, self._boxes.records.append
        keeps_boxes, records = self._options.keeps_boxes, self._images
        ids.is_exact = self.vocabulary.is_exact = False
        line = 0
        try:
            for done, finding in enumerate(findings, 1):
                if not isinstance(finding, tuple):
                    self._heed(finding, source)
                    continue
                line, image, labels, box = finding
                if box is not None and keeps_boxes:
                    add_values(box)
                    add_boxed(len(records))
                if len(labels) > most:
                    labels = list(set(labels))
                    if (distinct := len(set(map(number_of, labels)) - {NO_LABEL})) > most:
                        raise BadValue(_too_many(image, distinct))
                add_image(ids[image])
                add_length(len(labels))
                add_labels(map(number_of, labels))
                if not done % _TICK_RECORDS:
                    self._boxes.convert()
                    tick()
        except BadValue as problem:
            raise error(str(problem), line) from None

    def _heed(self, finding: Terms | Synonyms, source: str) -> None:
        if isinstance(finding, Synonyms):
            self.vocabulary.add_synonyms(finding.label, finding.names)
        else:
            self.ids.is_exact = self.vocabulary.is_exact = finding.is_exact
            self._boxes.start(finding.boxes, source)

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
        boxes = self._linked_boxes(has_label, _new_numbers(kept, len(ids)), _new_numbers(used, len(labels)))
        names = [labels[at] for at in used]
        images = Images([ids[at] for at in kept], has_label, boxes)
        return LabelGraph.count(names, images, self.vocabulary.synonyms(names))

    def _linked_boxes(
        self, has_label: sparse.csr_array, row_of: NDArray[np.int32], column_of: NDArray[np.int32]
    ) -> Boxes | None:
        """Give each box to every label of its record that the graph keeps."""
        records, corners = self._boxes.finish()
        if not len(records):
            return None
        bounds = np.concatenate([[0], np.cumsum(self._lengths)])
        labels = np.asarray(self._labels)
        by_record = sparse.csr_array((labels, np.zeros_like(labels), bounds), (len(self._lengths), 1))
        by_box = by_record[records]
        boxes = np.repeat(np.arange(len(records)), np.diff(by_box.indptr))
        rows, columns = row_of[np.asarray(self._images)[records[boxes]]], column_of[by_box.data]
        kept = (rows != _LEFT_OUT) & (columns != _LEFT_OUT)
        if not kept.any():
            return None
        link_at = sparse.csr_array((np.arange(has_label.nnz), has_label.indices, has_label.indptr))
        return Boxes.gather(link_at[rows[kept], columns[kept]], corners[boxes[kept]], has_label.nnz)

    def _has_label(self, images: int, labels: int) -> sparse.csr_array:
        rows = np.repeat(np.asarray(self._images), np.asarray(self._lengths))
        columns = np.asarray(self._labels)
        real = columns != NO_LABEL
        present = np.ones(np.count_nonzero(real), bool)  # booleans, so that repeats add up to one
        return sparse.csr_array((present, (rows[real], columns[real])), (images, labels)).astype(np.int32)


def _new_numbers(kept: list[int], total: int) -> NDArray[np.int32]:
    """Return each old number's place among those kept. One more entry at the end serves NO_LABEL."""
    numbers = np.full(total + 1, _LEFT_OUT, np.int32)
    numbers[kept] = np.arange(len(kept))
    return numbers


def _too_many(image: str, labels: int) -> str:
    return f"image {image[:60]!r} has {labels:,} labels; the limit is {limits.MAX_LABELS_PER_IMAGE:,}."


def _check_edges(has_label: sparse.csr_array) -> None:
    companions = has_label.T @ (np.diff(has_label.indptr).astype(np.int64) - 1)
    if (most := np.minimum(companions, has_label.shape[1] - 1).sum()) > limits.MAX_EDGES:
        raise CorpusError(f"The corpus could have {most:,} edges; the limit is {limits.MAX_EDGES:,}.")
