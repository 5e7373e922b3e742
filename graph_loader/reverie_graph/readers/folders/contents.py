"""Which files the paths stand for, and which of a folder's files are its corpus."""

import os
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from reverie_graph.errors import CorpusError
from reverie_graph.readers import CHOICES, FORMATS, Format, format_named, names
from reverie_graph.readers.files import InputFile, input_file
from reverie_graph.readers.findings import Counted, Note, Understood, Warned
from reverie_graph.readers.folders import side_files
from reverie_graph.readers.folders.signatures import IMAGE_NAMES, UNPACK, format_of, recognise
from reverie_graph.readers.formats import text_lines
from reverie_graph.readers.labels.codes import scored
from reverie_graph.readers.options import ReadOptions
from reverie_graph.readers.tables import header

_DEMO = Format("formats.demo", "the demo", (), ids="global")

Entry = tuple[InputFile, Format]

_SOILIE_NAMES = (IMAGE_NAMES, "pkb_by_lbl", "pkb_matrix")
_SUFFIXES = {suffix for kind in FORMATS.values() for suffix in kind.suffixes} - {"", ".p", ".txt"}
_ARCHIVES = (".zip", ".tar", ".tgz", ".7z", ".rar")
_CELLS = re.compile(r"[\t,;|]")
_FEW = 3  # files: so many may be a folder's lists of classes, and so many show what its other files are


def find_files(
    paths: Sequence[str | os.PathLike[str]], options: ReadOptions
) -> tuple[list[Entry], list[Note]]:
    """Return each file once, with its format, and notes on what was skipped."""
    chosen = format_named(options.format) if options.format else None
    given = [Path(path) for path in paths if path != "demo"]
    memory: dict[Hashable, Any] = {}
    named = {path: replace(input_file(path, options), memory=memory) for path in given if not path.is_dir()}
    # A list of classes holds no images: it names the labels of the other files.
    if lists := [path for path, file in named.items() if side_files.is_class_list(file) and not chosen]:
        if len(lists) == len(set(given)):
            given += _label_folders(named[lists[0]])
        options = replace(options, class_names=options.class_names or str(lists[0]))

    found: dict[tuple[str, ...], Entry] = {}
    if "demo" in paths:
        found["demo",] = InputFile(Path("demo"), 0, options), _DEMO
    notes: list[Note] = []
    for path in (path for path in given if path not in lists):
        if path in named:
            file = replace(named[path], options=options)
            entries: Sequence[Entry | Note] = [(file, chosen or recognise(file))]
        else:
            entries = list(_from_folder(path, chosen, options, memory))
        real = path.resolve().parts  # once, rather than for each file of a large folder
        for entry in entries:
            if not isinstance(entry, tuple):
                notes.append(entry)
            elif found.setdefault(real + entry[0].path.parts[len(path.parts) :], entry) is not entry:
                notes.append(Counted("files named twice, and read once"))
    return list(found.values()), notes


def _label_folders(listing: InputFile) -> list[Path]:
    """Return the labels beside YOLO's data.yaml, which stands for its whole data set."""
    folders = (listing.path.parent / split / "labels" for split in ("", "train", "val", "valid", "test"))
    if listing.suffix in (".yaml", ".yml") and (found := list(filter(Path.is_dir, folders))):
        return found
    raise listing.error(
        "is a list of class names, with no images. Also name the file or folder that uses it."
    )


def _from_folder(
    folder: Path, chosen: Format | None, options: ReadOptions, memory: dict[Hashable, Any]
) -> Iterator[Entry | Note]:
    files = []
    for path, size in _walk(folder):
        if size is None:
            yield Warned(f"{path} was skipped: it is not a file, or links to a folder.")
        else:
            files.append(InputFile(path, size, options, memory=memory))
    if chosen:
        entries = [(file, chosen) for file in files if file.suffix in chosen.suffixes]
        entries = [entry for entry in entries if _belongs(*entry)] or entries
    else:
        entries = _recognised(folder, files)
        doubtful = _doubtful_tables(entries)
        for path, what in doubtful.items():
            yield Warned(f"{path} was skipped as {what}. If it holds images, name it beside its folder.")
        entries = [entry for entry in entries if entry[0].path not in doubtful] if doubtful else entries
    if not entries:
        if archive := next((file for file in files if file.suffix in _ARCHIVES), None):
            raise archive.error(f"is a {archive.suffix[1:]} archive. {UNPACK}")
        raise CorpusError(f"{folder}: holds no file of {'that' if chosen else 'a known'} format. {CHOICES}.")
    yield from entries
    taken = {id(file) for file, _ in entries}
    if skipped := [file for file in files if id(file) not in taken]:
        yield Counted("other files in folders, skipped", len(skipped))
        skipped.sort(key=lambda file: (file.suffix not in _SUFFIXES, file.suffix != ".txt"))
        shown = ", ".join(file.path.name for file in skipped[:5])
        yield Understood(f"{folder}: skipped {shown}{', …' * (len(skipped) > 5)}")


