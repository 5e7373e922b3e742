"""From a table's rows to images and labels."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, zip_longest
from operator import itemgetter
from typing import Any

from reverie_graph.boxes import BoxForm
from reverie_graph.labels import normalise
from reverie_graph.readers import names
from reverie_graph.readers.boxes.shapes import records_of, size_in
from reverie_graph.readers.files import EXPORTED_EDGES, InputFile
from reverie_graph.readers.labels.codes import in_words
from reverie_graph.readers.labels.scores import is_confident
from reverie_graph.readers.nested.forms import JsonForm
from reverie_graph.readers.nested.images import read_records
from reverie_graph.readers.nested.paths import quoted
from reverie_graph.readers.nested.things import UnclearLabel, things_in
from reverie_graph.readers.tables import Column, Row, Rows, Table, cell_at, flags, is_blank, joined_id, lists
from reverie_graph.readers.tables.body import body_rows, in_columns
from reverie_graph.readers.tables.cells import are_named, objects_in, parsed
from reverie_graph.readers.tables.columns import Roles, named_roles, unnamed_roles
from reverie_graph.readers.tables.header import find_header
from reverie_graph.readers.values import NO_SIZE, BadValue, Record, text_of

LabelsOf = Callable[[list[Any]], Any]  # from a row's cells

_FILLERS = ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "None", "<NA>", "\\N", "-")


def read_table(file: InputFile, table: Table, kind: str) -> Iterable[Record]:
    """Decide what the columns mean from the sample, say what was decided, and return the records."""
    if not table.sample:
        file.understood("empty")
        return ()
    table = in_columns(file, table)
    if sorted(names.key(str(cell)) for cell in table.sample[0][1]) == ["images", "p", "source", "target"]:
        raise file.error(EXPORTED_EDGES)
    header, start = find_header(file, table)
    file.summary.count("title rows above tables, skipped", start - bool(header))
    if not table.has_header:
        kind += f"; header on {file.unit} {table.sample[start - 1][0]}" if header else "; no header"
    rows = body_rows(file, table, start, header)
    if not (first := list(islice(rows, len(table.sample)))):
        file.understood("a header, and no rows")
        return ()
    sample, rows = [cells for _, cells in first], chain(first, rows)
    header = ["", *header] if header and _has_row_numbers(file, header, sample) else header
    if header and file.options.paths.keys() - {"images"}:
        images = ((number, dict(zip(header, map(parsed, cells), strict=False))) for number, cells in rows)
        return read_records(file, images, JsonForm())

    width = len(header) or max(2, *map(len, sample))
    by_column = islice(zip_longest([""] * width, *sample, fillvalue=""), width)
    columns = [Column(at, cell_at(header, at), list(cells[1:])) for at, cells in enumerate(by_column)]
    roles = named_roles(file, columns) if header else unnamed_roles(file, columns, sample, table.has_ids)
    labels_of, cells_hold = _label_reader(file, roles, sample, table.nested)
    if header:
        labels_of = _within_header(header, roles, sample, labels_of, table.splits_labels)
    file.has_ids = roles.id is not None
    file.understood("; ".join([kind, *_describe(columns, roles, cells_hold)]))
    if file.options.keeps_boxes and roles.may_miss_boxes(columns):
        file.summary.warnings.append(
            f"{file.path.name} may hold boxes. Name them with --box-columns, or say --boxes none."
        )
    records = _records(file, header, rows, roles, labels_of)
    must_name = roles.has_objects and not are_named(roles.labels[0].cells)
    return records if roles.most else in_words(file, records, must_name=must_name)


def _records(
    file: InputFile, header: list[str], rows: Iterable[Row], roles: Roles, labels_of: LabelsOf
) -> Iterator[Record]:
    order, box, size = roles.boxes
    form, ids = BoxForm(order), [own.at for own in roles.ids]
    shape_of: Any = itemgetter(*box) if box else lambda _: ()
    is_plain = not (roles.has_objects or roles.traits) and len(box) in (0, 4)
    padding = [""] * max([0, *ids, *box, *size, *roles.traits.values()])
    for count, (file.number, cells) in enumerate(rows, 1):
        labels, cells = labels_of(cells), cells + padding
        image = joined_id(cells[at] for at in ids) if ids[1:] else text_of(cells[ids[0]] if ids else count)
        sides = (cells[size[0]], cells[size[1]]) if size else NO_SIZE
        if roles.presence and flags.says_no(*roles.presence, cells):
            file.summary.count("negative labels, skipped")
            yield file.number, image, [], None
        elif roles.score and not is_confident(file, cell_at(cells, roles.score.at)):
            yield file.number, image, [], None
        elif is_plain:
            yield file.number, image, labels, (form, shape_of(cells), sides) if box else None
        else:
            shape = (parsed if len(box) == 1 else list)(shape_of(cells)) or None
            traits = {trait: parsed(cells[at]) for trait, at in roles.traits.items() if cells[at] != ""}
            if (is_gemini := box and cell_at(header, box[0]) == "box_2d") or isinstance(shape, dict):
                shape = {"box_2d" if is_gemini else "box": shape}
            try:
                sides = sides if size else size_in(dict(zip(header, cells, strict=False)))
                yield from records_of(file, image, things_in(objects_in(labels), shape, traits), sides, form)
            except UnclearLabel as error:
                name = roles.labels[0].name
                raise BadValue(error.advised(quoted(name)) if name else f"{error}. Add a header") from error


def _label_reader(file: InputFile, roles: Roles, rows: Rows, nested: bool) -> tuple[LabelsOf, str]:
    """Return what gives a row's labels, and what it takes the cells to hold."""
    positions, last = [own.at for own in roles.labels], roles.labels[-1]
    if roles.most:
        return flags.one_hot_reader(roles.labels, roles.most), "yes or no for each column's label"
    if roles.has_objects:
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


def _describe(columns: list[Column], roles: Roles, cells_hold: str) -> Iterator[str]:
    yield f"ids in {roles.id}" if roles.id else "each row is an image"
    every = f"every {'other ' * bool(roles.id)}column" * (roles.open_ended and not roles.labels[0].name)
    yield f"labels in {every or names.listed(roles.labels)}, {cells_hold}"
    box, size = ([columns[at] for at in positions] * bool(roles.boxes.box) for positions in roles.boxes[1:])
    presence = [roles.presence[0]] if roles.presence and roles.presence[1] else []
    scores = [roles.score] if roles.score else []
    presence = [own for own in presence if own not in scores]
    used = {
        *roles.ids,
        *presence,
        *scores,
        *roles.labels,
        *box,
        *size,
        *(columns[at] for at in roles.traits.values()),
    }
    parts = {"boxes in": box, "image sizes in": size, "presence in": presence, "scores in": scores}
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

    def checked(cells: list[Any]) -> Any:
        # Past a gap, a cell is likelier a note in the margin than one label more.
        if len(cells) > width and (not runs_on or (not usual and any(map(is_blank, cells[width - 1 :])))):
            raise BadValue(
                f"has {len(cells)} cells under a header of {width}. Put quotes round a cell that holds the "
                "separator, or name every column"
            )
        return labels_of(cells)

    return checked
