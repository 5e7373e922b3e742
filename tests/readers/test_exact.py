"""Reverie's own JSON Lines give back whatever a graph can hold."""

import json
import random

import pytest

from reverie_graph.labels import normalise
from tests.support.samples import boxes_of, images_of, read, refusal, write

ODD = [
    "a,b",
    "a;b",
    '"q"',
    "007",
    "#n/a",
    "1e+5",
    "none",
    "0.5",
    "/m/01",
    "[1, 2]",
    "a:0.9",
    "acno",
    "0",
    "1",
]


def saved(path, images, **more):
    return write(path, "".join(json.dumps(more | image) + "\n" for image in images))


@pytest.mark.parametrize("name", ["images.jsonl", "images.json", "images.csv", "images"])
@pytest.mark.parametrize("odd", ODD)
def test_one_image_of_one_odd_label(tmp_path, name, odd):
    path = saved(tmp_path / name, [{"id": odd, "labels": [odd]}], reverie=1)
    assert images_of(read(path)) == {odd: {odd}}


@pytest.mark.parametrize("seed", range(5))
def test_any_ids_labels_and_boxes_come_back(tmp_path, seed):
    rng = random.Random(seed)

    def word():
        return rng.choice(ODD) + "".join(rng.choices(" ßİé\u2028\t\n\\{'", k=rng.randint(0, 3)))

    def box():
        (left, right), (top, bottom) = (sorted(rng.sample(range(100_001), 2)) for _ in "xy")
        return [number / 100_000 for number in (left, top, right, bottom)]

    images = {word(): {normalise(word()): [box()] for _ in range(3)} for _ in range(50)}
    lines = [{"id": image, "labels": list(own), "boxes": own} for image, own in images.items()]
    corpus = read(saved(tmp_path / "images.jsonl", lines, reverie=1))
    assert (boxes_of(corpus), corpus.summary.warnings) == (images, [])


@pytest.mark.parametrize("mark", [{"reverie": 1}, {}])
def test_boxes_and_synonyms_are_optional(tmp_path, mark):
    lines = [{"id": f"a{n}", "labels": ["cat"]} for n in range(5000)]
    boxes = {"sofa": [[0, 0.5, 1, 1]]}
    lines.append({"id": "b", "labels": ["sofa", "cat"], "boxes": boxes, "synonyms": {"sofa": ["Couch"]}})
    corpus = read(saved(tmp_path / "images.jsonl", lines, **mark))
    assert (boxes_of(corpus), corpus.graph.synonyms) == ({"b": boxes}, {"sofa": ["couch"]})


def test_a_later_version_and_a_bad_line_are_named(tmp_path):
    image = {"id": "a", "labels": ["cat"]}
    assert "Upgrade" in refusal(saved(tmp_path / "t.jsonl", [image], reverie=2))
    assert 'line 2: has no "labels"' in refusal(saved(tmp_path / "t.jsonl", [image, {"id": "b"}], reverie=1))


def test_a_corpus_says_whether_its_ids_are_row_numbers(tmp_path):
    assert read(write(tmp_path / "t.csv", "tags\ncat;dog\n")).row_files == {"": tmp_path / "t.csv"}
    assert not read(write(tmp_path / "t.csv", "id,tags\n1,cat;dog\n")).row_files
