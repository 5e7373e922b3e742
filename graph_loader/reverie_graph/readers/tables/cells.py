"""A table's cells that hold objects or boxes: as they are in JSON and Parquet, or as text in CSV."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from reverie_graph.readers.nested.things import is_scored
from reverie_graph.readers.values import BadValue, amount

_OBJECTS = re.compile(
    r"""\s*(\[\s*)?\{\s*u?(["']).*?\2\s*:|\s*\[\s*[\[(]\s*["'][^"']*["'],\s*[\d.]+\s*[\])]"""
)
_NUMPY_VALUE = re.compile(r"""np\.(?:\w++\(('[^']*+'|"[^"]*+"|[^()]++)\)|(True|False)_)""")
_LONGEST_PYTHON = 100_000  # characters: Python's own parser is not made for more


def hold_objects(cells: list[Any]) -> bool:
    """Whether a column's cells are objects, lists of them, or lists of labels with their scores."""
    return any(
        isinstance(value := parsed(cell), dict)
        or (isinstance(value, list) and any(isinstance(item, dict) or is_scored(item) for item in value))
        for cell in cells
        if not isinstance(cell, str) or _OBJECTS.match(cell)
    )


def are_named(cells: list[Any]) -> bool:
    """Whether the objects have names, which are their labels even if they are numbers."""
    return bool(re.search(r"""["']name["']: ?["']""", str(cells[:20])))


def hold_answers(cells: list[Any]) -> bool:
    """Whether a column's cells are lists of yes and no, or of scores."""
    lists = (value for value in map(parsed, cells[:20]) if value and isinstance(value, list))
    return any(all(amount(str(item)) is not None for item in value) for value in lists)


def objects_in(cell: Any) -> Any:
    if isinstance(value := parsed(cell), str) and _OBJECTS.match(value):
        raise BadValue(f"{value[:60]!r} is neither JSON nor Python, as the cells above are")
    return value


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
