"""Sentences to descriptions."""

import json
import random
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reverie import NotFound
from reverie_server import Engine
from reverie_server.cli import main
from reverie_server.words.grammar.small_words import WORDINGS
from tests.support.demo import SMALL_DEMO

IMAGES = [
    *[["cat", "dog", "table", "chair", "vase", "book", "fork", "knife", "bed", "pillow"]] * 3,
    *[["beach", "dog", "boat", "umbrella", "person", "horse", "car", "grass", "sheep", "bird"]] * 3,
    *[["desk", "mouse", "computer", "scissors", "skis", "orange", "bowl", "apple", "hat", "kitchen"]] * 3,
    *[["bat (club)", "ball"]] * 9,
    *[["bat (animal)", "owl"]] * 3,
]


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    path = tmp_path_factory.mktemp("descriptions") / "things.tsv"
    path.write_text("".join("\t".join([str(number), *image]) + "\n" for number, image in enumerate(IMAGES)))
    with Engine.from_corpus(path, min_labels=1) as engine:
        yield engine


def described(engine, text):
    return engine.resolve(text).description


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("Two cats and a dog", {"cat": 2, "dog": 1}),
        ("a photo of 3 knifes and twenty-one books in the picture", {"knife": 3, "book": 21}),
        ("a pair of dogs, a few birds and a herd of sheep", {"dog": 2, "bird": 3, "sheep": 5}),
        ("a group of four horses and half a dozen apples", {"horse": 4, "apple": 6}),
        ("a pair of skis and two pairs of scissors", {"skis": 1, "scissors": 2}),
        ("boats on the beach at night", {"boat": 3}),
        ("a cat on a table and a dog under the table", {"cat": 1, "table": 1, "dog": 1}),
        ("a cat on a bed and another cat", {"cat": 2, "bed": 1}),
        ("a man and a woman", {"person": 2}),
        ("a couple", {"person": 2}),
        ("two men riding horses", {"person": 2, "horse": 2}),
        ("a dog drinks from a bowl", {"dog": 1, "bowl": 1}),
        ("a baby giraffe", {"giraffe": 1}),
        ("two red and three green apples", {"apple": 5}),
        ("a man fishing with some sheep", {"person": 1, "fishing rod": 1, "sheep": 3}),
        ("a cat walks by a red can", {"cat": 1, "can": 1}),
        ("a 1950 car", {"car": 1}),
        ("a table for two", {"table": 1}),
        ("two glasses and a fork", {"glass": 2, "fork": 1}),
    ],
)
def test_each_thing_is_counted(engine, text, counts):
    assert described(engine, text).counts == counts


@pytest.mark.parametrize(
    ("text", "relations"),
    [
        ("a cat sitting underneath a table", "cat under table"),
        ("a horse on top of a car", "horse on car"),
        ("a vase to the left of a bowl", "vase left of bowl"),
        ("a cat on the left and a dog on the right", "dog right of cat"),
        ("a cat and a dog in front of a bed", "cat in front of bed; dog in front of bed"),
        ("a cat on a table and a dog under it", "cat on table; dog under table"),
        ("a table with a vase on it and a cat underneath", "vase on table; cat under table"),
        ("a cat on a pillow on a bed", "cat on pillow; pillow on bed"),
        ("a cat on a chair under an umbrella", "cat on chair; cat under umbrella"),
        ("a cat near a vase that is behind a book", "cat near vase; vase behind book"),
        ("Under the table there is a cat.", "cat under table"),
        ("There's a cat. It is in a bowl.", "cat in bowl"),
        ("a chair between a bed and a table", "chair between bed and table"),
        ("two cats side by side", "cat#1 beside cat#2"),
        ("two cats, one on a table and the other under it", "cat#1 on table; cat#2 under table"),
        ("two cats, one cat on a bed and the other cat in a bowl", "cat#1 on bed; cat#2 in bowl"),
        ("a man in a hat riding a horse", "person wearing hat; person riding horse"),
        ("a horse ridden by a girl with an umbrella", "person riding horse; person holding umbrella"),
        ("a bowl of apples on a table", "apple in bowl; bowl on table"),
        ("a bird next to a car window", "bird beside car"),
        ("a dog on the grass on a beach", "dog on grass"),
        ("a woman talking on her phone", "person holding cell phone"),
        ("a man writing on a book", "person near book"),
        ("a man standing on a book", "person on book"),
        ("a girl on a pillow", "person on pillow"),
        ("a cat on a book", "cat on book"),
        ("a girl reading a book on a bed", "person holding book; person on bed"),
        ("a dog on a lead", "dog wearing leash"),
        ("a man driving a car", "person in car"),
        ("a cat climbing up a chair", "cat on chair"),
        ("a horse eating grass", ""),
        ("a cat in a kitchen at night", ""),
        ("the cat isn't on the table", ""),
    ],
)
def test_relations_are_read(engine, text, relations):
    assert "; ".join(map(str, described(engine, text).relations)) == relations


