"""How a scene was imagined: its links, its search, and the code that repeats it."""

import ast
import json
import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from rigs.servers import neo4j_environment
from tests.support.explorer import shown
from tests.support.page_graphs import ODD, ODD_LABELS


def arrows(explorer):
    titles = (title.rsplit(" = ", 1) for title in explorer.texts("#drawing .arrow title"))
    return {name: pytest.approx(float(p), rel=0.005) for name, p in titles}


def test_the_drawing_has_each_probability_and_each_missing_link(explorer, client):
    explorer.open(cue="mouse", solver="top-n")
    score = client.score(explorer.drawn())
    assert arrows(explorer) == {
        f"P({b} | {a})": p
        for a, row in zip(score.labels, score.probabilities, strict=True)
        for b, p in zip(score.labels, row, strict=True)
        if p
    }
    assert score.missing_pairs
    assert explorer.texts("#drawing .missing title") == tuple(
        f"P({b} | {a}) = 0.00" for a, b in score.missing_pairs
    )
    expect(explorer("#facts")).to_contain_text(f"Images that do hold it{score.images}")


def test_a_trace_plays_step_by_step_to_the_scene(explorer, client):
    steps = list(client.trace("mouse", solver="thagard", seed=1, max_iterations=3))
    explorer.open(cue="mouse", solver="thagard", step=1, **{"thagard.max_iterations": 3})
    assert explorer.texts("#step-view .imagined") == steps[0].imagined
    explorer("#later").click()
    assert explorer.state()["step"] == ["2"]
    assert explorer.texts("#step-view .imagined") == steps[1].imagined
    for label, figure in zip(explorer.texts(".bar .label"), explorer.texts(".bar b"), strict=True):
        assert float(figure) == pytest.approx(steps[1].vectors["activation"][label], abs=0.0005)
    explorer("#play").click()
    expect(explorer("#step-count")).to_have_text("3 / 3")
    expect(explorer("#play")).to_have_text("Play")
    assert explorer.texts("#step-view .imagined") == explorer.scene()[1:]


def test_a_trace_says_why_its_search_ended(explorer):
    for state, words in [
        ({"solver": "evidence"}, "until the scene was full"),
        ({"solver": "top-n"}, "with no search"),
        ({"solver": "coherencer"}, "passes its threshold of 0.23"),
        ({"solver": "coherencer", "allow": "cat"}, "too few labels"),
        (
            {"solver": "thagard", "thagard.stabilised": "true"},
            "the last 10 iterations averaged under 0.005",
        ),
        (
            {"solver": "coherence-net", "coherence-net.threshold": 1, "coherence-net.max_iterations": 2},
            "stopped at its limit of 2 iterations. Its best scene does not pass its threshold of 1",
        ),
        ({"solver": "alphabet", "alphabet.steps": 3}, "gives no reason"),
    ]:
        explorer.open(cue="mouse", **state)
        assert words in explorer.texts("#trace-note")[0]


def test_coherencers_threshold_and_its_return_to_the_best_scene_are_shown(explorer, client):
    *swaps, last = client.trace("mouse", solver="coherencer", threshold=0.9, seed=1)
    best = next(step.iteration for step in swaps if set(step.imagined) == set(last.imagined))
    explorer.open(cue="mouse", solver="coherencer", **{"coherencer.threshold": 0.9})
    expect(explorer("#trace-note")).to_contain_text("ran out of labels")
    expect(explorer("#trace-note")).to_contain_text(
        f"the best scene that it had seen, that of iteration {best}."
    )
    expect(explorer("#trace-note")).to_contain_text(f"took {last.iteration} iterations")
    expect(explorer("#step-count")).to_have_text(f"{last.iteration} / {last.iteration}")
    expect(explorer(".acts")).to_have_text("Back to the best scene seen")
    expect(explorer(".series").first).to_contain_text("threshold 0.9")
    [limit], [now, *_] = explorer.boxes(".series .limit"), explorer.boxes(".series .now")
    assert limit["top"] < now["top"]


