"""A home that a released Reverie wrote is served whole by this one, to that release's client too."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from reverie_graph.changes import Change
from reverie_graph.counting import grid
from reverie_graph.store.graph_store import GraphStore
from reverie_server import Engine
from reverie_server.cli.demo_offer import offer_demo
from rigs.private_neo4j import private_neo4j
from rigs.servers import eventually, neo4j_environment, reverie, running, up_arguments
from tests.support.corpora import graph_of, packaged_demo
from tests.support.tools import absent

ROOT = Path(__file__).parents[1]
RELEASES = {"0.1.0": "6aa4914", "0.2.0": "827aa0e"}  # one commit for each format
IMAGES = {
    f"image {n}": [f"label {n * step % 23}" for step in range(1, 9)] + ["boat, fishing", f"é {n % 5}"]
    for n in range(1, 120)
}
QUESTIONS = [
    ["export"],
    ["neighbours", "boat, fishing"],
    ["score", "boat, fishing", "é 1", "label 3"],
    ["labels", "--limit", "100"],
]


def environment_of(release, tmp_path):
    """Return an environment in which `reverie` is that release."""
    archive = subprocess.run(["git", "archive", RELEASES[release]], cwd=ROOT, capture_output=True)
    if archive.returncode:
        absent("needs a git clone with its history")
    (tmp_path / "released").mkdir()
    subprocess.run(["tar", "-x", "-C", tmp_path / "released"], input=archive.stdout, check=True)
    packages = [str(tmp_path / "released" / name) for name in ("protos", "client", "graph_loader", "server")]
    env = {"PYTHONPATH": os.pathsep.join(packages), "REVERIE_HOME": str(tmp_path / "home")}
    assert reverie("--version", env=env).stdout.split() == ["reverie", release]
    return env


def answers(env, *arguments):
    done = reverie(*arguments, "--json", env=env)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.long
@pytest.mark.timeout(900)
@pytest.mark.parametrize("release", RELEASES)
def test_a_released_home_is_served_whole_and_can_learn(release, tmp_path):
    released = environment_of(release, tmp_path)
    today, mine, corpus = (
        {"REVERIE_HOME": released["REVERIE_HOME"]},
        ("--graph", "mine"),
        tmp_path / "mine.jsonl",
    )
    corpus.write_text(
        "".join(json.dumps({"id": id, "labels": labels}) + "\n" for id, labels in IMAGES.items())
    )
    with running(up_arguments(), tmp_path, released):
        [loaded] = answers(released, "load", corpus, "--min-labels", 1, *mine)
        before = [answers(released, *question, *mine) for question in QUESTIONS]

    with running(up_arguments(), tmp_path, today) as up, up.client(graph="mine") as client:
        for env in today, released:
            assert [answers(env, *question, *mine) for question in QUESTIONS] == before
            assert answers(env, "imagine", "é 1", *mine)[0]["version"] == loaded["version"]
        assert {image.id: set(image.labels) for image in client.images()} == {
            id: set(labels) for id, labels in IMAGES.items()
        }
        assert answers(today, "load", corpus, *mine)[0]["changed"] is False
        assert client.graphs()[0].version == packaged_demo().graph.version  # the demo was renewed

        client.observe(["é 1", "new"], "observed")
        client.forget("image 7")
        assert "Upgrade" in reverie("load", corpus, *mine, env=released).stderr
        learnt = {id: labels for id, labels in IMAGES.items() if id != "image 7"} | {
            "observed": ["é 1", "new"]
        }
        assert client.consolidate().version == graph_of(learnt).version
        assert answers(released, "imagine", "new", *mine)[0]["imagined"] == ["é 1"]
        assert client.status().problems == ()


# Run by 0.2.0, with no server that could consolidate what it leaves pending.
LEARN = """
from reverie_graph.changes import Change
from reverie_graph.store.graph_store import GraphStore
from reverie_graph.store.settings import Neo4jSettings

