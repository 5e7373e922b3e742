"""Two contents for one graph, which share cues but number their labels differently."""

import random

from reverie_graph.corpus import count_label_sets
from reverie_server import Engine

CUES = [f"label {number}" for number in range(300)]


def two_versions(name):
    """Return, by version, the LabelGraph and an Engine that gives its right answers."""
    versions = {}
    for seed in (1, 2):
        rng = random.Random(seed)
        images = [
            [cue, *rng.sample(CUES[max(0, at - 15) : at + 15], 6), f"extra {rng.randrange(50 * seed)}"]
            for at, cue in enumerate(CUES)
            for _ in range(3)
        ]
        corpus = count_label_sets(images)
        versions[corpus.graph.version] = corpus.graph, Engine.over(corpus, name)
    return versions
