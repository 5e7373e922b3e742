"""From a neighbourhood to a solver's answer. The service and the evaluation share this path."""

import hashlib
from collections.abc import Iterator, Sequence

import numpy as np

from reverie.errors import ReverieError
from reverie_server.pairs.measures import Judgement, judge
from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.padding import CONFLICTS, IS_VAGUER
from reverie_server.pairs.rows import Indices, Mask, Rows, count_table
from reverie_server.runtime.call import IN_PROCESS, Call
from reverie_server.solvers.base import Solver, Step, Thresholded

UNTRACED = 2**30


def generator(seed: int, cues: Sequence[str]) -> np.random.Generator:
    """Return the random numbers of one scene, which depend on nothing but the seed and the cues."""
    digest = hashlib.blake2b("\n".join((str(seed), *cues)).encode(), digest_size=16).digest()
    return np.random.default_rng(np.frombuffer(digest, "<u4"))


def steps(
    neighbourhood: Neighbourhood, solver: Solver, size: int, rng: np.random.Generator, stride: int
) -> Iterator[Step]:
    """Return the solver's steps. If its scene is padded, the vaguer labels go and it searches again."""
    conflicts, around, positions = neighbourhood.conflicts, neighbourhood, None
    if conflicts is None:
        return _steps(around, solver, size, rng, stride)
    while True:
        found = list(_steps(around, solver, size, rng, stride))
        if (kept := _after_conflicts(around, conflicts, found[-1].imagined)) is None:
            break
        positions = (around.pool if positions is None else positions)[kept]
        around = around.keeping(kept)
    if positions is not None:
        for step in found:
            step.imagined = positions[step.imagined - around.cues]
    return iter(found)


def _after_conflicts(around: Neighbourhood, conflicts: Rows, imagined: Indices) -> Mask | None:
    """Return the part of the pool to try next, or None if the scene holds no conflict."""
    scene = around.members.take(imagined)
    among = count_table(conflicts, scene, scene)
    if not np.count_nonzero(among):
        return None
    kept = np.ones(len(around), np.bool_)
    # The more particular label wins, or else the one that is likelier given the cues.
    for at in np.lexsort((-around.given_cues()[imagined], (among == IS_VAGUER).sum(axis=1))):
        if among[at].any() and kept[imagined[at]]:
            beaten = count_table(conflicts, scene[at : at + 1], around.members)[0] == CONFLICTS
            kept &= ~beaten
            kept[imagined[among[at] > 0]] = False
    return kept[around.cues :]


def _steps(
    neighbourhood: Neighbourhood, solver: Solver, size: int, rng: np.random.Generator, stride: int
) -> Iterator[Step]:
    """Return the solver's steps, or a single one if the pool leaves no choice."""
    if len(neighbourhood) > size:
        return solver.search(neighbourhood, size, rng, stride)
    pool = neighbourhood.pool
    step = Step(None, pool[np.argsort(-neighbourhood.given_cues()[pool], kind="stable")])
    if isinstance(solver, Thresholded):
        scene = neighbourhood.probabilities(np.arange(len(neighbourhood), dtype=np.int32))
        step.threshold_met = len(scene) > 1 and bool(solver.meets_threshold(scene))
    return iter((step,))


def answer(
    neighbourhood: Neighbourhood, solver: Solver, size: int, rng: np.random.Generator, call: Call = IN_PROCESS
) -> Step:
    """Run a search to its end."""
    last = None
    # Requests with equal settings share one solver object, so its id stands for those settings.
    with call.working_on(id(solver), size, len(neighbourhood).bit_length()):
        for step in steps(neighbourhood, solver, size, rng, UNTRACED):
            if last is not None:
                call.pace()
            last = step
    return checked(last, neighbourhood, solver, size)


def checked(last: Step | None, neighbourhood: Neighbourhood, solver: Solver, size: int) -> Step:
    """Return a search's last step, if it is a scene. Other packages' solvers run here too."""
    members, cues = len(neighbourhood), neighbourhood.cues
    if last is not None:
        last.imagined = np.ascontiguousarray(last.imagined, np.int32)
        positions = last.imagined.tolist()
        is_full = len(positions) == min(size, members) - cues or neighbourhood.conflicts is not None
        if is_full and len(positions) == len({p for p in positions if cues <= p < members}):
            return last
    raise ReverieError(
        f"{type(solver).__name__} did not fill the scene with distinct positions from the pool."
    )


def judged(neighbourhood: Neighbourhood, imagined: Indices) -> Judgement:
    """Measure the scene of the cues and these positions."""
    # Sorted, so that rounding does not depend on the order in which a solver lists its labels.
    labels = neighbourhood.members.take([*range(neighbourhood.cues), *sorted(imagined.tolist())])
    return judge(neighbourhood.counts, labels)
