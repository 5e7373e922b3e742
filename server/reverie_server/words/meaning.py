"""Which labels mean nearly what a phrase does."""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reverie_server.pairs.rows import Counts, Floats, Indices
from reverie_server.runtime.jit import kernel
from reverie_server.words.model import VECTOR_LENGTH, Model, NoModel, Vectors, shared_model, why_off
from reverie_server.words.readings import SAME_THING, read
from reverie_server.words.vector_cache import vectors_of

_LABELS_A_STEP = 256


class LabelVectors(NamedTuple):
    """Vectors of the first labels. Label i has the rows from `bounds[i]` up to `bounds[i + 1]`."""

    model: Model
    vectors: Vectors  # with spare rows at the end, so that a new label copies nothing
    bounds: Indices

    def cosines(self, words: Sequence[str], label_images: Counts) -> Floats:
        """Return the phrase's cosine with each label's nearest reading, or 0 where there is none."""
        phrase = self.model.vector(" ".join(words))
        return _nearest(self.vectors, self.bounds, phrase, np.asarray(label_images > 0)) / VECTOR_LENGTH**2


class Meaning:
    """A graph's vectors, as far as they have been computed."""

    def __init__(self) -> None:
        self.ready: LabelVectors | None = None
        self._off = why_off()
        self._failure = ""
        self._preparing = threading.Lock()

    def note(self, labels: int) -> str:
        if self.ready and len(self.ready.bounds) > labels:
            return ""
        which = "the newest labels" if self.ready else "this graph"
        return self._off or self._failure or f"Matching by meaning is not yet ready for {which}."

    def prepare(
        self,
        labels: Sequence[str],
        synonyms: Mapping[str, Sequence[str]],
        progress: Callable[[int, int], object],
    ) -> None:
        if self._off:
            return
        with self._preparing:
            try:
                model = self.ready.model if self.ready else shared_model()
            except NoModel as error:
                self._failure = str(error)
                return
            self._failure = ""
            none = LabelVectors(model, np.empty((0, model.dimensions), np.int8), np.zeros(1, np.int32))
            _, vectors, bounds = self.ready or none
            texts = [_texts(label, synonyms.get(label, ())) for label in labels[len(bounds) - 1 :]]
            used = int(bounds[-1])
            bounds = np.append(bounds, used + np.cumsum([len(own) for own in texts])).astype(np.int32)
            if bounds[-1] > len(vectors):
                spare = np.empty((bounds[-1] + bounds[-1] // 8 - used, model.dimensions), np.int8)
                vectors = np.concatenate([vectors[:used], spare]) if used else spare
            for start in range(0, len(texts), _LABELS_A_STEP):
                progress(start, len(texts))
                rows = vectors_of(
                    [text for own in texts[start : start + _LABELS_A_STEP] for text in own], model
                )
                vectors[used : used + len(rows)] = rows
                used += len(rows)
            ready = LabelVectors(model, vectors, bounds)
            ready.cosines(
                ["word"], np.ones(1, np.int32)
            )  # compiles the kernel, which no caller should wait for
            self.ready = ready
            progress(len(texts), len(texts))


def _texts(label: str, synonyms: Sequence[str]) -> list[str]:
    readings = [reading for name in (label, *synonyms) for reading in read(name)[0]]
    return list(dict.fromkeys(" ".join(words) for words, fit in readings if words and fit >= SAME_THING))


@kernel
def _nearest(vectors: Vectors, bounds: Indices, phrase: Vectors, exists: NDArray[np.bool_]) -> Floats:
    products = np.zeros(len(exists))
    for label in range(min(len(exists), len(bounds) - 1)):
        if exists[label]:
            for row in range(bounds[label], bounds[label + 1]):
                vector = vectors[row]
                product = np.int32(0)  # numba would widen the sum to 64 bits, which is slower
                for at in range(len(phrase)):
                    product = np.int32(product + np.int32(vector[at]) * np.int32(phrase[at]))
                products[label] = max(products[label], product)
    return products
