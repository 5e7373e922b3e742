"""From a table's rows to images and labels."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice, zip_longest
from operator import itemgetter
from typing import Any

from reverie_graph.boxes import BoxForm
from reverie_graph.labels import normalise
from reverie_graph.readers import names
from reverie_graph.readers.boxes.shapes import GEMINI
from reverie_graph.readers.files import EXPORTED_EDGES, InputFile
from reverie_graph.readers.findings import Counted, Finding, Terms, Understood, Warned
from reverie_graph.readers.labels.codes import in_words
from reverie_graph.readers.nested import cells as objects
from reverie_graph.readers.nested.cells import LabelsOf, hold_objects
from reverie_graph.readers.tables import Column, Row, Rows, Table, cell_at, flags, is_blank, joined_id, lists
from reverie_graph.readers.tables.body import Body, in_columns
from reverie_graph.readers.tables.columns import Roles, chosen, chosen_one, named_roles, unnamed_roles
from reverie_graph.readers.tables.header import find_header
from reverie_graph.readers.values import text_of

_FILLERS = ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "None", "<NA>", "\\N", "-")


def read_table(file: InputFile, table: Table, kind: str) -> Iterator[Finding]:
    """Decide what the columns mean from the sample, say what was decided, and yield the records."""
    if not table.sample:
        yield Understood("empty")
        return
    table = in_columns(file, table)
    if sorted(names.key(str(cell)) for cell in table.sample[0][1]) == ["images", "p", "source", "target"]:
        raise file.error(EXPORTED_EDGES)
    header, start = find_header(file, table)
    body = Body(file, table, start, header)
    sample = list(islice(body.rows, len(table.sample)))
    yield Counted("title rows above tables, skipped", start - bool(header))
    if not table.has_header:
        kind += f"; header on {file.unit} {table.sample[start - 1][0]}" if header else "; no header"
    rows, all_rows = [cells for _, cells in sample], chain(sample, body.rows)
    header = ["", *header] if header and _has_row_numbers(file, header, rows) else header
    if not rows:
        yield Understood("a header, and no rows")
    elif header and file.options.paths.keys() - {"images"}:
        yield from objects.by_paths(file, header, all_rows)
    else:
        yield from _by_columns(file, table, kind, header or [], rows, all_rows)
    yield from body.notes()


def _by_columns(
    file: InputFile, table: Table, kind: str, header: list[str], sample: Rows, rows: Iterable[Row]
) -> Iterator[Finding]:
    width = len(header) or max(2, *map(len, sample))
    by_column = islice(zip_longest([""] * width, *sample, fillvalue=""), width)
    columns = [Column(at, cell_at(header, at), list(cells[1:])) for at, cells in enumerate(by_column)]
    roles = named_roles(file, columns) if header else unnamed_roles(file, columns, sample, table.has_ids)
    label, is_single = roles.labels[0], len(roles.labels) == 1
    has_objects = is_single and hold_objects(label.cells)
    try:
        labels_of, cells_hold = _label_reader(file, roles, sample, table.nested, has_objects)
    except TypeError as error:
        raise file.error(f"{error}.") from error
    if header:
        labels_of = _within_header(header, roles, sample, labels_of, table.splits_labels)
    labels_of, answers_at = objects.with_answers(header, sample, labels_of)

    presence, is_sure = chosen_one(file, columns, file.options.presence_column), True
    if is_single and not (file.options.presence_column or (roles.open_ended and not header)):
        used = [
            roles.id,
            label,
            *chosen(file, columns, [*file.options.id_columns, *file.options.ignore_columns]),
        ]
        others = [own for own in columns if own not in used and own.at not in (answers_at, *roles.boxes.box)]
        presence, is_sure = flags.presence_column(others, roles.id, label)
        presence = presence if is_sure or not roles.boxes.box else None  # what has a box is there
    yield Understood("; ".join([kind, *_describe(columns, roles, cells_hold, presence if is_sure else None)]))
    if file.options.keeps_boxes and roles.may_miss_boxes(columns):
        yield Warned(f"{file.path.name} may hold boxes. Name them with --box-columns, or say --boxes none.")

    is_gemini = [columns[at].name for at in roles.boxes.box] == ["box_2d"] and not hold_objects(
        columns[roles.boxes.box[0]].cells
    )
    terms = Terms(
        file.unit, GEMINI if is_gemini else BoxForm(roles.boxes.order), has_ids=roles.id is not None
    )
    is_nested = has_objects or roles.traits or len(roles.boxes.box) not in (0, 4)
    box_of = list if is_nested else roles.boxes.reader()  # `unpacked` takes the whole row for the box
    says_no = presence and partial(flags.says_no, presence, is_sure)
    records = _records(file, rows, roles, labels_of, says_no, box_of)
    found = (
        objects.unpacked(file, terms, header, label.at, roles.boxes, roles.traits, records)
        if is_nested
        else records
    )
    must_name = has_objects and not objects.are_named(label.cells)
    yield terms
    yield from found if roles.most else in_words(file, found, must_name=must_name)


def _records(
    file: InputFile, rows: Iterable[Row], roles: Roles, labels_of: LabelsOf, says_no: Any, box_of: Any
) -> Iterator[Finding]:
    id_at, number, negatives = roles.id.at if roles.id else None, 0, 0
    parts = roles.id.parts if roles.id else ()
    try:
        for image, (number, cells) in enumerate(rows, 1):
            name = str(image) if id_at is None else text_of(cells[id_at]) if id_at < len(cells) else ""
            if parts:
                name = joined_id(cell_at(cells, part.at) for part in parts)
            if says_no and says_no(cells):
                negatives += 1
                yield number, name, [], None
            else:
                yield number, name, labels_of(cells), box_of and box_of(cells)
    except (TypeError, csv.Error) as error:
        raise file.error(f"{error}.", number) from error
    yield Counted("negative labels, skipped", negatives)


def _label_reader(
    file: InputFile, roles: Roles, rows: Rows, nested: bool, has_objects: bool
) -> tuple[LabelsOf, str]:
    """Return what gives a row's labels, and what it takes the cells to hold."""
    positions, last = [own.at for own in roles.labels], roles.labels[-1]
    if roles.most:
        return flags.one_hot_reader(roles.labels, roles.most), "yes or no for each column's label"
    if has_objects:
        return lambda cells: cell_at(cells, last.at), "objects in each cell"
    if len(positions) > 1:
        _check_padding(file, rows)
    splitter, cells_hold = None, "one label a cell"
    if (separator := file.options.label_separator) and separator != "none":
        splitter, cells_hold = lists.split_by(separator), f"several labels a cell, split at {separator!r}"
    elif not separator and len(positions) == 1:
        if roles.open_ended and any(len(cells) > last.at + 1 for cells in rows):
            lists.check_not_lists(last.cells)
        else:
            splitter, cells_hold = lists.choose_splitter(last, roles.are_pairs)

    def scattered(cells: list[Any]) -> list[Any]:
        return [cell_at(cells, at) for at in positions[:-1]] + cells[last.at : end]

    end = None if roles.open_ended else last.at + 1
    pick: LabelsOf = (
        itemgetter(slice(positions[0], end)) if len(positions) > last.at - positions[0] else scattered
    )
    if splitter is None and not nested:
        return pick, cells_hold
    split = splitter or lists.labels_in
    return lambda cells: [label for cell in pick(cells) for label in split(cell)], cells_hold


