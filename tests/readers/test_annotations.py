import json

import pytest

from tests.support.samples import images_of, read, refusal, write

CATEGORIES = [{"id": 1, "name": "cat"}, {"id": 2, "name": "baseball_bat"}, {"id": 3, "name": "dog"}]
OPEN_IMAGES = """ImageID,Source,LabelName,Confidence
0a1,verification,/m/01,1
0a1,verification,/m/02,0
0a1,verification,/m/03,1.0
0b2,verification,/m/02,1
0b2,verification,/m/01,0.0
"""
CLASSES = '/m/01,Cat\n/m/02,"Boat, fishing"\n/m/03,None\n'
NAMED = {"0a1": {"cat", "none"}, "0b2": {"boat, fishing"}}


def voc(*objects):
    about = "<filename>stale.jpg</filename><owner><name>Me</name></owner>"
    return f"<annotation>{about}{''.join(objects)}</annotation>"


def test_lvis_negative_categories_are_not_labels(tmp_path):
    lvis = {
        "annotations": [{"image_id": 7, "category_id": 1}, {"image_id": 7, "category_id": 2}],
        "images": [{"id": 7, "neg_category_ids": [3]}, {"id": 8}],
        "categories": CATEGORIES,
    }
    corpus = read(write(tmp_path / "lvis.json", json.dumps(lvis).encode("utf-16")))
    assert (images_of(corpus), corpus.summary.images_read) == ({"7": {"cat", "baseball_bat"}}, 2)


def test_panoptic_coco(tmp_path):
    coco = {"categories": CATEGORIES, "annotations": [{"image_id": 7, "segments_info": [{"category_id": 3}]}]}
    assert images_of(read(write(tmp_path / "c.json", json.dumps(coco)))) == {"7": {"dog"}}


@pytest.mark.parametrize(
    ("coco", "cause"),
    [
        ({"images": [], "annotations": [{"image_id": 1, "caption": "A cat."}]}, 'has no "categories"'),
        (
            {"categories": CATEGORIES, "annotations": [{"image_id": 1, "category_id": 9}]},
            "annotation 1: category 9",
        ),
        ({"categories": CATEGORIES, "annotations": [{"category_id": 1}]}, 'annotation 1: has no "image_id"'),
    ],
)
def test_bad_coco_is_named(tmp_path, coco, cause):
    assert cause in refusal(write(tmp_path / "c.json", json.dumps(coco)))


def test_a_folder_of_voc_and_labelme(tmp_path):
    write(tmp_path / "a" / "x.xml", voc("<object><name>man</name><part><name>hand</name></part></object>"))
    write(
        tmp_path / "b" / "x.XML",
        voc("<object><name>\ncar\n</name></object>", "<object><name>bus</name><deleted>1</deleted></object>"),
    )
    write(
        tmp_path / "b" / "y.xml",
        ('<?xml version="1.0" encoding="ISO-8859-1"?>' + voc("<object><name>café</name></object>")).encode(
            "latin-1"
        ),
    )
    write(tmp_path / "build.xml", "<project/>")
    assert images_of(read(tmp_path)) == {"a/x.xml:x": {"man"}, "b/x.XML:x": {"car"}, "y": {"café"}}
    write(tmp_path / "z.xml", "<annotation>\n<object>\n</annotation>")
    assert "z.xml, line 3" in refusal(tmp_path)


def test_a_folder_of_tate_records(tmp_path):
    tree = {
        "name": "subject",
        "children": [
            {"name": "people", "children": [{"name": "adults", "children": [{"name": "man, old"}]}]}
        ],
    }
    write(tmp_path / "a" / "a1.json", json.dumps({"acno": "A1", "subjects": tree}, indent=2))
    write(tmp_path / "a" / "a2.json", json.dumps({"acno": "A2"}))
    corpus = read(tmp_path)
    assert (images_of(corpus), corpus.summary.images_read) == ({"A1": {"man, old"}}, 2)
    write(tmp_path / "a" / "a3.json", "")
    assert "a3.json" in refusal(tmp_path)


def test_open_images_finds_its_class_descriptions(tmp_path):
    labels = write(tmp_path / "data" / "labels.csv", OPEN_IMAGES)
    unnamed = read(labels)
    assert images_of(unnamed) == {"0a1": {"/m/01", "/m/03"}, "0b2": {"/m/02"}}
    assert "--class-names" in unnamed.summary.warnings[0]

    assert images_of(read(labels, class_names=write(tmp_path / "names.csv", CLASSES))) == NAMED
    assert images_of(read(labels, write(tmp_path / "class-descriptions.csv", CLASSES))) == NAMED
    write(tmp_path / "data" / "oidv7-class-descriptions.csv", "LabelName,DisplayName\n" + CLASSES)
    assert images_of(read(labels)) == images_of(read(labels.parent)) == NAMED
    assert "line 4: '/m/03' is not in" in refusal(
        labels, class_names=write(tmp_path / "few.csv", "/m/01,Cat\n")
    )


def test_an_unknown_format_names_the_choices(tmp_path):
    assert "coco, lvis" in refusal(write(tmp_path / "photo.jpg", b"\xff\xd8\xff\xe0\0\x10JFIF\0"))
    assert "coco, lvis" in refusal(write(tmp_path / "page.html", "<html></html>"))
    assert "coco, lvis" in refusal(tmp_path)
    assert "coco, lvis" in refusal(tmp_path, format="jpeg")


def test_synonyms_come_from_lvis_and_from_the_labels_to_merge(tmp_path):
    categories = [
        {"id": 1, "name": "couch", "synonyms": ["couch", "Lounge"]},
        {"id": 2, "name": "cat", "synonyms": ["cat"]},
        {"id": 3, "name": "dog", "synonyms": ["hound"]},
    ]
    lvis = {"categories": categories, "annotations": [{"image_id": 7, "category_id": n} for n in (1, 2)]}
    path = write(tmp_path / "lvis.json", json.dumps(lvis))
    assert read(path).graph.synonyms == {"couch": ["lounge"]}
    merged = read(path, merge_labels={"couch": "sofa", "settee": "couch"})
    assert merged.graph.synonyms == {"sofa": ["couch", "lounge", "settee"]}


@pytest.mark.parametrize(("encoding", "label"), [("gb2312", "猫"), ("windows-1252", "café")])
@pytest.mark.parametrize(
    "form",
    [
        "<annotation><object><name>{}</name></object></annotation>",
        '<annotations><image name="a"><tag label="{}"/></image></annotations>',
    ],
)
def test_xml_that_declares_the_encoding_that_was_named(tmp_path, form, encoding, label):
    text = f'<?xml version="1.0" encoding="{encoding}"?>{form.format(label)}'
    assert images_of(read(write(tmp_path / "a.xml", text.encode(encoding)), encoding=encoding)) == {
        "a": {label}
    }
