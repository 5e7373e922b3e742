"""Files that come with a data set and hold no labelled images, however much they look like tables."""

import re
from collections import Counter
from contextlib import suppress

from reverie_graph.errors import CorpusError
from reverie_graph.readers import FORMATS, Format, names
from reverie_graph.readers.boxes.image_sizes import is_list_of_sizes
from reverie_graph.readers.files import HEAD_BYTES, InputFile, json_stream
from reverie_graph.readers.labels import class_names
from reverie_graph.readers.nested.things import path_of_images

_NAMES = re.compile(
    r"(submission|.*sample[-_ ]?(submission|solution)).*|(dataset_infos?|dataset_dict|state|key_id_map)\.json"
    r"|(readme(\.\w+)?|licen[cs]e)\.txt"
)
_LARGEST_UNNAMED_LIST = 2**20
# Open Images' lists of pictures, its relationships and its tree of classes.
_STARTS = re.compile(r'ImageID\b.*\b(OriginalURL|Rotation|LabelName1)\b|\{\s*"LabelName"[^{}]*"Subcategory"')


def is_side_file(file: InputFile, kind: Format) -> bool:
    if kind is FORMATS["coco"]:  # captions, or the images of a test set
        return not file.contains('"category_id"')
    if kind is FORMATS["arff"]:  # Mulan's data sets come whole, and again in two parts
        whole = file.path.with_name(re.sub(r"[-_](train|test)\d*(?=\.)", "", file.path.name))
        if whole != file.path and whole.is_file():
            return True
    if kind.ids == "file" or kind.module in ("formats.peekaboom", "nested.images"):
        return False
    if _NAMES.fullmatch(file.name) or _STARTS.match(file.start()):
        return True
    if (
        is_list_of_sizes(file.name)
        and "width" in file.start()
        and not re.search("label|tag|class", file.start()[:200], re.I)
    ):
        return True
    return class_names.is_named_like_one(file.path) and holds_class_list(file)


def is_class_list(file: InputFile) -> bool:
    """Whether a file that the user named is certainly a list of classes, by its name and by what it holds."""
    return bool(
        re.search(class_names.SURE_NAME, file.name) or file.suffix in (".yaml", ".yml", ".names")
    ) and holds_class_list(file)


def holds_no_images(file: InputFile) -> str | None:
    """Return what a table among others probably is, if it is not of labelled images."""
    if file.size < _LARGEST_UNNAMED_LIST and (holds_class_list(file) or _describes_classes(file)):
        return "a list of classes"
    if _describes_set(file):
        return "a description of the data set"
    # A template has made-up labels, the same for every image.
    rests = Counter(
        re.sub(r"^[^\t,;]*", "", line) for line in file.start().splitlines()[1:-1] if line.strip()
    )
    if file.suffix in FORMATS["csv"].suffixes and len(rests) == 1 and rests.total() >= 3:
        return (
            "a template, since its rows all have the same labels"
            if re.search(r".[\t,;|]", min(rests))
            else None
        )
    return None


def _describes_set(file: InputFile) -> bool:
    """Whether a file is one small JSON object that neither names an image nor holds several."""
    if file.suffix != ".json" or file.size >= HEAD_BYTES or not (start := file.start()).startswith("{"):
        return False
    first, *others = json_stream.first_records(start)
    has_pictures = any(map(names.is_picture_name, first.values())) or all(map(names.looks_like_id, first))
    has_id = any(names.is_id_name(key) and names.looks_like_id(str(own)) for key, own in first.items())
    is_labelled = has_id and any(map(names.may_name_labels, first))
    return not (others or has_pictures or is_labelled or path_of_images(first) is not None)


def _describes_classes(file: InputFile) -> bool:
    """Whether a text table is one row of names, or has a row of details for each label, and no ids."""
    rows = [re.split(r"[\t,;]", line) for line in file.start().splitlines() if line.strip()]
    if file.suffix not in FORMATS["csv"].suffixes or not rows or len(rows[0]) < 2:
        return False
    header, *rows = rows
    if not rows:
        return not any(map(names.looks_like_id, header))
    are_figures = all(names.is_number(cell) for row in rows for cell in row[1:])
    are_details = all(map(names.is_detail_name, header[1:])) and not names.is_plural(header[0])
    are_distinct = len({row[0] for row in rows}) == len(rows)
    is_by_label = names.may_name_labels(header[0]) and not any(map(names.is_id_name, header))
    return is_by_label and (are_figures or are_details) and are_distinct


def holds_class_list(file: InputFile) -> bool:
    """Whether the file is distinct names, either alone or under numbers that count up from 0 or 1."""
    with suppress(CorpusError):
        if found := class_names.parse(file):
            numbers = [key for key in found.names if key.isdecimal()]
            is_counted = not numbers or "0" in found.names or "1" in found.names or file.suffix == ".json"
            lists = sum(bool(re.search(r"[;|,]|\d\.\d|\.\w{3,4}$", name)) for name in found.names.values())
            return is_counted and len(found.names) > 1 and lists <= len(found.names) / 3
    return False
