"""How well each label of a scene fits the others: how odd it is, and how far to believe it."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from reverie_server.pairs.counts import PairCounts
from reverie_server.pairs.rows import Floats
from reverie_server.prediction.associations import strengths
from reverie_server.prediction.constants import SURPRISE, SurpriseConstants
from reverie_server.prediction.evidence import Evidence, pair_table, regress, total_images

_ROUNDS = 8
_SILENT_COMPANY = 0.3  # labels' worth that says nothing, so that doubtful company says little
_TRUST = 0.8  # even a label that is surely there may have strayed in, and must not make the others look odd
_RIDGE = 8  # in images
_LEAST_LIFT = 0.3
_SUREST = 0.99  # no label is expected more than this, which bounds the surprise at its absence


class Surprise(NamedTuple):
    labels: dict[int, float]  # bits by index, the oddest first
    absent: dict[int, float]  # likewise, at each absence
    bits: float  # the scene's: a root mean square, so that one odd label counts


def beliefs(table: Floats, total: int, confidences: Floats) -> Floats:
    """Raise each doubtful label's confidence if it fits the others, and lower it if not. 0 and 1 stay."""
    if not confidences @ (1 - confidences):
        return confidences
    pairs, log_odds, believed = _pairs(table, total), logit(confidences), confidences
    for _ in range(_ROUNDS):
        # Half steps keep two labels that clash from taking turns.
        believed = (believed + expit(log_odds + SURPRISE.by_strength * _fit(pairs, believed))) / 2
    return believed


def surprise(counts: PairCounts, evidence: Evidence, constants: SurpriseConstants = SURPRISE) -> Surprise:
    """Return -log2 of the chance that each label belongs with the others, or that an absent one is absent.

    Before the counts are seen a label belongs at even odds, so over 1 bit is odd. A lone label has nothing
    to clash with, and gets 0.
    """
    labels, values = evidence
    table, total, is_seen = pair_table(counts, labels), total_images(counts), values > 0
    _, expected = regress(table, total, values, _RIDGE)
    expected = expected.clip(0, _SUREST)
    bits = np.where(is_seen, 0.0, -np.log2(1 - expected))
    if is_seen.sum() > 1:
        images = table.diagonal()
        crowding = np.log1p(counts.rows_of(labels).matrix(labels).sum(axis=1) / images)
        belonging = (
            constants.bias
            + constants.by_strength * _fit(_pairs(table, total), beliefs(table, total, _TRUST * values))
            + constants.by_lift * np.log(expected * total / images + _LEAST_LIFT)
            # Nothing can make a very common label much likelier, so its lift understates how well it fits.
            + constants.by_base_rate * images / total
            # A label of crowded images meets every other more often, so its lift overstates it.
            + constants.by_crowding * (crowding - crowding[is_seen].mean())
        )
        bits[is_seen] = np.logaddexp(0, -belonging[is_seen]) / np.log(2)
    # A doubtful label counts for less, and so does the absence of one that was not expected anyway.
    weights = np.where(is_seen, values, expected)
    scene = np.sqrt(weights @ np.square(bits) / max(weights.sum(), 1))
    order = np.argsort(-bits, kind="stable")
    seen, absent = (
        dict(zip(labels[part].tolist(), bits[part].tolist(), strict=True))
        for part in (order[is_seen[order]], order[~is_seen[order]])
    )
    return Surprise(seen, absent, float(scene))


def _pairs(table: Floats, total: int) -> Floats:
    pairs = strengths(table, total)
    np.fill_diagonal(pairs, 0)
    return pairs


def _fit(pairs: Floats, believed: Floats) -> Floats:
    """Return each label's mean strength with the others, which count as far as they are believed."""
    fit: Floats = pairs @ believed / (believed.sum() - believed + _SILENT_COMPANY)
    return fit
