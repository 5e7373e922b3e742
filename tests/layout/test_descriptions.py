"""A layout shows what was said: how many of each thing, and where."""

from collections import Counter

import numpy as np
import pytest

from reverie import Description, InvalidArgument, NotFound
from reverie_graph.vocabulary import entries
from tests.support.boxed import area, centre, random_box, shared

THINGS = [
    *("cat", "table", "horse", "astronaut", "cup", "bus", "bird", "clock"),
    *("hat", "tree", "bed", "boat", "wheel", "person", "umbrella", "kite"),
]


def step(a, b):
    return np.subtract(centre(b), centre(a))


def gaps(a, b):
    return max(a[0] - b[2], b[0] - a[2]), max(a[1] - b[3], b[1] - a[3])


def in_line(a, b):
    return b[0] <= centre(a)[0] <= b[2]


# Each relation as the guide words it, written apart from the layout's own inequalities. `by` is a margin.
HOLDS = {
    "left of": lambda a, b, by: step(a, b)[0] > abs(step(a, b)[1]) + by,
    "above": lambda a, b, by: step(a, b)[1] > abs(step(a, b)[0]) + by and a[3] + by <= b[1],
    "beside": lambda a, b, by: abs(step(a, b)[0]) > abs(step(a, b)[1]) + by and gaps(a, b)[0] + by <= 0.2,
    "near": lambda a, b, by: max(gaps(a, b)) + by <= 0.2,
    "on": lambda a, b, by: (
        abs(step(a, b)[0]) + by <= (b[2] - b[0]) / 2 and step(a, b)[1] > by and a[3] >= b[1] + by
    ),
    "under": lambda a, b, by: (
        abs(step(a, b)[0]) + by <= (b[2] - b[0]) / 2 and -step(a, b)[1] > by and a[1] > b[1] + by
    ),
    "in": lambda a, b, by: (
        abs(step(a, b)[0]) + by <= (b[2] - b[0]) / 2
        and centre(a)[1] >= b[1] + by
        and a[3] + by <= b[3]
        and a[2] - a[0] + by < b[2] - b[0]
    ),
    "in front of": lambda a, b, by: gaps(a, b)[0] + by < 0 and a[3] > b[3] + by and gaps(a, b)[1] + by <= 0.2,
    "holding": lambda a, b, by: max(gaps(a, b)) + by <= 0,
}
HOLDS |= {
    "right of": lambda a, b, by: HOLDS["left of"](b, a, by),
    "below": lambda a, b, by: HOLDS["above"](b, a, by),
    "behind": lambda a, b, by: HOLDS["in front of"](b, a, by),
    "riding": HOLDS["on"],
}


def by_id(layout):
    return {each.id: each for each in layout.objects}


