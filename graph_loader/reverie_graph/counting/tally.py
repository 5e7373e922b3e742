"""Gathering records as integers, and turning them into a graph."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reverie_graph import limits
from reverie_graph.counting.box_tally import BoxTally
from reverie_graph.counting.edges import FEWER_EDGES, check_edges
from reverie_graph.counting.image_ids import ImageIds
from reverie_graph.counting.label_check import SAMPLE_LABELS, what_is_wrong
from reverie_graph.counting.label_numbers import NO_LABEL, BadValue, LabelNumbers
from reverie_graph.counting.same_pictures import Source
from reverie_graph.counting.summary import Summary
from reverie_graph.errors import CorpusError
from reverie_graph.graph import Boxes, Images, LabelGraph
from reverie_graph.readers import Format
from reverie_graph.readers.boxes.image_sizes import Size, size_of
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.findings import (
    Counted,
    Finding,
    Note,
    Pictures,
    Probabilities,
    Synonyms,
    Terms,
    Understood,
    Warned,
)
from reverie_graph.readers.options import ReadOptions

Integers = NDArray[np.int32]

_TICK_RECORDS = 500  # so few that their boxes are still in the processor's cache when they are converted
_LEFT_OUT = -1


class Tally:
    """Every (image, label) met so far, at a few bytes each."""

    def __init__(self, options: ReadOptions, summary: Summary) -> None:
        self.ids = ImageIds(options, summary)
        self.label_numbers = LabelNumbers(options)
        self.matrix: Probabilities | None = None  # what a file gave instead of records
        self._options, self._summary = options, summary
        self._images, self._lengths = array("i"), array("i")  # one of each a record
        self._labels = array("i")
        self._boxes = BoxTally(options, summary, self._sizes_of)
        self._unchecked: tuple[InputFile, int] | None = None  # where the labels yet to be checked start

    def add(
        self, file: InputFile, kind: Format, findings: Iterable[Finding], tick: Callable[[], None]
    ) -> None:
        """Take in one file's findings, calling `tick` now and then."""
        ids, number_of, most = self.ids, self.label_numbers.__getitem__, limits.MAX_LABELS_PER_IMAGE
        add_image, add_length, add_labels = self._images.append, self._lengths.append, self._labels.extend
        add_values, add_boxed = self._boxes.values.extend, self._boxes.records.append
        keeps_boxes, records = self._options.keeps_boxes, self._images
        terms, line, is_started = Terms(), 0, False
        try:
            for finding in findings:
                if not isinstance(finding, tuple):
                    terms = self._heed(file, finding) or terms
                    continue
                if not is_started:
                    self._start_file(file, kind, terms)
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
                if not len(records) % _TICK_RECORDS:
                    self._boxes.convert()
                    self._check_labels(SAMPLE_LABELS)
                    tick()
        except BadValue as problem:
            raise file.counting(terms.unit).error(str(problem), line) from None

    def _start_file(self, file: InputFile, kind: Format, terms: Terms) -> None:
        # A file of one image says too little about its boxes and labels, so a run of those is judged as one.
        is_first = not self.ids.sources or self.ids.sources[-1].kind is not kind or len(self.ids) > 1
        if is_first and self.ids.sources:
            self._end_files()
        if is_first and not (terms.is_exact or self._options.labels_as_written):
            self._unchecked = file, len(self._labels)
        self.ids.start_file(Source(file, kind, kind.ids if terms.has_ids else "rows", len(self.ids.names)))
        self.ids.is_exact = self.label_numbers.is_exact = terms.is_exact

    def _end_files(self) -> None:
        self._check_labels(0)
        self._boxes.settle(self.ids.sources[-1].file.path.name)

    def _check_labels(self, least: int) -> None:
        """Check a sample of the labels since the last check, if there are so many."""
        if self._unchecked and len(self._labels) - self._unchecked[1] >= least:
            (file, start), self._unchecked = self._unchecked, None
            names = self.label_numbers.labels
            sample = Counter(
                names[at] for at in self._labels[start : start + SAMPLE_LABELS] if at != NO_LABEL
            )
            if complaint := what_is_wrong(sample):
                raise file.error(complaint)

    def _sizes_of(self, records: Integers) -> tuple[list[Size], NDArray[np.intp]]:
        images, image_at = np.unique([self._images[at] for at in records.tolist()], return_inverse=True)
        named = ((self.ids.source_of(image), self.ids.names[image]) for image in images.tolist())
        return [size_of(source.file, source.pictures.get(name) or name) for source, name in named], image_at

    def _heed(
        self, file: InputFile, finding: Terms | Synonyms | Pictures | Note | Probabilities
    ) -> Terms | None:
        """Take in a finding that is not a record. Return it if it changes the terms."""
        match finding:
            case Terms():
                self._boxes.expect(finding.boxes)
                return finding
            case Synonyms():
                self.label_numbers.add_synonyms(finding.label, finding.names)
            case Pictures() if finding.names:
                self.ids.sources[-1].pictures = finding.names
            case Probabilities():
                self.matrix = finding
            case Understood():
                self._summary.take(Understood(f"{file.path.name}: {finding.text}"))
            case Counted() | Warned():
                self._summary.take(finding)
        return None

    def graph(self) -> LabelGraph:
        """Drop the images with too few labels, and count the pairs of the rest. This empties the tally."""
        if self.ids.sources:
            self._end_files()
        labels, images = self._kept()
        check_edges(images.has_label)
        try:
            return LabelGraph.count(labels, images, self.label_numbers.synonyms(labels))
        except MemoryError:
            raise CorpusError(
                f"The corpus has too many edges for the memory at hand. {FEWER_EDGES}"
            ) from None

    def _kept(self) -> tuple[list[str], Images]:
        """Return the labels and images that the graph keeps, each in name order."""
        self.ids.forget()
        labels = self.label_numbers.labels
        box_images, box_labels, corners = self._labelled_boxes()
        has_label = self._has_label(len(self.ids.names), len(labels))
        first = self.ids.join_pictures(has_label)
        if joined := int((first != np.arange(len(first))).sum()):
            links = has_label.tocoo()
            has_label = sparse.csr_array((links.data, (first[links.row], links.col)), has_label.shape)
            box_images = first[box_images]
        ids = self.ids.distinct_names()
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

        self._summary.images_read, self._summary.images_dropped = (
            len(ids) - joined,
            len(ids) - joined - len(rows),
        )
        self._summary.labels_read = len(labels)
        box_rows, box_columns = (
            _positions(rows, len(ids))[box_images],
            _positions(columns, len(labels))[box_labels],
        )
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


def _positions(kept: Integers, total: int) -> Integers:
    """Return each number's position among those kept. One more entry, at the end, serves NO_LABEL."""
    positions = np.full(total + 1, _LEFT_OUT, np.int32)
    positions[kept] = np.arange(len(kept))
    return positions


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
