"""Where each reading and each word occurs.

The tables only grow, in index order, so one thread can add labels while others look them up. A look-up
takes the image counts, and passes over any label that they leave out or give no image.
"""

from array import array
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from reverie_graph.vocabulary import Entry, entry_for, kinds, senses
from reverie_server.pairs.rows import Counts, Floats, Mask
from reverie_server.words.readings import ONE_OF_TWO, SAME_THING, read
from reverie_server.words.text import key_of

# A *posting* packs a label's index, which of its names is meant (0 is its own), and then a fraction.
Postings = NDArray[np.int64]
_NAME_SHIFT, _INDEX_SHIFT = 16, 32
_MOST_NAMES = 2**16
_FRACTION_BITS = 2**16 - 1
_ONE = 10_000


class _Table:
    """Each key's postings. Most keys have one, which is kept bare to save memory."""

    def __init__(self) -> None:
        self.postings: dict[str, int | array[int]] = {}

    def add(self, key: str, posting: int) -> bool:
        """Return whether the key is new."""
        held = self.postings.get(key)
        if held is None:
            self.postings[key] = posting
        elif isinstance(held, int):
            self.postings[key] = array("q", (held, posting))
        else:
            held.append(posting)
        return held is None

    def __getitem__(self, key: str) -> Sequence[int]:
        held = self.postings.get(key, ())
        return (held,) if isinstance(held, int) else held


class Tables:
    def __init__(self) -> None:
        self.labels: list[str] = []
        self._text = bytearray()  # the labels in UTF-8, each after a line break
        self._bounds = array("q", [0])  # where each label's line break is, and then the text's end
        self._readings = _Table()  # with their fits
        self._words = _Table()  # with their shares of a name
        self._things = _Table()  # by the vocabulary's name for a reading, with its fit
        self._kinds = _Table()  # the same, by the name of each thing that it is a kind of
        self.words_by_initial: dict[str, list[str]] = {}

    def add(self, label: str, synonyms: Sequence[str]) -> None:
        index = len(self.labels)
        for number, name in enumerate(islice((label, *synonyms), _MOST_NAMES)):
            owner = index << _INDEX_SHIFT | number << _NAME_SHIFT
            readings, weights = read(name)
            for words, fit in readings:
                self._readings.add(key_of(words), owner | round(fit * _ONE))
                if not number and fit >= ONE_OF_TWO:
                    self._add_thing(" ".join(words), list(weights), owner, fit)
            total = sum(weights.values())
            for word, weight in weights.items():
                if self._words.add(word, owner | round(weight / total * _ONE)):
                    self.words_by_initial.setdefault(word[0], []).append(word)
        self._text += f"\n{label}".encode()
        self._bounds.append(len(self._text))
        self.labels.append(label)

    def _add_thing(self, reading: str, words: list[str], owner: int, fit: float) -> None:
        """The label "trunk (luggage)" says its sense. "Mouse" has each, but "bike" is no motorcycle."""
        usual = entry_for(reading, words)
        for sense in senses(reading) if usual else ():
            broader = kinds(sense)
            is_filed = any(word in kind.names for kind in broader for word in words)  # as in "drink, beer"
            if sense is usual or [sense.word] == words or usual in broader:
                posting = owner | round(max(fit, SAME_THING * is_filed) * _ONE)
                self._things.add(sense.name, posting)
                for kind in broader:
                    self._kinds.add(kind.name, posting)

    def naming(self, thing: Entry, label_images: Counts) -> list[tuple[int, float]]:
        """Return the index and fit of each label that is a name of this thing."""
        return [(index, fit) for index, _, fit in _in_use(self._things[thing.name], label_images)]

    def kinds_of(self, thing: Entry, label_images: Counts) -> list[tuple[int, float]]:
        return [(index, fit) for index, _, fit in _in_use(self._kinds[thing.name], label_images)]

    def occurrences(self, part: str, labels: int) -> tuple[NDArray[np.intp], NDArray[np.uint8]]:
        """Find some text in the first so many labels. Return each find's index, and the byte before it."""
        bounds, wanted = np.asarray(self._bounds[: labels + 1]), part.encode()
        text = np.frombuffer(self._text[: bounds[-1]] + b"\n", np.uint8)  # no find can run past a line break
        starts = np.flatnonzero(text == wanted[0])
        for offset, byte in enumerate(wanted[1:], 1):
            starts = starts[text[starts + offset] == byte]
        return bounds.searchsorted(starts) - 1, text[starts - 1]

    def read_as(self, words: Sequence[str], label_images: Counts) -> Iterator[tuple[int, bool, float]]:
        """Yield each label that has this reading: its index, whether by a synonym, and the fit."""
        return _in_use(self._readings[key_of(words)], label_images)

    def read_by_another(self, keys: Sequence[str], index: int) -> bool:
        """Say whether any label but this one has a reading with one of these keys."""
        return any(posting >> _INDEX_SHIFT != index for key in keys for posting in self._readings[key])

    def uses(self, word: str, label_images: Counts, images: int = 0) -> bool:
        """Say whether a label is read as the word, or one with more than so many images holds it."""
        seen = len(label_images)
        for table, least in (self._readings, 0), (self._words, images):
            for posting in table[word]:
                index = posting >> _INDEX_SHIFT
                if index < seen and label_images[index] > least:
                    return True
        return False

    def holding(
        self, forms: Sequence[Sequence[str]], label_images: Counts
    ) -> tuple[NDArray[np.int64], Mask, Floats]:
        """Find the names that hold some form of every word.

        Return their labels' indices, whether each is a synonym, and the share of it that the words cover.
        """
        rarest, *others = sorted((self._postings(word) for word in forms), key=len)
        names, shares = rarest >> _NAME_SHIFT, rarest & _FRACTION_BITS
        for postings in others:
            nearest = postings.take(postings.searchsorted(names << _NAME_SHIFT), mode="clip")
            held = nearest >> _NAME_SHIFT == names
            names, shares = names[held], (shares + (nearest & _FRACTION_BITS))[held]
        indices = names // _MOST_NAMES
        exists = indices < len(label_images)
        exists[exists] = label_images[indices[exists]] > 0
        return indices[exists], names[exists] % _MOST_NAMES > 0, np.minimum(shares[exists] / _ONE, 1)

    def _postings(self, forms: Sequence[str]) -> Postings:
        # They are copied, since a view would stop the originals from growing.
        found = [np.asarray(self._words[form][:], np.int64) for form in forms if self._words[form]]
        if len(found) > 1:
            return np.sort(np.concatenate(found), kind="stable")
        return found[0] if found else np.empty(0, np.int64)


def _in_use(postings: Sequence[int], label_images: Counts) -> Iterator[tuple[int, bool, float]]:
    seen = len(label_images)
    for posting in postings:
        index = posting >> _INDEX_SHIFT
        if index < seen and label_images[index]:
            yield index, bool((posting >> _NAME_SHIFT) % _MOST_NAMES), (posting & _FRACTION_BITS) / _ONE
