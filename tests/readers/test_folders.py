"""Which files of a folder hold images, and which only go with them."""

import io
import json
import tarfile
import zipfile

import pyarrow as pa
import pytest
from pyarrow import parquet

from tests.support.samples import images_of, read, refusal, write
from tests.support.seaside import (
    ARFF,
    ATTRIBUTES,
    IMAGES,
    LABELS,
    LISTS,
    each_image,
    each_pair,
    hot,
    label_sets,
    lines,
)


def test_mulans_parts_do_not_repeat_the_whole(tmp_path):
    rows = [hot()(own) for own in IMAGES]
    for name, part in {"sea": rows, "sea-train": rows[:2], "sea-test": rows[2:]}.items():
        write(tmp_path / f"{name}.arff", ARFF.format("", ATTRIBUTES) + lines(*part))
    assert label_sets(read(tmp_path)) == IMAGES


def test_captions_are_not_tags(tmp_path):
    for label in LABELS:
        write(tmp_path / f"{label}.txt", f"A photo of a {label} on a sunny day, seen from above.")
    assert "sentences" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("classes.csv", lines("id,label", *(f"{at},{label}" for at, label in enumerate(LABELS)))),
        ("vocabulary.json", json.dumps({"tags": LABELS})),
        ("all.json", json.dumps(LABELS)),
        ("label_map.json", json.dumps({label: at for at, label in enumerate(LABELS)})),
        ("how_often.csv", lines("label,count", *(f"{label},9" for label in LABELS))),
        ("columns.csv", ",".join(LABELS)),
        ("tags.csv", lines("tag", *LABELS)),
        ("SampleSubmission.csv", "image,tags\nq1.png,sea|sky\nq2.png,sea|sky\n"),
        ("test_predictions_example.csv", lines("image,tags", *(f"q{at}.png,sea|sky" for at in range(9)))),
        ("stage_2_sample_submission.csv", "image,tags\nq1.png,sea|sky\n"),
        ("about.csv", lines("label,description", *(f"{label},a {label} by day" for label in LABELS))),
        ("dataset-metadata.json", json.dumps({"id": "me/sea", "keywords": ["vision", "coast"]})),
        ("splits.json", json.dumps({"train": ["p0", "p1"], "val": ["p2"]})),
        ("test.csv", "image\nq1.png\nq2.png\n"),
    ],
)
def test_a_folders_other_files_are_not_images(tmp_path, name, content):
    write(tmp_path / "train.csv", LISTS)
    write(tmp_path / name, content)
    assert label_sets(read(tmp_path)) == IMAGES


@pytest.mark.parametrize("id", ["b1", 7, "b1.png"])
def test_a_file_of_one_labelled_image_is_read_beside_larger_ones(tmp_path, id):
    write(tmp_path / "train.csv", LISTS)
    write(tmp_path / "zlast.json", json.dumps({"id": id, "labels": ["sea", "sky"]}))
    corpus = read(tmp_path)
    assert (images_of(corpus)[str(id)], corpus.graph.total_images) == ({"sea", "sky"}, 4)


def test_a_list_of_classes_names_a_tables_numbers_and_is_no_corpus(tmp_path):
    table = write(
        tmp_path / "t.csv", each_pair(lambda i, label, n: f"{i},{LABELS.index(label)}", "image,label")
    )
    classes = write(tmp_path / "more" / "classes.json", json.dumps({"labels": LABELS}))
    assert label_sets(read(table, classes)) == IMAGES
    assert "is a list of class names" in refusal(classes)


@pytest.mark.parametrize("join", ["\n".join, ", ".join, lambda own: lines(*(f"{one} 0.9" for one in own))])
def test_a_file_of_tags_for_each_image(tmp_path, join):
    for at, own in enumerate(IMAGES):
        write(tmp_path / f"classroom {at}.txt", join(sorted(own)))
    assert images_of(read(tmp_path)) == {f"classroom {at}": own for at, own in enumerate(IMAGES)}


def test_a_file_of_labels_for_each_image_is_no_list_of_classes(tmp_path):
    for at, own in enumerate(IMAGES):
        write(tmp_path / f"{at}.json", json.dumps({"labels": sorted(own)}))
    assert label_sets(read(tmp_path)) == IMAGES


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("json", json.dumps),
        ("csv", lambda own: lines("label,x1,y1,x2,y2", *(f"{one},0,0,1,1" for one in own))),
    ],
)
def test_a_table_for_each_image_is_read_by_advice(tmp_path, suffix, text):
    for at, own in enumerate([*IMAGES, ["sea", "sky"]]):
        write(tmp_path / f"p{at}.{suffix}", text(sorted(own)))
    assert "--id-path _file" in refusal(tmp_path)
    assert label_sets(read(tmp_path, id_path="_file")) == [*IMAGES, {"sea", "sky"}]


def test_a_folders_unclear_table_may_be_left_out(tmp_path):
    write(tmp_path / "train.csv", LISTS)
    write(tmp_path / "folds.csv", "image,fold\np0.png,0\np1.png,1\np2.png,1\n")
    assert "name the other files instead" in refusal(tmp_path)
    assert "name the other files" not in refusal(tmp_path / "train.csv", tmp_path / "folds.csv")


def test_mulans_list_may_have_another_name(tmp_path):
    rows = each_image(lambda image, own: f"1,{hot()(own)}")
    write(
        tmp_path / "labels.xml",
        "<labels>" + "".join(f'<label name="{own}"/>' for own in LABELS) + "</labels>",
    )
    path = write(tmp_path / "sea.arff", ARFF.format("", "@attribute bright {0,1}\n" + ATTRIBUTES) + rows)
    assert label_sets(read(path)) == IMAGES


def test_archives_are_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        archive.writestr("t.csv", LISTS)
    assert all("zip archive" in refusal(path) for path in (tmp_path, tmp_path / "set.zip"))
    with tarfile.open(tmp_path / "set.tar.gz", "w:gz") as packed:
        packed.addfile(tarfile.TarInfo("t.csv"), io.BytesIO())
    assert "tar archive" in refusal(tmp_path / "set.tar.gz")


def test_text_files_beside_a_table_and_tables_that_are_not_text(tmp_path):
    write(tmp_path / "train.csv", LISTS)
    write(tmp_path / "labels" / "a.txt", "0 0.5 0.5 0.2 0.2\n" * 50)
    parquet.write_table(pa.table({"image": ["q"], "tags": [["sea", "sky"]]}), tmp_path / "val.parquet")
    assert label_sets(read(tmp_path)) == [*IMAGES, {"sea", "sky"}]
