"""Texts to labels, without the model."""

import pytest

from reverie.errors import InvalidArgument
from reverie_server.words.lexicon import MAX_TEXT_CHARACTERS, MAX_TEXT_WORDS
from tests.support.vocabularies import IMAGES, Vocabulary

WORDS = Vocabulary()


@pytest.mark.parametrize(
    ("text", "label", "how"),
    [
        (" Coffee  TABLE ", "coffee table", "exact"),
        ("the castle.", "castle", "exact"),
        ("the horse's", "horse", "exact"),
        ("couch", "sofa", "synonym"),
        ("TVs", "television receiver", "synonym"),
        ("Mice", "mouse", "inflection"),
        ("knives", "knife", "inflection"),
        ("coffee tables", "coffee table", "inflection"),
        ("dogs", "dog - non-specific", "words"),
        ("fishing boats", "boat, fishing", "words"),
        ("mug", "cup / mug", "words"),
        ("television", "television receiver", "synonym"),
        ("tree trunk", "trunk_(part_of_tree)", "synonym"),
        ("luggage trunk", "trunk_(luggage)", "words"),
        ("a red car", "car", "exact"),
        ("an automobile", "car", "synonym"),
        ("a stallion", "horse", "kind"),
        ("a rodent", "mouse", "kind"),
        ("keybaord", "keyboard", "spelling"),
        ("keybords", "keyboard", "spelling"),
        ("ceyboard", "keyboard", "spelling"),
        ("cofee tabel", "coffee table", "spelling"),
        ("bycicle", "bicycle", "spelling"),
        ("dgo", "dog - non-specific", "spelling"),
        ("cafe", "café", "spelling"),
        ("teapot", "tea pot", "spelling"),
        ("key board", "keyboard", "spelling"),
        ("traffic light", "traffic_light", "spelling"),
    ],
)
def test_a_phrase_says_how_it_matched(text, label, how):
    (phrase,) = WORDS.resolve(text)
    best = phrase.matches[0]
    assert (best.label, best.images, best.how) == (label, IMAGES[label], how)
    assert WORDS.labels[best.index] == label


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("two cats and a tv", ["cat", "television receiver"]),
        ("a dog on the beach", ["dog - non-specific", "beach"]),
        ("cat horse table", ["cat", "horse", "table"]),
        ("coffee, table", ["coffee", "table"]),
        ("a mother and child by the boat, fishing", ["mother and child", "boat, fishing"]),
        ("a picture of 3 cats in front of an old man", ["cat", "man, old"]),
        ("a cart on a table", ["cart", "table"]),
        ("a man rides a horse", ["man", "riding", "horse"]),
        ("a giraffe and a cat", [None, "cat"]),
        ("of the", []),
    ],
)
def test_a_text_divides_into_phrases(text, labels):
    assert WORDS.firsts(text) == labels


def test_every_label_finds_itself_first():
    for label in IMAGES:
        (phrase,) = WORDS.resolve(label.upper())
        assert (phrase.matches[0].label, phrase.matches[0].how) == (label, "exact")


@pytest.mark.parametrize("text", ["moose", "witch", "hose", "cas", "xyzzy", "specific", "12345", "🦒"])
def test_a_word_with_no_good_match_gets_none(text):
    assert WORDS.firsts(text) == [None]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("hot dog", "dog"),
        ("fire hydrant", "fire"),
        ("teddy bear", "bear"),
        ("fog", "fog horn"),
        ("glasses", "glass"),
        ("tiger lily", "tiger"),
        ("lass", "las vegas"),
    ],
)
def test_a_name_of_another_thing_is_no_match(text, label):
    assert Vocabulary({label: 50}).firsts(f"a {text}") == Vocabulary({label: 50}).firsts(text) == [None]


def test_a_plural_made_by_adding_an_s_is_understood():
    assert Vocabulary({"bus": 90, "knife": 90}).firsts("buss and knifes") == ["bus", "knife"]


def test_the_corpus_own_words_come_before_the_vocabulary():
    assert Vocabulary({"couch": 30, "sofa": 900}, {}).firsts("a couch") == ["couch"]
    assert Vocabulary({"bench": 90, "sofa": 90}, {"bench": ["settee"]}).firsts("a settee") == ["bench"]


@pytest.mark.parametrize(
    ("text", "labels", "label"),
    [
        ("shovel", {"tool": 5, "spade": 50}, "spade"),
        ("man", {"person": 900, "cowboy": 9}, "person"),
        ("grand piano", {"instrument, piano": 50, "piano": 1}, "instrument, piano"),
        ("smartphone", {"phone": 50}, "phone"),
        ("football", {"sports ball": 50}, "sports ball"),
    ],
)
def test_the_commonest_label_for_a_near_thing_is_taken(text, labels, label):
    assert Vocabulary(labels, {}).firsts(text) == [label]


def test_british_and_american_endings_match():
    assert Vocabulary({"harbour": 5, "theater": 5, "tour": 5}).firsts("harbors, theatre, tor") == [
        "harbour",
        "theater",
        None,
    ]


def test_a_rare_or_chance_label_does_not_swallow_two_words():
    words = Vocabulary({"car": 170, "red scar": 2, "house": 1200, "old basing, basing house": 1, "park": 80})
    assert words.firsts("a red car parked by an old house") == ["car", "house"]


def test_a_rare_exact_label_is_first_alone_but_yields_in_a_sentence():
    words = Vocabulary({"pillows": 2, "pillow": 1000, "throne": 2, "toilet": 400}, {"toilet": ["throne"]})
    assert words.firsts("pillows") == ["pillows"]
    assert words.firsts("pillows on a throne") == ["pillow", "throne"]


def test_a_verb_is_not_taken_for_a_thing():
    words = Vocabulary({"cat": 9, "sitting room": 9, "ski run": 9, "table": 9})
    assert (
        words.firsts("a cat sitting on a table") == words.firsts("a cat runs on a table") == ["cat", "table"]
    )


def test_commoner_labels_win_close_calls_and_names_break_ties():
    assert Vocabulary({"bat (animal)": 5, "bat (club)": 50}).firsts("bat") == ["bat (club)"]
    assert Vocabulary({"bat (club)": 5, "bat (animal)": 5}).firsts("bat") == ["bat (animal)"]
    assert Vocabulary({"bat (animal)": 1, "bat and ball rack": 500}).firsts("bat") == ["bat (animal)"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ("x" * (MAX_TEXT_CHARACTERS + 1), "characters"),
        ("a " * (MAX_TEXT_WORDS + 1), "words"),
    ],
    ids=["empty", "characters", "words"],
)
def test_a_text_past_a_limit_is_refused(text, cause):
    with pytest.raises(InvalidArgument, match=cause) as caught:
        WORDS.resolve(text)
    assert caught.value.field == "text"
