"""The sizes of images whose boxes are in pixels, for annotations that do not give them."""

import csv
import json
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, TypeVar

from reverie_graph.errors import CorpusError
from reverie_graph.readers import names
from reverie_graph.readers.boxes.shapes import size_in
from reverie_graph.readers.files import InputFile, input_file, picture_key, without_picture_suffix
from reverie_graph.readers.values import BLANK, text_of

Size = tuple[Any, Any]
T = TypeVar("T")

is_list_of_sizes = re.compile(r"(.*[-_])?(image_data|image_metadata|sizes)\.(json|csv|tsv)").fullmatch

_ONE_SIZE = re.compile(r"\s*([1-9]\d*)\s*[x×,]\s*([1-9]\d*)\s*", re.IGNORECASE)
_PICTURE_FOLDERS = (".", "images", "../images", "../JPEGImages", "../img", "../image_2")
_EXIF_ORIENTATION, _ON_ITS_SIDE = 274, (5, 6, 7, 8)


def size_of(file: InputFile, image: str) -> Size:
    """Return the size that the user's option gives, or else a list of sizes or a picture near the file."""
    given, folder = str(file.options.image_sizes or ""), file.path.parent
    if one := _ONE_SIZE.fullmatch(given):
        return one[1], one[2]
    known = file.remembered(("sizes", given or folder), lambda: _known(file, given))
    found = known.get(image) or known.get(picture_key(image))
    if isinstance(found, tuple):
        return found
    # An id may be the picture's path, from the file's folder or from the one that the user named.
    return (
        measure(found or Path(given or folder, image))
        if found or names.is_picture_name(image)
        else (BLANK, BLANK)
    )


def measure(picture: Path | IO[bytes]) -> Size:
    """Return a picture's size as it is shown, from its header alone."""
    from PIL import Image

    with (
        suppress(Exception),
        warnings.catch_warnings(action="ignore"),
    ):  # Pillow has no one type for a bad file
        if not isinstance(picture, Path) or picture.is_file():
            with Image.open(picture) as opened:
                is_turned = (
                    opened.format == "JPEG" and opened.getexif().get(_EXIF_ORIENTATION) in _ON_ITS_SIDE
                )
                return (opened.height, opened.width) if is_turned else opened.size
    return BLANK, BLANK


def _known(file: InputFile, given: str) -> dict[str, Size | Path | None]:
    """Return the sizes, and the pictures yet to be measured, by name."""
    if not given:
        folders = (file.path.parent / near for near in _PICTURE_FOLDERS)
        pictures = [
            (path.name, path) for folder in folders for path in _files_in(folder) if _is_picture(path)
        ]
        listed: list[tuple[str, Size]] = []
        for path in _files_in(file.path.parent):
            if is_list_of_sizes(path.name.lower().removesuffix(".gz")):
                with suppress(CorpusError):  # a file that loads never fails for the sake of its boxes
                    listed += _listed(input_file(path, file.options))
        return {**_by_name(pictures), **_by_name(listed)}
    if Path(given).is_dir():
        found = (Path(folder, name) for folder, _, files in os.walk(given) for name in files)
        return {**_by_name((path.relative_to(given).as_posix(), path) for path in found if _is_picture(path))}
    if not Path(given).exists():
        raise CorpusError(f"--image-sizes takes a size such as 640x480, a file or a folder, not {given!r}.")
    return {**_by_name(_listed(input_file(given, file.options)))}


def _is_picture(path: Path) -> bool:
    return without_picture_suffix(path.name) != path.name


def _files_in(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


def _by_name(entries: Iterable[tuple[str, T]]) -> dict[str, T | None]:
    """Index by whole names, and by bare ones too, except where two pictures share one."""
    whole = dict(entries)
    bare: dict[str, T | None] = {}
    for name, value in whole.items():
        if bare.setdefault(picture_key(name), value) != value:
            bare[picture_key(name)] = None
    return bare | whole


def _listed(file: InputFile) -> list[tuple[str, Size]]:
    try:
        sizes = [
            (name, size) for name, size in _entries(file.decode(file.whole()).strip()) if size[0] != BLANK
        ]
    except (ValueError, TypeError, AttributeError, RecursionError, csv.Error):
        sizes = []
    if not sizes:
        raise file.error("is not a table or JSON of images, each with its id, width and height.")
    return sizes


def _entries(text: str) -> Iterator[tuple[str, Size]]:
    if text.startswith(("[", "{")):
        content = json.loads(text)
        content = content.get("images", content) if isinstance(content, dict) else content
    else:
        lines = text.splitlines()
        content = csv.DictReader(lines, restkey="", delimiter=max(",;\t", key=text.partition("\n")[0].count))
    if isinstance(content, dict):
        yield from ((name, size_in(size)) for name, size in content.items())
        return
    for record in content:
        keys = (key for key in record if names.is_id_name(key) or key == "name")
        yield from ((text_of(record[key]), size_in(record)) for key in keys)
