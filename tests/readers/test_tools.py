"""Reading annotation tools' files, and following the advice where one is refused."""

import json
import random

import pyarrow as pa
import pytest
from pyarrow import parquet

from tests.support.samples import as_csv, boxes_of, images_of, read, refusal, round_line, saved, write

# In a picture of 200 by 100, the cat is at (20, 20) to (100, 60), and the sofa at (50, 50) to (200, 100).
from tests.support.tool_files import CENTRED, CLASSES, COCO, FOLDERS, PICTURES, SCENE, YOLO, picture


def scenes(corpus):
    assert [set(own) for own in images_of(corpus).values()] == [set(SCENE)]
    return list(boxes_of(corpus).values())


@pytest.mark.parametrize("tool", FOLDERS)
def test_each_tools_folder_gives_the_scene(tmp_path, tool):
    corpus = read(saved(tmp_path, FOLDERS[tool]))
    assert scenes(corpus) == [SCENE], corpus.summary
    assert all("for having no labels" in warning for warning in corpus.summary.warnings)


def test_yolos_yaml_stands_for_its_data_set(tmp_path):
    labels = {"train/labels/a.txt": "0 0.3 0.4 0.4 0.4\n1 0.625 0.75 0.75 0.5"}
    assert scenes(read(saved(tmp_path, CLASSES | labels) / "data.yaml")) == [SCENE]


@pytest.mark.parametrize(
    "text",
    [
        "cat 20.0 20.0 100.0 60.0\nsofa 50 50 200 100",
        "cat 0.9 20 20 100 60\nsofa 0.8 50 50 200 100",
        "0 20 20 100 60\n1 50 50 200 100",
        "imagesource:GF\ngsd:0.1\n20 40 60 20 100 40 60 60 cat 0\n50 50 200 50 200 100 50 100 sofa 1",
    ],
)
def test_a_class_and_a_box_on_each_line(tmp_path, text):
    corpus = read(saved(tmp_path, CLASSES | PICTURES | {"a.txt": text, "b.txt": text}), boxes="xyxy")
    assert list(boxes_of(corpus).values()) == [SCENE, SCENE]


CORNERS = [("cat", 20, 20, 100, 60), ("sofa", 50, 50, 200, 100)]


@pytest.mark.parametrize(
    ("row", "options"),
    [
        (lambda label, a, b, c, d: [label, a, b, c - a, d - b, "a.jpg", 200, 100], {}),
        (lambda label, *box: ["a.jpg", 200, 100, label, *box], {}),
        (lambda label, *box: ["a.jpg", *box, label, 0.9], {}),
        (lambda label, *box: ["a.jpg", *box, int(label == "sofa")], {"label_columns": ["6"]}),
    ],
)
def test_boxes_under_no_header(tmp_path, row, options):
    files = {"t.csv": as_csv(row(*own) for own in CORNERS), "a.jpg": picture(), "classes.txt": "cat\nsofa"}
    assert scenes(read(saved(tmp_path, files) / "t.csv", **options)) == [SCENE]


@pytest.mark.parametrize("header", [[], ["image", "label", "score", "p", "q", "r", "s"]])
def test_boxes_that_are_not_found_are_not_lost_in_silence(tmp_path, header):
    rows = [header, *(["a.jpg", label, 0.9, *box] for label, *box in CORNERS)]
    path = saved(tmp_path, {"t.csv": as_csv(rows), "a.jpg": picture()}) / "t.csv"
    assert "--box-columns" in read(path, label_columns=["2"]).summary.warnings[0]
    assert scenes(read(path, label_columns=["2"], box_columns=list("4567"))) == [SCENE]
    assert not read(path, label_columns=["2"], boxes="none").summary.warnings


