import gzip
import json
import os
import pickle
import random
import zipfile
from collections import Counter
from itertools import permutations

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from reverie_graph.corpus import ReadOptions, count_label_sets, read_corpus
from reverie_graph.errors import CorpusError, CorpusWarning
from reverie_graph.readers.labels.label_lists import read_labels_to_drop, read_labels_to_merge
from reverie_server import Engine
from tests.support.samples import IMAGES, PAIRS, as_csv, images_of, read, refusal, write


@pytest.mark.parametrize("seed", range(10))
def test_counts_match_a_literal_count_in_any_order(seed):
    rng = random.Random(seed)
    spellings = ["Cat", " cat", "CAFÉ", "cafe\u0301", "a  b", "a\u00a0b", "", *"defgh"]
    images = {f"i{n}": rng.choices(spellings, k=rng.randint(0, 8)) for n in range(60)}
    right = {
        "Cat": "cat",
        " cat": "cat",
        "CAFÉ": "café",
        "cafe\u0301": "café",
        "a  b": "a b",
        "a\u00a0b": "a b",
    }
    kept = [own for labels in images.values() if len(own := {right.get(x, x) for x in labels if x}) >= 3]

    graph = count_label_sets(images, ReadOptions(min_labels=3)).graph
    pairs = {(graph.labels[a], graph.labels[b]): n for (a, b), n in graph.pair_images.todok().items()}
    assert pairs == Counter(pair for own in kept for pair in permutations(own, 2))
    assert dict(zip(graph.labels, graph.label_images, strict=True)) == Counter(x for own in kept for x in own)
    assert (
        count_label_sets(dict(reversed(images.items())), ReadOptions(min_labels=3)).graph.version
        == graph.version
    )


def test_a_string_is_not_a_label_set():
    with pytest.raises(CorpusError, match="Label set 2: is one string"):
        count_label_sets([["cat"], "dog"])


def test_the_demo_is_packaged():
    assert "mouse" in read_corpus(["demo"]).graph.labels


def test_dropping_most_or_all_images_names_the_option(tmp_path):
    path = write(tmp_path / "t.tsv", "1\ta\tb\tc\n2\ta\tb\n3\ta\n")
    assert "2 of 3 images were dropped" in read(path, min_labels=3).summary.warnings[0]
    assert "--min-labels" in refusal(path, min_labels=5)


def test_files_that_both_count_from_one_keep_their_own_images(tmp_path):
    a, b = write(tmp_path / "a.tsv", "1\tcat\n2\tdog\n"), write(tmp_path / "b.csv", "id,tag\n1,sea\n")
    assert (
        images_of(read(a, b))
        == images_of(read(b, a))
        == {"a.tsv:1": {"cat"}, "2": {"dog"}, "b.csv:1": {"sea"}}
    )
    assert images_of(read(a, b, shared_ids="merge")) == {"1": {"cat", "sea"}, "2": {"dog"}}


def test_another_id_in_two_files_needs_a_choice(tmp_path):
    a, b = write(tmp_path / "a.tsv", "x1\tcat\n"), write(tmp_path / "b.tsv", "x2\tdog\nx1\tsea\n")
    assert "b.tsv, line 2: the image id 'x1' is also in" in refusal(a, b)
    assert read(a, b, shared_ids="separate").graph.total_images == 3
    assert read(a, b, shared_ids="merge").graph.total_images == 2


def test_rows_without_ids_never_merge(tmp_path):
    a, b = (write(tmp_path / name, "tags\ncat;dog\n") for name in ("a.csv", "b.csv"))
    assert read(a, b, shared_ids="merge").graph.total_images == 2


def test_a_file_named_twice_counts_once(tmp_path):
    path = write(tmp_path / "a.tsv", "1\tcat\n")
    assert images_of(read(path, tmp_path, tmp_path / ".." / tmp_path.name / "a.tsv")) == {"1": {"cat"}}


