"""Thagard's connectionist model, as Vertolli and Davies (2014) apply it to co-occurrence."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.ranking import highest
from reverie_server.pairs.rows import Counts, Floats, Rows
from reverie_server.runtime.jit import kernel
from reverie_server.solvers.base import Step, parameter, work_per_step

_LONGEST_CYCLE = 12  # longer ones are simply run to the end
# Adding this to a float leaves the nearest integer in its low bits, much faster than int() would.
_SHIFT = 1.5 * 2.0**52
_SHIFT_BITS = int(np.float64(_SHIFT).view(np.int64))


@dataclass(frozen=True)
class Thagard:
    """A network in which labels that co-occur excite each other, and all others inhibit each other."""

    decay: float = parameter(0.05, "d: the share of activation lost at each update", minimum=0, maximum=1)
    inhibition: float = parameter(
        -1.0,
        "φ: the inhibition between labels that never co-occur; below 0, the graph's mean probability",
        minimum=-1,
        maximum=1,
    )
    initial_activation: float = parameter(0.01, "where the pool's nodes start", minimum=-10, maximum=10)
    cue_activation: float = parameter(1.0, "where the cues' nodes are clamped", minimum=-10, maximum=10)
    min_activation: float = parameter(-1.0, "the lowest activation", minimum=-10, maximum=10)
    max_activation: float = parameter(1.0, "the highest activation", minimum=-10, maximum=10)
    tolerance: float = parameter(
        0.005, "θ: the network has settled when a node's mean change is below this", minimum=0, maximum=1
    )
    window: int = parameter(10, "how many updates that mean covers", minimum=1, maximum=100)
    max_iterations: int = parameter(500, "the most updates", minimum=1, maximum=10_000)
    stabilised: bool = parameter(
        False, "divide the net input by W's largest absolute column sum, so that the network settles"
    )

    def __post_init__(self) -> None:
        if self.min_activation >= self.max_activation:
            raise ValueError("min_activation must be below max_activation")
        for name in ("initial_activation", "cue_activation"):
            if not self.min_activation <= getattr(self, name) <= self.max_activation:
                raise ValueError(f"{name} must lie between min_activation and max_activation")

    def search(
        self, neighbourhood: Neighbourhood, size: int, rng: np.random.Generator, stride: int
    ) -> Iterator[Step]:
        nodes, cues = len(neighbourhood), neighbourhood.cues
        priorities = rng.random(nodes - cues)
        pairs = neighbourhood.sparse_pairs()
        inhibition = float(neighbourhood.mean_p if self.inhibition < 0 else self.inhibition)
        # A term must fit in 51 bits, and a sum of them in 62.
        largest_term = 2 * max(1, -self.min_activation, self.max_activation)
        unit = 2.0 ** (math.ceil(math.log2(largest_term * max(1, nodes / 2**11))) - 51)
        weights, largest_column = _weigh(pairs, neighbourhood.label_images, inhibition, unit)
        network = _Network(
            cues, pairs.ends.view(np.uint64), pairs.targets.view(np.uint32), weights, unit, inhibition,
            largest_column if self.stabilised and largest_column else 1.0,
            float(self.decay), float(self.min_activation), float(self.max_activation), float(self.tolerance),
        )  # fmt: skip

        state = np.full(nodes + self.window, np.inf)  # the activations, then the latest mean changes
        state[:cues], state[cues:nodes] = self.cue_activation, self.initial_activation
        earlier = np.full_like(state, np.nan)
        batch = work_per_step(stride, len(weights) + 20 * nodes)
        iteration, converged = 0, False
        while not converged and iteration < self.max_iterations:
            until = min(iteration + stride, self.max_iterations)
            iteration, converged = _settle(network, state, earlier, iteration, until, batch)
            activations = state[:nodes].copy()
            yield Step(
                iteration,
                highest(activations, priorities, cues, size - cues),
                converged=converged,
                numbers={"change": state.item(-1)},
                vectors={"activation": activations},
            )


class _Network(NamedTuple):
    """W is -φ off the diagonal, plus `weights` where labels co-occur, so it is never dense."""

    cues: int
    ends: NDArray[np.uint64]  # where each column ends in `sources` and `weights`
    sources: NDArray[np.uint32]  # unsigned, which spares the inner loop a check for negative indices
    weights: Floats  # in units
    unit: float  # a power of two
    inhibition: float
    divisor: float
    decay: float
    lowest: float
    highest: float
    tolerance: float


@kernel
def _weigh(pairs: Rows, label_images: Counts, inhibition: float, unit: float) -> tuple[Floats, float]:
    """Return P(j|i) + φ for each link i of each column j, and W's largest absolute column sum."""
    weights = np.empty(len(pairs.targets))
    largest = 0.0
    for j in range(len(label_images)):
        column = inhibition * (len(label_images) - 1 - (pairs.ends[j] - pairs.starts[j]))
        for at in range(pairs.starts[j], pairs.ends[j]):
            probability = pairs.shared[at] / label_images[pairs.targets[at]]
            weights[at] = (probability + inhibition) / unit
            column += probability
        largest = max(largest, column)
    return weights, largest


