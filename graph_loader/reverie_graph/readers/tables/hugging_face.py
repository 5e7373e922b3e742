"""What Hugging Face's `datasets` adds to a Parquet file: the names of classes, and the pictures."""

import io
import json
import re
from contextlib import suppress
from typing import Any

import pyarrow as pa

from reverie_graph.readers.boxes.box_names import find_box
from reverie_graph.readers.boxes.image_sizes import measure

Names = list[str] | dict[str, "Names"]  # a ClassLabel's names, or the keys under which there are some


def class_labels(metadata: dict[bytes, bytes] | None) -> dict[str, Names]:
    """Return the names for each column that holds class numbers, at any depth."""
    with suppress(KeyError, TypeError, ValueError, RecursionError):
        found = _names_in(json.loads((metadata or {})[b"huggingface"])["info"]["features"])
        return found if isinstance(found, dict) else {}
    return {}


def _with_names(value: Any, names: Names | None) -> Any:
    if isinstance(value, list) and names:
        return [_with_names(item, names) for item in value]
    if isinstance(value, dict) and isinstance(names, dict):
        return {key: _with_names(item, names.get(key)) for key, item in value.items()}
    if isinstance(value, int) and isinstance(names, list):
        if value >= len(names):
            raise ValueError(f"class {value} is not among its {len(names)} names")
        return names[value] if value >= 0 else ""  # -1 is what a test split has for no label
    return value


def is_picture(field: Any) -> bool:
    return bool(pa.types.is_struct(field.type) and field.type.get_field_index("bytes") >= 0)


def pictures_to_measure(schema: Any, columns: list[str]) -> list[str]:
    """Return the column of pictures, if there are boxes and nothing else gives the sizes of their images."""
    has_boxes = re.search(
        "box|xmin", " ".join(f"{name} {schema.field(name).type}" for name in columns).lower()
    )
    return (
        [field.name for field in schema if is_picture(field)][:1]
        if has_boxes and not find_box(tuple(columns)).size
        else []
    )


def plain(column: Any, names: Names | None, are_pictures: bool) -> list[Any]:
    """Return a column with names instead of class numbers, or with its pictures' sizes instead of them."""
    values = column.to_pylist()
    if not are_pictures:
        return list(_with_names(values, names))
    sizes = (measure(io.BytesIO((picture or {}).get("bytes") or b"")) for picture in values)
    return [{"width": width, "height": height} for width, height in sizes]


def _names_in(feature: Any) -> Names | None:
    if isinstance(feature, list):  # one way to write a list of something
        return _names_in(feature[0]) if feature else None
    if not isinstance(feature, dict):
        return None
    if feature.get("_type") == "ClassLabel":
        return [str(name) for name in feature["names"]]
    if "_type" in feature:
        return _names_in(feature.get("feature"))
    return {key: names for key, inner in feature.items() if (names := _names_in(inner))}
