"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

import openpyxl

from reverie_graph.readers import names
from reverie_graph.readers.files import InputFile, pieces
from reverie_graph.readers.tables import Row, Table
from reverie_graph.readers.tables.header import SEARCHED_ROWS, header_position, kinds_named
from reverie_graph.readers.tables.records import read_table
from reverie_graph.readers.values import UNCALCULATED, Record, text_of

_WORKBOOK = ".xlsx workbook", Exception  # openpyxl has no one type for a bad file
_EXCEL_ROWS = 1_048_576
_NO_RESULT = re.compile(rb'<c (?![^<>]*t="str")[^<>]*+><f[^<>]*+>[^<]*+</f>(?:<v ?/>|<v></v>)?</c>')


def read(file: InputFile) -> Iterator[Record]:
    file.unit = "row"
    with file.seekable() as stream:
        with file.expecting(*_WORKBOOK), zipfile.ZipFile(stream) as archive:
            if not any(name.startswith("xl/") for name in archive.namelist()):
                raise file.error("is a zip archive, not a workbook. Unpack it, and load what it holds.")
            file.check_unpacked(sum(part.file_size for part in archive.infolist()))
            calculated = not _has_uncalculated_formula(archive)
            with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
                book = openpyxl.load_workbook(stream, read_only=True, data_only=calculated, keep_links=False)
        tables = {sheet.title: Table.of(_rows(file, sheet)) for sheet in book.worksheets}
        title = _choose_sheet(file, tables)
        kind = f"sheet {title!r}" + f" of {len(tables)}" * (len(tables) > 1)
        yield from read_table(file, tables[title], kind)


def _has_uncalculated_formula(archive: zipfile.ZipFile) -> bool:
    """Scripts write formulae without their results, and such a cell would pass for an empty one."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            with archive.open(name) as part:
                if any(b"</f>" in piece and _NO_RESULT.search(piece) for piece in pieces(part)):
                    return True
    return False


def _rows(file: InputFile, sheet: Any) -> Iterator[Row]:
    cells_read = 0
    with file.expecting(*_WORKBOOK):
        sheet.reset_dimensions()  # some writers state them wrongly, and rows would be lost
        for number, cells in enumerate(sheet.iter_rows(), 1):
            cells_read += len(cells)  # a lone cell far to the right brings thousands of empty ones
            file.check_unpacked(cells_read * 8)
            if number > _EXCEL_ROWS:
                raise ValueError("it has more rows than Excel allows")
            yield number, [UNCALCULATED if cell.data_type == "f" else text_of(cell.value) for cell in cells]


def _choose_sheet(file: InputFile, tables: dict[str, Table]) -> str:
    def has_full_header(table: Table) -> bool:
        return any(kinds_named(cells, file.options) == 2 for _, cells in table.sample[:SEARCHED_ROWS])

    def may_be_data(table: Table) -> bool:
        wide = any(len(cells) > 1 for _, cells in table.sample)
        return wide or header_position(table.sample, file.options) is not None

    if wanted := file.options.sheet:
        found = [title for title in tables if title == wanted]
        found = found or [title for title in tables if names.key(title) == names.key(wanted)]
        problem = f"has no sheet {wanted!r}"
    else:
        found = [title for title, table in tables.items() if has_full_header(table)]
        found = found or [title for title, table in tables.items() if may_be_data(table)] or list(tables)[:1]
        problem = "more than one sheet may hold the images"
    if len(found) != 1:
        raise file.error(f"{problem}. Choose with --sheet: {', '.join(map(repr, found or tables))}.")
    return found[0]
