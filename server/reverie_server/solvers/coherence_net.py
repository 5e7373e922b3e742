"""Coherence Net, from the paper that follows Vertolli and Davies (2014). See its Figure 2."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reverie_server.pairs.measures import coherence, exceeds
from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.ranking import ROUNDING, highest
from reverie_server.pairs.rows import Counts, Floats, Indices, Rows, shared_images
from reverie_server.runtime.jit import kernel
from reverie_server.solvers.base import Step, parameter, work_per_step

_LARGEST_TABLE = 1024  # places; beyond this, a pair is looked up each time that it is needed
_MOST_SCORED = 1_250_000  # candidates in one search: ten times the paper's


@dataclass(frozen=True)
class CoherenceNet:
    """An evolutionary search over five tiers of nodes, for a scene whose labels all co-occur."""

    threshold: float = parameter(
        0.5, "λ: the coherence that a scene whose pairs all co-occur must exceed", minimum=0, maximum=1
    )
    max_iterations: int = parameter(50, "the most iterations", minimum=1, maximum=500)
    bit_nodes: int = parameter(1000, "the nodes in tier 1", minimum=1, maximum=100_000)
    label_nodes: int = parameter(1000, "the nodes in tier 2", minimum=1, maximum=100_000)
    pair_nodes: int = parameter(1000, "the nodes in tier 3", minimum=1, maximum=100_000)
    candidates: int = parameter(2500, "the nodes in each of tiers 4 and 5", minimum=1, maximum=25_000)
    tournament_size: int = parameter(5, "the candidates in a tournament", minimum=1, maximum=100)
    min_diversity: float = parameter(
        0.4, "tier 4 is refilled when less than this share of it is distinct", minimum=0, maximum=1
    )
    flip_probability: float = parameter(
        0.001, "the chance that a bit flips in an iteration", minimum=0, maximum=1
    )
    repeat_penalty: float = parameter(
        100.0, "a label paired with itself has minus this as its probability", minimum=0, maximum=10_000
    )

    def __post_init__(self) -> None:
        if self.candidates * self.max_iterations > _MOST_SCORED:
            raise ValueError(f"candidates times max_iterations must be at most {_MOST_SCORED:,}")

    def meets_threshold(self, probabilities: Floats) -> bool:
        all_co_occur = np.count_nonzero(probabilities) == probabilities.size - len(probabilities)
        return bool(all_co_occur) and exceeds(coherence(probabilities), self.threshold)

    def search(
        self, neighbourhood: Neighbourhood, size: int, rng: np.random.Generator, stride: int
    ) -> Iterator[Step]:
        cues = neighbourhood.cues
        priorities = rng.random(len(neighbourhood) - cues)
        tiers = self._wire(np.argsort(priorities).astype(np.int32) + cues, size - cues, rng)
        fitness = _fitness(neighbourhood, size, float(self.repeat_penalty))
        # Only a scene whose pairs all co-occur can be this fit, because coherence is at most 1.
        goal = size * (size - 1) + self.threshold + ROUNDING
        rules = _Rules(goal, self.tournament_size, float(self.min_diversity), float(self.flip_probability))
        batch = work_per_step(
            stride * self.candidates, self._nanoseconds_each(len(neighbourhood), size - cues)
        )
        if batch > self.candidates:
            batch -= batch % self.candidates  # pause within an iteration only if one takes too long

        scores, best = np.empty(self.candidates), np.empty(size - cues, np.int32)
        scored, most = 0, self.candidates * self.max_iterations
        best_fitness, diversity = -np.inf, 1.0
        while scored < most and (best_fitness <= goal or scored % self.candidates):
            until, before = min(scored + batch, most), best_fitness
            scored, best_fitness, diversity = _evolve(
                tiers, fitness, rules, rng, scores, best, best_fitness, diversity, scored, until
            )
            if best_fitness > before:
                imagined = _without_repeats(best, fitness, priorities)
                scene = neighbourhood.probabilities(np.append(np.arange(cues), imagined))
            yield Step(
                math.ceil(scored / self.candidates),
                imagined,
                threshold_met=self.meets_threshold(scene),
                merit=coherence(scene) + int(np.count_nonzero(scene)),
                numbers={"best_fitness": best_fitness, "coherence": coherence(scene), "diversity": diversity},
            )

    def _nanoseconds_each(self, places: int, imagined: int) -> int:
        """Estimate what a candidate costs. In a large pool, most of its pairs must be looked up."""
        lower_tiers = 5 * self.bit_nodes + 20 * self.label_nodes
        pairs = imagined * (imagined - 1) // 2 * (5 if places < 512 else 100)
        return 50 + 5 * self.tournament_size + pairs + lower_tiers // self.candidates

    def _wire(self, shuffled_pool: Indices, imagined: int, rng: np.random.Generator) -> "_Tiers":
        def tier(nodes: int, fan_in: int, below: int) -> Indices:
            return rng.integers(below, size=(nodes, fan_in), dtype=np.int32)

        return _Tiers(
            shuffled_pool,
            bits=rng.integers(2, size=self.bit_nodes, dtype=np.int32),
            labels=tier(self.label_nodes, (len(shuffled_pool) - 1).bit_length(), self.bit_nodes),
            pairs=tier(self.pair_nodes, 2, self.label_nodes),
            candidates=tier(self.candidates, (imagined + 1) // 2, self.pair_nodes),
        )


class _Tiers(NamedTuple):
    """Tiers 1 to 4, a row of indices into the tier below for each node. Tier 5 is drawn as it is used."""

    shuffled_pool: Indices
    bits: Indices
    labels: Indices
    pairs: Indices
    candidates: Indices


class _Rules(NamedTuple):
    goal: float
    tournament_size: int
    min_diversity: float
    flip_probability: float


class _Fitness(NamedTuple):
    """Fitness is a sum over a scene's unordered pairs, each of which adds its `_link`."""

    rows: Rows
    label_images: Counts
    members: Indices
    ordered_pairs: int
    repeat: float  # the link of a label with itself
    among_cues: float
    with_cues: Floats  # by place
    table: Floats  # the links met so far, by places, else NaN; empty for a hub


