"""Printing. Labels are other people's text, so nothing reaches the terminal that it would obey."""

import dataclasses
import json
import sys
from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from typing import Any, TextIO

from reverie import Layout
from reverie.text import printable

AS_JSON = ContextVar("as_json", default=False)  # a command both emits and says; this decides which is seen


def emit(*values: object) -> None:
    """With --json, print each dict or dataclass as one line."""
    for value in values if AS_JSON.get() else ():
        print(json.dumps(value, default=_fields))


def say(text: str = "") -> None:
    if not AS_JSON.get():
        _write(text, sys.stdout)


def note(text: str) -> None:
    _write(text, sys.stderr)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns: numbers to the right, fractions to three decimals."""
    rows = list(rows)
    lines = [[printable(_cell(value)) for value in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    sides = [">" if any(type(row[at]) in (int, float) for row in rows) else "<" for at in range(len(header))]
    for line in lines:
        cells = (f"{cell:{side}{width}}" for cell, side, width in zip(line, sides, widths, strict=True))
        say("  ".join(cells).rstrip())


def listed(labels: Iterable[str]) -> str:
    """Join labels with commas, quoting those that hold one."""
    return ", ".join(printable(f'"{label}"' if "," in label else label) for label in labels)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if type(value) is int else "" if value is None else str(value)


def _fields(value: Any) -> dict[str, object]:
    fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Layout):  # JSON would take its objects for plain tuples
        fields |= {name: [each._asdict() for each in fields[name]] for name in ("objects", "backdrop")}
    return fields


def _write(text: str, stream: TextIO) -> None:
    text = "\n".join(map(printable, text.split("\n")))
    print(text.encode(stream.encoding, "backslashreplace").decode(stream.encoding), file=stream)