@kernel
def _settle(
    network: _Network, state: Floats, earlier: Floats, iteration: int, until: int, batch: int
) -> tuple[int, bool]:
    """Make at most `batch` updates towards iteration `until`. Return the iteration, and if it settled.

    Once the state equals an earlier one, whole turns of that cycle change nothing, and are skipped.
    """
    nodes = len(network.ends)
    activations, changes = state[:nodes], state[nodes:]
    net = np.empty(nodes)
    for _ in range(batch):
        if iteration == until:
            break
        if iteration % _LONGEST_CYCLE == 0:
            for at in range(len(state)):
                earlier[at] = state[at]
        _net_input(network, activations, net)
        change = total = _update(network, activations, net)
        for at in range(len(changes) - 1):
            changes[at] = changes[at + 1]
            total += changes[at]
        changes[-1] = change
        period = iteration % _LONGEST_CYCLE + 1
        iteration += 1
        if total / len(changes) < network.tolerance:
            return iteration, True
        if until - iteration >= period and _same(state, earlier):
            iteration = until - (until - iteration) % period
            earlier[0] = np.nan
    return iteration, False


@kernel
def _net_input(network: _Network, activations: Floats, net: Floats) -> None:
    """Set `net` to a W.

    The network can amplify a rounding error until it separates labels that nothing else tells apart.
    So each float64 term is rounded to a whole number of units (2**-50 by default, more at a big hub),
    whose sum is exact in any order.
    """
    ends, sources, weights = network.ends, network.sources, network.weights
    everyone = 0.0
    for j in range(len(ends)):
        everyone += activations[j]
    for j in range(network.cues, len(ends)):
        linked = np.int64(0)
        for at in range(ends[j - 1], ends[j]):
            linked += np.float64(activations[sources[at]] * weights[at] + _SHIFT).view(np.int64) - _SHIFT_BITS
        net[j] = (linked * network.unit - network.inhibition * (everyone - activations[j])) / network.divisor


@kernel
def _update(network: _Network, activations: Floats, net: Floats) -> float:
    """Apply the paper's rule to every node but the cues, and return the mean absolute change."""
    change = 0.0
    for j in range(network.cues, len(activations)):
        old = activations[j]
        room = network.highest - old if net[j] > 0 else old - network.lowest
        new = min(max(old * (1 - network.decay) + net[j] * room, network.lowest), network.highest)
        activations[j] = new
        change += abs(new - old)
    return change / len(activations)


@kernel
def _same(state: Floats, earlier: Floats) -> bool:
    at = 0
    while at < len(state) and state[at] == earlier[at]:
        at += 1
    return at == len(state)
