"""What `evidence` promises, on small graphs. Its scores are in test_evidence_scores.py."""

import math
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from reverie_server.solvers.evidence import Evidence
from tests.support.corpora import demo_graph, graph_of, with_shuffled_indices
from tests.support.demo import TWO_SENSES
from tests.support.generated import generated_graph
from tests.support.worlds import World, lettered, made_up, real, same_step

TYPICAL = Evidence(distinctiveness=0)


@cache
def demo():
    return World(demo_graph())


def table(world, labels):
    """Images by labels."""
    return world.counts.images.has_label[:, [world.graph.find([label])[0] for label in labels]].toarray() > 0


def expected_trio(holds):
    """Weigh every 2 × 2 × 2 table with the same pair counts by its number of arrangements."""
    cells = np.bincount(holds @ [4, 2, 1], minlength=8)
    move = np.array([-1, 1, 1, -1, 1, -1, -1, 1])
    tables = [other for by in range(-len(holds), len(holds)) if (other := cells + by * move).min() >= 0]
    log_ways = np.array([-sum(math.lgamma(cell + 1) for cell in other) for other in tables])
    return np.average([other[7] for other in tables], weights=np.exp(log_ways - log_ways.max()))


def test_a_typical_scenes_numbers_follow_the_documented_formulae():
    world = made_up(images=60)
    unproven = 0
    for cue in world.some_cues(40, smallest_pool=8):
        step = world.answer(TYPICAL, [cue], size=7)
        holds = table(world, [cue, *world.names([cue], step.imagined, 7)])
        n = holds.T.astype(int) @ holds
        c, labels = n[0, 0], range(1, 7)
        lifts = [
            expected_trio(holds[:, [0, a, b]]) * c / n[0, a] / n[0, b] for a, b in combinations(labels, 2)
        ]
        if 0 in lifts:
            assert step.numbers["chance"] == pytest.approx(0)
            continue
        togetherness = math.prod(lifts) ** (2 / 6)
        expected = c * math.prod(n[0, b] / c for b in labels) * togetherness
        appeal = math.prod((n[0, b] + 2 * n[b, b] / len(holds)) / (c + 2) for b in labels)
        certain = step.numbers["certain_images"]
        chance = 1 if certain else 1 - math.exp(-expected)
        assert step.numbers["expected_images"] == pytest.approx(max(expected, certain), rel=0.01)
        assert step.numbers["chance"] == pytest.approx(chance, rel=0.01)
        assert step.merit == pytest.approx(math.log(appeal * chance**8), abs=0.05)
        unproven += not certain
    assert 0 < unproven < 40


def test_the_merit_follows_the_documented_formula():
    world = made_up(images=120)
    for cue in world.some_cues(20, smallest_pool=15):
        step = world.answer(Evidence(), [cue])
        holds = table(world, [cue, *world.names([cue], step.imagined)])
        n, total = holds.T.astype(int) @ holds, len(holds)
        c, images, meetings = n[0, 0], n.diagonal(), n[0]
        rates = (meetings + 2 * images / total) / (c + 2)
        appeals = rates * (np.minimum(meetings - 1 + 1 / c, images - 1) / images + c / total) ** 0.5
        new_lifts = []
        for pair in combinations(range(1, 5), 2):
            trio, orders = expected_trio(holds[:, [0, *pair]]), (pair, pair[::-1])
            rarer_first = [(a, b) for a, b in orders if images[a] <= images[b]]
            new = [(trio + n[a, b] / (images[a] + 1)) / (meetings[a] + 1) / rates[b] for a, b in rarer_first]
            new_lifts.append(np.mean(new))
        recurrence = 1 - math.exp(-0.54 * (c + 2) * rates[1:].prod() * math.prod(new_lifts) ** (0.8 / 2))
        telling = recurrence * (1 + step.numbers["rivals"] / 2) ** -0.21
        caution = 8 * (1 + 0.45 * 24) * math.log(step.numbers["chance"])
        assert step.merit == pytest.approx(
            math.log(appeals[1:].prod()) + 24 * math.log(telling) + caution, rel=0.03
        )


