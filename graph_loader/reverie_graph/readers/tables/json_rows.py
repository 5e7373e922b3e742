"""JSON Lines, or one JSON array, of objects or of lists; or one object from image ids to labels."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from reverie_graph.readers import names
from reverie_graph.readers.files import ONE_IMAGE_A_FILE, InputFile
from reverie_graph.readers.findings import Finding
from reverie_graph.readers.nested.records import as_rows
from reverie_graph.readers.nested.things import holds_images
from reverie_graph.readers.tables import Row, Table
from reverie_graph.readers.tables.records import read_table
from reverie_graph.readers.values import as_cell

_SAMPLE_RECORDS = 1000
_MAX_KEYS = 20_000


def read(file: InputFile) -> Iterable[Finding]:
    file, records = as_rows(file)
    sample = list(islice(records, _SAMPLE_RECORDS))
    if len(sample) == 1 and not file.options.images_path and holds_images(sample[0][1]):
        raise file.error(
            "holds whole columns, or its images within an object. Say where they are with --images-path (a.b "
            'for a list, a.b.* for an object), or save a record an image, as pandas\' orient="records" does.'
        )
    are_lists = bool(sample) and isinstance(sample[0][1], list)
    rows = _lists(file, chain(sample, records)) if are_lists else _objects(file, sample, records)
    return read_table(file, Table.of(rows, has_header=not are_lists, has_ids=False, nested=True), "JSON")


def _lists(file: InputFile, records: Iterable[tuple[int, Any]]) -> Iterator[Row]:
    for number, record in records:
        if not isinstance(record, list):
            raise file.error("is not a list, as the records before it are.", number)
        yield number, [as_cell(value) for value in record]


def _objects(file: InputFile, sample: list[tuple[int, Any]], rest: Iterable[Any]) -> Iterator[Row]:
    # Records may spell one key in several ways.
    keys = (name for _, record in reversed(sample) if isinstance(record, dict) for name in record)
    spellings = {names.key(name) or name: name for name in keys}
    if len(spellings) > _MAX_KEYS:
        raise file.error(f"its records have more than {_MAX_KEYS:,} different keys.")
    order = sorted(spellings, key=lambda key: not names.is_id_name(key))
    positions = {key: at for at, key in enumerate(order)}
    yield 0, [spellings[key] for key in order]
    for number, record in chain(sample, rest):
        if not isinstance(record, dict):
            raise file.error(f'is not an object such as {{"labels": ["cat"]}}. {ONE_IMAGE_A_FILE}', number)
        cells: list[Any] = [""] * len(positions)
        for name, value in record.items():
            if (at := positions.get(names.key(name) or name)) is not None:
                cells[at] = as_cell(value)
            elif names.is_label_name(name) or value is True:
                raise file.error(f"has a key, {name[:40]!r}, that may hold labels, and is new.", number)
        yield number, cells
