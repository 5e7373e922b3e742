"""What a caller asks for: labels, how many of each, where they are, and what must be absent."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from reverie.errors import InvalidArgument
from reverie.result_base import Result
from reverie.values import plain
from reverie_protos.v1 import reverie_pb2 as pb

Relations = Iterable[Sequence[str | Sequence[str]]]

DESCRIBING = "description", "counts", "relations", "colours"  # the last three add to the first, or correct it


class Statement(NamedTuple):
    """Where something must be, as in ("cat", "under", "table"). For "between", `other` may be a pair."""

    subject: str
    relation: str
    other: str | tuple[str, ...]

    @classmethod
    def from_message(cls, statement: pb.Statement) -> Self:
        others = statement.others[:]
        return cls(statement.subject, statement.relation, others[0] if len(others) == 1 else tuple(others))

    def __str__(self) -> str:
        other = self.other if isinstance(self.other, str) else " and ".join(self.other)
        return f"{self.subject} {self.relation} {other}"


@dataclass(frozen=True, repr=False)
class Description(Result):
    """What a scene must show. A bare label stands for all its objects, and "cat#1" or "cat#2" for one."""

    labels: tuple[str, ...] = ()
    counts: dict[str, int] = field(default_factory=dict, hash=False)
    relations: tuple[Statement, ...] = ()
    colours: dict[str, str] = field(default_factory=dict, hash=False)
    kinds: dict[str, str] = field(default_factory=dict, hash=False)  # such as "woman", for a person
    absent: tuple[str, ...] = ()
    imagined: tuple[str, ...] = ()  # the labels that were not asked for, and give way in a layout


def describe(message: pb.Description, value: Any, name: str) -> None:
    """Add one of the arguments in `DESCRIBING` to a request's description."""
    if name != "description":
        _add(message, name, value)
    elif isinstance(value, Description):
        for part, given in value.to_dict().items():
            _add(message, part, given)
    else:
        raise InvalidArgument("Bad description: give a Description, or give words as text.", "description")


_FORMS = {
    "counts": 'a mapping to whole numbers, such as {"cat": 2}',
    "relations": 'a list of triples, such as [("cat", "under", "table")]',
    "colours": 'a mapping, such as {"car": "red"}',
    "kinds": 'a mapping, such as {"person": "woman"}',
}


def _add(message: pb.Description, name: str, value: Any) -> None:
    try:
        if name == "relations":
            for statement in value:
                subject, relation, other = [statement] if isinstance(statement, str) else statement
                others = [other] if isinstance(other, str) else other
                message.relations.add(subject=subject, relation=relation, others=others)
        elif name in _FORMS:
            getattr(message, name).update({key: plain(item) for key, item in value.items()})
        else:
            getattr(message, name).extend([value] if isinstance(value, str) else value)
    except (TypeError, ValueError, AttributeError):
        raise InvalidArgument(f"Bad {name}: give {_FORMS.get(name, 'a list of labels')}.", name) from None
