"""Further scenes for the same cues, from any solver."""

from collections import deque

import numpy as np

from reverie_server.imagining.searching import answer, judge
from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.runtime.pacing import Call
from reverie_server.solvers.base import Solver, Step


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
