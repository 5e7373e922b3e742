"""Which files the paths stand for, and which of a folder's files are its corpus."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from reverie_graph.errors import CorpusError
from reverie_graph.readers import CHOICES, FORMATS, Format, format_named, names
from reverie_graph.readers.files import InputFile, input_file
from reverie_graph.readers.folders import side_files
from reverie_graph.readers.folders.signatures import IMAGE_NAMES, UNPACK, format_of, recognise
from reverie_graph.readers.formats import text_lines
from reverie_graph.readers.labels.codes import scored
from reverie_graph.readers.options import ReadOptions
from reverie_graph.readers.summary import Summary
from reverie_graph.readers.tables import header

_DEMO = Format("formats.demo", "the demo", (), ids="global")

Entry = tuple[InputFile, Format]

_SOILIE_NAMES = (IMAGE_NAMES, "pkb_by_lbl", "pkb_matrix")
_SUFFIXES = {suffix for kind in FORMATS.values() for suffix in kind.suffixes} - {"", ".p", ".txt"}
_ARCHIVES = (".zip", ".tar", ".tgz", ".7z", ".rar")
_CELLS = re.compile(r"[\t,;|]")
_OBJECT_LINES = (*text_lines.LINES, "box-lines")
_FEW = 3  # files: so many may be a folder's lists of classes, and so many show what its other files are


def find_files(
    paths: Sequence[str | os.PathLike[str]], options: ReadOptions, summary: Summary
) -> list[Entry]:
    """Return each file once, with its format."""
    chosen = format_named(options.format) if options.format else None
    given = [Path(path) for path in paths if path != "demo"]
    named = {path: input_file(path, options) for path in given if not path.is_dir()}
    # A list of classes holds no images: it names the labels of the other files.
    if lists := [path for path, file in named.items() if side_files.is_class_list(file) and not chosen]:
        if len(lists) == len(set(given)):
            given += _label_folders(named[lists[0]])
        options = replace(options, class_names=options.class_names or str(lists[0]))

    file_at = partial(InputFile, options=options, summary=summary, memory={})
    found: dict[tuple[str, ...], Entry] = (
        {("demo",): (file_at(Path("demo"), 0), _DEMO)} if "demo" in paths else {}
    )
    for path in (path for path in given if path not in lists):
        if path in named:
            entries = [(file := file_at(path, named[path].size), chosen or recognise(file))]
        else:
            entries = _from_folder(path, [file_at(*own) for own in _walk(path, summary)], chosen)
        real = path.resolve().parts  # once, rather than for each file of a large folder
        for entry in entries:
            is_again = found.setdefault(real + entry[0].path.parts[len(path.parts) :], entry) is not entry
            summary.count("files named twice, and read once", is_again)
    return list(found.values())


def _label_folders(listing: InputFile) -> list[Path]:
    """Return the labels beside YOLO's data.yaml, which stands for its whole data set."""
    folders = (listing.path.parent / split / "labels" for split in ("", "train", "val", "valid", "test"))
    if listing.suffix in (".yaml", ".yml") and (found := list(filter(Path.is_dir, folders))):
        return found
    raise listing.error(
        "is a list of class names, with no images. Also name the file or folder that uses it."
    )


def _from_folder(folder: Path, files: list[InputFile], chosen: Format | None) -> list[Entry]:
    if chosen:
        entries = [(file, chosen) for file in files if file.suffix in chosen.suffixes]
        entries = [entry for entry in entries if _belongs(*entry)] or entries
    else:
        entries = _without_doubtful_tables(_without_stray_tables(folder, _recognised(files)))
    if not entries:
        if archive := next((file for file in files if file.suffix in _ARCHIVES), None):
            raise archive.error(f"is a {archive.suffix[1:]} archive. {UNPACK}")
        raise CorpusError(f"{folder}: holds no file of {'that' if chosen else 'a known'} format. {CHOICES}.")
    taken = dict(entries)
    if skipped := [file for file in files if file not in taken]:
        skipped.sort(key=lambda file: (file.suffix not in _SUFFIXES, file.suffix != ".txt"))
        shown = ", ".join(file.path.name for file in skipped[:5])
        files[0].summary.count("other files in folders, skipped", len(skipped))
        files[0].summary.understood.append(f"{folder}: skipped {shown}{', …' * (len(skipped) > 5)}")
    return entries


