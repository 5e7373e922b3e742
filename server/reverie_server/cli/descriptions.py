"""The flags that say how many of a thing there are, where, and of what colour."""

import argparse
import csv
from typing import Any

from reverie import Description, Statement


def add_description_options(parser: argparse.ArgumentParser) -> None:
    for flag, read, form, meaning in (
        ("--count", _count, "LABEL=N", "exactly so many, as in cat=2"),
        ("--relation", _relation, "A,RELATION,B", "where something is, as in cat,under,table"),
        ("--colour", _setting, "LABEL=COLOUR", "for the drawing, as in car=red"),
        ("--kind", _setting, "LABEL=KIND", "what to draw it as, as in person#2=woman"),
    ):
        parser.add_argument(
            flag, action="append", default=[], type=read, metavar=form, help=f"{meaning}; may repeat"
        )


def description_options(args: argparse.Namespace) -> dict[str, Any]:
    given = Description((), dict(args.count), tuple(args.relation), dict(args.colour), dict(args.kind))
    return {"description": given} if given != Description() else {}


def _setting(text: str) -> tuple[str, str]:
    label, _, value = text.rpartition("=")
    if not (label and value):
        raise argparse.ArgumentTypeError("write a label, an equals sign and a value, as in cat=2 or car=red")
    return label, value


def _count(text: str) -> tuple[str, int]:
    label, number = _setting(text)
    if not number.strip().isdecimal():
        raise argparse.ArgumentTypeError("write the count in digits, as in cat=2")
    return label, int(number)


def _relation(text: str) -> Statement:
    parts = next(csv.reader(text.splitlines(), skipinitialspace=True), [])  # a label with a comma is quoted
    if len(parts) not in (3, 4):
        raise argparse.ArgumentTypeError("write it as cat,under,table, or as cat,between,dog,horse")
    subject, relation, *others = parts
    return Statement(subject, relation, others[0] if len(others) == 1 else tuple(others))
