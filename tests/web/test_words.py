"""Typing cues: words, exact labels, completion, and the remarks on them."""

from playwright.sync_api import expect

from tests.support.page_graphs import DEMO, PLAIN


def test_a_sentence_gives_a_picture_and_says_which_labels_it_took(explorer, client):
    explorer.open()
    expect(explorer("#cues")).to_be_focused()
    text = "two dogs sleeping on the beach without sand, a xylograph"
    explorer.page.keyboard.insert_text(text)
    explorer.page.keyboard.press("Enter")
    scene = client.imagine(text=text, seed=1, layout=True)
    for _ in "as typed", "from the address":
        assert explorer.scene() == scene.labels
        assert explorer.pictured().keys() == {each.id for each in scene.layout.objects} >= {"dog", "dog#2"}
        assert explorer.texts("#taken li > span:first-child") == (
            *(text, "Left out sand", "No label matches xylograph", "Not used: sleeping"),
        )
        explorer.reload()
    expect(explorer("#canvas svg")).to_be_in_viewport(ratio=0.9)
    explorer.page.go_back()
    expect(explorer("#welcome")).to_be_visible()


def test_details_follow_later_sentences_and_go_with_their_labels(explorer):
    def details():
        return explorer.state().get("detail", [])

    explorer.open(text="two cats under a red table, and a dragon")
    assert explorer.state()["cue"] == ["cat", "table"]
    assert {"cat", "cat#2", "dragon"} <= explorer.pictured().keys()
    expect(explorer("#taken")).to_contain_text("dragon is drawn, but is no cue")
    explorer.enter("#cues", "a cat on the table")
    assert sorted(details()) == [
        *("cat,count,1", "cat,on,table", "dragon,count,1", "table,colour,red", "table,count,1"),
    ]
    assert "cat#2" not in explorer.pictured()
    explorer.click("Remove red table")
    explorer.click("Remove cat")
    assert details() == ["dragon,count,1", "table,count,1"]
    explorer.click("Remove table")
    assert not details()

    explorer.open(graph=PLAIN, text="two dogs beside a horse")
    explorer.click("dog, spaniel", "#taken")
    assert "dog%2C spaniel,beside,horse" in details()
    assert "dog, spaniel#2" in explorer.pictured()


def test_a_starter_shows_the_scene_that_it_leads_to(explorer):
    explorer.open()
    assert explorer(".starter svg").count() == 6
    promised = explorer.texts("#starters > :last-child .label")
    explorer(".starter").last.click()
    assert explorer.scene() == promised


def test_an_inexact_word_offers_its_other_matches_and_an_unknown_one_says_so(explorer):
    explorer.open(graph=PLAIN, text="dogs")
    assert explorer.state()["cue"] == ["dog - non-specific"]
    explorer.click("dog, spaniel", "#taken")
    assert explorer.state()["cue"] == ["dog, spaniel"]
    expect(explorer("#taken")).to_contain_text("Took dog, spaniel for dogs")

    explorer.enter("#cues", "fi")
    expect(explorer("#taken")).to_contain_text("No label of this graph matches fi.")
    assert explorer.scene()[0] == "dog, spaniel"
    explorer.click("field", "#taken")
    assert explorer.state()["cue"] == ["dog, spaniel", "field"]

    explorer.click("Clear")
    explorer("#cues").fill("horses")
    explorer.click("Imagine")
    assert explorer.state()["cue"] == ["horse"]


def test_imagine_also_takes_what_is_typed_in_the_steering(explorer):
    explorer.open(cue="mouse")
    explorer("#steering summary").click()
    explorer("#exclude").fill("desk")
    explorer.click("Imagine")
    assert explorer.state()["exclude"] == ["desk"]


def test_completion_uses_the_services_ranking_and_the_keyboard_picks_from_it(explorer, client):
    explorer.open()
    keyboard = explorer.page.keyboard
    keyboard.insert_text("mice")
    ranked = tuple(label.name for label in client.labels("mice", limit=8, loose=True))
    assert explorer.texts("#cues-options .label") == ranked
    keyboard.press("ArrowDown")
    keyboard.press("Enter")
    assert explorer.state() == {"cue": ["mouse"], "graph": [DEMO]}
    explorer.enter("#cues", "Cheese")
    assert explorer.state() == {"cue": ["mouse", "cheese"], "graph": [DEMO]}
    keyboard.press("Backspace")
    assert explorer.state()["cue"] == ["mouse"]


