"""Labels for a query that may be only partly typed."""

import numpy as np

from reverie_server.pairs.rows import Counts
from reverie_server.words.matching import Found, How, best

_EXACT, _STARTS_LABEL, _STARTS_WORD, _INSIDE_WORD = 2.0, 0.85, 0.75, 0.3


def completions(query: str, found: Found, labels: list[str], label_images: Counts, limit: int) -> list[int]:
    """Rank the labels that hold the query, together with the matches that were found for it."""
    seen = labels[: len(label_images)]
    fits = np.zeros(len(seen))
    if query:
        holding = [index for index, label in enumerate(seen) if query in label]
        spaced = " " + query
        fits[holding] = [
            _STARTS_LABEL if label.startswith(query) else _STARTS_WORD if spaced in label else _INSIDE_WORD
            for label in map(seen.__getitem__, holding)
        ]
    else:
        fits[:] = _STARTS_LABEL
    for index, (fit, how) in found.items():
        fits[index] = _EXACT if how == How.EXACT else max(fit, fits[index])
    indices = np.flatnonzero((fits > 0) & (label_images[: len(seen)] > 0))
    return [int(indices[at]) for at in best(indices, fits[indices], seen, label_images, limit)]
