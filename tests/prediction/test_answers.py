"""What a user would expect of everyday scenes, and the scores on held-out images."""

import math

import numpy as np
import pytest

from reverie import InvalidArgument
from reverie_graph.corpus import Corpus
from reverie_server.engine import Engine
from reverie_server.evaluation.rounds import graph_from
from tests.support.corpora import real_graph
from tests.support.demo import SMALL_DEMO

OFFICE = ["keyboard", "desk", "screen"]


@pytest.fixture(scope="module")
def demo():
    with Engine.from_corpus(SMALL_DEMO, graph="demo") as engine:
        yield engine


@pytest.fixture(scope="module")
def ade20k():
    with Engine.over(Corpus(real_graph("ade20k"), "ade20k"), "ade20k") as engine:
        yield engine


@pytest.fixture
def tiny():
    with Engine.from_label_sets([["a", "b", "c"], ["a", "b", "d"], ["e", "f"]]) as engine:
        yield engine


def chances(predictions):
    return {each.label: each.p for each in predictions}


def test_company_picks_a_sense(demo):
    assert demo.predict(["mouse", "keyboard"])[0].label == "monitor"
    assert {"whiskers", "tail"} <= set(chances(demo.predict(["mouse", "cheese"], limit=3)))


def test_reasons_are_the_labels_that_go_with_the_prediction(demo):
    because = {each.label: each.because for each in demo.predict(["keyboard", "sea"], limit=30)}
    assert because["monitor"] == {"keyboard": 1}
    assert because["sand"] == {"sea": 1}


def test_one_common_label_predicts_the_shares_of_its_images():
    images = [["a", "b"]] * 300 + [["a", "c"]] * 100 + [["d"]] * 600
    with Engine.from_label_sets(images) as engine:
        assert chances(engine.predict(["a"])) == pytest.approx({"b": 0.75, "c": 0.25, "d": 0}, abs=0.02)
        base_rates = {"d": 0.6, "a": 0.4, "b": 0.3, "c": 0.1}
        assert chances(engine.predict(["unheard of"])) == pytest.approx(base_rates, abs=0.001)


def test_three_images_are_enough(tiny):
    p = chances(tiny.predict(["a"]))
    assert list(p) == ["b", "c", "d", "e", "f"]
    assert 0.5 < p["b"] < 0.9
    assert set(chances(tiny.predict(["a", "b"], limit=2))) == {"c", "d"}
    assert not tiny.predict(list("abcdef"))
    assert tiny.surprise(["a", "b", "e"]).oddest == "e"
    assert tiny.surprise(["a", "b", "c"]).bits < 1 < tiny.surprise(["a", "e"]).bits


def test_an_empty_graph_expects_nothing():
    with Engine.empty() as engine:
        assert not engine.predict(["a"])
        assert engine.surprise(["a", "b"]).bits is None
        assert engine.associations(["a"]).strengths == ((0,),)


def test_an_absence_counts_against_what_comes_with_it(ade20k):
    before = chances(ade20k.predict("sink", 100))
    after = chances(ade20k.predict("sink", 3_000, absent=["toilet", "mirror", "towel"]))
    assert before["stove"] < 0.35 and before["bathtub"] > 0.2
    assert after["stove"] > 0.4 and after["bathtub"] < 0.09
    assert "toilet" not in after


def test_an_absence_lowers_its_companions_among_several_labels_too(ade20k):
    seen = ["sink", "wall", "floor"]
    assert (
        ade20k.predict(seen, absent="toilet", allow="bathtub")[0].p
        < ade20k.predict(seen, allow="bathtub")[0].p
    )


def test_an_absence_that_was_expected_changes_little(ade20k):
    seen = ["sink", "mirror", "wall", "floor"]
    after = chances(ade20k.predict(seen, 5, absent="elephant"))
    assert after == pytest.approx(chances(ade20k.predict(seen, 5)), abs=0.01)


