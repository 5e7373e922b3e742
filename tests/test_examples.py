"""Each example, run as a user runs it, against a real server over real Neo4j."""

import csv
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rigs.private_neo4j import free_port
from tests.support.tools import program

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
SCRIPTS = ["soilie_module.py", "allow_list.py", "asyncio_caller.py", "stimuli.py"]


@pytest.fixture(scope="module")
def client(service):
    with service.client() as client:
        yield client


def run(address, *command):
    environment = os.environ | {"REVERIE_ADDRESS": address}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=100)


def output(service, script, *arguments):
    done = run(service.address, sys.executable, EXAMPLES / script, *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def scene_line(client, cue):
    return f"{cue}: {', '.join(client.imagine(cue, graph='demo', seed=1).imagined)}"


def test_the_soilie_module_re_rolls_then_draws_its_scene(service, client, tmp_path):
    lines = output(service, "soilie_module.py", "bank", tmp_path / "bank.svg")
    *rejected, kept = [line for line in lines if line.startswith("roll ")]
    assert rejected
    assert all(line.endswith("too weak)") for line in rejected)
    scene = client.imagine("bank", graph="demo", solver="coherencer", threshold=0.6, seed=len(rejected) + 1)
    assert scene.coherence > 0.6
    assert kept.endswith(f"{', '.join(scene.labels)} ({scene.coherence:.3f}, kept)")
    places = dict(re.findall(r"^place (.+) at (.+)$", "\n".join(lines), re.MULTILINE))
    assert tuple(places) == scene.labels
    assert len(set(places.values())) == 5
    assert (tmp_path / "bank.svg").read_text("utf-8") == client.layout(scene.labels, graph="demo").to_svg()


def test_the_allow_list_caller_gets_three_to_eight_of_its_own_objects(service):
    models = runpy.run_path(str(EXAMPLES / "allow_list.py"))["MODELS"]
    scenes = [set(line.partition(": ")[2].split(", ")) for line in output(service, "allow_list.py")]
    assert [len(scene) for scene in scenes] == [3, 4, 5, 6, 7, 8]
    assert all({"bed"} <= scene <= set(models) for scene in scenes)


def test_the_allow_list_caller_says_when_its_objects_do_not_suit_the_cue(service):
    assert output(service, "allow_list.py", "seaweed")[-1].startswith("Too few models go with seaweed")


def test_the_asyncio_caller_answers_in_order_despite_a_bad_cue(service, client):
    mouse, bow, misspelt, bank = output(service, "asyncio_caller.py")
    assert [mouse, bow, bank] == [scene_line(client, cue) for cue in ("mouse", "bow", "bank")]
    assert 'Did you mean "keyboard"' in misspelt


def test_the_actr_agent_learns_is_primed_and_notices(service):
    lines = output(service, "actr_agent.py")
    naive, primed, misled = (float(seconds) for seconds in re.findall(r"takes ([\d.]+) s", "\n".join(lines)))
    assert primed < naive < misled
    assert [line.rpartition(": ")[2] for line in lines[-2:]] == ["nothing.", "elephant."]


def test_the_stimuli_are_matched_in_all_but_their_fit(service, tmp_path):
    output(service, "stimuli.py", tmp_path / "stimuli.csv", "--items", "4", "--graph", "demo")
    rows = list(csv.DictReader((tmp_path / "stimuli.csv").read_text().splitlines()))
    assert len({row["target"] for row in rows}) == len(rows) == 8
    for fitting, odd in zip(rows[::2], rows[1::2], strict=True):
        assert fitting["context"] == odd["context"]
        assert float(odd["surprise_bits"]) >= float(fitting["surprise_bits"]) + 1
        assert 1 / 1.2 <= int(odd["target_images"]) / int(fitting["target_images"]) <= 1.2
    assert all(row["target"] in (tmp_path / row["picture"]).read_text("utf-8") for row in rows)


def test_the_robot_needs_fewer_looks_than_by_base_rates():
    done = run("", sys.executable, EXAMPLES / "house_search.py", "toothbrush", "60")
    assert "bathroom" in done.stdout, done.stderr
    by_base_rates, trusting, weighing = map(float, re.findall(r": ([\d.]+)$", done.stdout, re.MULTILINE))
    assert weighing <= trusting < by_base_rates / 2


@pytest.mark.parametrize("script", SCRIPTS)
def test_without_a_server_an_example_says_how_to_start_one(script):
    done = run(f"127.0.0.1:{free_port()}", sys.executable, EXAMPLES / script)
    assert done.returncode == 1
    assert "reverie up" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.packaging
def test_node_needs_only_the_proto(service, client, name, tmp_path):
    node, npm = program("node"), program("npm")
    folder, proto = tmp_path / "examples" / "node", "protos/reverie_protos/v1/reverie.proto"
    shutil.copytree(EXAMPLES / "node", folder, ignore=shutil.ignore_patterns("node_modules"))
    (tmp_path / proto).parent.mkdir(parents=True)
    shutil.copy(ROOT / proto, tmp_path / proto)
    install = [npm, "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]
    subprocess.run(install, cwd=folder, check=True, timeout=200)

    done = run(service.address, node, folder / "imagine.mjs", "mouse", name)
    scene = client.imagine("mouse", graph="demo", solver="coherencer", threshold=0.45, seed=1)
    assert done.stdout.splitlines() == [
        f"mouse: {', '.join(scene.imagined)} ({scene.coherence:.3f})",
        scene_line(client, "bow"),
        "NOT_FOUND: try keyboard",
        scene_line(client, "bank"),
        f"back to front: {', '.join(client.layout(scene.labels, graph='demo').order)}",
        f"probably also: {client.predict(scene.labels, graph='demo')[0].label}",
        "oddest: elephant",
        "mice means: mouse",
        "observed: 1",
    ], done.stderr
    assert client.score(scene.labels, graph=name).images == 1

    refused = run(service.address, node, folder / "imagine.mjs", "mose")
    assert refused.returncode == 1
    assert "NOT_FOUND" in refused.stderr
