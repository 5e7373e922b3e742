import os
import pickle
import random

import numpy as np
import pytest

from tests.support.corpora import graph_of
from tests.support.samples import images_of, probabilities_of, read, refusal, write

SCENES = [["cat", "rug", "none"], ["cat", "rug"], ["cat", "dog"], ["dog", "café"], ["sea", "sky"], ["sea"]]


def pickled(path, value, protocol=0):
    return write(path, pickle.dumps(value, protocol))


def test_image_names_add_up_their_repeats(tmp_path):
    path = write(tmp_path / "image_names.txt", "a:cat,cat,no\n\nb:true,\na:na\n")
    assert images_of(read(path)) == {"a": {"cat", "no", "na"}, "b": {"true"}}
    assert "line 2" in refusal(write(path, "a:cat\nnonsense\n"))


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_python_2s_own_text(tmp_path, line_end):
    text = b"(dp0\nS'caf\\xc3\\xa9'\np1\n(lp2\nS'a'\np3\naS'b'\np4\nasS'cup'\np5\n(lp6\ng3\nas."
    path = write(tmp_path / "pkb_by_lbl_2013", text.replace(b"\n", line_end))
    assert images_of(read(path)) == {"a": {"café", "cup"}, "b": {"café"}}


@pytest.mark.parametrize("protocol", range(6))
def test_a_matrix_gives_back_its_counts(tmp_path, protocol):
    graph = graph_of(SCENES)
    matrix = {a: row | {a: -1} for a, row in probabilities_of(graph).items()}
    corpus = read(pickled(tmp_path / "pkb_matrix", matrix, protocol))
    recovered = corpus.graph
    assert (recovered.labels, recovered.images) == (graph.labels, None)
    assert recovered.label_images.tolist() == graph.label_images.tolist()
    assert (recovered.pair_images != graph.pair_images).nnz == 0
    assert recovered.total_images <= 6
    assert "estimate" in corpus.summary.warnings[0]


def test_the_image_total_may_be_given(tmp_path):
    path = pickled(tmp_path / "m.pkl", probabilities_of(graph_of(SCENES)))
    assert read(path, total_images=6).graph.total_images == 6
    assert "need at least" in refusal(path, total_images=2)


def test_stated_counts_beat_the_smallest(tmp_path):
    matrix = {"a": {"a": (-1, -1), "b": (10, 0.5)}, "b": {"a": (10, 1.0), "c": (0, 0.0)}}
    assert read(pickled(tmp_path / "m", matrix)).graph.label_images.tolist() == [20, 10]


@pytest.mark.parametrize("seed", range(15))
def test_recovered_counts_give_the_same_probabilities_and_are_never_too_large(tmp_path, seed):
    rng = random.Random(seed)
    graph = graph_of([rng.sample("abcdefghijkl", rng.randint(1, 4)) for _ in range(rng.randint(2, 300))] * 2)
    exact = probabilities_of(graph)
    printed = {a: {b: float(f"{p:.12g}") for b, p in row.items()} for a, row in exact.items()}
    recovered = read(pickled(tmp_path / "m", printed)).graph
    assert probabilities_of(recovered) == exact
    assert np.all(2 * recovered.label_images <= graph.label_images)
    assert recovered.total_images <= graph.total_images


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        ({"a": {"b": 0.5}, "b": {}}, "but not the reverse"),
        ({"a": {"b": 1.5}, "b": {"a": 1}}, "is not from 0 to 1"),
        ({"a": {"b": float("nan")}, "b": {"a": 1}}, "is not from 0 to 1"),
        ({"a": {"b": 1e-30}, "b": {"a": 1}}, "no whole counts"),
        (
            {"a": {"b": 0.5, "c": 0.5}, "b": {"a": 0.5, "c": 0.5}, "c": {"a": 0.5, "b": 0.33}},
            "no whole counts",
        ),
        ({"a": {"A": 1}, "A": {"a": 1}}, "are one label"),
        (["a"], "neither"),
    ],
)
def test_a_matrix_that_no_counts_fit_is_refused(tmp_path, matrix, cause):
    assert cause in refusal(pickled(tmp_path / "m.pkl", matrix))


def test_a_matrix_cannot_join_other_files(tmp_path):
    matrix = pickled(tmp_path / "m.pkl", {"a": {"b": 1}, "b": {"a": 1}})
    assert "by itself" in refusal(write(tmp_path / "t.tsv", "1\ta\tb\n"), matrix)


@pytest.mark.parametrize("protocol", range(6))
def test_a_pickle_cannot_run_code(tmp_path, protocol):
    class Call:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    assert "could run code" in refusal(pickled(tmp_path / "p.pkl", {"a": [Call()]}, protocol))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x80\x02}X\xff\xff\xff\x7fab", "cut short"),
        (b"\x80\x04\x95" + b"\xff" * 7 + b"\x0f}", "cut short"),
        (b"\x80\x02]r\xff\xff\xff\x7f.", "neither"),
        (b"\x80\x02})" + b"\x85" * 100_000 + b"]s.", "inside a tuple"),
        (b"\x80\x02" + b"(" * 100_000, "too deeply"),
        (b"\x80\x02" + b"N" * 2_000_000, "than the limit"),
        (pickle.dumps(dict.fromkeys("abc", ["i"]), 2), "very same object"),  # noqa: RUF024
    ],
    ids=["length", "frame", "memo", "tuples", "marks", "stack", "sharing"],
)
def test_a_pickle_cannot_exhaust_memory(tmp_path, content, cause):
    assert cause in refusal(write(tmp_path / "p.pkl", content))
