import tracemalloc

import numpy as np
import pytest

from reverie.errors import InvalidArgument
from reverie_server.solvers.registry import make_solver
from reverie_server.solvers.thagard import Thagard
from rigs import literal
from tests.support.worlds import SameDraws, made_up, real, same_step


def agrees(world, cues, **parameters):
    answer = world.answer(Thagard(**parameters), cues)
    parameters.setdefault("inhibition", world.counts.mean_p)
    expected = literal.thagard(world.dicts, cues, 5, SameDraws(0), **parameters)
    return (
        (answer.iteration, answer.converged) == (expected.iterations, expected.succeeded)
        and np.allclose(answer.vectors["activation"], expected.details["activation"], rtol=0, atol=1e-9)
        and world.names(cues, answer.imagined) == expected.imagined
    )


def test_phi_is_the_mean_of_the_non_zero_probabilities():
    world = made_up()
    assert world.around(["t0"]).mean_p == pytest.approx(literal.mean_probability(world.dicts))


@pytest.mark.parametrize("cues", [["t0"], ["t9"], ["t9", "t0"]])
@pytest.mark.parametrize(
    "parameters",
    [
        {"max_iterations": 1},
        {"max_iterations": 12},
        {"stabilised": True},
        {"stabilised": True, "tolerance": 0},
        {"stabilised": True, "window": 3, "decay": 0.3, "inhibition": 0.5},
        {"max_iterations": 9, "inhibition": 0, "initial_activation": -0.2, "cue_activation": 0.5},
        {"max_iterations": 6, "min_activation": -0.25, "max_activation": 10},
    ],
)
def test_it_equals_the_literal_version(cues, parameters):
    assert agrees(made_up(), cues, **parameters)


@pytest.mark.parametrize("corpus", ["ade20k", "tate"])
def test_it_equals_the_literal_version_on_a_real_corpus(corpus):
    world = real(corpus)
    cues = world.some_cues(60)
    assert all(agrees(world, [cue], max_iterations=10) for cue in cues)
    assert all(agrees(world, [cue], stabilised=True) for cue in cues)
    # Over 500 updates, some networks amplify the literal version's rounding errors.
    assert sum(agrees(world, [cue]) for cue in cues) >= 54


@pytest.mark.parametrize("max_iterations", [499, 500, 503])
def test_skipping_a_cycle_changes_nothing(max_iterations):
    world, solver = made_up(images=25), Thagard(max_iterations=max_iterations)
    cycles = 0
    for cue in world.some_cues(8):
        trace = world.steps(solver, [cue], stride=1)
        assert same_step(world.answer(solver, [cue]), trace[-1])
        last, before, earlier = (step.vectors["activation"].tolist() for step in trace[:-4:-1])
        if last == earlier != before:
            cycles += 1
            assert agrees(world, [cue], max_iterations=max_iterations)
    assert cycles >= 2


def test_labels_with_identical_rows_have_identical_activations():
    world, groups = real("tate"), 0
    images = world.counts.images.has_label.tocsc()
    for cue in world.some_cues(200):
        twins = {}
        activations = world.answer(Thagard(), [cue]).vectors["activation"]
        for label, activation in zip(world.around([cue]).members[1:], activations[1:], strict=True):
            held_by = images.indices[images.indptr[label] : images.indptr[label + 1]].tobytes()
            twins.setdefault(held_by, []).append(activation)
        assert all(len(set(group)) == 1 for group in twins.values())
        groups += sum(len(group) > 1 for group in twins.values())
    assert groups >= 20


def test_a_hub_is_never_dense_and_yields_as_it_goes():
    world = real("tate")
    world.answer(Thagard(max_iterations=1), ["man"])
    tracemalloc.start()
    steps = world.steps(Thagard(stabilised=True, tolerance=0, max_iterations=100), ["man"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(world.around(["man"])) ** 2
    assert len(steps) > 1


@pytest.mark.parametrize(
    ("name", "value"), [("min_activation", 1), ("initial_activation", -2), ("cue_activation", 1.5)]
)
def test_activations_out_of_order_are_refused_by_name(name, value):
    with pytest.raises(InvalidArgument, match=f"^{name}"):
        make_solver("thagard", {name: value})
