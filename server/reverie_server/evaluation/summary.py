"""From outcomes to totals and comparisons. Shares are from 0 to 1."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from reverie_graph.graph import LabelGraph
from reverie_server.evaluation import statistics
from reverie_server.evaluation.experiment import WAYS, Experiment, Setting
from reverie_server.evaluation.outcomes import Asked, Outcomes, Score
from reverie_server.evaluation.rounds import PAPERS_SCORE
from reverie_server.pairs.rows import Counts, Mask

NO_DIFFERENCE = "no detectable difference"
COMMONNESS = {"1": (1, 1), "2-9": (2, 9), "10+": (10, 2**31)}  # by the cue's number of images
FEWEST_DIFFERING_CUES = 6  # five that all lean one way are still within chance
_DISAGREEMENTS_SHOWN = 25


@dataclass(frozen=True)
class Share:
    cues: int
    share: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Mean:
    mean: float
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Variety:
    """What a cue's twenty scenes hold, on average."""

    confirmed: Mean  # distinct scenes
    labels: Mean  # imagined in those
    novel: Mean  # those that no image of the first half holds


@dataclass(frozen=True)
class Total:
    """How one setting did."""

    setting: Setting
    scenes: int
    coherent: Share
    by_run: list[float]
    by_cue_images: dict[str, Share | None] | None  # only for the papers' score
    held: float  # coherent, if being below the threshold is no failure
    novel: float | None  # among the confirmed scenes; only for a held-out score
    short: float
    below_threshold: float
    unsettled: float
    mean_coherence: float
    seconds: dict[str, float]  # a scene's mean, and the median and largest of the cues' means
    recognised: Share | None = None  # these four only for a held-out score
    telling: Share | None = None
    own: Share | None = None
    variety: dict[str, Variety] | None = None  # for each of the WAYS


@dataclass(frozen=True)
class Comparison:
    """Two settings on the same cues. The difference is the second's score less the first's."""

    first: str
    second: str
    difference: float
    interval: tuple[float, float] | None
    differing_cues: int
    verdict: str
    mcnemar: statistics.McNemar | None  # these three only for the papers' score
    discordant_sd: tuple[float, float] | None  # over runs: the first alone succeeds, and the second alone
    pearson: statistics.Pearson | None


@dataclass(frozen=True)
class Disagreement:
    cue: str
    images: int
    scenes: list[tuple[str, float, list[str]]]  # a setting, its share of coherent runs, and a usual outcome


@dataclass(frozen=True)
class ScoreSummary:
    name: str
    cues: int  # distinct, over all runs
    cues_by_run: list[int]
    totals: list[Total]
    compared: list[list[str]]  # groups of settings, within which every pair is compared
    comparisons: list[Comparison]
    disagreeing_cues: int
    disagreements: list[Disagreement]  # the sharpest
    telling_comparisons: list[Comparison]  # these two only for a held-out score
    varied_cues: int  # distinct, over all splits
    eligible_cues: int  # those that `cues` were sampled from

    @property
    def held_out(self) -> bool:
        return self.name != PAPERS_SCORE


def summarise(scores: Sequence[Score], experiment: Experiment, graph: LabelGraph) -> list[ScoreSummary]:
    summaries: list[ScoreSummary] = []
    for score in scores:
        totals = [_total(score, setting, graph) for setting in experiment.settings]
        # The papers' score comes first and picks the best settings, so held-out scores flatter none.
        groups = summaries[0].compared if summaries else _compared(totals, experiment)
        pairs = [pair for group in groups for pair in combinations(group, 2)]
        comparisons = [_compare(score, *pair, "coherent") for pair in pairs]
        telling = [_compare(score, *pair, "telling") for pair in pairs if score.held_out]
        disagreements = _disagreements(score, groups[0], graph)
        cues = len(score.asked.cues), score.asked.by_run.sum(axis=1).tolist()
        counts = len(score.varied.cues), score.eligible or len(graph.labels)
        summaries.append(
            ScoreSummary(score.name, *cues, totals, groups, comparisons, *disagreements, telling, *counts)
        )
    return summaries


def _compared(totals: Sequence[Total], experiment: Experiment) -> list[list[str]]:
    """Set solvers against each other size by size, or else each at its best value, as paper 2 does."""
    settings = [setting for setting in experiment.settings if not setting.allow_padding]
    if experiment.sweep and experiment.sweep.name == "size":
        sizes = sorted({s.size for s in settings}, key=lambda size: (size != experiment.size, -size))
        return [[s.name for s in settings if s.size == size] for size in sizes]
    every_series = dict.fromkeys(setting.series for setting in settings)
    curves = [[total for total in totals if total.setting.series == series] for series in every_series]
    return [[max(curve, key=lambda total: total.coherent.share).setting.name for curve in curves]]


def _share(share: float, cues: int) -> Share:
    return Share(cues, float(share), statistics.adjusted_wald(share, cues))


