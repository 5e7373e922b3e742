"""The one ranking: which labels a phrase may mean, and how well each fits."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice, product

import numpy as np
from numpy.typing import NDArray

from reverie_server.pairs.rows import Counts, Floats
from reverie_server.words.english import gerunds, is_english, noun_forms
from reverie_server.words.meaning import LabelVectors
from reverie_server.words.readings import ONE_OF_TWO, WHOLE
from reverie_server.words.spelling import corrections
from reverie_server.words.tables import Tables
from reverie_server.words.text import MINOR_WORDS

COMMONNESS = 0.025  # the fit that a label gains for each factor of e in its images
FEW_IMAGES = 25
GOOD = 0.85  # a fit that leaves little doubt
_LEAST_FIT = 0.58
_LEAST_COSINE = 0.65

# What each step away from the label as written leaves of the fit.
_PUNCTUATED, _SYNONYM, _INFLECTED, _VERB, _SLIP = 0.99, 0.98, 0.97, 0.88, 0.9
_NO_SHARE, _ALL_SHARES = 0.45, 0.9  # the fit of words that cover none of a name, and all of it in any order
_MEANT = 0.95

_MOST_FORMS = 32  # of a phrase
_SHORTLIST = 20


class How(StrEnum):
    EXACT = "exact"
    SYNONYM = "synonym"
    INFLECTION = "inflection"
    WORDS = "words"
    SPELLING = "spelling"
    MEANING = "meaning"


@dataclass(frozen=True, slots=True)
class Match:
    index: int
    label: str
    images: int
    how: How
    fit: float

    @property
    def score(self) -> float:
        return self.fit + COMMONNESS * math.log(self.images)


Found = dict[int, tuple[float, How]]  # by index


class Matcher:
    """One query's view of a graph's words. `eager` corrects even a word that is English as it stands."""

    def __init__(
        self, tables: Tables, label_images: Counts, vectors: LabelVectors | None = None, eager: bool = False
    ) -> None:
        self.labels, self.label_images = tables.labels, label_images
        self._tables, self._vectors, self._eager = tables, vectors, eager
        self._forms: dict[str, dict[str, tuple[float, How]]] = {}
        self._cosines: dict[tuple[str, ...], Floats] = {}

    def ranked(self, found: Found, limit: int) -> list[Match]:
        matches = [
            Match(index, self.labels[index], int(self.label_images[index]), how, fit)
            for index, (fit, how) in found.items()
        ]
        return heapq.nsmallest(
            limit, matches, key=lambda match: (match.how != How.EXACT, -match.score, match.label)
        )

    def by_reading(self, text: str, words: Sequence[str], correcting: bool = True) -> Found:
        """Find the labels that the words are one way to say."""
        found: Found = {}
        for spelt, kept, way in self._respellings(words, correcting):
            for index, by_synonym, fit in self._tables.read_as(spelt, self.label_images):
                if way == How.SPELLING:
                    how: How = way
                elif fit < WHOLE:
                    how = How.WORDS
                elif by_synonym:
                    how = How.SYNONYM
                elif way == How.EXACT and self.labels[index] != text:
                    fit, how = _PUNCTUATED, How.SPELLING
                else:
                    how = way
                _offer(found, index, fit * kept * (_SYNONYM if by_synonym else 1), how)
        return found

    def by_words(self, text: str, words: Sequence[str], limit: int = _SHORTLIST) -> Found:
        """Add the labels that hold all the words among others."""
        found = self.by_reading(text, words)
        forms = [self._forms_of(word) for word in dict.fromkeys(words) if word not in MINOR_WORDS]
        if not forms or not all(forms):
            return found
        indices, by_synonym, shares = self._tables.holding([list(each) for each in forms], self.label_images)
        steps = [max(each.values()) for each in forms]
        fits = (_NO_SHARE + (_ALL_SHARES - _NO_SHARE) * shares) * np.where(by_synonym, _SYNONYM, 1)
        fits *= math.prod(kept for kept, _ in steps)
        how = How.SPELLING if any(way == How.SPELLING for _, way in steps) else How.WORDS
        close = fits >= _LEAST_FIT
        for index, fit in self._best(indices[close], fits[close], max(limit, _SHORTLIST)):
            _offer(found, index, fit, how)
        return found

    def as_action(self, verb: str) -> Found:
        found: Found = {}
        for gerund in gerunds(verb):
            for index, _, fit in self._tables.read_as([gerund], self.label_images):
                if fit > ONE_OF_TWO:
                    _offer(found, index, fit * _VERB, How.INFLECTION)
        return found

    def with_meaning(self, found: Found, words: Sequence[str], limit: int = _SHORTLIST) -> Found:
        """Add the labels that mean much the same, unless a common label already fits well."""
        if any(fit >= GOOD and self.label_images[index] > FEW_IMAGES for index, (fit, _) in found.items()):
            return found
        cosines = self.cosines(words)
        if cosines is None:
            return found
        # Sharing a word is weak evidence, which meaning confirms or not: "fire" is no "fire extinguisher".
        weighed = {
            index: (fit if fit >= GOOD else (fit + _MEANT * float(cosines[index])) / 2, how)
            for index, (fit, how) in found.items()
        }
        weighed = {index: match for index, match in weighed.items() if match[0] >= _LEAST_FIT}
        near = np.flatnonzero(cosines >= _LEAST_COSINE)
        for index, fit in self._best(near, _MEANT * cosines[near], max(limit, _SHORTLIST)):
            _offer(weighed, index, fit, found[index][1] if index in found else How.MEANING)
        return weighed

    def cosines(self, words: Sequence[str]) -> Floats | None:
        # The model gives nonsense the meaning of whatever is spelt like it.
        if self._vectors is None or not words or not all(map(is_english, words)):
            return None
        key = tuple(words)
        if key not in self._cosines:
            self._cosines = {key: self._vectors.cosines(words, self.label_images)}
        return self._cosines[key]

    def _best(self, indices: NDArray[np.int64], fits: Floats, limit: int) -> Iterator[tuple[int, float]]:
        for at in best(indices, fits, self.labels, self.label_images, limit):
            yield int(indices[at]), float(fits[at])

    def _respellings(
        self, words: Sequence[str], correcting: bool
    ) -> Iterator[tuple[Sequence[str], float, How]]:
        """Yield the words in each of their forms, with what that leaves of the fit, and how they changed."""
        choices = [
            [*{**(self._forms_of(word) if correcting else {}), **_inflections(word)}.items()]
            for word in words
        ]
        for chosen in islice(
            product(*(sorted(each, key=lambda form: (-form[1][0], form[0])) for each in choices)), _MOST_FORMS
        ):
            steps = [step for _, step in chosen]
            yield (
                [form for form, _ in chosen],
                math.prod(kept for kept, _ in steps),
                min(steps, default=(1, How.EXACT))[1],
            )

    def _forms_of(self, word: str) -> dict[str, tuple[float, How]]:
        """Return the words in use that this one may stand for, with what each leaves of the fit."""
        if word not in self._forms:
            uses = self._tables.uses
            forms = {form: step for form, step in _inflections(word).items() if uses(form, self.label_images)}
            if self._eager or not (forms or word in MINOR_WORDS or not word.isalpha() or is_english(word)):
                near = corrections(word, self._tables, self.label_images, eager=self._eager)
                forms = {form: (_SLIP**slips, How.SPELLING) for form, slips in near.items()} | forms
            self._forms[word] = forms
        return self._forms[word]


def best(
    indices: NDArray[np.integer], fits: Floats, labels: Sequence[str], label_images: Counts, limit: int
) -> list[int]:
    """Return where the `limit` highest scores are, the highest first, and equal ones by name."""
    losses = -(fits + COMMONNESS * np.log(label_images[indices])).round(9)
    kept = np.arange(len(losses))
    if 0 < limit < len(losses):
        kept = np.flatnonzero(losses <= np.partition(losses, limit - 1)[limit - 1])
    names = [labels[index] for index in indices[kept].tolist()]
    return [at for _, _, at in sorted(zip(losses[kept].tolist(), names, kept.tolist(), strict=True))[:limit]]


def _inflections(word: str) -> dict[str, tuple[float, How]]:
    others = () if word in MINOR_WORDS else noun_forms(word)[1:]
    return {word: (1.0, How.EXACT)} | dict.fromkeys(others, (_INFLECTED, How.INFLECTION))


def _offer(found: Found, index: int, fit: float, how: How) -> None:
    if index not in found or fit > found[index][0]:
        found[index] = fit, how
