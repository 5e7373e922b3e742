import math
import random
from itertools import permutations

import numpy as np
import pytest

from reverie import InvalidArgument, NotFound, Scene
from reverie_server import Engine
from reverie_server.solvers.registry import solver_names

every_solver = pytest.mark.parametrize("solver", solver_names())


def test_the_default_keeps_to_one_sense_of_mouse(api):
    for seed in range(20):
        scene = api.imagine("mouse", graph="demo", seed=seed)
        assert set(scene.imagined) == {"keyboard", "monitor", "desk", "screen"}
        assert scene.complete and scene.solver == "evidence"


@every_solver
@pytest.mark.parametrize(("cues", "size"), [("bow", 2), ("mouse", 5), (["mouse", "desk"], 8), ("tree", 32)])
def test_a_scene_is_the_same_in_process_remote_and_in_a_batch(engine, client, solver, cues, size):
    options = {"graph": "demo", "solver": solver, "size": size, "seed": 7}
    scene = engine.imagine(cues, **options)
    assert len(set(scene.labels)) == size
    assert client.imagine(cues, **options) == scene
    assert client.imagine_many(["bat", cues], **options)[1] == scene


@every_solver
def test_a_scene_carries_what_repeats_it(api, solver):
    scene = api.imagine("bank", graph="demo", solver=solver)
    assert scene.seed < 2**53
    again = api.imagine(
        scene.cues, graph=scene.graph, solver=scene.solver, parameters=scene.parameters, seed=scene.seed
    )
    assert again == scene


@every_solver
def test_a_trace_ends_in_the_scene(api, solver):
    options = {"graph": "demo", "solver": solver, "seed": 3, "exclude": "desk"}
    *earlier, last = api.trace("mouse", **options)
    assert last.scene == api.imagine("mouse", **options)
    assert last.imagined == last.scene.imagined
    assert all(step.scene is None for step in earlier)


def test_traces_show_each_solver_at_work(api):
    swaps = list(api.trace("mouse", graph="demo", solver="coherencer", threshold=1, seed=1))
    assert swaps[1].labels["discarded"] in swaps[0].imagined
    assert swaps[1].labels["drawn"] in swaps[1].imagined
    updates = list(api.trace("mouse", graph="demo", solver="thagard", seed=1))
    assert updates[-1].iteration == updates[-1].scene.iterations
    assert all(next(iter(step.vectors.values()))["mouse"] == 1 for step in updates)
    generations = list(api.trace("mouse", graph="demo", solver="coherence-net", threshold=1, seed=1))
    assert 0 < generations[-1].numbers["diversity"] <= 1


def test_cues_are_normalised_as_labels_are(api):
    scene = api.imagine(["  MOUSE\u00a0 Pad ", "mouse pad"], graph="demo", seed=1)
    assert scene == api.imagine("mouse pad", graph="demo", seed=1)


def test_numpy_numbers_are_numbers(api):
    scene = api.imagine("bat", graph="demo", solver="coherencer", threshold=np.float32(0.5), seed=np.int64(4))
    assert (scene.parameters, scene.seed) == ({"threshold": 0.5}, 4)


def test_an_unknown_cue_gets_near_spellings(api):
    with pytest.raises(NotFound, match="keybaord") as caught:
        api.imagine("keybaord", graph="demo")
    assert caught.value.suggestions[0] == "keyboard"


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"solver": "coherencer", "threshold": 1.5}, "threshold"),
        ({"solver": "coherencer", "threshold": math.nan}, "threshold"),
        ({"solver": "coherencer", "threshold": math.inf}, "threshold"),
        ({"solver": "coherencer", "threshold": "high"}, "threshold"),
        ({"solver": "coherencer", "threshold": True}, "threshold"),
        ({"solver": "coherencer", "threshold": None}, "threshold"),
        ({"solver": "coherencer", "threshold": 10**400}, "threshold"),
        ({"solver": "thagard", "max_iterations": 2.5}, "max_iterations"),
        ({"solver": "thagard", "max_iterations": 10**9}, "max_iterations"),
        ({"solver": "top-n", "threshold": 0.3}, "threshold"),
        ({"threshold": 0.3}, "threshold"),
        ({"solver": "oracle"}, "solver"),
        ({"size": 0}, "size"),
        ({"size": 33}, "size"),
        ({"size": "five"}, "size"),
        ({"seed": -1}, "seed"),
        ({"sense": 9}, "sense"),
        ({"alternatives": 21}, "alternatives"),
        ({"exclude": ["x" * 1001]}, "exclude"),
        ({"allow": [3]}, "allow"),
    ],
)
def test_a_bad_argument_is_named(api, options, field):
    with pytest.raises(InvalidArgument, match=field) as caught:
        api.imagine("mouse", graph="demo", **options)
    assert caught.value.field == field


