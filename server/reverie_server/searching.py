"""From a neighbourhood to a solver's answer. The service and the evaluation share this path."""

import hashlib
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISeedSequence
from numpy.typing import NDArray

from reverie.errors import ReverieError
from reverie_server.jit import kernel
from reverie_server.neighbourhood import Neighbourhood
from reverie_server.pacing import IN_PROCESS, Call
from reverie_server.proof import proven_images
from reverie_server.rows import Counts, Indices, Rows, count_matrix
from reverie_server.solvers.base import Solver, Step

UNTRACED = 2**30


class _HashedSeed(ISeedSequence):
    """A hash is already well mixed, and numpy's own mixing would take as long as a search."""

    def __init__(self, material: bytes) -> None:
        self._material = material

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> NDArray[Any]:
        return np.frombuffer(hashlib.blake2b(self._material).digest(), dtype, n_words)


def generator(seed: int, cues: Sequence[str]) -> np.random.Generator:
    """Return the random numbers of one scene, which depend on nothing but the seed and the cues."""
    material: Any = _HashedSeed("\n".join((str(seed), *cues)).encode())
    return np.random.Generator(np.random.PCG64(material))


def steps(
    neighbourhood: Neighbourhood, solver: Solver, size: int, rng: np.random.Generator, stride: int
) -> Iterator[Step]:
    """Return the solver's steps, or a single one if the pool leaves no choice."""
    if len(neighbourhood.members) > size:
        return solver.search(neighbourhood, size, rng, stride)
    pool = neighbourhood.pool
    step = Step(None, pool[np.argsort(-neighbourhood.given_cues()[pool], kind="stable")])
    if meets_threshold := getattr(solver, "meets_threshold", None):
        places = np.arange(len(neighbourhood), dtype=np.int32)
        step.threshold_met = len(places) > 1 and bool(meets_threshold(neighbourhood.probabilities(places)))
    return iter((step,))


def answer(
    neighbourhood: Neighbourhood, solver: Solver, size: int, rng: np.random.Generator, call: Call = IN_PROCESS
) -> Step:
    """Run a search to its end."""
    call.expect((id(solver), size, len(neighbourhood.members).bit_length()))  # equal settings share a solver
    last = None
    for step in steps(neighbourhood, solver, size, rng, UNTRACED):
        if last is not None:
            call.pace()
        last = step
    call.learn()
    return checked(last, neighbourhood, solver, size)


def checked(last: Step | None, neighbourhood: Neighbourhood, solver: Solver, size: int) -> Step:
    """Return a search's last step, if it is a scene. Other packages' solvers run here too."""
    members, cues = len(neighbourhood.members), neighbourhood.cues
    if last is not None:
        last.imagined = np.ascontiguousarray(last.imagined, np.int32)
        places = last.imagined.tolist()
        if len(places) == min(size, members) - cues == len({p for p in places if cues <= p < members}):
            return last
    raise ReverieError(f"{type(solver).__name__} did not fill the scene with distinct places from the pool.")


def judge(neighbourhood: Neighbourhood, imagined: Indices) -> tuple[float, int]:
    """Return the coherence of the cues with these places, and how many images provably hold them."""
    around = neighbourhood
    return _judge(*around.rows, around.graph_label_images, around.members, around.cues, imagined)


@kernel
def _judge(
    starts: NDArray[np.int64],  # numba takes four arrays much faster than a named tuple of them
    ends: NDArray[np.int64],
    targets: Indices,
    shared: Counts,
    graph_label_images: Counts,
    members: Indices,
    cues: int,
    imagined: Indices,
) -> tuple[float, int]:
    rows, labels = Rows(starts, ends, targets, shared), np.empty(cues + len(imagined), np.int32)
    for at in range(len(labels)):  # in name order, so that rounding does not depend on the solver's
        label = members[at] if at < cues else members[imagined[at - cues]]
        while at > 0 and labels[at - 1] > label:
            labels[at] = labels[at - 1]
            at -= 1
        labels[at] = label
    pairs, label_images = count_matrix(rows, labels), graph_label_images[labels]
    total = 0.0
    for row in range(len(labels)):
        total += pairs[row].sum() / label_images[row]
    return total / max(1, len(labels) * (len(labels) - 1)), proven_images(pairs, label_images)


def alternatives(
    neighbourhood: Neighbourhood,
    solver: Solver,
    size: int,
    first: Step,
    count: int,
    rng: np.random.Generator,
    call: Call,
) -> list[Step]:
    """Return `first`, then up to `count - 1` other scenes, best first.

    Each is the solver's answer with some labels of earlier answers withheld, so every solver has them.
    """
    found = {frozenset(first.imagined.tolist()): first}
    waiting = deque(frozenset([place]) for place in first.imagined.tolist())
    tried, pool = set(waiting), neighbourhood.pool
    for _ in range(8 * count):
        if not waiting or count == 1 or len(found) >= 2 * count:
            break
        withheld = waiting.popleft()
        if len(neighbourhood) - len(withheld) < size:
            continue
        wanted = np.ones(len(pool), np.bool_)
        wanted[[place - neighbourhood.cues for place in withheld]] = False
        call.pace()
        step = answer(neighbourhood.keeping(wanted), solver, size, rng, call)
        step.imagined = pool[wanted][step.imagined - neighbourhood.cues]
        found.setdefault(frozenset(step.imagined.tolist()), step)
        further = [withheld | {place} for place in step.imagined.tolist() if withheld | {place} not in tried]
        tried.update(further)
        waiting.extend(further)
    others = list(found.values())[1:]
    merits = [step.merit for step in others]
    if None in merits:
        merits = [judge(neighbourhood, step.imagined)[0] for step in others]
    ranking = np.argsort(-np.array(merits, float), kind="stable")
    return [first, *(others[place] for place in ranking[: count - 1])]
