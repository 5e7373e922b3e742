"""One input file: its bytes, its text, what reading it has shown, and errors that name it."""

import gzip
import io
import json
import os
import re
import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, AnyStr, TypeVar, cast

from reverie_graph import limits
from reverie_graph.errors import CorpusError
from reverie_graph.readers.options import ReadOptions
from reverie_graph.readers.summary import Summary
from reverie_graph.readers.values import BadValue

HEAD_BYTES = 2**16
PICTURE_SUFFIX = re.compile(r"\.(jpe?g|png|gif|tiff?|webp|bmp)\s*$", re.IGNORECASE)
_GZIP = b"\x1f\x8b"

T = TypeVar("T")
Probabilities = dict[str, dict[str, tuple[float | None, float]]]  # by a and b: n(a,b) if known, and P(b|a)

NOT_UNICODE = (
    "is not UTF-8 text. Name the file's encoding with --encoding "
    "(Excel's plain CSV is often windows-1252), or save it as UTF-8."
)

ONE_IMAGE_A_FILE = "If each file is one image, say --id-path _file."

EXPORTED_EDGES = (
    "is an export of a graph's edges. It holds no images, so no graph can be counted from it. "
    "Export the graph again with `reverie export --images -o images.jsonl`, and load that."
)


@dataclass(eq=False, slots=True)
class InputFile:
    """A file that may be gzipped. It can be opened any number of times."""

    path: Path
    size: int
    options: ReadOptions
    summary: Summary = field(default_factory=Summary)  # shared by a corpus's files, as the memory is
    memory: dict[Hashable, Any] = field(default_factory=dict)

    # What its reader has found so far.
    unit: str = "line"  # what the number in an error counts
    number: int = 0  # of the line, row or record that is being read
    has_ids: bool = True  # if not, its rows are numbered instead
    is_exact: bool = False  # no person or spreadsheet has touched its ids and labels
    pictures: dict[str, str] = field(default_factory=dict)  # their names by id, where ids are something else
    synonyms: dict[str, set[str]] = field(default_factory=dict)  # other names that it gives its labels
    matrix: Probabilities | None = None  # what it holds instead of images

    _stored: IO[bytes] | None = None  # while it is open
    _unpacked_size: int | None = None  # if it is gzipped

    @property
    def name(self) -> str:
        """The name in lower case, without .gz."""
        return self.path.name.lower().removesuffix(".gz")

    @property
    def suffix(self) -> str:
        _, dot, suffix = self.name.rpartition(".")
        return dot + suffix if dot else ""

    @property
    def stem(self) -> str:
        """The name as it is spelt, without its suffixes."""
        return self.path.name[: len(self.name) - len(self.suffix)]

    @property
    def position(self) -> int:
        """How many of the bytes on disk have been read."""
        return self.size if self._stored is None or self._stored.closed else self._stored.tell()

    def each(self, items: Iterable[T], unit: str = "line") -> Iterator[T]:
        """Yield the items and count them, so that an error names the one that is being read."""
        self.unit = unit
        for self.number, item in enumerate(items, 1):
            yield item

    def understood(self, decision: str) -> None:
        """Put something that was decided about the file in the summary, for the user to check."""
        self.summary.understood.append(f"{self.path.name}: {decision}")

    def remembered(self, key: Hashable, look_up: Callable[[], T]) -> T:
        """Look something up once for the whole corpus, such as the list of classes in a folder."""
        if key not in self.memory:
            self.memory[key] = look_up()
        return cast(T, self.memory[key])

    def error(self, message: str, number: int = 0) -> CorpusError:
        return CorpusError(f"{self.path}{f', {self.unit} {number}' if number else ''}: {message}")

    @contextmanager
    def expecting(self, kind: str, *faults: type[Exception]) -> Iterator[None]:
        """Turn what a library raises about a damaged file into an error that names the file."""
        try:
            yield
        except (CorpusError, BadValue):
            raise
        except faults as error:
            cause = f"is not a sound {kind} ({str(error.__cause__ or error)[:200]})."
            raise self.error(
                f'has no "{error.args[0]}".' if type(error) is KeyError else cause, self.number
            ) from error

    def check_unpacked(self, unpacked: int, packed: int = 0) -> None:
        if unpacked > limits.UNPACKED_ALLOWANCE + limits.UNPACKED_RATIO * (packed or self.size):
            raise self.error(
                f"unpacks to more than the limit of {limits.UNPACKED_ALLOWANCE >> 20} MB plus "
                f"{limits.UNPACKED_RATIO} times its size. If it is sound, unpack it, or save it as plain CSV."
            )

    @contextmanager
    def binary(self, limit: int = 0) -> Iterator["io.BufferedReader[Any]"]:
        """Open the unpacked bytes, unless they are more than a limit."""
        try:
            with io.BufferedReader(io.FileIO(self.path)) as stored:
                self._stored = stored
                if is_packed := stored.peek().startswith(_GZIP):
                    self._measure(stored)
                if 0 < limit < (self._unpacked_size or self.size):
                    raise self.error(f"is larger than this format's limit of {limit >> 20} MB.")
                yield io.BufferedReader(gzip.GzipFile(fileobj=stored), HEAD_BYTES) if is_packed else stored
        except OSError as error:
            raise self.error(f"cannot be read: {error.strerror or error}.") from error
        except UnicodeError as error:
            raise self.error(f"is cut short, or not in the encoding expected ({error}).") from error
        finally:
            self._stored = None

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """Open the unpacked bytes for a library that seeks in them, which is slow in a gzip stream."""
        with self.binary() as stream:
            yield stream if self._unpacked_size is None else io.BytesIO(stream.read())

    @contextmanager
    def text(self, limit: int = 0) -> Iterator[io.TextIOWrapper]:
        """Open the text. Bytes that are not text become surrogates, which labels and ids may not hold."""
        with self.binary(limit) as stream:
            yield io.TextIOWrapper(stream, self._encoding(stream.peek()), "surrogateescape")

    def lines(self) -> Iterator[str]:
        with self.text() as stream:
            longest = limits.MAX_LINE_CHARACTERS
            while line := stream.readline(longest):
                if len(line) == longest:
                    raise self.error(f"has a line longer than the limit of {longest:,} characters.")
                yield line

    def contains(self, pattern: str) -> bool:
        """Whether a short pattern is anywhere in the text."""
        with self.text() as stream:
            return any(re.search(pattern, piece) for piece in pieces(stream))

    def head(self) -> bytes:
        if self.memory.get("head", [None])[0] is not self:  # it is asked for several times running
            with self.binary() as stream:
                self.memory["head"] = self, stream.read(HEAD_BYTES)
        return bytes(self.memory["head"][1])

    def start(self) -> str:
        """Return the text of the head, from its first character that is not white space."""
        return (head := self.head()).decode(self._encoding(head), "replace").lstrip()

    def whole_text(self) -> str:
        with self.text(limits.MAX_DOCUMENT_BYTES) as stream:
            return stream.read()

    def _measure(self, stored: IO[bytes]) -> None:
        """Unpack the file without keeping it, so that a huge or damaged one is refused before parsing."""
        if self._unpacked_size is None:
            stream = gzip.GzipFile(fileobj=stored)
            try:
                while stream.read(2**20):
                    self.check_unpacked(stream.tell(), stored.tell())
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise self.error(f"is a damaged or incomplete gzip file ({error}).") from error
            self._unpacked_size = stream.tell()
            stored.seek(0)

    def _encoding(self, start: bytes) -> str:
        marked = json.detect_encoding(start)  # it goes by byte-order marks, so it suits any text
        return self.options.encoding or marked if marked == "utf-8" else marked


def input_file(path: str | os.PathLike[str], options: ReadOptions) -> InputFile:
    """Return a file that the user named."""
    path = Path(path)
    if not path.exists():
        raise CorpusError(f"{path}: no such file or folder.")
    if not path.is_file():
        raise CorpusError(f"{path}: is not an ordinary file. Save a pipe's output to a file first.")
    return InputFile(path, path.stat().st_size, options)


def pieces(stream: IO[AnyStr]) -> Iterator[AnyStr]:
    """Yield a stream in pieces that overlap, so that anything short is whole in one of them."""
    piece = stream.read(0)
    while chunk := stream.read(2**20):
        yield (piece := piece[-4096:] + chunk)


def is_text(value: str) -> bool:
    """Whether every byte was decoded."""
    return value.isascii() or value.encode(errors="replace").decode() == value


def without_picture_suffix(name: str) -> str:
    return PICTURE_SUFFIX.sub("", name)


def picture_key(name: str) -> str:
    """Return what the names of one picture have in common, whichever folder and suffix a tool gives it."""
    return without_picture_suffix(name.replace("\\", "/").rpartition("/")[2]).casefold()
