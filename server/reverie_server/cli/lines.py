"""Reading a file or a pipe line by line, without waiting for lines that have not come yet."""

import codecs
import io
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import cast

from reverie import InvalidArgument

_MOST_BYTES = 2**20


@contextmanager
def arriving_lines(name: str, encoding: str | None) -> Iterator[Iterator[list[str]]]:
    """Open a file, or "-" for standard input, for its non-empty lines: as many at a time as have come."""
    with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file:
        yield _batches(cast(io.BufferedReader, file), name, encoding)


def _batches(file: io.BufferedReader, name: str, encoding: str | None) -> Iterator[list[str]]:
    data, unfinished = file.read1(_MOST_BYTES), ""
    try:
        # json's function goes by the byte-order mark.
        decoder = codecs.getincrementaldecoder(encoding or json.detect_encoding(data))()
        while True:
            text = unfinished + decoder.decode(data, final=not data) + "\n" * (not data)
            *lines, unfinished = text.replace("\r", "\n").split("\n")
            if whole := [line for line in lines if line.strip()]:
                yield whole
            if not data:
                return
            data = file.read1(_MOST_BYTES)
    except (UnicodeError, LookupError) as error:
        raise InvalidArgument(f"{name}: {error}. Save it as UTF-8, or name its --encoding.") from None
