"""Ridge regression of each label on the others, from pair counts alone.

This is EASE (Steck, 2019) with an intercept. One inverse of the matrix of counts holds every label's
regression. The sums use loops and `einsum`, because BLAS would start threads of its own.
"""

from typing import NamedTuple, Self

import numpy as np

from reverie_server.pairs.rows import Floats
from reverie_server.prediction.scene import Scene
from reverie_server.runtime.jit import kernel

LEAST_RIDGE = 8  # in images


class Regression(NamedTuple):
    """The regressions among a scene's labels, on an image that has the first `present` and lacks the rest."""

    present: int
    ridged_images: Floats  # n(a) plus the ridge
    factor: Floats  # lower triangular; factorᵀ factor is the inverse of the counts
    precisions: Floats  # that inverse's diagonal
    weights: Floats  # summing weight(a) n(a,c), and a base rate, estimates a label c outside the scene

    @classmethod
    def of(cls, scene: Scene, present: int) -> Self:
        # Each present label adds its noise to an estimate, so a large scene needs more shrinking.
        ridged_images = scene.images.astype(np.float64) + max(LEAST_RIDGE, present)
        # The intercept is one more label, which every image has.
        counts = np.empty((scene.size + 1, scene.size + 1))
        counts[:-1, :-1] = scene.shared
        counts[:, -1] = *scene.images, scene.total
        np.fill_diagonal(counts[:-1, :-1], ridged_images)
        factor = _inverse_factor(counts)
        whitened = factor[:, :present].sum(axis=1) + factor[:, -1]
        labels = factor[:, :-1]
        precisions, weights = np.einsum("ia,ia->a", labels, labels), np.einsum("ia,i", labels, whitened)
        return cls(present, ridged_images, labels, precisions, weights)

    def estimates(self) -> Floats:
        """Return each label's chance as the others predict it. Being linear, it can stray outside 0 to 1."""
        estimates = -self.weights / self.precisions
        estimates[: self.present] += 1
        return estimates

    def coefficients(self) -> Floats:
        """Return what each present label (a column) adds to the estimate of each absent one (a row)."""
        below = self.factor[self.present :]
        inverse: Floats = np.einsum("ia,ic->ca", below[:, : self.present], below[:, self.present :])
        return -inverse / self.precisions[self.present :, None]


@kernel
def _inverse_factor(counts: Floats) -> Floats:
    """Return the inverse of Cholesky's factor, by Gaussian elimination on the upper half of `counts`."""
    factor = np.eye(len(counts))
    for i in range(len(counts)):
        row, inverse_row, own = counts[i, i:], factor[i], counts[i, i]
        for j in range(i):
            _subtract(row, counts[j, i], counts[j, i:])
            _subtract(inverse_row, counts[j, i], factor[j, : j + 1])
        # Real images leave a pivot of 1 or more. Counts recovered from probabilities may fit no images, and
        # a label that contradicts those before it is then taken as unrelated to all.
        if row[0] < 0.5:
            row[:], inverse_row[:i] = 0, 0
            row[0] = own
        scale = 1 / np.sqrt(row[0])
        row *= scale
        inverse_row *= scale
    return factor


@kernel
def _subtract(row: Floats, times: float, other: Floats) -> None:
    for at in range(len(other)):
        row[at] -= times * other[at]
