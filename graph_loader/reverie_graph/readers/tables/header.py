"""Which row names the columns, if any does, and where the data starts."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from reverie_graph.readers import names
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.options import ReadOptions
from reverie_graph.readers.tables import Row, Table, is_blank

SEARCHED_ROWS = 30

_MADE_UP_NAME = re.compile(r"Unnamed: \d+|\.\.\.\d+")  # by pandas and R, for a column that had none
_COMMENT = re.compile(r"# (?!\d+\s*$)|```")


def find_header(file: InputFile, table: Table) -> tuple[list[str], int]:
    """Return the columns' names, if any, and the position in the sample of the first row of data."""
    rows, options = table.sample, file.options
    if table.nested:
        return (rows[0][1], 1) if table.has_header else ([], 0)
    start = next((at for at, (_, cells) in enumerate(rows) if not _is_title(cells)), 0)
    at = None if options.header is False else header_position(rows, options)
    if (at := start if at is None and options.header else at) is not None:
        header = [cell.strip() if isinstance(cell, str) else "" for cell in rows[at][1]]
        while len(header) > 1 and _MADE_UP_NAME.fullmatch(header[-1]):
            header.pop()
        return header, at + 1
    start *= options.id_column != "none"  # without ids, a row of one cell is an image, not a title
    if options.header is None and len(rows) > start + 1:
        _check_not_a_header(file, rows[start:])
    return [], start


def header_position(rows: list[Row], options: ReadOptions) -> int | None:
    """Return the position of a row that is certainly a header."""
    top = [cells for _, cells in rows[:SEARCHED_ROWS]]
    named = [at for at, cells in enumerate(top) if kinds_named(cells, options) == 2]
    # A title may use a header's words, as "Photos, summer" does, so the surest candidate comes first.
    candidates = [at for at in named if at + 1 not in named]
    over_ids = [at for at, cells in enumerate(top) if _heads_ids(cells, top[at + 1 :])]
    for at in candidates + sorted(over_ids, key=lambda at: -len(top[at])):
        if _are_titles(top[:at], top[at:]):
            return at
    if named:
        return None
    # With only one kind of column named, nothing but plain titles may stand above.
    titles = list(takewhile(_is_title, top))
    if len(titles) < len(top) and kinds_named(top[len(titles)], options):
        return len(titles)
    # A lone "Labels" heads a column, unless it is the title of rows that start with ids.
    if sum(len(cells) > 1 and names.looks_like_id(first_filled(cells)) for cells in top) >= len(top) / 2:
        return None
    for at, (name, *rest) in enumerate(titles):
        if not rest and (names.is_label_name(name) or _is_chosen(name, options.label_columns)):
            return at
    return None


def kinds_named(cells: list[Any], options: ReadOptions) -> int:
    """Return how many of the two kinds of column, ids and labels, the row names."""
    texts = [cell for cell in cells if isinstance(cell, str) and cell.strip() and len(cell) < 200]
    if not texts:
        return 0
    chosen_id = [name for name in options.id_columns if not name.isdigit()]
    has_id = any(_is_chosen(text, chosen_id) if chosen_id else names.is_id_name(text) for text in texts)
    are_labels = [names.may_name_labels(text) or _is_chosen(text, options.label_columns) for text in texts]
    first_is_name = names.is_detail_name(texts[0]) or are_labels[0] or _is_chosen(texts[0], chosen_id)
    # "image", "id", "label" and "tag" are also labels, but an image's row starts with its id.
    if names.looks_like_id(texts[0]) and not first_is_name:
        return 0
    if has_id and any(are_labels):
        return 2
    return int(first_is_name or any(map(names.is_label_name, texts)))


def delimiter_of(line: str, options: ReadOptions) -> str | None:
    """Return what parts the names in a line, if it is certainly a header."""
    marks = options.delimiter or ("\t" if "\t" in line else ",;|")
    return next((mark for mark in marks if kinds_named(line[:10_000].split(mark), options) == 2), None)


def is_comment(cells: list[Any]) -> bool:
    return isinstance(cells[0], str) and bool(_COMMENT.match(cells[0]))


def first_filled(cells: list[Any]) -> Any:
    return next(cell for cell in cells if not is_blank(cell))


def _heads_ids(cells: list[Any], below: list[list[Any]]) -> bool:
    """Whether a name for ids stands over ids, as in a one-hot table, whose other names are labels."""
    if names.looks_like_id(first_filled(cells)) or _is_title(cells):
        return False
    positions = (at for at, cell in enumerate(cells) if isinstance(cell, str) and names.is_id_name(cell))
    columns = ([row[at] for row in below if at < len(row)] for at in positions)
    return any(sum(map(names.looks_like_id, column)) > len(below) / 2 for column in columns)


def _is_chosen(text: str, chosen: Sequence[str]) -> bool:
    return any(names.key(text) == names.key(name) != "" for name in chosen if not name.isdigit())


def _is_title(cells: list[Any]) -> bool:
    """Whether the row is one cell of words. A lone id is an image without labels."""
    only = cells[-1]
    is_alone = isinstance(only, str) and all(map(is_blank, cells[:-1]))
    return is_comment(cells) or (is_alone and (" " in only.strip() or not names.looks_like_id(only)))


def _are_titles(above: list[list[Any]], table: list[list[Any]]) -> bool:
    """Whether rows above a header are unlike the data below it."""
    wordy = [first_filled(cells) for cells in above if not _is_title(cells) and len(cells) > 1]
    below = [first_filled(cells) for cells in table[1:]]
    has_ids = any(names.looks_like_id(cell) for cells in table[1:] for cell in cells)
    all_known = all(names.is_detail_name(name) or names.is_label_name(name) for name in table[0])
    are_unlike = set(map(_shape, wordy)).isdisjoint(map(_shape, below))
    return not wordy or ((has_ids or all_known) and (are_unlike or not any(map(names.looks_like_id, below))))


def _shape(cell: object) -> str:
    """Return "a_a_9" for ADE_train_0001."""
    return re.sub(r"[^\W_]+", lambda run: "a" if run[0].isalpha() else "9", str(cell).strip())


def _check_not_a_header(file: InputFile, rows: list[Row]) -> None:
    """Refuse to take as an image a row that may be a header with names that are not known."""
    (number, first), others = rows[0], [cells for _, cells in rows[1:]]
    for later, cells in rows[1:SEARCHED_ROWS]:
        if kinds_named(cells, file.options) == 2 and names.is_id_name(str(first_filled(cells))):
            doubt = "looks like a header, but the rows above look like images."
            raise file.error(f"{doubt} Remove them, or say --no-header.", later)
    ids_below = sum(names.looks_like_id(first_filled(cells)) for cells in others) >= 0.9 * len(others)
    no_id = not names.looks_like_id(first_filled(first)) or is_blank(first[0]) > is_blank(others[0][0])
    if (ids_below and no_id) or (_is_numbered(first) and not _is_numbered(others[0])):
        shown = ", ".join(str(cell)[:30] for cell in first[:8])
        advice = "Say --header and name its columns with --id-column and --label-column, or say --no-header."
        raise file.error(f"may be a header or an image: {shown}. {advice}", number)


def _is_numbered(cells: list[Any]) -> bool:
    """Whether these are a tool's default names: 0, 1, 2 or V1, V2, V3."""
    stem = re.sub(r"[01]$", "", str(cells[0]))
    counted = ([f"{stem}{start + at}" for at in range(len(cells))] for start in ((0, 1) if stem else (0,)))
    return len(cells) > 1 and cells in counted
