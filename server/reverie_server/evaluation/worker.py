"""What a worker does: imagine scenes by the service's own path, and check them against images."""

import pickle
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numba.core import event
from numpy.typing import NDArray

from reverie import Scene, __version__
from reverie.errors import FailedPrecondition, ReverieError
from reverie.text import quoted
from reverie_graph.graph import LabelGraph
from reverie_graph.memory import MemorySource
from reverie_server.engine import Engine
from reverie_server.evaluation.experiment import VARIETY_SCENES, WAYS, Setting
from reverie_server.evaluation.holders import ImageIndex
from reverie_server.evaluation.listener import Listener
from reverie_server.evaluation.rounds import Halves, Round, graph_from, images_of
from reverie_server.graphs.catalogue import Catalogue
from reverie_server.pairs.rows import Indices, Mask
from reverie_server.search import answers
from reverie_server.solvers.base import Solver
from reverie_server.solvers.registry import avoids_padding, make_solver

NOT_APPLICABLE = -1
Parcel = NDArray[np.uint8]

# A task's scenes are a table, with a row for each, cue by cue. Besides the columns below, as the CSV files
# name them, it has `labels`: in the whole graph's indices, the cue first, and padded with -1 if short.
Scenes = NDArray[np.void]
CHECKED = "seed", "coherent", "images", "first_half_images"
SEARCHED = "proven_images", "coherence", "threshold_met", "converged", "iterations", "milliseconds"
HEARD = "recognised", "telling"


@dataclass(frozen=True, eq=False)
class Task:
    """Some of a round's cues, for one setting: a scene for each seed, or all that their variety needs."""

    parcel_id: str
    round: int
    setting: Setting
    cues: Indices
    seeds: range
    variety: bool
    below_threshold_fails: bool
    release: str = __version__

    @cached_property
    def solver(self) -> Solver:
        return make_solver(self.setting.solver, self.setting.parameters)


def pack(graph: LabelGraph, rounds: Sequence[Round]) -> tuple[str, Parcel]:
    """Return all that tasks share, and its id. As an array, it reaches a worker once, not with each task."""
    contents = graph, [round.halves for round in rounds]
    return uuid.uuid4().hex, np.frombuffer(pickle.dumps(contents), np.uint8)


class _Bench:
    """One round's graph, ready to search, and its images, ready to check."""

    def __init__(self, whole: LabelGraph, halves: Halves | None) -> None:
        has_label = images_of(whole).has_label
        self._confirming = ImageIndex(has_label[halves.other] if halves else has_label)
        self._first_half = ImageIndex(has_label[halves.first]) if halves else None
        self._listener = Listener(has_label[halves.other], halves.cues) if halves else None
        every = np.arange(len(whole.labels), dtype=np.int32)
        counted, self.in_whole = graph_from(whole, halves.first) if halves else (whole, every)
        catalogue = Catalogue.holding(MemorySource({"graph": counted}))
        self.engine, self.graph = Engine(catalogue), catalogue.graph()
        self.warmed: set[str] = set()

    def check(self, scenes: Scenes, task: Task) -> None:
        """Fill in how many images hold each scene, and whether it scores a point."""
        scenes["images"] = self._confirming.holding(scenes["labels"])
        if self._first_half:
            scenes["first_half_images"] = self._first_half.holding(scenes["labels"])
        fails = task.below_threshold_fails & (scenes["threshold_met"] == 0)
        scenes["coherent"] = are_held(scenes) & ~fails
        if self._listener and not task.variety:
            scenes["recognised"] = self._listener.recognises(scenes["labels"])
            scenes["telling"] = scenes["recognised"] & scenes["coherent"]


def are_held(scenes: Scenes) -> Mask:
    return (scenes["images"] > 0) & (scenes["labels"][:, -1] >= 0)


_compilations = event.RecordingListener()  # hears numba compile, or read compiled code from disk
event.register("numba:compiler_lock", _compilations)
_benches: dict[tuple[str, int], _Bench] = {}
_benches_lock = threading.Lock()  # a Dask worker runs tasks on several threads


def _bench(parcel: Parcel, task: Task) -> _Bench:
    key = task.parcel_id, task.round
    with _benches_lock:
        if key not in _benches:
            # Tasks come round by round, so only the latest round can still be wanted.
            for old in list(_benches)[:-1]:
                del _benches[old]
            graph, halves = pickle.loads(parcel.data)  # from `pack`, never from a user's file
            _benches[key] = _Bench(graph, halves[task.round])
        return _benches[key]


