"""From outcomes to totals and comparisons. Shares are from 0 to 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from reverie_graph.graph import LabelGraph
from reverie_server.evaluation import statistics
from reverie_server.evaluation.experiment import Experiment, Setting
from reverie_server.evaluation.outcomes import Outcomes, Score
from reverie_server.evaluation.rounds import PAPERS_SCORE
from reverie_server.pairs.rows import Floats

NO_DIFFERENCE = "no detectable difference"
COMMONNESS = {"1": (1, 1), "2-9": (2, 9), "10+": (10, 2**31)}  # by the cue's number of images
_FEWEST_DIFFERING_CUES = 6  # five that all lean one way are still within chance
_DISAGREEMENTS_SHOWN = 25


@dataclass(frozen=True)
class Share:
    cues: int
    share: float
    interval: tuple[float, float]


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

    @property
    def held_out(self) -> bool:
        return self.name != PAPERS_SCORE


def summarise(scores: Sequence[Score], experiment: Experiment, graph: LabelGraph) -> list[ScoreSummary]:
    summaries: list[ScoreSummary] = []
    for score in scores:
        totals = [_total(score, setting, graph) for setting in experiment.settings]
        # The papers' score comes first and picks the best settings, so held-out scores flatter none.
        groups = summaries[0].compared if summaries else _compared(totals, experiment)
        comparisons = [_compare(score, *pair) for group in groups for pair in combinations(group, 2)]
        disagreements = _disagreements(score, groups[0], graph)
        cues = len(score.cues), score.asked.sum(axis=1).tolist()
        summaries.append(ScoreSummary(score.name, *cues, totals, groups, comparisons, *disagreements))
    return summaries


def _compared(totals: Sequence[Total], experiment: Experiment) -> list[list[str]]:
    """Set solvers against each other size by size, or else each at its best value, as paper 2 does."""
    settings = experiment.settings
    if experiment.sweep and experiment.sweep.name == "size":
        sizes = sorted({s.size for s in settings}, key=lambda size: (size != experiment.size, -size))
        return [[s.name for s in settings if s.size == size] for size in sizes]
    every_series = dict.fromkeys(setting.series for setting in settings)
    curves = [[total for total in totals if total.setting.series == series] for series in every_series]
    return [[max(curve, key=lambda total: total.coherent.share).setting.name for curve in curves]]


def _by_cue(score: Score, outcomes: Outcomes) -> tuple[Floats, Floats]:
    """Return each cue's mean outcome, and the weights that make their mean the mean of the runs' scores."""
    cues = score.asked.sum(axis=1)
    weight = (cues.max() / cues)[:, None]  # exactly 1 where runs share their cues
    weights = (score.asked * weight).sum(axis=0)
    return (outcomes.coherent * weight).sum(axis=0) / weights, weights


def _share(share: float, cues: int) -> Share:
    return Share(cues, float(share), statistics.adjusted_wald(share, cues))


def _total(score: Score, setting: Setting, graph: LabelGraph) -> Total:
    outcomes, papers = score.outcomes[setting.name], score.name == PAPERS_SCORE
    cues, scenes, counts = score.asked.sum(axis=1), int(score.asked.sum()), outcomes.counts
    by_run, confirmed = outcomes.coherent.sum(axis=1) / cues, int(outcomes.coherent.sum())
    images, by_cue_images = graph.label_images[score.cues], dict[str, Share | None]()
    for name, (least, most) in COMMONNESS.items():
        group = outcomes.coherent[:, (images >= least) & (images <= most)]
        by_cue_images[name] = _share(group.mean(), group.shape[1]) if group.size else None
    seconds = outcomes.seconds / score.asked.sum(axis=0)
    return Total(
        setting=setting,
        scenes=scenes,
        coherent=_share(confirmed / scenes if papers else by_run.mean(), round(cues.mean())),
        by_run=by_run.tolist(),
        by_cue_images=by_cue_images if papers else None,
        held=counts["held"] / scenes,
        novel=counts["novel"] / confirmed if confirmed and not papers else None,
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


def _compare(score: Score, first: str, second: str) -> Comparison:
    (before, weights), (after, _) = (_by_cue(score, score.outcomes[name]) for name in (first, second))
    differences = after - before
    difference, differing = float(np.average(differences, weights=weights)), int((differences != 0).sum())
    interval = statistics.paired_interval(differences, weights)
    mcnemar = spread = pearson = None
    if score.name == PAPERS_SCORE:
        a, b = score.outcomes[first].coherent, score.outcomes[second].coherent
        by_run = np.array([[(column & row).sum(axis=1) for column in (~a, a)] for row in (~b, b)])
        mcnemar = statistics.mcnemar(by_run.mean(axis=2).tolist())
        if len(a) > 1:
            spread = float(by_run[0, 1].std(ddof=1)), float(by_run[1, 0].std(ddof=1))
        pearson = statistics.pearson(int(a.sum()) / len(a), int(b.sum()) / len(b), len(score.cues))
    detected = (
        differing >= _FEWEST_DIFFERING_CUES
        and interval is not None
        and not interval[0] <= 0 <= interval[1]
        and (mcnemar is None or mcnemar.p < statistics.ALPHA)
    )
    verdict = f"{second if difference > 0 else first} is better" if detected else NO_DIFFERENCE
    return Comparison(first, second, difference, interval, differing, verdict, mcnemar, spread, pearson)


def _disagreements(score: Score, names: Sequence[str], graph: LabelGraph) -> tuple[int, list[Disagreement]]:
    """Find the cues on which one solver mostly succeeds and another mostly fails."""
    runs = score.asked.sum(axis=0)
    shares = np.array([score.outcomes[name].coherent.sum(axis=0) / runs for name in names])
    usual = shares > 0.5
    places = np.flatnonzero(usual.any(axis=0) & ~usual.all(axis=0))
    images = graph.label_images[score.cues]
    sharpest = places[np.lexsort((-images[places], -np.ptp(shares, axis=0)[places]))]
    shown = []
    for place in sharpest[:_DISAGREEMENTS_SHOWN]:
        scenes = []
        for at, name in enumerate(names):
            example = score.outcomes[name].examples[int(usual[at, place]), place, 1:]
            scenes.append((name, float(shares[at, place]), [graph.labels[i] for i in example if i >= 0]))
        shown.append(Disagreement(graph.labels[score.cues[place]], int(images[place]), scenes))
    return len(places), shown
