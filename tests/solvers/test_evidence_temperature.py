"""Drawn scenes: another for each seed, each of one sense."""

import numpy as np
import pytest

from reverie_server.solvers.evidence import Evidence
from tests.support.corpora import demo_graph
from tests.support.demo import TWO_SENSES
from tests.support.planted import topic_of, two_topics
from tests.support.worlds import World, lettered, made_up, real, same_step

WARM = Evidence(temperature=1)


def drawn(world, solver, cue, seeds=20, size=5):
    return [frozenset(world.imagine(solver, [cue], size, seed)) for seed in range(seeds)]


def test_a_seed_repeats_its_scene():
    assert same_step(*(made_up().answer(WARM, ["t9"], seed=7) for _ in range(2)))


def test_warmer_gives_more_scenes():
    counts = [len(set(drawn(made_up(), Evidence(temperature=t), "t9", 40))) for t in (0, 0.3, 1)]
    assert 1 == counts[0] < counts[1] < counts[2]


def test_a_cue_on_one_image_gets_different_parts_of_it():
    assert len(set(drawn(lettered("qabcdefgh", "abcd"), WARM, "q"))) >= 8


@pytest.mark.parametrize("share", [0.5, 0.8])
def test_senses_come_up_in_proportion_and_unmixed(share):
    topics = [topic_of(scene) for scene in drawn(two_topics(share), WARM, "cue", 200)]
    assert topics.count("x") / 200 == pytest.approx(share, abs=0.1)


@pytest.mark.parametrize("temperature", [0.3, 1, 10])
def test_no_temperature_mixes_the_demos_senses(temperature):
    world = World(demo_graph())
    for word, marks in TWO_SENSES.items():
        assert not any(
            set(marks) <= scene for scene in drawn(world, Evidence(temperature=temperature), word, 8)
        )


def test_a_scene_too_large_for_any_sense_is_still_filled():
    assert {len(scene) for scene in drawn(two_topics(0.5), WARM, "cue", 3, size=30)} == {29}


def test_beds_differ_but_are_still_bedrooms():
    world = real("ade20k")
    scenes = drawn(world, WARM, "bed")
    assert len(set(scenes)) >= 18
    assert np.mean([world.occurs(["bed", *scene]) for scene in scenes]) >= 0.8
    assert sum("pillow" in scene for scene in scenes) >= 6


def test_cues_that_never_meet_get_different_scenes_too():
    world = World(demo_graph())
    assert (
        len({frozenset(world.imagine(WARM, ["elephant", "keyboard"], seed=seed)) for seed in range(10)}) > 3
    )
