"""Finding one picture under two ids: in COCO's instances and its key points, or in two exports of one set."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np
from scipy import sparse

from reverie_graph.readers import Format
from reverie_graph.readers.files import InputFile, picture_key
from reverie_graph.readers.nested.forms import IdScope

_AGREEMENT = 0.8  # of the pictures that two sources name alike: so many must have the same labels in both
_VARIED = 3  # different sets of labels, from which on a full agreement is no accident
_SPLIT = re.compile(r"(?:(?<![a-z])|(?<=train))(train|val|test)")


@dataclass(eq=False)
class Source:
    """A file, and the images that were first met in it."""

    file: InputFile
    kind: Format
    scope: IdScope
    start: int  # the number of the first of them


@dataclass
class _Set:
    """One file of many images, or one folder of files with an image each."""

    path: Path
    kind: Format
    images: dict[str, int | None] = field(default_factory=dict)  # by picture; None if two have its name


def same_pictures(
    sources: Sequence[Source], ids: list[str], has_label: sparse.csr_array, is_certain: bool
) -> Iterator[dict[int, int]]:
    """Yield, for each two sets that share pictures, the number of the earlier image for each later one."""
    if len({source.kind.title for source in sources}) < 2 and sum(bool(s.file.pictures) for s in sources) < 2:
        return
    for a, b, pairs in _shared(_sets(_pictures(sources, ids))):
        # Within one format, ids have already decided, unless they are not the pictures' names.
        if (a.kind.title == b.kind.title and a.kind.module != "formats.coco") or _are_splits(a.path, b.path):
            continue
        if is_certain or _agree(has_label, a, b, pairs):
            yield pairs
        else:
            sources[0].file.summary.warnings.append(
                f"{len(pairs):,} pictures have the same names in {a.path} and {b.path}, but other labels, so "
                "they count as different images. If they are the same, say --shared-ids merge."
            )


def copies(
    images: Iterable[tuple[Source, str, int]], has_label: sparse.csr_array
) -> Iterator[dict[int, int]]:
    """Yield the same for images that only share ids, if all that two sets share have just the same labels."""

    def labels(image: int) -> frozenset[int]:
        return frozenset(has_label.indices[has_label.indptr[image] : has_label.indptr[image + 1]].tolist())

    for a, b, pairs in _shared(_sets(images)):
        are_equal = all(labels(later) == labels(earlier) for later, earlier in pairs.items())
        if are_equal and len(set(map(labels, pairs))) >= _VARIED and not _are_splits(a.path, b.path):
            yield pairs


def _pictures(sources: Sequence[Source], ids: list[str]) -> Iterator[tuple[Source, str, int]]:
    for source, end in zip(sources, [*(source.start for source in sources[1:]), len(ids)], strict=True):
        for image in range(source.start, end):
            is_name = source.scope == "file" or not ids[image].isdecimal()
            yield source, picture_key(source.file.pictures.get(ids[image]) or ids[image] * is_name), image


def _sets(images: Iterable[tuple[Source, str, int]]) -> list[_Set]:
    """Group images, each given by its source, its name and its number."""
    sets: dict[tuple[Path, str], _Set] = {}
    for source, named in groupby(images, key=itemgetter(0)):
        path = source.file.path.parent if source.scope == "file" else source.file.path
        own = sets.setdefault((path, source.kind.title), _Set(path, source.kind))
        for _, name, image in named if source.scope != "rows" else ():
            if name:
                own.images[name] = None if name in own.images else image
    return list(sets.values())


def _shared(sets: list[_Set]) -> Iterator[tuple[_Set, _Set, dict[int, int]]]:
    """Yield each two sets that share names, with the earlier image for each later one."""
    seen: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    shared: defaultdict[tuple[int, int], dict[int, int]] = defaultdict(dict)
    for at, own in enumerate(sets):
        for name, image in own.images.items():
            if image is not None:
                for earlier, first in seen[name][:8]:
                    shared[earlier, at][image] = first
                seen[name].append((at, image))
    for (earlier, later), pairs in shared.items():
        yield sets[earlier], sets[later], pairs


def _are_splits(a: Path, b: Path) -> bool:
    """Whether one is a training set and the other a test set, say, which may each count from 1.jpg."""
    root = os.path.commonpath([a.absolute(), b.absolute()])
    first, second = (set(_SPLIT.findall(str(path.absolute()).removeprefix(root).lower())) for path in (a, b))
    return bool(first and second) and first.isdisjoint(second)


def _agree(has_label: sparse.csr_array, a: _Set, b: _Set, pairs: dict[int, int]) -> bool:
    """Compare only the labels that both sets use, since one may know only people, and the other more."""
    used = (
        has_label[[image for image in own.images.values() if image is not None]].indices for own in (a, b)
    )
    common = has_label[:, np.intersect1d(*used)]
    differing = np.diff((common[list(pairs)] != common[list(pairs.values())]).tocsr().indptr) > 0
    return bool(1 - differing.mean() >= _AGREEMENT)
