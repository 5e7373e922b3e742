"""Parquet tables."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from reverie_graph.readers import names
from reverie_graph.readers.boxes.box_names import is_shape_name
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.tables import Row, Table, hugging_face
from reverie_graph.readers.tables.records import read_table
from reverie_graph.readers.values import Record, as_cell

_BATCH_BYTES = 2**29
_FAULTS = pa.ArrowException, OSError, ValueError, KeyError, OverflowError


def read(file: InputFile) -> Iterator[Record]:
    file.unit = "row"
    with file.seekable() as stream, file.expecting("Parquet file", *_FAULTS):
        rows = _rows(file, parquet.ParquetFile(stream))
        yield from read_table(file, Table.of(rows, has_header=True, nested=True), "Parquet")


def _rows(file: InputFile, stored: Any) -> Iterator[Row]:
    header = [field.name for field in stored.schema_arrow if _is_worth_reading(file, field)]
    classes = hugging_face.class_labels(stored.schema_arrow.metadata)
    pictures = hugging_face.pictures_to_measure(stored.schema_arrow, header) * file.options.keeps_boxes
    header += pictures
    # These are whole row groups' sizes, because pyarrow aborts the process when asked about a damaged column.
    sizes = [stored.metadata.row_group(at).total_byte_size for at in range(stored.num_row_groups)]
    # The stated sizes can hide billions of rows, as a run of equal values takes a few bytes.
    file.check_unpacked(max(sum(sizes), 8 * stored.metadata.num_rows * len(header)))
    # One huge value, stored once, may be unpacked for every row, so large groups are read in small batches.
    largest = max([0, *sizes])
    batch_rows = min(max(_BATCH_BYTES // (largest + 1), 8), 4096)

    yield 0, header
    number = unpacked = 0
    for batch in stored.iter_batches(batch_rows, columns=header):
        unpacked += batch.nbytes
        file.check_unpacked(unpacked)
        columns = (hugging_face.plain(batch[own], classes.get(own), own in pictures) for own in header)
        for values in zip(*columns, strict=True):
            number += 1
            yield number, [as_cell(value) for value in values]


def _is_worth_reading(file: InputFile, field: Any) -> bool:
    """Pictures and embeddings can be most of a file, and are never labels."""
    chosen = map(names.key, [*file.options.label_columns, *file.options.id_columns])
    if names.key(field.name) in chosen or names.may_name_labels(field.name) or is_shape_name(field.name):
        return True
    kind = getattr(field.type, "value_type", field.type)
    is_vector = pa.types.is_nested(field.type) and pa.types.is_floating(kind)
    is_bytes = kind in (pa.binary(), pa.large_binary()) and not names.key(field.name).endswith("id")
    return not (is_vector or is_bytes or hugging_face.is_picture(field))
