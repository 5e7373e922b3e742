"""Adding to a scene, and a daydream."""

import pytest
from playwright.sync_api import expect


def test_adding_leaves_what_is_there_where_it_is(explorer, client):
    explorer.open(cue="mouse", pin="0.1,0.6,0.2,0.7,mouse", temperature=1, seed=4)
    for about in None, "mouse":
        labels, before = explorer.scene(), explorer.pictured()
        explorer("#about").select_option(about or "")
        explorer.click("Add a thing")
        assert explorer.scene() == explorer.drawn() == client.elaborate(labels, about=about, seed=4).labels
        assert {id: explorer.pictured()[id] for id in before} == before
    added, grown = explorer.scene()[-1], explorer.pictured()
    explorer.page.get_by_role("button", name=f"Pin {added}", exact=True).press("ArrowUp")
    explorer.reload()
    moved = explorer.pictured()
    assert moved.pop(added)[1] == pytest.approx(grown.pop(added)[1] - 0.02, abs=0.002)
    assert moved == grown
    explorer.click(f"Remove {added}")
    assert explorer.pictured() == before


def test_adding_says_when_nothing_is_left(explorer):
    explorer.open(cue="mouse", allow="cheese")
    explorer.click("Add a thing")
    expect(explorer("#nothing-added")).to_contain_text("Nothing more")


def test_a_daydream_is_stepped_through_as_pictures(explorer, client):
    scenes = client.wander("mouse", 8, seed=1, layout=True)
    explorer.open(cue="mouse")
    explorer.click("Daydream")
    expect(explorer("#dream-picture")).to_be_in_viewport(ratio=0.9)
    assert explorer.texts("#dream-steps .label") == tuple(scene.cues[0] for scene in scenes)
    for step, scene in (
        ("Next scene", scenes[1]),
        (scenes[3].cues[0], scenes[3]),
        ("Previous scene", scenes[2]),
    ):
        explorer.click(step, "#daydream")
        assert explorer.texts("#dream-link .label") == scene.labels
        assert set(explorer.texts("#dream-picture [data-id] > title")) == set(scene.labels)
    explorer.reload()
    assert explorer.texts("#dream-link .label") == scenes[2].labels
    explorer.click("Daydream")
    expect(explorer("#daydream")).to_be_hidden()
