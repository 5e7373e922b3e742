"""The papers' solvers, written as the papers describe them: dicts and loops, with numpy for their matrices.

The fast solvers are checked and timed against these. Each takes `graph[a][b] = P(b|a)`, the cues, a size
and a `random.Random`, and shares no code with the server.
"""

import math
from dataclasses import dataclass, field

import numpy as np

DIGITS = 10  # values that agree this far are tied


@dataclass
class Result:
    imagined: list[str]
    iterations: int | None = None
    succeeded: bool | None = None  # the threshold was met, or the network settled
    details: dict = field(default_factory=dict)


def probability_dicts(label_graph):
    labels, pairs = label_graph.labels, label_graph.pair_images
    graph = {}
    for a, label in enumerate(labels):
        row = slice(pairs.indptr[a], pairs.indptr[a + 1])
        probabilities = pairs.data[row] / label_graph.label_images[a]
        graph[label] = dict(zip([labels[b] for b in pairs.indices[row]], probabilities.tolist(), strict=True))
    return graph


def pool_of(graph, cues, size):
    """Return the labels that co-occur with every cue or, if those are too few, with any."""
    neighbours = [set(graph[cue]) - set(cues) for cue in cues]
    pool = set.intersection(*neighbours)
    return sorted(pool if len(cues) + len(pool) >= size else set.union(*neighbours))


def matrix_of(graph, labels):
    return np.array([[graph[a].get(b, 0.0) for b in labels] for a in labels])


def coherence_of(graph, labels):
    return matrix_of(graph, labels).sum() / (len(labels) * (len(labels) - 1))


def draw_priorities(pool, rng):
    return {label: rng.random() for label in pool}


def ranked(values, priorities):
    return sorted(values, key=lambda label: (round(values[label], DIGITS), priorities[label]), reverse=True)


def given_cues(graph, cues, pool):
    return {label: sum(graph[cue].get(label, 0.0) for cue in cues) / len(cues) for label in pool}


def top_n(graph, cues, size, rng):
    pool = pool_of(graph, cues, size)
    return Result(ranked(given_cues(graph, cues, pool), draw_priorities(pool, rng))[: size - len(cues)])


def random(graph, cues, size, rng):
    return Result(rng.sample(pool_of(graph, cues, size), size - len(cues)))


def coherencer(graph, cues, size, rng, threshold=0.23):
    pool = pool_of(graph, cues, size)
    priorities = draw_priorities(pool, rng)
    imagined = ranked(given_cues(graph, cues, pool), priorities)[: size - len(cues)]
    pool = [label for label in pool if label not in imagined]
    best, best_coherence, swaps = None, -1.0, 0
    while True:
        matrix = matrix_of(graph, cues + imagined)
        coherence = round(float(matrix.sum()) / (size * (size - 1)), DIGITS)
        if coherence > threshold:
            return Result(imagined, swaps, True)
        if coherence > best_coherence:
            best, best_coherence = list(imagined), coherence
        if not pool:
            return Result(best, swaps, False)
        sums = (matrix.sum(axis=0) + matrix.sum(axis=1)).tolist()
        weakest = ranked(dict(zip(imagined, sums[len(cues) :], strict=True)), priorities)[-1]
        imagined[imagined.index(weakest)] = pool.pop(rng.randrange(len(pool)))
        swaps += 1


def mean_probability(graph):
    return sum(sum(row.values()) for row in graph.values()) / sum(map(len, graph.values()))


