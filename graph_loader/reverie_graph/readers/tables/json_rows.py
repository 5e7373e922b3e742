"""JSON Lines, or one JSON array, of objects or of lists; or one object from image ids to labels."""

import shlex
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from reverie_graph.readers import names
from reverie_graph.readers.files import ONE_IMAGE_A_FILE, InputFile, json_stream
from reverie_graph.readers.nested.records import Records, images_at
from reverie_graph.readers.nested.things import path_of_images
from reverie_graph.readers.tables import Row, Table
from reverie_graph.readers.tables.records import read_table
from reverie_graph.readers.values import Record, as_cell

_SAMPLE_RECORDS = 1000
_MAX_KEYS = 20_000


def read(file: InputFile) -> Iterable[Record]:
    path = file.options.images_path or "*" * _is_map_of_images(file)
    records = _keyed(images_at(file, path)) if path.endswith("*") else images_at(file, path)
    sample = list(islice(records, _SAMPLE_RECORDS))
    if len(sample) == 1 and not path and (within := path_of_images(sample[0][1])) is not None:
        raise file.error(
            f"holds its images within an object. Say --images-path {shlex.quote(within)} if they are there."
            if within
            else "holds whole columns. Say where its records are with --images-path, or save a record an "
            'image, as pandas\' orient="records" does.'
        )
    are_lists = bool(sample) and isinstance(sample[0][1], list)
    rows = _lists(file, chain(sample, records)) if are_lists else _objects(file, sample, records)
    return read_table(file, Table.of(rows, has_header=not are_lists, has_ids=False, nested=True), "JSON")


def _is_map_of_images(file: InputFile) -> bool:
    is_object = (start := file.start()).startswith("{") and not json_stream.is_one_value_a_line(file)
    keys = next(iter(json_stream.first_records(start)), ()) if is_object else ()
    return bool(keys) and all(names.looks_like_id(key) and not names.is_label_name(key) for key in keys)


def _keyed(records: Records) -> Records:
    """Turn the keys of an object of images into a column of ids."""
    are_scores = None  # whether each image is just labels and their scores, as the first with any keys shows
    for number, record in records:
        is_object = isinstance(value := record["_value"], dict)
        if are_scores is None and is_object and value:
            are_scores = all(isinstance(own, float) and 0 <= own <= 1 for own in value.values())
        yield (
            number,
            (value if is_object and not are_scores else {"labels": value}) | {"image_id": record["_key"]},
        )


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