def _belongs(file: InputFile, kind: Format) -> bool:
    """Whether a file in a folder of this format is part of the corpus."""
    if kind.variant not in (*_OBJECT_LINES, "tags"):
        return not side_files.is_side_file(file, kind)
    if side_files.is_side_file(file, FORMATS["csv"]):
        return False
    # A damaged file among the images' must be an error, so only lists of pictures and notes are left out.
    if kind.variant == "tags" or not file.start() or format_of(file) is kind:
        return True
    return (
        text_lines.are_box_lines(file)
        if kind.variant == "box-lines"
        else bool(re.match(r"\d+\s+-?[\d.]", file.start()))
    )


def _recognised(files: list[InputFile]) -> list[Entry]:
    likely = [file for file in files if file.suffix in _SUFFIXES or file.name.startswith(_SOILIE_NAMES)]
    entries = [
        (own, kind) for own in likely if (kind := format_of(own)) and not side_files.is_side_file(own, kind)
    ]
    if any(not kind.is_table or _names_labels(file) for file, kind in entries):
        return entries  # beside other data, .txt files are lists and notes
    by_folder: dict[Path, list[InputFile]] = {}
    for file in files:
        if (
            file.suffix == ".txt"
            and not file.name.startswith(_SOILIE_NAMES)
            and not side_files.is_side_file(file, FORMATS["csv"])
        ):
            by_folder.setdefault(file.path.parent, []).append(file)
    texts = [entry for own in by_folder.values() for entry in _text_files(own, only_formats=bool(entries))]
    # Beside a tool's own text files, the others are lists of pictures, notes, and KITTI's calibrations.
    texts = [(file, kind) for file, kind in texts if kind.variant in _OBJECT_LINES] or texts
    return entries + ([(file, kind) for file, kind in texts if not kind.is_table] or texts)


def _names_labels(table: InputFile) -> bool:
    """Whether a table may be of labels, unlike the scores of a training run, say."""
    start = table.start()
    return "\0" in start or any(map(names.may_name_labels, re.findall(r"\w+", start[:2000])))


def _text_files(files: list[InputFile], only_formats: bool) -> list[Entry]:
    """Decide for a folder's .txt files together, as one that is empty or a few words says too little."""
    sample = [file for file in files if file.size][: 10 * _FEW]
    try:
        kinds = Counter(map(format_of, sample))
    except CorpusError:
        if not only_formats:
            raise
        return []
    for kind, _ in kinds.most_common():
        if kind and kind.variant in _OBJECT_LINES:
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


def _without_doubtful_tables(entries: list[Entry]) -> list[Entry]:
    """Leave out a few tables that seem to hold no images, where others do."""
    tables = [file for file, kind in entries if kind.is_table and kind is not FORMATS["reverie"]]
    tables *= 1 < len(tables) <= 10 * _FEW
    found = {file: what for file in tables if (what := side_files.holds_no_images(file))}
    if len(found) > _FEW or len(found) == len(tables):
        return entries
    for file, what in found.items():
        file.summary.warnings.append(
            f"{file.path} was skipped as {what}. If it holds images, name it beside its folder."
        )
    return [(file, kind) for file, kind in entries if file not in found]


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


def _walk(folder: Path, summary: Summary) -> Iterator[tuple[Path, int]]:
    """Yield each file with its size."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            if entry.name.startswith((".", "~$", "__MACOSX")):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _walk(folder / entry.name, summary)
            elif entry.is_file():
                yield folder / entry.name, entry.stat().st_size
            else:
                summary.warnings.append(f"{entry.path} was skipped: it is not a file, or links to a folder.")
    except OSError as error:
        raise CorpusError(f"{error.filename}: cannot be read: {error.strerror}.") from error