def run_task(parcel: Parcel, task: Task) -> Scenes:
    if task.release != __version__:
        raise FailedPrecondition(f"A worker has Reverie {__version__}, and this is {task.release}.")
    bench, names = _bench(parcel, task), (*CHECKED, *SEARCHED, *HEARD, "alternative")
    columns = [(name, float if name in ("coherence", "milliseconds") else np.int64) for name in names]
    shape = len(task.cues), len(WAYS) if task.variety else 1, len(task.seeds)
    scenes = np.full(shape, NOT_APPLICABLE, [("labels", np.int32, (task.setting.size,)), *columns])
    scenes["labels"][..., 0], scenes["seed"] = task.cues[:, None, None], task.seeds
    for cue, own in zip(np.searchsorted(bench.in_whole, task.cues).tolist(), scenes, strict=True):
        (_vary if task.variety else _search)(bench, task, cue, *own)
    bench.check(rows := scenes.ravel(), task)
    return rows


def _search(bench: _Bench, task: Task, cue: int, scenes: Scenes) -> None:
    """Fill in a cue's scene for each seed, with how the search went."""
    setting, labels, facts = task.setting, scenes["labels"], scenes[list(SEARCHED)]
    for at, seed in enumerate(task.seeds):
        compilations = len(_compilations.buffer)
        imagined, facts[at] = _imagine(bench, task, cue, seed)
        if compilations != len(_compilations.buffer) or setting.name not in bench.warmed:
            bench.warmed.add(setting.name)
            imagined, facts[at] = _imagine(bench, task, cue, seed)  # the same, without one-off costs
        labels[at, 1 : 1 + len(imagined)] = bench.in_whole[imagined]


def _imagine(bench: _Bench, task: Task, cue: int, seed: int) -> tuple[Indices, tuple[float, ...]]:
    """Return the imagined labels, and what SEARCHED names."""
    name, setting, solver = bench.graph.labels[cue], task.setting, task.solver
    with _naming_failures(setting, name, seed):
        started = time.thread_time()
        neighbourhood = bench.graph.neighbourhood([cue], setting.size)
        if avoids_padding(setting.solver) and not setting.allow_padding:
            neighbourhood = neighbourhood.unpadded(bench.graph.padding, setting.size)
        step = answers.answer(neighbourhood, solver, setting.size, answers.generator(seed, [name]))
        milliseconds = 1000 * (time.thread_time() - started)
    _, coherence, proven = answers.judged(neighbourhood, step.imagined)
    facts = proven, coherence, step.threshold_met, step.converged, step.iteration, milliseconds
    return neighbourhood.members[step.imagined], tuple(NOT_APPLICABLE if f is None else f for f in facts)


def _vary(bench: _Bench, task: Task, cue: int, seeded: Scenes, alternatives: Scenes) -> None:
    """Fill in a cue's scenes in each of the WAYS. An alternative that does not exist is the cue alone."""
    setting, name, first_seed = task.setting, bench.graph.labels[cue], task.seeds[0]

    def imagine(how: Setting, seed: int, **more: int) -> Scene:
        options: dict[str, Any] = {"size": how.size, "allow_padding": how.allow_padding, "seed": seed, **more}
        with _naming_failures(how, name, seed):
            return bench.engine.imagine(name, solver=how.solver, parameters=how.parameters, **options)

    drawn = map(partial(imagine, setting.drawing()), task.seeds)
    ranked = imagine(setting, first_seed, alternatives=VARIETY_SCENES).alternatives
    alternatives["seed"], alternatives["alternative"] = first_seed, range(1, VARIETY_SCENES + 1)
    for row, scene in *zip(seeded, drawn, strict=True), *zip(alternatives, ranked, strict=False):
        row["labels"][1 : 1 + len(scene.imagined)] = bench.in_whole[bench.graph.find(scene.imagined)]
        row["threshold_met"] = NOT_APPLICABLE if scene.threshold_met is None else scene.threshold_met


@contextmanager
def _naming_failures(setting: Setting, cue: str, seed: int) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # other packages' solvers run here too
        where = f"{setting.name} failed on the cue {quoted(cue)} with seed {seed}"
        raise ReverieError(f"{where}: {type(error).__name__}: {error}") from error