@pytest.mark.parametrize(
    "shape",
    [
        lambda *box: {"xyxy": box},
        lambda *box: {"bbox": [box]},
        lambda a, b, c, d: {"Instances": [{"BoundingBox": {"x1": a, "y1": b, "x2": c, "y2": d}}]},
        lambda *box: dict(zip(["topX", "topY", "bottomX", "bottomY"], box, strict=True)),
        lambda *box: dict(zip(["start_x", "start_y", "end_x", "end_y"], box, strict=True)),
        lambda *box: {f"bbox_{at}": number for at, number in enumerate(box)},
        lambda a, b, c, d: {"location": {"left": a, "top": b, "width": c - a, "height": d - b}},
        lambda a, b, c, d: {"topleft": {"x": a, "y": b}, "bottomright": {"x": c, "y": d}},
        lambda a, b, c, d: {"boundingPoly": {"vertices": [{"x": a, "y": b}, {"x": c, "y": d}]}},
        lambda a, b, c, d: {"polygons": [[a, b, a + 1, b, a, b + 1], [c, d, c - 1, d, c, d - 1]]},
        lambda a, b, c, d: {"segmentation": [[a, b, c, b, a, d]]},
    ],
)
def test_an_objects_box_is_found_however_it_is_written(tmp_path, shape):
    record = {"image": "a.jpg", "objects": [{"label": label} | shape(*box) for label, *box in CORNERS]}
    assert scenes(read(saved(tmp_path, {"t.json": [record], "a.jpg": picture()}))) == [SCENE]


@pytest.mark.parametrize("id_key", ["image_id", "id"])  # as its later and earlier releases have it
def test_visual_genomes_two_files_give_every_box(tmp_path, id_key):
    rng, files, expected = random.Random(0), {"objects.json": [], "image_data.json": []}, {}
    for image in range(1, 301):
        width, height = rng.choice([(800, 400), (400, 1000)])
        things = [
            {"synsets": [], "object_id": at, "merged_object_ids": [], "names": [f"Thing {name}"]}
            | {key: rng.randrange(1, 200) for key in "hwyx"}
            for at, name in enumerate(rng.sample(range(500), 23))
        ]
        files["objects.json"].append({id_key: image, "objects": things, "image_url": f"{image}.jpg"})
        about = {"width": width, "height": height, id_key: image, "coco_id": 301 - image, "flickr_id": None}
        files["image_data.json"].append(about)
        expected[str(image)] = {
            own["names"][0].lower(): [[x / width, y / height, (x + w) / width, (y + h) / height]]
            for own in things
            for x, y, w, h in [map(own.get, "xywh")]
        }
    corpus = read(saved(tmp_path, files) / "objects.json")
    assert (boxes_of(corpus), corpus.summary.warnings) == (expected, [])


def test_a_project_of_via_3(tmp_path):
    project = {
        "project": {},
        "config": {},
        "attribute": {"1": {"aname": "note"}, "2": {"aname": "kind", "options": {"0": "cat", "1": "sofa"}}},
        "file": {"4": {"fname": "a.jpg"}},
        "metadata": {
            "1_a": {"vid": "1", "z": [], "xy": [4, 60, 40, 40, 20], "av": {"1": "asleep", "2": "0"}},
            "1_b": {"vid": "1", "z": [], "xy": [2, 50, 50, 150, 50], "av": {"2": "1"}},
            "1_c": {"vid": "1", "z": [], "xy": [], "av": {"2": "0,1"}},
        },
        "view": {"1": {"fid_list": [4]}},
    }
    folder = saved(tmp_path, {"v.json": project, "a.jpg": picture()})
    assert "'note', 'kind'. Name one with --label-column" in refusal(folder)
    assert scenes(read(folder, label_columns=["kind"])) == [SCENE]
    assert 'region 1: has no "1"' in refusal(
        saved(folder, {"v.json": project | {"view": {}}}), label_columns=["kind"]
    )


def test_centres_are_not_taken_for_corners(tmp_path):
    rows = [[f"p{at}", "cat", 0.1 + at / 30, 0.5, 0.2, 0.2] for at in range(25)]
    path = write(tmp_path / "t.csv", as_csv([["image", "label", "x", "y", "w", "h"], *rows]))
    assert "--boxes cxcywh" in read(path).summary.warnings[0]
    assert boxes_of(read(path, boxes="cxcywh"))["p0"] == {"cat": [[0, 0.4, 0.2, 0.6]]}


def test_a_named_format_skips_a_folders_lists_too(tmp_path):
    assert scenes(read(saved(tmp_path, FOLDERS["yolo, ultralytics"]), format="yolo")) == [SCENE]


