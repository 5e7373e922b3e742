import pytest

from reverie_server.solvers.registry import make_solver
from tests.support.corpora import with_shuffled_indices
from tests.support.worlds import World, made_up


@pytest.mark.parametrize("name", ["top-n", "random", "coherencer", "thagard", "coherence-net"])
def test_a_scene_does_not_depend_on_the_order_of_the_graphs_indices(name):
    world, solver = made_up(), make_solver(name, {"threshold": 0.5} if name == "coherencer" else {})
    shuffled = World(with_shuffled_indices(world.counts))
    for cues, size in (["t0"], 5), (["t9", "t0"], 6), (["t0"], 16):
        assert shuffled.imagine(solver, cues, size) == world.imagine(solver, cues, size)
