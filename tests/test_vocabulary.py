"""The vocabulary's table is consistent, and labels find their entries."""

import pytest

from reverie.drawing.shapes import shapes
from reverie_graph.labels import normalise
from reverie_graph.vocabulary import entries, entry_for, kinds, senses
from reverie_graph.vocabulary.table import COLUMNS, TABLE

BODIES = {"thing", "part", "worn"}
WORN_AT = {"head", "eyes", "neck", "torso", "body", "waist", "legs", "feet", "hands", "back"}


def names_of(found):
    return [entry.name for entry in found]


def is_well_placed(entry):
    table, items = entries(), entry.at.split(",")
    match entry.sort, entry.support:
        case "thing", "ground" | "water":
            return entry.at in {"", "held", "ridden", "far"}
        case "thing", "surface":
            return all(holder in table and table[holder].top for holder in items)
        case "thing", "wall":
            return 0 <= float(entry.at) <= 3
        case ("thing", "air" | "ceiling") | ("quality", ""):
            return not entry.at
        case "worn", "wearer":
            return entry.at in WORN_AT
        case "part", "wearer":
            owners, _, where = entry.at.partition(":")
            return set(owners.split(",")) <= table.keys() and where in {
                "top",
                "bottom",
                "front",
                "back",
                "middle",
            }
        case "stuff", _:
            return entry.at in {"sky", "far", "wall", "ceiling", "ground", "water"}
        case "place", "":
            return items[0] in {"indoors", "outdoors"} and all(
                table[name].sort == "stuff" for name in items[1:]
            )
    return False


def test_each_row_has_its_own_name_and_no_stray_cell():
    lines = TABLE.read_text("utf-8").splitlines()[1:]
    rows = [line.split("\t") for line in lines if line and not line.startswith("#")]
    assert [row[0] for row in rows] == list(entries())
    assert [row[0] for row in rows if len(row) > COLUMNS] == []


def test_each_name_is_spelled_as_a_label_and_finds_its_entry_once():
    for entry in entries().values():
        for name in {entry.name, *entry.names}:
            assert name == normalise(name)
            assert senses(name).count(entry) == 1, name


def test_each_entry_has_a_place_that_suits_its_sort():
    assert [entry.name for entry in entries().values() if not is_well_placed(entry)] == []


def test_what_has_a_body_has_a_size():
    for entry in entries().values():
        assert (entry.height > 0 and entry.width > 0) == (entry.sort in BODIES), entry.name
        assert 0 <= entry.top <= 1, entry.name


def test_each_later_sense_can_be_reached_by_its_company():
    for entry in entries().values():
        if entry.name != entry.word:
            assert entry_for(entry.word, entry.company) is entry


def test_company_is_spelled_as_the_words_of_rows():
    words = {entry.word for entry in entries().values()}
    assert {label for entry in entries().values() for label in entry.company} - words == set()


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("TV", "television"),
        ("couches", "sofa"),
        ("lorries", "truck"),
        ("windowpane", "window"),
        ("hot_dog", "hot dog"),
        ("teddy-bears", "teddy bear"),
        ("t shirt", "t-shirt"),
        ("women", "woman"),
        ("knives", "knife"),
        ("tomatoes", "tomato"),
        ("buses", "bus"),
        ("glasses", "glasses"),
        ("mouse (computer)", "mouse (computer)"),
    ],
)
def test_a_label_finds_its_entry(label, name):
    assert entry_for(label).name == name


@pytest.mark.parametrize("label", ["", "s", "zyzzyva", "carss", "dog star"])
def test_an_unknown_label_has_no_sense(label):
    assert senses(label) == ()
    assert entry_for(label, ["cat"]) is None


@pytest.mark.parametrize(
    ("label", "company", "name"),
    [
        ("mouse", [], "mouse"),
        ("mouse", ["sky"], "mouse"),
        ("mice", ["keyboards"], "mouse (computer)"),
        ("mouse", ["cheese", "kitten", "desk"], "mouse"),
        ("bat", ["cave"], "bat"),
        ("bat", ["bat", "umpire"], "baseball bat"),
        ("trunk", ["elephant"], "trunk (elephant)"),
        ("lake", ["place"], "lake (place)"),
    ],
)
def test_company_chooses_the_sense(label, company, name):
    assert entry_for(label, company).name == name


def test_an_entry_inherits_what_it_leaves_blank():
    labrador, dog = entry_for("labrador"), entry_for("dog")
    assert names_of(kinds(labrador)) == ["dog", "mammal", "animal"]
    assert (labrador.height, labrador.support, labrador.drawing) == (dog.height, "ground", "dog")


def test_a_dash_stops_inheritance():
    blower = entry_for("leaf blower")
    assert kinds(blower)[0].drawing
    assert not blower.drawing


@pytest.mark.parametrize(
    ("compound", "word"), [("hot dog", "dog"), ("teddy bear", "bear"), ("sea lion", "lion")]
)
def test_a_compound_is_no_kind_of_its_last_word(compound, word):
    assert word not in names_of(kinds(entry_for(compound)))


def test_each_drawing_is_a_shape():
    assert {entry.drawing for entry in entries().values() if entry.drawing} - shapes().keys() == set()


def test_a_compound_may_be_written_as_one_word():
    assert senses("gasmasks") == senses("gas mask") != ()
