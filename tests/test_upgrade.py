"""A home that a released Reverie wrote is served whole by this one, to that release's client too."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.corpora import graph_of
from tests.support.servers import reverie, running, up_arguments
from tests.support.tools import absent

ROOT = Path(__file__).parents[1]
RELEASES = {"0.1.0": "6aa4914"}  # one commit for each format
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


@pytest.fixture(params=RELEASES)
def released(request, tmp_path):
    """An environment in which `reverie` is that release."""
    archive = subprocess.run(["git", "archive", RELEASES[request.param]], cwd=ROOT, capture_output=True)
    if archive.returncode:
        absent("needs a git clone with its history")
    (tmp_path / "released").mkdir()
    subprocess.run(["tar", "-x", "-C", tmp_path / "released"], input=archive.stdout, check=True)
    packages = [str(tmp_path / "released" / name) for name in ("protos", "client", "graph_loader", "server")]
    env = {"PYTHONPATH": os.pathsep.join(packages), "REVERIE_HOME": str(tmp_path / "home")}
    assert reverie("--version", env=env).stdout.split() == ["reverie", request.param]
    return env


def answers(env, *arguments):
    done = reverie(*arguments, "--json", env=env)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.long
@pytest.mark.timeout(900)
def test_a_released_home_is_served_whole_and_can_learn(released, tmp_path):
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
        assert "no geometry" in reverie("layout", "é 1", "label 3", *mine, env=today).stderr
        assert client.imagine("mouse", graph="demo", layout=True).layout.boxes  # the demo was renewed

        client.observe(["é 1", "new"], "observed")
        client.forget("image 7")
        assert "Upgrade" in reverie("load", corpus, *mine, env=released).stderr
        learnt = {id: labels for id, labels in IMAGES.items() if id != "image 7"} | {
            "observed": ["é 1", "new"]
        }
        assert client.consolidate().version == graph_of(learnt).version
        assert answers(released, "imagine", "new", *mine)[0]["imagined"] == ["é 1"]
        assert client.status().problems == ()
