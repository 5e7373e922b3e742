"""One known scene as each annotation tool saves it, by that tool's documentation."""

import base64
import io
import json
import zlib

from PIL import Image

from tests.support.samples import as_csv

# In a picture of 200 by 100, the cat is at (20, 20) to (100, 60), and the sofa at (50, 50) to (200, 100).
SCENE = {"cat": [[0.1, 0.2, 0.5, 0.6]], "sofa": [[0.25, 0.5, 1, 1]]}
SOFA = [[50, 100], [120, 50], [200, 90]]
FLAT = [number for point in SOFA for number in point]


def picture(width=200, height=100, kind="JPEG", **options):
    content = io.BytesIO()
    Image.new("L", (width, height)).save(content, kind, **options)
    return content.getvalue()


def studio(**value):
    return {"original_width": 200, "original_height": 100, "value": value}


MASK = base64.b64encode(zlib.compress(picture(150, 50, "PNG"))).decode()
DETECTIONS = [
    {"_cls": "Detection", "label": "cat", "bounding_box": [0.1, 0.2, 0.4, 0.4]},
    {"_cls": "Detection", "label": "sofa", "bounding_box": [0.25, 0.5, 0.75, 0.5]},
]
SAMPLE = {
    "filepath": "data/a.jpg",
    "tags": ["validation"],
    "guesses": {"_cls": "Detections", "detections": [DETECTIONS[0] | {"label": "dog", "confidence": 0.6}]},
    "things": {"_cls": "Detections", "detections": DETECTIONS},
}
CLASSES = {"data.yaml": "names: [cat, sofa]"}
PICTURES = {"a.jpg": picture(), "b.jpg": picture()}
STUDIO = [
    studio(x=10, y=20, width=40, height=40, rotation=0, rectanglelabels=["cat"]),
    studio(points=[[x / 2, y] for x, y in SOFA], polygonlabels=["sofa"]),
]
FLAT_STUDIO = [{"original_width": 200, "original_height": 100} | result["value"] for result in STUDIO]
VIA = [
    {
        "shape_attributes": {"name": "ellipse", "cx": 60, "cy": 40, "rx": 40, "ry": 20, "theta": 0},
        "region_attributes": {"kind": {"cat": True, "dog": False}},
    },
    {
        "shape_attributes": {"name": "polygon", "all_points_x": FLAT[::2], "all_points_y": FLAT[1::2]},
        "region_attributes": {"kind": "sofa"},
    },
]
VOTT = {
    "asset": {"name": "a.jpg", "size": {"width": 200, "height": 100}},
    "regions": [
        {"tags": ["cat"], "boundingBox": {"height": 40, "width": 80, "left": 20, "top": 20}},
        {"tags": ["sofa"], "points": [{"x": x, "y": y} for x, y in SOFA]},
        {"tags": [], "boundingBox": {"height": 1, "width": 1, "left": 2, "top": 2}},
    ],
}
COCO = {
    "images": [{"id": 0, "file_name": "a.jpg", "width": 200, "height": 100}],
    "categories": [{"id": 0, "name": "cat"}, {"id": 7, "name": "sofa"}],
    "annotations": [
        {"image_id": 0, "category_id": 0, "bbox": [20, 20, 80, 40]},
        {"image_id": 0, "category_id": 7, "bbox": [50, 50, 150, 50]},
    ],
}
VOC = """<annotation><size><width>200</width><height>100</height></size>
<object><name>cat</name><part><name>ear</name><bndbox><xmin>1</xmin></bndbox></part>
<bndbox><xmin>20</xmin><ymin>20</ymin><xmax>100</xmax><ymax>60</ymax></bndbox></object>
<object><name>sofa</name><bndbox><ymin>50.0</ymin><xmin>50</xmin><xmax>200</xmax><ymax>100</ymax></bndbox></object>
</annotation>"""
YOLO = "0 0.3 0.4 0.4 0.4\n1 0.25 1 0.6 0.5 1.0 0.9\n"
CENTRED = [("cat", 60, 40, 80, 40), ("sofa", 125, 75, 150, 50)]

