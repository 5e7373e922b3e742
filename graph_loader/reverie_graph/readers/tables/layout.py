"""From a table's rows to images and labels."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from reverie_graph.boxes import BoxForm
from reverie_graph.labels import normalise
from reverie_graph.readers import names
from reverie_graph.readers.files import EXPORTED_EDGES, InputFile
from reverie_graph.readers.findings import Counted, Finding, Terms, Understood, Warned
from reverie_graph.readers.nested import cells as nested_cells
from reverie_graph.readers.rewriting import in_words
from reverie_graph.readers.tables import Row, Rows, Table, cell_at, column, flags, is_blank, lists, repeats
from reverie_graph.readers.tables.body import Body, in_columns
from reverie_graph.readers.tables.columns import Columns, named_columns, places, unnamed_columns
from reverie_graph.readers.tables.header import find_header
from reverie_graph.readers.values import BLANK, amount, text_of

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
    if not (rows := [cells for _, cells in sample]):
        yield Understood("a header, and no rows")
        return
    yield Counted("title rows above tables, skipped", start - (header is not None))
    if not table.has_header:
        kind += "; no header" if header is None else f"; header on {file.unit} {table.sample[start - 1][0]}"
    header = ["", *header] if header and _has_row_numbers(file, header, rows) else header
    if header and file.options.paths:
        yield from nested_cells.by_paths(file, header, chain(sample, body.rows))
    else:
        yield from _by_columns(file, table, kind, header, rows, chain(sample, body.rows))
    yield from body.notes()


def _by_columns(
    file: InputFile, table: Table, kind: str, header: list[str] | None, sample: Rows, rows: Iterable[Row]
) -> Iterator[Finding]:
    columns = named_columns(file, header, sample) if header else unnamed_columns(file, sample, table.has_ids)
    label, box = columns.labels[0], columns.boxes.box
    is_single = len(columns.labels) == 1 and not columns.one_hot
    terms = Terms(file.unit, BoxForm(columns.boxes.order), has_ids=columns.id is not None)
    labels_of: LabelsOf
    if has_objects := is_single and nested_cells.hold_objects(column(sample, label)):
        labels_of, cells_hold = lambda cells: cell_at(cells, label), "objects in each cell"
    else:
        labels_of, cells_hold = _label_reader(file, header, columns, sample, table.nested)
    if header:
        labels_of = _within_header(header, columns, sample, labels_of, table.splits_labels)

    presence, is_sure = None, True
    if chosen := file.options.presence_column:
        presence = next(iter(places(file, header or [], max(map(len, sample)), [chosen])), None)
    elif header and is_single:
        presence, is_sure = flags.presence_column(header, sample, columns.id, label)
    if header and presence is not None and not is_sure:
        yield Warned(
            f"{file.path.name}: column {header[presence]!r} holds yes and no, and was ignored. If it says "
            "whether a row's label is in the image, name it with --presence-column, or else say none."
        )
        presence = None
    yield Understood("; ".join([kind, *_describe(header, columns, cells_hold, presence)]))

    is_scored = bool(header and presence is not None and names.is_score_name(header[presence]))
    records = _records(
        file, rows, columns, labels_of, presence, is_scored, whole_rows=has_objects or len(box) == 1
    )
    if has_objects or len(box) == 1:
        findings = nested_cells.unpacked(file, terms, header or [], columns.labels[0], columns.boxes, records)
    else:
        findings = chain([terms], records)
    yield from findings if columns.one_hot else in_words(file, findings, must_name=has_objects)


def _records(
    file: InputFile,
    rows: Iterable[Row],
    columns: Columns,
    labels_of: LabelsOf,
    presence: int | None,
    is_scored: bool,
    whole_rows: bool,
) -> Iterator[Any]:
    """Yield a record for each row. With `whole_rows`, the row's cells stand in place of its box."""
    id_at, (_, box, size) = columns.id, columns.boxes
    pick = itemgetter(*box, *size) if len(box) == 4 and file.options.keeps_boxes and not whole_rows else None
    last, no_size = max(box + size, default=0), () if size else (BLANK, BLANK)
    number = negatives = 0
    try:
        for image, (number, cells) in enumerate(rows, 1):
            name = str(image) if id_at is None else cells[id_at] if id_at < len(cells) else ""
            name = name if isinstance(name, str) else text_of(name)
            if presence is not None and _says_no(str(cell_at(cells, presence)), is_scored):
                negatives += 1
                yield number, name, [], None
            elif pick:
                box = pick(cells if len(cells) > last else cells + [""] * last) + no_size
                yield number, name, labels_of(cells), box
            else:
                yield number, name, labels_of(cells), cells if whole_rows else None
    except (TypeError, csv.Error) as error:
        raise file.error(f"{error}.", number) from error
    yield Counted("negative labels, skipped", negatives)


