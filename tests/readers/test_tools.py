"""Reading annotation tools' files, and following the advice where one is refused."""

import json

import pyarrow as pa
import pytest
from pyarrow import parquet

from tests.support.samples import as_csv, boxes_of, images_of, read, refusal, round_line, write

# In a picture of 200 by 100, the cat is at (20, 20) to (100, 60), and the sofa at (50, 50) to (200, 100).
from tests.support.tool_files import CENTRED, CLASSES, COCO, FOLDERS, PICTURES, SCENE, YOLO, picture


def saved(folder, files):
    for name, content in files.items():
        write(folder / name, content if isinstance(content, str | bytes) else json.dumps(content))
    return folder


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
        ("--objects-path", {"objects_path": "found"}),
        ("--label-path KEY", {"label_path": "what"}),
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