def test_a_doubtful_label_counts_for_less_if_it_does_not_fit(ade20k):
    alone = chances(ade20k.predict({"sink": 0.9}, 30))
    found = ade20k.predict({"sink": 0.9, "car": 0.2}, 30)
    assert chances(found)["toilet"] == pytest.approx(alone["toilet"], abs=0.08)
    assert found.beliefs["car"] < 0.05 and ade20k.predict({"sink": 0.9, "towel": 0.2}).beliefs["towel"] > 0.6


def test_telling_labels_are_those_that_the_evidence_raised(ade20k):
    assert ade20k.predict(["sink", "towel"])[0].label in {"wall", "floor"}
    telling = ade20k.predict(["sink", "towel"], 4, rank="telling")
    assert {"toilet", "bathtub", "mirror"} <= set(chances(telling))
    images, total = ade20k.labels(telling[0].label)[0].images, ade20k.graphs()[0].images
    assert telling[0].base_rate == pytest.approx(images / total, rel=0.001)


def test_one_accident_is_not_telling():
    images = (
        [["sink", "towel"]] * 30 + [["sink"]] * 30 + [["sink", "llama"]] + [["towel"]] * 50 + [["road"]] * 400
    )
    with Engine.from_label_sets(images) as engine:
        assert engine.predict("sink", rank="telling")[0].label == "towel"


def test_places_alone_can_be_ranked_and_may_be_learnt():
    images = [["bathroom", "sink", "towel"], ["kitchen", "sink", "stove"], ["beach", "towel", "plant"]] * 20
    with Engine.from_label_sets(images) as engine:
        places = list(chances(engine.predict(["sink", "towel"], only="place")))
        assert places[0] == "bathroom" and sorted(places[1:]) == ["beach", "kitchen"]
        engine.observe_many([["garage", "car"]] * 3)
        assert engine.predict("car", only="place", exclude="beach")[0].label == "garage"


def test_a_text_says_what_is_there_and_what_is_not(demo):
    text = "two mice and a zxqj, but no keyboard"
    found = demo.predict(text=text)
    assert found[:] == demo.predict("mouse", absent="keyboard")[:]
    assert (found.taken, found.unknown) == ({"keyboard": "keyboard", "mice": "mouse"}, ("zxqj",))
    assert demo.surprise(text=text).absent == demo.surprise("mouse", absent="keyboard").absent
    assert demo.surprise(text="a zxqj").bits is None


def test_loose_labels_are_a_detectors_own(ade20k):
    found = ade20k.predict({"couch": 0.9, "tv": 0.8, "zxqj": 0.5}, absent="Dining Table", loose=True)
    assert found.unknown == ("zxqj",) and found.taken["couch"] == "sofa"
    exact = {found.taken["couch"]: 0.9, found.taken["tv"]: 0.8, found.taken["dining table"]: 0}
    assert found[:] == ade20k.predict(exact)[:]
    assert ade20k.surprise(["couch", "tv"], loose=True).labels.keys() == {"sofa", found.taken["tv"]}


@pytest.mark.parametrize(
    ("labels", "options", "words"),
    [
        *(({"desk": bad}, {}, "from 0 to 1") for bad in (1.5, -1, 87, math.nan, "high", None)),
        (["desk"], {"absent": "Desk"}, "both there and absent"),
        (["desk"], {"absent": map(str, range(1_000))}, "1,000"),
        (["desk"], {"rank": "best"}, '"likely" or "telling"'),
        (["desk"], {"only": "places"}, '"place"'),
        (["desk"], {"absnet": "mouse"}, 'Did you mean "absent"'),
        (None, {}, "a string or a list"),
    ],
)
def test_bad_evidence_is_refused(demo, labels, options, words):
    with pytest.raises(InvalidArgument, match=words):
        demo.predict(labels, **options)