def _describe(columns: list[Column], roles: Roles, cells_hold: str, presence: Column | None) -> Iterator[str]:
    yield f"ids in {roles.id}" if roles.id else "each row is an image"
    every = f"every {'other ' * bool(roles.id)}column" * (roles.open_ended and not roles.labels[0].name)
    yield f"labels in {every or names.listed(roles.labels)}, {cells_hold}"
    box, size = ([columns[at] for at in positions] * bool(roles.boxes.box) for positions in roles.boxes[1:])
    used = {roles.id, *(roles.id.parts if roles.id else ()), presence, *roles.labels, *box, *size}
    used |= {columns[at] for at in roles.traits.values()}
    parts = {"boxes in": box, "image sizes in": size, "presence in": [presence] if presence else []}
    parts["ignored"] = [own for own in columns if own.name and own not in used]
    yield from (f"{what} {names.listed(some)}" for what, some in parts.items() if some)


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


def _check_padding(file: InputFile, rows: Rows) -> None:
    """R and databases fill short rows with a word. It may also be a label, but not twice at a row's end."""
    fillers = [row[-1] for row in rows if len(row) > 2 and row[-1] == row[-2] and row[-1] in _FILLERS]
    if len(fillers) > 1 and normalise(fillers[0]) not in map(normalise, file.options.drop_labels):
        raise file.error(
            f"short rows seem to be filled with {fillers[0]}, which would become a label. Empty those cells, "
            "or list it in --drop-labels."
        )


def _within_header(
    header: list[str], roles: Roles, rows: Rows, labels_of: LabelsOf, splits_labels: bool
) -> LabelsOf:
    """Refuse cells past the header's end, unless they can only be more labels."""
    width, several = len(header), len(roles.labels) > 1
    usual = sum(len(cells) > width + splits_labels for cells in rows) > len(rows) / 2
    is_list = names.is_plural(header[-1]) and not roles.are_pairs
    runs_on = roles.open_ended and (several or usual or is_list)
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
