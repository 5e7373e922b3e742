"""Suggestions, completion, and the hint for a rare cue."""

import pytest

from tests.support.vocabularies import IMAGES, Vocabulary

WORDS = Vocabulary()


@pytest.mark.parametrize(
    ("label", "suggested"),
    [
        ("dog", ["dog - non-specific", "dog, foxhound"]),
        ("keybord", ["keyboard"]),
        ("cats and mice", ["cat", "mouse"]),
        ("moose", ["mouse"]),  # only a question may doubt a real word
        ("zzz", []),
        ("a " * 3000, []),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unknown_label_gets_suggestions(label, suggested):
    assert WORDS.suggest(label) == suggested


def test_a_mistyped_code_gets_a_suggestion():
    assert Vocabulary({"n02084071": 4, "n09999999": 9}).suggest("n02084017") == ["n02084071"]


@pytest.mark.parametrize("query", ["", "c", "CAR", "a", "t, f", "++", "é", "piano", "tv", "zebra"])
def test_search_gives_the_labels_that_hold_the_query_and_pages_agree(query):
    found = WORDS.search(query, 1000)
    assert sorted(found) == sorted(label for label in IMAGES if query.lower() in label)
    if query.lower() in IMAGES:
        assert found[0] == query.lower()
    for limit in 0, 1, 3:
        assert WORDS.search(query, limit) == found[:limit]
    assert set(found) <= set(WORDS.complete(query, 1000))


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("", "man"),
        ("ca", "castle"),
        ("car", "car"),
        ("tv", "television receiver"),
        ("mice", "mouse"),
        ("keybord", "keyboard"),
        ("fishing bo", "boat, fishing"),
        ("traffic li", "traffic_light"),
    ],
)
def test_completion_also_finds_other_matches(query, first):
    assert WORDS.complete(query)[0] == first


def test_an_unfinished_word_is_completed_before_it_is_corrected():
    assert Vocabulary({"bird": 900, "bridge": 5}).complete("brid") == ["bridge", "bird"]


def test_a_rare_label_points_to_a_much_commoner_one():
    hints = {label: hint for label in IMAGES if (hint := WORDS.commoner(label))}
    assert hints == {"piano": "instrument, piano", "bird": "bird - non-specific"}
    assert Vocabulary({"dogs": 2, "dog": 90}).commoner("dogs") == "dog"
    assert Vocabulary({"couch": 1, "sofa": 90}).commoner("couch") == "sofa"
    assert Vocabulary({"dogs": 2, "dog": 9}).commoner("dogs") is None
    assert Vocabulary({"dogs": 200, "dog": 9000}).commoner("dogs") is None
