"""The papers' tests, and paired intervals. The unit is always the cue, however often it was run."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats
from statsmodels.regression.linear_model import WLS
from statsmodels.stats import contingency_tables, proportion

from reverie_server.pairs.rows import Floats

ALPHA = 0.05
_EXACT_BELOW = 25  # discordant cues; with fewer, the χ² distribution is a poor guide

Table = Sequence[Sequence[float]]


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


def adjusted_wald(share: float, cues: float) -> tuple[float, float]:
    """Return Agresti and Coull's 95% interval for a proportion."""
    low, high = proportion.proportion_confint(share * cues, cues, ALPHA, "agresti_coull")
    return float(low), float(high)


def mcnemar(table: Table) -> McNemar:
    """Test a table of mean counts without continuity correction, as paper 1 does."""
    counts = np.array(table, float)
    discordant = counts[0, 1] + counts[1, 0]
    result = contingency_tables.mcnemar(counts, exact=False, correction=False) if discordant else None
    exact = bool(discordant < _EXACT_BELOW)
    p = (contingency_tables.mcnemar(counts.round(), exact=True) if exact or not result else result).pvalue
    expected = stats.contingency.expected_freq(counts).tolist()
    return McNemar(counts.tolist(), expected, float(result.statistic) if result else 0.0, float(p), exact)


def pearson(first: float, second: float, cues: float) -> Pearson:
    """Test two numbers of successes, each out of `cues`, as if they were unpaired. Paper 2 does so."""
    if first == second:
        return Pearson(0.0, 1.0, 2 * cues)
    result = stats.chi2_contingency([[first, cues - first], [second, cues - second]], correction=False)
    return Pearson(float(result.statistic), float(result.pvalue), 2 * cues)


def paired_interval(differences: Floats, weights: Floats) -> tuple[float, float] | None:
    """Return the 95% t interval for the weighted mean of one difference a cue, if there are two cues."""
    if len(differences) < 2:
        return None
    if np.ptp(differences) == 0:
        return float(differences[0]), float(differences[0])
    fit = WLS(differences, np.ones(len(differences)), weights).fit(cov_type="HC1", use_t=True)
    low, high = fit.conf_int(ALPHA)[0].clip(-1, 1)
    return float(low), float(high)