FOLDERS = {
    "coco, a record a line": {"c.json": json.dumps(COCO).replace("[{", "[\n{").replace(", {", ",\n{")},
    "coco, with key points and captions": {
        "instances_val.json": COCO,
        "person_keypoints_val.json": COCO | {"annotations": COCO["annotations"][:1]},
        "words.json": COCO | {"annotations": [{"image_id": 0, "caption": "A cat."}]},
    },
    "coco, with its panoptic file and a copy as voc": {
        "instances.json": COCO,
        "panoptic.json": COCO | {"annotations": [{"image_id": 0, "segments_info": COCO["annotations"]}]},
        "Annotations/a.xml": VOC,
    },
    "voc": {"Annotations/a.xml": VOC, "ImageSets/Main/train.txt": "a\n"},
    "voc without a size": {"Annotations/a.xml": VOC.replace("200</w", "0</w"), "JPEGImages/a.jpg": picture()},
    "labelme": {
        "a.xml": "<annotation><imagesize><nrows>100</nrows><ncols>200</ncols></imagesize>"
        "<object><name>cat</name>"
        "<segm><box><xmin>20</xmin><ymin>20</ymin><xmax>100</xmax><ymax>60</ymax></box></segm></object>"
        f"<object><name>sofa</name><polygon>{''.join(f'<pt><x>{x}</x><y>{y}</y></pt>' for x, y in SOFA)}"
        "</polygon></object></annotation>"
    },
    "cvat for images": {
        "annotations.xml": "<annotations><meta><labels><label><name>dog</name></label></labels></meta>"
        '<image id="0" name="a.jpg" width="200" height="100">'
        '<box label="cat" xtl="40" ytl="0" xbr="80" ybr="80" rotation="90">'
        '<attribute name="colour">black</attribute></box>'
        '<polygon label="sofa" points="50,100;120,50;200,90"/>'
        '<tag label="cat"/></image></annotations>'
    },
    "cvat for video": {
        "annotations.xml": "<annotations><meta><task>"
        "<original_size><width>200</width><height>100</height>"
        "</original_size></task></meta>"
        '<track label="cat"><ellipse frame="3" cx="60" cy="40" rx="40" ry="20"/>'
        '<ellipse frame="4" outside="1" cx="6" cy="4" rx="4" ry="2"/></track><track label="sofa">'
        '<mask frame="3" outside="0" left="50" top="50" width="150" height="50"/></track></annotations>'
    },
    "yolo, ultralytics": {
        "set.yaml": "path: .\nnames:\n  0: cat\n  1: sofa\n  2: no\n",
        "labels/train/a.txt": YOLO,
        "labels/train/b.txt": "",
        "train.txt": "images/train/a.jpg\n",
        "results.csv": "epoch,loss\n1,0.5\n",
        "README.roboflow.txt": "Exported today, by a tool\n",
    },
    "yolo, darknet": {"obj.names": "cat\nsofa\n", "obj.data": "classes = 2", "obj_train_data/a.txt": YOLO},
    "yolo, labelImg": {"classes.txt": "cat\r\nsofa\r\n", "a.txt": YOLO, "a.jpg": picture()},
    "yolo, label studio": {
        "classes.txt": "cat\nsofa\n",
        "notes.json": {"categories": [{"id": 0, "name": "cat"}, {"id": 1, "name": "sofa"}], "info": {}},
        "labels/a.txt": YOLO,
    },
    "yolo, poses": {
        "data.yaml": "kpt_shape: [2, 2]\nnames: [cat, sofa]",
        "a.txt": "0 0.3 0.4 0.4 0.4 0.1 0.1 0.2 0.2\n1 0.625 0.75 0.75 0.5 0 0 0 0\n",
    },
    "yolo for keras": {
        "train.txt": "b.jpg\nimages/a 1.jpg 20,20,100,60,0 50,50,200,100,1\n",
        "voc_classes.txt": "cat\nsofa",
        "images/a 1.jpg": picture(),
    },
    "kitti": {
        "label_2/a.txt": "Cat 0.00 0 -1.5 20 20 100 60 1 1 1 0 0 0 0\n"
        "Sofa 0 0 0 50 50 200 100 1 1 1 0 0 0 0\n"
        "DontCare -1 -1 -10 5 5 9 9 -1 -1 -1 -1000 -1000 -1000 -10\n",
        "image_2/a.png": picture(),
    },
    "labelme's json": {
        "a.json": {
            "version": "5.2.1",
            "flags": {"blurred": True},
            "shapes": [
                {"label": "cat", "points": [[100, 20], [20, 60]], "shape_type": "rectangle"},
                {"label": "cat", "points": [[30, 30]], "shape_type": "point"},
                {"label": "sofa", "points": SOFA, "shape_type": "polygon"},
                {"label": "__ignore__", "points": SOFA},
            ],
            "imagePath": "a.jpg",
            "imageData": "A" * 100_000,
            "imageHeight": 100,
            "imageWidth": 200,
        }
    },
    "label studio": {
        "project.json": [
            {"id": 1, "annotations": [], "predictions": [{"result": STUDIO}], "data": {"image": "b.jpg"}},
            {
                "id": 2,
                "annotations": [
                    {"was_cancelled": True, "result": [studio(choices=["dog"])]},
                    {"result": [*STUDIO, studio(x=0, y=0, choices=["occluded"]), {"type": "relation"}]},
                ],
                "data": {"image": "a.jpg"},
            },
        ]
    },
    "label studio, turned": {
        "p.json": [
            {
                "data": {"photo": "a.jpg"},
                "id": 1,
                "completions": [
                    {
                        "result": [
                            studio(x=50, y=20, width=20, height=80, rotation=90, labels=["cat"]),
                            STUDIO[1],
                        ]
                    }
                ],
            }
        ]
    },
    "label studio's short json": {
        "p.json": [{"image": "a.jpg", "id": 1, "label": FLAT_STUDIO, "annotator": 1}]
    },
    "label studio's csv": {
        "p.csv": as_csv([["id", "image", "label"], [1, "a.jpg", json.dumps(FLAT_STUDIO)]])
    },
    "via 1": {"v.json": {"a9": {"filename": "a.jpg", "regions": dict(enumerate(VIA))}}, "a.jpg": picture()},
    "via 2 project": {
        "v.json": {"_via_settings": {}, "_via_img_metadata": {"a9": {"filename": "a.jpg", "regions": VIA}}},
        "a.jpg": picture(
            100, 200, exif=b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"
        ),
    },
    "via 2, with numbered options": {
        "v.json": {
            "_via_img_metadata": {
                "a9": {
                    "filename": "a.jpg",
                    "regions": [
                        own | {"region_attributes": {"kind": str(at)}} for at, own in enumerate(VIA, 1)
                    ],
                }
            },
            "_via_attributes": {"region": {"kind": {"options": {"1": "cat", "2": "sofa"}}, "note": {}}},
        },
        "a.jpg": picture(),
    },
    "label studio's cloud storage": {
        "1.json": {"id": 1, "result": STUDIO, "task": {"data": {"image": "a.jpg"}}}
    },
    "vott 1": {
        "v.json": {
            "frames": {
                "a.jpg": [
                    {"x1": 20, "y1": 20, "x2": 100, "y2": 60, "width": 200, "height": 100, "tags": ["cat"]},
                    {"x1": 50, "y1": 50, "x2": 200, "y2": 100, "width": 200, "height": 100, "tags": ["sofa"]},
                ]
            },
            "inputTags": "cat,dog,sofa",
        }
    },
    "yolo for keras, with a tab": CLASSES
    | PICTURES
    | {"train.txt": "a.jpg\t20,20,100,60,0 50,50,200,100,1\n"},
    "vott": {"e.json": {"tags": [{"name": "dog"}], "assets": {"9f": VOTT}}},
    "fiftyone's samples": {"samples.json": {"samples": [SAMPLE]}},
    "fiftyone's samples, one a line": {"samples.jsonl": SAMPLE},
    "yolo's turned boxes, with scores": CLASSES
    | {"labels/a.txt": "0 .1 .4 .3 .2 .5 .4 .3 .6 0.9\n1 .25 .5 1 .5 1 1 .25 1 0.8"},
    "yolo, as numpy saves it": CLASSES
    | {"labels/a.txt": "0.0e+00 3.0e-01 4.0e-01 4.0e-01 4.0e-01\n1.0e+00 6.25e-01 7.5e-01 7.5e-01 5.0e-01"},
    "kitti, with its calibrations": {
        "label_2/a.txt": "cat 0.0 0 0 20 20 100 60 0 0 0 0 0 0 0\nsofa 0.0 0 0 50 50 200 100 0 0 0 0 0 0 0",
        "image_2/a.png": picture(kind="PNG"),
    }
    | {f"calib/{name}.txt": "P0: 7.2e+02 0.0e+00\nP1: 7.2e+02 0.0e+00" for name in "ab"},
    "labelme, with its picture first": {
        "a.json": {
            "imageData": "A" * 70_000,
            "imageHeight": 100,
            "imageWidth": 200,
            "shapes": [{"label": "cat", "points": [[20, 20], [100, 60]]}, {"label": "sofa", "points": SOFA}],
        }
    },
    "coco, with outlines alone": {
        "a.json": {
            "images": [{"id": 1, "width": 200, "height": 100}],
            "categories": [{"id": 1, "name": "cat"}, {"id": 2, "name": "sofa"}],
            "annotations": [
                {"image_id": 1, "category_id": 1, "segmentation": [[20, 20, 30, 30], [90, 50, 100, 60]]},
                {"image_id": 1, "category_id": 2, "bbox": [], "segmentation": [FLAT]},
            ],
        }
    },
    "tensorflow's label map": {
        "a.csv": "filename,class,xmin,ymin,xmax,ymax\na.jpg,1,.1,.2,.5,.6\na.jpg,2,.25,.5,1,1",
        "label_map.pbtxt": "item {\n  id: 1\n  name: 'cat'\n}\nitem { name: \"sofa\" id: 2 }",
    },
    "vott's own files": {"9f-asset.json": VOTT},
    "supervisely": {
        "meta.json": {"classes": [{"title": "cat"}, {"title": "sofa"}, {"title": "dog"}], "tags": []},
        "ds/ann/a.jpg.json": {
            "tags": [{"name": "train"}],
            "size": {"height": 100, "width": 200},
            "objects": [
                {"classTitle": "cat", "points": {"exterior": [[20, 20], [100, 60]]}},
                {"classTitle": "sofa", "bitmap": {"data": MASK, "origin": [50, 50]}},
            ],
        },
    },
    "datumaro": {
        "annotations/train.json": {
            "dm_format_version": "1.0",
            "categories": {"label": {"labels": [{"name": "cat", "attributes": []}, {"name": "sofa"}]}},
            "items": [
                {
                    "id": "a",
                    "annotations": [
                        {"type": "bbox", "label_id": 0, "bbox": [20, 20, 80, 40]},
                        {"type": "polygon", "label_id": 1, "points": FLAT},
                        {"type": "points", "label_id": 1, "points": [1, 2, 3, 4]},
                        {"type": "caption", "caption": "A cat."},
                    ],
                    "image": {"size": [100, 200]},
                }
            ],
        }
    },
    "fiftyone": {
        "labels.json": {
            "classes": None,
            "labels": {
                "b": None,
                "a": [
                    {"label": "cat", "bounding_box": [0.1, 0.2, 0.4, 0.4], "confidence": 0.9},
                    {"label": "sofa", "bounding_box": [0.25, 0.5, 0.75, 0.5], "attributes": {}},
                ],
            },
        }
    },
    "visual genome": {
        "objects.json": [
            {"image_id": 2, "objects": []},
            {
                "image_id": 1,
                "objects": [
                    {"names": ["cat"], "object_id": 1, "x": 20, "y": 20, "w": 80, "h": 40},
                    {"names": ["sofa"], "object_id": 2, "x": 50, "y": 50, "w": 150, "h": 50},
                ],
            },
        ],
        "image_data.json": [{"image_id": 1, "width": 200, "height": 100, "url": "x" * 900}],
    },
    "vrd": {
        "annotations_train.json": {
            "b.jpg": [],
            "a.jpg": [
                {
                    "predicate": 0,
                    "object": {"category": 1, "bbox": [50, 100, 50, 200]},
                    "subject": {"category": 0, "bbox": [20, 60, 20, 100]},
                }
            ],
        },
        "objects.json": ["cat", "sofa"],
        "predicates.json": ["on", "under"],
        "train_image_metadata.json": {"a.jpg": {"width": 200, "height": 100}},
    },
    "open images": {
        "labels/detections.csv": "ImageID,Source,LabelName,Confidence,XMin,XMax,YMin,YMax,IsOccluded\n"
        "0a,xclick,/m/01,1,0.1,0.5,0.2,0.6,0\n0a,xclick,/m/02,1,0.25,1,0.5,1,1\n",
        "labels/classifications.csv": "ImageID,Source,LabelName,Confidence\n0a,v,/m/01,1\n0a,v,/m/03,0\n",
        "labels/relationships.csv": "ImageID,LabelName1,LabelName2,RelationshipLabel\n0a,/m/01,/m/09,is\n",
        "metadata/classes.csv": "/m/01,Cat\n/m/02,Sofa\n/m/03,Dog\n",
        "metadata/image_ids.csv": f"ImageID,Subset,OriginalURL,Title,Rotation\n0a,test,{'x' * 900},Cat,0\n",
        "metadata/hierarchy.json": {"LabelName": "/m/0", "Subcategory": [{"LabelName": "/m/01"}]},
    },
    "create ml": {
        "a.json": [
            {
                "image": "a.jpg",
                "annotations": [
                    {
                        "label": label,
                        "coordinates": dict(zip(["x", "y", "width", "height"], box, strict=True)),
                    }
                    for label, *box in CENTRED
                ],
            }
        ],
        "a.jpg": picture(),
    },
    "lists side by side": {
        "m.jsonl": {
            "file_name": "a.jpg",
            "size": {"width": 200, "height": 100},
            "labels": ["cat", "sofa"],
            "boxes": [{"x1": 20, "y1": 20, "x2": 100, "y2": 60}, {"x1": 50, "y1": 50, "x2": 200, "y2": 100}],
        }
    },
    "a box in a cell": {
        "t.csv": 'image_id,width,height,bbox,label\na,200,100,"[20, 20, 100, 60]",cat\n'
        "a,200,100,50 50 200 100,sofa"
    },
    "automl": {"t.csv": "gs://b/a.jpg,cat,.1,.2,.5,.2,.5,.6,.1,.6\ngs://b/a.jpg,sofa,0.25,0.5,,,1,1,,\n"},
    "no header": {
        "t.csv": "a.jpg,20,20,100,60,cat\nb.jpg,,,,,\na.jpg,50,50,200,100,sofa\n",
        "classes.csv": "cat,0\nsofa,1\n",
        "sizes.csv": "file;width;height\na.jpg;200;100\n",
    },
}
