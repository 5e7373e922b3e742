"""The explorer in Chromium, checked against the gRPC client."""

import itertools

import pytest
from playwright.sync_api import expect

from reverie_graph.store.graph_store import GraphStore
from tests.support.page_graphs import DEMO, ODD, ODD_LABELS

BOXES = "elements => elements.map(element => element.getBoundingClientRect().toJSON())"


def shown(labels):
    return tuple(label.replace("\x1b", "\\u001b").replace("\u202e", "\\u202e") for label in labels)


def test_a_cue_typed_by_keyboard_brings_every_solvers_scene(explorer, client):
    explorer.open()
    expect(explorer("#starters button").first).to_be_visible()
    keyboard = explorer.page.keyboard
    keyboard.insert_text("mous")
    expect(explorer("#cues-options .label").first).to_have_text("mouse")
    keyboard.press("ArrowDown")
    keyboard.press("Enter")
    assert explorer.state() == {"cue": ["mouse"], "graph": [DEMO]}
    solvers = [solver.name for solver in client.solvers()]
    assert "alphabet" in solvers
    for solver in solvers:
        assert explorer.card(solver) == client.imagine("mouse", solver=solver, seed=1).imagined

    for _ in range(5):  # size, seed, re-roll, steering, solvers
        keyboard.press("Tab")
    keyboard.press("ArrowRight")
    assert explorer.drawn() == client.imagine("mouse", solver="top-n", seed=1).labels
    keyboard.press("Tab")
    keyboard.press("Enter")
    expect(explorer(".node.cue[aria-pressed=true]")).to_be_focused()

    explorer.enter("#cues", "Cheese")
    assert explorer.drawn() == client.imagine(["mouse", "cheese"], solver="top-n", seed=1).labels
    keyboard.press("Backspace")
    assert explorer.state()["cue"] == ["mouse"]


def test_the_drawing_has_each_probability_and_each_missing_link(explorer, client):
    explorer.open(cue="mouse", solver="top-n")
    score = client.score(explorer.drawn())
    arrows = dict(title.split(" = ") for title in explorer.texts("#drawing .arrow title"))
    assert {name: float(p) for name, p in arrows.items()} == {
        f"P({b} | {a})": pytest.approx(p, rel=0.005)
        for a, row in zip(score.labels, score.probabilities, strict=True)
        for b, p in zip(score.labels, row, strict=True)
        if p
    }
    assert explorer("#drawing .figure").count() == len(arrows)
    assert score.missing_pairs
    assert explorer.texts("#drawing .missing title") == tuple(
        f"P({b} | {a}) = 0.00" for a, b in score.missing_pairs
    )
    expect(explorer("#facts")).to_contain_text(f"Images that do hold it{score.images}")


def test_each_control_steers_and_the_address_holds_them_all(explorer, client):
    explorer.open(cue="mouse", solver="coherencer")
    explorer.enter("#size", "4")
    explorer.enter("[name=threshold]", "0.5")
    explorer("#re-roll").click()
    seed = int(explorer("#seed").input_value())
    assert seed != 1
    explorer.enter("#seed", "7")
    explorer("#steering summary").click()
    explorer.enter("#exclude", "desk")
    explorer(".sense[value='2']").click()
    explorer.enter("#alternatives", "3")
    options = {"solver": "coherencer", "size": 4, "threshold": 0.5, "seed": 7, "exclude": "desk", "sense": 2}
    first, second, _ = client.imagine("mouse", alternatives=3, **options).alternatives
    assert explorer.drawn() == first.labels
    explorer("#ranked button").nth(1).click()
    assert explorer.drawn() == second.labels

    explorer.page.reload()
    expect(explorer("#drawing .node > title")).to_have_text(list(second.labels))
    expect(explorer("[name=threshold]")).to_have_value("0.5")
    expect(explorer(".sense[aria-pressed=true]")).to_contain_text("Sense 2")
    explorer.page.go_back()
    expect(explorer("#drawing .node > title")).to_have_text(list(first.labels))
    explorer.page.go_forward()
    expect(explorer("#drawing .node > title")).to_have_text(list(second.labels))

    explorer("#steering summary").click()
    explorer.enter("#allow", "cheese")
    assert explorer.drawn() == ("mouse", "cheese")
    explorer.enter("#exclude", "cheese")
    expect(explorer("#scene-problem")).to_have_text("No label is left to imagine.")


