"""Loading over, adding to and exporting a graph, without losing anything."""

import os
import pty
import resource
import subprocess

import pytest

from tests.support.servers import REVERIE, eventually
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


def test_rows_without_ids_are_appended_as_new_images(run, files, name, tmp_path):
    for word in "cup", "mug":
        (tmp_path / "rows.csv").write_text(f"tags\n{word};tea\n")
        run("load", "rows.csv", "--graph", name, "--append")
    assert run("labels", "tea", "--json") == [{"name": "tea", "images": 2}]


@pytest.mark.parametrize("taken", [False, True])
def test_a_file_without_ids_that_has_grown_adds_only_its_new_rows(run, files, name, tmp_path, taken):
    if taken:
        run("observe", "cat", "vet", "--id", "2")
    for rows in 9, 9, 12:
        (tmp_path / "log.csv").write_text("tags\n" + "".join(f"tea;cup {n % 2}\n" for n in range(rows)))
        run("load", "log.csv", "--graph", name, "--append")
    assert run("labels", "tea", "--json") == [{"name": "tea", "images": 12}]


def test_observing_a_file_again_after_mending_it_doubles_nothing(run, files, tmp_path):
    lines = ['["tea", "cup"]', '["tea", "cup"]', "[]"]
    (tmp_path / "seen.jsonl").write_text("\n".join(lines))
    assert "Image 3" in run("observe", "--each", "seen.jsonl", status=1)
    (tmp_path / "seen.jsonl").write_text("\n".join(lines[:2]))
    assert [run("observe", "--each", "seen.jsonl", "--json")[0]["changed"] for _ in range(2)] == [2, 0]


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