@pytest.mark.parametrize("seed", range(6))
def test_certain_images_never_exceed_the_true_number(seed):
    world, rng = made_up(images=15 * 2**seed, seed=seed), np.random.default_rng(seed)
    certain = 0
    for _ in range(60):
        image = world.counts.images.has_label[[rng.integers(world.counts.total_images)]].indices
        cues = [world.graph.labels[label] for label in rng.permutation(image)[: rng.integers(1, 4)]]
        size = len(cues) + int(rng.integers(1, 6))
        if len(world.around(cues, size)) > size:
            for step in world.steps(
                Evidence(rng.random(), temperature=rng.choice([0, 1])), cues, size, stride=1
            ):
                truth = table(world, cues + world.names(cues, step.imagined, size)).all(axis=1).sum()
                assert step.numbers["certain_images"] <= truth
                certain += step.numbers["certain_images"] > 0
    assert certain > 20


def test_a_trace_shows_the_scene_a_label_at_a_time():
    steps = made_up().steps(Evidence(), ["t9"], size=6, stride=1)
    scene = steps[-1].imagined.tolist()
    assert [step.imagined.tolist() for step in steps] == [scene[:added] for added in range(1, 6)]
    assert steps[0].numbers["certain_images"] == pytest.approx(steps[0].numbers["expected_images"])


def test_a_witness_vouches_for_a_scene_that_it_is_not_in():
    # Among the cue's images a, b and c could well avoid each other, but w shows that once they met.
    world = lettered("qabcw", *["qa", "qb", "qc"] * 3, *["ab", "bc", "ac", "z"] * 20)
    step = world.answer(Evidence(), ["q"], size=4)
    assert sorted(world.names(["q"], step.imagined, 4)) == ["a", "b", "c"]
    assert step.numbers["certain_images"] == 1


def test_caution_gives_up_common_labels_for_a_scene_that_occurred():
    world = lettered(*["qa", "qb", "qc"] * 9, "qxyz", *["ab", "bc", "ac"] * 5, "qab", "qbc", "qac")
    assert sorted(world.imagine(replace(TYPICAL, caution=0), ["q"], size=4)) == ["a", "b", "c"]
    assert sorted(world.imagine(TYPICAL, ["q"], size=4)) == ["x", "y", "z"]


def test_a_cue_on_one_image_gets_its_commonest_labels():
    world = lettered("qabcdxyz", "abcd", "abcd")
    assert sorted(world.imagine(Evidence(), ["q"])) == ["a", "b", "c", "d"]


def test_without_a_clique_it_keeps_the_labels_that_do_meet():
    world = lettered("qabc", *["qx", "qy", "qz"] * 2)
    step = world.answer(Evidence(), ["q"])
    assert set(world.names(["q"], step.imagined)) > {"a", "b", "c"}
    assert step.numbers["chance"] == pytest.approx(0)


@pytest.mark.parametrize("cues", [["t0"], ["t9"], ["t9", "t0"]])
def test_it_needs_no_rows_but_those_of_its_pool(cues):
    whole = made_up(images=60).around(cues)
    for seed in range(10):
        kept = whole.keeping(np.random.default_rng(seed).random(len(whole.pool)) < 0.7)
        starts, ends = np.full((2, len(kept.counts.label_images)), -1)
        starts[kept.members], ends[kept.members] = (
            kept.rows.starts[kept.members],
            kept.rows.ends[kept.members],
        )
        rows = kept.rows._replace(starts=starts, ends=ends)
        alone = replace(kept, counts=kept.counts._replace(rows_of=lambda _, rows=rows: rows))
        answers = [next(Evidence().search(view, 5, np.random.default_rng(seed), 5)) for view in (kept, alone)]
        assert same_step(*answers)


def test_it_names_what_sets_the_cue_apart_from_labels_that_it_never_meets():
    # Every room has w and f. The cue's rooms often have x and y too, which no other rooms have.
    rooms = [f"{room}wf" for room in "ABCDEFGH" for _ in range(10)]
    world = lettered(*rooms, *["qwf"] * 10, *["qwfxy"] * 10)
    assert sorted(world.imagine(TYPICAL, ["q"], size=3)) == ["f", "w"]
    assert set(world.imagine(Evidence(), ["q"], size=3)) & {"x", "y"}
    assert world.answer(Evidence(), ["q"], size=3).numbers["rivals"] < 1