@pytest.mark.parametrize("seed", range(30))
def test_any_satisfiable_description_is_obeyed_at_any_temperature(engine, seed):
    """The relations are read off random boxes, so some layout shows them all."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(THINGS, rng.integers(2, 7), replace=False).tolist()
    sides = rng.uniform(0.1, 0.5, (len(labels), 1))
    corners = rng.random((len(labels), 2)) * (1 - sides)
    witness = dict(zip(labels, np.hstack([corners, corners + sides]), strict=True))
    true = [
        (a, relation, b)
        for a in labels
        for b in labels
        for relation, holds in HOLDS.items()
        if a != b and holds(witness[a], witness[b], 0.02)
    ]
    relations = [true[at] for at in rng.permutation(len(true))[:7]]
    layout = engine.layout(labels, relations=relations, temperature=rng.choice([0, 0.5, 1, 10]), seed=seed)
    assert layout.unmet == ()
    for a, relation, b in relations:
        assert HOLDS[relation](layout.boxes[a], layout.boxes[b], -1e-5), (a, relation, b)
        if relation == "in front of":
            assert layout.order.index(a) > layout.order.index(b)


@pytest.mark.parametrize("relation", HOLDS)
def test_any_two_things_take_any_relation(engine, relation):
    for a, b in np.random.default_rng(0).permutation(THINGS).reshape(-1, 2).tolist():
        boxes = engine.layout([a, b], relations=[(a, relation, b)]).boxes
        assert HOLDS[relation](boxes[a], boxes[b], -1e-5), (a, b)


def test_two_cats_are_under_a_table_and_on_the_floor(engine):
    layout = engine.layout(["cat", "cat", "table"], relations=[("cat", "under", "table")])
    cat, other, table = (by_id(layout)[id].box for id in ("cat", "cat#2", "table"))
    assert shared(cat, other) == 0
    for box in cat, other:
        assert table.xmin < box.xmin < box.xmax < table.xmax and box.ymin > table.ymin
        assert box.ymax == pytest.approx(table.ymax, abs=0.04)
    assert layout.boxes == {"cat": cat, "table": table} and layout.order == ("table", "cat")


def test_a_thing_is_between_two_others_or_two_of_a_kind(engine):
    for labels, ends in (["cat", "bus", "cup"], ("bus", "cup")), (["cat", "tree", "tree"], "tree"):
        layout = engine.layout(labels, relations=[("cat", "between", ends)])
        assert sorted(layout.objects, key=lambda each: centre(each.box)[0])[1].id == "cat"


def test_relations_and_colours_go_by_id(engine):
    relations = [("cat#1", "on", "table"), ("cat#2", "under", "table")]
    found = by_id(engine.layout(["cat", "cat", "table"], relations=relations, colours={"cat#2": "Black"}))
    assert found["cat"].box.ymax < found["cat#2"].box.ymin and found["cat"].owner == "table"
    assert (found["cat"].colour, found["cat#2"].colour) == ("", "black")


def test_what_cannot_hold_is_listed_and_the_rest_is_shown(engine):
    relations = [("cat", "left of", "dog"), ("cat", "right of", "dog"), ("cup", "above", "dog")]
    layout = engine.layout(["cat", "dog", "cup"], relations=relations)
    assert layout.unmet == (relations[1],)
    assert HOLDS["left of"](layout.boxes["cat"], layout.boxes["dog"], 0)
    assert HOLDS["above"](layout.boxes["cup"], layout.boxes["dog"], -1e-5)
    pins = {"cat": (0.7, 0.7, 0.9, 0.9), "dog": (0.1, 0.7, 0.3, 0.9)}
    pinned = engine.layout(["cat", "dog"], pins, relations=relations[:1])
    assert (pinned.unmet, pinned.boxes) == ((relations[0],), pins)
    assert engine.layout("cat", relations=[("cat", "on", "cat")]).unmet == (("cat", "on", "cat"),)


@pytest.mark.parametrize("seed", range(25))
def test_any_layout_is_sound_and_repeatable(engine, seed):
    rng = np.random.default_rng(seed)
    labels = rng.choice(
        [*THINGS, "sky", "grass", "kitchen", "shirt", "red"], rng.choice([1, 3, 8, 64])
    ).tolist()
    counts = Counter(labels)
    ids = [label + f"#{nth}" * (nth > 1) for label in counts for nth in range(1, counts[label] + 1)]
    pinned = {id: random_box(rng) for id in ids if rng.random() < 0.15}
    relations = [
        (rng.choice(labels), rng.choice([*HOLDS, "wearing"]), rng.choice(labels)) for _ in range(seed % 4)
    ]
    options = {
        "temperature": rng.choice([0, 0.3, 1, 10]),
        "seed": 1,
        "aspect": rng.choice([0.25, 1, 4 / 3, 4]),
    }
    layout = engine.layout(labels, pinned, relations=relations, **options)
    found = by_id(layout)
    assert sorted(each.id for each in layout.objects) == sorted(ids)
    assert {id: each.box for id, each in found.items() if each.pinned} == pinned
    assert all(
        0 <= x0 < x1 <= 1 and 0 <= y0 < y1 <= 1 for x0, y0, x1, y1 in (each.box for each in layout.objects)
    )
    assert [each.depth for each in layout.objects] == sorted(
        (each.depth for each in layout.objects), reverse=True
    )
    for each in layout.objects:
        if not (each.pinned or found[each.label].pinned):
            assert area(each.box) <= area(layout.boxes[each.label]) + 1e-9
    assert engine.layout(labels[::-1], pinned, relations=relations, **options).objects == layout.objects


@pytest.mark.parametrize("seed", range(8))
def test_anything_in_the_vocabulary_is_laid_out_whether_asked_for_or_imagined(bare, seed):
    rng, by_sort = np.random.default_rng(seed), {}
    for entry in entries().values():
        by_sort.setdefault((entry.sort, entry.support), []).append(entry.word)
    sorts = list(by_sort.values())
    for _ in range(25):
        labels = list({rng.choice(sorts[at]).item(): 0 for at in rng.integers(len(sorts), size=6)})
        relations = [(labels[0], "between", labels[1:3])] * (seed % 2)
        layout = bare.layout(description=Description(labels, relations=relations, imagined=labels[2:]))
        assert sorted(each.id for each in layout.objects) == sorted(labels)
        assert all(0 <= x0 < x1 <= 1 and 0 <= y0 < y1 <= 1 for x0, y0, x1, y1 in layout.boxes.values())


def test_imagine_keeps_stated_counts_and_learns_the_others(engine):
    scene = engine.imagine(["cat", "table"], counts={"cat": 3, "walrus": 1}, size=4, layout=True, seed=1)
    counts = Counter(each.label for each in scene.layout.objects)
    assert (counts["cat"], counts["walrus"], scene.cues) == (3, 1, ("cat", "table"))
    assert counts == scene.layout.description.counts and set(counts) == {*scene.labels, "walrus"}
    assert engine.layout(description=scene.layout.description) == scene.layout


@pytest.mark.parametrize(
    ("options", "error", "field"),
    [
        ({"counts": {"cat": 0}}, InvalidArgument, "counts"),
        ({"counts": {"cat": 64}}, InvalidArgument, "counts"),
        ({"counts": {"cat": 1.5}}, InvalidArgument, "counts"),
        ({"counts": {"caat": 2}}, NotFound, "counts"),
        ({"relations": ("cat", "on", "table")}, InvalidArgument, "relations"),
        ({"relations": [("cat", "atop", "table")]}, InvalidArgument, "relations"),
        ({"relations": [("cat", "on", "sofa")]}, InvalidArgument, "relations"),
        ({"relations": [("cat#2", "on", "table")]}, InvalidArgument, "relations"),
        ({"relations": [("cat", "on", ("table", "cat"))]}, InvalidArgument, "relations"),
        ({"colours": {"cat": '"/><script>'}}, InvalidArgument, "colours"),
        ({"pinned": {"cat#3": (0, 0, 1, 1)}}, InvalidArgument, "pinned"),
        ({"aspect": 0}, InvalidArgument, "aspect"),
        ({"aspect": float("nan")}, InvalidArgument, "aspect"),
    ],
)
def test_a_bad_description_is_named(bare, options, error, field):
    with pytest.raises(error) as caught:
        bare.layout(["cat", "table"], **options)
    assert caught.value.field == field
