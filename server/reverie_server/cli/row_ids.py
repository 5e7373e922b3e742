"""Ids for rows that have none, such that giving a file again, or grown, adds only what is new."""

import hashlib
from collections.abc import Iterable, Iterator


def chained_ids(file_name: str, rows: Iterable[str]) -> Iterator[str]:
    """Yield an id for each row: a hash of the file's name and of every row so far."""
    digest = hashlib.sha256(ascii(file_name).encode())
    for row in rows:
        digest.update(ascii(row).encode())
        yield digest.hexdigest()[:24]
