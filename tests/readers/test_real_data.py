"""The real corpora and samples, against published counts and against counts made here by other means."""

import json
import pickle
import re
from itertools import permutations

import pytest

from reverie_graph.corpus import ReadOptions, read_corpus
from tests.support.corpora import real_graph, shared_file
from tests.support.samples import boxes_of, images_of, probabilities_of, read, refusal, round_line, write


@pytest.mark.parametrize(
    ("name", "counts", "edge"),
    [
        ("ade20k", (22_210, 19_721, 2_602, 177_564), ("mouse", "keyboard", 20, 41, 71)),
        ("tate", (58_801, 34_147, 15_376, 807_630), ("boat, fishing", "sea", 113, 205, 2225)),
    ],
)
def test_known_counts(name, counts, edge):
    corpus = read_corpus([shared_file(f"{name}.tsv")], ReadOptions(min_labels=5))
    graph = corpus.graph
    assert (corpus.summary.images_read, graph.total_images, len(graph.labels), graph.edges) == counts
    a, b = map(graph.labels.index, edge[:2])
    assert (graph.pair_images[a, b], graph.label_images[a], graph.label_images[b]) == edge[2:]


def test_the_peekaboom_samples():
    folder = shared_file("peekaboom")
    assert list(images_of(read(folder)).values()) == [
        {"women", "girls", "woman", "bike"},
        {"mail", "envelope", "wing"},
    ]
    assert "--min-labels" in refusal(folder, min_labels=5)
    girls, mail = boxes_of(read(folder)).values()
    assert (list(girls), list(mail)) == (["bike", "girls", "woman", "women"], ["envelope", "mail", "wing"])
    # The bike's reveals run from (168, 93) to (252, 171), in a picture of 297 by 212.
    assert girls["bike"] == [pytest.approx([148 / 297, 73 / 212, 272 / 297, 191 / 212], abs=1e-5)]


def test_peekabooms_vocabulary_survives_a_table(tmp_path):
    words = shared_file("peekaboom/vocabulary.txt").read_text().split()
    path = write(
        tmp_path / "t.csv", "image,label\n" + "".join(f"{n // 5},{word}\n" for n, word in enumerate(words))
    )
    assert read(path).graph.labels == sorted(words)


def coco_sets(text):
    coco = json.loads(text)
    names = {category["id"]: category["name"] for category in coco["categories"]}
    return [
        [names[a["category_id"]] for a in coco["annotations"] if a["image_id"] == i["id"]]
        for i in coco["images"]
    ]


def tate_sets(text):
    tops = json.loads(text)["subjects"]["children"]
    return [[leaf["name"] for top in tops for middle in top["children"] for leaf in middle["children"]]]


@pytest.mark.parametrize(
    ("name", "label_sets"),
    [
        ("coco_instances_val2017_tiny.json", coco_sets),
        ("tate_n00500.json", tate_sets),
        (
            "visual_genome_objects.json",
            lambda text: [[o["names"][0] for o in i["objects"]] for i in json.loads(text)],
        ),
        ("labelme_sample.xml", lambda text: [re.findall(r"<name>([^<]*)</name>\s*<deleted>\s*0", text)]),
        ("voc2007_000001.xml", lambda text: [["dog", "person"]]),
    ],
)
def test_annotation_samples(name, label_sets):
    path = shared_file(f"formats/{name}")
    expected = [
        {" ".join(label.lower().split()) for label in own}
        for own in label_sets(path.read_text("utf-8"))
        if own
    ]
    corpus = read(path)
    assert sorted(map(sorted, images_of(corpus).values())) == sorted(map(sorted, expected))
    assert corpus.graph.edges == len({pair for own in expected for pair in permutations(own, 2)})


def test_the_ade20k_index_gives_the_same_graph():
    assert (
        read(shared_file("formats/index_ade20k.mat"), min_labels=5, format="ade20k-objects").graph.version
        == real_graph("ade20k").version
    )


def test_ade20k_as_pkb_files_gives_the_same_graph(tmp_path):
    for line in shared_file("ade20k.tsv").read_text("utf-8").splitlines():
        image, *labels = line.split("\t")
        rounds = [round_line(image, label, "wrong", label) for label in labels]
        (tmp_path / f"{image}.pkb").write_text("".join([*rounds, round_line(image, "unsolved", "wrong")]))
    assert (
        read_corpus([tmp_path], ReadOptions(min_labels=5)).graph.labels_version
        == real_graph("ade20k").version
    )


def test_tate_comes_back_from_a_pickle_of_images(tmp_path):
    tate = real_graph("tate")
    rows = tate.images.has_label.T.tolil().rows
    by_label = {
        label: [tate.images.ids[at] for at in row] for label, row in zip(tate.labels, rows, strict=True)
    }
    assert (
        read_corpus([write(tmp_path / "pkb_by_lbl", pickle.dumps(by_label, 0))]).graph.version == tate.version
    )


def test_tate_comes_back_from_a_pickle_of_probabilities(tmp_path):
    tate = real_graph("tate")
    recovered = read_corpus([write(tmp_path / "pkb_matrix", pickle.dumps(probabilities_of(tate), 0))]).graph
    assert recovered.labels == tate.labels
    assert recovered.label_images.tolist() == tate.label_images.tolist()
    assert (recovered.pair_images != tate.pair_images).nnz == 0


def test_the_ade20k_index_gives_scenes_and_synonyms():
    graph = read(shared_file("formats/index_ade20k.mat")).graph
    images = dict(zip(graph.labels, graph.label_images, strict=True))
    assert (images["living room"], images["snowy mountain"], images["poolroom"]) == (767, 143, 129)
    assert not [label for label in graph.labels if "~" in label or "/outdoor" in label]
    assert graph.synonyms["sofa"] == ["couch", "lounge"]


def test_vrds_table_gives_its_boxes():
    corpus = read(shared_file("boxes/vrd.csv"))
    assert boxes_of(corpus)["10003464684_a0d445a4fb_b"]["bed"] == [[0.54102, 0.34115, 0.99707, 0.99479]]
    assert len(corpus.graph.images.boxes.corners) == 26_428