def test_no_key_takes_a_suggestion_that_was_for_earlier_text(explorer):
    explorer.open()
    keyboard = explorer.page.keyboard
    keyboard.insert_text("c")
    assert explorer.texts("#cues-options .label")[0] != "church"
    explorer.hold_back("SearchLabels")
    keyboard.type("hurc")
    keyboard.press("ArrowDown")
    keyboard.press("Enter")
    assert "cue=" not in explorer.page.url
    explorer.release()
    assert explorer.state()["cue"] == ["church"]


def test_completion_says_why_it_fails(explorer):
    explorer.open(graph="nope")
    explorer("#cues").fill("m")
    expect(explorer("#cues-options")).to_contain_text('"nope"')


def test_an_entry_that_changes_nothing_loses_nothing(explorer):
    explorer.open(cue="mouse", exclude="desk", sense=2, alternatives=3, rank=2)
    before = explorer.state()
    explorer("#steering summary").click()
    explorer("#allow").press("Backspace")
    explorer.enter("#cues", "mouse")
    explorer.enter("#cues", " Mouse")
    explorer.enter("#exclude", "DESK")
    assert explorer.state() == before
    explorer.enter("#cues", "mice")
    assert before.items() <= explorer.state().items()
    explorer.open(cue=["mouse", "Mouse"])
    assert explorer(".picker .chip").count() == 1


def test_an_unknown_cue_in_the_address_can_be_mended_or_removed(explorer):
    for fix, cues in ("keyboard", ("desk", "keyboard", "mouse")), ("Remove it", ("desk", "mouse")):
        explorer.open(cue=["Desk", "keybord", "mouse"])
        expect(explorer("#problem")).to_contain_text('no label "keybord"')
        expect(explorer("#results")).to_be_hidden()
        explorer.click(fix, "#problem")
        expect(explorer("#labels .cue:visible")).to_have_text(list(cues))


def test_unknown_labels_in_the_steering_are_named_with_their_fixes(explorer):
    explorer.open(cue="mouse", exclude=["Keybaord", "desk"], allow="cat,cheese")
    spelling, comma = explorer.texts("#remarks p")
    assert 'no label "keybaord". Did you mean "keyboard"' in spelling
    assert "A comma does not part labels" in comma
    assert explorer.texts(".chip.unknown .label") == ("Keybaord", "cat,cheese")
    explorer.click("keyboard", "#remarks")
    explorer.click("Split it at the commas")
    assert (explorer.state()["exclude"], explorer.state()["allow"]) == (
        ["keyboard", "desk"],
        ["cat", "cheese"],
    )
    assert sorted(explorer.scene()) == ["cat", "cheese", "mouse"]
    expect(explorer("#remarks")).to_be_empty()


def test_a_word_with_no_match_offers_near_labels(explorer):
    explorer.open(text="keybrd")
    explorer.click("keyboard", "#taken")
    assert explorer.scene()[0] == "keyboard"


def test_a_cue_that_is_also_excluded_is_remarked_on(explorer):
    explorer.open(cue=["mouse", "desk"], exclude="Desk")
    expect(explorer("#remarks")).to_contain_text("desk is both a cue and excluded")
    explorer.click("Stop excluding it")
    expect(explorer("#remarks")).to_be_empty()


def test_cues_that_never_meet_and_rare_cues_are_remarked_on_with_their_fixes(explorer):
    explorer.open(graph=PLAIN, cue=["piano", "horse"])
    assert explorer.texts("#remarks p") == (
        "piano and horse never share an image, so no image holds this scene.",
        "piano is on only 1 image, but instrument, piano is on 30 images.",
    )
    explorer.click("Use instrument, piano")
    explorer.click("Drop horse")
    assert explorer.state()["cue"] == ["instrument, piano"]
    expect(explorer("#remarks")).to_be_empty()
