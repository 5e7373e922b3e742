"""Choosing the graph, refusing mistakes, and what is printed and written."""

import base64
import dataclasses
import json
import re
from html.parser import HTMLParser

import pytest

from reverie import FailedPrecondition
from reverie_graph.corpus import read_corpus
from reverie_graph.store.graph_store import GraphStore
from reverie_server.evaluation import plots
from reverie_server.evaluation.experiment import Setting
from reverie_server.evaluation.folder import drafting
from reverie_server.evaluation.summary import Share
from rigs.servers import neo4j_environment, publish
from tests.support.evaluations import Output, command, evaluate, imagined, label_sets, write_corpus

BRIEF = "--solver", "top-n", "--held-out", "none"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--solver nope", "Choose from: top-n"),
        ("--solver coherencer:threshold=2", "threshold must be"),
        ("--solver coherencer:treshold=0.3", "It has: threshold"),
        ("--solver coherencer:0.3", "NAME=VALUE"),
        ("--solver top-n --param threshold=0.3", "No chosen solver"),
        ("--sweep decay=0,1", "No chosen solver"),
        ("--sweep threshold=0,1 --param threshold=0.2", "not both"),
        ("--sweep threshold=0,nan", "finite"),
        ("--sweep threshold=0:inf:1", "FROM:TO:STEP"),
        ("--sweep threshold=0:1:0", "FROM:TO:STEP"),
        ("--sweep threshold=1:0:0.1", "must rise"),
        ("--sweep threshold=0:1:1e-9", "must rise"),
        ("--sweep threshold", "write it as"),
        ("--sweep size=2.5,3", "whole number"),
        ("--sweep size=3,4 --sweep threshold=0,1", "one --sweep"),
        ("--sweep size=3,4 --size 5", "not both"),
        ("--size 33", "from 2 to 32"),
        ("--min-labels 0", "--min-labels must be"),
        ("--min-labels 99", "give a lower --min-labels"),
        ("--runs 0", "--runs must be"),
        ("--sample 0", "--sample must be"),
        ("--seed -1", "--seed must be"),
        ("--workers 0", "--workers must be"),
        ("--variety some", "a number of cues"),
        ("--preset paper1 --variety 5", "needs --held-out"),
        ("--preset paper1 --splits 2", "needs --held-out"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(corpus, tmp_path, flags, message):
    status, printed, errors = command("evaluate", "--corpus", corpus, "--output", tmp_path, *flags.split())
    assert status != 0 and not printed
    assert message in errors
    assert not list(tmp_path.iterdir())


def test_the_report_stands_alone_and_has_every_part(output):
    page = Page(output.report)
    assert page.addresses and all(address.startswith("data:image/svg+xml") for address in page.addresses)
    assert not page.tags & {"script", "link"}
    assert b"<svg" in base64.b64decode(page.addresses[0].partition(",")[2])
    for words in (
        *(
            "McNemar's χ²",
            "Pearson's χ²",
            "adjusted Wald",
            "Figure 2",
            "how common the cue is",
            "Time per scene",
        ),
        *("solvers disagree", "Published figures, not measured here", "62.6%", "Held out by blocks", "Novel"),
    ):
        assert words in page.text
    for text in page.text, output.printed:
        assert f"{output.score()['cues']} cues, 3 runs" in text
        assert f"{100 * output.score()['totals'][1]['coherent']['share']:.1f}" in text
        assert "model-labelled" not in text
    assert {"reverie", "numpy", "scipy"} <= output.summary["versions"].keys()


def test_json_is_the_summary_and_nothing_else(corpus, tmp_path):
    output = evaluate(tmp_path, "--corpus", corpus, *BRIEF, "--json")
    assert json.loads(output.printed) == output.summary | {"output": str(tmp_path)}


def test_the_demo_is_called_meaningless_under_any_name(tmp_path):
    output = evaluate(tmp_path, "--corpus", "demo", "--graph", "real", "--min-labels", 6, *BRIEF, "--quick")
    for text in output.printed, output.report, output.summary["notes"][0]:
        assert "model-labelled: its scores mean nothing" in text


def test_labels_stay_text(tmp_path):
    def hostile(label):
        return f'=1+1 <script>"{label}", $\\x$ \x1b[2J'

    images = {id: set(map(hostile, labels)) for id, labels in label_sets().items()}
    corpus = write_corpus(tmp_path / "hostile.jsonl", images)
    flags = "--graph", "<i>\x1b[2J", "--solver", "random", *BRIEF
    output = evaluate(tmp_path / "out", "--corpus", corpus, *flags)
    page = Page(output.report)
    assert "=1+1 <script>" in page.text and not page.tags & {"script"}
    assert "<i>\\x1b[2J" in page.text and "<i>\\x1b[2J" in output.printed
    assert "\x1b" not in output.report + output.printed
    for row in output.rows() + output.rows("cues.csv"):
        assert row["cue"].startswith("'=1+1")
        assert not any(re.match("[=+@]|.*\x1b", cell) for cell in row.values())


@pytest.mark.filterwarnings("error")
def test_names_in_plots_are_not_formulae():
    name = "_$\\nonsense$<b>\x1b猫"
    setting = Setting(name, name, name, name, {}, (), 5)
    total = dataclasses.make_dataclass("Total", ["setting", "coherent"])(setting, Share(9, 0.5, (0.2, 0.8)))
    for svg in plots.ranking([total]), plots.curves([total], name):
        assert "$\\nonsense$" in svg and "\x1b" not in svg and "<b>" not in svg


def test_results_are_replaced_only_on_request(corpus, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    before = evaluate(tmp_path, "--corpus", corpus, "--solver", "random", "--quick").untimed()
    status, _, errors = command("evaluate", "--corpus", corpus, "--output", tmp_path)
    assert status == 1 and "--overwrite" in errors
    assert Output(tmp_path).untimed() == before
    assert evaluate(tmp_path, "--corpus", corpus, *BRIEF, "--overwrite").untimed() != before
    names = {"notes.txt", "report.html", "summary.json", "cues.csv", "scenes.csv"}
    assert {path.name for path in tmp_path.iterdir()} == names


def test_two_runs_into_one_folder_both_keep_their_results(tmp_path):
    with pytest.raises(FailedPrecondition, match="meanwhile"), drafting(tmp_path, False) as slow:
        (slow / "cues.csv").write_text("slow")
        with drafting(tmp_path, False) as quick:
            (quick / "cues.csv").write_text("quick")
    assert (tmp_path / "cues.csv").read_text() == "quick"
    assert [path.read_text() for path in tmp_path.glob("*/cues.csv")] == ["slow"]


@pytest.mark.parametrize("source", ["--corpus", "--graph"])
def test_images_with_few_labels_are_left_out_and_counted(neo4j, tmp_path, monkeypatch, source):
    full = label_sets()
    small = {f"small-{number}": {"label 0", "label 1", f"small {number % 3}"} for number in range(30)}
    given = corpus = write_corpus(tmp_path / "mixed.jsonl", full | small)
    if source == "--graph":
        publish(neo4j.settings, given := "evaluated-mixed", read_corpus([corpus]).graph)
        for name, value in neo4j_environment(neo4j.settings).items():
            monkeypatch.setenv(name, value)

    output = evaluate(tmp_path / "five", source, given, *BRIEF)
    assert (output.summary["images_left_out"], output.summary["graph"]["images"]) == (30, len(full))
    for text in output.printed, output.report:
        assert f"Left out: 30 of {len(full) + 30} images, for having fewer than 5 labels" in text
    assert {row["cue"] for row in output.rows()} == set().union(*full.values())
    (row,) = output.rows(cue="label 0")
    for images in [output.folder / "kept-images.jsonl.gz"], [corpus, "--min-labels", 5]:
        scene = command("imagine", "label 0", "--corpus", *images, "--solver", "top-n", "--seed", 0, "--json")
        assert json.loads(scene[1])["imagined"] == imagined(row)
        assert json.loads(scene[1])["version"] == output.summary["graph"]["version"]

    output = evaluate(tmp_path / "three", source, given, *BRIEF, "--min-labels", 3)
    assert output.summary["images_left_out"] == 0 and output.rows(cue="small 0")
    assert "Left out" not in output.printed


def test_a_loaded_graph_is_chosen_as_the_service_would(neo4j, corpus, tmp_path, monkeypatch):
    graph = read_corpus([corpus]).graph
    with GraphStore(neo4j.settings, change_served_seconds=0) as store:
        store.publish("evaluated", graph, source="test")
        store.publish("evaluated-imageless", dataclasses.replace(graph, images=None), source="test")
    for name, value in neo4j_environment(neo4j.settings).items():
        monkeypatch.setenv(name, value)
    unused = "--output", tmp_path / "unused"
    assert "Several graphs are loaded" in command("evaluate", *unused)[2]
    assert 'no graph "absent"' in command("evaluate", "--graph", "absent", *unused)[2]
    monkeypatch.setenv("REVERIE_GRAPH", "evaluated")
    assert "has no images" in command("evaluate", "--graph", "evaluated-imageless", *unused)[2]
    assert not list(tmp_path.iterdir())
    flags = "--solver", "coherencer", "--quick"
    loaded, read = evaluate(tmp_path / "a", *flags), evaluate(tmp_path / "b", *flags, "--corpus", corpus)
    assert loaded.untimed()[1] == read.untimed()[1]
