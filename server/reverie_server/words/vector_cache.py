"""Vectors on disk, which all graphs and processes share. Whatever goes wrong with it costs only time."""

import hashlib
import sqlite3
import zlib
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np

from reverie_graph.downloads.cache import cache_folder
from reverie_server.words.model import Model, Vectors

_CREATE = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB, checksum INTEGER)"
_READ = "SELECT key, vector, checksum FROM vectors WHERE key = ?"
_WRITE = "INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)"


def vectors_of(texts: Sequence[str], model: Model) -> Vectors:
    """Return a row for each text, computing only those that are not on disk."""
    path = cache_folder() / "vectors" / f"{model.id}.sqlite"
    keys = [hashlib.blake2b(text.encode(), digest_size=16).digest() for text in texts]
    held = {
        key: vector
        for key, vector, checksum in _run(path, _READ, [(key,) for key in keys])
        if isinstance(key, bytes) and isinstance(vector, bytes) and zlib.crc32(key + vector) == checksum
    }
    new = []
    for key, text in zip(keys, texts, strict=True):
        if key not in held:
            held[key] = model.vector(text).tobytes()
            new.append((key, held[key], zlib.crc32(key + held[key])))
    if new:
        _run(path, _WRITE, new)
    return np.frombuffer(b"".join(held[key] for key in keys), np.int8).reshape(-1, model.dimensions)


def _run(path: Path, statement: str, arguments: Sequence[Sequence[object]]) -> list[Any]:
    """Run a statement for each set of arguments, and return all the rows: none, if the file is unusable."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(_CREATE)
            database.execute("BEGIN")
            return [row for values in arguments for row in database.execute(statement, values)]
    except (OSError, sqlite3.OperationalError):  # read-only, full or busy
        return []
    except sqlite3.DatabaseError:  # damaged
        with suppress(OSError):
            path.unlink()
        return []
