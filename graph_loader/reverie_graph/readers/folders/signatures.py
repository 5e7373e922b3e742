"""The format of one file, from its content."""

import re

from reverie_graph.readers import CHOICES, FORMATS, Format, names
from reverie_graph.readers.files import EXPORTED_EDGES, InputFile

IMAGE_NAMES = "image_names"
UNPACK = "Unpack it, and load what it holds."

_SIGNATURES = {b"PK\x03\x04": "xlsx", b"PAR1": "parquet", b"MATLAB ": "ade20k"}
_PICKLE = re.compile(rb"\x80[\x02-\x05]|\(dp\d+\r?\n|\(d[SV]|\}q[\x00\x01]|c(copy_reg|collections)\r?\n")
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_ARCHIVES = {
    "zip": rb"PK\x05\x06",
    "tar": rb"(?s).{257}ustar(\0|  \0)",
    "7z": rb"7z\xbc\xaf",
    "rar": rb"Rar!\x1a",
}
_XML_ROOTS = {"annotation": "voc", "annotations": "cvat", "xmpmeta": "xmp"}
_COCO_KEYS = {"images", "annotations", "categories", "info", "licenses"}


def recognise(file: InputFile) -> Format:
    if (kind := format_of(file)) is None:
        if b"<graphml" in file.head():
            raise file.error(EXPORTED_EDGES)
        raise file.error(f"the format is not recognised. {CHOICES}.")
    return kind


def format_of(file: InputFile) -> Format | None:
    name = "pkb" if file.suffix == ".pkb" else _by_content(file)
    return FORMATS[name] if name else None


def _by_content(file: InputFile) -> str | None:
    head = file.head()
    for signature, name in _SIGNATURES.items():
        if head.startswith(signature) and (b"\0" in head or file.suffix in FORMATS[name].suffixes):
            return name
    if head.startswith(_OLD_EXCEL):
        raise file.error("is an old .xls or a password-protected workbook. Save it as plain .xlsx or CSV.")
    if archive := next((kind for kind, start in _ARCHIVES.items() if re.match(start, head)), None):
        raise file.error(f"is a {archive} archive. {UNPACK}")
    if _PICKLE.match(head) or file.suffix in (".pkl", ".pickle"):
        return "pickle"

    text = file.start()
    if "\0" in text[:1000] and not text[:20].replace("\t", "").partition("\n")[0].isprintable():
        return None
    if file.suffix == ".xmp":
        return "xmp"
    if text.startswith("<") or file.suffix == ".xml":
        root = re.search(r"<(?:\w+:)?(\w+)", re.sub(r"<!--.*?(-->|$)", "", text, flags=re.DOTALL))
        return _XML_ROOTS.get(root[1].lower()) if root else "voc"
    if re.match(r'\{\s*"|\[\s*["{[]|\[[-\d,. ]+\]\s*\n', text) or file.suffix in FORMATS["jsonl"].suffixes:
        return _json_format(file, text)
    return _text_format(file, text)


def _text_format(file: InputFile, text: str) -> str:
    from reverie_graph.readers.formats.text_lines import are_ids_then_lists, format_of_lines

    lines = [
        line.strip() for line in text.splitlines()[:200] if line.strip() and not line.startswith("#")
    ] or [""]
    if text.startswith("(n)(("):
        return "pkb"
    if re.match(r"(?:%.*+\s*+)*+@relation\s", text, re.IGNORECASE):
        return "arff"
    if re.search(
        r"\bImageID\b.*\b(LabelName|EstimatedYesNo)\b", lines[0][:500].replace("ImageId", "ImageID")
    ):
        return "open-images"
    if re.match(r"[0-9a-f]{32}:", text) or (
        file.name.startswith(IMAGE_NAMES) and re.match(r"[^\s,;:]+:", text)
    ):
        return "image-names"
    # Whole numbers alone may be an id and its labels, and a table's options mean that the file is a table.
    is_table = file.options.delimiter or file.suffix in (".csv", ".tsv")
    if "." in "".join(lines) and not is_table and (name := format_of_lines(lines)):
        return name
    has_columns = file.options.delimiter or file.options.id_column
    return "lists" if not has_columns and are_ids_then_lists(lines) else "csv"


def _json_format(file: InputFile, text: str) -> str:
    from reverie_graph.readers.files import json_stream
    from reverie_graph.readers.nested.paths import format_fitting
    from reverie_graph.readers.nested.records import first_images

    first = json_stream.first_records(text)
    keys = set(first[0]) if first and isinstance(first[0], dict) else set()
    if not keys and file.suffix == ".json" and not re.match(r"\[|\{\s*\}", text):
        raise file.error("is empty, or does not start as JSON does.")
    if {"reverie", "id"} <= keys or (
        {"id", "labels"} <= keys
        and re.search(r'"labels"\s*:\s*\[\s*["\]]', text)
        and file.contains(r'"(boxes|synonyms)"\s*:\s*\{')
    ):
        return "reverie"
    if {"project", "config", "attribute", "file"} <= keys:
        return "via3"
    known = first_images(file) if file.options.images_path else first
    if not file.options.label_columns and (name := format_fitting(known)):
        return name
    if paths := file.options.paths:
        return "json" if paths.keys() - {"images"} else "jsonl"
    if text.startswith("{") and keys & _COCO_KEYS and not json_stream.is_one_value_a_line(file):
        is_one_image = any(names.is_label_name(key) or names.is_id_name(key) for key in keys - _COCO_KEYS)
        if not is_one_image or {"images", "annotations"} <= keys:
            return "coco"
    return "jsonl"