def _says_no(answer: str, is_scored: bool) -> bool:
    """An empty cell is a no among yeses, but says nothing among scores."""
    return (level := amount(answer)) is not None and level <= 0 and not (is_scored and is_blank(answer))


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


def _label_reader(
    file: InputFile, header: list[str] | None, columns: Columns, rows: Rows, nested: bool
) -> tuple[LabelsOf, str]:
    places, last = columns.labels, columns.labels[-1]
    if columns.one_hot and header:
        return flags.one_hot_reader(header, places, columns.counts), "yes or no for each column's label"

    if len(places) > 1:
        _check_padding(file, rows)
    splitter, cells_hold = None, "one label a cell"
    spills = columns.open_ended and any(len(cells) > last + 1 for cells in rows)
    if separator := file.options.label_separator:
        if separator != "none":
            separator = lists.character(separator)
            splitter, cells_hold = lists.split_by(separator), f"several labels a cell, split at {separator!r}"
    elif len(places) == 1 and spills:
        lists.check_not_lists(file, column(rows, last))
    elif len(places) == 1:
        plural = header is not None and names.is_plural(header[last])
        splitter, cells_hold = lists.choose_splitter(
            file, column(rows, last), plural, repeats(rows, columns.id, 0.1)
        )

    def scattered(cells: list[Any]) -> list[Any]:
        return [cell_at(cells, at) for at in places] + (cells[last + 1 :] if columns.open_ended else [])

    to_the_end = columns.open_ended and len(places) == last + 1 - places[0]
    pick: LabelsOf = itemgetter(slice(places[0], None)) if to_the_end else scattered
    if splitter is None and not nested:
        return pick, cells_hold
    split = splitter or lists.labels_in
    return lambda cells: [label for cell in pick(cells) for label in split(cell)], cells_hold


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


def _within_header(
    header: list[str], columns: Columns, rows: Rows, labels_of: LabelsOf, splits_labels: bool
) -> LabelsOf:
    """Refuse cells past the header's end, unless they can only be more labels."""
    width = len(header)
    several = len(columns.labels) > 1
    usual = sum(len(cells) > width + splits_labels for cells in rows) > len(rows) / 2
    runs_on = columns.open_ended and (
        several or usual or (names.is_plural(header[-1]) and not repeats(rows, columns.id, 0.1))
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


def _describe(
    header: list[str] | None, columns: Columns, cells_hold: str, presence: int | None
) -> Iterator[str]:
    def named(places: list[int]) -> str:
        shown = [repr(header[at][:40]) if header and header[at] else f"column {at + 1}" for at in places]
        return ", ".join(shown if len(shown) <= 6 else [*shown[:3], f"… {shown[-1]} ({len(shown)} columns)"])

    yield "each row is an image" if columns.id is None else f"ids in {named([columns.id])}"
    every = f"every {'other ' * (columns.id is not None)}column"
    yield f"labels in {every if columns.open_ended and not header else named(columns.labels)}, {cells_hold}"
    _, box, size = columns.boxes
    parts = {
        "boxes": box,
        "image sizes": size * bool(box),
        "presence": [] if presence is None else [presence],
    }
    yield from (f"{what} in {named(own)}" for what, own in parts.items() if own)
    used = {columns.id, *columns.labels, *chain(*parts.values())}
    if ignored := [at for at, name in enumerate(header or ()) if name and at not in used]:
        yield f"ignored {named(ignored)}"
