"""What a graph's labels name, and so which of them would pad a scene."""

import re
import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count

import numpy as np
from scipy import sparse

from reverie_graph.source import sparse_rows
from reverie_graph.vocabulary import Entry, kinds, senses, singulars
from reverie_server.graphs.names import Names
from reverie_server.pairs.padding import CONFLICTS, IS_VAGUER, Padding
from reverie_server.pairs.rows import Rows

Meaning = tuple[str, str]  # a word, an entry of the vocabulary or a sort, with which of those it is

_ANY_PLACE = "sort", "place"


class Meanings:
    """Shared by all the contents of one graph. Each label is looked up once, when a scene first needs it."""

    def __init__(self, synonyms: Mapping[str, Sequence[str]]) -> None:
        self._synonyms = synonyms
        self._numbers: dict[Meaning, int] = defaultdict(count().__next__)
        self._own = self._broader = sparse.csr_array((0, 0), dtype=np.int32)  # labels by meanings
        self._padding = Padding(np.zeros(0, np.bool_), Rows.of(self._own))
        self._extending = threading.Lock()

    def padding(self, names: Names) -> Padding:
        """Return the padding among at least these labels."""
        if len(self._padding.qualities) < len(names.ranks):
            with self._extending:
                if new := names.labels[len(self._padding.qualities) : len(names.ranks)]:
                    self._extend(new)
        return self._padding

    def keep_up(self, names: Names) -> None:
        """Take in new labels now, if scenes are being asked for, so that the next one need not wait."""
        if len(self._padding.qualities):
            self.padding(names)

    def _extend(self, labels: Sequence[str]) -> None:
        own, broader, qualities = zip(
            *(_meanings(label, self._synonyms.get(label, ())) for label in labels), strict=True
        )
        numbered = [
            [[self._numbers[meaning] for meaning in each] for each in part] for part in (own, broader)
        ]
        self._own, self._broader = map(self._stacked, (self._own, self._broader), numbered)
        vaguer = (self._own @ self._broader.T).sign()
        conflicts = (
            (CONFLICTS * (self._own @ self._own.T + vaguer.T).sign()).maximum(IS_VAGUER * vaguer).tocsr()
        )
        conflicts.setdiag(0)
        conflicts.eliminate_zeros()
        conflicts.sort_indices()
        self._padding = Padding(np.append(self._padding.qualities, qualities), Rows.of(conflicts))

    def _stacked(self, old: sparse.csr_array, rows: list[list[int]]) -> sparse.csr_array:
        numbers = np.array([number for row in rows for number in row], np.int32)
        new = sparse_rows([len(row) for row in rows], numbers, np.ones_like(numbers), len(self._numbers))
        old.resize(old.shape[0], len(self._numbers))
        return sparse.vstack((old, new), format="csr")


def _meanings(label: str, synonyms: Sequence[str]) -> tuple[set[Meaning], set[Meaning], bool]:
    """Return what a label names, what that is a kind of, and whether it is a mere quality."""
    known = senses(label)
    # The graph's own synonyms say which sense it means, or give one to a label that the vocabulary lacks.
    implied = [entry for synonym in synonyms for entry in senses(synonym)]
    meant: Sequence[Entry] = [entry for entry in known if entry in implied] or known or implied[:1]
    own = {("word", word) for word in singulars(label)}
    own |= {("entry", entry.name) for entry in meant}
    broader = {("word", synonym) for synonym in synonyms}
    broader |= {("entry", kind.name) for entry in meant for kind in kinds(entry)}
    if not meant and (compound := re.fullmatch(r"\w+ (\w+)", label)):  # a "striped shirt" is a shirt
        broader |= {
            ("entry", entry.name) for head in senses(compound[1])[:1] for entry in (head, *kinds(head))
        }
    sort = meant[0].sort if meant else ""
    return own | {_ANY_PLACE} if sort == "place" else own, broader, sort == "quality"
