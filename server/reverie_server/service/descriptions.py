"""What a request asks for, from its text and its arguments alike, checked and spelt as the graph has it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from reverie.errors import InvalidArgument
from reverie.text import quoted
from reverie_graph.vocabulary import senses
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.graph import Graph, checked_label
from reverie_server.layout.statements import RELATIONS
from reverie_server.layout.things import kind_names
from reverie_server.runtime.call import Call
from reverie_server.service import limits

_NUMBERED = re.compile(r"(.+)#([1-9]\d{0,8})")


class Name(NamedTuple):
    """One of a label's objects, counted from 1, or with the number 0 all of them."""

    label: str
    number: int = 0

    def __str__(self) -> str:
        return f"{self.label}#{self.number}" if self.number else self.label


@dataclass
class Description:
    """A pb.Description that has been checked against one content of a graph."""

    graph: Graph
    call: Call
    labels: dict[str, int | None] = field(default_factory=dict)  # each one's index, if the graph has it
    counts: dict[str, int] = field(default_factory=dict)
    relations: list[tuple[Name, str, list[Name]]] = field(default_factory=list)
    colours: dict[Name, str] = field(default_factory=dict)
    kinds: dict[Name, str] = field(default_factory=dict)
    absent: list[str] = field(default_factory=list)
    imagined: list[str] = field(default_factory=list)

    def add(self, given: pb.Description, *, closed: bool = False) -> None:
        """Take in a description. If this one is `closed`, relations and colours bring no further labels."""
        for part, entries in given.ListFields():
            limits.counted(
                part.name,
                entries,
                0,
                limits.MAX_STEERING_LABELS if part.name == "absent" else 4 * limits.MAX_OBJECTS,
            )
        for label in given.labels:
            self.label(label, "labels")
        for label, count in sorted(given.counts.items()):
            self.counts[self.label(label, "counts")] = limits.within("counts", count, 1, limits.MAX_OBJECTS)
        closed = closed and bool(self.labels)
        for statement in given.relations:
            relation = " ".join(statement.relation.lower().split())
            if relation not in RELATIONS:
                message = f"Unknown relation {quoted(relation)}. Choose from: {', '.join(RELATIONS)}."
                raise InvalidArgument(message, "relations", RELATIONS)
            if not 1 <= len(statement.others) <= 1 + (relation == "between"):
                raise InvalidArgument(
                    'A relation is to one thing, except "between", which takes two.', "relations"
                )
            subject, *others = (
                self.name(name, "relations", closed) for name in (statement.subject, *statement.others)
            )
            if (subject, relation, others) not in self.relations:
                self.relations.append((subject, relation, others))
        for name, colour in sorted(given.colours.items()):
            self.colours[self.name(name, "colours", closed)] = _known(colour, "colours", "colour")
        for name, kind in sorted(given.kinds.items()):
            self.kinds[self.name(name, "kinds", closed)] = _known(kind, "kinds", "")
        self.absent += (checked_label(label, "absent") for label in given.absent)
        self.imagined += (checked_label(label, "imagined") for label in given.imagined)

    def label(self, given: str, field: str) -> str:
        """Take in a label of the graph or a thing of the vocabulary, and return its spelling."""
        index = self.graph.index(given, field)
        label = checked_label(given, field) if index is None else self.graph.labels[index]
        if index is None and not senses(label):
            self.graph.find([given], field, self.call)  # which raises, with near spellings
        self.labels.setdefault(label, index)
        return label

    def name(self, given: str, field: str, closed: bool = False) -> Name:
        """Take in a label or an id."""
        numbered = self.graph.index(given, field) is None and _NUMBERED.fullmatch(given.strip())
        known = len(self.labels)
        name = (
            Name(self.label(numbered[1], field), int(numbered[2]))
            if numbered
            else Name(self.label(given, field))
        )
        if closed and len(self.labels) > known:
            raise InvalidArgument(f"Bad {field}: {quoted(given)} is not among the labels.", field)
        return name

    def least_counts(self, pinned: Iterable[Name] = ()) -> dict[str, int]:
        """Return the counts that are stated, or that follow from the objects that are named."""
        counts = dict(self.counts)
        related = [name for subject, _, others in self.relations for name in (subject, *others)]
        for part, names in (
            ("relations", related),
            ("colours", self.colours),
            ("kinds", self.kinds),
            ("pinned", pinned),
        ):
            for name in names:
                if name.number > self.counts.get(name.label, limits.MAX_OBJECTS):
                    raise InvalidArgument(f"Bad {part}: there is no object {quoted(str(name))}.", part)
                if name.number or part == "relations":
                    counts[name.label] = max(counts.get(name.label, 1), name.number)
        objects = sum(counts.get(label, 1) for label in self.labels)
        if objects > limits.MAX_OBJECTS:
            raise InvalidArgument(
                f"A layout holds at most {limits.MAX_OBJECTS} objects, not {objects:,}.", "counts"
            )
        return counts


def _known(word: str, field: str, kind: str) -> str:
    word = checked_label(word, field)
    if not any(not kind or kind in kind_names(entry) for entry in senses(word)):
        raise InvalidArgument(
            f"Bad {field}: {quoted(word)} is no {kind or 'thing'} of the vocabulary.", field
        )
    return word
