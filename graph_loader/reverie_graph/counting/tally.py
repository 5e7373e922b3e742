"""Gathering records as integers, and turning them into a graph."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reverie_graph import limits
from reverie_graph.counting.box_tally import BoxTally, Integers
from reverie_graph.counting.edges import FEWER_EDGES, check_edges
from reverie_graph.counting.image_ids import ImageIds
from reverie_graph.counting.label_check import SAMPLE_LABELS, what_is_wrong
from reverie_graph.counting.label_numbers import NO_LABEL, LabelNumbers
from reverie_graph.counting.same_pictures import Source
from reverie_graph.errors import CorpusError
from reverie_graph.graph import Boxes, Images, LabelGraph
from reverie_graph.readers import Format
from reverie_graph.readers.boxes.image_sizes import Size, size_of
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.options import ReadOptions
from reverie_graph.readers.summary import Summary
from reverie_graph.readers.values import BadValue, Record

Reader = Callable[[InputFile], Iterable[Record]]

_TICK_RECORDS = 500
_LEFT_OUT = -1


class Tally:
    """Every (image, label) met so far, at a few bytes each."""

    def __init__(self, options: ReadOptions, summary: Summary) -> None:
        self.ids = ImageIds(options, summary)
        self.label_numbers = LabelNumbers(options)
        self._options, self._summary = options, summary
        self._images, self._lengths = array("i"), array("i")  # one of each a record
        self._labels = array("i")
        self._boxes = BoxTally(options, summary, self._size_of)
        self._unchecked: tuple[InputFile, int] | None = None  # where the labels yet to be checked start

    def add(self, file: InputFile, kind: Format, read: Reader, tick: Callable[[], None]) -> None:
        """Take in one file's records, calling `tick` now and then."""
        number_of, keeps_boxes = self.label_numbers.__getitem__, self._options.keeps_boxes
        try:
            records = read(file)
            for count, (file.number, name, labels, box) in enumerate(records):
                if not count:
                    self._start_file(file, kind)
                elif not count % _TICK_RECORDS:
                    self._check_labels(SAMPLE_LABELS)
                    tick()
                image, numbers = self.ids[name], list(map(number_of, labels))
                if len(numbers) > limits.MAX_LABELS_PER_IMAGE:
                    numbers = list(set(numbers) - {NO_LABEL})
                    if len(numbers) > limits.MAX_LABELS_PER_IMAGE:
                        raise BadValue(_too_many(name, len(numbers)))
                self._images.append(image)
                self._lengths.append(len(numbers))
                self._labels.fromlist(numbers)
                if box and keeps_boxes:
                    for label in numbers:
                        self._boxes.add(image, label, box)
        except (BadValue, RecursionError) as problem:
            raise file.error(str(problem).removesuffix(".") + ".", file.number) from None
        for label_name, synonyms in file.synonyms.items():
            self.label_numbers.add_synonyms(label_name, synonyms)

    def _start_file(self, file: InputFile, kind: Format) -> None:
        # A file of one image says too little about its boxes and labels, so a run of those is judged as one.
        if not self.ids.sources or self.ids.sources[-1].kind is not kind or len(self.ids) > 1:
            self._end_files()
            if not (file.is_exact or self._options.labels_as_written):
                self._unchecked = file, len(self._labels)
        self.ids.start_file(Source(file, kind, kind.ids if file.has_ids else "rows", len(self.ids.names)))
        self.label_numbers.is_exact = file.is_exact

    def _end_files(self) -> None:
        if self.ids.sources:
            self._check_labels(0)
            self._boxes.settle(self.ids.sources[-1].file.path.name)

    def _check_labels(self, least: int) -> None:
        """Check a sample of the labels since the last check, if there are so many."""
        if self._unchecked and len(self._labels) - self._unchecked[1] >= least:
            (file, start), self._unchecked = self._unchecked, None
            names, sample = list(self.label_numbers.numbers), self._labels[start : start + SAMPLE_LABELS]
            if complaint := what_is_wrong(Counter(names[at] for at in sample if at != NO_LABEL)):
                raise file.error(complaint)

    def _size_of(self, image: int) -> Size:
        file, name = self.ids.source_of(image).file, self.ids.names[image]
        return size_of(file, file.pictures.get(name) or name)

    def graph(self) -> LabelGraph:
        """Drop the images with too few labels, and count the pairs of the rest. This empties the tally."""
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
        labels, boxes = list(self.label_numbers.numbers), self._boxes.finish()
        has_label = self._has_label(len(self.ids.names), len(labels))
        first = self.ids.join_pictures(has_label)
        if joined := int((first != np.arange(len(first))).sum()):
            links = has_label.tocoo()
            has_label = sparse.csr_array((links.data, (first[links.row], links.col)), has_label.shape)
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

        summary = self._summary
        summary.count("pictures met again in another file, and counted once", joined)
        summary.images_read, summary.labels_read = len(ids) - joined, len(labels)
        summary.images_dropped = summary.images_read - len(rows)
        box_rows = _positions(rows, len(ids))[first[boxes[:, 0]]]
        linked = _linked(has_label, box_rows, _positions(columns, len(labels))[boxes[:, 1]], boxes[:, 2:])
        return [labels[at] for at in columns], Images([ids[at] for at in rows], has_label, linked)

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
