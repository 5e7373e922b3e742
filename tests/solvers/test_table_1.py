"""Table 1 of Vertolli and Davies (2014): the two senses of "mouse"."""

import pytest

from reverie_server.solvers.registry import make_solver
from tests.support.corpora import graph_of
from tests.support.worlds import World

ANIMAL = {"rat": 29, "ear": 19, "animal": 13, "rodent": 8, "ears": 7, "eye": 6}
DEVICE = {"computer": 17, "monitor": 12, "screen": 10, "headphones": 1, "wires": 1}


def given_mouse(world):
    mouse = world.around(["mouse"])
    return dict(zip(world.names(["mouse"], mouse.pool), mouse.given_cues()[1:].tolist(), strict=True))


@pytest.fixture(scope="module")
def database():
    """Return 100 images that have the table's probabilities, its two images among them."""
    images = [
        ["mouse", *(label for label, count in sense.items() if count > image)]
        for sense in (ANIMAL, DEVICE)
        for image in range(50)
    ]
    return World(graph_of(images))


def test_the_two_images_alone_give_a_half():
    world = World(graph_of([["mouse", *ANIMAL], ["mouse", *DEVICE]]))
    assert given_mouse(world) == dict.fromkeys(ANIMAL | DEVICE, 0.5)


def test_top_n_mixes_the_senses(database):
    assert given_mouse(database) == {label: count / 100 for label, count in (ANIMAL | DEVICE).items()}
    imagined = database.imagine(make_solver("top-n"), ["mouse"])
    assert imagined == ["rat", "ear", "computer", "animal"]
    assert not database.occurs(["mouse", *imagined])


@pytest.mark.parametrize("name", ["coherencer", "coherence-net"])
def test_a_search_keeps_to_one_sense(database, name):
    for seed in range(10):
        imagined = database.imagine(make_solver(name, {"threshold": 0.6}), ["mouse"], seed=seed)
        assert database.occurs(["mouse", *imagined])