@pytest.mark.parametrize(
    ("text", "labels", "absent"),
    [
        ("a beach without dogs, boats or umbrellas", "beach", "dog boat umbrella"),
        ("a table without forks and knives", "table", "fork knife"),
        ("a bed that doesn't have a pillow", "bed", "pillow"),
        ("a bed that doesn’t have any pillows or books on it", "bed", "pillow book"),
        ("a bed, neither pillow nor cat", "bed", "pillow cat"),
        ("a beach without cats or a horse, and a car", "beach car", "cat horse"),
        ("no dogs and a cat", "cat", "dog"),
        ("no forks on the table", "table", "fork"),
        ("a man not wearing a hat", "person", "hat"),
        ("a beach with no people but a boat", "beach boat", "person"),
        ("nobody on a dog-free beach", "beach", "person dog"),
        ("a dog running away from a cat", "dog cat", ""),
        ("a red car and no blue cars", "car", ""),
    ],
)
def test_what_is_ruled_out_is_neither_a_cue_nor_imagined(engine, text, labels, absent):
    description, scene = described(engine, text), engine.imagine(text=text, size=12)
    assert description.labels == scene.cues == tuple(labels.split())
    assert description.absent == tuple(absent.split())
    assert not set(description.absent) & set(scene.imagined)


def test_a_kind_is_ruled_out_with_all_its_members(engine):
    absent = set(described(engine, "a desk with no animals").absent)
    assert {"cat", "dog", "horse", "sheep", "bird", "owl"} <= absent
    assert not absent & {"mouse", "person", "car"}


def test_colours_and_kinds_stay_with_their_objects(engine):
    description = described(engine, "a child and a man by a red car, a blue one and an orange and white cat")
    assert description.colours == {"car#1": "red", "car#2": "blue", "cat": "orange"}
    assert description.kinds == {"person#1": "man", "person#2": "child"}  # the first object is the largest
    assert described(engine, "an orange next to a gray cat").labels == ("orange", "cat")


def test_a_thing_that_the_graph_lacks_is_described_but_is_no_cue(engine):
    assert described(engine, "a cat on a settee").labels == ("cat", "sofa")
    assert engine.imagine(text="a cat on a settee").cues == ("cat",)


def test_words_without_effect_are_reported(engine):
    text = "a photo of a big, fluffy dog chasing a zxqj and sitting on the beach"
    assert engine.resolve(text).ignored == ("big", "fluffy", "chasing", "zxqj")


def test_company_decides_a_close_call(engine):
    assert described(engine, "a bat and an owl").labels == ("bat (animal)", "owl")
    assert described(engine, "a bat and a ball").labels == ("bat (club)", "ball")
    assert engine.imagine(text="a computer mouse").cues == ("computer", "mouse")


def test_a_text_with_no_cue_names_its_unknown_words_and_offers_labels(engine):
    with pytest.raises(NotFound, match=r'no label for "morse"\. Did you mean .*"horse"') as caught:
        engine.imagine(text="a morse with no pillow")
    assert "pip install" not in str(caught.value)
    with pytest.raises(NotFound, match="only rules things out"):
        engine.imagine(text="no cats")


@pytest.mark.parametrize("seed", range(30))
def test_a_composed_sentence_gives_back_what_it_was_composed_of(engine, seed):
    rng = random.Random(seed)
    labels = rng.sample(["cat", "dog", "bowl", "chair", "vase", "book", "boat", "horse", "car"], 5)
    counts = {label: rng.randint(1, 9) for label in labels[:4]}
    names = [f"{count} {label}s" if count > 1 else f"a {label}" for label, count in counts.items()]
    wordings = {"on top of": "on", "beneath": "under", "next to": "beside", "on the left of": "left of"}
    one, two = rng.choices(list(wordings), k=2)
    verb, join = rng.choice(["", "standing", "that is", "sleeping"]), rng.choice([" and", ",", ";", " while"])
    text = f"{names[0]} {verb} {one} {names[1]}{join} {names[2]} {two} {names[3]}, without {labels[4]}s"
    description = described(engine, text)
    assert (description.counts, description.absent) == (counts, (labels[4],))
    assert description.relations == (
        (labels[0], wordings[one], labels[1]),
        (labels[2], wordings[two], labels[3]),
    )


WORDS = st.sampled_from(
    ["cat", "cats", "man", "red", "hat", "beach", "zxqj", "runs", "car's", "wheel", "2", ",", "."]
)
SMALL_WORDS = st.sampled_from(sorted({kind: " ".join(words) for words, kind in WORDINGS.items()}.values()))
COMMON = st.sampled_from(
    ["a", "the", "one", "another", "and", "of", "with", "it", "no", "not", "on", "between"]
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(WORDS | SMALL_WORDS | COMMON, min_size=1, max_size=14))
def test_any_words_give_a_description_that_speaks_only_of_its_own_objects(engine, words):
    description = described(engine, " ".join(words))
    ids = {f"{label}#{at + 1}" for label, count in description.counts.items() for at in range(count)}
    named = {*description.colours, *description.kinds}
    for subject, _, other in description.relations:
        named |= {subject, *([other] if isinstance(other, str) else other)}
    assert named <= ids | set(description.labels)
    assert set(description.counts) <= set(description.labels) - set(description.absent)


def test_the_command_shows_arguments_that_give_the_same_layout(capsys):
    def run(*arguments):
        assert main([*arguments, "--corpus", str(SMALL_DEMO)]) == 0
        return capsys.readouterr()

    text = "two fluffy grey cats between a desk and a settee, and a woman with no dog"
    shown = run("resolve", text).out
    arguments = shlex.split(shown.partition("imagine:\n")[2].splitlines()[0])
    options = "--layout", "--seed", "1", "--json"
    by_text = run("imagine", "--text", text, *options)
    assert "Not used: fluffy" in shown and "Not used: fluffy" in by_text.err
    assert (
        json.loads(run("imagine", *arguments, *options).out)["layout"]["objects"]
        == json.loads(by_text.out)["layout"]["objects"]
    )
