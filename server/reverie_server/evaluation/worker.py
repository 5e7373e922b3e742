"""What a worker does: imagine scenes by the service's own path, and check them against images."""

import pickle
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np
from numba.core import event
from numpy.typing import NDArray

from reverie import __version__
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
from reverie_server.pairs.rows import Counts, Floats, Indices, Mask
from reverie_server.search import answers
from reverie_server.solvers.base import Solver
from reverie_server.solvers.registry import avoids_padding, make_solver

NOT_APPLICABLE = -1
Parcel = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Task:
    """Some of a round's cues, for one setting: a scene for each seed, or all that their variety needs."""

    parcel_id: str
    round: int
    setting: Setting
    cues: Indices
    seeds: range
    variety: bool
    release: str = __version__


@dataclass(frozen=True, eq=False)
class Checked:
    """A task's scenes, cue by cue, and the images that hold them. Labels have the whole graph's indices."""

    labels: Indices  # a row a scene, the cue first, padded with -1 if short
    threshold_met: Counts  # may be NOT_APPLICABLE
    images: Counts  # among those that may confirm it
    first_half_images: Counts  # NOT_APPLICABLE unless held out


@dataclass(frozen=True, eq=False)
class Scenes(Checked):
    """The same, with how each search went."""

    coherence: Floats
    proven_images: Counts
    converged: Counts  # these two may be NOT_APPLICABLE
    iterations: Counts
    seconds: Floats
    recognised: Mask | None  # only if held out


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
        self.listener = Listener(has_label[halves.other], halves.cues) if halves else None
        every = np.arange(len(whole.labels), dtype=np.int32)
        counted, self.in_whole = graph_from(whole, halves.first) if halves else (whole, every)
        catalogue = Catalogue.holding(MemorySource({"graph": counted}))
        self.engine, self.graph = Engine(catalogue), catalogue.graph()
        self.warmed: set[str] = set()

    def holding(self, scenes: Indices) -> tuple[Counts, Counts]:
        """Return how many of the confirming images hold each scene, and how many of the first half."""
        images = self._confirming.holding(scenes)
        first_half = self._first_half
        return images, first_half.holding(scenes) if first_half else np.full_like(images, NOT_APPLICABLE)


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


def run_task(parcel: Parcel, task: Task) -> Checked:
    if task.release != __version__:
        raise FailedPrecondition(f"A worker has Reverie {__version__}, and this is {task.release}.")
    return (_varied_scenes if task.variety else _scenes)(_bench(parcel, task), task)


def _scenes(bench: _Bench, task: Task) -> Scenes:
    setting = task.setting
    solver = make_solver(setting.solver, setting.parameters)
    labels = np.full((len(task.cues) * len(task.seeds), setting.size), -1, np.int32)
    facts: list[tuple[float, ...]] = []
    for cue in np.searchsorted(bench.in_whole, task.cues).tolist():
        for seed in task.seeds:
            compilations = len(_compilations.buffer)
            scene, fact = _imagine(bench, setting, solver, cue, seed)
            if compilations != len(_compilations.buffer) or setting.name not in bench.warmed:
                bench.warmed.add(setting.name)
                scene, fact = _imagine(bench, setting, solver, cue, seed)  # the same, without one-off costs
            labels[len(facts), : len(scene)] = bench.in_whole[scene]
            facts.append(fact)
    coherence, seconds, *whole_numbers = np.array(facts).T
    proven, met, converged, iterations = np.array(whole_numbers, np.int32)
    recognised = bench.listener.recognises(labels) if bench.listener else None
    return Scenes(
        labels, met, *bench.holding(labels), coherence, proven, converged, iterations, seconds, recognised
    )


def _imagine(
    bench: _Bench, setting: Setting, solver: Solver, cue: int, seed: int
) -> tuple[list[int], tuple[float, ...]]:
    name = bench.graph.labels[cue]
    with _naming_failures(setting, name, seed):
        started = time.thread_time()
        neighbourhood = bench.graph.neighbourhood([cue], setting.size)
        if avoids_padding(setting.solver) and not setting.allow_padding:
            neighbourhood = neighbourhood.unpadded(bench.graph.padding, setting.size)
        step = answers.answer(neighbourhood, solver, setting.size, answers.generator(seed, [name]))
        seconds = time.thread_time() - started
    _, coherence, proven = answers.judged(neighbourhood, step.imagined)
    outcome = step.threshold_met, step.converged, step.iteration
    fact = coherence, seconds, proven, *(NOT_APPLICABLE if value is None else value for value in outcome)
    return [cue, *neighbourhood.members[step.imagined].tolist()], fact


def _varied_scenes(bench: _Bench, task: Task) -> Checked:
    """Ask for each cue's scenes in each of the WAYS. An alternative that does not exist is the cue alone."""
    setting, drawing = task.setting, task.setting.drawing()
    labels = np.full((len(task.cues), len(WAYS), VARIETY_SCENES, setting.size), -1, np.int32)
    labels[..., 0] = task.cues[:, None, None]
    met = np.full(labels.shape[:-1], NOT_APPLICABLE, np.int32)
    for at, cue in enumerate(np.searchsorted(bench.in_whole, task.cues).tolist()):
        name, first_seed = bench.graph.labels[cue], task.seeds[0]
        imagine = partial(
            bench.engine.imagine,
            name,
            solver=setting.solver,
            size=setting.size,
            allow_padding=setting.allow_padding,
        )
        drawn = []
        for seed in task.seeds:
            with _naming_failures(drawing, name, seed):
                drawn.append(imagine(seed=seed, parameters=drawing.parameters))
        with _naming_failures(setting, name, first_seed):
            first = imagine(seed=first_seed, parameters=setting.parameters, alternatives=VARIETY_SCENES)
        for way, scenes in enumerate((drawn, first.alternatives)):
            for number, scene in enumerate(scenes):
                imagined = bench.in_whole[bench.graph.find(scene.imagined)]
                labels[at, way, number, 1 : 1 + len(imagined)] = imagined
                met[at, way, number] = NOT_APPLICABLE if scene.threshold_met is None else scene.threshold_met
    rows = labels.reshape(-1, setting.size)
    return Checked(rows, met.ravel(), *bench.holding(rows))


@contextmanager
def _naming_failures(setting: Setting, cue: str, seed: int) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # other packages' solvers run here too
        where = f"{setting.name} failed on the cue {quoted(cue)} with seed {seed}"
        raise ReverieError(f"{where}: {type(error).__name__}: {error}") from error