def _fitness(neighbourhood: Neighbourhood, size: int, repeat_penalty: float) -> _Fitness:
    places, cues, ordered_pairs = len(neighbourhood), neighbourhood.cues, size * (size - 1)
    tabled = places if places <= _LARGEST_TABLE else 0
    fitness = _Fitness(
        neighbourhood.rows, neighbourhood.graph_label_images, neighbourhood.members, ordered_pairs,
        -2 * repeat_penalty / ordered_pairs, 0.0, np.zeros(places), np.full((tabled, tabled), np.nan),
    )  # fmt: skip
    for cue in range(cues):
        _add_links(fitness, cue, fitness.with_cues)
    return fitness._replace(among_cues=float(fitness.with_cues[:cues].sum() / 2))


def _without_repeats(candidate: Indices, fitness: _Fitness, priorities: Floats) -> Indices:
    """Return a candidate's labels, with each repeat replaced by the label that adds the most fitness."""
    cues = len(fitness.members) - len(priorities)
    scene = list(dict.fromkeys(candidate.tolist()))
    gain = fitness.with_cues.copy()
    counted = 0
    while len(scene) < len(candidate):
        for place in scene[counted:]:
            _add_links(fitness, place, gain)
            gain[place] = -np.inf
        counted = len(scene)
        scene.append(highest(gain, priorities, cues, 1).item())
    shown = np.full(len(gain), -np.inf)
    shown[scene] = fitness.with_cues[scene]
    return highest(shown, priorities, cues, len(scene))


@kernel
def _link(both: int, a_images: int, b_images: int, ordered_pairs: int) -> float:
    """Return what two labels add to the fitness: 2 if they co-occur, and their share of the coherence."""
    return 2 + (both / a_images + both / b_images) / ordered_pairs if both else 0.0


@kernel
def _add_links(fitness: _Fitness, place: int, totals: Floats) -> None:
    rows, images, a = fitness.rows, fitness.label_images, fitness.members[place]
    for other in range(len(totals)):
        b = fitness.members[other]
        totals[other] += _link(shared_images(rows, a, b), images[a], images[b], fitness.ordered_pairs)


