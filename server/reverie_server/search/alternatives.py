"""Other scenes for the same cues, from any solver, chosen to differ from each other."""

from itertools import combinations

import numpy as np

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Floats, Mask
from reverie_server.pairs.senses import Sense, find_senses
from reverie_server.runtime.call import Call
from reverie_server.search.answers import answer, judged
from reverie_server.solvers.base import Solver, Step

DUE = 0.85  # of the room in a sense's scenes is shared out; under 1, so that rarer labels get a turn

Scene = frozenset[int]  # positions in the pool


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

    Each is the solver's answer within one sense, while the labels that have had more than their share of
    the earlier answers rest. The senses take turns, in proportion to their shares.
    """
    if count == 1 or len(neighbourhood) <= size or neighbourhood.cues + len(first.imagined) < size:
        return [first]
    cues, pool, wanted = neighbourhood.cues, neighbourhood.pool, size - neighbourhood.cues
    senses = [sense for sense in find_senses(neighbourhood) if sense.pool.sum() >= wanted]
    senses = senses or [Sense(1.0, np.ones(len(pool), np.bool_), pool[:0], pool[:0])]
    # Squared, because scenes hold the likelier labels more often than images do.
    weights = neighbourhood.given_cues()[cues:] ** 2
    found = {frozenset((first.imagined - cues).tolist()): first}
    scenes: dict[Sense, list[Scene]] = {sense: [] for sense in senses}
    scenes[max(senses, key=lambda sense: sense.pool[first.imagined - cues].sum())].extend(found)

    while scenes and len(found) < count:
        call.pace()
        sense = min(scenes, key=lambda sense: (len(scenes[sense]) + 0.5) / sense.share)  # Sainte-Laguë's rule
        overuse = _overuse(scenes[sense], weights * sense.pool, wanted)
        kept = _labels_to_try(sense.pool, overuse, list(found), wanted)
        step = None if kept is None else answer(neighbourhood.keeping(kept), solver, size, rng, call)
        if step is None or len(step.imagined) < wanted:  # only padding could fill another scene
            del scenes[sense]
            continue
        step.imagined = pool[kept][step.imagined - cues]
        scenes[sense].append(frozenset((step.imagined - cues).tolist()))
        found[scenes[sense][-1]] = step

    others = list(found.values())[1:]
    merits = [step.merit for step in others]
    if None in merits:
        merits = [judged(neighbourhood, step.imagined).coherence for step in others]
    return [first, *(others[at] for at in np.argsort(-np.array(merits, float), kind="stable"))]


def _overuse(scenes: list[Scene], weights: Floats, wanted: int) -> Floats:
    """Return each label's uses so far, over those that its weight earns it by the next scene."""
    uses = np.bincount([label for scene in scenes for label in scene], minlength=len(weights))
    due = np.minimum(DUE * wanted * weights / weights.sum(), 0.9) * (len(scenes) + 1)
    overuse: Floats = np.divide(uses, due, out=np.zeros(len(uses)), where=due > 0)
    return overuse


def _labels_to_try(pool: Mask, overuse: Floats, earlier: list[Scene], wanted: int) -> Mask | None:
    """Return a part of the pool that holds no earlier scene whole, or None if every scene has been had."""
    kept, used = pool.copy(), np.flatnonzero(pool & (overuse > 1))
    spare = max(0, int(pool.sum()) - 2 * wanted)  # the solver must still have a choice
    kept[used[np.argsort(-overuse[used], kind="stable")[:spare]]] = False
    for scene in map(sorted, earlier):
        if kept[scene].all():
            kept[max(scene, key=overuse.__getitem__)] = False
    if kept.sum() >= wanted:
        return kept
    # The pool is so small that its remaining scenes must be sought one by one.
    for labels in combinations(np.flatnonzero(pool).tolist(), wanted):
        if frozenset(labels) not in earlier:
            return np.isin(np.arange(len(pool)), labels)
    return None
