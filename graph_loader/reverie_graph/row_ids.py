"""Rows without ids. Each is known by its file and its number there, whichever way it comes in.

A file is compared with the rows that earlier files left in the graph. It is one of them again if it still
has all of that one's rows, and new if it is like none of them. Otherwise only the user can tell.
"""

import hashlib
import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from reverie_graph.changes import Change, observation_of
from reverie_graph.errors import ChangeRefused
from reverie_graph.graph import LabelGraph
from reverie_graph.history import History
from reverie_graph.rules import LabelRules

Choice = Literal["new", "corrected"] | None  # what the user says of a file that is like an earlier one
Rows = Mapping[int, Change]  # a file's rows, by number

FORGOTTEN = ""  # the fingerprint of a row that the graph has forgotten

_SURELY_MOVED = 10  # different rows, from which on a file under another path is no chance repeat
_SURELY_ALIKE = 3  # and from which on rows that two files share are worth a question
_LABELS_PART = slice(8)  # of a fingerprint
_NUMBERED = re.compile(r"(.*:|)([1-9][0-9]{0,17})", re.DOTALL).fullmatch
_HASHED = re.compile(r"[0-9a-f]{24}").fullmatch  # release 0.2.0 gave rows such ids, which tell no file
_UNKNOWN_FILES = "?"


class Row(NamedTuple):
    """An image of the graph that came, or may have come, from a file without ids."""

    prefix: str  # stands for its file
    number: int
    id: str
    fingerprint: str


class Match(NamedTuple):
    """How a file's rows stand to the graph."""

    prefix: str  # of the ids that its new rows get
    known: Mapping[int, Row]  # its rows that the graph holds, or has forgotten
    stale: list[str]  # the ids of rows that the file no longer has
    was_rewritten: bool = False  # an earlier file had this path, and none of these rows

    def added(self, rows: Rows) -> list[Change]:
        return [replace(rows[n], id=f"{self.prefix}{n}") for n in sorted(rows) if n not in self.known]


def numbered(id: str) -> tuple[str, int] | None:
    """Split an id such as "7" or "log.csv:7" into its prefix and its number."""
    return (parts[1], int(parts[2])) if (parts := _NUMBERED(id)) else None


def full_prefix(path: Path, generation: int = 1) -> str:
    """Return a prefix that tells this file from all others, and from earlier files at its path."""
    real = path.resolve()
    name = re.sub(r"[^\w.-]", "_", real.name[:60], flags=re.ASCII)
    digest = hashlib.sha256(os.fsencode(real)).hexdigest()[:8]
    return f"{name}@{digest}{f'-{generation}' * (generation > 1)}:"


def earlier_rows(graph: LabelGraph, history: History, rules: LabelRules) -> list[Row]:
    """Return the images and the forgotten ids that may be rows of files."""
    prints = dict.fromkeys(history.forgotten, FORGOTTEN)
    for at, id in enumerate(graph.images.ids if graph.images else ()):
        if _NUMBERED(id) or _HASHED(id):
            prints[id] = _fingerprint(observation_of(graph, at).under(rules))
    rows: list[Row] = []
    last_loaded = Counter[str]()
    for id in sorted(prints, key=history.observed.__contains__):
        if _HASHED(id):
            rows.append(Row(_UNKNOWN_FILES, len(rows), id, prints[id]))
        elif parts := numbered(id):
            prefix, number = parts
            if prefix not in history.row_files:
                rows.append(Row(prefix, number, id, prints[id]))
            elif id not in history.observed:
                rows.append(Row(history.row_files[prefix], number, id, prints[id]))
                last_loaded[prefix] = max(last_loaded[prefix], number)
            elif number < last_loaded[prefix]:  # the user forgot this row, and gave its id to another image
                rows.append(Row(history.row_files[prefix], number, id, FORGOTTEN))
    return rows


def matches(
    files: Mapping[Path, Rows], earlier: Iterable[Row], rules: LabelRules, choice: Choice, has_window: bool
) -> dict[Path, Match]:
    """Return how each file stands to the graph, or raise ChangeRefused where only the user can tell."""
    by_file: defaultdict[str, dict[int, Row]] = defaultdict(dict)
    for row in earlier:
        by_file[row.prefix][row.number] = row
    generations = {path: _generations(path, by_file) for path in files}
    # A file's own earlier rows are compared with it alone, so that two files never get one prefix.
    own = {path: by_file.pop(full_prefix(path, count), {}) for path, count in generations.items() if count}
    found = {}
    for path, rows in files.items():
        file = _File(path, rows, rules, has_window)
        match = file.match(own.get(path, {}), by_file, choice)
        found[path] = match or Match(full_prefix(path, generations[path] + 1), {}, [], path in own)
        by_file.pop(found[path].prefix, None)
    return found