@kernel
def _evolve(
    tiers: _Tiers,
    fitness: _Fitness,
    rules: _Rules,
    rng: np.random.Generator,
    scores: Floats,
    best: Indices,
    best_fitness: float,
    diversity: float,
    scored: int,
    until: int,
) -> tuple[int, float, float]:
    """Go on until an iteration ends above the goal, or `until` candidates have been scored in all.

    Update the tiers, `scores` and `best`. Return the number scored, the best fitness and the diversity.
    """
    while scored < until:
        start = scored % len(scores)
        if scored == 0:
            diversity = _keep_diverse(tiers.candidates, len(tiers.pairs), 0.0, rng)
        elif start == 0:
            if best_fitness > rules.goal:
                break
            _hold_tournaments(tiers.candidates, scores, rules.tournament_size, rng)
            diversity = _keep_diverse(tiers.candidates, len(tiers.pairs), rules.min_diversity, rng)
            for bit in range(len(tiers.bits)):
                tiers.bits[bit] ^= rng.random() < rules.flip_probability
        end = min(len(scores), start + until - scored)
        best_fitness = _score(
            tiers, fitness, tiers.candidates[start:end], scores[start:end], best, best_fitness
        )
        scored += end - start
    return scored, best_fitness, diversity


@kernel
def _score(
    tiers: _Tiers, fitness: _Fitness, candidates: Indices, scores: Floats, best: Indices, best_fitness: float
) -> float:
    """Set these candidates' scores, keep the labels of the best so far, and return its fitness."""
    labels = np.empty(len(tiers.labels), np.int32)
    for node in range(len(labels)):
        number = 0
        for digit in range(tiers.labels.shape[1]):
            number = 2 * number + tiers.bits[tiers.labels[node, digit]]
        labels[node] = tiers.shuffled_pool[number % len(tiers.shuffled_pool)]

    rows, images, members, table = fitness.rows, fitness.label_images, fitness.members, fitness.table
    scene = np.empty(len(best), np.int32)
    for candidate in range(len(scores)):
        score = fitness.among_cues
        for slot in range(len(scene)):
            place = scene[slot] = labels[tiers.pairs[candidates[candidate, slot >> 1], slot & 1]]
            score += fitness.with_cues[place]
            for earlier in range(slot):
                other = scene[earlier]
                link = table[place, other] if len(table) else np.nan
                if np.isnan(link):
                    a, b = members[place], members[other]
                    link = _link(shared_images(rows, a, b), images[a], images[b], fitness.ordered_pairs)
                    link = fitness.repeat if a == b else link
                    if len(table):
                        table[place, other] = table[other, place] = link
                score += link
        scores[candidate] = score
        if score > best_fitness + ROUNDING:
            best_fitness = score
            for slot in range(len(scene)):
                best[slot] = scene[slot]
    return best_fitness


@kernel
def _hold_tournaments(candidates: Indices, scores: Floats, entrants: int, rng: np.random.Generator) -> None:
    """Replace each candidate by the fittest of a few, drawn at random."""
    parents = candidates.copy()
    for node in range(len(candidates)):
        winner, winning_score = 0, -np.inf
        for _ in range(entrants):
            entrant = int(rng.random() * len(parents))
            winner = entrant if scores[entrant] > winning_score else winner
            winning_score = max(winning_score, scores[entrant])
        for at in range(candidates.shape[1]):
            candidates[node, at] = parents[winner, at]


@kernel
def _keep_diverse(candidates: Indices, pair_nodes: int, least: float, rng: np.random.Generator) -> float:
    """Return the share of tier 4 that is distinct. If it is below `least`, redraw the repeats."""
    count, fan_in = candidates.shape
    slots = 4
    while slots < 4 * count:
        slots *= 2
    seen = np.full(slots, -1, np.int32)
    repeats, repeated = np.empty(count, np.int64), 0
    for node in range(count):
        repeats[repeated] = node
        repeated += not _add_if_new(seen, candidates, node)
    diversity = (count - repeated) / count
    if diversity < least:
        unused = float(pair_nodes) ** fan_in - (count - repeated)
        for node in repeats[:repeated]:
            while True:
                for at in range(fan_in):
                    candidates[node, at] = int(rng.random() * pair_nodes)
                if unused < 1 or _add_if_new(seen, candidates, node):
                    break
            unused -= 1
    return float(diversity)


@kernel
def _add_if_new(seen: Indices, candidates: Indices, node: int) -> bool:
    """Add a candidate to a hash set of nodes, unless an equal one is there."""
    slot = 0
    for at in range(candidates.shape[1]):
        slot = ((slot + candidates[node, at]) * 0x9E3779B1) & 0xFFFFFFFF
    slot = (slot * len(seen)) >> 32
    while seen[slot] >= 0:
        equal = True
        for at in range(candidates.shape[1]):
            equal &= candidates[seen[slot], at] == candidates[node, at]
        if equal:
            return False
        slot = (slot + 1) & (len(seen) - 1)
    seen[slot] = node
    return True
