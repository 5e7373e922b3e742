"""Gathering records as integers, and turning them into a graph."""

from array import array
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reverie_graph import limits
from reverie_graph.counting.box_tally import BoxTally
from reverie_graph.counting.edges import FEWER_EDGES, check_edges
from reverie_graph.counting.image_ids import ImageIds
from reverie_graph.counting.summary import Summary
from reverie_graph.counting.vocabulary import NO_LABEL, BadValue, Vocabulary
from reverie_graph.errors import CorpusError
from reverie_graph.graph import Boxes, Images, LabelGraph
from reverie_graph.readers import IdScope
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.findings import (
    Finding,
    Note,
    Probabilities,
    Synonyms,
    Terms,
    Understood,
)
from reverie_graph.readers.options import ReadOptions

Integers = NDArray[np.int32]

_TICK_RECORDS = 500  # so few that their boxes are still in the processor's cache when they are converted
_LEFT_OUT = -1


class Tally:
    """Every (image, label) met so far, at a few bytes each."""

    def __init__(self, options: ReadOptions, summary: Summary) -> None:
        self.ids = ImageIds(options, summary)
        self.vocabulary = Vocabulary(options)
        self.has_row_ids = False
        self.matrix: Probabilities | None = None  # what a file gave in place of records
        self._options, self._summary = options, summary
        self._images, self._lengths = array("i"), array("i")  # one of each a record
        self._labels = array("i")
        self._boxes = BoxTally(options, summary)

    def add(
        self, file: InputFile, scope: IdScope, findings: Iterable[Finding], tick: Callable[[], None]
    ) -> None:
        """Take in one file's findings, calling `tick` now and then."""
        ids, number_of, most = self.ids, self.vocabulary.__getitem__, limits.MAX_LABELS_PER_IMAGE
        add_image, add_length, add_labels = self._images.append, self._lengths.append, self._labels.extend
        add_values, add_boxed = self._boxes.values.extend, self._boxes.records.append
        keeps_boxes, records = self._options.keeps_boxes, self._images
        terms, line, is_started = Terms(), 0, False
        try:
            for done, finding in enumerate(findings, 1):
                if not isinstance(finding, tuple):
                    terms = self._heed(file, finding) or terms
                    continue
                if not is_started:
                    ids.start_file(file.path, scope if terms.has_ids else "rows")
                    ids.is_exact = self.vocabulary.is_exact = terms.is_exact
                    self.has_row_ids |= not terms.has_ids
                    is_started = True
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
            raise file.counting(terms.unit).error(str(problem), line) from None

    def _heed(self, file: InputFile, finding: Terms | Synonyms | Note | Probabilities) -> Terms | None:
        """Take in a finding that is not a record. Return it if it changes the terms."""
        match finding:
            case Terms():
                self._boxes.start(finding.boxes, file.path.name)
                return finding
            case Synonyms():
                self.vocabulary.add_synonyms(finding.label, finding.names)
            case Probabilities():
                self.matrix = finding
            case Understood():
                self._summary.take(Understood(f"{file.path.name}: {finding.text}"))
            case _:
                self._summary.take(finding)
        return None

    def graph(self) -> LabelGraph:
        """Drop the images with too few labels, and count the pairs of the rest. This empties the tally."""
        labels, images = self._kept()
        check_edges(images.has_label)
        try:
            return LabelGraph.count(labels, images, self.vocabulary.synonyms(labels))
        except MemoryError:
            raise CorpusError(
                f"The corpus has too many edges for the memory at hand. {FEWER_EDGES}"
            ) from None

    def _kept(self) -> tuple[list[str], Images]:
        """Return the labels and images that the graph keeps, each in name order."""
        ids, labels = self.ids.finish(), list(self.vocabulary.numbers)
        box_images, box_labels, corners = self._labelled_boxes()
        has_label = self._has_label(len(ids), len(labels))
        sizes = np.diff(has_label.indptr)
        if len(ids) and sizes.max() > limits.MAX_LABELS_PER_IMAGE:
            raise CorpusError(_too_many(ids[sizes.argmax()], sizes.max()).replace("image", "Image", 1))

        rows = _in_name_order(ids, sizes >= self._options.min_labels)
        has_label = has_label[rows]
        is_used = np.zeros(len(labels), bool)
        is_used[has_label.indices] = True
        columns = _in_name_order(labels, is_used)
        has_label = has_label[:, columns].astype(np.int32)
        has_label.sort_indices()

        self._summary.images_read, self._summary.images_dropped = len(ids), len(ids) - len(rows)
        self._summary.labels_read = len(labels)
        box_rows, box_columns = _places(rows, len(ids))[box_images], _places(columns, len(labels))[box_labels]
        boxes = _linked(has_label, box_rows, box_columns, corners)
        return [labels[at] for at in columns], Images([ids[at] for at in rows], has_label, boxes)

    def _labelled_boxes(self) -> tuple[Integers, Integers, Integers]:
        """Return each box once for each label of its record: the image, the label and the corners."""
        records, corners = self._boxes.finish()
        lengths = np.asarray(self._lengths)
        boxes = np.repeat(np.arange(len(records)), lengths[records])
        nth_label = np.arange(len(boxes)) - np.searchsorted(boxes, boxes)
        starts = (np.cumsum(lengths) - lengths)[records[boxes]]
        labels = np.asarray(self._labels)[starts + nth_label]
        return np.asarray(self._images)[records[boxes]], labels, corners[boxes]

    def _has_label(self, images: int, labels: int) -> sparse.csr_array:
        rows = np.repeat(np.asarray(self._images), np.asarray(self._lengths))
        columns = np.asarray(self._labels)
        self._images, self._lengths, self._labels = array("i"), array("i"), array("i")
        if not (real := columns != NO_LABEL).all():
            rows, columns = rows[real], columns[real]
        present = np.ones(len(rows), bool)  # booleans, so that repeats add up to one
        return sparse.csr_array((present, (rows, columns)), (images, labels))


def _in_name_order(names: list[str], is_kept: NDArray[np.bool_]) -> Integers:
    return np.array(sorted(np.flatnonzero(is_kept).tolist(), key=names.__getitem__), np.int32)


def _places(kept: Integers, total: int) -> Integers:
    """Return each number's place among those kept. One more entry, at the end, serves NO_LABEL."""
    places = np.full(total + 1, _LEFT_OUT, np.int32)
    places[kept] = np.arange(len(kept))
    return places


def _linked(
    has_label: sparse.csr_array, rows: Integers, columns: Integers, corners: Integers
) -> Boxes | None:
    """Return the boxes whose image and label are both kept."""
    if not (kept := (rows != _LEFT_OUT) & (columns != _LEFT_OUT)).any():
        return None
    link_at = sparse.csr_array((np.arange(has_label.nnz), has_label.indices, has_label.indptr))
    return Boxes.gather(link_at[rows[kept], columns[kept]], corners[kept], has_label.nnz)


def _too_many(image: str, labels: int) -> str:
    return f"image {image[:60]!r} has {labels:,} labels; the limit is {limits.MAX_LABELS_PER_IMAGE:,}."
