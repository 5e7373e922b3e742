"""The default solver wastes no label on a quality, a second name or a second place."""

from itertools import combinations

import numpy as np
import pytest

from reverie_graph.corpus import Corpus
from reverie_server import Engine
from rigs.servers import reverie
from tests.support.corpora import graph_of, shared_file

OTHERS = ["fence", "gate", "bucket", "tractor"]


def engine_with(*padding, cue="cow"):
    """Return a graph in which these labels meet the cue more often than any others do."""
    return Engine.from_label_sets(
        [[cue, *padding]] * 9 + [[cue, *padding, *OTHERS]] * 2 + [["cup", "plate"]] * 9
    )


@pytest.mark.parametrize(
    ("cue", "padding"),
    [
        ("cow", ["cows", "animal"]),
        ("baby", ["person", "child", "people", "kid"]),
        ("flower", ["colors", "yellow", "background"]),
        ("kitchen", ["restaurant"]),
        ("zorble", ["zorbles"]),
        ("shirt", ["plum shirt"]),
    ],
)
def test_what_pads_the_cue_is_left_out_unless_it_is_allowed(cue, padding):
    engine = engine_with(*padding, cue=cue)
    assert set(engine.imagine(cue).imagined) == set(OTHERS)
    assert set(engine.imagine(cue, allow_padding=True).imagined) >= set(padding)
    assert set(engine.imagine(cue, solver="top-n").imagined) >= set(padding)


@pytest.mark.parametrize(
    ("labels", "allowed"),
    [
        (["person", "child", "boy"], {"boy"}),
        (["water", "ocean", "sea"], {"ocean", "sea"}),
        (["farm", "village", "countryside"], {"farm", "village", "countryside"}),
    ],
)
def test_one_of_several_names_stays_and_it_is_the_most_particular(labels, allowed):
    scene = engine_with(*labels).imagine("cow")
    (kept,) = set(scene.imagined) & set(labels)
    assert kept in allowed
    assert scene.complete


def test_cues_may_name_one_thing():
    assert set(engine_with("cows").imagine(["cow", "cows"], size=6).imagined) == set(OTHERS)


def test_a_small_pool_gives_a_quality_at_need_but_never_a_second_name():
    engine = Engine.from_label_sets([["cow", "cows", "brown", "gate", "gates"]])
    scene = engine.imagine("cow", alternatives=3)
    assert (len(scene.imagined), scene.complete, len(scene.alternatives)) == (2, False, 1)
    assert "brown" in scene.imagined
    assert "brown" not in engine.imagine("cow", size=2).imagined


def test_every_way_of_imagining_is_unpadded():
    rng = np.random.default_rng(0)
    pairs = [
        ("sofa", "couch"),
        ("cup", "cups"),
        ("dog", "animal"),
        ("kitchen", "office"),
        ("tv", "television"),
    ]
    labels = [*np.ravel(pairs).tolist(), "red", "dark", *OTHERS]
    engine = Engine.from_label_sets([rng.choice(labels, 8, replace=False).tolist() for _ in range(60)])
    for seed, cue in enumerate(labels):
        scenes = [*engine.imagine(cue, alternatives=8, seed=seed).alternatives]
        scenes += [engine.imagine(cue, solver="evidence", temperature=1, size=8, seed=seed)]
        scenes += [sense.scene for sense in engine.senses(cue)]
        for found in *scenes, *engine.trace(cue):
            assert not {"red", "dark"} & set(found.imagined)
            assert not any(set(pair) <= {cue, *found.imagined} for pair in pairs)
        assert all(scene.complete for scene in scenes)
        assert all(set(a.imagined) != set(b.imagined) for a, b in combinations(scenes[:8], 2))


def test_a_label_that_was_just_learnt_conflicts_too():
    engine = engine_with()
    engine.imagine("cow")
    for _ in range(20):
        engine.observe(["cow", "cattle", "white", "buckets", *OTHERS])
    imagined = set(engine.imagine("cow", size=6).imagined)
    assert "cattle" not in imagined
    assert "white" not in engine.imagine("cow").imagined
    assert len(imagined & {"bucket", "buckets"}) == 1


def test_a_graphs_own_synonyms_come_first():
    graph = graph_of([["orange", "blarg", "wug", *OTHERS]] * 2 + [["orange", "blarg", "wug", "lime"]] * 9)
    engine = Engine.over(Corpus(graph.with_synonyms({"blarg": ["wug"], "lime": ["green"]}), "test"), "test")
    assert "wug" not in engine.imagine("blarg").imagined
    assert "blarg" not in engine.imagine("wug").imagined


def test_the_command_can_allow_padding(tmp_path):
    path = tmp_path / "cows.tsv"
    path.write_text("1\tcow\tcows\tgate\n2\tcow\tcows\n")
    assert "cow: gate" in reverie("imagine", "cow", "--corpus", path, "--size", 2).stdout
    assert "cow: cows" in reverie("imagine", "cow", "--corpus", path, "--size", 2, "--allow-padding").stdout


def test_visual_genomes_best_known_padding_is_gone():
    engine = Engine.from_corpus(shared_file("vg.tsv"))
    assert not {"person", "child", "people", "kid"} & set(engine.imagine("baby").imagined)
    assert len({"ocean", "water", "sea"} & set(engine.imagine("beach").imagined)) <= 1
    assert "cows" not in engine.imagine("cow").imagined
    assert not {"colors", "yellow"} & set(engine.imagine("flower").imagined)