def _belongs(file: InputFile, kind: Format) -> bool:
    """Whether a file in a folder of this format is part of the corpus."""
    if kind.module != "formats.text_lines":
        return not side_files.is_side_file(file, kind)
    if side_files.is_side_file(file, FORMATS["csv"]):
        return False
    # A damaged file among the images' must be an error, so only lists of pictures and notes are left out.
    may_be_damaged = kind.variant == "yolo" and re.match(r"\d+\s+-?[\d.]", file.start())
    if kind.variant == "box-lines" and text_lines.are_box_lines(file):
        return True
    return (
        bool(kind.variant in ("tags", "lists") or not file.start() or may_be_damaged)
        or format_of(file) is kind
    )


def _recognised(folder: Path, files: list[InputFile]) -> list[Entry]:
    likely = [file for file in files if file.suffix in _SUFFIXES or file.name.startswith(_SOILIE_NAMES)]
    entries = [
        (file, kind)
        for file in likely
        if (kind := format_of(file)) and not side_files.is_side_file(file, kind)
    ]
    if any(not kind.is_table or _names_labels(file) for file, kind in entries):
        return _without_stray_tables(folder, entries)  # beside other data, .txt files are lists and notes
    by_folder: dict[Path, list[InputFile]] = {}
    for file in files:
        if file.suffix == ".txt" and not file.name.startswith(_SOILIE_NAMES):
            by_folder.setdefault(file.path.parent, []).append(file)
    texts = [entry for own in by_folder.values() for entry in _text_files(own, only_formats=bool(entries))]
    # Beside a tool's own text files, the others are lists of pictures, notes, and KITTI's calibrations.
    texts = [entry for entry in texts if entry[1].variant in (*text_lines.LINES, "box-lines")] or texts
    texts = [(file, kind) for file, kind in texts if not kind.is_table] or texts
    return _without_stray_tables(folder, entries + texts)


def _names_labels(table: InputFile) -> bool:
    """Whether a table may be of labels, unlike the scores of a training run, say."""
    start = table.start()
    return "\0" in start or any(map(names.may_name_labels, re.findall(r"\w+", start[:2000])))


def _text_files(files: list[InputFile], only_formats: bool) -> list[Entry]:
    """Decide for a folder's .txt files together, as one that is empty or a few words says too little."""
    files = [file for file in files if not side_files.is_side_file(file, FORMATS["csv"])]
    sample = [file for file in files if file.size][: 10 * _FEW]
    try:
        kinds = Counter(map(format_of, sample))
    except CorpusError:
        if not only_formats:
            raise
        return []
    if kind := next(
        (
            kind
            for kind, _ in kinds.most_common()
            if kind and kind.module == "formats.text_lines" and not kind.is_table
        ),
        None,
    ):
        return [(file, kind) for file in files if _belongs(file, kind)]
    if only_formats:
        return []
    # By itself, one such file might as well be a table of ids and numbered labels.
    if len(sample) > 1 and not files[0].options.delimiter and all(map(text_lines.are_box_lines, sample)):
        return [(file, FORMATS["box-lines"]) for file in files]
    if len(sample) > 1 and set(kinds) == {FORMATS["csv"]} and _hold_tags(sample):
        return [(file, FORMATS["tags"]) for file in files]
    return [(file, kind) for file in files if (kind := format_of(file))]


def _hold_tags(files: list[InputFile]) -> bool:
    """Whether each file is one image's tags, with neither ids nor a header: one a line, or a single line."""
    if files[0].options.id_column or files[0].options.delimiter:
        return False
    starts = [
        [_CELLS.split(line) for line in file.start().splitlines() if line.strip()] or [[""]] for file in files
    ]
    for rows in starts:
        has_columns = len(rows) > 1 and sum(len(row) > 1 for row in rows) > len(rows) / 2
        if has_columns or sum(names.is_picture_name(row[0].split(" ")[0]) for row in rows) > len(rows) / 2:
            return False
    if all(len(rows) > 1 and header.kinds_named(rows[0], files[0].options) for rows in starts):
        return False
    # Tables of one row would each start with an id of their own. A score's digits do not make an id.
    firsts = {rows[0][0] for rows in starts if len(rows[0]) > 1 and not scored(rows[0][0])}
    return sum(map(names.looks_like_id, firsts)) < len(files)


def _doubtful_tables(entries: list[Entry]) -> dict[Path, str]:
    """Return the few tables that seem to hold no images, where others do, with what each seems to be."""
    tables = [file for file, kind in entries if kind.is_table and kind is not FORMATS["reverie"]]
    if not 1 < len(tables) <= 10 * _FEW:
        return {}
    found = {file.path: what for file in tables if (what := side_files.holds_no_images(file))}
    return found if len(found) <= _FEW and len(found) < len(tables) else {}


def _without_stray_tables(folder: Path, entries: list[Entry]) -> list[Entry]:
    """Small tables beside a data set's own files are its lists, splits and notes."""
    tables = [file for file, kind in entries if kind.is_table]
    others = [(file, kind) for file, kind in entries if not kind.is_table]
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
