"""Lists of class names, which say what a corpus's class numbers or machine ids stand for."""

import csv
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reverie_graph.errors import CorpusError
from reverie_graph.readers import names as column_names
from reverie_graph.readers.files import InputFile, input_file, json_stream
from reverie_graph.readers.values import BadValue

is_machine_id = re.compile(r"/[mg]/\w+").fullmatch

SURE_NAME = "classes|(class|label)[-_ ]?(desc|name|list|map|dict|ind)|categories|dataset_meta|id2label"

_FILE_NAME = re.compile(
    rf".*({SURE_NAME}).*\.(csv|tsv|txt|json)|.*\.(names|labels|pbtxt|ya?ml)"
    r"|(labels|names)\.txt|(labels|names|objects|notes|meta)\.json"
)
_LIST_KEYS = ("names", "classes", "class_names", "categories", "labels", "id2label", "label_map", "tags")
_KEY = re.compile(r"\d+|/[mg]/\w+|n\d{8}")
_PBTXT_FIELD = re.compile(r"""\b(\w++) ?: ?("[^"\n]*+"|'[^'\n]*+'|\d++)""")
_LARGEST = 16 * 2**20


@dataclass(frozen=True)
class ClassList:
    names: dict[str, str]  # by number or id. A plain list counts from 0.
    source: str = ""
    has_keypoints: bool = False  # YOLO's data.yaml says that a box is followed by points

    def names_of(self, labels: Sequence[str]) -> list[str]:
        """Return the names for class numbers or machine ids. Words stay as they are."""
        for key in map(str.strip, labels):
            if key not in self.names and (key.isdecimal() or is_machine_id(key)):
                raise BadValue(
                    f"{key[:40]!r} is not in the list of {len(self.names):,} classes{self.source and ' in '}"
                    f"{self.source}. Name the list that goes with this file with --class-names"
                )
        return [self.names.get(label.strip(), label) for label in labels]


def is_named_like_one(path: Path) -> bool:
    return bool(_FILE_NAME.fullmatch(path.name.lower().removesuffix(".gz")))


def find(file: InputFile, levels: int = 0) -> ClassList | None:
    """Return the list that the user named, or else the nearest in the file's folder or so many levels up."""
    if given := file.options.class_names:
        return file.remembered(("class list", str(given)), lambda: _given(file, Path(given)))
    return file.remembered(("class list", file.path.parent, levels), lambda: _nearest(file, levels))


def parse(file: InputFile) -> ClassList | None:
    """Read a list of distinct names, with or without their numbers. Return None for any other file."""
    if file.size > _LARGEST or "\0" in (text := file.whole_text().strip()):
        return None
    if file.suffix in (".yaml", ".yml"):
        import yaml

        with suppress(yaml.YAMLError, RecursionError):
            # This loader makes only text, so that a class called "no" or "1.10" stays as it is written.
            if isinstance(content := yaml.load(text, yaml.BaseLoader), dict):
                found = in_json(content.get("names"))
                return found and ClassList(found.names, file.path.name, "kpt_shape" in content)
        return None
    if file.suffix == ".pbtxt":  # TensorFlow's label map
        items = [dict(_PBTXT_FIELD.findall(item)) for item in text.split("}")]
        pairs = [(own["id"], own.get("display_name") or own.get("name", "")) for own in items if "id" in own]
        return _distinct([(key, name.strip("\"'")) for key, name in pairs], file.path.name)
    if text.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return in_json(json.loads(text), file.path.name)
        return None
    with suppress(csv.Error):
        return _distinct(_in_lines(text, is_table=file.suffix in (".csv", ".tsv")), file.path.name)
    return None


