"""Which labels mean nearly what a phrase does."""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reverie_server.pairs.rows import Counts, Floats, Indices
from reverie_server.words.model import VECTOR_LENGTH, Model, NoModel, Vectors, shared_model
from reverie_server.words.readings import SAME_THING, read
from reverie_server.words.text import words_of
from reverie_server.words.vector_cache import vectors_of

_LABELS_A_STEP = 256
_FRAME = "a photo of "  # it steers the model to what a word looks like: a "man" is then near a "person"
_FRAME_COSINE = 0.25  # how much it raises the cosine of unrelated words


class LabelVectors(NamedTuple):
    """Vectors of the first labels. Label i has the rows from `bounds[i]` up to `bounds[i + 1]`."""

    model: Model
    vectors: Vectors
    bounds: Indices

    def likeness(self, words: Sequence[str], label_images: Counts) -> Floats:
        """Return how like the words each label's nearest reading is, from 0 to 1."""
        products = np.einsum("ij,j->i", self.vectors, self.model.vector(_framed(words)), dtype=np.int32)
        cosines = np.maximum.reduceat(products, self.bounds[:-1])[: len(label_images)] / VECTOR_LENGTH**2
        likeness = ((cosines - _FRAME_COSINE) / (1 - _FRAME_COSINE)).clip(0, 1)
        return np.where(label_images[: len(likeness)] > 0, likeness, 0)

    def spelt_alike(self, words: Sequence[str], label: str) -> bool:
        """Say whether they share only part of a word, which misleads the model: "tram" and "trampoline"."""
        others = words_of(label)
        pieces = self.model.pieces(" ".join(words)), self.model.pieces(" ".join(others))
        return set(words).isdisjoint(others) and not set(pieces[0]).isdisjoint(pieces[1])


class Meaning:
    """A graph's vectors, as far as they have been computed."""

    def __init__(self) -> None:
        self.ready: LabelVectors | None = None
        self._failure = ""
        self._preparing = threading.Lock()

    def note(self, labels: int) -> str:
        if self.ready and len(self.ready.bounds) > labels:
            return ""
        which = "the newest labels" if self.ready else "this graph"
        return self._failure or f"Matching by meaning is not yet ready for {which}."

    def prepare(
        self,
        labels: Sequence[str],
        synonyms: Mapping[str, Sequence[str]],
        progress: Callable[[int, int], object],
    ) -> None:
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
            bounds = np.append(bounds, bounds[-1] + np.cumsum([len(own) for own in texts])).astype(np.int32)
            blocks = [vectors]
            for start in range(0, len(texts), _LABELS_A_STEP):
                progress(start, len(texts))
                step = [text for own in texts[start : start + _LABELS_A_STEP] for text in own]
                blocks.append(vectors_of(step, model))
            self.ready = LabelVectors(model, np.concatenate(blocks), bounds)
            progress(len(texts), len(texts))


def _texts(label: str, synonyms: Sequence[str]) -> list[str]:
    readings = [reading for name in (label, *synonyms) for reading in read(name)[0]]
    return list(dict.fromkeys(_framed(words) for words, fit in readings if fit >= SAME_THING))


def _framed(words: Sequence[str]) -> str:
    # "A photo of photo" would be near to every framed text.
    is_frame = all(word.startswith(("photo", "picture", "image")) for word in words)
    return ("" if is_frame else _FRAME) + " ".join(words)
