"""A closer look at the likeliest labels, which also heeds what the scene lacks.

Pair counts cannot say how much of an image the caller has seen, so there are two sets of log odds: for a
glimpse, which leaves much to find, and for a scene that is all but whole. The constants were fitted together.
"""

from typing import NamedTuple, Self

import numpy as np

from reverie_server.pairs.counts import PairCounts
from reverie_server.pairs.rows import Floats, Indices
from reverie_server.prediction.odds import expit, logit
from reverie_server.prediction.regression import Regression
from reverie_server.prediction.scene import Scene
from reverie_server.prediction.votes import Votes

SHORTLIST = 80


class Shortlist(NamedTuple):
    labels: Indices  # by their votes, the most first
    log_odds: Floats
    coefficients: Floats  # what each given label (a column) adds to each of these in the regression
    correction: float  # turns the votes' log odds into final ones, for labels beyond the shortlist

    @classmethod
    def of(cls, counts: PairCounts, votes: Votes, labels: Indices, chances: Floats) -> Self:
        """Look closely at some labels, to which the votes give these chances."""
        given = votes.scene.size
        if not len(labels):
            return cls(labels, np.zeros(0), np.zeros((0, given)), 0.0)
        widened = Scene.of(counts, np.concatenate((votes.scene.members, labels)))
        regression = Regression.of(widened, given)
        coefficients, strengths = regression.coefficients(), widened.strengths()[given:]
        association, rarity = strengths[:, :given].mean(axis=1), 1 / np.sqrt(widened.images[given:] + 1)
        if_glimpsed = logit(chances) + (1 - 1 / given) * (0.2 * association - 2.6 * rarity)

        estimates = (
            regression.estimates()[given:]
            + 0.2 * np.einsum("a,ac", votes.resemblances, widened.shared[:given, given:])
            # One label that calls for another, or stands in for it, says more than a sum allows.
            + 0.2 * coefficients.max(axis=1)
            + 0.5 * coefficients.min(axis=1)
        )
        merits = (
            3.8 * estimates
            + 0.8 * np.log(np.maximum(estimates, 0) + 2.25 * chances)
            + association
            - _need_of_company(widened, regression, strengths[:, given:])
        )
        # A scene with many likely labels still to come is probably a glimpse.
        to_come = np.log(np.square(chances).sum() + 0.01)
        wholeness = expit(1.8 * np.log(given) - 1.65 * to_come - 1.05)
        rivals = np.logaddexp.reduce(merits)
        if_whole = merits - 0.42 * rivals - 0.73 * np.log(given) + 0.2 * to_come - 0.9

        log_odds = wholeness * if_whole + (1 - wholeness) * if_glimpsed
        # Labels beyond the shortlist are most like its last ones.
        correction = (log_odds - logit(chances))[-SHORTLIST // 4 :].mean()
        return cls(labels, log_odds, coefficients, float(correction))


def _need_of_company(widened: Scene, regression: Regression, strengths: Floats) -> Floats:
    """Rate how seldom each absent label comes without the other absent ones, as the last missing must."""
    absent = slice(regression.present, None)
    images, others = widened.images[absent], ~np.eye(len(strengths), dtype=bool)
    closest = (widened.shared[absent, absent] * others).max(axis=1) / (images + 2)
    expected = np.maximum(regression.estimates()[absent], 0)
    with_expected = np.einsum("cb,b", strengths * others, expected) / (expected.sum() + 0.3)
    unexplained = 1 / regression.precisions[absent] / regression.ridged_images[absent]
    need: Floats = 1.1 * closest + 0.53 * with_expected - 0.65 * unexplained
    return need
