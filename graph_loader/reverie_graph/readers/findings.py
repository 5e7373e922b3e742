"""What a reader yields. It changes nothing that it is given: all that it learns comes back as these."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from reverie_graph.boxes import BoxForm

# Where an id names one image: everywhere, only within its file, or nobody knows. "rows" are not ids at all,
# but the numbers of rows, so two files never share an image by them.
IdScope = Literal["global", "file", "unknown", "rows"]

# A box's four numbers, then its image's width and height. Each is as the file has it: a number, text or None.
Box = Sequence[Any]

# A line or row number (0 for none), an image id, some of the image's labels, and a box that they fill.
# Records that share an id add up.
Record = tuple[int, str, Sequence[str], Box | None]


@dataclass(frozen=True)
class Terms:
    """How to take the records that follow."""

    unit: str = "line"  # what their numbers count
    boxes: BoxForm = field(default_factory=BoxForm)
    has_ids: bool = True  # if not, the rows are numbered instead
    is_exact: bool = False  # no person or spreadsheet has touched the ids and labels


@dataclass(frozen=True)
class Synonyms:
    """Other names that the corpus gives a label."""

    label: str
    names: Sequence[str]


@dataclass(frozen=True)
class Pictures:
    """The names of the images' own files, by id, where the ids are something else."""

    names: dict[str, str]


@dataclass(frozen=True)
class Understood:
    """A decision about a file, for the user to check."""

    text: str


@dataclass(frozen=True)
class Counted:
    """How many things of one kind were set aside or merged."""

    what: str
    number: int = 1


@dataclass(frozen=True)
class Warned:
    text: str


class Probabilities(dict[str, dict[str, tuple[float | None, float]]]):
    """From a, to b, to n(a,b) if it is known, and P(b|a). What a reader finds in a file with no images."""


Note = Understood | Counted | Warned
Finding = Record | Terms | Synonyms | Pictures | Note | Probabilities
