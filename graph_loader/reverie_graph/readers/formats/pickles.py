"""SOILIE's two pickles: `{label: [image id, …]}`, and `{a: {b: P(b|a) or (count, P(b|a))}}`."""

from collections.abc import Iterator
from typing import Any

from reverie_graph.readers.files import InputFile, Probabilities, plain_pickle
from reverie_graph.readers.values import BadValue, Record, text_of


def read(file: InputFile) -> Iterator[Record]:
    content = plain_pickle.load(file)
    rows = list(content.values()) if isinstance(content, dict) else [None]
    # A pickle stores a shared list once, so a small file could stand for billions of records.
    if len({id(row) for row in rows if row}) < sum(map(bool, rows)):
        raise BadValue("this pickle gives several labels the very same object")
    if all(isinstance(row, list | set | frozenset | tuple) for row in rows):
        file.understood("labels, each with its images")
        for label, images in content.items():
            yield from ((0, text_of(image), [text_of(label)], None) for image in images)
    elif all(isinstance(row, dict) for row in rows):
        file.understood("a matrix of probabilities, with no images")
        file.matrix = _probabilities(content)
    else:
        raise BadValue("is a pickle of neither {label: [image id, …]} nor {a: {b: probability}}")


def _probabilities(matrix: dict[Any, Any]) -> Probabilities:
    rows: Probabilities = {}
    for a, targets in matrix.items():
        row = rows[text_of(a)] = {}
        for b, entry in targets.items():
            count, p = entry if isinstance(entry, tuple | list) and len(entry) == 2 else (None, entry)
            if a != b and not (isinstance(p, int | float) and 0 <= p <= 1):
                raise BadValue(f"P({text_of(b)[:40]!r} given {text_of(a)[:40]!r}) is not from 0 to 1")
            if a != b and p:
                row[text_of(b)] = count if isinstance(count, int | float) and 0 < count < 2**31 else None, p
    return rows
