"""What a reader yields, and typed values as the text that a person sees in them."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from typing import Any
from uuid import UUID

import numpy as np

from reverie_graph.boxes import BoxForm

# How a box is written, its four numbers, and its image's width and height. Numbers may still be text.
Box = tuple[BoxForm, Sequence[Any], Sequence[Any]]
# A line or row number (0 for none), an image id, some of the image's labels, and a box that they fill.
# Records that share an id add up.
Record = tuple[int, str, Sequence[str], Box | None]

UNCALCULATED = "#FORMULA!"  # stands for a formula that was saved without its result

BLANK = -np.inf  # stands for a box's number, or a size, that is not given
NO_SIZE = (BLANK, BLANK)
UNREADABLE = (np.nan,) * 4  # stands for a box that is not four numbers

_DENIABLE = "present found seen detected visible checked confirmed approved accepted verified correct agree"
_YES = f"true t yes y x + ✓ ✔ positive pos accept ja oui si sí wahr vrai {_DENIABLE}"
_NO = "false f no n ✗ ✘ absent missing negative neg unsure reject rejected nein non nee falsch faux"
_DENIED = [no + yes for no in ("not ", "not_", "not-", "not", "un", "in", "dis") for yes in _DENIABLE.split()]
_ANSWERS = dict.fromkeys(_YES.split(), 1.0) | dict.fromkeys(["", "-", *_NO.split(), *_DENIED], 0.0)
_SHOWN_AS_THEY_ARE = (date, time, timedelta, Decimal, UUID)


class BadValue(Exception):
    """The line, row or record that is being read cannot be used. Whoever catches this says which it is."""


def text_of(value: object) -> str:
    """Return a label or id as text, and "" for a missing one."""
    if isinstance(value, str | int):
        return str(value)
    if value is None:
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, float):
        # A column with gaps holds 12 as 12.0. From 15 digits on, a spreadsheet's float has lost some.
        return "" if value != value else f"{value:.15g}"
    if isinstance(value, (*_SHOWN_AS_THEY_ARE, Real)):
        return str(value)
    raise BadValue(f"a {type(value).__name__} stands where text or a number should be")


def as_cell(value: object) -> Any:
    """Return a value from JSON or Parquet as a table holds it: text, a list or an object."""
    return value if isinstance(value, str | list | dict) else text_of(value)


@lru_cache(4096)
def amount(value: object) -> float | None:
    """Return 1 for a yes, 0 for a no or an empty cell, a number as it is, and None for anything else."""
    text = "" if value is None else str(value).strip().lower()
    try:
        number = _ANSWERS[text] if text in _ANSWERS else float(text.replace(",", ".").replace("_", "?"))
    except ValueError:
        return None
    return number if np.isfinite(number) else None
