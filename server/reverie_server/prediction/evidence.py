"""What a caller knows of a scene, as one vector, and the regression that draws conclusions from it."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from reverie_server.pairs.counts import PairCounts
from reverie_server.pairs.rows import Floats, Indices


class Evidence(NamedTuple):
    """Distinct labels, each with the chance that it is there: 1 if it was seen, and 0 if it is absent."""

    labels: Indices
    values: Floats

    @classmethod
    def of(cls, counts: PairCounts, confidences: Mapping[int, float]) -> Self:
        """Put the labels in name order, so that no result depends on the caller's order or the indices."""
        labels = sorted(confidences, key=counts.name_ranks.item)
        return cls(np.array(labels, np.int32), np.array([confidences[label] for label in labels], float))


def pair_table(counts: PairCounts, labels: Indices) -> Floats:
    """Return n(a,b) among some labels, with n(a) on the diagonal."""
    table = counts.between(labels, labels).astype(float)
    np.fill_diagonal(table, counts.label_images[labels])
    return table


def total_images(counts: PairCounts) -> int:
    """Count a blank image too, so that no label is certain."""
    return counts.total_images + 1


def regress(table: Floats, total: int, values: Floats, ridge: float) -> tuple[Floats, Floats]:
    """Condition a Gaussian with the labels' covariance on their values. This is ridge regression.

    Return a weight for each label a, and its value as the others predict it, which can stray outside 0 to 1.
    Any further label c is estimated as its base rate plus the sum of weight(a) (n(a,c) - n(a) n(c) / total).
    """
    images = table.diagonal()
    precision = np.linalg.inv(table - np.outer(images, images / total) + ridge * np.eye(len(table)))
    weights = precision @ (values - images / total)
    return weights, values - weights / precision.diagonal()
