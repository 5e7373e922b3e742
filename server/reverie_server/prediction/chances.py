"""The chance that each label of a graph is in a scene, given the evidence."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from reverie_server.pairs.counts import PairCounts
from reverie_server.pairs.rows import Floats, Indices
from reverie_server.prediction.associations import strengths
from reverie_server.prediction.constants import PREDICT, PredictConstants
from reverie_server.prediction.evidence import Evidence, pair_table, regress, total_images
from reverie_server.prediction.surprise import beliefs

SHORTLIST = 60
_LEAST_LIFT = 0.02  # evidence leaves a label at least this share of its base rate
_SUREST = 0.99
# Many doubts and absences mark a glimpse. This is not fitted: a fit would let a single one decide, and then
# "no toilet" would raise every p, the bathtub's too.
_DOUBT = 4


class Chances(NamedTuple):
    p: Floats  # by index; 0 for the labels of the evidence, and for those on no image
    believed: Evidence  # with each confidence weighed by how well its label fits
    weights: Floats  # what an image of each label of the evidence adds to the estimates of its other labels


def chances(counts: PairCounts, evidence: Evidence, constants: PredictConstants = PREDICT) -> Chances:
    """Estimate every label from the evidence's own rows, then look closely at the likeliest."""
    labels, confidences = evidence
    rows, table, total = (
        counts.rows_of(labels).matrix(labels),
        pair_table(counts, labels),
        total_images(counts),
    )
    images, values = table.diagonal(), beliefs(table, total, confidences)
    ridge = constants.ridge * np.sqrt(max(values.sum(), 1))  # each label adds its noise to an estimate
    weights, expected = regress(table, total, values, ridge)

    # Among several labels, one whose images hold this scene and little else deserves more weight.
    others = np.maximum((rows.sum(axis=1) - table @ values) / images + 2, 1)
    likeness = others**-constants.pickiness * values
    likeness *= values / ((likeness.sum() or 1) * (images + 0.5))
    weights += constants.resemblance * _company(values) * (likeness - weights)
    base_rates = counts.label_images / total
    p = weights @ rows + base_rates * (1 - weights @ images)
    p = np.minimum(np.maximum(p, _LEAST_LIFT * base_rates), _SUREST)
    p[labels] = 0

    believed, missed = Evidence(labels, values), (1 - values) * expected.clip(0, 1)
    company = _company(values + missed)  # an absence says as much as its label was expected
    if company and len(shortlist := highest(p, counts.name_ranks, SHORTLIST)):
        doubt = missed.sum() + confidences @ (1 - confidences)
        first = logit(p[shortlist])
        change = company * _second_look(counts, believed, shortlist, p[shortlist], doubt, ridge, constants)
        # Labels beyond the shortlist are most like its last ones.
        p *= (odds := np.exp(change[-SHORTLIST // 4 :].mean())) / (1 + p * (odds - 1))
        p[shortlist] = expit(first + change)
    return Chances(p, believed, weights)


def highest(scores: Floats, name_ranks: Indices, count: int) -> Indices:
    """Return up to `count` labels whose scores are above 0, the highest first. Names break ties."""
    least = np.partition(scores, -count)[-count] if 0 < count < len(scores) else 0
    labels = np.flatnonzero(scores >= least if least else scores).astype(np.int32)
    return labels[np.lexsort((name_ranks[labels], -scores[labels]))[:count]]


def _company(amounts: Floats) -> float:
    """Return the share beyond the largest amount. It is 0 for a lone label, whose row says it all."""
    return 1 - amounts.max() / amounts.sum() if amounts.any() else 0


def _second_look(
    counts: PairCounts,
    evidence: Evidence,
    shortlist: Indices,
    p: Floats,
    doubt: float,
    ridge: float,
    constants: PredictConstants,
) -> Floats:
    """Return what to add to the log odds of the likeliest labels, now that their own rows are read.

    The first estimate suits a glimpse. If the scene is all but whole, then what was not mentioned is
    evidence too, and the shortlisted labels compete to be the one that is missing.
    """
    given, seen = len(evidence.labels), evidence.values.sum()
    table, total = pair_table(counts, np.concatenate((evidence.labels, shortlist))), total_images(counts)
    values = np.concatenate((evidence.values, np.zeros(len(shortlist))))
    expected = regress(table, total, values, ridge)[1][given:].clip(-1, 1)
    merits = constants.sharpness * expected + np.log(np.maximum(expected, 0) + p)
    if_whole = merits - np.logaddexp.reduce(merits)
    wholeness = expit(
        constants.whole_bias
        + constants.whole_by_seen * np.log1p(seen)
        + constants.whole_by_expected * np.log(p @ p)
        - _DOUBT * doubt**2
    )
    # A sum cannot show that one label rules another out. A harmonic mean of their lifts can.
    clashes = np.exp(-strengths(table, total)[given:, :given])
    strength = -np.log1p((clashes - 1) @ evidence.values / max(seen, 1))
    familiarity = table[given:] @ values / table[given:].sum(axis=1)  # the scene's share of a label's company
    change: Floats = wholeness * (if_whole - logit(p)) + constants.bias
    change += constants.by_strength * strength + constants.by_familiarity * familiarity
    return change