def _generations(path: Path, prefixes: Collection[str]) -> int:
    """Return how many files this path has held, as far as the graph shows."""
    start = full_prefix(path).removesuffix(":")
    tails = (prefix[len(start) : -1].lstrip("-") or "1" for prefix in prefixes if prefix.startswith(start))
    return max(map(int, filter(str.isdecimal, tails)), default=0)


def _fingerprint(image: Change) -> str:
    parts = image.labels, image.boxes
    return "".join(hashlib.blake2b(ascii(part).encode(), digest_size=4).hexdigest() for part in parts)


class _File:
    def __init__(self, path: Path, rows: Rows, rules: LabelRules, has_window: bool) -> None:
        ruled = ((number, row.under(rules)) for number, row in sorted(rows.items()))
        self._prints = {number: _fingerprint(row) for number, row in ruled if row.labels}
        self._label_sets = Counter(found[_LABELS_PART] for found in self._prints.values())
        self._path, self._has_window = path, has_window

    def match(
        self, own: dict[int, Row], others: Mapping[str, dict[int, Row]], choice: Choice
    ) -> Match | None:
        """Return None for a new file. `own` has the rows of the latest file at this one's path."""
        if own and self._continues(own, 1):
            return self._taking_over(own)
        if choice == "new":
            return None
        if own and (self._shared(own) or not _held(own)):
            return self._corrected(own, choice)
        alike = [rows for rows in others.values() if self._resembles(rows)]
        if not alike:
            return None
        closest = max(alike, key=lambda rows: self._shared(rows).total())
        if self._continues(closest, _SURELY_MOVED):
            return self._taking_over(closest)
        return self._corrected(closest, choice)

    def _continues(self, earlier: dict[int, Row], least_variety: int) -> bool:
        """Whether this is the earlier file, perhaps with further rows at its end."""
        held, last = _held(earlier), max(earlier)
        return (
            len({row.fingerprint for row in held}) >= least_variety
            and all(self._prints.get(row.number) == row.fingerprint for row in held)
            and (self._has_window or all(number in earlier for number in self._prints if number < last))
        )

    def _shared(self, earlier: dict[int, Row]) -> Counter[str]:
        return Counter(row.fingerprint[_LABELS_PART] for row in _held(earlier)) & self._label_sets

    def _resembles(self, earlier: dict[int, Row]) -> bool:
        """Whether half of the shorter file is in the other, and that is unlikely to be chance."""
        shared, first = self._shared(earlier), earlier.get(1)
        starts_alike = first is not None and first.fingerprint == self._prints.get(1)
        is_much = 2 * shared.total() >= min(len(_held(earlier)), len(self._prints))
        return is_much and (starts_alike or len(shared) >= _SURELY_ALIKE)

    def _corrected(self, earlier: dict[int, Row], choice: Choice) -> Match:
        match = self._taking_over(earlier)
        if choice == "corrected":
            return match
        shared, example = self._shared(earlier).total(), min(earlier.values()).id
        doubt = f"{shared:,} of its {len(self._prints):,} are like an earlier file's (see image {example!r})"
        if not shared:
            doubt = "the graph has forgotten rows of an earlier file at this path"
        removes = f", which takes out {len(match.stale):,} of its earlier rows" * bool(match.stale)
        raise ChangeRefused(
            f"The rows of {self._path} have no ids, and {doubt}. They may be repeats, so nothing was "
            "changed. Say --as-new if they are all new images. Say "
            f"--as-corrected if this is that file, moved or corrected{removes}."
        )

    def _taking_over(self, earlier: dict[int, Row]) -> Match:
        prefix = next(iter(earlier.values())).prefix
        if prefix == _UNKNOWN_FILES:  # these may be of many files, so only the repeated ones make way
            left, repeated = self._label_sets.copy(), []
            for row in _held(earlier):
                left.subtract([labels := row.fingerprint[_LABELS_PART]])
                repeated += [row.id] * (left[labels] >= 0)
            return Match(full_prefix(self._path), {}, repeated)
        stale = {
            n: row.id for n, row in earlier.items() if row.fingerprint not in (self._prints.get(n), FORGOTTEN)
        }
        known = {n: row for n, row in earlier.items() if n not in stale}
        if self._has_window:  # it has let the earlier rows go
            known = {n: Row(prefix, n, "", FORGOTTEN) for n in range(1, min(earlier))} | known
        return Match(prefix, known, list(stale.values()))


def _held(rows: Mapping[int, Row]) -> list[Row]:
    return [row for row in rows.values() if row.fingerprint != FORGOTTEN]
