"""Several labels in one cell."""

import csv
import re
from collections.abc import Callable
from typing import Any

from reverie_graph.readers import names
from reverie_graph.readers.tables import Column
from reverie_graph.readers.tables.cells import parsed, without_numpy
from reverie_graph.readers.values import BadValue, text_of

Splitter = Callable[[Any], list[str]]

_SEPARATORS = "\n\t|;,"  # the less likely inside a label, the earlier
_QUOTED = r"""u?'(?:[^'\\]|\\.)*+'|u?"(?:[^"\\]|\\.)*+\""""
_QUOTED_LIST = re.compile(rf"[\[({{]\s*+(?:(?:{_QUOTED})\s*+,?\s*+)*+[\])}}]")
_EMPTY_LIST = ("set()", "character(0)")


def labels_in(cell: Any) -> list[str]:
    """Return the labels of a cell that is one label, or a true list."""
    return [text_of(item) for item in (cell if isinstance(cell, list) else [cell])]


def split_by(separator: str) -> Splitter:
    def split(cell: Any) -> list[str]:
        if not isinstance(cell, str):
            return labels_in(cell)
        if separator == "," and re.search(r'(^|,)\s*"[^"]*,[^"]*"', cell):
            try:
                return next(csv.reader([cell.replace("\n", " ")], skipinitialspace=True))
            except csv.Error as error:
                raise BadValue(str(error)) from error
        return cell.split(separator)

    return split


def _split_bracketed(cell: Any) -> list[str]:
    """Read a list as JSON, Python, numpy, R or PostgreSQL writes it."""
    if not isinstance(cell, str) or not _is_bracketed(cell := cell.strip()):
        return labels_in(cell)
    cell = without_numpy("[]" if cell in _EMPTY_LIST else cell.removeprefix("c"))
    if _QUOTED_LIST.fullmatch(cell):
        cell = f"[{','.join(re.findall(_QUOTED, cell))}]"  # numpy leaves out the commas
    if isinstance(labels := parsed(cell), list) and not cell.startswith("{"):
        return labels_in(labels)
    if "..." in cell or re.search(r"[\[{]|^\s*'", inner := cell[1:-1]):
        raise BadValue(f"the list {cell[:60]!r} cannot be read")
    return split_by(" " if re.fullmatch(r"[\d\s.]*", inner) else ",")(inner)


def _is_bracketed(cell: str) -> bool:
    is_tuple = cell.startswith(("(", "c(")) and bool(_QUOTED_LIST.fullmatch(cell.removeprefix("c")))
    return is_tuple or cell[:1] + cell[-1:] in ("[]", "{}") or cell in _EMPTY_LIST


def choose_splitter(column: Column, ids_repeat: bool) -> tuple[Splitter | None, str]:
    """Decide whether the one column of labels holds lists. Return how to split a cell, and that in words."""
    cells, plural = column.cells, names.is_plural(column.name)
    texts = [cell.strip() for cell in cells if isinstance(cell, str) and cell.strip()]
    divided = [text for text in texts if any(mark in text for mark in _SEPARATORS)]
    # R and Label Studio write a lone label bare, so few cells may be lists.
    only_lists_divided = divided and all(_is_bracketed(text) and '"' in text for text in divided)
    if only_lists_divided or sum(map(_is_bracketed, texts)) > len(texts) / 2:
        return _split_bracketed, "a bracketed list in each cell"
    if any(isinstance(cell, list) for cell in cells) and not texts:
        return _unsplit if plural and not ids_repeat else None, "a list in each cell"

    barred = [text for text in divided if "|" in text or ";" in text]
    often_barred = len(barred) > len(texts) / 10
    # In a table of pairs, "boat, fishing" is one label. The order of its rows may hide their repeated ids.
    if ids_repeat and (often_barred or (plural and _are_comma_lists(divided, texts))):
        raise _unclear((barred or divided)[0])
    are_few = len(divided) < len(texts) / 2 and not often_barred
    if ids_repeat or (not plural and (are_few or not divided)):
        return None, "one label a cell"
    if not divided:
        spaced = [text for text in texts if " " in text or "/" in text.lstrip("/")[2:]]
        if len(spaced) > len(texts) / 2:
            raise _unclear(spaced[0])
        return _unsplit, "one label a cell"
    if are_few and not _are_comma_lists(divided, texts):
        raise _unclear(divided[0])

    # The first mark that more than a stray cell holds must be in most of them.
    holding = {mark: [text for text in divided if mark in text] for mark in _SEPARATORS}
    mark = next(mark for mark in _SEPARATORS if len(holding[mark]) > 0.02 * len(divided))
    if len(holding[mark]) < 0.75 * len(divided):
        raise _unclear(holding[mark][0])
    for other in _SEPARATORS.partition(mark)[2]:
        if len(holding[other]) > len(divided) / 2 and _parts_too(other, mark, holding[other]):
            raise BadValue(f"its cells hold both {mark!r} and {other!r}. {_unclear(texts[0])}")
    return split_by(mark), f"several labels a cell, split at {mark!r}"


def _parts_too(other: str, mark: str, texts: list[str]) -> bool:
    """Whether a second mark parts cells too, as in "home|sofa, home|lamp", or is within labels."""
    parts = [part for text in texts for part in text.split(other)]
    firsts = {text.partition(mark)[0].strip() for text in texts}
    starts = [part.partition(mark)[0].strip() in firsts for text in texts for part in text.split(other)[1:]]
    are_paths = mark == "|" and all(0 < part.count(mark) < 3 for part in parts) and len(texts) > 2
    # A path's first steps recur, and end no cell. The labels of a list may stand anywhere in it.
    steps = [step.strip() for part in parts for step in part.split(mark)[:-1]]
    ends = {text.replace(mark, other).rpartition(other)[2].strip() for text in texts}
    are_paths |= mark == "|" and len(steps) > 3 * len(set(steps)) and ends.isdisjoint(steps)
    return other != "," or are_paths or sum(starts) > len(starts) / 2


def check_not_lists(cells: list[Any]) -> None:
    """Refuse lists in a column whose rows run on past it: one of the two separators is inside a label."""
    barred = [cell for cell in cells if isinstance(cell, str) and re.search(r"[,;|\n]|^\s*\[", cell)]
    if len(barred) > len(cells) / 2:
        raise BadValue(
            f"has lists such as {barred[0][:60]!r}, and also rows longer than its header. Put quotes round "
            "each list, name every column, or say --label-separator none if every cell is one label"
        )


def _are_comma_lists(divided: list[str], texts: list[str]) -> bool:
    """Whether most cells have commas, or what the commas part is also found alone."""
    alone = set(texts)
    of_known = sum(all(part.strip() in alone for part in text.split(",")) for text in divided)
    return len(divided) > len(texts) / 2 or of_known > len(divided) / 2


def _unsplit(cell: Any) -> list[str]:
    """Keep a cell whole, unless it turns out to be the kind of list that the first rows never showed."""
    if isinstance(cell, str) and any(mark in cell.strip() for mark in _SEPARATORS):
        raise _unclear(cell)
    return labels_in(cell)


def _unclear(cell: str) -> BadValue:
    return BadValue(
        f"{cell[:60]!r} may be one label or several. Say what stands between labels with --label-separator "
        "(such as , or ; or space), or --label-separator none to keep cells whole"
    )
