"""ADE20K's index_ade20k.mat. An image has its scene, and the objects that are more than parts of others."""

import struct
import zlib
from collections.abc import Iterator
from typing import IO

import numpy as np
from scipy.io import loadmat

from reverie_graph.readers.files import InputFile
from reverie_graph.readers.values import Record

_HEADER_BYTES = 128
_COMPRESSED = 15
_UNNAMED = "-"
_RESPELT = {"mountain snowy": "snowy mountain", "childs room": "child's room", "widows walk": "widow's walk"}


def read(file: InputFile, labels: str) -> Iterator[Record]:
    # scipy has no one type for a bad file.
    with file.seekable() as stream, file.expecting("ADE20K index in MATLAB 5's format", Exception):
        file.check_unpacked(_declared_size(stream))
        index = loadmat(stream, variable_names=["index"])["index"][0, 0]
        images = [str(name[0]).removesuffix(".jpg") for name in index["filename"].ravel()]
        objects = [str(name[0]).split(",") for name in index["objectnames"].ravel()]
        scenes = [_plain(str(name[0])) if labels != "objects" else "" for name in index["scene"].ravel()]
        whole = (index["objectPresence"] > index["objectIsPart"]).reshape(len(objects), len(images))
    names = [name for name, *_ in objects]
    for image, scene, present in zip(images, scenes, whole.T, strict=True):
        yield 0, image, [scene, *(names[at] for at in np.flatnonzero(present) if names[at] != _UNNAMED)], None
    for at in np.flatnonzero(whole.any(axis=1)):
        file.synonyms.setdefault(names[at], set()).update(objects[at][1:])


def _plain(scene: str) -> str:
    """Return "living room" for living_room, "church" for church/outdoor, and nothing for "~not labeled"."""
    name = scene.partition("/")[0].replace("_", " ")
    return "" if name.startswith("~") else _RESPELT.get(name, name)


def _declared_size(stream: IO[bytes]) -> int:
    """Add up the sizes that the variables give for themselves, without unpacking them."""
    total = 0
    stream.seek(_HEADER_BYTES - 2)
    tag = struct.Struct("<II" if stream.read(2) == b"IM" else ">II")
    while start := stream.read(tag.size):
        kind, size = tag.unpack(start)
        end = stream.tell() + size
        if kind == _COMPRESSED:
            _, size = tag.unpack(zlib.decompressobj().decompress(stream.read(min(size, 4096)), tag.size))
        total += size
        stream.seek(end)
    stream.seek(0)
    return total
