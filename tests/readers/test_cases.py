"""Files in the forms that people bring, each with its right answer in expected.json."""

import json

import numpy as np
import pytest

from tests.support.cases import CASES, case, label_sets
from tests.support.samples import boxes_of, images_of, read, refusal, write

# What each refusal must name, where expected.json says it in prose.
CAUSES = {
    "baskets-of-codes": ["--id-column", "also stand in later columns"],
    "coco-orphan-annotations": ['image_id, 5, is not among the "images"'],
    "coco-repeated-category-id": ["category id 1 has two names, 'bed' and 'vase'"],
    "coco-repeated-image-id": ["image id 1 has two file names"],
    "hierarchical-keywords": ["both '|' and ','", "--label-separator"],
    "multi-hot-vector": ["rows of 0 and 1", "no class names", "--class-names"],
}
SIZED = "automl coco-folder-with-captions cvat-xml datumaro fiftyone-labels label-studio-json labelme-json"
SIZED += " same-images-twice supervisely vott-json yolo"
UNSIZED = (
    "boxes-no-header-empty-image class-list-in-folder class-number-beside-name hf-objects keras-yolo-lines"
)
UNSIZED += " nested-class-key via"


@pytest.mark.parametrize("name", sorted(folder.name for folder in CASES.iterdir()))
def test_each_file_gives_its_images_or_names_the_cause(name):
    path, images = case(name)
    if images:
        assert label_sets(read(path)) == images
    else:
        message = refusal(path)
        assert all(cause in message for cause in CAUSES[name]), message


@pytest.mark.parametrize("name", [*SIZED.split(), *UNSIZED.split()])
def test_every_label_keeps_its_box(name):
    path, _ = case(name)
    corpus = read(path)
    if name in UNSIZED.split():
        assert any("--image-sizes" in warning for warning in corpus.summary.warnings)
        corpus = read(path, image_sizes="640x480")
    assert {image: set(own) for image, own in boxes_of(corpus).items()} == images_of(corpus)
    assert not [what for what in corpus.summary.counts if "boxes" in what]


@pytest.mark.parametrize("name", sorted(path.parent.name for path in CASES.glob("*/expected-boxes.json")))
def test_each_box_is_where_it_was_drawn(name):
    expected = json.loads((CASES / name / "expected-boxes.json").read_text())
    corpus = read(case(name)[0])
    found = [
        {label: np.round(own, 3).tolist() for label, own in image.items()}
        for image in boxes_of(corpus).values()
    ]
    assert (found, corpus.summary.warnings) == (expected, [])


def test_swapped_sizes_without_the_pictures_give_no_box_and_say_why(tmp_path):
    path, images = case("coco-size-swapped")
    alone = write(tmp_path / "set" / path.name, path.read_text())
    corpus = read(alone)
    assert (label_sets(corpus), boxes_of(corpus)) == (images, {})
    assert "width and height are swapped" in corpus.summary.warnings[0]
    assert boxes_of(read(alone, image_sizes=path.parent / "images")) == boxes_of(read(path))


def test_the_cases_that_are_refused_are_read_by_their_advice(tmp_path):
    _, images = case("yolo")
    classes = write(tmp_path / "names", "\n".join(sorted({label for own in images for label in own})))
    assert label_sets(read(case("multi-hot-vector")[0], class_names=classes)) == images
    assert label_sets(read(case("hierarchical-keywords")[0], label_separator=",")) == [
        [f"home|{label}" for label in own] for own in images
    ]
    baskets, _ = case("baskets-of-codes")
    assert label_sets(read(baskets, id_column="none")) == sorted(
        sorted(line.split(",")) for line in baskets.read_text().split()
    )
