import random
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from reverie_server.solvers.random import Random
from reverie_server.solvers.top_n import TopN
from rigs import literal
from tests.support.corpora import graph_of
from tests.support.worlds import SameDraws, World, lettered, made_up


@pytest.mark.parametrize(("count", "size"), [(1, 2), (1, 5), (2, 8), (3, 16)])
def test_top_n_equals_the_literal_version(count, size):
    world = made_up()
    labels = world.some_cues(12 * count, smallest_pool=20)
    for seed in range(12):
        cues = labels[seed::12]
        if len(world.around(cues, size)) > size:
            expected = literal.top_n(world.dicts, cues, size, SameDraws(seed))
            assert world.imagine(TopN(), cues, size, seed) == expected.imagined


def test_top_n_sees_a_tie_through_rounding():
    # As floats, 0.1 + 0.2 is above 0.3.
    images = [["a", "x"], *2 * [["b", "x"]], *3 * [["a", "y"]], *6 * [["a"]], *8 * [["b"]]]
    world = World(graph_of(images))
    both = world.graph.neighbourhood(world.graph.find(["a", "b"]), size=5)
    assert both.given_cues()[2] != both.given_cues()[3]
    firsts = {next(TopN().search(both, 3, np.random.default_rng(seed), 1)).imagined[0] for seed in range(20)}
    assert firsts == {2, 3}


def test_random_draws_scenes_as_evenly_as_the_literal_version():
    world, rng = lettered("abc", "abc", "abd", "aef"), random.Random(0)
    fast = Counter(frozenset(world.imagine(Random(), ["a"], 3, seed)) for seed in range(1000))
    slow = Counter(frozenset(literal.random(world.dicts, ["a"], 3, rng).imagined) for _ in range(1000))
    assert fast.keys() == slow.keys()
    assert stats.chisquare(list(fast.values())).pvalue > 0.01