def _mean_share(asked: Asked, flags: Mask) -> Share:
    """Return the mean of the runs' shares. Its interval counts the cues of one run."""
    cues = asked.by_run.sum(axis=1)
    # One division is exact, so that settings with equally many points tie.
    share = flags.sum() / cues.sum() if np.ptp(cues) == 0 else (flags.sum(axis=1) / cues).mean()
    return _share(share, round(cues.mean()))


def _mean_count(asked: Asked, counts: NDArray[np.int16]) -> Mean:
    means, weights = asked.means(counts)
    interval = statistics.mean_interval(means, weights, (0, np.inf))
    return Mean(float(np.average(means, weights=weights)), interval)


def _total(score: Score, setting: Setting, graph: LabelGraph) -> Total:
    outcomes, asked = score.outcomes[setting.name], score.asked
    scenes, counts = int(asked.by_run.sum()), outcomes.counts
    confirmed, seconds = int(outcomes.coherent.sum()), outcomes.seconds / asked.by_run.sum(axis=0)
    total = Total(
        setting=setting,
        scenes=scenes,
        coherent=_mean_share(asked, outcomes.coherent),
        by_run=(outcomes.coherent.sum(axis=1) / asked.by_run.sum(axis=1)).tolist(),
        by_cue_images=None if score.held_out else _by_cue_images(outcomes, graph.label_images[asked.cues]),
        held=counts["held"] / scenes,
        novel=counts["novel"] / confirmed if confirmed and score.held_out else None,
        short=counts["short"] / scenes,
        below_threshold=counts["below_threshold"] / scenes,
        unsettled=counts["unsettled"] / scenes,
        mean_coherence=float(outcomes.coherence.sum() / scenes),
        seconds={
            "mean": float(outcomes.seconds.sum() / scenes),
            "median": float(np.median(seconds)),
            "slowest": float(seconds.max()),
        },
    )
    if not score.held_out:
        return total
    return replace(
        total,
        recognised=_mean_share(asked, outcomes.recognised),
        telling=_mean_share(asked, outcomes.telling),
        own=_mean_share(asked, outcomes.own),
        variety=_variety(score.varied, outcomes) if len(score.varied.cues) else None,
    )


def _by_cue_images(outcomes: Outcomes, images: Counts) -> dict[str, Share | None]:
    shares = {}
    for name, (least, most) in COMMONNESS.items():
        group = outcomes.coherent[:, (images >= least) & (images <= most)]
        shares[name] = _share(group.mean(), group.shape[1]) if group.size else None
    return shares


def _variety(varied: Asked, outcomes: Outcomes) -> dict[str, Variety]:
    return {
        way: Variety(*(_mean_count(varied, counts) for counts in tables))
        for way, tables in zip(WAYS, outcomes.variety, strict=True)
    }


def _compare(score: Score, first: str, second: str, measure: str) -> Comparison:
    a, b = (getattr(score.outcomes[name], measure) for name in (first, second))
    (before, weights), (after, _) = score.asked.means(a), score.asked.means(b)
    differences = after - before
    difference, differing = float(np.average(differences, weights=weights)), int((differences != 0).sum())
    interval = statistics.mean_interval(differences, weights, (-1, 1))
    mcnemar = spread = pearson = None
    if not score.held_out:
        by_run = np.array([[(column & row).sum(axis=1) for column in (~a, a)] for row in (~b, b)])
        mcnemar = statistics.mcnemar(by_run.mean(axis=2).tolist())
        if len(a) > 1:
            spread = float(by_run[0, 1].std(ddof=1)), float(by_run[1, 0].std(ddof=1))
        pearson = statistics.pearson(int(a.sum()) / len(a), int(b.sum()) / len(b), len(score.asked.cues))
    detected = (
        differing >= FEWEST_DIFFERING_CUES
        and interval is not None
        and not interval[0] <= 0 <= interval[1]
        and (mcnemar is None or mcnemar.p < statistics.ALPHA)
    )
    verdict = f"{second if difference > 0 else first} is better" if detected else NO_DIFFERENCE
    return Comparison(first, second, difference, interval, differing, verdict, mcnemar, spread, pearson)


def _disagreements(score: Score, names: Sequence[str], graph: LabelGraph) -> tuple[int, list[Disagreement]]:
    """Find the cues on which one solver mostly succeeds and another mostly fails."""
    runs = score.asked.by_run.sum(axis=0)
    shares = np.array([score.outcomes[name].coherent.sum(axis=0) / runs for name in names])
    usual = shares > 0.5
    columns = np.flatnonzero(usual.any(axis=0) & ~usual.all(axis=0))
    images = graph.label_images[score.asked.cues]
    sharpest = columns[np.lexsort((-images[columns], -np.ptp(shares, axis=0)[columns]))]
    shown = []
    for column in sharpest[:_DISAGREEMENTS_SHOWN]:
        scenes = []
        for at, name in enumerate(names):
            example = score.outcomes[name].examples[int(usual[at, column]), column, 1:]
            scenes.append((name, float(shares[at, column]), [graph.labels[i] for i in example if i >= 0]))
        shown.append(Disagreement(graph.labels[score.asked.cues[column]], int(images[column]), scenes))
    return len(columns), shown
