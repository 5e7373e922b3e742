"""Thagard's connectionist model, from paper 1's "Implementation". docs/methods/models.md names the papers.

The paper does not number its four equations. They are quoted here in its order, with its symbols.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Floats
from reverie_server.pairs.ties import highest
from reverie_server.runtime.jit import kernel
from reverie_server.solvers.base import Step, parameter, work_per_step
from reverie_server.solvers.machinery.network import LAP, Weights, keep, product, weights_of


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
        # A node for the query, and for each label that co-occurs with it.
        nodes, cues = len(neighbourhood), neighbourhood.cues
        priorities = rng.random(nodes - cues)
        # W[i, j] is P(j | i) where i and j co-occur, -φ where they do not, and 0 on the diagonal.
        # Rows are the sources, as in the paper's formula; its prose has them the other way. Its φ inhibits,
        # so here it has a minus sign. `weights_of` holds this matrix without its many equal entries.
        # `stabilised`, which scales all of W down, is not in the paper.
        phi = float(neighbourhood.mean_p if self.inhibition < 0 else self.inhibition)
        a_min, a_max = float(self.min_activation), float(self.max_activation)
        weights = weights_of(neighbourhood, phi, self.stabilised, reach=max(-a_min, a_max))
        rule = float(self.decay), a_min, a_max, float(self.tolerance)
        network = _Network(weights, cues, *rule, self.window)
        # The last LAP states are kept, to notice a cycle: the activations at time t are in row t % LAP.
        # `changes` has each update's mean change.
        recent, changes = np.full((LAP, nodes), np.nan), np.empty(self.max_iterations)
        # Each node gets the initial activation, and the query's gets its locked one.
        recent[0, :cues], recent[0, cues:] = self.cue_activation, self.initial_activation

        # The updates are `_settle`. This only pauses it, for a trace or so that the call can be cancelled.
        t, settled, cycling = 0, False, False
        batch = work_per_step(stride, len(weights.links) + 20 * nodes)
        while not settled and t < self.max_iterations:
            t, settled, cycling = _settle(network, recent, changes[: t + batch], t, cycling)
            # The labels with the highest activation are selected.
            a, change = recent[t % LAP].copy(), {"change": changes.item(t - 1)}
            most_active = highest(a, priorities, cues, size - cues)
            yield Step(t, most_active, converged=settled, numbers=change, vectors={"activation": a})


class _Network(NamedTuple):
    """What stays the same from one update to the next. The first `cues` nodes are the query's."""

    W: Weights
    cues: int
    d: float
    a_min: float
    a_max: float
    theta: float
    window: int


@kernel
def _update(network: _Network, a: Floats) -> float:
    """Update all nodes in parallel, but for the query's, which is locked. Return their mean change."""
    W, cues, d, a_min, a_max, _, _ = network
    change = 0.0
    # a(t+1) = a(t) (1 - d) + f(net), where net = a(t) W.
    net = product(a, W, cues)
    for i in range(cues, len(a)):
        # f(net) = net[i] x, where x is a_max - a[i] if net[i] > 0, and otherwise a[i] - a_min.
        x = a_max - a[i] if net[i] > 0 else a[i] - a_min
        # A node that then exceeds the maximum or the minimum is reduced to it.
        updated = min(max(a[i] * (1 - d) + net[i] * x, a_min), a_max)
        change += abs(updated - a[i])
        a[i] = updated
    return change / len(a)


@kernel
def _settle(
    network: _Network, recent: Floats, changes: Floats, t: int, cycling: bool
) -> tuple[int, bool, bool]:
    """Update from time t until the network settles or `changes` is full.

    Return the time reached, whether the network has settled, and whether it is repeating a cycle of states.
    """
    a = recent[t % LAP].copy()
    while t < len(changes):
        if cycling:  # this update would repeat the one a lap ago, whose result is still in `recent`
            changes[t] = changes[t - LAP]
        else:
            changes[t] = _update(network, a)
            cycling = keep(recent, t + 1, a)
        t += 1
        # Δa = (1 / 10n) Σ Σ |a(t, i) - a(t-1, i)| < θ, over the last 10 updates and the n nodes.
        if t >= network.window and changes[t - network.window : t].mean() < network.theta:
            return t, True, cycling
    return t, False, cycling
