"""The rows of a typed table that are images, without what people and tools put among and below them."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, dropwhile

from reverie_graph.readers import names
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.tables import Row, Table, is_blank
from reverie_graph.readers.tables.header import SEARCHED_ROWS, delimiter_of, first_filled, is_comment
from reverie_graph.readers.values import UNCALCULATED

_RULE = re.compile(r"\s*:?[-=]{3,}[-=:+ ]*")
_TOTAL = re.compile(r"\s*((grand |sub)?totals?( \w+)?|sum|count|all):?\s*", re.IGNORECASE)
_PROSE = re.compile(r"\s*[^\W\d]+(:\s*$|:\s|\s+[^\W\d]+(\s|:|$))")


def in_columns(file: InputFile, table: Table) -> Table:
    """Part the rows of a CSV file that a spreadsheet opened as one column, and saved like that."""
    if table.nested or any(len(cells) > 1 for _, cells in table.sample):
        return table
    for _, (line,) in table.sample[:SEARCHED_ROWS]:
        if delimiter := delimiter_of(line, file.options):
            return Table.of(_parted(file, table, delimiter), splits_labels=delimiter == ",")
        if names.is_label_name(line):  # it heads a column of lists
            break
    return table


def _parted(file: InputFile, table: Table, delimiter: str) -> Iterator[Row]:
    for number, cells in chain(table.sample, table.rest):
        try:
            (parts,) = csv.reader(cells, delimiter=delimiter, skipinitialspace=True)
        except (csv.Error, ValueError) as error:
            raise file.error("is not one line of CSV in one cell, as the rows above are.", number) from error
        yield number, parts


def body_rows(file: InputFile, table: Table, start: int, header: list[str]) -> Iterator[Row]:
    """Return the rows from `start` on, without comments, rules, repeated headers, and closing notes."""
    if table.nested:
        return chain(table.sample[start:], table.rest)
    rows = _without_asides(file, chain(table.sample[start:], table.rest), header or [""])
    firsts = (first_filled(cells) for _, cells in reversed(table.sample[start:]))
    ids = list(dropwhile(lambda first: _is_prose(first) or _TOTAL.fullmatch(first), firsts))
    has_plain_ids = bool(ids) and all(names.looks_like_id(own) and not _is_prose(own) for own in ids)
    may_close = has_plain_ids or (header and names.is_id_name(header[0]))
    return _without_closing(file, rows, notes_stand_out=has_plain_ids) if may_close else rows


def _without_asides(file: InputFile, rows: Iterator[Row], header: list[str]) -> Iterator[Row]:
    last, keys = header[-1].lower(), list(map(names.key, header))
    for number, cells in rows:
        end = cells[-1].strip().lower()  # a glance at the last cell spares most rows the full test
        may_repeat = end == last or "---" in end or "===" in end
        if (may_repeat and _is_header_or_rule(cells, keys)) or (cells[0][:1] in "#`" and is_comment(cells)):
            file.summary.count("comments and repeated headers, skipped")
        else:
            yield number, cells


def _without_closing(file: InputFile, rows: Iterator[Row], notes_stand_out: bool) -> Iterator[Row]:
    """Leave out the totals that end a table, and prose that ends it after an empty row."""
    held, following = list[Row](), 0  # `following` is the next row's number, unless there is a gap
    for number, cells in rows:
        first = cells[0] or first_filled(cells)
        apart, following = notes_stand_out and (held or number != following), number + 1
        is_closing = (apart and _is_prose(first)) or (_TOTAL.fullmatch(first) and _are_sums(cells, first))
        if is_closing and len(held) < SEARCHED_ROWS:
            held.append((number, cells))
            continue
        if held:  # images follow, so the rows held back were images too
            yield from held
            held, notes_stand_out = [], False
        yield number, cells
    for number, cells in held:
        shown = ", ".join(cell for cell in cells if not is_blank(cell))[:60]
        file.summary.warnings.append(
            f"{file.path.name}, {file.unit} {number}: {shown!r} was skipped as a note or total."
        )


def _is_header_or_rule(cells: list[str], keys: list[str]) -> bool:
    return list(map(names.key, cells)) == keys or all(is_blank(own) or _RULE.fullmatch(own) for own in cells)


def _is_prose(cell: str) -> bool:
    return bool(_PROSE.match(cell)) and not names.is_picture_name(cell)


def _are_sums(cells: list[str], title: str) -> bool:
    return all(own in (title, UNCALCULATED) or is_blank(own) or own.lstrip()[0].isdigit() for own in cells)
