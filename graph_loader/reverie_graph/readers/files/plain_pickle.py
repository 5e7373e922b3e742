"""Unpickling of plain data alone. No opcode that imports or calls exists here, so no code can run."""

import io
import pickle
import struct
from collections.abc import Callable
from typing import Any, ClassVar

from reverie_graph import limits
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.values import BadValue

MAX_STEPS = 20_000_000
MAX_OBJECTS = 1_000_000  # lists and dicts; also the values waiting for one
MAX_REMEMBERED = 5_000_000
_MAX_NESTING = 8

_CONTAINERS = "DICT EMPTY_DICT LIST EMPTY_LIST EMPTY_SET FROZENSET"
_OTHERS = """PROTO FRAME STOP MARK NONE INT BININT BININT1 BININT2 LONG LONG1 FLOAT BINFLOAT STRING BINSTRING
    SHORT_BINSTRING UNICODE BINUNICODE SHORT_BINUNICODE BINBYTES SHORT_BINBYTES TUPLE TUPLE1 TUPLE2 TUPLE3
    EMPTY_TUPLE APPEND APPENDS SETITEM SETITEMS ADDITEMS GET BINGET LONG_BINGET PUT BINPUT LONG_BINPUT
    MEMOIZE"""
_SCALARS = {str, bytes, int, float}


def load(file: InputFile) -> Any:
    with file.binary(limits.MAX_PICKLE_BYTES) as stream:
        content = stream.read()
    if content.partition(b"\n")[0].endswith(b"\r") and content.startswith(b"("):
        content = content.replace(b"\r\n", b"\n")  # Python 2 on Windows wrote text pickles so
    encoding = file.options.encoding or "utf-8"
    try:
        return _PlainUnpickler(io.BytesIO(content), encoding=encoding, errors="surrogateescape").load()
    except (pickle.PickleError, EOFError, ValueError, LookupError, TypeError, AttributeError, struct.error):
        raise file.error("is not a whole pickle: it is damaged or cut short.") from None


# This is the Python unpickler. The C one cannot be denied opcodes, and allocates whatever a file asks for.
class _PlainUnpickler(pickle._Unpickler):
    stack: list[Any]
    metastack: list[Any]
    memo: dict[int, Any]
    steps = containers = 0

    def check_size(self) -> None:
        if len(self.metastack) > _MAX_NESTING:
            raise BadValue("this pickle nests too deeply")
        waiting = len(self.stack) + sum(map(len, self.metastack))
        if self.steps > MAX_STEPS or len(self.memo) > MAX_REMEMBERED or waiting > MAX_OBJECTS:
            raise BadValue("this pickle holds more values than the limit")

    def forbid(self) -> None:
        raise BadValue(
            "this pickle holds more than plain text, numbers, lists and dicts, so it could run code"
        )

    dispatch: ClassVar[dict[int, Any]] = dict.fromkeys(range(256), forbid)


def _guarded(name: str) -> Callable[[_PlainUnpickler], None]:
    step: Any = pickle._Unpickler.dispatch[getattr(pickle, name)[0]]
    makes_container, makes_tuple = name in _CONTAINERS.split(), "TUPLE" in name

    def guarded(self: _PlainUnpickler) -> None:
        step(self)
        self.steps += 1
        if not self.steps % 4096:
            self.check_size()
        # Hashing a nested tuple can take exponential time, or overflow the C stack.
        if makes_tuple and not _SCALARS.issuperset(map(type, self.stack[-1])):
            raise BadValue("this pickle nests values inside a tuple")
        if makes_container:
            self.containers += 1
            if self.containers > MAX_OBJECTS:
                raise BadValue("this pickle holds more lists and dicts than the limit")

    return guarded


_PlainUnpickler.dispatch |= {
    getattr(pickle, name)[0]: _guarded(name) for name in f"{_CONTAINERS} {_OTHERS}".split()
}