def test_a_folder_of_two_kinds_of_corpus_needs_a_choice(tmp_path):
    write(tmp_path / "a.xml", "<annotation/>")
    write(tmp_path / "b.tsv", "1\tcat\tdog\tsea\tsky\n")
    assert "holds both" in refusal(tmp_path)
    assert read(tmp_path, format="TSV").graph.total_images == 1


def test_paths_that_cannot_be_read(tmp_path):
    assert "no such file" in refusal(tmp_path / "absent.csv")
    os.mkfifo(tmp_path / "pipe")
    assert "not an ordinary file" in refusal(tmp_path / "pipe")


def test_labels_are_dropped_and_merged_before_images_are_filtered(tmp_path):
    drop = read_labels_to_drop(write(tmp_path / "drop.txt", '# stop words\r\nThe\r\n\r\n"man, old"\r\n'))
    merge = read_labels_to_merge(
        write(tmp_path / "merge.txt", "Sofa, couch\ncouch\tsettee\nkitten, puss => cat\n")
    )
    path = write(tmp_path / "t.tsv", "1\tthe\tsettee\tpuss\tman, old\n2\tthe\tsofa\tcouch\n")
    assert images_of(read(path, min_labels=2, drop_labels=drop, merge_labels=merge)) == {"1": {"sofa", "cat"}}


def test_merge_lists_that_contradict_themselves(tmp_path):
    assert read_labels_to_merge(write(tmp_path / "m", "From;To\ncouch;sofa\n")) == {"couch": "sofa"}
    with pytest.raises(CorpusError, match="line 2: 'sofa' is merged into both"):
        read_labels_to_merge(write(tmp_path / "m", "couch,sofa\nsettee,sofa\n"))
    with pytest.raises(CorpusError, match="circle"):
        count_label_sets([], ReadOptions(merge_labels={"a": "b", "b": "a"}))


def test_limits_on_labels(tmp_path):
    many = [f"l{n}x" for n in range(1001)]
    assert "line 1: image '1' has 1,001 labels" in refusal(write(tmp_path / "t.tsv", "\t".join(["1", *many])))
    assert "has 1,001 labels" in refusal(
        write(tmp_path / "t.tsv", "".join(f"1\t{label}\n" for label in many))
    )
    assert read(write(tmp_path / "t.tsv", "\t".join(["1", *many[1:], *many[1:]]))).graph.edges == 999_000
    assert "line 2: the label 'éé" in refusal(write(tmp_path / "t.tsv", f"1\ta\n2\t{'é' * 501}\n"))


def test_a_corpus_with_too_many_edges_is_refused_before_counting():
    with pytest.raises(CorpusError, match="about 490 million edges; the limit"):
        count_label_sets([f"{image} {n}" for n in range(1000)] for image in range(490))


def test_pairs_that_many_images_repeat_count_once_towards_the_limit(monkeypatch):
    images = [[f"{image % 10} {n}" for n in range(10)] for image in range(200)]
    monkeypatch.setattr("reverie_graph.limits.MAX_EDGES", 901)
    assert count_label_sets(images).graph.edges == 900


def test_images_with_few_labels_are_kept(tmp_path):
    images = [["cat", "sofa", "rug"]] * 200 + [["cat", "vet", "table", "needle", "cage"]] * 3
    path = write(tmp_path / "t.tsv", as_csv([[n, *own] for n, own in enumerate(images)], delimiter="\t"))
    with Engine.from_corpus(path) as engine:
        assert {"sofa", "rug"} <= set(engine.imagine("cat", size=3).labels)


@pytest.mark.parametrize(
    "reader", [read_corpus, count_label_sets, Engine.from_corpus, Engine.from_label_sets]
)
def test_one_dropped_image_is_a_warning_at_the_callers_line(tmp_path, reader):
    path = write(tmp_path / "t.tsv", "1\ta\tb\n2\ta\tb\n3\n")
    with pytest.warns(CorpusWarning, match="1 of 3 images were dropped for having no labels") as caught:
        reader(path if "corpus" in reader.__name__ else [["a", "b"], ["a", "b"], []])
    assert [warning.filename for warning in caught] == [__file__]


