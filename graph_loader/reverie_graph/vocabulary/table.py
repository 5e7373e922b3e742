"""The rows of things.tsv, whose columns docs/methods/vocabulary.md describes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

TABLE = Path(__file__).with_name("things.tsv")
COLUMNS = 11
# A blank cell is inherited from the row's kind. This one stays empty.
NOTHING = "-"


@dataclass(frozen=True, slots=True)
class Entry:
    """One sense of a word, with what it inherits filled in, and "" or 0 where there is nothing."""

    name: str
    word: str  # the name without its bracket
    names: tuple[str, ...]  # the word, then its synonyms
    kind: str
    sort: str  # thing, stuff, part, worn, place or quality
    height: float  # metres
    width: float
    support: str  # ground, surface, wall, ceiling, air, water or wearer
    at: str  # where it goes, in a form that depends on the sort and the support
    top: float  # the fraction of its height at which other things rest on it
    drawing: str
    company: tuple[str, ...]  # labels that signal this sense


@cache
def entries() -> Mapping[str, Entry]:
    """Return every entry by its name, in the table's order."""
    lines = TABLE.read_text(encoding="utf-8").splitlines()[1:]
    cells = (line.split("\t") for line in lines if line and not line.startswith("#"))
    rows = {row[0]: row + [""] * (COLUMNS - len(row)) for row in cells}

    @cache
    def traits(name: str) -> list[str]:
        _, _, kind, *own, _ = rows[name]
        if not kind:
            return own
        return [cell or inherited for cell, inherited in zip(own, traits(kind), strict=True)]

    def entry(name: str) -> Entry:
        _, also, kind, *_, company = rows[name]
        sort, height, width, support, at, top, drawing = [
            "" if cell == NOTHING else cell for cell in traits(name)
        ]
        word = name.partition(" (")[0]
        return Entry(
            name=name,
            word=word,
            names=(word, *_items(also)),
            kind=kind,
            sort=sort,
            height=float(height or 0),
            width=float(width or 0),
            support=support,
            at=at,
            top=float(top or 0),
            drawing=drawing,
            company=_items(company),
        )

    return {name: entry(name) for name in rows}


def _items(cell: str) -> tuple[str, ...]:
    return tuple(cell.split(",")) if cell else ()
