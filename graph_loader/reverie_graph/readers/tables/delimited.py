"""CSV, TSV and their kin."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from reverie_graph.readers import CHOICES, names
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.tables import Row, Table
from reverie_graph.readers.tables.header import SEARCHED_ROWS, delimiter_of, kinds_named
from reverie_graph.readers.tables.records import read_table
from reverie_graph.readers.values import Record

_IN_QUOTES = r'"(?:[^"]|"")*+"'
_FIRST_DELIMITER = re.compile(r'\s*?(?:"(?:[^"]|"")*+"|[^\t,;|]*+) *([\t,;|])')
_QUOTED_LIST = re.compile(rf"(?=.*[;|]){_IN_QUOTES}\s*")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_SOILIE_LINE = re.compile(r"[^\s,;:]+:(?![/\\])[^\t;|]*")
_reader = partial(csv.reader, skipinitialspace=True, strict=True)

# Quotes that only a CSV writer would have put into a tab-separated line.
_WRITERS_QUOTES = re.compile(r'^"|\t"[^"\t,;\n]*+(?:[,;\n]|"")|^\d+(?:\t"[^"\t]*+")++$')


def read(file: InputFile) -> Iterable[Record]:
    top = [line for line in islice(file.lines(), 200) if line.strip()]
    hint = _EXCEL_HINT.fullmatch(top[0]) if top else None
    if delimiter := file.options.delimiter:
        if len(delimiter) != 1 or delimiter in '"\r\n':
            raise file.error(f"--delimiter takes one character, or tab or space, not {delimiter!r}.")
    elif (file.options.format or "").lower() == "tsv":
        delimiter = "\t"
    else:
        delimiter = hint[1] if hint else _delimiter(file, top)

    rows: Iterable[Row] = enumerate((line.rstrip().split("\t") for line in file.lines()), 1)
    if delimiter != "\t" or _has_writers_quotes(file):
        rows = _parsed(file, delimiter, top)
    if hint:
        rows = (row for row in rows if not _EXCEL_HINT.fullmatch(delimiter.join(row[1])))
    # With tabs and no header it is Reverie's own form, whose ids may be any words.
    table = Table.of(rows, has_ids=delimiter == "\t" or None, splits_labels=delimiter in ", ")
    return read_table(file, table, "tab-separated" if delimiter == "\t" else f"separated by {delimiter!r}")


def _delimiter(file: InputFile, lines: list[str]) -> str:
    """Return what parts a header's names or else what follows the first cell of nearly every line."""
    for line in lines[:SEARCHED_ROWS]:
        if delimiter := delimiter_of(line, file.options):
            return delimiter

    lines = [line for line in lines if not line.startswith("#")] or lines
    if len(lines) > 1 and (header := re.fullmatch(r'\s*"?(\w+)"?([ :])\s*"?(\w+)"?\s*', lines[0])):
        parted = all(header[2] in re.split(r"[\t,;|]", line.strip())[0] for line in lines[1:])
        if parted and kinds_named([header[1], header[3]], file.options) == 2:  # else it is a title
            return header[2]
    if sum("\t" in line.strip() for line in lines) > len(lines) / 2:
        return "\t"
    if lines and all(_SOILIE_LINE.fullmatch(line) for line in lines) and file.options.format is None:
        raise file.error("may be id:label,label lines or a table. Say --format image-names or --format csv.")
    votes = Counter(found[1] for line in lines if (found := _FIRST_DELIMITER.match(line)))
    if not votes:
        if lines and not any(kinds_named([line], file.options) for line in lines[:SEARCHED_ROWS]):
            raise file.error(
                "has no header and no tab, comma, semicolon or bar between cells, so its format is not "
                f"certain. For a table, name its --delimiter (such as space); otherwise, {CHOICES}."
            )
        return ","
    if names.is_label_name(lines[0]) and any(map(_QUOTED_LIST.fullmatch, lines)):
        return ","  # one column of lists, with quotes round those that hold a comma
    delimiter, lines_for = votes.most_common(1)[0]
    if votes.total() - lines_for > max(1, votes.total() / 20):  # one title may differ
        raise file.error(f"its cells may be parted by {' or '.join(map(repr, votes))}. Name the --delimiter.")
    return delimiter


def _parses(line: str, delimiter: str) -> bool:
    with suppress(csv.Error):
        return bool(list(_reader([line.rstrip()], delimiter=delimiter)))
    return False


def _is_from_r(lines: list[str]) -> bool:
    """Whether every word is in quotes, so that a bare NA is R's empty cell and no label."""
    bare = (re.sub(rf"{_IN_QUOTES}|NA|TRUE|FALSE|\de[-+]", "", line) for line in lines)
    return any('"' in line for line in lines[1:]) and not any(re.search(r"[^\W\d]", rest) for rest in bare)


def _has_writers_quotes(file: InputFile) -> bool:
    """Whether quotes in a tab-separated file enclose cells, as a spreadsheet's do, or are part of labels."""
    if not file.contains('"'):
        return False
    if any('"' in line and _WRITERS_QUOTES.search(line) for line in file.lines()):
        with suppress(csv.Error):
            rows = csv.reader(file.lines(), delimiter="\t", strict=True)
            return not any("\t" in cell and "\n" in cell for cells in rows for cell in cells)
    return False


def _parsed(file: InputFile, delimiter: str, top: list[str]) -> Iterator[Row]:
    lines = (line.rstrip(" \n") + "\n" for line in file.lines())  # a space after the last quote is harmless
    heads = (at for at, line in enumerate(top[:SEARCHED_ROWS]) if delimiter_of(line, file.options))
    titles = top[: next(heads, 0)]
    if ill_quoted := {title for title in titles if not _parses(title, delimiter)}:
        lines = (line.replace('"', "") if line in ill_quoted else line for line in lines)
    if _is_from_r(top):
        missing = re.compile(r"({0})|(?<![^{1}])NA(?=[{1}\n])".format(_IN_QUOTES, re.escape(delimiter)))
        lines = (missing.sub(lambda na: na[1] or '""', line) if "NA" in line else line for line in lines)
    rows = _reader(lines, delimiter=delimiter)
    number = 1
    try:
        for cells in rows:
            yield number, cells
            number = rows.line_num + 1
    except csv.Error as error:
        raise file.error(f"a quote is not closed or doubled, or a cell too long ({error}).", number) from None