with GraphStore(Neo4jSettings.from_environment()) as store:
    store.record("learnt", [Change.of("early", {"cat": [(0, 0, 500, 500)], "vet": []})])
    store.consolidate_here("learnt")
    store.record("learnt", [Change.of("late", {"cat": [(0, 0, 900, 900)], "rug": []}), "b"])
    store.record("demo", [Change.of("mine", {"cat": [], "vet": []})])
"""


@pytest.mark.long
@pytest.mark.timeout(900)
def test_boxes_rules_and_pending_changes_of_format_2_are_served_and_then_recounted(tmp_path):
    released, corpus, rules = (
        environment_of("0.2.0", tmp_path),
        tmp_path / "pets.jsonl",
        tmp_path / "merge.txt",
    )
    boxes = {"cat": [[0.1, 0.1, 0.3, 0.3], [0.5, 0.1, 0.7, 0.3]], "sofa": [[0, 0.3, 1, 1]]}
    images = [{"reverie": 1, "id": id, "labels": ["cat", "sofa"], "boxes": boxes} for id in "abc"]
    corpus.write_text("".join(json.dumps(image) + "\n" for image in images))
    rules.write_text("couch => sofa\n")
    with private_neo4j(tmp_path / "home") as neo4j, GraphStore(neo4j.settings) as store:
        released |= neo4j_environment(neo4j.settings)
        answers(released, "load", "demo", "--graph", "demo")
        for name in "learnt", "loaded":
            answers(released, "load", corpus, "--graph", name, "--merge-labels", rules)
        subprocess.run([sys.executable, "-P", "-c", LEARN], env=os.environ | released, check=True)
        heads = store.heads()
        offer_demo(store, tmp_path / "marker")

        with Engine.from_neo4j(neo4j.settings) as reader:
            served = list(reader.images(graph="learnt"))
            assert {image.id: len(image.boxes["cat"]) for image in served} == {
                "a": 2,
                "c": 2,
                "early": 1,
                "late": 1,
            }
            assert reader.layout(["cat", "sofa"], graph="learnt").boxes.keys() == {"cat", "sofa"}
            assert store.heads() == heads and not heads["loaded"].load.has_counts

            with Engine.from_neo4j(neo4j.settings, writable=True) as writer:
                eventually(lambda: all(head.load.has_counts for head in store.heads().values()), 600)
                assert list(reader.images(graph="learnt")) == served
                assert writer.observe(["couch"], graph="loaded").changed == 1
                assert writer.labels("sofa", graph="loaded")[0].images == 4
                assert writer.consolidate(graph="demo").observed == 1

        head = store.heads()["learnt"]
        history = store.read_history(head)
        assert (head.load.format, history.observed.keys(), history.forgotten) == (3, {"early", "late"}, {"b"})
        [(cells, counts)] = store.read_histograms(head.load, [(0, 0)])
        assert counts[cells >= grid.LABEL_COUNT_START].tolist() == [2, 2]


@pytest.mark.long
@pytest.mark.timeout(900)
def test_a_forgotten_images_words_are_not_in_a_home_made_from_an_export(tmp_path):
    """As docs/learning.md says."""

    def holds(home, word):
        return any(word in file.read_bytes() for file in home.rglob("*") if file.is_file())

    export, mine = tmp_path / "mine.jsonl", ("--graph", "mine")
    with private_neo4j(tmp_path / "old") as neo4j, GraphStore(neo4j.settings) as store:
        store.record("mine", [Change("kept", ("cat", "sofa")), Change("secret id", ("secret word",))], True)
        store.record("mine", ["secret id"])
        store.consolidate_here("mine")
        version = store.heads()["mine"].load.version
        with Engine.from_neo4j(neo4j.settings) as engine:
            engine.export_images(export)
    with private_neo4j(tmp_path / "new") as neo4j:
        assert answers(neo4j_environment(neo4j.settings), "load", export, *mine)[0]["version"] == version
    assert holds(tmp_path / "old", b"secret word") and holds(tmp_path / "new", b"sofa")
    assert not holds(tmp_path / "new", b"secret")
