"""The CSV files, and the images that the scenes came from."""

import csv
import gzip
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reverie.text import spreadsheet_cell
from reverie_graph.graph import LabelGraph
from reverie_server.evaluation.experiment import WAYS, Experiment, Setting, written
from reverie_server.evaluation.folder import CUES, SCENES, VARIETY
from reverie_server.evaluation.outcomes import VARIETY_COUNTS, Outcomes, Score
from reverie_server.evaluation.rounds import Round, images_of
from reverie_server.evaluation.worker import CHECKED, HEARD, NOT_APPLICABLE, SEARCHED, Scenes, Task

_SETTING_COLUMNS = "solver", "parameters", "size"
_SCENE_COLUMNS = {SCENES: (*CHECKED, *SEARCHED, *HEARD), VARIETY: (*CHECKED, "alternative")}
_DECIMALS = {"coherence": 6, "milliseconds": 4}
_HELD_OUT_COLUMNS = "recognised_runs", "telling_runs", "own_runs", "variety_runs"


@contextmanager
def _csv(path: Path, header: Sequence[str]) -> Iterator[Any]:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # the mark tells Excel that it is UTF-8
        writer = csv.writer(file)
        writer.writerow(header)
        yield writer


def _setting_cells(setting: Setting) -> list[object]:
    """Give only the parameters that were chosen: the defaults would be most of the file."""
    chosen = [f"{name}={written(setting.parameters[name])}" for name in setting.chosen]
    parameters = " ".join(chosen + ["allow_padding=true"] * setting.allow_padding)
    return [spreadsheet_cell(setting.solver), spreadsheet_cell(parameters), setting.size]


def _cells(values: NDArray[Any]) -> list[float | None]:
    """Leave a cell empty where its value does not apply."""
    return [None if value == NOT_APPLICABLE else value for value in values.tolist()]


class SceneTables:
    """A row for each scene, written as the scenes arrive. A file is made when it gets its first row."""

    def __init__(self, folder: Path, graph: LabelGraph, experiment: Experiment) -> None:
        self._folder = folder
        self._most_imagined = max(setting.size for setting in experiment.settings) - 1
        self._labels = [*map(spreadsheet_cell, graph.labels), ""]  # -1 pads a short scene
        self._files = ExitStack()
        self._writers: dict[str, Any] = {}

    def close(self) -> None:
        self._files.close()

    def write(self, round: Round, task: Task, scenes: Scenes) -> None:
        name = VARIETY if task.variety else SCENES
        if task.variety:
            scenes = scenes[scenes["labels"][:, 1] >= 0]  # a small pool has too few alternatives
        plain = _setting_cells(task.setting)
        seeded = _setting_cells(task.setting.drawing()) if task.variety else plain
        columns = (_cells(scenes[own].round(_DECIMALS.get(own, 0))) for own in _SCENE_COLUMNS[name])
        writer, padding = self._writer(name), [""] * (self._most_imagined + 1 - task.setting.size)
        rows = zip(scenes["labels"].tolist(), scenes["alternative"], *columns, strict=True)
        for labels, number, *facts in rows:
            cue, *imagined = map(self._labels.__getitem__, labels)
            setting = seeded if number == NOT_APPLICABLE else plain
            writer.writerow([round.score, round.split, *setting, cue, *facts, *imagined, *padding])

    def _writer(self, name: str) -> Any:
        if name not in self._writers:
            imagined = (f"imagined_{number}" for number in range(1, self._most_imagined + 1))
            header = "score", "split", *_SETTING_COLUMNS, "cue", *_SCENE_COLUMNS[name], *imagined
            self._writers[name] = self._files.enter_context(_csv(self._folder / name, header))
        return self._writers[name]


def write_cues(folder: Path, graph: LabelGraph, experiment: Experiment, scores: Sequence[Score]) -> None:
    """Write a row for each cue and setting, with its runs summed."""
    header = ["score", *_SETTING_COLUMNS, "cue", "cue_images", "runs", "coherent_runs", "coherence"]
    header += "milliseconds", *_HELD_OUT_COLUMNS, *map("_".join, product(WAYS, VARIETY_COUNTS))
    with _csv(folder / CUES, header) as writer:
        for score, setting in product(scores, experiment.settings):
            outcomes, start = score.outcomes[setting.name], [score.name, *_setting_cells(setting)]
            cues, runs = score.asked.cues, score.asked.by_run.sum(axis=0)
            columns = (
                graph.label_images[cues],
                runs,
                outcomes.coherent.sum(axis=0),
                (outcomes.coherence / runs).round(6),
                (1000 * outcomes.seconds / runs).round(4),
                *(_held_out_columns(score, outcomes) if score.held_out else ()),
            )
            for cue, *cells in zip(cues.tolist(), *map(_cells, columns), strict=True):
                row = [*start, spreadsheet_cell(graph.labels[cue]), *cells]
                writer.writerow(row + [""] * (len(header) - len(row)))


def _held_out_columns(score: Score, outcomes: Outcomes) -> Iterator[NDArray[Any]]:
    for flags in outcomes.recognised, outcomes.telling, outcomes.own:
        yield flags.sum(axis=0)
    varied, runs = score.asked.columns(score.varied.cues), np.zeros(len(score.asked.cues), int)
    runs[varied] = score.varied.by_run.sum(axis=0)
    yield runs
    for counts in np.concatenate(outcomes.variety):
        means = np.full(len(runs), float(NOT_APPLICABLE))
        means[varied] = (counts.sum(axis=0) / runs[varied]).round(3)
        yield means


def write_images(path: Path, graph: LabelGraph, rows: Iterable[int]) -> None:
    """Write the images that built a graph as a corpus, so that its scenes can be repeated."""
    images = images_of(graph)
    starts, labels = images.has_label.indptr, images.has_label.indices
    with gzip.open(path, "wt", compresslevel=3, encoding="utf-8") as file:
        for row in rows:
            held = [graph.labels[label] for label in labels[starts[row] : starts[row + 1]].tolist()]
            file.write(json.dumps({"id": images.ids[row], "labels": held}) + "\n")
