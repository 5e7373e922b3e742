"""What is kept of each scene: one byte, and a few sums. The scenes themselves go straight to disk."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from reverie_server.evaluation.experiment import Experiment
from reverie_server.evaluation.rounds import Round
from reverie_server.evaluation.worker import Scenes
from reverie_server.pairs.rows import Indices

Flags = NDArray[np.bool_]


def coherent(scenes: Scenes, experiment: Experiment) -> Flags:
    """Say which scenes score a point."""
    held = _held(scenes)
    return held & (scenes.threshold_met != 0) if experiment.below_threshold_fails else held


def _held(scenes: Scenes) -> Flags:
    return (scenes.images > 0) & (scenes.labels[:, -1] >= 0)


class Outcomes:
    """One setting's results for one score. A run is a seed of the papers' score, or a held-out split."""

    def __init__(self, runs: int, cues: int, size: int) -> None:
        self.coherent = np.zeros((runs, cues), bool)
        self.seconds = np.zeros(cues)  # these two are sums over runs
        self.coherence = np.zeros(cues)
        self.examples = np.full((2, cues, size), -1, np.int32)  # a failing scene, and a coherent one
        self.counts = dict.fromkeys(("held", "novel", "short", "below_threshold", "unsettled"), 0)


class Score:
    """Every setting's outcomes, over the rounds of one score."""

    def __init__(self, rounds: Sequence[Round], experiment: Experiment) -> None:
        self.name = rounds[0].score
        self._experiment = experiment
        self.cues = np.unique(np.concatenate([round.cues for round in rounds]))
        self.asked = np.array([np.isin(self.cues, round.cues) for round in rounds for _ in round.seeds])
        starts = np.cumsum([0, *(len(round.seeds) for round in rounds)])
        self._runs = {round: slice(starts[at], starts[at + 1]) for at, round in enumerate(rounds)}
        self.outcomes = {
            s.name: Outcomes(len(self.asked), len(self.cues), s.size) for s in experiment.settings
        }

    def record(self, round: Round, setting: str, cues: Indices, scenes: Scenes) -> None:
        outcomes, places = self.outcomes[setting], np.searchsorted(self.cues, cues)
        points = coherent(scenes, self._experiment)
        by_cue = points.reshape(len(cues), -1)
        outcomes.coherent[self._runs[round], places] = by_cue.T
        outcomes.seconds[places] += scenes.seconds.reshape(by_cue.shape).sum(axis=1)
        outcomes.coherence[places] += scenes.coherence.reshape(by_cue.shape).sum(axis=1)
        labels = scenes.labels.reshape(*by_cue.shape, -1)
        for examples, matching in zip(outcomes.examples, (~by_cue, by_cue), strict=True):
            found = matching.any(axis=1)
            examples[places[found]] = labels[found, matching.argmax(axis=1)[found]]
        flags = {
            "held": _held(scenes),
            "short": scenes.labels[:, -1] < 0,
            "below_threshold": scenes.threshold_met == 0,
            "unsettled": scenes.converged == 0,
        }
        if scenes.first_half_images is not None:
            flags["novel"] = points & (scenes.first_half_images == 0)
        for name, flagged in flags.items():
            outcomes.counts[name] += int(flagged.sum())
