"""Made-up scenes whose topics are known, since each label begins with its topic's name."""

from functools import cache

import numpy as np

from tests.support.corpora import graph_of
from tests.support.worlds import World


def topic_scenes(rng, topic, count, vocabulary=20, always=("cue",)):
    """Draw scenes whose labels are independent but for their topic, some far commoner than others."""
    weights = 1 / np.arange(2, vocabulary + 2)
    draws = (rng.choice(vocabulary, 6, replace=False, p=weights / weights.sum()) for _ in range(count))
    return [[*always, *(f"{topic} {number}" for number in drawn)] for drawn in draws]


def topics_in(labels):
    return {label.split()[0] for label in labels}


def topic_of(labels):
    """Return the one topic of a scene, and fail if it mixes several."""
    (topic,) = topics_in(labels)
    return topic


@cache
def two_topics(share):
    """Return a graph in which that share of the images of "cue" are on topic x, and the rest on y."""
    rng, first = np.random.default_rng(0), round(200 * share)
    return World(graph_of(topic_scenes(rng, "x", first) + topic_scenes(rng, "y", 200 - first)))
