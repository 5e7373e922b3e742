"""An experiment's results, and the words that the terminal and the report share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from reverie.text import counted
from reverie_graph.demo.images import ID_PREFIX
from reverie_graph.graph import LabelGraph
from reverie_graph.source import Load
from reverie_server.evaluation.experiment import PAPERS_MIN_LABELS, VARIETY_SCENES, Experiment, departures
from reverie_server.evaluation.rounds import MIN_OTHER_IMAGES, MIN_VARIETY_IMAGES, images_of
from reverie_server.evaluation.summary import (
    FEWEST_DIFFERING_CUES,
    NO_DIFFERENCE,
    Comparison,
    Mean,
    ScoreSummary,
    Share,
)

_TITLES = {
    "coherent": "The papers' score",
    "held-out-random": "Held out at random",
    "held-out-blocks": "Held out by blocks",
}


@dataclass(frozen=True)
class Results:
    """What summary.json holds."""

    graph: Load  # of the images that were kept
    whole_version: str  # of the graph as it was loaded or read
    images_left_out: int  # for having too few labels
    experiment: Experiment
    versions: dict[str, str]
    notes: list[str]
    scores: list[ScoreSummary]
    format: int = 1  # later releases add fields, and change none


def caveats(
    graph: LabelGraph, whole: Load, experiment: Experiment, scores: Sequence[ScoreSummary]
) -> list[str]:
    """Return what a reader must know before quoting a figure."""
    notes = []
    if _is_demo(graph):
        notes.append("The demo graph is model-labelled: its scores mean nothing. Evaluate a real corpus.")
    if left_out := whole.images - graph.total_images:
        notes.append(
            f"Left out: {left_out:,} of {counted(whole.images, 'image')}, for having fewer than "
            f"{experiment.min_labels} labels. The papers ask for {PAPERS_MIN_LABELS}, "
            "and --min-labels changes that."
        )
    if scores[0].cues < len(graph.labels):
        notes.append(f"Sampled: {scores[0].cues:,} of {len(graph.labels):,} labels were cues.")
    if any(experiment.sample in score.cues_by_run for score in scores[1:]):
        notes.append("A sample has fewer cues to share a scene, which raises the share of own scenes.")
    if changed := departures(experiment):
        notes.append(f"This differs from the paper's protocol in: {', '.join(changed).replace('_', ' ')}.")
    if any(setting.allow_padding for setting in experiment.settings):
        notes.append(
            "With padding, as --allow-padding gives, a scene may hold qualities and two names for one thing."
        )
    if experiment.below_threshold_fails:
        notes.append("A scene below its solver's threshold counts as a failure.")
    if experiment.sweep and experiment.sweep.name != "size" and scores[0].comparisons:
        notes.append("Each solver is compared at its best value of the sweep, which flatters its score.")
    splits = {score.name: len(score.cues_by_run) for score in scores}
    for kind in dict.fromkeys(experiment.held_out):
        if empty := experiment.splits - splits.get(f"held-out-{kind}", 0):
            title, asked = _TITLES[f"held-out-{kind}"], counted(experiment.splits, "split")
            notes.append(
                f"{title}: {empty} of {asked} had no cue, "
                f"which must be in the first half and on {MIN_OTHER_IMAGES} images of the other."
            )
    if experiment.variety and scores[1:] and not any(score.varied_cues for score in scores):
        notes.append(f"Variety was not measured: no cue is on {MIN_VARIETY_IMAGES} images of each half.")
    return notes


def _is_demo(graph: LabelGraph) -> bool:
    """Go by the images' ids, which survive another name, other read options and a mix with other files."""
    return any(re.fullmatch(ID_PREFIX + r"\d{5}", id) for id in images_of(graph).ids)


def heading(score: ScoreSummary) -> str:
    runs, each = len(score.cues_by_run), score.totals[0].coherent.cues
    if score.held_out:
        extent = f"{counted(runs, 'split')} of {'about ' * (runs > 1)}{counted(each, 'cue')}"
    else:
        extent = f"{counted(score.cues, 'cue')}, {counted(runs, 'run')}"
    return f"{_TITLES[score.name]}: {extent}"


def variety_heading(score: ScoreSummary) -> str:
    return f"Variety in {VARIETY_SCENES} scenes: {counted(score.varied_cues, 'common cue')}"


def percent(share: Share | float | None) -> str:
    if share is None:
        return "–"
    return f"{100 * (share.share if isinstance(share, Share) else share):.1f}"


def bounds(figure: Share | Mean) -> str:
    scale = 100 if isinstance(figure, Share) else 1
    return " to ".join(f"{scale * end:.1f}" for end in figure.interval or ()) or "no interval"


def gap(comparison: Comparison) -> str:
    """Return the difference in points, with its interval."""
    points = f"{100 * comparison.difference:+.1f} points"
    if not comparison.differing_cues:
        return "0 (no cue differs)"
    if comparison.interval is None:
        return points
    return f"{points} ({100 * comparison.interval[0]:+.1f} to {100 * comparison.interval[1]:+.1f})"


def verdict(comparison: Comparison) -> str:
    """Return the verdict, with its reason if the interval alone would suggest another."""
    interval = comparison.interval
    if comparison.verdict != NO_DIFFERENCE or interval is None or interval[0] <= 0 <= interval[1]:
        return comparison.verdict
    if comparison.mcnemar and comparison.differing_cues >= FEWEST_DIFFERING_CUES:
        return f"{NO_DIFFERENCE}: McNemar's test is not significant"
    return f"{NO_DIFFERENCE}: only {counted(comparison.differing_cues, 'cue')} differed"


def p_value(p: float, exact: bool = False) -> str:
    return "exact " * exact + ("p < 0.001" if p < 0.001 else f"p = {p:.3f}")


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.3f}"