def test_a_plug_ins_parameters_of_every_type_can_be_set(explorer, client):
    explorer.open(cue="mouse", solver="alphabet")
    expect(explorer("#description")).to_have_text("The first labels in <b>name</b> order.")
    explorer("[name=backwards]").check()
    assert explorer.drawn() == client.imagine("mouse", solver="alphabet", backwards=True).labels
    explorer.enter("[name=fault]", "oops")
    expect(explorer("#scene-problem")).to_contain_text("The server failed")
    assert len(explorer.card("top-n")) == 4
    explorer.page.get_by_role("button", name="Reset").click()
    assert explorer.drawn() == client.imagine("mouse", solver="alphabet").labels


def test_a_trace_plays_step_by_step_to_the_scene(explorer, client):
    options = {"solver": "thagard", "seed": 1, "max_iterations": 4}
    steps = list(client.trace("mouse", **options))
    explorer.open(cue="mouse", solver="thagard", step=1, **{"thagard.max_iterations": 4})
    assert explorer.texts("#step-view .imagined") == steps[0].imagined
    explorer("#later").click()
    assert explorer.state()["step"] == ["2"]
    assert explorer.texts("#step-view .imagined") == steps[1].imagined
    bars = zip(explorer.texts(".bar .label"), explorer.texts(".bar b"), strict=True)
    for label, figure in bars:
        assert float(figure) == pytest.approx(steps[1].vectors["activation"][label], abs=0.0005)
    explorer("#play").click()
    expect(explorer("#step-count")).to_have_text(f"{len(steps)} / {len(steps)}")
    expect(explorer("#play")).to_have_text("Play")
    assert explorer.texts("#step-view .imagined") == explorer.drawn()[1:]


def test_errors_are_shown_and_a_near_spelling_mends_the_right_cue(explorer):
    explorer.open(cue=["Desk", "keybord", "mouse"])
    expect(explorer("#problem")).to_contain_text('no label "keybord"')
    expect(explorer("#results")).to_be_hidden()
    explorer("#problem").get_by_role("button", name="keyboard").click()
    expect(explorer("#results")).to_be_visible()
    assert explorer.drawn()[:3] == ("desk", "keyboard", "mouse")
    for fragment, words in [
        ("size=99", "size must be from 2 to 32"),
        ("seed=x", "seed"),
        ("sense=9", "sense must be"),
        ("solver=nope", "Unknown solver"),
        ("graph=nope", "nope"),
        ("solver=coherencer&coherencer.threshold=NaN", "threshold must be a finite number"),
    ]:
        explorer.page.goto(f"{explorer.url}#cue=mouse&{fragment}")
        expect(explorer("[role=alert]:visible")).to_contain_text(words)


def test_a_lost_server_is_reported_and_can_be_tried_again(explorer):
    explorer.open()
    explorer.page.context.set_offline(True)
    explorer.enter("#cues", "mouse")
    expect(explorer("#problem")).to_contain_text("does not answer")
    explorer.page.context.set_offline(False)
    explorer("#problem button").click()
    expect(explorer("#drawing .node")).to_have_count(5)


def test_a_late_answer_never_replaces_a_newer_one(explorer, client):
    # Answers about "bow" are held back after they have arrived, where cancelling cannot reach them.
    explorer.page.add_init_script("""
        const send = fetch, held = new Promise((resolve) => (window.release = resolve));
        window.fetch = async (address, options) => {
            if (!options?.body?.includes('"bow"')) return send(address, options);
            const text = await (await send(address, { ...options, signal: null })).text();
            document.body.dataset.held = Number(document.body.dataset.held ?? 0) + 1;
            return { ok: true, text: () => held.then(() => text) };
        };
    """)
    explorer.page.goto(f"{explorer.url}#cue=bow")
    expect(explorer("body")).to_have_attribute("data-held", str(len(client.solvers()) + 3))
    explorer.page.goto(f"{explorer.url}#cue=bank")
    expect(explorer("#drawing .node > title")).to_have_text(list(client.imagine("bank", seed=1).labels))
    expect(explorer("#facts")).to_contain_text("do hold")
    before = explorer.texts("#results")
    explorer.page.evaluate("release(); new Promise((resolve) => setTimeout(resolve))")
    assert explorer.texts("#results") == before


