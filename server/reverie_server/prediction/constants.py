"""Every fitted number of `predict` and `surprise`. `python -m benchmarks.fit_prediction` prints them."""

from typing import NamedTuple


class PredictConstants(NamedTuple):
    ridge: float = 3.3  # in images, for one label seen
    resemblance: float = 0.68  # the share of an estimate for labels whose images are like the scene
    pickiness: float = 8.5  # how quickly other labels on those images spoil the likeness
    # The log odds that the scene is all but whole, and not a glimpse.
    whole_bias: float = -5.3
    whole_by_seen: float = 4.0
    whole_by_expected: float = -1.1
    sharpness: float = 3.3  # how much the likeliest label is favoured as the one that is missing
    # What is added to a shortlisted label's log odds.
    bias: float = -0.78
    by_strength: float = 0.37
    by_familiarity: float = 2.0


class SurpriseConstants(NamedTuple):
    """The log odds that a label belongs with the others."""

    bias: float = -0.52
    by_strength: float = 1.6
    by_lift: float = 0.42
    by_base_rate: float = 2.9
    by_crowding: float = -1.7


PREDICT, SURPRISE = PredictConstants(), SurpriseConstants()
