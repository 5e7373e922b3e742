"""The papers' tests, and intervals. The unit is always the cue, however often it was run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from reverie_server.pairs.rows import Floats

ALPHA = 0.05
_EXACT_BELOW = 25  # discordant cues; with fewer, the χ² distribution is a poor guide

Table = Sequence[Sequence[float]]
Interval = tuple[float, float]


@dataclass(frozen=True)
class McNemar:
    """Rows are the second solver's failures and successes, and columns the first's, as in paper 1."""

    table: Table
    expected: Table  # if the two solvers failed independently
    chi2: float
    p: float
    exact: bool  # whether p is from the binomial distribution


@dataclass(frozen=True)
class Pearson:
    chi2: float
    p: float
    n: float


def adjusted_wald(share: float, cues: float) -> Interval:
    """Return Agresti and Coull's 95% interval: Wald's, after adding about two successes and two failures."""
    z = float(stats.norm.isf(ALPHA / 2))
    trials = cues + z**2
    middle = (float(share) * cues + z**2 / 2) / trials
    margin = z * math.sqrt(middle * (1 - middle) / trials)
    return max(0.0, middle - margin), min(1.0, middle + margin)


def mcnemar(table: Table) -> McNemar:
    """Test a table of mean counts without continuity correction, as paper 1 does."""
    counts = np.array(table, float)
    first, second = float(counts[0, 1]), float(counts[1, 0])
    chi2, p = stats.chisquare([first, second]) if first + second else (0, 1)
    exact = first + second < _EXACT_BELOW
    if exact:
        trials = round(first) + round(second)
        p = stats.binomtest(round(first), trials).pvalue if trials else 1
    expected = stats.contingency.expected_freq(counts).tolist()
    return McNemar(counts.tolist(), expected, float(chi2), float(p), exact)


def pearson(first: float, second: float, cues: float) -> Pearson:
    """Test two numbers of successes, each out of `cues`, as if they were unpaired. Paper 2 does so."""
    if first == second:
        return Pearson(0.0, 1.0, 2 * cues)
    result = stats.chi2_contingency([[first, cues - first], [second, cues - second]], correction=False)
    return Pearson(float(result.statistic), float(result.pvalue), 2 * cues)


def mean_interval(values: Floats, weights: Floats, bounds: Interval) -> Interval | None:
    """Return the 95% t interval for the weighted mean of one value a cue, if there are two cues.

    The standard error is the robust one, HC1. With equal weights it is Student's.
    """
    cues = len(values)
    if cues < 2:
        return None
    if np.ptp(values) == 0:
        return float(values[0]), float(values[0])
    mean = np.average(values, weights=weights)
    error = math.sqrt(cues / (cues - 1)) * np.linalg.norm(weights * (values - mean)) / weights.sum()
    low, high = np.clip(stats.t.interval(1 - ALPHA, cues - 1, mean, error), *bounds)
    return float(low), float(high)
