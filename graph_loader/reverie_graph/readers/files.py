"""One input file: its bytes, its text, and errors that name it."""

import gzip
import io
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from reverie_graph import limits
from reverie_graph.errors import CorpusError
from reverie_graph.options import ReadOptions
from reverie_graph.summary import Summary

HEAD_BYTES = 2**16
_GZIP = b"\x1f\x8b"

NOT_UNICODE = (
    "is not UTF-8 text. Name the file's encoding with --encoding "
    "(Excel's plain CSV is often windows-1252), or save it as UTF-8."
)


@dataclass(slots=True)
class InputFile:
    """A file that may be gzipped. It can be opened any number of times."""

    path: Path
    size: int
    options: ReadOptions
    summary: Summary
    unit: str = "line"  # what a record's number counts
    _open: IO[bytes] | None = None

    @property
    def name(self) -> str:
        """The name in lower case, without .gz."""
        return self.path.name.lower().removesuffix(".gz")

    @property
    def suffix(self) -> str:
        _, dot, suffix = self.name.rpartition(".")
        return dot + suffix if dot else ""

    @property
    def position(self) -> int:
        """How many of the bytes on disk have been read."""
        return self.size if self._open is None or self._open.closed else self._open.tell()

    def error(self, message: str, place: int = 0) -> CorpusError:
        return CorpusError(f"{self.path}{f', {self.unit} {place}' if place else ''}: {message}")

    def explain(self, decision: str) -> None:
        """Record how the file was understood."""
        self.summary.understood.append(f"{self.path.name}: {decision}")

    def count(self, what: str, number: int = 1) -> None:
        if number:
            self.summary.counts[what] += number

    def check_unpacked(self, unpacked: int, packed: int | None = None) -> None:
        if unpacked > limits.most_unpacked(self.size if packed is None else packed):
            raise self.error(
                f"unpacks to more than the limit of {limits.UNPACKED_ALLOWANCE >> 20} MB plus "
                f"{limits.UNPACKED_RATIO} times its size. If it is sound, unpack it, or save it as plain CSV."
            )

    @contextmanager
    def binary(self) -> Iterator[io.BufferedReader]:
        """Open the unpacked bytes."""
        try:
            with self.path.open("rb", buffering=HEAD_BYTES) as stored:
                self._open = stored
                packed = stored.peek().startswith(_GZIP)
                yield io.BufferedReader(_Unpacked(self, stored), HEAD_BYTES) if packed else stored
        except OSError as error:
            raise self.error(f"cannot be read: {error.strerror or error}.") from error
        except UnicodeError as error:
            raise self.error(f"is cut short, or not in the encoding expected ({error}).") from error
        finally:
            self._open = None

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """Open the unpacked bytes for a library that jumps about in them."""
        with self.binary() as stream:
            yield stream if stream.seekable() else io.BytesIO(stream.read())

    @contextmanager
    def text(self) -> Iterator[io.TextIOWrapper]:
        """Open the text. Bytes that are not text become surrogates, which labels and ids may not hold."""
        with self.binary() as stream:
            yield io.TextIOWrapper(stream, self._encoding(stream.peek()), "surrogateescape")

    def lines(self) -> Iterator[str]:
        with self.text() as stream:
            longest = limits.MAX_LINE_CHARACTERS
            while line := stream.readline(longest):
                if len(line) == longest:
                    raise self.error(f"has a line longer than the limit of {longest:,} characters.")
                yield line

    def head(self) -> bytes:
        with self.binary() as stream:
            return stream.read(HEAD_BYTES)

    def whole(self, limit: int = limits.MAX_DOCUMENT_BYTES) -> bytes:
        with self.binary() as stream:
            plain = stream.seekable()
            content = stream.read() if plain and self.size <= limit else stream.read(limit + 1)
        if len(content) > limit:
            raise self.error(f"is larger than this format's limit of {limit >> 20} MB.")
        return content

    def decode(self, content: bytes, errors: str = "surrogateescape") -> str:
        try:
            return content.decode(self._encoding(content), errors)
        except UnicodeError as error:
            raise self.error(f"is cut short, or not in the encoding expected ({error}).") from error

    def _encoding(self, start: bytes) -> str:
        marked = json.detect_encoding(start)  # by the byte-order mark, whatever the text is
        return self.options.encoding or marked if marked == "utf-8" else marked


class _Unpacked(io.RawIOBase):
    """A gzip stream that stops at the limit."""

    def __init__(self, file: InputFile, stored: io.BufferedReader) -> None:
        self._file, self._stored = file, stored
        self._stream = gzip.GzipFile(fileobj=stored)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._stream.readinto(buffer)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise self._file.error(f"is a damaged or incomplete gzip file ({error}).") from error
        self._file.check_unpacked(self._stream.tell(), self._stored.tell())
        return size


def input_file(path: str | os.PathLike[str], options: ReadOptions, summary: Summary) -> InputFile:
    """Return a file that the user named."""
    path = Path(path)
    if not path.exists():
        raise CorpusError(f"{path}: no such file or folder.")
    if not path.is_file():
        raise CorpusError(f"{path}: is not an ordinary file. Save a pipe's output to a file first.")
    return InputFile(path, path.stat().st_size, options, summary)


def is_text(value: str) -> bool:
    """Whether every byte was decoded."""
    return value.isascii() or value.encode(errors="replace").decode() == value
