"""From a table's rows to images and labels."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from reverie_graph.boxes import BoxForm
from reverie_graph.labels import normalise
from reverie_graph.readers import open_images
from reverie_graph.readers.box_names import BoxNames, find_box
from reverie_graph.readers.files import EXPORTED_EDGES, InputFile
from reverie_graph.readers.findings import (
    Box,
    Counted,
    Finding,
    Record,
    Terms,
    Understood,
)
from reverie_graph.readers.tables import Row, Table, is_blank, lists, names
from reverie_graph.readers.tables.body import Body, in_columns
from reverie_graph.readers.tables.columns import (
    ABSENT,
    PRESENT,
    Columns,
    Rows,
    cell_at,
    named_columns,
    unnamed_columns,
)
from reverie_graph.readers.tables.header import find_header
from reverie_graph.readers.values import BLANK, text_of

LabelsOf = Callable[[list[Any]], list[str]]

_FILLERS = ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "None", "<NA>", "\\N", "-")


def read_table(file: InputFile, table: Table, kind: str) -> Iterator[Finding]:
    """Decide the layout from the sample, say what was decided, and yield the records."""
    if not table.sample:
        yield Understood("empty")
        return
    table = in_columns(file, table)
    if sorted(names.key(str(cell)) for cell in table.sample[0][1]) == ["images", "p", "source", "target"]:
        raise file.error(EXPORTED_EDGES)
    header, start = find_header(file, table)
    body = Body(file, table, start, header)
    sample = list(islice(body.rows, len(table.sample)))
    rows = [cells for _, cells in sample]
    if not rows:
        yield Understood("a header, and no rows")
        return
    if header and _has_row_numbers(file, header, rows):
        header = ["", *header]
    columns = (
        unnamed_columns(file, rows, table.has_ids) if header is None else named_columns(file, header, rows)
    )
    labels_of, cells_hold = _label_reader(file, header, columns, rows, table.nested)
    if header is not None:
        labels_of = _within_header(header, columns, rows, labels_of, table.splits_labels)

    boxes = find_box(header if header and file.options.keeps_boxes and not columns.one_hot else [])

    yield Terms(file.unit, BoxForm(boxes.order), has_ids=columns.id is not None)
    yield Counted("title rows above tables, skipped", start - (header is not None))
    heading = "no header" if header is None else f"header on {file.unit} {table.sample[start - 1][0]}"
    parts = [kind, *([] if table.has_header else [heading]), *_describe(header, columns, cells_hold, boxes)]
    yield Understood("; ".join(parts))

    negatives = _Negatives(header or [], columns, labels_of)
    labels_of = labels_of if negatives.at is None else negatives.labels_of
    records = _records(file, chain(sample, body.rows), columns.id, labels_of, boxes)
    has_machine_ids = any(
        open_images.is_machine_id(str(cell_at(cells, columns.labels[0]))) for cells in rows[:50]
    )
    yield from open_images.with_names(file, records) if has_machine_ids else records
    yield Counted("negative labels, skipped", negatives.count)
    yield from body.notes()


def _has_row_numbers(file: InputFile, header: list[str], rows: Rows) -> bool:
    """R writes row numbers, and no name for them, so each row is one cell longer than the header."""
    numbers = {cells[0] for cells in rows if isinstance(cells[0], str) and cells[0].isdecimal()}
    if len(rows) < 2 or len(numbers) < len(rows) or not names.is_id_name(header[0]):
        return False
    if max(map(len, rows)) != len(header) + 1 or sum(len(c) > len(header) for c in rows) < 0.9 * len(rows):
        return False
    if all(names.looks_like_id(cell_at(cells, 1)) for cells in rows):
        if not names.is_number(rows[0][1]) and not all(names.looks_like_id(cells[-1]) for cells in rows):
            return True
    elif names.is_plural(header[-1]) and not any(re.search("[,;|]", cells[-1]) for cells in rows):
        return False
    raise file.error(
        "each row has a cell more than the header, so its first may be a row number or an image id. "
        "Name every column."
    )


def _records(
    file: InputFile, rows: Iterator[Row], id_at: int | None, labels_of: LabelsOf, boxes: BoxNames
) -> Iterator[Record]:
    box_of = _box_reader(boxes) if boxes.box else None
    number = 0
    try:
        for image, (number, cells) in enumerate(rows, 1):
            name = str(image) if id_at is None else text_of(cell_at(cells, id_at))
            yield number, name, labels_of(cells), box_of and box_of(cells)
    except (TypeError, csv.Error) as error:
        raise file.error(f"{error}.", number) from error


def _box_reader(boxes: BoxNames) -> Callable[[list[Any]], Box]:
    places, no_size = boxes.box + boxes.size, () if boxes.size else (BLANK, BLANK)
    pick, last = itemgetter(*places), max(places)
    return lambda cells: pick(cells if len(cells) > last else cells + [""] * last) + no_size


def _label_reader(
    file: InputFile, header: list[str] | None, columns: Columns, rows: Rows, nested: bool
) -> tuple[LabelsOf, str]:
    places, last = columns.labels, columns.labels[-1]
    if columns.one_hot and header:
        return _one_hot(header, places), "yes or no for each column's label"

    if len(places) > 1:
        _check_padding(file, rows)
    splitter, cells_hold = None, "one label a cell"
    spills = columns.open_ended and any(len(cells) > last + 1 for cells in rows)
    if separator := file.options.label_separator:
        if separator != "none":
            separator = lists.character(separator)
            splitter, cells_hold = lists.split_by(separator), f"several labels a cell, split at {separator!r}"
    elif len(places) == 1 and spills:
        lists.check_not_lists(file, [cell_at(cells, last) for cells in rows])
    elif len(places) == 1:
        splitter, cells_hold = lists.choose_splitter(
            file,
            [cell_at(cells, last) for cells in rows],
            plural=header is not None and names.is_plural(header[last]),
            ids_repeat=_ids_repeat(columns, rows),
        )

    def scattered(cells: list[Any]) -> list[Any]:
        return [cell_at(cells, at) for at in places] + (cells[last + 1 :] if columns.open_ended else [])

    to_the_end = columns.open_ended and len(places) == last + 1 - places[0]
    pick: LabelsOf = itemgetter(slice(places[0], None)) if to_the_end else scattered
    if splitter is None and not nested:
        return pick, cells_hold
    split = splitter or lists.labels_in
    return lambda cells: [label for cell in pick(cells) for label in split(cell)], cells_hold


def _ids_repeat(columns: Columns, rows: Rows) -> bool:
    at = columns.id
    return at is not None and len({str(cell_at(cells, at)) for cells in rows}) < 0.9 * len(rows)


def _check_padding(file: InputFile, rows: Rows) -> None:
    """R and databases fill short rows with a word. It may also be a label, but not twice at a row's end."""
    fillers = [
        cells[-1] for cells in rows if len(cells) > 2 and cells[-1] == cells[-2] and cells[-1] in _FILLERS
    ]
    if len(fillers) > 1 and normalise(fillers[0]) not in map(normalise, file.options.drop_labels):
        raise file.error(
            f"short rows seem to be filled with {fillers[0]}, which would become a label. Empty those cells, "
            "or list it in --drop-labels."
        )