def in_json(content: Any, source: str = "") -> ClassList | None:
    """Read `["cat", …]`, `{"0": "cat"}`, `{"cat": 0}` or `[{"id": 0, "name": "cat"}]`, bare or in a key."""
    if isinstance(content, dict) and not any(map(column_names.is_id_name, content)):
        content = next(
            (content[key] for key in _LIST_KEYS if isinstance(content.get(key), list | dict)), content
        )
    pairs: list[tuple[Any, Any]] = []
    if isinstance(content, dict):
        pairs = [(value, key) if isinstance(value, int) else (key, value) for key, value in content.items()]
    elif isinstance(content, list):
        for at, item in enumerate(content):
            is_named = isinstance(item, dict) and not any(column_names.may_name_labels(key) for key in item)
            pairs.append(
                (item.get("id", at), item.get("name", item.get("title"))) if is_named else (at, item)
            )
    if not all(_KEY.fullmatch(str(key)) and isinstance(name, str) for key, name in pairs):
        return None
    return _distinct([(str(key), name) for key, name in pairs], source)


def _in_lines(text: str, is_table: bool) -> list[tuple[str, str]]:
    lines = [line.strip() for line in text.splitlines() if not line.startswith("# ")]
    filled = [line for line in lines if line.strip(",;")]
    for delimiter in "\t,;: ":
        if delimiter in ": ":
            rows = [line.split(delimiter, 1) for line in filled]
        else:
            rows = list(csv.reader(filled, delimiter=delimiter, skipinitialspace=True))
        for key_at in (0, 1):
            keyed = [row for row in rows if len(row) > 1 and _KEY.fullmatch(row[key_at].strip())]
            # All but a header and a title must fit, and only Open Images' lists have further columns.
            if (
                keyed
                and rows[-len(keyed) :] == keyed
                and len(rows) - len(keyed) <= min(2, len(keyed) - 1) + is_table
            ):
                is_pairs = all(not any(row[2:]) or is_machine_id(row[0]) for row in keyed)
                if is_pairs and not (delimiter in ": " and key_at):
                    return [(row[key_at].strip(), row[1 - key_at].strip()) for row in keyed]
    if is_table:
        rows = list(csv.reader(filled))
        if any(len(row) != 1 or re.search("[\t;|]", row[0]) for row in rows):
            return []
        lines = [name for (name,) in rows]
        lines = lines[bool(lines) and bool(column_names.is_name_of_names(lines[0])) :]
    return [] if any("\t" in line for line in lines) else [(str(at), line) for at, line in enumerate(lines)]


def _distinct(pairs: list[tuple[str, str]], source: str) -> ClassList | None:
    names = dict(pairs)
    # Real lists repeat a name now and then, as ImageNet's does "crane". A table of images repeats many.
    is_list = len(names) == len(pairs) > 0 and len(set(names.values()) | {""}) >= 0.85 * len(names)
    return ClassList(names, source) if is_list else None


def _given(file: InputFile, path: Path) -> ClassList:
    listing = input_file(path, file.options)
    is_coco = listing.size > _LARGEST and listing.suffix == ".json"  # its results are named by its categories
    found = (
        in_json(next(json_stream.items(listing, "categories"), None), path.name)
        if is_coco
        else parse(listing)
    )
    if found is None:
        raise listing.error(
            "is not a list of class names: one a line, a table of ids and names, JSON or YAML."
        )
    return found


def _nearest(file: InputFile, levels: int) -> ClassList | None:
    folder, lists = file.path.absolute().parent, []
    for near in (folder, folder.parent / "metadata", *folder.parents[:levels]):
        for path in sorted(filter(is_named_like_one, near.glob("*"))):
            with suppress(CorpusError):  # nobody asked for this file, so what is wrong with it is no matter
                if path != file.path.absolute() and (found := parse(input_file(path, file.options))):
                    lists.append(found)
        if lists:
            names = {key: name for own in lists for key, name in own.names.items()}
            source = ", ".join(own.source for own in lists)
            if any(names[key] != name for own in lists for key, name in own.names.items() if key.isdecimal()):
                raise CorpusError(
                    f"{near}: {source} name the classes differently. Choose one with --class-names."
                )
            return ClassList(names, source, any(own.has_keypoints for own in lists))
    return None
