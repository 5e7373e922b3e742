"""Coherence Net: paper 2's Figure 2, whose lines and equations are cited here.

docs/methods/models.md names the papers, and lists where this reading of a damaged text is a guess.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from reverie_server.pairs.measures import coherence, exceeds
from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Floats, Indices
from reverie_server.pairs.ties import ROUNDING
from reverie_server.solvers.base import Step, parameter, work_per_step
from reverie_server.solvers.machinery.diversity import keep_diverse
from reverie_server.solvers.machinery.fitness import Fitness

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
        return bool(all_co_occur) and exceeds(coherence(probabilities), float(self.threshold))

    def search(
        self, neighbourhood: Neighbourhood, size: int, rng: np.random.Generator, stride: int
    ) -> Iterator[Step]:
        cues, imagined = neighbourhood.cues, size - neighbourhood.cues
        priorities = rng.random(len(neighbourhood) - cues)
        # This gives `_fitness` for many candidates at once. As the paper says after equation 13, a label
        # paired with itself gets a probability that rules its candidate out. Its minus sign is a guess.
        fitness = Fitness(neighbourhood, size, float(self.repeat_penalty))
        # Not in the paper: if the best candidate repeats a label, the repeat is replaced in the answer.
        repaired = cache(lambda candidate: fitness.without_repeats(candidate, priorities))
        candidates_a_step, iterations_a_step = self._pace(len(neighbourhood), imagined, stride)

        def step() -> Step:
            labels = repaired(best)
            scene = neighbourhood.probabilities(np.append(np.arange(cues), labels))
            numbers = {"best_fitness": best_fitness, "coherence": coherence(scene), "diversity": diversity}
            return Step(
                iteration, labels, self.meets_threshold(scene), merit=_fitness(scene), numbers=numbers
            )

        # Line 1: shuffle the pool, and wire the tiers at random.
        shuffled_pool = np.argsort(priorities).astype(np.int32) + cues
        tiers = _Tiers(self, shuffled_pool, imagined, rng)
        scores, best, best_fitness = np.empty(self.candidates), tuple[int, ...](), -np.inf
        diversity = keep_diverse(tiers.candidates, self.pair_nodes, 0.0, rng)  # at 0, this only measures
        for iteration in range(1, self.max_iterations + 1):  # line 2
            scenes = tiers.scenes()  # line 3
            # Line 4: score every candidate. If that is slow, pause on the way.
            for start in range(0, self.candidates, candidates_a_step):
                if start:
                    yield step()
                some = slice(start, start + candidates_a_step)
                scores[some] = fitness(scenes[some])
                # Equation 11: remember the fittest candidate of any iteration.
                if exceeds(top := scores[some].max(), best_fitness):
                    fittest = start + np.argmax(scores[some] >= top - ROUNDING)
                    best, best_fitness = tuple(scenes[fittest].tolist()), scores.item(fittest)
            # Lines 5 and 6: stop if its pairs all co-occur and its coherence exceeds λ (a guess).
            # The paper returns the first candidate that passes. If any does, the fittest does too.
            # Only a scene whose pairs all co-occur has a fitness above their number. The rest is coherence.
            passes = exceeds(best_fitness - size * (size - 1), float(self.threshold))
            if passes or iteration == self.max_iterations:
                break
            if iteration % iterations_a_step == 0:  # a pause, for a trace or to be cancelled
                yield step()
            # Lines 7 to 11, equation 10: tier 5 is drawn afresh, and its winners become tier 4.
            tournaments = rng.random((self.candidates, self.tournament_size))
            tiers.candidates = _winners(tiers.candidates, scores, tournaments)
            # Lines 22 to 25, the destabilisation step: if too few of them are distinct, repopulate tier 4.
            diversity = keep_diverse(tiers.candidates, self.pair_nodes, float(self.min_diversity), rng)
            # Lines 26 to 28, the noise step: each bit of tier 1 may flip.
            tiers.bits ^= rng.random(self.bit_nodes) < self.flip_probability
        yield step()  # line 6 or line 30

    def _pace(self, positions: int, imagined: int, stride: int) -> tuple[int, int]:
        """Return how many candidates, and how many iterations, may be scored between two steps."""
        lower_tiers = 5 * self.bit_nodes + 20 * self.label_nodes
        pairs = (
            imagined * (imagined - 1) // 2 * (5 if positions < 512 else 100)
        )  # a large pool needs look-ups
        each = 50 + 5 * self.tournament_size + pairs + lower_tiers // self.candidates  # nanoseconds
        return work_per_step(self.candidates, each), work_per_step(stride, each * self.candidates)


def _fitness(probabilities: Floats) -> float:
    """Equation 9: a scene's coherence, plus the number of its ordered pairs that co-occur.

    That the first term is a mean, and not a sum, is a guess.
    """
    return coherence(probabilities) + int(np.count_nonzero(probabilities))


class _Tiers:
    """Tiers 1 to 4, wired at random. A node above the first tier is a row of indices into the tier below."""

    def __init__(self, net: CoherenceNet, pool: Indices, imagined: int, rng: np.random.Generator) -> None:
        self._shuffled_pool, self._imagined = pool, imagined
        digits = (len(pool) - 1).bit_length()  # the fewest bits that can number the pool
        self._powers_of_two = 2 ** np.arange(digits, dtype=np.int32)[::-1]
        self.bits = rng.integers(2, size=net.bit_nodes, dtype=np.int32)  # tier 1
        self.labels = rng.integers(net.bit_nodes, size=(net.label_nodes, digits), dtype=np.int32)  # tier 2
        self.pairs = rng.integers(net.label_nodes, size=(net.pair_nodes, 2), dtype=np.int32)  # tier 3
        pairs_each = (imagined + 1) // 2  # in tier 4: 2 for the paper's four labels
        self.candidates = rng.integers(net.pair_nodes, size=(net.candidates, pairs_each), dtype=np.int32)

    def scenes(self) -> Indices:
        """Return each candidate's labels. A label is the number its bits spell, modulo the pool's size."""
        labels = self._shuffled_pool.take(self.bits.take(self.labels) @ self._powers_of_two, mode="wrap")
        scenes = labels.take(self.pairs).take(self.candidates, axis=0).reshape(len(self.candidates), -1)
        return np.ascontiguousarray(scenes[:, : self._imagined])


def _winners(candidates: Indices, scores: Floats, tournaments: Floats) -> Indices:
    """Return each tournament's fittest candidate. A tournament is a row of random numbers from 0 to 1."""
    entrants = (tournaments * len(candidates)).astype(np.intp)
    winners: Indices = entrants[np.arange(len(entrants)), scores.take(entrants).argmax(axis=1)]
    return candidates.take(winners, axis=0)
