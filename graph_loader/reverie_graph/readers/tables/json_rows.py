"""JSON Lines, or one JSON array, of objects or of lists; or one object from image ids to labels."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from reverie_graph.readers import json_stream, names
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.findings import Finding
from reverie_graph.readers.nested.things import holds_images
from reverie_graph.readers.tables import Row, Table
from reverie_graph.readers.tables.layout import read_table
from reverie_graph.readers.values import text_of

_SAMPLE_RECORDS = 1000
_MAX_KEYS = 20_000


def read(file: InputFile) -> Iterable[Finding]:
    file = json_stream.numbered(file)
    records = _by_image(file) if _is_map_of_images(file) else json_stream.records(file)
    sample = list(islice(records, _SAMPLE_RECORDS))
    if len(sample) == 1 and holds_images(sample[0][1]):
        raise file.error(
            "holds whole columns, or its images within an object. Say where they are with --images-path (a.b "
            'for a list, a.b.* for an object), or save a record an image, as pandas\' orient="records" does.'
        )
    are_lists = bool(sample) and isinstance(sample[0][1], list)
    rows = _lists(file, chain(sample, records)) if are_lists else _objects(file, sample, records)
    return read_table(file, Table.of(rows, has_header=not are_lists, has_ids=False, nested=True), "JSON")


def as_cell(value: object) -> Any:
    return value if isinstance(value, str | list | dict) else text_of(value)


def _is_map_of_images(file: InputFile) -> bool:
    is_object = file.unit != "line" and (start := file.start()).startswith("{")
    keys = next(iter(json_stream.first_records(start)), ()) if is_object else ()
    return bool(keys) and all(names.looks_like_id(key) and not names.is_label_name(key) for key in keys)


def _by_image(file: InputFile) -> Iterator[tuple[int, Any]]:
    for number, (image, value) in enumerate(json_stream.items(file, "", pairs=True), 1):
        yield number, (value if isinstance(value, dict) else {"labels": value}) | {"image_id": image}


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
    places = {key: at for at, key in enumerate(order)}
    yield 0, [spellings[key] for key in order]
    for number, record in chain(sample, rest):
        if not isinstance(record, dict):
            raise file.error('is not an object such as {"id": "a", "labels": ["cat", "sofa"]}.', number)
        cells: list[Any] = [""] * len(places)
        for name, value in record.items():
            if (at := places.get(names.key(name) or name)) is not None:
                cells[at] = as_cell(value)
            elif names.is_label_name(name) or value is True:
                raise file.error(f"has a key, {name[:40]!r}, that may hold labels, and is new.", number)
        yield number, cells
