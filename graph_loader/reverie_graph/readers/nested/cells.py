"""A table's cells that hold objects or boxes: as they are in JSON and Parquet, or as text in CSV."""

import ast
import json
import re
import shlex
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from reverie_graph.readers.box_names import BoxNames
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.findings import Finding, Terms
from reverie_graph.readers.nested.shapes import size_in
from reverie_graph.readers.nested.things import Image, UnclearLabel, things_in, with_boxes

_OBJECTS = re.compile(
    r"""\s*(\[\s*)?\{\s*u?(["']).*?\2\s*:|\s*\[\s*[\[(]\s*["'][^"']*["'],\s*[\d.]+\s*[\])]"""
)
_LONGEST_PYTHON = 100_000  # characters: Python's own parser is not made for more


def hold_objects(cells: list[Any]) -> bool:
    """Whether a column's cells are objects, lists of them, or lists of labels with their scores."""
    return any(
        isinstance(value := parsed(cell), dict)
        or (isinstance(value, list) and any(_is_object(item) for item in value))
        for cell in cells
        if not isinstance(cell, str) or _OBJECTS.match(cell)
    )


def parsed(cell: Any) -> Any:
    """Return the lists and objects that a cell spells in JSON or in Python, or else the cell."""
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if len(cell) < _LONGEST_PYTHON:
                with warnings.catch_warnings(action="ignore"):  # about unknown escapes
                    return json.loads(json.dumps(ast.literal_eval(cell.strip())))  # tuples become lists
    return cell


def by_paths(file: InputFile, header: list[str], rows: Iterable[tuple[int, list[Any]]]) -> Iterator[Finding]:
    """Read each row as an object, by the user's paths."""
    from reverie_graph.readers.nested.layouts import Layout
    from reverie_graph.readers.nested.reading import read_records

    records = ((number, dict(zip(header, map(parsed, cells), strict=False))) for number, cells in rows)
    return read_records(file, records, Layout())


def unpacked(
    file: InputFile, terms: Terms, header: list[str], label: int, boxes: BoxNames, records: Iterable[Any]
) -> Iterator[Finding]:
    """Turn records that hold a cell of objects, and their row in place of a box, into a record an object."""
    notes: list[Finding] = []

    def images() -> Iterator[Image]:
        for record in records:
            if not isinstance(record, tuple):
                notes.append(record)
                continue
            number, image, value, cells = record
            row = dict(enumerate(cells or ()))
            shapes = [parsed(row.get(at)) for at in boxes.box]
            size = [row.get(at) for at in boxes.size] or size_in(dict(zip(header, cells or (), strict=False)))
            try:
                if isinstance(value := parsed(value), str) and _OBJECTS.match(value):
                    raise TypeError(f"{value[:60]!r} is neither JSON nor Python, as the cells above are")
                things = list(things_in(value, shapes[0] if len(shapes) == 1 else shapes or None))
            except UnclearLabel as error:
                where = f"--objects-path {_path(header[label])} --label-path KEY" if header else "a header"
                raise file.error(f"{error}. Name it with {where}.", number) from error
            except (TypeError, RecursionError) as error:
                raise file.error(f"{error}.", number) from error
            yield number, image, things, size

    yield from with_boxes(terms, images())
    yield from notes


def _path(name: str) -> str:
    return name if name.isidentifier() else shlex.quote(json.dumps(name))


def _is_object(item: Any) -> bool:
    return isinstance(item, dict) or (
        isinstance(item, list) and list(map(type, item)) in ([str, float], [str, int])
    )
