import random

import numpy as np
import pytest
from scipy import stats

from reverie.errors import InvalidArgument
from reverie_server.solvers.coherence_net import CoherenceNet
from reverie_server.solvers.registry import make_solver
from rigs import literal
from tests.support.worlds import lettered, made_up, real, same_step

SMALL = {"bit_nodes": 60, "label_nodes": 40, "pair_nodes": 40, "candidates": 60, "max_iterations": 8}


@pytest.mark.parametrize(
    ("cues", "size", "parameters"),
    [
        (["t0"], 5, {}),
        (["t0"], 5, {"threshold": 0.1}),
        (["t0"], 5, {"flip_probability": 0.1, "tournament_size": 2, "min_diversity": 0.8}),
        (["t0"], 5, {"min_diversity": 0, "flip_probability": 0}),
        (["t0"], 2, {}),
        (["t9", "t0"], 9, {}),
    ],
)
def test_its_results_are_distributed_like_the_literal_versions(cues, size, parameters):
    world, rng, parameters = made_up(), random.Random(0), SMALL | parameters
    fast, slow = [], []
    for seed in range(120):
        step = world.answer(CoherenceNet(**parameters), cues, size, seed)
        diversity = step.numbers["diversity"] if step.iteration > 1 else 1
        fast.append((step.numbers["best_fitness"], step.merit, step.iteration, diversity))
        result = literal.coherence_net(world.dicts, cues, size, rng, **parameters)
        merit = literal.fitness_of(world.dicts, cues + result.imagined)[0]
        diversity = [1, *result.details["diversities"]][-1]
        slow.append((result.details["best_fitness"], merit, result.iterations, diversity))
    for ours, theirs in zip(np.round(fast, 9).T, np.round(slow, 9).T, strict=True):
        assert len({*ours, *theirs}) == 1 or stats.mannwhitneyu(ours, theirs).pvalue > 0.001


@pytest.mark.parametrize(("corpus", "cues"), [(None, ["t0"]), (None, ["t9", "t0"]), ("tate", ["man"])])
def test_the_trace_shows_the_best_scene_and_its_fitness(corpus, cues):
    world = real(corpus) if corpus else made_up()
    trace = world.steps(CoherenceNet(threshold=1), cues, stride=1)
    assert [step.iteration for step in trace] == list(range(1, 51))
    best = [step.numbers["best_fitness"] for step in trace]
    assert best == sorted(best)
    for step in trace:
        fitness, coherence, _ = literal.fitness_of(world.dicts, cues + world.names(cues, step.imagined))
        assert (step.numbers["best_fitness"], step.numbers["coherence"]) == pytest.approx(
            (fitness, coherence)
        )
    assert trace[0].numbers["diversity"] > 0.99
    assert trace[1].numbers["diversity"] == pytest.approx(0.39, abs=0.03)  # what tournaments of five leave


def test_it_stops_only_when_every_pair_co_occurs():
    # No five labels all co-occur, although any scene's coherence is high.
    world = lettered("abcd", "abce", "abcf")
    answer = world.answer(CoherenceNet(threshold=0.2), ["a"])
    assert answer.numbers["coherence"] > 0.2
    assert (answer.iteration, answer.threshold_met) == (50, False)
    answer = world.answer(CoherenceNet(threshold=0.2), ["a"], size=4)
    assert (answer.iteration, answer.threshold_met) == (1, True)


def test_a_repeat_costs_the_penalty_and_gives_way_to_the_fittest_label():
    world = made_up()
    # With one node in tier 2, every candidate is one label four times over.
    answer = world.answer(CoherenceNet(label_nodes=1, max_iterations=1, repeat_penalty=7), ["t0"])
    imagined = world.names(["t0"], answer.imagined)

    def fitness(labels):
        return literal.fitness_of(world.dicts, ["t0", *labels], repeat_penalty=7)[0]

    scene = [
        next(one for one in imagined if fitness(4 * [one]) == pytest.approx(answer.numbers["best_fitness"]))
    ]
    while len(scene) < 4:
        scene.append(max(world.dicts["t0"].keys() - scene, key=lambda label: fitness([*scene, label])))
    assert set(imagined) == set(scene)


def test_a_long_iteration_yields_as_it_goes_and_ends_the_same():
    world, solver = real("tate"), CoherenceNet(max_iterations=2, candidates=1500)
    steps = world.steps(solver, ["man"], size=32)
    assert [step.iteration for step in steps].count(1) > 1
    assert same_step(world.steps(solver, ["man"], size=32, stride=1)[-1], steps[-1])


def test_where_it_pauses_does_not_change_the_answer(monkeypatch):
    world, solver = made_up(), CoherenceNet(threshold=0.3, **SMALL)
    answers = [world.answer(solver, ["t0"], seed=seed) for seed in range(10)]
    assert {answer.threshold_met for answer in answers} == {True, False}
    monkeypatch.setattr("reverie_server.solvers.base._NANOSECONDS_PER_STEP", 2000)
    for seed, answer in enumerate(answers):
        steps = world.steps(solver, ["t0"], seed=seed)
        assert len(steps) > answer.iteration
        assert same_step(steps[-1], answer)


def test_too_much_work_in_all_is_refused():
    with pytest.raises(InvalidArgument, match="candidates times max_iterations"):
        make_solver("coherence-net", {"candidates": 25_000, "max_iterations": 51})
