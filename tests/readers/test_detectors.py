"""Detectors' and photo libraries' files, and what becomes of weak guesses."""

import json

import pytest

from tests.support.samples import boxes_of, images_of, read, refusal, saved
from tests.support.tool_files import CLASSES, COCO, FLAT, SCENE, SOFA, picture

SIZE = {"width": 200, "height": 100}
CAT = {"x": 20, "y": 20, "w": 80, "h": 40}
POLYLINE = {"_cls": "Polyline", "label": "sofa", "points": [[[x / 200, y / 100] for x, y in SOFA]]}
GOOGLE = {
    "label_annotations": [{"description": "Rug", "score": 0.9}],
    "localizedObjectAnnotations": [
        {"name": "Cat", "boundingPoly": {"normalizedVertices": [{}, {"x": 0.5}, {"x": 0.5, "y": 0.6}]}}
    ],
}
BOXED = {"class_id": 0, "left": 20, "top": 20, "width": 80, "height": 40}
JOB = {"type": "groundtruth/object-detection", "objects": [{"confidence": 0.01}]}

# Each has a rug without a box, and one label with.
FORMS = {
    "azure's version 4": {
        "modelVersion": "2023-10-01",
        "metadata": SIZE,
        "tagsResult": {"values": [{"name": "rug", "confidence": 0.9}]},
        "objectsResult": {"values": [{"boundingBox": CAT, "tags": [{"name": "cat", "confidence": 0.7}]}]},
    },
    "sagemaker's chained jobs": {
        "source-ref": "a.jpg",
        "first": {"image_size": [SIZE], "annotations": [BOXED | {"left": 90}]},
        "first-metadata": JOB | {"class-map": {"0": "dog"}},
        "mended": {"image_size": [SIZE], "annotations": [BOXED]},
        "mended-metadata": JOB | {"class-map": {"0": "cat"}},
        "tags": [3],
        "tags-metadata": {"type": "groundtruth/image-classification-multilabel", "class-map": {"3": "rug"}},
    },
    "labelbox's outlines and checklists": {
        "data_row": {"id": "r1"},
        "media_attributes": SIZE,
        "projects": {
            "p": {
                "labels": [
                    {
                        "annotations": {
                            "objects": [{"name": "sofa", "polygon": [{"x": x, "y": y} for x, y in SOFA]}],
                            "classifications": [{"name": "floor", "checklist_answers": [{"name": "rug"}]}],
                        }
                    }
                ]
            }
        },
    },
    "fiftyone's polylines": {
        "filepath": "a.jpg",
        "outlines": {"_cls": "Polylines", "polylines": [POLYLINE]},
        "tags_of": {"classifications": [{"_cls": "Classification", "label": "rug"}]},
    },
}


@pytest.mark.parametrize("name", FORMS)
def test_other_forms_of_the_same_tools(tmp_path, name):
    corpus = read(saved(tmp_path, {"a.json": FORMS[name]}))
    ((labels,), (boxes,)) = images_of(corpus).values(), boxes_of(corpus).values()
    assert (len(boxes), boxes.items() <= SCENE.items(), labels - set(boxes)) == (1, True, {"rug"})
    assert not corpus.summary.warnings


def test_googles_batches_leave_out_noughts_and_keep_their_images_apart(tmp_path):
    batch = {"responses": [{}, GOOGLE, GOOGLE, GOOGLE | {"context": {"uri": "gs://b/a.jpg"}}]}
    corpus = read(saved(tmp_path, {"out.json": batch}))
    assert images_of(corpus) == dict.fromkeys(["gs://b/a.jpg", "out:2", "out:3"], frozenset({"cat", "rug"}))
    assert boxes_of(corpus)["out:2"] == {"cat": [[0, 0, 0.5, 0.6]]}


def test_exiftool_writes_a_lone_keyword_bare_and_may_name_its_groups(tmp_path):
    photos = [
        {"SourceFile": "a.cr2", "XMP:Subject": ["cat", 2019], "IPTC:Keywords": "rug"},
        {"SourceFile": "b"},
    ]
    assert images_of(read(saved(tmp_path, {"t.json": photos}))) == {"a.cr2": {"cat", "2019", "rug"}}


def test_a_detectors_folder_may_have_images_with_nothing_in_them(tmp_path):
    found = [{"label": "cat", "box_2d": [200, 100, 600, 500]}]
    corpus = read(saved(tmp_path, {"a.json": [], "b.json": found, "b.jpg": picture()}))
    assert boxes_of(corpus) == {"b": {"cat": SCENE["cat"]}}


def test_coco_results_take_their_names_and_sizes_from_the_annotations(tmp_path):
    results = [own | {"score": 0.9} for own in COCO["annotations"]]
    saved(tmp_path, {"results.json": results, "set/large.json": COCO | {"info": " " * 2**24}})
    assert "--class-names" in refusal(tmp_path / "results.json")
    given = dict.fromkeys(["class_names", "image_sizes"], tmp_path / "set/large.json")
    assert boxes_of(read(tmp_path / "results.json", **given)) == {"0": SCENE}


def test_coco_results_may_count_from_one_so_a_list_from_nought_is_not_enough(tmp_path):
    results = [{"image_id": 1, "category_id": 1, "score": 0.9}]
    assert "--class-names" in refusal(saved(tmp_path, CLASSES | {"t.json": results}))