@pytest.mark.parametrize("size", [2, 5, 9])
def test_rivals_are_counted_as_documented(size):
    world = made_up()
    holds = table(world, world.graph.labels).astype(int)
    n, total = holds.T @ holds, len(holds)
    rates = np.log((n + 2 * n.diagonal() / total) / (n.diagonal()[:, None] + 2))
    for cue in world.some_cues(20, smallest_pool=12):
        step = world.answer(Evidence(), [cue], size)
        c, *imagined = world.around([cue], size).members[[0, *step.imagined]]
        leads = (rates - rates[c])[:, imagined].sum(axis=1)
        rivals = np.setdiff1d(np.flatnonzero(n.diagonal() >= 4), [c, *imagined])
        count = np.clip(0.5 + leads[rivals] / 2.5, 0, 1).sum()
        assert step.numbers["rivals"] == pytest.approx(count, rel=0.05, abs=0.2)


def test_a_hubs_scene_comes_from_its_commonest_labels_wherever_they_are_in_the_pool():
    rare = [["hub", f"a {number}", f"z {number}"] for number in range(1000)]
    world = World(graph_of(rare + [["hub", "a", "m", "n", "zz"]] * 20))
    assert sorted(world.imagine(Evidence(), ["hub"])) == ["a", "m", "n", "zz"]


@pytest.mark.parametrize("solver", [TYPICAL, Evidence(), Evidence(temperature=1)], ids=repr)
def test_the_order_of_indices_changes_nothing(solver):
    world = World(generated_graph())
    shuffled, rng = World(with_shuffled_indices(world.counts)), np.random.default_rng(0)
    for image in rng.choice(world.counts.total_images, 150):
        labels = rng.permutation(world.counts.images.has_label[[image]].indices)
        cues, size = [world.graph.labels[label] for label in labels[: rng.integers(1, 4)]], rng.integers(4, 9)
        if len(world.around(cues, size)) > size:
            assert same_step(*(each.answer(solver, cues, int(size)) for each in (world, shuffled)))


@pytest.mark.parametrize("word", TWO_SENSES)
def test_it_keeps_to_one_sense(word):
    for distinctiveness in (0, 0.5, 1):
        for size in range(3, 7):
            assert demo().occurs([word, *demo().imagine(Evidence(distinctiveness), [word], size)])


@pytest.mark.parametrize("word", TWO_SENSES)
def test_a_second_cue_chooses_the_sense(word):
    for marker in TWO_SENSES[word]:
        assert demo().occurs([word, marker, *demo().imagine(Evidence(), [word, marker])])


def test_a_scene_suits_every_cue():
    world, rng = real("ade20k"), np.random.default_rng(0)
    images = [world.counts.images.has_label[[image]].indices for image in range(0, 19_000, 95)]
    requests = [[world.graph.labels[label] for label in rng.permutation(image)[:2]] for image in images]
    assert np.mean([world.occurs([*cues, *world.imagine(Evidence(), cues)]) for cues in requests]) > 0.95


def test_distinctiveness_trades_wall_and_floor_for_keyboard_and_monitor():
    world = real("ade20k")
    typical, default, peculiar = (set(world.imagine(Evidence(d), ["mouse"])) for d in (0, 0.5, 1))
    assert typical == {"wall", "floor", "desk", "chair"}
    assert {"keyboard", "monitor"} <= default & peculiar
    assert not {"wall", "floor"} & peculiar


def test_three_cues_that_share_a_typical_scene_each_get_their_own():
    world, cues = real("ade20k"), ["piano", "radiator", "pool table"]
    assert len({frozenset(world.imagine(TYPICAL, [cue])) for cue in cues}) == 1
    assert len({frozenset(world.imagine(Evidence(), [cue])) for cue in cues}) == 3


def test_distinctiveness_does_not_reach_for_labels_on_one_image():
    world = real("ade20k")
    images = dict(zip(world.graph.labels, world.counts.label_images, strict=True))
    cues = [label for label in images if images[label] >= 10]
    oddities = [images[label] == 1 for cue in cues for label in world.imagine(Evidence(1), [cue])]
    assert np.mean(oddities) < 0.01
