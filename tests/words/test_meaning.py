"""Matching by meaning, with the real model."""

import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest

from reverie_server.words import model
from reverie_server.words.model import Model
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
TEXTS = ["canine", "a doggie in seawater"]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("REVERIE_MEANING", "1")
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
    monkeypatch.setattr(Model, "vector", lambda self, text: texts.append(text) or vector(self, text))
    return texts


def test_words_match_by_meaning_but_never_far_ones():
    words = prepared()
    assert words.firsts("a canine in seawater") == ["dog - non-specific", "sea"]
    assert words.resolve("seawater")[0].matches[0].how == "meaning"
    assert words.suggest("seawater")[0] == words.complete("seawater")[0] == "sea"
    for text in "democracy", "tram", "zebra", "qwxzt":
        assert words.firsts(text) == [None]


def test_queries_answer_without_meaning_until_it_is_prepared():
    prepared()
    words = Vocabulary(IMAGES, {})

    def interrupt(done, total):
        assert words.firsts("seawater and cats") == [None, "cat"]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        words.lexicon.prepare(interrupt)
    assert "not yet ready" in words.lexicon.meaning_note(words.images)
    words.lexicon.prepare()
    assert (words.firsts("seawater"), words.lexicon.meaning_note(words.images)) == (["sea"], "")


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
        assert not computed  # it is mended


def test_the_setting_turns_meaning_off(monkeypatch, cache):
    monkeypatch.setenv("REVERIE_MEANING", "0")
    words = Vocabulary(IMAGES, {})
    words.lexicon.prepare()
    assert words.firsts("seawater and cats") == [None, "cat"]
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


class _Hub(BaseHTTPRequestHandler):
    """A hub that has nothing, and notes each request."""

    def do_HEAD(self):
        self.server.agents.append(self.headers["user-agent"])
        self.send_error(404)

    def log_message(self, *_):
        pass


def test_the_model_is_downloaded_only_when_asked_for_and_without_telemetry(tmp_path, monkeypatch):
    prepared()
    from huggingface_hub import constants

    def note(wish):
        monkeypatch.setenv("REVERIE_MEANING", wish)
        monkeypatch.setattr(model, "_models", {})
        monkeypatch.setattr(model, "_failures", {})
        words = Vocabulary(IMAGES, {})
        words.lexicon.prepare()
        assert words.firsts("mice") == ["mouse"]
        return words.lexicon.meaning_note(words.images)

    assert note("") == ""  # it is there already
    with HTTPServer(("127.0.0.1", 0), _Hub) as hub:
        hub.agents = []
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{hub.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
        assert "REVERIE_MEANING=1" in note("") and not hub.agents
        assert "could not be downloaded" in note("1") and hub.agents
        assert constants.HF_HUB_DISABLE_TELEMETRY
        hub.shutdown()