def test_thagards_flip_and_ties_are_explained_and_its_steps_are_not_joined(explorer, client):
    *_, odd, even = client.trace("mouse", solver="thagard", seed=1)
    explorer.open(cue="mouse", solver="thagard")
    expect(explorer("#trace-note")).to_contain_text("limit of 500 iterations without settling")
    expect(explorer("#trace-note")).to_contain_text("flips between two states")
    assert explorer.texts("#trace-note .label") == odd.imagined + even.imagined
    expect(explorer(".ties")).to_contain_text("so the seed chose among them")
    assert "L" not in explorer(".series .past").first.get_attribute("d")
    explorer.click("Stabilise it")
    expect(explorer("#trace-note")).not_to_contain_text("flips")


def test_the_trace_says_when_it_is_not_of_the_shown_alternative(explorer):
    explorer.open(cue="mouse", alternatives=3, rank=2)
    expect(explorer("#trace-of")).to_contain_text("the search for the first scene. Alternative 2")
    explorer.click("Show the first scene")
    expect(explorer("#trace-of")).to_be_hidden()
    assert explorer.texts("#step-view .imagined") == explorer.scene()[1:]


@pytest.mark.parametrize(
    "state",
    [
        {"cue": "mouse", "solver": "thagard", "thagard.stabilised": "true", "thagard.tolerance": "1e-7"}
        | {"seed": f"0{2**64 - 1}", "sense": 2, "exclude": "tail", "alternatives": 3, "rank": 2}
        | {"temperature": 1, "pin": "0.1,0.2,0.3,0.4,mouse", "daydream": 2},
        {"graph": ODD, "cue": ODD_LABELS[:5], "allow": ODD_LABELS, "size": 11},
        {
            "text": "a woman between two black cats, and no sofa",
            "pin": "0.1,0.6,0.3,0.8,cat#2",
            "names": "no",
        },
    ],
    ids=["steered", "odd labels", "a sentence"],
)
def test_the_python_pasted_at_a_prompt_gives_what_is_shown(state, explorer):
    explorer.open(**state)
    if "text" in state:
        explorer.click("Add a thing")
        explorer(".handle").last.press("ArrowUp")
    report = (
        "print(ascii([scene.labels, steps[-1].imagined, [each.label for each in predictions][:6],"
        " surprise.oddest, picture]))\n"
    )
    prompt = subprocess.run(
        [sys.executable, "-X", "utf8", "-i"],
        input=explorer.texts("#python")[0] + report,
        capture_output=True,
        encoding="utf-8",
    )
    assert "Error" not in prompt.stderr, prompt.stderr
    labels, searched, predicted, oddest, picture = ast.literal_eval(prompt.stdout.splitlines()[-1])
    assert shown(labels) == explorer.scene()
    assert shown(searched) == explorer.texts("#step-view .imagined")
    assert shown(predicted) == explorer.texts("#predictions button")
    assert shown([oddest]) == explorer.texts("#oddest .label")
    with explorer.page.expect_download() as saved:
        explorer.click("Save as SVG")
    assert saved.value.path().read_text("utf-8") == picture


@pytest.mark.parametrize("argument", ['"{}"', "- <<'END'\n{}END"], ids=["in quotes", "on standard input"])
def test_the_cypher_pasted_in_a_shell_gives_the_drawings_links(argument, explorer, neo4j):
    explorer.open(graph=ODD, cue=ODD_LABELS[:5], size=11)
    command = '"$0" -m reverie_server cypher --json ' + argument.format(explorer.texts("#cypher")[0])
    environment = os.environ | neo4j_environment(neo4j.settings)
    done = subprocess.run(
        ["sh", "-c", command, sys.executable], env=environment, capture_output=True, check=True
    )
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert rows
    assert arrows(explorer) == {
        "P({} | {})".format(*shown([row["target"], row["source"]])): row["p"] for row in rows
    }
