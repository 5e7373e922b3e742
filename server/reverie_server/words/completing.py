"""Labels for a query that may be only partly typed."""

import re
from collections.abc import Iterable

import numpy as np

from reverie_server.pairs.rows import Counts
from reverie_server.words.forms import SLIP, How
from reverie_server.words.matching import Found, best

_EXACT, _STARTS_LABEL, _STARTS_WORD, _CORRECTED, _INSIDE_WORD = 2.0, 0.85, 0.75, 0.5, 0.3


def holding(query: str, labels: list[str]) -> dict[int, float]:
    """Return the fit of each label that holds the query, by index."""
    spaced = " " + query
    return {
        index: _STARTS_LABEL if label.startswith(query) else _STARTS_WORD if spaced in label else _INSIDE_WORD
        for index, label in enumerate(labels)
        if query in label
    }


def starting_with(words: list[str], labels: list[str]) -> dict[int, float]:
    """Return the fit of each label in which every one of the words starts a word: "fishing bo"."""
    indices: Iterable[int] = range(len(labels))
    for word in sorted(set(words), key=len, reverse=True):
        indices = [index for index in indices if word in labels[index]]
    starts = [re.compile(rf"(?<![^\W_]){re.escape(word)}").search for word in set(words)]
    return {index: _STARTS_WORD for index in indices if all(start(labels[index]) for start in starts)}


def ranked(
    partly: dict[int, float], found: Found, labels: list[str], label_images: Counts, limit: int
) -> list[int]:
    """Return the best of the labels that were partly typed, and of those that match the query as it is."""
    for index, (fit, how) in found.items():
        # A query that looks mistyped is more often unfinished.
        fit = (
            _EXACT
            if how == How.EXACT
            else min(fit, _CORRECTED)
            if how == How.SPELLING and fit <= SLIP
            else fit
        )
        partly[index] = max(fit, partly.get(index, 0))
    indices = np.fromiter(partly, np.int64, len(partly))
    fits = np.fromiter(partly.values(), np.float64, len(partly))
    exists = label_images[indices] > 0
    indices, fits = indices[exists], fits[exists]
    return [int(indices[at]) for at in best(indices, fits, labels, label_images, limit)]
