"""The user's files of labels to drop and to merge."""

import csv
import re
from collections.abc import Iterator
from os import PathLike

from reverie_graph.labels import normalise
from reverie_graph.readers.files import NOT_UNICODE, InputFile, input_file, is_text
from reverie_graph.readers.options import ReadOptions

_ARROW = re.compile(r"=>|->|→")
_OLD_THEN_NEW = re.compile(r"(from|old|synonym|alias),(to|new|label|canonical)")


def read_labels_to_drop(path: str | PathLike[str], encoding: str | None = None) -> list[str]:
    """Read one label a line."""
    lines = (line for _, line in _lines(input_file(path, ReadOptions(encoding=encoding))))
    # A spreadsheet puts quotes round a label that holds a comma.
    return [line[1:-1].replace('""', '"') if re.fullmatch(r'".*[,;"].*"', line) else line for line in lines]


def read_labels_to_merge(path: str | PathLike[str], encoding: str | None = None) -> dict[str, str]:
    """Read lines of `kept, synonym, …` or `synonym, … => kept`, and return each synonym's label."""
    file = input_file(path, ReadOptions(encoding=encoding))
    merges: dict[str, str] = {}
    kept_last = False
    for number, line in _lines(file):
        try:
            sides = [_cells(side) for side in _ARROW.split(line)]
        except csv.Error as error:
            raise file.error(f"{error}.", number) from error
        labels = [label for side in sides for label in side]
        if not merges and _OLD_THEN_NEW.fullmatch(",".join(labels)):
            kept_last = True
            continue
        if len(labels) < 2 or len(sides) > 2 or (len(sides) == 2 and len(sides[1]) != 1):
            raise file.error("needs the label to keep, then its synonyms, parted by tabs or commas.", number)
        kept = labels.pop(-1 if kept_last or len(sides) == 2 else 0)
        for synonym in labels:
            if merges.setdefault(synonym, kept) != kept:
                raise file.error(
                    f"{synonym!r} is merged into both {merges[synonym]!r} and {kept!r}. "
                    "The label to keep comes first on its line.",
                    number,
                )
    return merges


def _lines(file: InputFile) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(file.lines(), 1):
        if not is_text(line):
            raise file.error(NOT_UNICODE, number)
        if line.strip(" \t\n,;") and not line.startswith("# "):
            yield number, line.strip()


def _cells(text: str) -> list[str]:
    delimiter = next((mark for mark in "\t;" if mark in text), ",")
    cells = next(csv.reader([text.strip()], delimiter=delimiter, skipinitialspace=True), [])
    return [label for label in map(normalise, cells) if label]