def test_an_absence_is_surprising_where_the_label_was_expected(ade20k):
    seen = ["pillow", "night table", "wall", "floor"]
    found = ade20k.surprise(seen, absent=["car", "bed"])
    assert list(found.absent) == ["bed", "car"] and found.absent["bed"] > 2 > 0.1 > found.absent["car"]
    assert ade20k.surprise(seen, absent="car").bits < 1 < found.bits


def test_a_doubtful_intruder_makes_a_scene_less_odd(demo):
    office = dict.fromkeys(OFFICE, 1)
    assert demo.surprise(office | {"sea": 0.1}).bits < demo.surprise(office | {"sea": 1}).bits / 2


def test_only_the_intruder_is_odd(demo):
    found = demo.surprise([*OFFICE, "sea"])
    assert [label for label, bits in found.labels.items() if bits > 1] == ["sea"]
    assert demo.surprise(OFFICE).bits < 1 < found.bits


def test_a_lone_label_is_no_surprise(demo):
    assert (demo.surprise(["sea"]).labels, demo.surprise(["sea"]).bits) == ({"sea": 0}, 0)
    assert (demo.surprise([]).labels, demo.surprise([]).bits) == ({}, 0)


@pytest.mark.parametrize("labels", [["gnu"], ["gnu", "yak"], ["sea", "gnu"]])
def test_unknown_labels_are_not_called_expected(demo, labels):
    found = demo.surprise(labels)
    assert found.bits is None and "gnu" in found.unknown


def test_strengths_are_the_log_of_the_lift():
    images = [["a", "b"]] * 300 + [["a"]] * 100 + [["b", "c"]] * 200 + [["d"]] * 400
    with Engine.from_label_sets(images) as engine:
        strengths = engine.associations(["b", "a", "c"]).matrix
    assert strengths[1, 0] == strengths[0, 1] == pytest.approx(math.log(0.75 / 0.5), abs=0.01)
    assert strengths.diagonal() == pytest.approx(-np.log([0.5, 0.4, 0.2]), abs=0.01)
    assert -10 < strengths[1, 2] < -3


def test_a_car_in_a_bedroom_is_odder_than_a_kitchen(ade20k):
    odd = ade20k.surprise(["wall", "floor", "ceiling", "bed", "car"])
    assert [label for label, bits in odd.labels.items() if bits > 1] == ["car"]
    assert ade20k.surprise(["wall", "floor", "cabinet", "stove", "sink"]).bits < 1 < odd.bits


@pytest.mark.parametrize(("name", "least_mrr", "least_found"), [("ade20k", 0.46, 0.65), ("tate", 0.42, 0.74)])
def test_held_out_scores(name, least_mrr, least_found):
    """The floors allow for a small sample. benchmarks/prediction.py measures closely, beside EASE."""
    whole, rng = real_graph(name), np.random.default_rng(0)
    first, other = np.array_split(rng.permutation(whole.total_images), 2)
    graph, kept = graph_from(whole, np.sort(first))
    held_out = whole.images.has_label[other[:2_000]][:, kept]
    scenes = [rng.permutation(each) for each in np.split(held_out.indices, held_out.indptr) if len(each) >= 5]
    ranks, found, errors = [], [], {"all but one": [], "two": []}
    with Engine.over(Corpus(graph, name), name) as engine:
        for scene in scenes:
            hidden, *given = names = [graph.labels[label] for label in scene]
            p = chances(engine.predict(given, limit=30))
            ranks.append(1 / (list(p).index(hidden) + 1) if hidden in p else 0)
            for view, forecast in zip(errors, (p, chances(engine.predict(given[:2]))), strict=True):
                errors[view] += [forecast[label] - (label in names) for label in list(forecast)[:10]]
            images = np.where(np.isin(np.arange(len(kept)), scene), 0, graph.label_images)
            intruder = graph.labels[rng.choice(len(images), p=images / images.sum())]
            found.append(engine.surprise([*given, intruder]).oddest == intruder)
    assert np.mean(ranks) > least_mrr
    assert np.mean(found) > least_found
    assert all(abs(np.mean(each)) < 0.06 for each in errors.values())
