"""SOILIE's two pickles: `{label: [image id, …]}`, and `{a: {b: P(b|a) or (count, P(b|a))}}`."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from reverie_graph.readers.files import InputFile, plain_pickle
from reverie_graph.readers.findings import Finding, Probabilities, Record, Understood
from reverie_graph.readers.values import text_of


def read(file: InputFile) -> Iterable[Finding]:
    content = plain_pickle.load(file)
    if isinstance(content, dict):
        rows = [row for row in content.values() if row]
        # A pickle stores a shared list once, so a small file could stand for billions of records.
        if len({id(row) for row in rows}) < len(rows):
            raise file.error("this pickle gives several labels the very same object.")
        if all(isinstance(row, list | set | frozenset | tuple) for row in content.values()):
            return chain([Understood("labels, each with its images")], _images(file, content))
        if all(isinstance(row, dict) for row in content.values()):
            return [Understood("a matrix of probabilities, with no images"), _probabilities(file, content)]
    raise file.error("is a pickle of neither {label: [image id, …]} nor {a: {b: probability}}.")


def _images(file: InputFile, by_label: dict[Any, Any]) -> Iterator[Record]:
    for label, images in by_label.items():
        labels = (_name(file, label),)
        for image in images:
            yield 0, _name(file, image), labels, None


def _probabilities(file: InputFile, matrix: dict[Any, Any]) -> Probabilities:
    rows = Probabilities()
    for a, targets in matrix.items():
        row = rows[_name(file, a)] = {}
        for b, entry in targets.items():
            if a == b:
                continue
            count, p = entry if isinstance(entry, tuple | list) and len(entry) == 2 else (None, entry)
            if not isinstance(p, int | float) or not 0 <= p <= 1:
                raise file.error(
                    f"P({_name(file, b)[:40]!r} given {_name(file, a)[:40]!r}) is not from 0 to 1."
                )
            if p:
                row[_name(file, b)] = (
                    (count if isinstance(count, int | float) and 0 < count < 2**31 else None),
                    p,
                )
    return rows


def _name(file: InputFile, value: object) -> str:
    try:
        return text_of(value)
    except TypeError as error:
        raise file.error(f"{error}.") from error
