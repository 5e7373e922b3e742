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
from reverie_graph.readers.files import HEAD_BYTES, NOT_UNICODE, InputFile

_FIRST_RECORDS = 10  # the very first may be an image with no labels, which shows little of its format
_DECODER = json.JSONDecoder()
_DEPTH_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[{]}"'))
_ESCAPE = re.compile(rb"\\.", re.DOTALL)


def first_records(start: str) -> list[Any]:
    """Return a file's first few values, or the first items of its array, as far as its start shows them."""
    text, found = start.removeprefix("["), list[Any]()
    with suppress(ValueError, RecursionError):
        while len(found) < _FIRST_RECORDS and (text := text.lstrip(", \t\r\n")):
            value, end = _DECODER.raw_decode(text)
            found.append(value)
            text = text[end:]
        return found
    builder = ijson.ObjectBuilder()  # it keeps what it has of a value that is cut short
    with suppress(ijson.JSONError, ValueError):
        for event, value in ijson.basic_parse(text.encode(), buf_size=1024, use_float=True):
            builder.event(event, value)
            if event == "map_key":  # the key stays, even if its value is cut off
                builder.event("string", "")
    return [*found, builder.value] if hasattr(builder, "value") else found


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


def records(file: InputFile) -> Iterator[tuple[int, Any]]:
    """Yield each line's value, each item of one array, or the one object."""
    if is_one_value_a_line(file):
        yield from ((at, _parse(file, line, at)) for at, line in enumerate(file.lines(), 1) if line.strip())
        return
    file.unit = "record"
    if (start := file.start()).startswith("{") and len(file.head()) < HEAD_BYTES and "\ufffd" not in start:
        # A corpus may be many small files, for which streaming costs several times as much.
        with suppress(ValueError, RecursionError):  # streaming then says what is wrong
            yield 1, json.loads(start)
            return
    yield from enumerate(items(file, "item" if start.startswith("[") else ""), 1)


def is_one_value_a_line(file: InputFile) -> bool:
    first, _, rest = file.start().replace("\r", "\n").partition("\n")
    if rest.strip() and first.rstrip().endswith(("}", "]")) and rest.lstrip()[0] not in ",]}":
        return True
    return file.suffix in (".jsonl", ".ndjson") and not re.match(r"\[\s*(\{|\[|$)|\{\s*$", first)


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
