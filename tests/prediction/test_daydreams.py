"""Elaborating a scene, and wandering from one to the next."""

import json
from itertools import pairwise

import pytest

from reverie import InvalidArgument
from reverie_graph.corpus import Corpus
from reverie_graph.vocabulary import entry_for
from reverie_server.cli import main
from reverie_server.engine import Engine
from tests.support.corpora import real_graph
from tests.support.demo import SMALL_DEMO


@pytest.fixture(scope="module")
def demo():
    with Engine.from_corpus(SMALL_DEMO, graph="demo") as engine:
        yield engine


def places(layout):
    return {(each.id, each.box, each.mirrored) for each in layout.objects}


@pytest.mark.parametrize("text", ["a beach", "two cats under a table", "a mouse left of a keyboard"])
def test_elaborating_leaves_what_is_there_and_where_it_is(demo, text):
    scene = demo.imagine(text=text, layout=True, aspect=2, seed=1)
    for add in 1, 2:
        old, scene = scene, demo.elaborate(scene, add)
        assert scene.cues == old.cues and scene.imagined[:-add] == old.imagined and scene.complete
        assert places(old.layout) < places(scene.layout)
        assert set(scene.labels) <= {each.label for each in scene.layout.objects}
        assert (scene.layout.aspect, scene.layout.pinned) == (2, ())
        assert scene.layout.description.relations == old.layout.description.relations


def test_about_adds_what_goes_with_that_object_in_this_scene():
    images = [["road", "car", "wheel"]] * 20 + [["road", "tree", "leaf"]] * 30
    images += (
        [["road", "car", "tree", "sign", "wheel", "leaf"]] * 20 + [["car", "ramp"]] * 50 + [["sea"]] * 200
    )
    with Engine.from_label_sets(images) as engine:
        scene = ["road", "car", "tree"]
        assert engine.elaborate(scene, about="car", exclude="sign").imagined == ("wheel",)
        assert engine.elaborate(scene, about="tree#2", exclude="sign").imagined == ("leaf",)
        nothing = engine.elaborate(scene, about="car", allow="sea")
        assert nothing.labels == tuple(scene) and not nothing.complete


def test_what_a_text_ruled_out_stays_out(demo):
    text = "a monitor without a keyboard"
    assert "keyboard" not in demo.elaborate(demo.elaborate(demo.imagine(text=text)), 8).labels
    assert all("keyboard" not in scene.labels for scene in demo.wander(text=text, steps=8, seed=1))


@pytest.mark.parametrize(
    ("options", "words"),
    [({"about": "sea"}, "Choose from"), ({"add": 0}, "from 1 to 30"), ({"size": 9}, "size")],
)
def test_a_bad_elaboration_is_refused(demo, options, words):
    with pytest.raises(InvalidArgument, match=words):
        demo.elaborate(["mouse", "desk"], **options)


@pytest.mark.parametrize(("name", "cue"), [("ade20k", "bed"), ("ade20k", "sand"), ("tate", "sea")])
def test_a_daydream_does_not_circle_and_no_link_is_a_backdrop(name, cue):
    graph = real_graph(name)
    with Engine.over(Corpus(graph, name), name) as engine:
        daydreams = [engine.wander(cue, 20, seed) for seed in range(5)]
    assert len({daydream.links for daydream in daydreams}) > 1
    for daydream in daydreams:
        assert daydream.complete and len({frozenset(scene.labels) for scene in daydream}) == 20
        for link, (last, scene) in zip(daydream.links, pairwise(daydream), strict=True):
            assert link in last.imagined and scene.cues == (link,)
            assert graph.label_images[graph.labels.index(link)] <= 0.1 * graph.total_images
            assert not entry_for(link) or entry_for(link).sort != "stuff"


def test_a_daydream_takes_the_options_of_imagine_and_its_seed_repeats_it(demo):
    options = {"size": 4, "layout": True, "exclude": "desk"}
    daydream = demo.wander("mouse", 3, **options)
    assert daydream == demo.wander("mouse", 3, daydream[0].seed, **options)
    assert daydream[0] == demo.imagine("mouse", seed=daydream[0].seed, **options)
    assert all(scene.layout and len(scene.labels) == 4 and "desk" not in scene.labels for scene in daydream)


def test_a_daydream_ends_where_nothing_leads_on():
    with Engine.from_label_sets([["cat", "bowl"], ["bowl", "spoon"], ["kite", "wind"]]) as engine:
        daydream = engine.wander("cat")
    assert daydream.links == ("bowl",) and not daydream.complete


def test_the_commands_pass_a_scene_on_and_draw_a_daydream(tmp_path, capsys):
    def run(*arguments, status=0):
        assert main([*map(str, arguments), "--corpus", str(SMALL_DEMO)]) == status
        return capsys.readouterr()

    saved = tmp_path / "scene.json"
    saved.write_text(run("imagine", "--text", "two mice, no cat", "--layout", "--json").out, "utf-16")
    old, new = json.loads(saved.read_bytes()), json.loads(run("elaborate", "--scene", saved, "--json").out)
    assert new["imagined"][:-1] == old["imagined"]
    assert old["layout"]["boxes"].items() < new["layout"]["boxes"].items()
    saved.write_text("[1, 2]")
    assert "does not hold one scene" in run("elaborate", "--scene", saved, status=1).err
    assert run("wander", "mouse", "--steps", 3, "--pictures", tmp_path / "dream").out.startswith("mouse: ")
    assert len(list((tmp_path / "dream").glob("*.svg"))) == 3
    unsure = run(
        "predict", "mouse", "--absent", "keyboard", "--confidence", "cheese=0.4", "--rank", "telling"
    )
    assert "believed" in unsure.out and "keyboard" not in unsure.out
