"""What the solvers' tests share."""

import random
from functools import cache

import numpy as np

from rigs import literal
from tests.support.corpora import graph_of, in_memory, real_graph

UNTRACED = 2**30


class World:
    """One graph, as the fast solvers and as the literal ones see it."""

    def __init__(self, label_graph):
        self.counts = label_graph
        self.graph = in_memory(label_graph)
        self.dicts = literal.probability_dicts(label_graph)

    def around(self, cues, size=5):
        return self.graph.neighbourhood(self.graph.find(cues), size)

    def names(self, cues, places, size=5):
        return [self.graph.labels[label] for label in self.around(cues, size).members[places]]

    def steps(self, solver, cues, size=5, seed=0, stride=UNTRACED):
        return list(solver.search(self.around(cues, size), size, np.random.default_rng(seed), stride))

    def answer(self, solver, cues, size=5, seed=0):
        return self.steps(solver, cues, size, seed)[-1]

    def imagine(self, solver, cues, size=5, seed=0):
        return self.names(cues, self.answer(solver, cues, size, seed).imagined, size)

    def some_cues(self, count, smallest_pool=5, largest_pool=200):
        labels = [label for label, row in self.dicts.items() if smallest_pool <= len(row) <= largest_pool]
        return random.Random(0).sample(labels, count)

    def occurs(self, labels):
        """Say whether some image holds them all."""
        return self.counts.images.has_label[:, self.graph.find(labels)].sum(axis=1).max() == len(labels)


@cache
def made_up(images=400, seed=0):
    """Return eight overlapping topics, in which "t0" is common and "t89" is rare."""
    rng = random.Random(seed)
    labels = [f"t{number}" for number in range(90)]
    topics = [[*rng.sample(range(90), 22), 0] for _ in range(8)]
    chosen = (rng.choice(topics) for _ in range(images))
    return World(
        graph_of(
            [labels[n] for n in rng.choices(topic, [1 / (n + 6) for n in topic], k=rng.randint(4, 11))]
            for topic in chosen
        )
    )


def lettered(*images):
    """Return a graph in which each letter is a label."""
    return World(graph_of(map(list, images)))


@cache
def real(name):
    return World(real_graph(name))


class SameDraws:
    """Hands a literal solver the priorities that a fast one draws from the same seed."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed).random


def same_step(one, other):
    def fields(step):
        vectors = {name: vector.tolist() for name, vector in step.vectors.items()}
        outcome = step.iteration, step.threshold_met, step.converged, step.merit
        return step.imagined.tolist(), outcome, dict(step.numbers), vectors

    return fields(one) == fields(other)
