"""Open Images' machine ids, such as /m/01yrx, and the class descriptions that name them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from reverie_graph.readers.files import InputFile, input_file
from reverie_graph.readers.findings import (
    Finding,
    Record,
    Understood,
    Warned,
)

_CLASS_LIST = re.compile(r"class[-_ ]?descriptions.*\.csv", re.IGNORECASE)

is_machine_id = re.compile(r"/[mg]/\w+").fullmatch


def is_class_list(path: Path) -> bool:
    return bool(_CLASS_LIST.search(path.name))


def with_names(file: InputFile, records: Iterable[Record]) -> Iterator[Finding]:
    """Put names in place of machine ids, from the list that was given or else from those beside the file."""
    given = file.options.class_names
    lists = [Path(given)] if given else sorted(filter(is_class_list, file.path.parent.iterdir()))
    if not lists:
        yield Warned(
            f"The labels of {file.path.name} are machine ids. For words, name Open Images' class "
            "descriptions with --class-names, or put them in the same folder."
        )
        yield from records
        return
    yield Understood(f"labels named by {', '.join(path.name for path in lists)}")
    yield from _renamed(file, records, dict(_names(file, lists)))


def _names(file: InputFile, lists: Sequence[Path]) -> Iterator[tuple[str, str]]:
    for path in lists:
        class_list = input_file(path, file.options)
        for number, line in enumerate(class_list.lines(), 1):
            # A spreadsheet may have saved the list again with another separator.
            if entry := re.match(r'\s*"?(/[mg]/\w+)"?([,;\t])', line):
                try:
                    yield entry[1], next(csv.reader([line], delimiter=entry[2], skipinitialspace=True))[1]
                except csv.Error as error:
                    raise class_list.error(f"{error}.", number) from error


def _renamed(file: InputFile, records: Iterable[Record], names: dict[str, str]) -> Iterator[Record]:
    for number, image, labels, box in records:
        try:
            yield number, image, [names[label.strip()] for label in labels if label], box
        except KeyError as error:
            raise file.error(
                f"{error.args[0][:40]!r} is not in the class descriptions. Name the list that goes with this "
                "file with --class-names.",
                number,
            ) from None
