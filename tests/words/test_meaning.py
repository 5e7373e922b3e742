"""Matching by meaning, with the real model."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from benchmarks.words import listed, misses
from reverie_graph.corpus import read_corpus
from reverie_server.words.lexicon import Lexicon
from reverie_server.words.model import Model
from tests.support.corpora import shared_file
from tests.support.tools import absent
from tests.support.vocabularies import Vocabulary

IMAGES = {
    "cat": 130,
    "computer": 290,
    "couch": 150,
    "dog - non-specific": 700,
    "horse": 50,
    "mouse": 40,
    "person": 5000,
    "photo": 9,
    "sea": 2800,
    "television": 38,
    "trampoline": 2,
}
TEXTS = ["sofa", "a puppy and a kitten", "tv", "computer mouse", "ocean"]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("REVERIE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def prepared(images=IMAGES):
    words = Vocabulary(images, {})
    words.lexicon.prepare()
    if note := words.lexicon.meaning_note(words.images):
        absent(note)
    return words


def answers(words):
    return list(map(words.answers, TEXTS))


@pytest.fixture
def computed(monkeypatch):
    """The texts that the model is given."""
    texts, vector = [], Model.vector
    monkeypatch.setattr(Model, "vector", lambda model, text: texts.append(text) or vector(model, text))
    return texts


def test_words_match_by_meaning_but_never_far_ones():
    words = prepared()
    assert words.firsts("a man and a puppy on the sofa") == ["person", "dog - non-specific", "couch"]
    assert words.resolve("ocean")[0].matches[0].how == "meaning"
    assert words.suggest("tv")[0] == words.complete("tv")[0] == "television"
    for text in "democracy", "tram", "day", "qwxzt":
        assert words.firsts(text) == [None]


def test_queries_answer_without_meaning_until_it_is_prepared():
    prepared()
    words = Vocabulary(IMAGES, {})

    def interrupt(done, total):
        assert words.firsts("sofa and cats") == [None, "cat"]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        words.lexicon.prepare(interrupt)
    assert "not yet ready" in words.lexicon.meaning_note(words.images)
    words.lexicon.prepare()
    assert (words.firsts("sofa"), words.lexicon.meaning_note(words.images)) == (["couch"], "")


def test_a_grown_lexicon_answers_as_a_fresh_one(cache):
    fresh = answers(prepared())
    shutil.rmtree(cache)
    images = {"sofa": 0, "puppies": 0} | dict(reversed(IMAGES.items()))
    words = prepared({"sofa": 0})
    for label in list(images)[1:]:
        words.lexicon.extend([label])
        words.labels, words.images = list(images), np.append(words.images, images[label]).astype(np.int32)
        assert "newest labels" in words.lexicon.meaning_note(words.images)
        assert words.firsts(label) == [label] or not images[label]
        words.lexicon.prepare()
    assert answers(words) == fresh


def test_a_reload_computes_only_the_new_labels(computed):
    prepared()
    computed.clear()
    prepared(IMAGES | {"zebra": 1})
    assert [
        label for label in [*IMAGES, "zebra"] if any(text.endswith(f" {label}") for text in computed)
    ] == ["zebra"]


@pytest.mark.parametrize("damage", ["garbage", "cut short", "changed vectors", "no folder"])
def test_a_damaged_cache_costs_only_time(damage, cache, computed):
    right = answers(prepared())
    (path,) = cache.glob("vectors/*")
    data = path.read_bytes()
    if damage == "no folder":
        shutil.rmtree(cache)
        cache.touch()
    else:
        changed = bytearray(data)
        for at in range(4096 + 2000, 4096 + 2010):
            changed[at] ^= 0x7F
        path.write_bytes(
            {"garbage": b"?" * 5000, "cut short": data[:5000], "changed vectors": changed}[damage]
        )
    assert answers(prepared()) == right
    if damage != "no folder":
        computed.clear()
        prepared()
        assert len(computed) <= 1  # it is mended, and only the warm-up is computed


def test_the_setting_turns_meaning_off(monkeypatch, cache):
    monkeypatch.setenv("REVERIE_MEANING", "0")
    words = Vocabulary(IMAGES, {})
    words.lexicon.prepare()
    assert words.firsts("sofa and cats") == [None, "cat"]
    assert "REVERIE_MEANING" in words.lexicon.meaning_note(words.images)
    assert not cache.exists()


def test_a_folder_of_ones_own_holds_the_model(monkeypatch, tmp_path):
    right = answers(prepared())
    from huggingface_hub.constants import HF_HUB_CACHE

    network = next(Path(HF_HUB_CACHE).glob("*Xenova--all-MiniLM-L6-v2/snapshots/*/onnx/model_quantized.onnx"))
    (tmp_path / "own").mkdir()
    for file in network, network.parents[1] / "tokenizer.json":
        shutil.copy(file, tmp_path / "own")
    monkeypatch.setenv("REVERIE_MEANING_MODEL", str(tmp_path / "own"))
    assert answers(prepared()) == right

    monkeypatch.setenv("REVERIE_MEANING_MODEL", str(tmp_path / "empty"))
    words = Vocabulary(IMAGES, {})
    words.lexicon.prepare()
    assert "must hold tokenizer.json" in words.lexicon.meaning_note(words.images)


def test_offline_all_else_works_and_the_reason_is_given(tmp_path):
    prepared()
    code = (
        "from tests.support.vocabularies import Vocabulary; words = Vocabulary(); words.lexicon.prepare(); "
        "print(words.firsts('mice'), words.lexicon.meaning_note(words.images))"
    )
    with socket.socket() as closed:  # bound, and never listening
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "HF_HUB_CACHE": str(tmp_path)}
        done = subprocess.run(
            [sys.executable, "-c", code],
            env=os.environ | hub,
            cwd=Path(__file__).parents[2],
            capture_output=True,
            text=True,
        )
    assert done.stdout.startswith("['mouse'] Words are not matched by meaning")
    assert done.stderr == ""


@pytest.mark.long
def test_the_intended_label_comes_first_for_nine_words_in_ten():
    prepared()
    missed = []
    for corpus, file in ("ade20k", "formats/index_ade20k.mat"), ("tate", "tate.tsv"):
        graph = read_corpus([shared_file(file)]).graph
        lexicon = Lexicon(graph.labels, graph.synonyms)
        lexicon.prepare()
        missed += misses(lexicon, graph.label_images, listed("first", corpus))
    assert len(missed) <= 15, missed
