"""Loading over, adding to and exporting a graph, without losing anything."""

import json
import os
import pty
import resource
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from rigs.servers import REVERIE, eventually
from tests.support.stores import assert_no_debris, leave_debris, write


@pytest.fixture
def files(tmp_path, monkeypatch, run, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("REVERIE_GRAPH", name)
    (tmp_path / "pets.tsv").write_text("a\tcat\tsofa\nb\tcat\trug\nc\tcat\tsofa\trug\n")
    (tmp_path / "tiny.tsv").write_text("z\tcup\ttea\n")
    run("load", "pets.tsv", "--graph", name)


def test_a_load_replaces_other_content_only_when_told(run, files, store, name):
    first = store.heads()[name].load
    assert run("load", "pets.tsv", "--graph", name, "--json")[0]["changed"] is False
    refusal = run("load", "tiny.tsv", "--graph", name, status=1)
    assert all(words in refusal for words in ("3 images", "1 image ", "--replace"))
    assert store.heads()[name].load == first
    run("load", "tiny.tsv", "--graph", name, "--replace")
    assert "tea" in run("imagine", "cup")


def test_the_readers_warnings_come_before_anything_is_written(run, name, tmp_path):
    (tmp_path / "gaps.tsv").write_text("a\tcat\tsofa\nb\tcat\trug\nc\n")
    run("load", tmp_path / "gaps.tsv", "--graph", name)
    assert run.notes.index("1 of 3 images were dropped") < run.notes.index("Writing")


@pytest.mark.parametrize(("answers", "images"), [("\n", 3), ("y\nn\n", 3), ("y\nyes\n", 1)])
def test_a_terminal_asks_for_the_graph_and_then_for_what_it_observed(
    run, files, store, name, answers, images
):
    run("observe", "cat", "vet")
    run("forget", "a")
    ours, theirs = pty.openpty()
    os.write(ours, answers.encode())
    done = subprocess.run(
        [*REVERIE, "load", "tiny.tsv", "--graph", name], stdin=theirs, stderr=theirs, timeout=100
    )
    assert b"Replace it?" in os.read(ours, 2**16)
    assert (done.returncode, store.read_head(store.heads()[name]).total_images) == (int(images == 3), images)


def test_observed_images_need_a_further_word_even_once_consolidated(run, files, name):
    run("observe", "cat", "vet", "--box", "cat=0.1,0.1,0.5,0.5")
    run("consolidate")
    for command in ["load", "tiny.tsv", "--graph", name, "--replace"], ["drop", name]:
        assert "1 observed image" in run(*command, status=1)
    assert "vet" in run("imagine", "cat")
    run("drop", name, "--discard-observed")
    assert "1 observed image" in run.notes


def test_appending_gives_the_graph_of_one_load_and_may_be_repeated(run, files, store, name):
    for added in 1, 0:
        assert run("load", "tiny.tsv", "--graph", name, "--append", "--json")[0]["appended"] == added
    assert (
        store.heads()[name].load.version
        == run("load", "pets.tsv", "tiny.tsv", "--dry-run", "--json")[0]["version"]
    )


@pytest.mark.parametrize("consolidated", [False, True])
def test_a_reload_brings_no_forgotten_image_back_unasked(run, files, store, name, consolidated):
    def ids():
        return list(store.read_head(store.heads()[name]).images.ids)

    run("forget", "a")
    if consolidated:
        run("consolidate")
    reload = "load", "pets.tsv", "tiny.tsv", "--graph", name, "--replace"
    assert "1 forgotten image" in run(*reload, status=1)
    for _ in range(2):
        run(*reload, "--keep-observed")
        assert ids() == ["b", "c", "z"]
    run(*reload, "--discard-observed")
    assert "1 forgotten image" in run.notes and ids() == ["a", "b", "c", "z"]


def test_a_reload_keeps_up_with_an_agent(run, files, service, name):
    seen, done = [], threading.Event()

    def agent():
        while not done.wait(0.05):
            seen.append(client.observe(["cat", f"toy {len(seen)}"]).id)
            if len(seen) % 3 == 0:
                client.forget(seen.pop(0))

    with service.client(graph=name) as client, ThreadPoolExecutor() as threads:
        working = threads.submit(agent)
        try:
            eventually(lambda: seen)
            run("load", "tiny.tsv", "--graph", name, "--replace", "--keep-observed")
        finally:
            done.set()
        working.result()
        assert {image.id for image in client.images()} == {"z", *seen}
        assert client.consolidate().observed == len(seen)


@pytest.mark.parametrize("first", ["load", "reload", "append"])
def test_observations_follow_the_merging_rules(run, files, name, tmp_path, first):
    (tmp_path / "merge.txt").write_text("couch => sofa\n")
    ways = {"load": ["tiny.tsv", "--replace"], "reload": [], "append": ["--append"]}
    run("load", "pets.tsv", *ways[first], "--graph", name, "--merge-labels", "merge.txt")
    for _ in range(2):
        run("observe", "couch", "lamp")
        run("consolidate")
    assert run("labels", "sofa", "--json")[0] == {"name": "sofa", "images": 4}
    assert "couch" not in run("labels")


def test_synonyms_outlast_an_export_and_a_reload(run, files, store, name, tmp_path):
    image = {"reverie": 1, "id": "d", "labels": ["bed", "cat"], "synonyms": {"bed": ["bunk"]}}
    (tmp_path / "beds.jsonl").write_text(json.dumps(image))
    run("load", "beds.jsonl", "--graph", name, "--append")
    run("load", "tiny.tsv", "--graph", name, "--replace", "--keep-observed")
    run("export", "--images", "-o", "images.jsonl")
    run("drop", name, "--discard-observed")
    run("observe", "--each", "images.jsonl", "--create")
    assert "bed" in run("resolve", "bunk")
    run("consolidate")
    assert store.read_synonyms(store.heads()[name].load) == {"bed": ("bunk",)}


def test_the_cure_for_an_edit_can_keep_what_was_observed(run, files, neo4j, store, name):
    run("observe", "cat", "vet")
    run("consolidate")
    run("observe", "dog", "vet")
    write(neo4j.settings, "MATCH (l:ReverieLabel {graph: $name, name: 'rug'}) DETACH DELETE l", name=name)
    run("load", "pets.tsv", "--graph", name, "--replace", "--keep-observed")
    assert [label["images"] for word in ("vet", "rug") for label in run("labels", word, "--json")] == [2, 2]
    assert store.heads()[name].observed == 2


def test_exported_images_load_to_the_same_version(run, files, name):
    run("observe", "=1+1", 'a "b", c', "none", "\x1b[2J", "--id", "1.2e+15", "--box", "none=0,0,0.123456,1")
    run("export", "--images", "-o", "images.jsonl")
    assert run("load", "images.jsonl", "--graph", name, "--json")[0]["changed"] is False
    assert (
        run("load", "images.jsonl", "--dry-run", "--json")[0]["version"]
        == run("consolidate", "--json")[0]["version"]
    )


@pytest.mark.parametrize("arguments", [["-o", "old.csv"], ["--images", "-o", "old.jsonl"]])
def test_a_failed_export_leaves_the_old_file(run, tmp_path, arguments):
    (tmp_path / arguments[-1]).write_text("precious")
    done = subprocess.run(
        [*REVERIE, "export", "--force", *arguments],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert done.returncode == 1 and arguments[-1] in done.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


def test_dropping_an_interrupted_first_load_succeeds(run, store, name):
    leave_debris(store, name)
    run("drop", name)
    assert_no_debris(store, name)


def test_loading_again_cures_an_edited_graph(run, files, neo4j, name):
    eventually(lambda: run("score", "cat", "rug", "--json")[0]["images"] == 2)
    write(neo4j.settings, "MATCH (l:ReverieLabel {graph: $name, name: 'rug'}) DETACH DELETE l", name=name)
    assert "edited" in run("score", "cat", "rug", status=1)
    [problem] = run("status", "--json", status=1)[0]["problems"]
    assert name in problem and "--replace" in problem
    run("load", "pets.tsv", "--graph", name, "--replace")
    assert run("score", "cat", "rug", "--json")[0]["images"] == 2
    run("status")
