"""Typed values as the text that a person sees in them."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal
from numbers import Real
from uuid import UUID

UNCALCULATED = "#FORMULA!"  # stands for a formula that was saved without its result

_SHOWN_AS_THEY_ARE = (int, date, time, timedelta, Decimal, UUID)


def text_of(value: object) -> str:
    """Return a label or id as text, and "" for a missing one. Raise TypeError for anything else."""
    if isinstance(value, str):
        return value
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
    raise TypeError(f"a {type(value).__name__} stands where text or a number should be")
