"""The sizes of images whose boxes are in pixels, for annotations that do not give them."""

import csv
import json
import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from reverie_graph.errors import CorpusError
from reverie_graph.readers import names
from reverie_graph.readers.boxes.shapes import size_in
from reverie_graph.readers.files import InputFile, input_file, picture_key
from reverie_graph.readers.values import NO_SIZE, BadValue, text_of

Size = tuple[Any, Any]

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
    # An id may be the picture's path, from the file's folder or from the one that the user named.
    found = known.get(image) or known.get(picture_key(image)) or Path(given or folder, image)
    with suppress(OSError):  # an id may be too long for a path
        return found if isinstance(found, tuple) else measure(found) if _is_picture(found) else NO_SIZE
    return NO_SIZE


def measure(picture: Path | IO[bytes]) -> Size:
    """Return a picture's size as it is shown, from its header alone."""
    from PIL import Image

    # Pillow has no one type for a bad file.
    with suppress(Exception), warnings.catch_warnings(action="ignore"), Image.open(picture) as opened:
        is_turned = opened.format == "JPEG" and opened.getexif().get(_EXIF_ORIENTATION) in _ON_ITS_SIDE
        return (opened.height, opened.width) if is_turned else opened.size
    return NO_SIZE


def _known(file: InputFile, given: str) -> dict[str, Any]:
    """Return the sizes, and the pictures yet to be measured, by name."""
    if Path(given).is_file():
        return _by_name(_listed(input_file(given, file.options)))
    if given and not Path(given).is_dir():
        raise CorpusError(f"--image-sizes takes a size such as 640x480, a file or a folder, not {given!r}.")
    if given:
        return _by_name(
            (own.relative_to(given).as_posix(), own) for own in Path(given).rglob("*") if _is_picture(own)
        )
    near = (path for folder in _PICTURE_FOLDERS for path in (file.path.parent / folder).glob("*"))
    listed: list[tuple[str, Size]] = []
    for path in sorted(file.path.parent.glob("*")):
        if is_list_of_sizes(path.name.lower().removesuffix(".gz")):
            with suppress(CorpusError):  # a file that loads never fails for the sake of its boxes
                listed += _listed(input_file(path, file.options))
    return _by_name((path.name, path) for path in near if _is_picture(path)) | _by_name(listed)


def _is_picture(path: Path) -> bool:
    return names.is_picture_name(path.name) and path.is_file()


def _by_name(entries: Iterable[tuple[str, object]]) -> dict[str, Any]:
    """Index by whole names, and by bare ones too, except where two pictures share one."""
    whole, bare = dict(entries), dict[str, object]()
    for name, value in whole.items():
        if bare.setdefault(picture_key(name), value) != value:
            bare[picture_key(name)] = None
    return bare | whole


def _listed(file: InputFile) -> list[tuple[str, Size]]:
    text = file.whole_text().strip()
    with suppress(ValueError, TypeError, AttributeError, RecursionError, csv.Error, BadValue):
        if text.startswith(("[", "{")):
            content = json.loads(text)
            content = content.get("images", content) if isinstance(content, dict) else content
        else:
            lines = text.splitlines() or [""]
            content = csv.DictReader(lines, restkey="", delimiter=max(",;\t", key=lines[0].count))
        pairs = (
            content.items()
            if isinstance(content, dict)
            else (
                (text_of(own[key]), own)
                for own in content
                for key in own
                if names.is_id_name(key) or key == "name"
            )
        )
        if sizes := [(name, size) for name, own in pairs if (size := size_in(own)) != NO_SIZE]:
            return sizes
    raise file.error("is not a table or JSON of images, each with its id, width and height.")
