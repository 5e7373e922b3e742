import pytest

from reverie_server.solvers.registry import solver_names

pytestmark = pytest.mark.parametrize("solver", solver_names())


def test_excluding_still_fills_the_scene(api, solver):
    usual = api.imagine("mouse", graph="demo", solver=solver, seed=1).imagined
    exclude = [label.upper() for label in usual] + ["no such label"]
    scene = api.imagine("mouse", graph="demo", solver=solver, seed=1, exclude=exclude)
    assert scene.complete
    assert not set(scene.imagined) & set(usual)


def test_only_allowed_labels_are_imagined(api, solver):
    allow = {"cheese", "cat", "tail", "crumbs", "whiskers", "desk", "no such label"}
    scene = api.imagine("mouse", graph="demo", solver=solver, allow=allow, exclude="cat")
    assert scene.complete
    assert set(scene.imagined) <= allow - {"cat"}


def test_an_empty_allow_list_allows_nothing(api, solver):
    scene = api.imagine("mouse", graph="demo", solver=solver, allow=[])
    assert (scene.imagined, scene.complete) == ((), False)


def test_alternatives_are_distinct_and_start_with_the_scene(api, solver):
    options = {"graph": "demo", "solver": solver, "seed": 2, "exclude": "desk"}
    scenes = api.imagine("mouse", alternatives=5, **options).alternatives
    assert scenes[0] == api.imagine("mouse", **options)
    assert len({frozenset(scene.imagined) for scene in scenes}) == 5
    assert all(scene.complete and "desk" not in scene.imagined for scene in scenes)


def test_alternatives_run_out_with_the_pool(api, solver):
    allow = ["cheese", "cat", "tail"]
    scene = api.imagine("mouse", graph="demo", solver=solver, size=3, allow=allow, alternatives=9)
    assert len(scene.alternatives) == 3


def test_a_request_can_ask_for_one_sense(api, solver):
    options = {"graph": "demo", "solver": solver, "seed": 5}
    computer, animal = api.senses("mouse", **options)
    assert "keyboard" in computer.labels and "cheese" in animal.labels
    assert computer.share + animal.share == pytest.approx(1)
    assert api.imagine("mouse", sense=2, **options) == animal.scene
    assert "keyboard" not in animal.scene.imagined and "cheese" not in computer.scene.imagined
