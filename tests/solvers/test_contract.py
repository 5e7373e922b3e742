"""What every registered solver promises."""

import dataclasses
import sys
from contextlib import suppress

import numpy as np
import pytest
from numba.core.dispatcher import Dispatcher

from reverie.errors import InvalidArgument
from reverie_server.solvers.registry import make_solver, solver_class, solver_names
from tests.support.corpora import graph_of
from tests.support.worlds import UNTRACED, World, lettered, made_up, real, same_step

pytestmark = pytest.mark.parametrize("name", solver_names())

REQUESTS = [
    (["t0"], 2),
    (["t0"], 3),
    (["t0"], 5),
    (["t0"], 16),
    (["t0"], 32),
    (["t9", "t0"], 3),
    (["t9", "t0"], 6),
    (["t9", "t2", "t5"], 32),  # too few labels co-occur with all three
]


def assert_is_scene(step, neighbourhood, size):
    places = step.imagined.tolist()
    assert len(places) == len(set(places)) == size - neighbourhood.cues
    assert set(places) <= set(neighbourhood.pool.tolist())
    assert np.isfinite(list(step.numbers.values())).all()
    assert all(len(vector) == len(neighbourhood) for vector in step.vectors.values())


@pytest.mark.parametrize(("cues", "size"), REQUESTS)
def test_the_answer_is_a_full_scene_whatever_the_stride(name, cues, size):
    world, solver = made_up(), make_solver(name)
    answer = world.answer(solver, cues, size, seed=3)
    assert_is_scene(answer, world.around(cues, size), size)
    for stride in (1, 7):
        steps = world.steps(solver, cues, size, seed=3, stride=stride)
        assert same_step(steps[-1], answer)
        if answer.iteration is not None:
            gaps = np.diff([0, *(step.iteration for step in steps)])
            assert 0 <= gaps.min() <= gaps.max() <= stride


def test_a_step_does_not_change_after_it_is_yielded(name):
    world, solver = made_up(), make_solver(name, {"threshold": 1} if name == "coherencer" else {})
    kept = world.steps(solver, ["t0"], stride=1)
    fresh = solver.search(world.around(["t0"]), 5, np.random.default_rng(0), 1)
    assert all(same_step(one, other) for one, other in zip(kept, fresh, strict=True))


def test_a_small_search_takes_one_step(name):
    assert len(made_up().steps(make_solver(name), ["t9"])) == 1


@pytest.mark.parametrize("size", [2, 5, 32])
def test_a_pool_with_one_label_to_spare(name, size):
    world = World(graph_of([["cue", *(f"label {number}" for number in range(size))]]))
    assert_is_scene(world.answer(make_solver(name), ["cue"], size), world.around(["cue"]), size)


def test_cues_that_never_co_occur(name):
    world = World(graph_of([["a", "b", "c", "d"], ["w", "x", "y", "z"]]))
    assert_is_scene(world.answer(make_solver(name), ["a", "z"]), world.around(["a", "z"]), 5)


def test_labels_that_nothing_tells_apart_are_all_imagined_by_some_seed(name):
    world, solver = World(graph_of([["cue", *"abcdefgh"]])), make_solver(name)
    imagined = {label for seed in range(40) for label in world.imagine(solver, ["cue"], seed=seed)}
    assert imagined == set("abcdefgh")


def test_each_parameter_works_at_its_bounds(name):
    world = made_up(images=40)
    for field in dataclasses.fields(solver_class(name)):
        bounds = [field.metadata["minimum"], field.metadata["maximum"]]
        for value in [not field.default] if isinstance(field.default, bool) else bounds:
            with suppress(InvalidArgument):  # no bound, or one that conflicts with another default
                solver = make_solver(name, {} if value is None else {field.name: value})
                assert_is_scene(world.answer(solver, ["t0"]), world.around(["t0"]), 5)


def test_nothing_is_compiled_after_a_first_small_search(name):
    def compiled():
        modules = [module for path, module in sys.modules.items() if path.startswith("reverie_server")]
        kernels = {
            item for module in modules for item in vars(module).values() if isinstance(item, Dispatcher)
        }
        return {kernel: len(kernel.signatures) for kernel in kernels}

    lettered("abcdefg", "abxy").answer(make_solver(name), ["a"])
    before = compiled()
    for cues, size in REQUESTS[::3]:
        made_up().steps(make_solver(name), cues, size, stride=1)
    assert compiled() == before


def test_the_largest_hub(name):
    hub = real("tate").around(["man"])
    *_, answer = make_solver(name).search(hub, 5, np.random.default_rng(0), UNTRACED)
    assert_is_scene(answer, hub, 5)
