"""Which files the paths stand for, and the format of each."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from reverie_graph.errors import CorpusError
from reverie_graph.readers import CHOICES, FORMATS, Format, format_named
from reverie_graph.readers.files import EXPORTED_EDGES, InputFile, input_file
from reverie_graph.readers.findings import (
    Counted,
    Note,
    Understood,
    Warned,
)
from reverie_graph.readers.open_images import is_class_list
from reverie_graph.readers.options import ReadOptions

DEMO = Path(__file__).parents[1] / "demo.tsv"

_SOILIE_NAMES = ("image_names", "pkb_by_lbl", "pkb_matrix")
_SUFFIXES = {suffix for kind in FORMATS.values() for suffix in kind.suffixes} - {"", ".p", ".txt"}

_SIGNATURES = {b"PK\x03\x04": "xlsx", b"PAR1": "parquet", b"MATLAB ": "ade20k"}
_PICKLE = re.compile(rb"\x80[\x02-\x05]|\(dp\d+\r?\n|\(d[SV]|\}q[\x00\x01]|c(copy_reg|collections)\r?\n")
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


Entry = tuple[InputFile, Format]


def find_files(
    paths: Sequence[str | os.PathLike[str]], options: ReadOptions
) -> tuple[list[Entry], list[Note]]:
    """Return each file once, with its format, and notes on what was skipped."""
    chosen = format_named(options.format) if options.format else None
    found: dict[tuple[str, ...], Entry] = {}
    notes: list[Note] = []
    for given in paths:
        path = DEMO if given == "demo" else Path(given)
        entries = _from_folder(path, chosen, options) if path.is_dir() else [_named(path, chosen, options)]
        real = path.resolve().parts  # once, rather than for each file of a large folder
        for entry in entries:
            if not isinstance(entry, tuple):
                notes.append(entry)
            elif found.setdefault(real + entry[0].path.parts[len(path.parts) :], entry) is not entry:
                notes.append(Counted("files named twice, and read once"))
    return _without_class_lists(list(found.values())), notes


def _named(path: Path, chosen: Format | None, options: ReadOptions) -> Entry:
    file = input_file(path, options)
    return file, chosen or recognise(file)


def _without_class_lists(entries: list[Entry]) -> list[Entry]:
    """Open Images' class descriptions hold no images: they name the other files' labels."""
    lists = [file.path for file, _ in entries if is_class_list(file.path)]

    def told(file: InputFile) -> InputFile:
        if not lists or file.options.class_names or file.path.parent in {path.parent for path in lists}:
            return file
        return replace(file, options=replace(file.options, class_names=str(lists[0])))

    return [(told(file), kind) for file, kind in entries if file.path not in lists]


def _from_folder(folder: Path, chosen: Format | None, options: ReadOptions) -> Iterator[Entry | Note]:
    files = []
    for path, size in _walk(folder):
        if size is None:
            yield Warned(f"{path} was skipped: it is not a file, or links to a folder.")
        else:
            files.append(InputFile(path, size, options))
    if chosen:
        entries = [(file, chosen) for file in files if file.suffix in chosen.suffixes]
    else:
        likely = [file for file in files if file.suffix in _SUFFIXES or file.name.startswith(_SOILIE_NAMES)]
        likely = likely or [file for file in files if file.suffix == ".txt"]
        entries = [(file, kind) for file in likely if (kind := _format_of(file))]
        entries = _without_stray_tables(folder, entries)
    if not entries:
        raise CorpusError(f"{folder}: holds no file of {'that' if chosen else 'a known'} format. {CHOICES}.")
    yield from entries
    taken = {id(file) for file, _ in entries}
    if skipped := [file for file in files if id(file) not in taken and not is_class_list(file.path)]:
        yield Counted("other files in folders, skipped", len(skipped))
        skipped.sort(key=lambda file: file.suffix not in _SUFFIXES)
        names = ", ".join(file.path.name for file in skipped[:5])
        yield Understood(f"{folder}: skipped {names}{', …' * (len(skipped) > 5)}")


def _without_stray_tables(folder: Path, entries: list[Entry]) -> list[Entry]:
    """Small tables beside a data set's own files are its lists, splits and notes."""
    tables = [file for file, kind in entries if kind.is_table]
    others = [(file, kind) for file, kind in entries if not kind.is_table and not is_class_list(file.path)]
    if others and sum(file.size for file in tables) > sum(file.size for file, _ in others):
        raise CorpusError(
            f"{folder}: holds both {others[0][1].title} and tables, such as {tables[0].path.name}. "
            "Name the files to read, or their --format."
        )
    return others or entries


