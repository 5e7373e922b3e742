"""A table's cells that hold objects or boxes: as they are in JSON and Parquet, or as text in CSV."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from reverie_graph.readers import names
from reverie_graph.readers.boxes.box_names import BoxNames
from reverie_graph.readers.boxes.shapes import size_in
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.findings import Finding, Terms
from reverie_graph.readers.nested.paths import quoted
from reverie_graph.readers.nested.things import Image, UnclearLabel, things_in, with_boxes
from reverie_graph.readers.values import amount

LabelsOf = Callable[[list[Any]], list[str]]  # from a row's cells

_OBJECTS = re.compile(
    r"""\s*(\[\s*)?\{\s*u?(["']).*?\2\s*:|\s*\[\s*[\[(]\s*["'][^"']*["'],\s*[\d.]+\s*[\])]"""
)
_NUMPY_VALUE = re.compile(r"""np\.(?:\w++\(('[^']*+'|"[^"]*+"|[^()]++)\)|(True|False)_)""")
_LONGEST_PYTHON = 100_000  # characters: Python's own parser is not made for more


def hold_objects(cells: list[Any]) -> bool:
    """Whether a column's cells are objects, lists of them, or lists of labels with their scores."""
    return any(
        isinstance(value := parsed(cell), dict)
        or (isinstance(value, list) and any(_is_object(item) for item in value))
        for cell in cells
        if not isinstance(cell, str) or _OBJECTS.match(cell)
    )


def are_named(cells: list[Any]) -> bool:
    """Whether the objects have names, which are their labels even if they are numbers."""
    return bool(re.search(r"""["']name["']: ?["']""", str(cells[:20])))


def with_answers(
    header: list[str], rows: list[list[Any]], labels_of: LabelsOf
) -> tuple[LabelsOf, int | None]:
    """Where a list of answers or scores stands beside the list of labels, blank the labels that it denies.

    Return what then gives a row's labels, and the position of that list.
    """
    is_named = (names.is_presence_name, names.is_answer_name)
    positions = [
        at for at, name in enumerate(header) if any(test(name.removesuffix("s")) for test in is_named)
    ]
    listed = (at for at in positions for cells in rows[:20] if at < len(cells) and _answers(cells[at]))
    if (at := next(listed, None)) is None:
        return labels_of, None

    def present(cells: list[Any]) -> list[str]:
        labels, answers = labels_of(cells), _answers(cells[at]) if at < len(cells) else []
        if not isinstance(labels, list) or len(labels) != len(answers):
            return labels
        return [label if answer > 0 else "" for label, answer in zip(labels, answers, strict=True)]

    return present, at


def _answers(cell: Any) -> list[Any]:
    items = parsed(cell)
    amounts = [amount(str(item)) for item in items] if isinstance(items, list) else []
    return [] if None in amounts else amounts


def parsed(cell: Any) -> Any:
    """Return the lists and objects that a cell spells in JSON or in Python, or else the cell."""
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if len(cell) < _LONGEST_PYTHON:
                with warnings.catch_warnings(action="ignore"):  # about unknown escapes
                    value = ast.literal_eval(without_numpy(cell.strip()))
                    return json.loads(json.dumps(value))  # tuples become lists
    return cell


def without_numpy(text: str) -> str:
    """Return Python's text with plain values instead of those such as np.float32(0.9) and np.True_."""
    return _NUMPY_VALUE.sub(lambda found: found[1] or found[2], text)


def by_paths(file: InputFile, header: list[str], rows: Iterable[tuple[int, list[Any]]]) -> Iterator[Finding]:
    """Read each row as an object, by the user's paths."""
    from reverie_graph.readers.nested.forms import JsonForm
    from reverie_graph.readers.nested.images import read_records

    records = ((number, dict(zip(header, map(parsed, cells), strict=False))) for number, cells in rows)
    return read_records(file, records, JsonForm())


def unpacked(
    file: InputFile,
    terms: Terms,
    header: list[str],
    label: int,
    boxes: BoxNames,
    traits: dict[str, int],
    records: Iterable[Any],
) -> Iterator[Finding]:
    """Turn records that hold a cell of objects, and their row instead of a box, into a record an object."""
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
                shape = shapes[0] if len(shapes) == 1 else shapes or None
                said = {trait: parsed(row.get(at)) for trait, at in traits.items()}
                things = list(things_in(value, {"box": shape} if isinstance(shape, dict) else shape, said))
            except UnclearLabel as error:
                advice = error.advised(quoted(header[label])) if header else f"{error}. Add a header."
                raise file.error(advice, number) from error
            except (TypeError, RecursionError) as error:
                raise file.error(f"{error}.", number) from error
            yield number, image, things, size

    yield from with_boxes(terms, images())
    yield from notes


def _is_object(item: Any) -> bool:
    return isinstance(item, dict) or (
        isinstance(item, list) and list(map(type, item)) in ([str, float], [str, int])
    )
