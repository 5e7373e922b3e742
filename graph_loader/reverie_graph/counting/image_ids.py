"""Which records speak of one image. Within a file its id decides; across files that takes more care."""

import os
import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reverie_graph.counting.label_numbers import check_cell, check_name
from reverie_graph.counting.same_pictures import Source, copies, same_pictures
from reverie_graph.readers.options import ReadOptions
from reverie_graph.readers.summary import Summary
from reverie_graph.readers.values import BadValue

_LONGEST_WITH_FILE = 6000  # bytes of an id that has gained its file's path
_is_ordinary = re.compile(r"[\w./ -]{1,200}", re.ASCII).fullmatch
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?e\+\d+", re.IGNORECASE)


class ImageIds(dict[str, int]):
    """Looking up an id of the current file gives its image's number."""

    def __init__(self, options: ReadOptions, summary: Summary) -> None:
        self.names: list[str] = []  # by number
        self._choice, self._summary = options.shared_ids, summary
        self._earlier: dict[str, int] = {}  # by id: its first image in the files before this one
        self._separated: set[int] = set()
        self.sources: list[Source] = []
        self.row_files: dict[str, Path] = {}  # those without ids, by their rows' prefix

    def start_file(self, source: Source) -> None:
        for name, number in self.items():
            self._earlier.setdefault(name, number)
        self.clear()
        self.sources.append(source)

    def source_of(self, number: int) -> Source:
        return self.sources[bisect_right(self.sources, number, key=lambda source: source.start) - 1]

    def __missing__(self, spelling: str) -> int:
        name = spelling if (is_exact := self.sources[-1].file.is_exact) else spelling.strip()
        if not _is_ordinary(name):
            name = _checked(name, is_exact)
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
        scopes = {self.sources[-1].scope, self.source_of(first).scope}
        choice = "separate" if "rows" in scopes else self._choice
        if choice is None and scopes == {"global"}:
            choice = "merge"
        if choice is None and ("file" in scopes or name.isdecimal()):  # files often count from 1
            choice = "separate"
        if choice is None:
            raise BadValue(
                f"the image id {name!r} is also in {self.source_of(first).file.path}. Say --shared-ids "
                "merge if the files describe the same images, or --shared-ids separate if they do not."
            )
        if choice == "merge":
            self._summary.counts["ids met again in another file, and taken as the same image"] += 1
            return True
        self._separated |= {first, len(self.names)}
        return False

    def forget(self) -> None:
        """Free the look-up tables, which for millions of images are most of the memory."""
        self.clear()
        self._earlier.clear()

    def join_pictures(self, has_label: sparse.csr_array) -> NDArray[np.int32]:
        """Return for each image the first that shows the same picture, which as a rule is itself."""
        first = np.arange(len(self.names), dtype=np.int32)
        if self._choice != "separate":
            apart = ((self.source_of(n), self.names[n], n) for n in sorted(self._separated))
            alike = same_pictures(self.sources, self.names, has_label, self._choice == "merge")
            for pairs in chain(copies(apart, has_label), alike):
                first[list(pairs)] = first[list(pairs.values())]
        self._separated = {number for number in self._separated if first[number] == number}
        return first

    def distinct_names(self) -> list[str]:
        """Return the ids by number. Those that several images share gain their file's name."""
        names, uses = self.names, Counter(self.names[number] for number in self._separated)
        sources = {n: self.source_of(n) for n in sorted(self._separated) if uses[names[n]] > 1}
        with_ids = [names[number] for number, source in sources.items() if source.scope != "rows"]
        apart = "ids met again in another file, and kept apart (see --shared-ids)"
        self._summary.count(apart, len(with_ids) - len(set(with_ids)))
        has_rows = len(self.sources) > 1 and any(source.scope == "rows" for source in self.sources)
        prefixes = _prefixes({own.file.path for own in (self.sources if has_rows else sources.values())})
        ends = [*(source.start for source in self.sources[1:]), len(names)]
        for source, end in zip(self.sources, ends, strict=False):
            if source.scope == "rows":  # a file's rows all have one prefix, by which they are found again
                self.row_files[prefix := prefixes.get(source.file.path, "")] = source.file.path
                sources |= dict.fromkeys(range(source.start, end) if prefix else (), source)
        taken = set(names if sources else ())
        for number, source in sources.items():
            name = prefixes[source.file.path] + names[number]
            while name in taken:
                name += "'"
            taken.add(name)
            names[number] = name
        return names


def _prefixes(paths: set[Path]) -> dict[Path, str]:
    """Return for each file as much of its path as tells it from the others."""
    files = {path: path.resolve() for path in paths}
    root = os.path.commonpath(list(files.values())) if files else ""
    tails = {path: os.fsencode(real.relative_to(root).as_posix()) for path, real in files.items()}
    return {path: tail.decode(errors="replace") + ":" for path, tail in tails.items()}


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
