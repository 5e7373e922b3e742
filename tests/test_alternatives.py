"""Other scenes for the same cues, from every solver."""

import math

import numpy as np
import pytest

from reverie_server.runtime.call import IN_PROCESS
from reverie_server.search.alternatives import alternatives
from reverie_server.search.answers import answer
from reverie_server.solvers.registry import make_solver, solver_names
from tests.support.corpora import with_shuffled_indices
from tests.support.planted import topic_of, two_topics
from tests.support.worlds import World, lettered, made_up, real


def scenes(world, name, cues, count, size=5):
    """Return the alternatives' imagined labels."""
    search, rng = (world.around(cues, size), make_solver(name), size), np.random.default_rng(0)
    steps = alternatives(*search, answer(*search, rng), count, rng, IN_PROCESS)
    return [tuple(world.names(cues, step.imagined, size)) for step in steps]


@pytest.mark.parametrize("name", solver_names())
def test_they_spread_over_many_labels(name):
    found = scenes(made_up(), name, ["t9"], 8)
    assert len(set(map(frozenset, found))) == 8
    assert len(set().union(*found)) >= 11


@pytest.mark.parametrize("name", ["top-n", "random", "coherencer", "evidence"])
def test_senses_take_turns_in_proportion_and_unmixed(name):
    _, *others = scenes(two_topics(0.75), name, ["cue"], 20)
    assert 13 <= [topic_of(scene) for scene in others].count("x") <= 16


@pytest.mark.parametrize(("pool", "wanted"), [(3, 2), (5, 1), (5, 4), (6, 3), (4, 4)])
def test_a_small_pool_gives_every_scene_that_it_has(pool, wanted):
    found = scenes(lettered("q" + "abcdef"[:pool], "qab"), "evidence", ["q"], 20, size=wanted + 1)
    assert len(found) == len(set(map(frozenset, found))) == math.comb(pool, wanted)


def test_a_scene_too_large_for_any_sense_still_has_them():
    assert len(scenes(two_topics(0.5), "evidence", ["cue"], 3, size=30)) == 3


@pytest.mark.parametrize("name", ["top-n", "coherencer", "evidence"])
@pytest.mark.parametrize("cues", [["t0"], ["t9"], ["t9", "t0"]])
def test_the_order_of_indices_changes_nothing(name, cues):
    shuffled = World(with_shuffled_indices(made_up().counts))
    assert scenes(shuffled, name, cues, 10) == scenes(made_up(), name, cues, 10)


def test_twenty_beds_are_not_the_same_few_labels_shuffled():
    found = scenes(real("ade20k"), "evidence", ["bed"], 20)
    assert len(labels := set().union(*found)) >= 20
    assert "pillow" in labels
    assert np.mean([real("ade20k").occurs(["bed", *scene]) for scene in found]) >= 0.9
