"""The CSV files, and the images that the scenes came from."""

import csv
import gzip
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

from reverie.text import spreadsheet_cell
from reverie_graph.graph import LabelGraph
from reverie_server.evaluation.experiment import Experiment, Setting, written
from reverie_server.evaluation.folder import CUES, HALF, SCENES
from reverie_server.evaluation.outcomes import Score, coherent
from reverie_server.evaluation.rounds import Round, images_of
from reverie_server.evaluation.worker import NOT_APPLICABLE, Scenes
from reverie_server.pairs.rows import Counts, Indices

_SETTING_COLUMNS = ["solver", "parameters", "size"]


@contextmanager
def _csv(path: Path, header: Sequence[str]) -> Iterator[Any]:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # the mark tells Excel that it is UTF-8
        writer = csv.writer(file)
        writer.writerow(header)
        yield writer


def _setting_cells(setting: Setting) -> list[object]:
    """Give only the parameters that were chosen: the defaults would be most of the file."""
    parameters = " ".join(f"{name}={written(setting.parameters[name])}" for name in setting.chosen)
    return [spreadsheet_cell(setting.solver), spreadsheet_cell(parameters), setting.size]


class SceneTable:
    """A row for each scene, written as the scenes arrive."""

    def __init__(self, writer: Any, graph: LabelGraph, experiment: Experiment, places: int) -> None:
        self._writer, self._experiment, self._places = writer, experiment, places
        self._cells = [*map(spreadsheet_cell, graph.labels), ""]  # -1 pads a short scene

    def write(self, round: Round, setting: Setting, cues: Indices, scenes: Scenes) -> None:
        cells, points = self._cells, coherent(scenes, self._experiment)
        start = [round.score, round.split, *_setting_cells(setting)]
        padding = [""] * (self._places + 1 - setting.size)
        first_half = scenes.first_half_images
        facts = zip(
            points.astype(int).tolist(),
            scenes.images.tolist(),
            [""] * len(points) if first_half is None else first_half.tolist(),
            scenes.proven_images.tolist(),
            scenes.coherence.round(6).tolist(),
            *map(_optional, (scenes.threshold_met, scenes.converged, scenes.iterations)),
            (1000 * scenes.seconds).round(4).tolist(),
            strict=True,
        )
        runs = product(cues.tolist(), round.seeds)
        self._writer.writerows(
            (*start, cells[cue], seed, *fact, *map(cells.__getitem__, imagined), *padding)
            for (cue, seed), fact, imagined in zip(runs, facts, scenes.labels[:, 1:].tolist(), strict=True)
        )


@contextmanager
def scene_table(folder: Path, graph: LabelGraph, experiment: Experiment) -> Iterator[SceneTable]:
    places = max(setting.size for setting in experiment.settings) - 1
    header = [
        *("score", "split", *_SETTING_COLUMNS, "cue", "seed", "coherent", "images", "first_half_images"),
        *("proven_images", "coherence", "threshold_met", "converged", "iterations", "milliseconds"),
        *(f"imagined_{place}" for place in range(1, places + 1)),
    ]
    with _csv(folder / SCENES, header) as writer:
        yield SceneTable(writer, graph, experiment, places)


def _optional(values: Counts) -> list[int | None]:
    return [None if value == NOT_APPLICABLE else value for value in values.tolist()]


def write_cues(folder: Path, graph: LabelGraph, experiment: Experiment, scores: Sequence[Score]) -> None:
    """Write a row for each cue and setting, with its runs summed."""
    header = ["score", *_SETTING_COLUMNS, "cue", "cue_images", "runs", "coherent_runs", "coherence"]
    with _csv(folder / CUES, [*header, "milliseconds"]) as writer:
        for score in scores:
            cues, runs = [spreadsheet_cell(graph.labels[cue]) for cue in score.cues], score.asked.sum(axis=0)
            for setting in experiment.settings:
                outcomes, start = score.outcomes[setting.name], [score.name, *_setting_cells(setting)]
                columns = (
                    graph.label_images[score.cues],
                    runs,
                    outcomes.coherent.sum(axis=0),
                    (outcomes.coherence / runs).round(6),
                    (1000 * outcomes.seconds / runs).round(4),
                )
                rows = zip(cues, *(column.tolist() for column in columns), strict=True)
                writer.writerows((*start, *row) for row in rows)


def write_first_half(folder: Path, graph: LabelGraph, round: Round) -> None:
    if round.halves:
        name = HALF.format(f"{round.score.removeprefix('held-out-')}-{round.split}")
        write_images(folder / name, graph, round.halves.first.tolist())


def write_images(path: Path, graph: LabelGraph, rows: Iterable[int]) -> None:
    """Write the images that built a graph as a corpus, so that its scenes can be repeated."""
    images = images_of(graph)
    starts, labels = images.has_label.indptr, images.has_label.indices
    with gzip.open(path, "wt", compresslevel=3, encoding="utf-8") as file:
        for row in rows:
            held = [graph.labels[label] for label in labels[starts[row] : starts[row + 1]].tolist()]
            file.write(json.dumps({"id": images.ids[row], "labels": held}) + "\n")
