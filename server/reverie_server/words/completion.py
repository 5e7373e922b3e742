"""Labels for a query that may be only partly typed. Fits are by index, and 0 where a label has none."""

import re
from collections.abc import Sequence

import numpy as np

from reverie_server.pairs.rows import Counts, Floats
from reverie_server.words.forms import SLIP, How
from reverie_server.words.matches import Found, best
from reverie_server.words.tables import Tables

_EXACT, _STARTS_LABEL, _STARTS_WORD, _CORRECTED, _INSIDE_WORD = 2.0, 0.85, 0.75, 0.5, 0.3


def holding(query: str, tables: Tables, labels: int) -> Floats:
    """Return the fit of the first so many labels, by where they hold the query."""
    if not query:
        return np.full(labels, _STARTS_LABEL)
    fits, (indices, before) = np.zeros(labels), tables.occurrences(query, labels)
    fits[indices] = _INSIDE_WORD
    fits[indices[before == ord(" ")]] = _STARTS_WORD
    fits[indices[before == ord("\n")]] = _STARTS_LABEL
    return fits


def starting_with(words: Sequence[str], tables: Tables, labels: int) -> Floats:
    """Return a fit for each label in which every one of the words starts a word: "fishing bo"."""
    indices = np.flatnonzero(holding(max(words, key=len), tables, labels)).tolist()
    for word in set(words):
        starts = re.compile(rf"(?<![^\W_]){re.escape(word)}").search
        indices = [index for index in indices if starts(tables.labels[index])]
    fits = np.zeros(labels)
    fits[indices] = _STARTS_WORD
    return fits


def ranked(fits: Floats, found: Found, labels: Sequence[str], label_images: Counts, limit: int) -> list[int]:
    """Return the best of the labels that were partly typed, and of those that match the query as it is."""
    for index, (fit, how) in found.items():
        if how == How.EXACT:
            fit = _EXACT
        elif how == How.SPELLING and fit <= SLIP:  # a query that looks mistyped is more often unfinished
            fit = min(fit, _CORRECTED)
        fits[index] = max(fit, fits[index])
    indices = np.flatnonzero((fits > 0) & (label_images > 0))
    return [int(indices[at]) for at in best(indices, fits[indices], labels, label_images, limit)]
