"""What is kept of each scene: a few flags and sums. The scenes themselves go straight to disk."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from reverie_server.evaluation.experiment import VARIETY_SCENES, WAYS, Experiment
from reverie_server.evaluation.rounds import Round
from reverie_server.evaluation.worker import Scenes, Task, are_held
from reverie_server.pairs.rows import Floats, Indices, Mask

VARIETY_COUNTS = "confirmed", "labels", "novel"


class Asked:
    """Which cues were asked in which run. A run is a seed of the papers' score, or a held-out split."""

    def __init__(self, cues_by_run: Sequence[Indices]) -> None:
        self.cues = np.unique(np.concatenate(cues_by_run))
        self.by_run: Mask = np.array([np.isin(self.cues, cues) for cues in cues_by_run])

    def columns(self, cues: Indices) -> NDArray[np.intp]:
        return np.searchsorted(self.cues, cues)

    def means(self, values: NDArray[np.generic]) -> tuple[Floats, Floats]:
        """Return each cue's mean over runs, and the weights that make their mean the mean of the runs'."""
        cues = self.by_run.sum(axis=1)
        weight = (cues.max() / cues.clip(1))[:, None]  # exactly 1 where runs share their cues
        weights = (self.by_run * weight).sum(axis=0)
        return np.multiply(values, weight).sum(axis=0) / weights, weights


class Outcomes:
    """One setting's results for one score. Tables have a row for each run and a column for each cue."""

    def __init__(self, asked: Asked, varied: Asked, size: int, held_out: bool) -> None:
        self._asked, cues = asked.by_run, len(asked.cues)
        self.coherent = np.zeros_like(asked.by_run)
        self.seconds = np.zeros(cues)  # these two are sums over runs
        self.coherence = np.zeros(cues)
        self.examples = np.full((2, cues, size), -1, np.int32)  # a failing scene, and a coherent one
        self.counts = dict.fromkeys(("held", "novel", "short", "below_threshold", "unsettled"), 0)
        if held_out:
            self.recognised = np.zeros_like(asked.by_run)
            self.hashes = np.zeros(asked.by_run.shape, np.int64)  # of the imagined labels
            self.variety = np.zeros((len(WAYS), len(VARIETY_COUNTS), *varied.by_run.shape), np.int16)

    @property
    def telling(self) -> Mask:
        return self.coherent & self.recognised

    @property
    def own(self) -> Mask:
        """Where no other cue of the same split got the same imagined labels."""
        own = np.zeros_like(self._asked)
        for run, asked in enumerate(self._asked):
            _, scene, cues = np.unique(self.hashes[run, asked], return_inverse=True, return_counts=True)
            own[run, asked] = cues[scene] == 1
        return own


class Score:
    """Every setting's outcomes, over the rounds of one score."""

    def __init__(self, rounds: Sequence[Round], experiment: Experiment) -> None:
        self.name, self.held_out = rounds[0].score, rounds[0].halves is not None
        self.asked = Asked([round.cues for round in rounds for _ in round.seeds])
        self.eligible = len({cue for round in rounds if round.halves for cue in round.halves.cues.tolist()})
        self.varied = Asked([round.varied for round in rounds])
        starts = np.cumsum([0, *(len(round.seeds) for round in rounds)])
        self._runs = {round: slice(starts[at], starts[at + 1]) for at, round in enumerate(rounds)}
        self.outcomes = {
            s.name: Outcomes(self.asked, self.varied, s.size, self.held_out) for s in experiment.settings
        }

    def record(self, round: Round, task: Task, scenes: Scenes) -> None:
        outcomes, runs = self.outcomes[task.setting.name], self._runs[round]
        columns, by_cue = self.asked.columns(task.cues), scenes.reshape(len(task.cues), -1)
        points, labels = by_cue["coherent"] == 1, by_cue["labels"]
        outcomes.coherent[runs, columns] = points.T
        outcomes.seconds[columns] += by_cue["milliseconds"].sum(axis=1) / 1000
        outcomes.coherence[columns] += by_cue["coherence"].sum(axis=1)
        for examples, matching in zip(outcomes.examples, (~points, points), strict=True):
            found = matching.any(axis=1)
            examples[columns[found]] = labels[found, matching.argmax(axis=1)[found]]
        flags = {
            "held": are_held(scenes),
            "novel": _are_novel(scenes),
            "short": scenes["labels"][:, -1] < 0,
            "below_threshold": scenes["threshold_met"] == 0,
            "unsettled": scenes["converged"] == 0,
        }
        if self.held_out:
            outcomes.recognised[runs, columns] = scenes["recognised"]
            outcomes.hashes[runs, columns] = [hash(scene) for scene in _imagined(scenes)]
        for name, flagged in flags.items():
            outcomes.counts[name] += int(flagged.sum())

    def record_variety(self, round: Round, task: Task, scenes: Scenes) -> None:
        """Count each cue's distinct confirmed scenes, the labels imagined in them, and the novel ones."""
        imagined, points, novel = _imagined(scenes), scenes["coherent"], _are_novel(scenes)
        table = self.outcomes[task.setting.name].variety[:, :, self._runs[round].start]
        rows = np.arange(len(imagined)).reshape(-1, len(WAYS), VARIETY_SCENES)
        for column, ways in zip(self.varied.columns(task.cues), rows, strict=True):
            for way, tries in enumerate(ways):
                confirmed, new = ({imagined[row] for row in tries if flags[row]} for flags in (points, novel))
                table[way, :, column] = len(confirmed), len(set().union(*confirmed)), len(new)


def _are_novel(scenes: Scenes) -> Mask:
    return np.asarray((scenes["coherent"] == 1) & (scenes["first_half_images"] == 0))


def _imagined(scenes: Scenes) -> list[tuple[int, ...]]:
    """Return each scene's imagined labels, in a form that is equal whatever their order."""
    return [tuple(labels) for labels in np.sort(scenes["labels"][:, 1:]).tolist()]
