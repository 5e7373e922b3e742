"""Reading the demo's source, whose notation docs/methods/demo.md explains."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

WORLD = Path(__file__).with_name("world")
ALSO = "as"  # a second label for one object
RELATIONS = ("on", "under", "beside", "in", "above", "part of", "worn by", "held by", ALSO)
FAR = "far"  # a relation that needs no other label
TOGETHER, ONE_OF = "together", "one of"
COMPANION_CHANCE = 0.8  # of each thing after the first, where things come together

_WHERE = rf"(?: ({'|'.join(RELATIONS)}) (.+)| ({FAR}))?"
_HEADING = re.compile(r"\[(.+)\](?: (\d+))?")
_LINE = re.compile(rf"(\d+)%(?: ({TOGETHER}|{ONE_OF}))?{_WHERE}")
_THING = re.compile(rf"(.+?)(?: x(\d+))?{_WHERE}")


class Thing(NamedTuple):
    """A label, how many of it there usually are, and where. A label that starts with + names a group."""

    label: str
    number: int = 1
    relation: str = ""
    holder: str = ""

    def refining(self, earlier: "Thing | None") -> "Thing":
        """Return this mention of a label, with whatever only an earlier one said."""
        if earlier is None:
            return self
        where = self if self.relation else earlier
        return Thing(self.label, max(self.number, earlier.number), where.relation, where.holder)


class Line(NamedTuple):
    """Things that have one chance of being there."""

    chance: float
    manner: str  # TOGETHER, ONE_OF, or "" if each comes by itself
    needs: str  # the label without which they are absent, if any
    things: tuple[Thing, ...]


class View(NamedTuple):
    """One typical sight of a place or event, which may have several."""

    place: str
    images: int
    lines: tuple[Line, ...]


class World(NamedTuple):
    """The whole source."""

    views: tuple[View, ...]
    groups: Mapping[str, tuple[Line, ...]]


@cache
def world() -> World:
    """Return the packaged source."""
    files = sorted(WORLD.glob("*.txt"), key=lambda file: file.name)
    sections = [section for file in files for section in _sections(file)]
    return World(
        tuple(section for section in sections if section.images),
        {section.place: section.lines for section in sections if not section.images},
    )


def _sections(file: Path) -> Iterator[View]:
    for paragraph in file.read_text(encoding="utf-8").split("\n\n"):
        if rows := [row for row in paragraph.splitlines() if not row.startswith("#")]:
            name, images = _parts(_HEADING, rows[0])
            yield View(name, int(images or 0), tuple(map(_line, rows[1:])))


def _line(row: str) -> Line:
    head, _, listed = row.partition(": ")
    percent, manner, relation, holder, far = _parts(_LINE, head)
    things = tuple(_thing(text, relation or far, holder) for text in listed.split(", "))
    return Line(int(percent) / 100, manner, holder, things)


def _thing(text: str, usual_relation: str, usual_holder: str) -> Thing:
    label, number, relation, holder, far = _parts(_THING, text)
    where = (relation or far, holder) if relation or far else (usual_relation, usual_holder)
    return Thing(label, int(number or 1), *where)


def _parts(pattern: re.Pattern[str], text: str) -> tuple[str, ...]:
    if not (match := pattern.fullmatch(text)):
        raise ValueError(f"The demo's source cannot be read at {text!r}.")
    return match.groups("")