def one_a_line(line, header=""):
    return lambda found: header + "".join(line.format(*own) + "\n" for own in found)


def numbered(found):
    return [(["cat", "sofa"].index(label), score) for label, score in found]


SCORED = {
    "a table": ("t.csv", one_a_line("a.jpg,{},{}", "image,label,confidence\n")),
    "a table with answers too": ("t.csv", one_a_line("a.jpg,{},yes,{}", "image,label,present,det_score\n")),
    "a table of boxes": ("t.csv", one_a_line("a.jpg,{},0,0,1,1,{}", "image,label,x1,y1,x2,y2,score\n")),
    "no header": ("t.csv", one_a_line("a.jpg,{},{}")),
    "boxes under no header": ("t.csv", one_a_line("a.jpg,0,0,1,1,{},{}")),
    "labels with scores": ("t.csv", lambda found: "id,tags\na," + ";".join(f"{a}:{b}" for a, b in found)),
    "a map": ("t.json", lambda found: [{"id": "a", "labels": dict(found)}]),
    "pairs": ("t.json", lambda found: [{"id": "a", "labels": found}]),
    "lists": (
        "t.json",
        lambda found: [{"id": "a", "labels": list(dict(found)), "scores": [b for _, b in found]}],
    ),
    "objects": ("t.json", lambda found: [{"id": "a", "objects": [{"name": a, "conf": b} for a, b in found]}]),
    "google": (
        "a.json",
        lambda found: {"labelAnnotations": [{"description": a, "score": b} for a, b in found]},
    ),
    "coco results": (
        "t.json",
        lambda found: [{"image_id": 1, "category_id": a, "score": b} for a, b in numbered(found)],
    ),
    "coco": (
        "t.json",
        lambda found: (
            COCO
            | {"annotations": [{"image_id": 0, "category_id": 7 * a, "score": b} for a, b in numbered(found)]}
        ),
    ),
    "yolo": ("a.txt", lambda found: one_a_line("{} 0.3 0.4 0.2 0.2 {}")(numbered(found))),
    "yolo's outlines": (
        "a.txt",
        lambda found: one_a_line(f"{{}} {' '.join(str(n / 250) for n in FLAT)} {{}}")(numbered(found)),
    ),
    "kitti": ("a.txt", one_a_line("{} 0.0 0 0 20 20 100 60 0 0 0 0 0 0 0 {}")),
}


@pytest.mark.parametrize("name", SCORED)
def test_weak_guesses_stop_the_load_until_the_user_draws_the_line(tmp_path, name):
    file, content = SCORED[name]
    path = saved(tmp_path, CLASSES | {file: content([("cat", 0.9), ("sofa", 0.3)])}) / file
    assert read(path).graph.labels == ["cat", "sofa"]
    saved(tmp_path, {file: content([("cat", 0.5), ("sofa", 0.1)])})
    assert "1 of the 2 labels with a score are scored under 0.25" in refusal(path)
    assert read(path, min_confidence=0).graph.labels == ["cat", "sofa"]
    corpus = read(path, min_confidence=0.5)
    assert (corpus.graph.labels, corpus.summary.counts["labels scored below --min-confidence, left out"]) == (
        ["cat"],
        1,
    )
    assert "with a score of 0.6 or more" in refusal(path, min_confidence=0.6)


def test_a_tenth_of_all_the_files_scores_may_be_weak(tmp_path):
    files = {
        f"{at}.json": {"labelAnnotations": [{"description": "cat", "score": 0.2 + at / 20}]}
        for at in range(10)
    }
    assert read(saved(tmp_path, files)).graph.total_images == 10
    (tmp_path / "9.json").unlink()
    assert "--min-confidence" in refusal(tmp_path)


def test_noughts_that_mean_absent_are_no_weak_guesses(tmp_path):
    path = saved(tmp_path, {"t.csv": "image,label,confidence\na,cat,1\na,dog,0\na,rug,1"})
    assert read(path).graph.labels == ["cat", "rug"]


def test_a_missing_score_under_no_header_costs_nothing(tmp_path):
    rows = "".join(f"a.jpg,thing {at},0.9\n" for at in range(9)) + "a.jpg,cat,NA\na.jpg,dog,0.3\n"
    labels = read(saved(tmp_path, {"t.csv": rows}) / "t.csv", min_confidence=0.5).graph.labels
    assert (len(labels), labels[0]) == (10, "cat")


def test_sagemakers_numbers_never_become_labels(tmp_path):
    jobs = FORMS["sagemaker's chained jobs"] | {
        "mended-metadata": JOB | {"class-map": {"0": "cat", "1": None}}
    }
    assert read(saved(tmp_path, {"t.manifest": jobs})).graph.labels == ["cat", "rug"]


def test_a_line_that_cannot_be_drawn_is_named(tmp_path):
    path = saved(tmp_path, {"t.jsonl": json.dumps(FORMS["sagemaker's chained jobs"])})
    assert "no scores were found" in read(path, min_confidence=0.5).summary.warnings[0]
    assert "--min-confidence takes a score" in refusal(path, min_confidence=float("nan"))