def test_hugging_faces_class_names_and_pictures(tmp_path):
    names = {"names": ["cat", "sofa"], "_type": "ClassLabel"}
    features = {"image": {"_type": "Image"}, "objects": {"feature": {"category": names}, "_type": "Sequence"}}
    objects = {"id": [1, 2], "bbox": [[20.0, 20, 100, 60], [50, 50, 200, 100]], "category": [0, 1]}
    table = pa.table({"image": [{"bytes": picture(), "path": None}], "objects": [objects]})
    parquet.write_table(table, tmp_path / "bare.parquet")
    assert "--class-names" in refusal(tmp_path / "bare.parquet")
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    parquet.write_table(table.replace_schema_metadata(metadata), tmp_path / "t.parquet")
    assert scenes(read(tmp_path / "t.parquet")) == [SCENE]


def test_a_solved_round_of_peekaboom_outlines_its_word(tmp_path):
    pinged = round_line("i1", "cat", "cat").replace("((5090", "((4000 b)((p)(100 150)))((5090")
    silent = round_line("i1", "cat", "cat").replace("((b)(245 50))", "((q)(5))")
    corpus = read(write(tmp_path / "i1.pkb", round_line("i1", "cat", "dog") + silent + pinged))
    ((box,),) = boxes_of(corpus)["i1"].values()
    assert box == pytest.approx([80 / 297, 30 / 212, 265 / 297, 170 / 212], abs=1e-5)


@pytest.mark.parametrize("sizes", ["200x100", "list.json", "elsewhere"])
def test_sizes_come_from_the_option_that_the_warning_names(tmp_path, sizes):
    files = {"list.json": {"a.png": [200, 100]}, "elsewhere/2020/a.jpg": picture()}
    path = saved(tmp_path, files | {"set/t.csv": FOLDERS["no header"]["t.csv"]}) / "set"
    assert "--image-sizes" in read(path).summary.warnings[0]
    assert scenes(read(path, image_sizes=sizes if "x1" in sizes else tmp_path / sizes)) == [SCENE]


UNKNOWN = {
    "tags": ["cat", "dog", "sofa"],
    "result": {
        "shots": [
            {
                "ref": ref,
                "pixels": [200, 100],
                "found": [{"what": label, "hue": "red", "at": box} for label, *box in CENTRED * (ref == "a")],
            }
            for ref in "ab"
        ]
    },
}


def test_a_format_nobody_has_heard_of_is_read_by_following_the_advice(tmp_path):
    path, options = write(tmp_path / "t.json", json.dumps(UNKNOWN)), {}
    for advice, more in [
        ("--images-path", {"images_path": "result.shots"}),
        ("--label-column", {"label_columns": ["found"]}),
        ("--id-column", {"id_column": "ref"}),
        ("--objects-path found --label-path KEY", {"objects_path": "found", "label_path": "what"}),
    ]:
        assert advice in refusal(path, **options)
        options |= more
    options |= {"id_path": "ref", "size_path": "pixels", "box_path": "at", "boxes": "cxcywh"}
    assert boxes_of(read(path, **options)) == {"a": SCENE}
    assert "not a JMESPath" in refusal(path, **options | {"id_path": "ref["})
    assert "has no images at" in refusal(path, **options | {"images_path": "shots"})


def test_paths_settle_the_objects_in_a_tables_cells(tmp_path):
    found = json.dumps(UNKNOWN["result"]["shots"][0]["found"])
    path = write(tmp_path / "t.csv", as_csv([["id", "my labels"], ["a", found]]).replace("my ", ""))
    assert "--objects-path labels --label-path KEY" in refusal(path)
    assert images_of(read(path, objects_path="labels", label_path="what")) == {"a": set(SCENE)}


def test_a_path_settles_which_of_vias_attributes_is_the_label(tmp_path):
    regions = [
        {"shape_attributes": {}, "region_attributes": {"kind": label, "hue": "red"}} for label in SCENE
    ]
    path = write(tmp_path / "t.json", json.dumps({"a9": {"filename": "a.jpg", "regions": regions}}))
    assert "'kind', 'hue'. Name it with --label-path region_attributes.KEY" in refusal(path)
    assert images_of(read(path, label_path="region_attributes.kind")) == {"a.jpg": set(SCENE)}


