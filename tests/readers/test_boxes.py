"""Boxes reach the graph as fractions, however they are written, and never cost a file its labels."""

import numpy as np
import pytest

from reverie_graph.boxes import whole_corners
from reverie_graph.corpus import ReadOptions, count_label_sets
from reverie_graph.errors import CorpusError
from reverie_graph.graph import BOX_SCALE
from tests.support.samples import as_csv, boxes_of, images_of, read, write

BOXES = {"a1": {"cat": [[0.1, 0.2, 0.5, 0.6]], "sofa": [[0.25, 0.5, 1, 1]]}}


@pytest.fixture
def table(tmp_path):
    return lambda *lines, **options: read(write(tmp_path / "t.csv", "\n".join(lines)), **options)


@pytest.mark.parametrize(
    ("names", "cat", "sofa"),
    [
        ("width,height,xmin,ymin,xmax,ymax", "200,100,20,20,100,60", "200,100,50,50,200,100"),
        ("XMin,XMax,YMin,YMax", "0.1,0.5,0.2,0.6", "0.25,1,0.5,1"),
        ("x0,y0,x1,y1", "0.1,0.2,0.5,0.6", "0.25,0.5,1,1"),
        ("x1,y1,x2,y2", '"0,1","0,2","0,5","0,6"', '"0,25","0,5",1,1'),
        ("x,y,width,height", "0.1,0.2,0.4,0.4", "0.25,0.5,0.75,0.5"),
        ("x,y,w,h,width,height", "20,20,80,40,200,100", "50,50,150,50,200,100"),
        ("left,top,width,height,Image Width,Image Height", "20,20,80,40,200,100", "50,50,150,50,200,100"),
        ("width,height,bbox_x,bbox_y,bbox_width,bbox_height", "200,100,20,20,80,40", "200,100,50,50,150,50"),
        ("x_center,y_center,w,h", "0.3,0.4,0.4,0.4", "0.625,0.75,0.75,0.5"),
    ],
)
def test_box_columns(table, names, cat, sofa):
    corpus = table(f"image,label,{names}", f"a1,cat,{cat}", f"a1,sofa,{sofa}", "a1,sky", "a2,dog")
    assert (boxes_of(corpus), corpus.summary.warnings) == (BOXES, [])
    assert images_of(corpus) == {"a1": {"cat", "sofa", "sky"}, "a2": {"dog"}}


def test_boxes_are_clipped_and_the_empty_and_unreadable_are_reported(table):
    rows = ["cat,-20,20,100,160", "dog,5,5,5,9", "rug,300,0,400,9", "sea,1,2,three,4"]
    corpus = table("image,width,height,label,xmin,ymin,xmax,ymax", *(f"a1,200,100,{row}" for row in rows))
    assert boxes_of(corpus) == {"a1": {"cat": [[0, 0.2, 0.5, 1]]}}
    assert images_of(corpus) == {"a1": {"cat", "dog", "rug", "sea"}}
    assert corpus.summary.counts == {
        "boxes clipped to their images": 1,
        "empty boxes, left out": 2,
        "unreadable boxes, left out": 1,
    }
    assert len(corpus.summary.warnings) == 2


def scattered(count=40):
    """Return boxes of all sizes and places, as whole percentages of xmin, ymin, xmax and ymax."""
    rng = np.random.default_rng(0)
    ends = np.sort([[rng.choice(101, 2, replace=False) for _ in "xy"] for _ in range(count)])
    return ends.transpose(0, 2, 1).reshape(-1, 4)


@pytest.mark.parametrize(
    ("names", "written", "option"),
    [
        ("xmin,ymin,xmax,ymax", lambda a, b, c, d: (a * 6, b * 4, (c - a) * 6, (d - b) * 4), "xywh"),
        ("x,y,w,h", lambda a, b, c, d: ((a + c) * 3, (b + d) * 2, (c - a) * 6, (d - b) * 4), "cxcywh"),
        ("xmin,ymin,xmax,ymax", lambda *box: [number + 1e-9 for number in box], "percent"),
    ],
)
def test_boxes_that_are_not_what_they_seem_wait_for_the_option(table, names, written, option):
    rows = [[f"a{n:02}", "cat", 600, 400, *written(*box)] for n, box in enumerate(scattered().tolist())]
    lines = f"image,label,width,height,{names}", as_csv(rows)
    unclear = table(*lines)
    assert (unclear.graph.total_images, unclear.graph.images.boxes) == (40, None)
    assert f"--boxes {option}" in unclear.summary.warnings[0]
    assert [own["cat"][0] for own in boxes_of(table(*lines, boxes=option)).values()] == (
        scattered() / 100
    ).tolist()


def test_boxes_can_be_ignored(table):
    lines = "image,label,xmin,ymin,xmax,ymax", "a1,cat,0,0,0.5,0.5"
    assert table(*lines, boxes="none").graph.version == table(*lines).graph.labels_version
    with pytest.raises(CorpusError, match="--boxes takes an order"):
        table(*lines, boxes="corners")


def test_boxes_follow_their_labels_through_dropping_and_merging():
    small, large = (0.1, 0.1, 0.2, 0.2), (0, 0, 1, 0.5)
    images = {
        "b": {"couch": small, "Sofa": [large, small], "the": large, "sky": None},
        "a": {"sofa": large},
        "c": {"cat": np.array([large]), "sky": []},
    }
    options = ReadOptions(min_labels=2, drop_labels=["the"], merge_labels={"couch": "sofa"})
    assert boxes_of(count_label_sets(images, options)) == {
        "b": {"sofa": [list(large), list(small)]},
        "c": {"cat": [list(large)]},
    }


def test_whole_corners_come_back_from_their_fractions():
    corners, empty = whole_corners(np.random.default_rng(0).uniform(-0.2, 1.2, (50_000, 4)))
    again, _ = whole_corners(np.round(corners / BOX_SCALE, 5))
    assert (again == corners).all()
    assert 0 < empty.mean() < 1
    odd = [[0, 0, np.nan, 1], [0, 0, np.inf, 1], [0.5, 0, 0.500001, 1], [0.6, 0, 0.5, 1], [-1, -1, 2, 2]]
    assert whole_corners(odd)[1].tolist() == [True, True, True, True, False]