def _walk(folder: Path) -> Iterator[tuple[Path, int | None]]:
    """Yield each path with its size, or with None if it is not a file."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            if entry.name.startswith((".", "~$", "__MACOSX")):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _walk(folder / entry.name)
            else:
                yield folder / entry.name, entry.stat().st_size if entry.is_file() else None
    except OSError as error:
        raise CorpusError(f"{error.filename}: cannot be read: {error.strerror}.") from error


def recognise(file: InputFile) -> Format:
    if (kind := _format_of(file)) is None:
        if b"<graphml" in file.head():
            raise file.error(EXPORTED_EDGES)
        raise file.error(f"the format is not recognised. {CHOICES}.")
    return kind


def _format_of(file: InputFile) -> Format | None:
    name = "pkb" if file.suffix == ".pkb" else _name_by_content(file)
    return FORMATS[name] if name else None


def _name_by_content(file: InputFile) -> str | None:
    head = file.head()
    for signature, name in _SIGNATURES.items():
        if head.startswith(signature) and (b"\0" in head or file.suffix in FORMATS[name].suffixes):
            return name
    if head.startswith(_OLD_EXCEL):
        raise file.error("is an old .xls or a password-protected workbook. Save it as plain .xlsx or CSV.")
    if _PICKLE.match(head) or file.suffix in (".pkl", ".pickle"):
        return "pickle"
    if is_class_list(file.path):
        return "open-images"

    text = file.decode(head, errors="replace").lstrip()
    if "\0" in text[:1000] and not text[:20].replace("\t", "").partition("\n")[0].isprintable():
        return None
    if text.startswith("<") or file.suffix == ".xml":
        root = re.search(r"<(\w+)", re.sub(r"<!--.*?(-->|$)", "", text, flags=re.DOTALL))
        return "voc" if root is None or root[1].lower() == "annotation" else None
    if re.match(r'\{\s*"|\[\s*["{[]', text) or file.suffix in FORMATS["jsonl"].suffixes:
        return _json_format(file, text)
    if text.startswith("(n)(("):
        return "pkb"
    if re.match(r"ImageID,.*\bLabelName\b", text):
        return "open-images"
    if re.match(r"[0-9a-f]{32}:", text) or (
        file.name.startswith(_SOILIE_NAMES[0]) and re.match(r"[^\s,;:]+:", text)
    ):
        return "image-names"
    return "csv"


def _json_format(file: InputFile, text: str) -> str:
    from reverie_graph.readers.json_stream import first_keys
    from reverie_graph.readers.tables.names import is_label_name

    keys = first_keys(text)
    if not keys and file.suffix == ".json" and not re.match(r"\[|\{\s*\}", text):
        raise file.error("is empty, or does not start as JSON does.")
    if {"reverie", "id"} <= keys or (
        {"id", "labels"} <= keys
        and re.search(r'"labels"\s*:\s*\[\s*["\]]', text)
        and file.contains(r'"(boxes|synonyms)"\s*:\s*\{')
    ):
        return "reverie"
    if "acno" in keys:
        return "tate"
    if text.startswith("{") and keys & {"images", "annotations", "categories", "info", "licenses"}:
        return "jsonl" if any(map(is_label_name, keys)) or text.count("\n{") else "coco"
    if "objects" in keys and re.search(r'"(names|object_id|synsets)"\s*:', text):
        return "visual-genome"
    return "jsonl"