def test_labels_stay_text(explorer):
    explorer.open()
    explorer("#graph").select_option(ODD)
    for label in ODD_LABELS[:7]:
        explorer("#cues").fill(label[:9])
        explorer("#cues-options li").first.click()
    explorer.enter("#size", "11")
    explorer.page.reload()
    expect(explorer("#drawing .node")).to_have_count(11)
    assert explorer.drawn()[:7] == shown(ODD_LABELS[:7])
    assert sorted(explorer.drawn()) == sorted(shown(ODD_LABELS))
    assert explorer("main img, select i").count() == 0
    explorer.page.set_viewport_size({"width": 360, "height": 740})
    assert explorer.page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize(
    "state",
    [
        {"cue": "bow"},
        {"cue": "mouse", "solver": "thagard", "thagard.stabilised": "true", "thagard.tolerance": "1e-7"}
        | {"seed": f"0{2**64 - 1}", "sense": 2, "exclude": "tail", "alternatives": 3, "rank": 2},
        {"graph": ODD, "cue": ODD_LABELS[:5], "allow": ODD_LABELS, "size": 11},
    ],
    ids=["plain", "steered", "odd labels"],
)
def test_the_shown_python_and_cypher_give_what_is_shown(state, explorer, neo4j):
    explorer.open(**state)
    names = {}
    exec(explorer.texts("#python")[0], names)
    assert shown(names["scene"].labels) == explorer.drawn()
    assert shown(names["steps"][-1].imagined) == explorer.texts("#step-view .imagined")
    of_senses = [label for sense in names["senses"] for label in sense.scene.imagined]
    assert shown(of_senses) == explorer.texts(".sense .chip")

    with GraphStore(neo4j.settings) as store:
        rows = list(store.query(explorer.texts("#cypher")[0], {})[1])
    assert rows
    arrows = dict(title.rsplit(" = ", 1) for title in explorer.texts("#drawing .arrow title"))
    assert {name: float(p) for name, p in arrows.items()} == {
        "P({} | {})".format(*shown([b, a])): pytest.approx(p, rel=0.005) for a, b, p in rows
    }


@pytest.mark.parametrize("width", [360, 1280])
def test_scenes_of_every_size_fit_and_their_labels_keep_apart(explorer, width):
    explorer.page.set_viewport_size({"width": width, "height": 740})
    for size in (2, 3, 6, 8, 9, 32):
        explorer.page.goto(
            f"{explorer.url}#cue=mouse&solver=top-n&size={size}&coherence-net.max_iterations=1"
        )
        expect(explorer("#drawing .node")).to_have_count(size)
        assert explorer.page.evaluate("document.documentElement.scrollWidth") == width
        [frame] = explorer("#drawing svg").evaluate_all(BOXES)
        for box in explorer(".node text").evaluate_all(BOXES):
            assert frame["left"] <= box["left"] < box["right"] <= frame["right"]
            assert frame["top"] <= box["top"] < box["bottom"] <= frame["bottom"]
        for a, b in itertools.combinations(
            explorer(".node :is(circle, rect:not(.target))").evaluate_all(BOXES), 2
        ):
            assert (
                max(
                    a["left"] - b["right"],
                    b["left"] - a["right"],
                    a["top"] - b["bottom"],
                    b["top"] - a["bottom"],
                )
                > 0
            )


def test_the_page_follows_the_colour_scheme(explorer):
    explorer.open()
    for scheme, colour in [("dark", "rgb(20, 19, 27)"), ("light", "rgb(246, 245, 241)")]:
        explorer.page.emulate_media(color_scheme=scheme)
        expect(explorer("body")).to_have_css("background-color", colour)


@pytest.mark.long
@pytest.mark.parametrize(("graph", "cue"), [("ade20k", "mouse"), ("ade20k", "wall"), ("tate", "man")])
def test_real_corpora_and_their_hubs(graph, cue, explorer, client, real_loads):
    scene = client.imagine(cue, graph=graph, solver="thagard", seed=1)
    explorer.open(graph=graph, cue=cue, solver="thagard")
    assert explorer.drawn() == scene.labels
    assert explorer.texts("#step-view .imagined") == scene.imagined
    assert explorer(".sense").count() == len(client.senses(cue, graph=graph))
    assert explorer(".solver .coherence").count() == len(client.solvers())