def thagard(
    graph,
    cues,
    size,
    rng,
    inhibition,
    decay=0.05,
    initial_activation=0.01,
    cue_activation=1.0,
    min_activation=-1.0,
    max_activation=1.0,
    tolerance=0.005,
    window=10,
    max_iterations=500,
    stabilised=False,
):
    pool = pool_of(graph, cues, size)
    priorities = draw_priorities(pool, rng)
    nodes = cues + pool
    weights = np.empty((len(nodes), len(nodes)))
    for i, a in enumerate(nodes):
        weights[i] = [graph[a].get(b, -inhibition) for b in nodes]
    np.fill_diagonal(weights, 0)
    if stabilised:
        weights /= np.abs(weights).sum(axis=0).max()

    activations = np.array([cue_activation] * len(cues) + [initial_activation] * len(pool))
    changes, settled = [], False
    while not settled and len(changes) < max_iterations:
        net = activations @ weights
        room = np.where(net > 0, max_activation - activations, activations - min_activation)
        updated = np.clip(activations * (1 - decay) + net * room, min_activation, max_activation)
        updated[: len(cues)] = cue_activation
        changes.append(np.abs(updated - activations).sum())
        activations = updated
        settled = len(changes) >= window and sum(changes[-window:]) / (window * len(nodes)) < tolerance
    final = dict(zip(pool, activations[len(cues) :].tolist(), strict=True))
    imagined = ranked(final, priorities)[: size - len(cues)]
    return Result(imagined, len(changes), bool(settled), {"activation": activations})


def fitness_of(graph, labels, repeat_penalty=100.0):
    """Return Coherence Net's fitness, and its two parts: the coherence and the pairs that co-occur."""
    total, co_occurring = 0.0, 0
    for i, a in enumerate(labels):
        for j, b in enumerate(labels):
            if i != j:
                probability = -repeat_penalty if a == b else graph[a].get(b, 0.0)
                total += probability
                co_occurring += probability > 0
    coherence = total / (len(labels) * (len(labels) - 1))
    return coherence + co_occurring, coherence, co_occurring


def coherence_net(
    graph,
    cues,
    size,
    rng,
    threshold=0.5,
    max_iterations=50,
    bit_nodes=1000,
    label_nodes=1000,
    pair_nodes=1000,
    candidates=2500,
    tournament_size=5,
    min_diversity=0.4,
    flip_probability=0.001,
    repeat_penalty=100.0,
):
    def node(fan_in, below):
        return tuple(rng.randrange(below) for _ in range(fan_in))

    def passes(imagined):
        _, coherence, co_occurring = fitness_of(graph, cues + imagined, repeat_penalty)
        return co_occurring == size * (size - 1) and round(coherence, DIGITS) > threshold

    pool = pool_of(graph, cues, size)
    rng.shuffle(pool)
    wanted = size - len(cues)
    fan_in = math.ceil(wanted / 2)
    tier1 = [rng.randrange(2) for _ in range(bit_nodes)]
    tier2 = [node(math.ceil(math.log2(len(pool))), bit_nodes) for _ in range(label_nodes)]
    tier3 = [node(2, label_nodes) for _ in range(pair_nodes)]
    tier4 = [node(fan_in, pair_nodes) for _ in range(candidates)]

    best, best_fitness, diversities = None, -math.inf, []
    while True:
        labels = [pool[sum(tier1[bit] << at for at, bit in enumerate(bits)) % len(pool)] for bits in tier2]
        scenes = [[labels[label] for pair in pairs for label in tier3[pair]][:wanted] for pairs in tier4]
        scores = [fitness_of(graph, cues + scene, repeat_penalty)[0] for scene in scenes]
        if max(scores) > best_fitness:
            best_fitness = max(scores)
            best = scenes[scores.index(best_fitness)]
        iterations = len(diversities) + 1
        if passes(best) or iterations == max_iterations:
            break

        tier5 = [node(tournament_size, candidates) for _ in range(candidates)]
        tier4 = [tier4[max(tournament, key=scores.__getitem__)] for tournament in tier5]
        distinct = set(tier4)
        diversities.append(len(distinct) / candidates)
        if diversities[-1] < min_diversity:
            while len(distinct) < min(candidates, pair_nodes**fan_in):
                distinct.add(node(fan_in, pair_nodes))
            tier4 = list(distinct) + [node(fan_in, pair_nodes) for _ in range(candidates - len(distinct))]
        tier1 = [1 - bit if rng.random() < flip_probability else bit for bit in tier1]

    best = list(dict.fromkeys(best))
    while len(best) < wanted:
        unused = (label for label in pool if label not in best)
        best.append(max(unused, key=lambda label: round(fitness_of(graph, [*cues, *best, label])[0], DIGITS)))
    return Result(best, iterations, passes(best), {"best_fitness": best_fitness, "diversities": diversities})
