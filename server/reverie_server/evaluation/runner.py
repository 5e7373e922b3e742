"""An experiment, from a graph to a folder of results."""

import dataclasses
import json
import platform
from collections.abc import Iterator, Sequence
from contextlib import closing
from importlib.metadata import entry_points, version
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn, TextIO

from tqdm import tqdm

from reverie import __version__
from reverie.errors import InvalidArgument
from reverie_graph.graph import LabelGraph
from reverie_graph.source import Load
from reverie_server.evaluation import parallel, tables
from reverie_server.evaluation.experiment import VARIETY_SCENES, WAYS, Experiment
from reverie_server.evaluation.folder import HALF, KEPT, REPORT, SUMMARY, drafting
from reverie_server.evaluation.outcomes import Score
from reverie_server.evaluation.rounds import Round, keeping_images, plan_rounds
from reverie_server.evaluation.worker import Task, pack
from reverie_server.solvers.registry import ENTRY_POINT_GROUP

if TYPE_CHECKING:
    from reverie_server.evaluation.results import Results

MAX_SCENES = 10**9
_SCENES_A_TASK = 200
_LIBRARIES = "numpy", "numba", "scipy", "joblib"


def evaluate(
    whole: LabelGraph,
    load: Load,
    experiment: Experiment,
    folder: Path,
    *,
    overwrite: bool = False,
    workers: int | None = None,
    dask: str | None = None,
    progress: TextIO | None = None,
) -> "Results":
    """Run the experiment, and write its results. The options after `folder` never change a score."""
    graph = keeping_images(whole, experiment.min_labels)
    rounds = plan_rounds(graph, experiment)
    each = (len(r.cues) * len(r.seeds) + len(r.varied) * len(WAYS) * VARIETY_SCENES for r in rounds)
    scenes = len(experiment.settings) * sum(each)
    if scenes > MAX_SCENES:
        raise InvalidArgument(f"That is {scenes:,} scenes, and the limit is {MAX_SCENES:,}. Use --sample.")
    names = dict.fromkeys(round.score for round in rounds)
    scores = {name: Score([round for round in rounds if round.score == name], experiment) for name in names}
    parcel_id, parcel = pack(graph, rounds)
    with drafting(folder, overwrite) as draft:
        with (
            closing(tables.SceneTables(draft, graph, experiment)) as scene_tables,
            parallel.running(parcel, _tasks(parcel_id, rounds, experiment), workers, dask) as finished,
            _progress_bar(scenes, progress) as bar,
        ):
            for done, task in zip(finished, _tasks(parcel_id, rounds, experiment), strict=True):
                round = rounds[task.round]
                score = scores[round.score]
                (score.record_variety if task.variety else score.record)(round, task, done)
                scene_tables.write(round, task, done)
                bar.update(len(done))
        tables.write_cues(draft, graph, experiment, list(scores.values()))
        for round in rounds:
            if round.halves:
                tables.write_images(draft / HALF.format(round.score, round.split), graph, round.halves.first)
        if graph is not whole:
            tables.write_images(draft / KEPT, graph, range(graph.total_images))
        return _write_up(draft, graph, load, experiment, list(scores.values()))


def _write_up(
    folder: Path, graph: LabelGraph, load: Load, experiment: Experiment, scores: Sequence[Score]
) -> "Results":
    # Statistics and plots take seconds to import, which the start of the work should not wait for.
    from reverie_server.evaluation.report import render
    from reverie_server.evaluation.results import Results, caveats
    from reverie_server.evaluation.summary import summarise

    summaries = summarise(scores, experiment, graph)
    kept = Load.of(graph, id=load.id, name=load.graph, source=load.source, format=load.format)
    notes = caveats(graph, load, experiment, summaries)
    results = Results(
        kept, load.version, load.images - kept.images, experiment, _versions(experiment), notes, summaries
    )
    text = json.dumps(dataclasses.asdict(results), indent=1, allow_nan=False)
    (folder / SUMMARY).write_text(text + "\n", "utf-8")
    (folder / REPORT).write_text(render(results), "utf-8", "backslashreplace")
    return results


def _tasks(parcel_id: str, rounds: Sequence[Round], experiment: Experiment) -> Iterator[Task]:
    """Cut the work up in one way, whoever runs it. Solvers take turns, so the time left can be estimated."""
    fails = experiment.below_threshold_fails
    for number, round in enumerate(rounds):
        variety_seeds = range(round.seeds[0], round.seeds[0] + VARIETY_SCENES)
        for cues, seeds, variety in (round.cues, round.seeds, False), (round.varied, variety_seeds, True):
            step = max(1, _SCENES_A_TASK // len(seeds))
            for start in range(0, len(cues), step):
                for setting in experiment.settings:
                    yield Task(parcel_id, number, setting, cues[start : start + step], seeds, variety, fails)


def _progress_bar(scenes: int, stream: TextIO | None) -> "tqdm[NoReturn]":
    seconds = 0.1 if stream and stream.isatty() else 30  # a log keeps every update
    bar = tqdm(
        total=scenes,
        file=stream,
        disable=stream is None,
        mininterval=seconds,
        maxinterval=30,
        unit=" scenes",
        smoothing=0,
        delay=1e-6,  # or it is drawn while half built, and a Ctrl-C at that sight breaks its clean-up
    )
    bar.refresh()
    return bar


def _versions(experiment: Experiment) -> dict[str, str]:
    versions = {"reverie": __version__, "python": platform.python_version()}
    versions |= {name: version(name) for name in _LIBRARIES}
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        if entry.dist and any(choice.solver == entry.name for choice in experiment.solvers):
            versions[entry.dist.name] = entry.dist.version
    return versions