def _one_hot(header: list[str], places: list[int]) -> LabelsOf:
    # pandas puts the name of the column that it spread out before each label.
    prefix = header[places[0]].partition("_")[0] + "_"
    if names.is_label_name(prefix) and all(header[at].startswith(prefix) for at in places):
        header = [name.removeprefix(prefix) for name in header]

    def labels_of(cells: list[Any]) -> list[str]:
        labels = []
        for at in places:
            if at < len(cells) and (flag := str(cells[at]).strip().lower()) not in ABSENT:
                if flag not in PRESENT:
                    raise TypeError(
                        f"column {header[at]!r} holds {flag[:40]!r}, where other rows have yes or no"
                    )
                labels.append(header[at])
        return labels

    return labels_of


def _within_header(
    header: list[str], columns: Columns, rows: Rows, labels_of: LabelsOf, splits_labels: bool
) -> LabelsOf:
    """Refuse cells past the header's end, unless they can only be more labels."""
    width = len(header)
    several = len(columns.labels) > 1
    usual = sum(len(cells) > width + splits_labels for cells in rows) > len(rows) / 2
    runs_on = columns.open_ended and (
        several or usual or (names.is_plural(header[-1]) and not _ids_repeat(columns, rows))
    )
    if runs_on and not several:
        return labels_of

    def checked(cells: list[Any]) -> list[str]:
        # Past a gap, a cell is likelier a note in the margin than one label more.
        if len(cells) > width and (not runs_on or (not usual and any(map(is_blank, cells[width - 1 :])))):
            raise TypeError(
                f"has {len(cells)} cells under a header of {width}. Put quotes round a cell that holds the "
                "separator, or name every column"
            )
        return labels_of(cells)

    return checked


class _Negatives:
    """A confidence of 0 says that the label is not in the image, as in Open Images."""

    _ZERO = re.compile(r"\s*(0([.,]0*)?|-1|false|no)\s*", re.IGNORECASE)

    def __init__(self, header: list[str], columns: Columns, labels_of: LabelsOf) -> None:
        found = [at for at, name in enumerate(header) if names.key(name) in ("confidence", "present")]
        self.at = found[0] if found and len(columns.labels) == 1 and found[0] not in columns.labels else None
        self.count, self._labels_of = 0, labels_of

    def labels_of(self, cells: list[Any]) -> list[str]:
        confidence = cell_at(cells, self.at or 0)
        if confidence != "1" and self._ZERO.fullmatch(str(confidence)):
            self.count += 1
            return []
        return self._labels_of(cells)


def _describe(header: list[str] | None, columns: Columns, cells_hold: str, boxes: BoxNames) -> Iterator[str]:
    def named(places: list[int]) -> str:
        shown = [
            repr(header[at][:40]) if header and not is_blank(header[at]) else f"column {at + 1}"
            for at in places
        ]
        return (
            ", ".join(shown)
            if len(shown) <= 6
            else f"{', '.join(shown[:3])} … {shown[-1]} ({len(shown)} columns)"
        )

    yield "each row is an image" if columns.id is None else f"ids in {named([columns.id])}"
    if header is None and columns.open_ended:
        yield f"labels in every {'other ' * (columns.id is not None)}column, {cells_hold}"
    else:
        yield f"labels in {named(columns.labels)}, {cells_hold}"
    used = {columns.id, *columns.labels}
    if boxes.box:
        yield f"boxes in {named(boxes.box)}" + f", image sizes in {named(boxes.size)}" * bool(boxes.size)
        used.update(boxes.box + boxes.size)
    if ignored := [at for at, name in enumerate(header or ()) if name and at not in used]:
        yield f"ignored {named(ignored)}"