@pytest.mark.parametrize(
    "cues", [[], "", " ", "é" * 501, "x" * 10**6, ["mouse"] * 32, "\ud800"], ids=range(7)
)
def test_bad_cues_are_refused(api, cues):
    with pytest.raises(InvalidArgument, match="cues"):
        api.imagine(cues, graph="demo")


def test_a_huge_request_is_a_mistake_and_not_overload(api):
    with pytest.raises(InvalidArgument, match="MiB"):
        api.imagine("mouse", graph="demo", exclude=["x" * 1000] * 9000)


def test_cues_must_leave_room(api):
    with pytest.raises(InvalidArgument, match="size"):
        api.imagine(["mouse", "desk"], graph="demo", size=2)


def test_one_bad_cue_does_not_fail_a_long_batch(api):
    results = api.imagine_many(["mouse", "nonesuch", "", None, ["bow", "arrow"]] * 250, graph="demo")
    kinds = [Scene, NotFound, InvalidArgument, InvalidArgument, Scene]
    assert list(map(type, results)) == kinds * 250
    assert results[-1].cues == ("bow", "arrow")


def test_a_fault_that_all_would_share_fails_the_batch(api):
    with pytest.raises(NotFound, match="nonesuch"):
        api.imagine_many(["mouse"], graph="nonesuch")


def test_several_cues_draw_on_any_of_them_only_when_they_must():
    with Engine.from_label_sets(
        [["a", "b", "both"], ["a", "only a"], ["b", "only b"]], min_labels=1
    ) as engine:
        assert engine.imagine(["a", "b"], size=3).imagined == ("both",)
        assert set(engine.imagine(["a", "b"], size=5).imagined) == {"both", "only a", "only b"}
        short = engine.imagine(["a", "b"], size=6, solver="coherencer")
        assert (short.complete, len(short.imagined), short.threshold_met) == (False, 3, True)


def test_a_label_that_is_always_alone_imagines_nothing():
    with Engine.from_label_sets([["alone"], ["a", "b"]], min_labels=1) as engine:
        scene = engine.imagine("alone", solver="coherencer")
        assert (scene.imagined, scene.complete, scene.coherence, scene.threshold_met) == ((), False, 0, False)
        assert [sense.share for sense in engine.senses("alone")] == [1]


@pytest.mark.parametrize("seed", range(10))
def test_scenes_agree_with_the_images_in_any_load_order(seed):
    rng = random.Random(seed)
    images = [set(rng.sample("abcdefghijklmn", rng.randint(2, 8))) for _ in range(rng.randint(3, 40))]
    cue = min(images[0])

    def held(*labels):
        return sum(set(labels) <= image for image in images)

    with (
        Engine.from_label_sets(images, min_labels=1) as engine,
        Engine.from_label_sets(images[::-1], min_labels=1) as reordered,
    ):
        for solver in solver_names():
            options = {"solver": solver, "seed": seed, "size": rng.randint(2, 6)}
            scene = engine.imagine(cue, **options)
            pairs = list(permutations(scene.labels, 2))
            assert scene.coherence == pytest.approx(sum(held(a, b) / held(a) for a, b in pairs) / len(pairs))
            assert scene.proven_images <= held(*scene.labels) == engine.score(scene.labels).images
            assert reordered.imagine(cue, **options).imagined == scene.imagined
