"""A lexicon that has grown, in any order, answers as one built afresh."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from reverie_graph.labels import normalise
from tests.support.vocabularies import IMAGES, SYNONYMS, Vocabulary

TEXTS = [
    *(
        "dog",
        "dogs",
        "tv",
        "boat",
        "trunk",
        "a red car",
        "bycicle",
        "keybord",
        "cart",
        "ca",
        "piano",
        "moose",
    ),
    *("an old man in a fishing boat", "cofee table", "the beach", "a man rides a horse", "fishing bo"),
]


@pytest.mark.parametrize("seed", range(20))
def test_order_and_labels_without_images_change_nothing(seed):
    rng = random.Random(seed)
    images = {label: rng.choice([0, 1, 1, 40]) for label in rng.sample(list(IMAGES), len(IMAGES))}
    labels, start, seen = list(images), rng.randrange(20), rng.randrange(30, len(IMAGES))
    grown = Vocabulary({label: images[label] for label in labels[:start]})
    for label in labels[start:]:
        grown.lexicon.extend([label], SYNONYMS)
    grown.labels, grown.images = labels, np.array(list(images.values())[:seen], np.int32)
    fresh = Vocabulary({label: images[label] for label in sorted(labels[:seen]) if images[label]})
    for text in TEXTS:
        assert grown.answers(text) == fresh.answers(text)
    assert list(map(grown.commoner, fresh.labels)) == list(map(fresh.commoner, fresh.labels))


def test_queries_are_undisturbed_while_labels_arrive():
    words = Vocabulary()
    before = list(map(words.answers, TEXTS))
    new = (f"{label}, keybord {number}" for number in range(300) for label in IMAGES)
    with ThreadPoolExecutor(1) as pool:
        extending = pool.submit(words.lexicon.extend, new)
        while not extending.done():
            assert list(map(words.answers, TEXTS)) == before
        extending.result()
    assert len(words.lexicon) == 301 * len(IMAGES)
    assert list(map(words.answers, TEXTS)) == before


PIECES = st.sampled_from([*"aeé≠;ßİ,./()-_'’ \u0301🦒7", " - ", " / ", "the ", "dog", "dogs", "no ", "runs "])
NAMES = (st.lists(PIECES, max_size=8).map("".join) | st.text(max_size=8)).map(normalise).filter(bool)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(NAMES, max_size=6, unique=True), NAMES)
@example(["foggy", "fog", "skiing", "two", "red"], "foggy")
def test_any_label_finds_itself_and_any_text_gets_an_answer(labels, text):
    words = Vocabulary(dict.fromkeys(labels, 3))
    for label in labels:
        assert words.firsts(label) == words.search(label, 1) == words.complete(label, 1) == [label]
    phrases, *_ = words.answers(text)
    assert all(part in text and all(0 < fit <= 1 for *_, fit in matches) for part, matches in phrases)
