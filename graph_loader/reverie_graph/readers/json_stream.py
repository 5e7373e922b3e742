"""JSON that is too large to hold: a long array, parts of one object, or a value on each line."""

import array
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import IO, Any

import ijson

from reverie_graph import limits
from reverie_graph.readers.files import NOT_UNICODE, InputFile

_DEPTH_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[{]}"'))
_ESCAPE = re.compile(rb"\\.", re.DOTALL)


def first_keys(start: str) -> set[str]:
    """Return the keys of the first object, as far as the start of a file shows them."""
    keys, depth = set(), 0
    with suppress(ijson.JSONError, ValueError):
        for event, value in ijson.basic_parse(start.encode(), buf_size=1024):
            depth += (event == "start_map") - (event == "end_map")
            if depth == 1 and event == "map_key":
                keys.add(value)
            if (depth == 0 and event == "end_map") or "acno" in keys:
                break
    return keys


def items(file: InputFile, prefix: str, *, pairs: bool = False) -> Iterator[Any]:
    """Yield the values at an ijson prefix, or with `pairs` the keys and values of the object there."""
    with file.text() as text:
        try:
            yield from (ijson.kvitems if pairs else ijson.items)(_Shallow(file, text), prefix, use_float=True)
        except (ijson.JSONError, ValueError) as error:
            cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
            raise file.error(
                f"is not valid JSON: {' '.join(cause.split('(right here)')[0].split())}"
            ) from error


def numbered(file: InputFile) -> InputFile:
    """Return the file, counting lines if it has a value on each, and records if not."""
    return file.counting("line" if _is_one_value_a_line(file) else "record")


def records(file: InputFile) -> Iterator[tuple[int, Any]]:
    """Yield each line's value, each item of one array, or the one object, of a `numbered` file."""
    if file.unit == "line":
        for number, line in enumerate(file.lines(), 1):
            if not line.isspace():
                yield number, _parse(file, line, number)
    else:
        yield from enumerate(items(file, "item" if _start(file).startswith("[") else ""), 1)


def _is_one_value_a_line(file: InputFile) -> bool:
    first, _, rest = _start(file).partition("\n")
    if rest.strip() and first.rstrip().endswith(("}", "]")) and rest.lstrip()[0] not in ",]}":
        return True
    return file.suffix in (".jsonl", ".ndjson") and not re.match(r"\[\s*(\{|\[|$)|\{\s*$", first)


def _start(file: InputFile) -> str:
    with file.text() as text:
        return text.read(2**16).lstrip()


def _parse(file: InputFile, line: str, number: int) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg}, at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
        raise file.error(f"is not valid JSON: {cause}.", number) from error


class _Shallow:
    """Hands text to ijson as UTF-8, and refuses deep nesting, with whose square ijson's memory grows."""

    def __init__(self, file: InputFile, text: IO[str]) -> None:
        self._file, self._text = file, text
        self._depth = 0
        self._in_string = 0
        self._unfinished_escape = b""

    def read(self, size: int) -> bytes:
        try:
            chunk = self._text.read(size).encode()
        except UnicodeEncodeError as error:
            raise self._file.error(NOT_UNICODE) from error
        # Without escapes, quotes take turns to open and close strings. Only brackets outside them nest.
        plain = _ESCAPE.sub(b"", self._unfinished_escape + chunk)
        self._unfinished_escape = b"\\" * plain.endswith(b"\\")
        parts = plain.translate(_DEPTH_STEPS, _NOT_STRUCTURE).split(b'"')
        steps = array.array("b", b"".join(parts[self._in_string :: 2]))
        self._in_string ^= (len(parts) - 1) % 2
        if max(accumulate(steps, initial=self._depth)) > limits.MAX_JSON_DEPTH:
            raise self._file.error(f"nests deeper than the limit of {limits.MAX_JSON_DEPTH} levels.")
        self._depth += sum(steps)
        return chunk