def test_yolo_without_names_is_refused_and_a_damaged_line_is_named(tmp_path):
    folder = saved(tmp_path / "a/b/c/set", {"a.txt": YOLO, "b.txt": YOLO})
    assert "--class-names" in refusal(folder)
    assert read(folder, labels_as_written=True).graph.labels == ["0", "1"]
    names = write(tmp_path / "mine", "cat\nsofa\n")
    assert read(folder, class_names=names).graph.labels == ["cat", "sofa"]
    write(folder / "c.txt", "0 0.3 0.4\n")
    assert "c.txt, line 1: is not a class number and a box" in refusal(folder, class_names=names)


def coco_of(*labels):
    return COCO | {
        "images": [{"id": at, "file_name": f"{at}.jpg"} for at in range(len(labels))],
        "annotations": [{"image_id": at, "category_id": label} for at, label in enumerate(labels)],
    }


def test_sets_that_each_number_their_pictures_stay_apart(tmp_path):
    splits = saved(tmp_path / "a", {"train.json": coco_of(0, 7), "val.json": coco_of(0, 7)})
    assert read(splits).graph.total_images == 4
    batches = saved(tmp_path / "b", {"monday.json": coco_of(0, 7), "tuesday.json": coco_of(7, 0)})
    corpus = read(batches)
    assert (corpus.graph.total_images, "--shared-ids merge" in corpus.summary.warnings[0]) == (4, True)
    assert read(batches, shared_ids="merge").graph.total_images == 2


def test_a_copy_counts_once_and_a_mere_namesake_does_not(tmp_path):
    def folder(name, *labels):
        xml = "<annotation><object><name>{}</name></object></annotation>"
        return saved(tmp_path / name, {f"{at}.xml": xml.format(label) for at, label in enumerate(labels)})

    first = folder("a", "cat", "dog", "sofa")
    assert read(first, folder("b", "cat", "dog", "sofa")).graph.total_images == 3
    assert read(first, tmp_path / "b", shared_ids="separate").graph.total_images == 6
    assert (
        read(
            first, folder("c", "cat", "dog", "sofa", "rug"), folder("d", "cat", "dog", "cat")
        ).graph.total_images
        == 7
    )
    assert read(folder("e", *["car"] * 5), folder("f", *["car"] * 5)).graph.total_images == 10


def test_a_file_of_two_splits_repeats_both(tmp_path):
    both = coco_of(0, 7)
    files = {
        "train.json": coco_of(0),
        "val.json": both | {key: both[key][1:] for key in ("images", "annotations")},
    }
    assert read(saved(tmp_path, files | {"trainval.json": both})).graph.total_images == 2


def test_one_id_for_two_pictures_is_refused_under_either_key(tmp_path):
    images = [{"id": 0, "filename": name} for name in ("a.jpg", "b.jpg")]
    assert "two file names" in refusal(saved(tmp_path, {"t.json": COCO | {"images": images}}))


@pytest.mark.parametrize(
    "bbox", [None, [], [1, 2], "abc", [[1, 2, 3]], {"x": 1}, [1, 2, 3, None], [1e999] * 4]
)
def test_no_box_costs_a_file_its_labels(tmp_path, bbox):
    files = [
        COCO | {"annotations": [one | {"bbox": bbox} for one in COCO["annotations"]]},
        {"id": "a", "labels": list(SCENE), "boxes": bbox, "width": bbox, "height": "tall"},
        {"id": "a", "labels": list(SCENE), "boxes": {"cat": bbox}},
        {"id": "a", "labels": [{"name": label, "bbox": bbox} for label in SCENE]},
        [{"id": 1, "objects": [{"names": [label], "x": bbox, "y": 1, "w": 1, "h": 1} for label in SCENE]}],
    ]
    for content in files:
        assert (
            scenes(read(write(tmp_path / "t.json", json.dumps(content).replace("Infinity", "1e308")))) == []
        )
