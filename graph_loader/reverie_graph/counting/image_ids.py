"""Which records speak of one image. Within a file its id decides; across files that takes more care."""

import os
import re
import unicodedata
from bisect import bisect_right
from pathlib import Path

from reverie_graph.counting.summary import Summary
from reverie_graph.counting.vocabulary import BadValue, check_cell, check_name
from reverie_graph.readers import IdScope
from reverie_graph.readers.options import ReadOptions

_LONGEST_WITH_FILE = 6000  # bytes of an id that has gained its file's path
_is_ordinary = re.compile(r"[\w./ -]{1,200}", re.ASCII).fullmatch
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?e\+\d+", re.IGNORECASE)


class ImageIds(dict[str, int]):
    """Looking up an id of the current file gives its image's number."""

    def __init__(self, options: ReadOptions, summary: Summary) -> None:
        self.names: list[str] = []  # by number
        self.is_exact = False  # whether the current file's ids are beyond doubt
        self._choice, self._summary = options.shared_ids, summary
        self._earlier: dict[str, int] = {}  # by id: its first image in the files before this one
        self._separated: set[int] = set()
        self._files: list[tuple[Path, IdScope]] = []
        self._starts: list[int] = []  # for each file, the number of its first new image

    def start_file(self, path: Path, scope: IdScope) -> None:
        for name, number in self.items():
            self._earlier.setdefault(name, number)
        self.clear()
        self._files.append((path, scope))
        self._starts.append(len(self.names))

    def _file_of(self, number: int) -> tuple[Path, IdScope]:
        return self._files[bisect_right(self._starts, number) - 1]

    def __missing__(self, spelling: str) -> int:
        name = spelling if self.is_exact else spelling.strip()
        if not _is_ordinary(name):
            name = _checked(name, self.is_exact)
        if name != spelling:
            number = self[name]
        else:
            number = len(self.names)
            first = self._earlier.get(name, number)
            if first != number and self._is_same_image(name, first):
                number = first
            else:
                self.names.append(name)
        self[spelling] = number
        return number

    def _is_same_image(self, name: str, first: int) -> bool:
        scopes = {self._files[-1][1], self._file_of(first)[1]}
        choice = "separate" if "rows" in scopes else self._choice
        if choice is None and scopes == {"global"}:
            choice = "merge"
        if choice is None and (
            "file" in scopes or name.isdecimal()
        ):  # files often number their images from 1
            choice = "separate"
        if choice is None:
            raise BadValue(
                f"the image id {name!r} is also in {self._file_of(first)[0]}. Say --shared-ids merge if "
                "the files describe the same images, or --shared-ids separate if they do not."
            )
        if choice == "merge":
            self._summary.counts["ids met again in another file, and taken as the same image"] += 1
            return True
        if "rows" not in scopes:
            self._summary.counts["ids met again in another file, and kept apart (see --shared-ids)"] += 1
        self._separated |= {first, len(self.names)}
        return False

    def finish(self) -> list[str]:
        """Return the ids by number. Those that several images share gain their file's name."""
        self.clear()
        self._earlier.clear()
        names = self.names
        if self._separated:
            files = {
                file: file.resolve() for file in {self._file_of(number)[0] for number in self._separated}
            }
            root = os.path.commonpath(list(files.values()))
            prefixes = {file: os.fsencode(real.relative_to(root).as_posix()) for file, real in files.items()}
            taken = set(names)
            for number in sorted(self._separated):
                name = f"{prefixes[self._file_of(number)[0]].decode(errors='replace')}:{names[number]}"
                while name in taken:
                    name += "'"
                taken.add(name)
                names[number] = name
        return names


def _checked(name: str, is_exact: bool) -> str:
    if not name:
        raise BadValue("has no image id. If ids are given once for several rows, fill them down.")
    if is_exact:
        check_name("image id", name, _LONGEST_WITH_FILE)
        return name
    check_name("image id", name)
    check_cell("image id", name)
    if _ROUNDED_NUMBER.fullmatch(name):
        raise BadValue(
            f"the image id {name!r} was rounded by a spreadsheet, so images may share it. Store ids as text."
        )
    return unicodedata.normalize("NFC", name)