def test_bombs_are_refused(tmp_path):
    block = gzip.compress(b"\n" * 2**23)
    assert "unpacks to more" in refusal(write(tmp_path / "lines.csv.gz", block * 200))
    assert "line longer" in refusal(write(tmp_path / "line.csv.gz", gzip.compress(b"a" * 2**23) * 3))

    with zipfile.ZipFile(tmp_path / "b.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 2**27)
    assert "unpacks to more" in refusal(tmp_path / "b.xlsx")

    entities = '<!DOCTYPE a [<!ENTITY e "ee">]><annotation><object><name>&e;</name></object></annotation>'
    assert "entities" in refusal(write(tmp_path / "e.xml", entities))
    assert "nests deeper" in refusal(write(tmp_path / "deep.json", '{"images": ["]]\\"]]", ' + "[" * 100_000))

    with parquet.ParquetWriter(tmp_path / "b.parquet", pa.schema({"label": pa.null()})) as writer:
        writer.write_table(pa.table({"label": pa.nulls(100_000_000)}), row_group_size=2**26)
    assert "unpacks to more" in refusal(tmp_path / "b.parquet")


@pytest.fixture
def sound_files(tmp_path):
    rows = [["image", "label"], *PAIRS]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    parquet.write_table(pa.table({"id": list(IMAGES), "tags": list(IMAGES.values())}), tmp_path / "t.parquet")
    coco = {"categories": [{"id": 1, "name": "a"}], "annotations": [{"image_id": 1, "category_id": 1}]}
    return {
        "t.xlsx": (tmp_path / "t.xlsx").read_bytes(),
        "t.parquet": (tmp_path / "t.parquet").read_bytes(),
        "t.csv": as_csv(rows).encode(),
        "bare.tsv": as_csv(PAIRS, delimiter="\t").encode(),
        "lists.csv": as_csv([["id", "tags"], *([i, repr(own)] for i, own in IMAGES.items())]).encode(
            "utf-16"
        ),
        "t.csv.gz": gzip.compress(as_csv(rows).encode()),
        "t.jsonl": "".join(json.dumps({"id": i, "tags": own}) + "\n" for i, own in IMAGES.items()).encode(),
        "coco.json": json.dumps(coco).encode(),
        "t.xml": b'<?xml version="1.0" encoding="utf-8"?>'
        b"<annotation><object><name>a</name></object></annotation>",
        "t.arff": b"@relation r\n@attribute 'a b' {0,1}\n@attribute c {0,1}\n@data\n{0 1}\n1,1\n",
        "images.pkl": pickle.dumps(IMAGES, 2),
        "matrix.pkl": pickle.dumps({"a": {"b": (1, 0.5)}, "b": {"a": 0.25}}, 0),
    }


def test_no_damage_to_any_format_escapes_as_a_crash(tmp_path, sound_files):
    rng = random.Random(0)
    for name, sound in sound_files.items():
        assert read(write(tmp_path / name, sound)).graph.labels
        for _ in range(int(os.environ.get("REVERIE_FUZZ_RUNS", "80"))):
            content = bytearray(sound)
            for _ in range(rng.randint(1, 3)):
                at = rng.randrange(len(content) + 1)
                noise = rng.choice([b"", rng.randbytes(1), bytes([rng.choice(b'"[]{},\t\n\\0')])])
                content[at : at + rng.choice([0, 1, 1, 1, 9, 9999])] = noise
            try:
                read(write(tmp_path / name, bytes(content)))
            except CorpusError as error:
                assert name in str(error)


def test_label_sets_that_the_filter_empties_are_an_error():
    with pytest.raises(CorpusError, match="A lower min_labels"):
        count_label_sets([["cat", "sofa"]], ReadOptions(min_labels=5))
