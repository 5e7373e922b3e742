"""Varying a scene, and the address that holds it."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.support.page_graphs import DEMO, PLAIN


def test_each_control_steers_and_the_address_holds_them_all(explorer, client):
    explorer.open(cue="mouse")
    for solver in client.solvers():
        assert explorer.card(solver.name) == client.imagine("mouse", solver=solver.name, seed=1).imagined
    explorer(".solver:has([value=coherencer])").click()
    explorer.settle()
    explorer.enter("#size", "4")
    explorer.enter("[name=threshold]", "0.5")
    explorer("#steering summary").click()
    explorer.enter("#seed", "7")
    explorer.enter("#exclude", "desk")
    explorer(".sense[value='2']").click()
    explorer.enter("#alternatives", "3")
    options = {"solver": "coherencer", "size": 4, "threshold": 0.5, "seed": 7, "exclude": "desk", "sense": 2}
    first, second, _ = client.imagine("mouse", alternatives=3, **options).alternatives
    assert explorer.scene() == first.labels
    explorer("#ranked button").nth(1).click()
    assert explorer.scene() == explorer.drawn() == second.labels

    explorer.reload()
    assert explorer.scene() == second.labels
    expect(explorer("[name=threshold]")).to_have_value("0.5")
    expect(explorer(".sense[aria-pressed=true]")).to_have_attribute("value", "2")
    explorer.page.go_back()
    expect(explorer("#labels .label")).to_have_text(list(first.labels))
    explorer.page.go_forward()
    expect(explorer("#labels .label")).to_have_text(list(second.labels))

    explorer("#steering summary").click()
    explorer.enter("#allow", "cheese")
    assert explorer.scene() == ("mouse", "cheese")
    explorer.click("Imagine it without cheese")
    expect(explorer("#shortfall")).to_have_text("No label is left to imagine.")


def test_an_address_of_the_first_release_shows_what_it_did(explorer, client):
    options = {"graph": DEMO, "solver": "coherencer", "size": 4, "seed": 7, "sense": 2, "exclude": "tail"}
    allow = ["cheese", "cat", "tail", "whiskers", "crumbs", "hole", "floor"]
    view = {"alternatives": 3, "rank": 2, "focus": "mouse", "step": 2, "coherencer.threshold": 0.9}
    explorer.open(cue="Mouse", allow=allow, **options, **view)
    scene = client.imagine("mouse", allow=allow, threshold=0.9, alternatives=3, **options)
    assert explorer.scene() == explorer.drawn() == scene.alternatives[1].labels
    assert explorer.texts(".node[aria-pressed=true] > title") == ("mouse",)
    expect(explorer("#step")).to_have_value("2")
    expect(explorer("#strays")).to_be_empty()


def test_re_roll_gives_another_scene_and_layout_each_time_for_every_solver(explorer, client):
    for solver in client.solvers():
        explorer.open(cue="mouse", solver=solver.name, **{"coherence-net.max_iterations": 2})
        pictures = [explorer.pictured()]
        for _ in range(2):
            explorer.click("Re-roll")
            pictures.append(explorer.pictured())
        for a, b in combinations(pictures, 2):
            assert a.keys() != b.keys(), solver.name
            assert a["mouse"] != b["mouse"], solver.name
    explorer.click("Typical")
    assert explorer.pictured() == pictures[0]


def test_typical_keeps_the_count_of_alternatives_and_the_focus(explorer):
    explorer.open(cue="mouse", solver="top-n", alternatives=3, focus="mouse")
    before = explorer.state()
    explorer.click("Re-roll")
    explorer("#typical").press("Enter")
    assert explorer.state() == before
    expect(explorer("#re-roll")).to_be_focused()


def test_a_re_rolled_address_repeats_what_the_service_draws(explorer, client):
    explorer.open(cue="mouse")
    explorer.click("Re-roll")
    explorer.reload()
    state = explorer.state()
    assert (state["temperature"], "rank" in state) == (["1"], False)
    scene = client.imagine("mouse", solver="evidence", temperature=1, seed=int(state["seed"][0]), layout=True)
    assert explorer.scene() == scene.labels
    assert explorer.pictured()["mouse"] == pytest.approx(list(scene.layout.boxes["mouse"]), abs=0.002)


def test_a_slow_click_straight_after_typing_is_not_lost(explorer):
    explorer.open(cue="mouse")
    targets = {"sense": ".sense[value='2']", "solver": "[value=random]", "rank": "#ranked > :nth-child(2)"}
    for size, (key, target) in enumerate(targets.items(), 6):
        explorer("#size").fill(str(size))
        explorer(target).click(delay=400)
        assert key in explorer.state()
        assert len(explorer.scene()) == size


def test_a_refused_value_leaves_its_field_and_is_explained_beside_it(explorer):
    explorer.page.set_viewport_size({"width": 360, "height": 740})
    explorer.open(cue="mouse", solver="thagard")
    explorer("#steering summary").click()
    before = explorer.state()
    for selector, refused, kept, bounds in [
        ("#size", "99", "5", "2 to 32"),
        ("#size", "2.5", "5", "2 to 32"),
        ("#seed", "9" * 20, "1", "0 to "),
        ("[name=decay]", "55", "0.05", "0 to 1"),
        ("[name=decay]", "little", "0.05", "0 to 1"),
        ("[name=window]", "1,5", "10", "1 to 100"),
        ("[name=window]", "500", "10", "1 to 100"),
    ]:
        field = explorer(f".field:has({selector})")
        explorer(selector).evaluate("(input) => input.scrollIntoView({ block: 'center' })")
        expect(field.locator(".bounds")).to_contain_text(bounds)
        explorer.enter(selector, refused)
        expect(explorer(selector)).to_have_value(kept)
        expect(field.get_by_role("alert")).to_contain_text(f"not {refused}")
        expect(field.get_by_role("alert")).to_be_in_viewport(ratio=1)
        assert explorer.state() == before
    explorer.enter("[name=max_activation]", "-5")  # within its range, so only the server can refuse it
    expect(explorer("#parameter-problem")).to_contain_text("must be below max_activation")
    expect(explorer("#parameter-problem")).to_be_in_viewport(ratio=1)
    explorer("[name=window]").fill("500")
    explorer.click("Reset")
    assert explorer.state() == before
    expect(explorer("[name=window]")).to_have_value("10")
    expect(explorer("#chosen [role=alert]:visible")).to_have_count(0)
    expect(explorer.page.get_by_role("button", name="Reset")).to_be_focused()


def test_a_comma_is_a_decimal_comma_or_parts_a_whole_numbers_thousands(explorer):
    explorer.open(cue="mouse", solver="thagard", **{"thagard.stabilised": "true"})
    for name, typed, meant in ("tolerance", "0,001", "0.001"), ("max_iterations", "1,000", "1000"):
        explorer.enter(f"[name={name}]", typed)
        assert explorer.state()[f"thagard.{name}"] == [meant]


def test_a_bad_value_in_the_address_is_explained(explorer):
    for state, words in [
        ({"size": 99}, "size must be a whole number, 2 to 32, not 99"),
        ({"seed": "x"}, "seed must be a whole number"),
        ({"sense": 9}, "sense must be"),
        ({"solver": "nope"}, "Unknown solver"),
        ({"graph": "nope"}, "nope"),
        ({"solver": "coherencer", "coherencer.threshold": "NaN"}, "threshold must be a finite number"),
        ({"seed": "9" * 20}, "seed must be a whole number, 0 to 18,446,744,073,709,551,615"),
    ]:
        explorer.open(cue="mouse", **state)
        expect(explorer("[role=alert]:visible").first).to_contain_text(words)
    explorer.click("Use the default")
    assert len(explorer.scene()) == 5
    explorer.open(cue="mouse", **{"evidence.temperature": 55})
    explorer.click("Use the default")
    assert explorer.state() == {"cue": ["mouse"], "graph": [DEMO]}


def test_a_misspelt_key_in_the_address_is_pointed_out_and_can_be_mended(explorer):
    for stray, meant in [
        ("coherencer.treshold", "coherencer.threshold"),
        ("cohrencer.threshold", "coherencer.threshold"),
        ("threshold", "coherencer.threshold"),
        ("temprature", "temperature"),
    ]:
        explorer.open(cue="mouse", solver="coherencer", **{stray: 0.5})
        expect(explorer("#strays")).to_contain_text(stray)
        explorer.click(f"Use {meant}")
        assert explorer.state() == {
            "cue": ["mouse"],
            "graph": [DEMO],
            "solver": ["coherencer"],
            meant: ["0.5"],
        }
    explorer.open(cue="mouse", cues="cat", pin="1,2,mouse", exclude="Straße", zzz=1, text="", blank="")
    explorer.click("Use cue")
    for _ in "zzz", "pin", "exclude":
        explorer.click("Remove it")
    assert explorer.state() == {"cue": ["mouse", "cat"], "graph": [DEMO]}
    expect(explorer(".remark:visible, .problem:visible")).to_have_count(0)


def test_a_plug_ins_parameters_of_every_type_can_be_set(explorer, client):
    explorer.open(cue="mouse", solver="alphabet")
    expect(explorer("#description")).to_have_text("The first labels in <b>name</b> order.")
    explorer("[name=backwards]").check()
    assert explorer.scene() == client.imagine("mouse", solver="alphabet", backwards=True).labels
    explorer.enter("[name=fault]", "oops")
    expect(explorer("#scene-problem")).to_contain_text("The server failed")
    assert len(explorer.card("top-n")) == 4
    explorer.click("Try again")
    assert explorer.page.evaluate("document.activeElement.closest('main') !== null")
    explorer.click("Reset")
    assert explorer.scene() == client.imagine("mouse", solver="alphabet").labels


def test_the_logo_keeps_the_graph(explorer):
    explorer.open(graph=PLAIN, cue="horse")
    explorer("h1 a").click()
    assert explorer.state() == {"graph": [PLAIN]}
    expect(explorer("#welcome")).to_be_visible()


def test_the_focus_stays_on_a_control_that_is_redrawn(explorer):
    explorer.open(cue="mouse")
    for selector in ".sense[value='2']", "#ranked > :nth-child(2)", ".node.cue":
        explorer(selector).press("Enter")
        explorer.settle()
        expect(explorer(selector)).to_be_focused()
        expect(explorer(selector)).to_have_attribute("aria-pressed", "true")


def test_alternatives_are_small_pictures(explorer, client):
    explorer.open(cue="mouse")
    scenes = client.imagine("mouse", seed=1, alternatives=4, layout=True).alternatives
    for button, scene in zip(explorer("#ranked button").all(), scenes, strict=True):
        drawn = button.locator("[data-id]").evaluate_all("groups => groups.map((group) => group.dataset.id)")
        assert sorted(drawn) == sorted(each.id for each in scene.layout.objects)
        assert tuple(button.locator(".label").all_text_contents()) == scene.imagined
