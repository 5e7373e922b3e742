import random
from collections import Counter
from itertools import pairwise

import pytest
from scipy import stats

from reverie_server.solvers.coherencer import Coherencer
from reverie_server.solvers.top_n import TopN
from rigs import literal
from tests.support.worlds import SameDraws, lettered, made_up, real


@pytest.mark.parametrize(("cues", "size"), [(["t0"], 2), (["t0"], 5), (["t9", "t0"], 6), (["t0"], 32)])
def test_each_swap_follows_the_papers_rule(cues, size):
    world = made_up()
    *trace, answer = world.steps(Coherencer(threshold=1), cues, size, stride=1)
    scenes = [world.names(cues, step.imagined, size) for step in trace]
    assert scenes[0] == world.imagine(TopN(), cues, size)

    pool = literal.pool_of(world.dicts, cues, size)
    priorities, drawn = literal.draw_priorities(pool, SameDraws(0)), []
    for (before, after), step in zip(pairwise(scenes), trace[1:], strict=True):
        matrix = literal.matrix_of(world.dicts, cues + before)
        sums = dict(zip(before, (matrix.sum(axis=0) + matrix.sum(axis=1))[len(cues) :], strict=True))
        old, new = world.names(cues, [step.places["discarded"], step.places["drawn"]], size)
        assert old == literal.ranked(sums, priorities)[-1]
        assert after == [new if label == old else label for label in before]
        drawn.append(new)
    assert sorted(scenes[0] + drawn) == pool

    coherences = [literal.coherence_of(world.dicts, cues + scene) for scene in scenes]
    assert [step.numbers["coherence"] for step in trace] == pytest.approx(coherences)
    best = world.names(cues, answer.imagined, size)
    assert best in scenes
    assert literal.coherence_of(world.dicts, cues + best) == pytest.approx(max(coherences))
    assert (answer.threshold_met, answer.iteration) == (False, len(drawn))


def test_it_stops_at_the_first_scene_above_the_threshold():
    world = made_up()
    full = world.steps(Coherencer(threshold=1), ["t0"], stride=1)
    threshold = (full[0].numbers["coherence"] + full[-1].numbers["coherence"]) / 2
    first = next(step for step in full if step.numbers["coherence"] > threshold)
    answer = world.answer(Coherencer(threshold), ["t0"])
    assert answer.threshold_met
    assert answer.iteration == first.iteration > 0
    assert answer.imagined.tolist() == first.imagined.tolist()


def test_a_scene_at_the_threshold_does_not_exceed_it():
    # Every probability is 0.1, and their mean as a float is a little more.
    world = lettered("abcdefg", *9 * "abcdefg")
    probabilities = world.around(["a"]).probabilities([0, 1, 2, 3, 4])
    for threshold, met in ((0.1, False), (0.0999, True)):
        assert world.answer(Coherencer(threshold), ["a"]).threshold_met is met
        assert Coherencer(threshold).meets_threshold(probabilities) is met


def test_its_scenes_are_distributed_like_the_literal_versions():
    world, rng, runs = made_up(images=25), random.Random(0), range(600)
    fast = Counter(frozenset(world.imagine(Coherencer(0.55), ["t0"], seed=seed)) for seed in runs)
    slow = Counter(frozenset(literal.coherencer(world.dicts, ["t0"], 5, rng, 0.55).imagined) for _ in runs)
    common = [scene for scene, count in (fast + slow).items() if count >= 10]
    assert len(common) >= 5
    table = [[counts[scene] for scene in common] for counts in (fast, slow)]
    assert stats.chi2_contingency(table).pvalue > 0.01


def test_it_swaps_as_often_as_the_literal_version_on_a_real_corpus():
    world, rng = real("tate"), random.Random(0)
    cues = world.some_cues(300)
    fast = [world.answer(Coherencer(0.35), [cue], seed=seed).iteration for seed, cue in enumerate(cues)]
    slow = [literal.coherencer(world.dicts, [cue], 5, rng, 0.35).iterations for cue in cues]
    assert stats.wilcoxon(fast, slow).pvalue > 0.01
