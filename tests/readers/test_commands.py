import dataclasses
import json
import os
import shlex
import stat
import subprocess

import numpy as np
import pytest
from scipy.io import savemat

from reverie_graph.downloads.fetch import DATASETS, fetch
from reverie_graph.store.graph_store import GraphStore
from reverie_server.cli import main
from tests.support.samples import PAIRS, as_csv, boxes_of, images_of, read, round_line, write


@pytest.fixture
def reverie(capsys, monkeypatch):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")  # so that no mistake here can reach a real host
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(*arguments):
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run


@pytest.fixture
def table(tmp_path):
    return write(
        tmp_path / "t.csv", as_csv([["Survey"], ["Image", "Tag", "Width"], *([*p, 9] for p in PAIRS)])
    )


def test_a_dry_run_shows_how_the_file_was_understood(reverie, table):
    status, out, _ = reverie("load", table, "--dry-run", "--min-labels", 4)
    assert status == 0
    assert "header on line 2; ids in 'Image'; labels in 'Tag', one label a cell; ignored 'Width'" in out
    assert "4 kept of 5; 1 dropped" in out


def test_json_is_one_object_and_warnings_go_elsewhere(reverie, table):
    _, out, err = reverie("load", table, "--dry-run", "--json", "--min-labels", "5")
    report = json.loads(out)
    assert [report[key] for key in ("images", "labels", "edges", "images_read")] == [1, 5, 20, 5]
    assert "--min-labels" in err


def test_label_lists_and_escape_codes(reverie, tmp_path):
    corpus = write(tmp_path / "t.tsv", "1\tthe\tcouch\t\x1b[2jred\n")
    lists = (
        "--drop-labels",
        write(tmp_path / "d", "the\n"),
        "--merge-labels",
        write(tmp_path / "m", "sofa,couch\n"),
    )
    _, out, _ = reverie("load", corpus, "--dry-run", "--min-labels", 1, *lists)
    assert "red, sofa\n" in out
    assert "\x1b" not in out


def test_every_command_that_reads_a_corpus_takes_a_least_confidence(reverie, tmp_path):
    path = write(tmp_path / "t.csv", "a.jpg,cat,0.9\na.jpg,rug,0.8\na.jpg,dog,0.1\n")
    assert "--min-confidence" in reverie("export", "--corpus", path)[2]
    assert "dog" not in reverie("export", "--corpus", path, "--min-confidence", 0.5)[1]
    assert "--min-confidence, left out: 1" in reverie("load", path, "--dry-run", "--min-confidence", 0.5)[1]
    assert "goes with --corpus" in reverie("labels", "--min-confidence", 0.5)[2]


def test_a_second_id_column_joins_the_first(reverie, tmp_path):
    path = write(tmp_path / "t.csv", "video,frame,label\nv1,1,cat\nv1,1,rug\nv1,2,dog\nv2,1,sea\n")
    _, out, _ = reverie("load", path, "--dry-run", "--id-column", "video", "--id-column", "frame")
    assert "3 kept of 3" in out
    assert "First image: 'v1/1' has cat, rug" in out


@pytest.mark.parametrize("option", ["--drop-labels", "--class-names", "--sheet", "--presence-column"])
def test_no_other_option_silently_replaces_itself(reverie, table, capsys, option):
    with pytest.raises(SystemExit):
        reverie("load", table, "--dry-run", option, "a", option, "b")
    assert f"{option} takes one value" in capsys.readouterr().err


def test_the_name_and_the_database_are_checked_before_any_reading(reverie):
    assert "--graph" in reverie("load", "absent.csv")[2]
    assert "cannot be empty" in reverie("load", "absent.csv", "--graph", " ")[2]
    assert "reverie up" in reverie("load", "absent.csv", "--graph", "g")[2]


def test_a_load_is_published_and_an_empty_one_replaces_nothing(reverie, neo4j, monkeypatch, table):
    monkeypatch.setenv("NEO4J_URI", neo4j.settings.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j.settings.password)
    status, out, err = reverie("load", table, "--graph", "readers", "--min-labels", 1, "--json")
    assert status == 0
    assert neo4j.settings.uri in err
    assert "Writing edges" in err
    status, _, err = reverie("load", table, "--graph", "readers", "--min-labels", 9)
    assert (status, "--min-labels" in err) == (1, True)
    with GraphStore(neo4j.settings, change_served_seconds=0) as store:
        load = store.heads()["readers"].load
        assert (load.version, load.images) == (json.loads(out)["version"], 5)
        store.drop("readers")


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    command = ["git", *identity, *arguments]
    return subprocess.run(
        command, cwd=folder, env=environment, check=True, capture_output=True, text=True
    ).stdout.strip()


@pytest.fixture
def origin(tmp_path):
    """A repository laid out like SOILIE's, and the middle one of its three commits."""
    folder = tmp_path / "origin"
    write(folder / "pictures" / "large.jpg", "not needed")
    git(folder, "init")
    git(folder, "config", "uploadpack.allowFilter", "true")
    for image in ("a1", "a2", "a3"):
        write(folder / "FileData/peekaboom/results" / f"{image}.pkb", round_line(image, "cat", "cat"))
        git(folder, "add", ".")
        git(folder, "commit", "-m", image)
    return folder, git(folder, "rev-parse", "HEAD~")


def test_fetch_takes_only_what_is_needed_and_leaves_it_ready_to_load(reverie, origin, tmp_path):
    repository, commit = origin
    command = (
        "fetch",
        "peekaboom",
        "--repository",
        repository,
        "--commit",
        commit,
        "--to",
        tmp_path / "my data",
    )
    status, out, err = reverie(*command)
    assert status == 0
    assert "von Ahn" in err
    assert "Terms:" in err
    checkout = tmp_path / "my data" / "peekaboom"
    assert git(checkout, "rev-list", "--count", "HEAD") == "1"
    unneeded = git(repository, "rev-parse", "HEAD:pictures/large.jpg")
    assert f"?{unneeded}" in git(checkout, "rev-list", "--objects", "--missing=print", "HEAD")

    _, loaded, _ = reverie(*shlex.split(out.splitlines()[-1])[1:], "--dry-run", "--min-labels", 1)
    assert "2 kept of 2" in loaded
    assert "23,115 images and 8,372 labels" in loaded

    repository.rename(tmp_path / "gone")
    assert reverie(*command)[:2] == (0, out)
    (checkout / "FileData/peekaboom/results/a1.pkb").unlink()
    assert "not an unchanged copy" in reverie(*command)[2]


@pytest.fixture
def ade20k(tmp_path):
    """The options that fetch an index of four images from a local repository."""
    objects = ["stove, range", "sink", "sofa", "-"]
    index = {
        "filename": np.array([f"ADE_{at}.jpg" for at in range(4)], object),
        "scene": np.array(["kitchen", "kitchen/home", "living_room", "~not labeled"], object),
        "objectnames": np.array(objects, object),
        "objectPresence": np.array([[1, 1, 0, 0], [1, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 1]]),
        "objectIsPart": np.zeros((4, 4)),
    }
    savemat(write(tmp_path / "origin" / DATASETS["ade20k"].path, ""), {"index": index})
    for step in (["init"], ["add", "."], ["commit", "-m", "index"]):
        git(tmp_path / "origin", *step)
    commit = git(tmp_path / "origin", "rev-parse", "HEAD")
    return "ade20k", "--repository", tmp_path / "origin", "--commit", commit, "--to", tmp_path


def test_fetch_loads_and_shows_a_first_scene(reverie, ade20k, neo4j, name, monkeypatch):
    monkeypatch.setitem(DATASETS, name, DATASETS["ade20k"])  # other tests keep the real one under that name
    ade20k = name, *ade20k[1:]
    status, _, err = reverie("fetch", *ade20k, "--load")
    assert (status, "reverie up" in err, err.endswith(f"--graph {name}\n")) == (1, True, True)
    monkeypatch.setenv("NEO4J_URI", neo4j.settings.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j.settings.password)
    status, out, err = reverie("fetch", *ade20k, "--load")
    assert (status, "Reading" in err, "Writing edges" in err) == (0, True, True)
    assert out.splitlines()[-1] in ("kitchen: stove, sink", "kitchen: sink, stove")
    _, loaded, scene = map(json.loads, reverie("fetch", *ade20k, "--load", "--json")[1].splitlines())
    assert (loaded["changed"], loaded["labels"], scene["cues"]) == (False, 5, ["kitchen"])


def test_ade20ks_scenes_are_plain_labels(reverie, ade20k):
    path = json.loads(reverie("fetch", *ade20k, "--json")[1])["path"]
    labels = list(images_of(read(path)).values())
    assert labels[1:] == [{"kitchen", "stove", "sink"}, {"living room", "sofa"}, {"sink", "sofa"}]
    assert read(path, format="ade20k-objects").graph.labels == ["sink", "sofa", "stove"]


def test_a_failed_fetch_leaves_nothing_and_touches_nothing(reverie, origin, tmp_path):
    repository, commit = origin
    where = "--repository", repository, "--to", tmp_path / "data"
    assert "git failed" in reverie("fetch", "peekaboom", *where)[2]
    assert "has no artworks" in reverie("fetch", "tate", "--commit", commit, *where)[2]
    assert not [path for path in (tmp_path / "data").iterdir() if path.is_dir()]
    mine = write(tmp_path / "data" / "peekaboom" / "mine.txt", "keep")
    assert reverie("fetch", "peekaboom", "--commit", commit, *where)[0] == 1
    assert mine.read_text() == "keep"


def test_fetch_uses_the_cache_that_the_environment_names(reverie, origin, tmp_path, monkeypatch):
    monkeypatch.setenv("REVERIE_CACHE", str(tmp_path / "cache"))
    _, out, _ = reverie("fetch", "peekaboom", "--repository", origin[0], "--commit", origin[1], "--json")
    assert json.loads(out)["path"].startswith(str((tmp_path / "cache" / "corpora").resolve()))


def test_label_lists_apply_to_a_corpus_read_in_process(reverie, tmp_path):
    corpus = write(tmp_path / "t.tsv", "1\tthe\tcouch\tcat\n")
    drop, merge = write(tmp_path / "d", "the\n"), write(tmp_path / "m", "sofa,couch\n")
    lists = "--drop-labels", drop, "--merge-labels", merge
    _, out, _ = reverie("export", "--corpus", corpus, "--min-labels", 1, *lists)
    assert {line.split(",")[0] for line in out.splitlines()[1:]} == {"cat", "sofa"}


@pytest.mark.parametrize("how", [["--as", "csv"], ["--as", "graphml"], ["--json"]])
def test_an_export_of_edges_points_at_the_export_of_images(reverie, table, tmp_path, how):
    exported = write(tmp_path / "edges", reverie("export", "--corpus", table, *how)[1])
    status, _, err = reverie("load", exported, "--dry-run", "--label-column", "target")
    assert (status, "reverie export --images" in err) == (1, True)


def test_fetch_removes_the_read_only_files_of_an_interrupted_one(reverie, origin, tmp_path, monkeypatch):
    def unlink_as_windows_does(path, *, dir_fd=None, unlink=os.unlink):
        if not os.stat(path, dir_fd=dir_fd).st_mode & stat.S_IWRITE:
            raise PermissionError(path)
        unlink(path, dir_fd=dir_fd)

    write(tmp_path / ".peekaboom.partial/.git/objects/pack/a.pack", "").chmod(0o444)
    monkeypatch.setattr(os, "unlink", unlink_as_windows_does)
    where = "--repository", origin[0], "--commit", origin[1], "--to", tmp_path
    assert reverie("fetch", "peekaboom", *where)[0] == 0


def test_fetch_takes_vrds_names_from_another_commit(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    origin, commits = tmp_path / "origin", []
    thing = {"category": 1, "bbox": [0, 50, 0, 100]}
    files = {
        "annotations_train.json": {"a.jpg": [{"predicate": 0, "subject": thing, "object": thing}]},
        "train_image_metadata.json": {"a.jpg": {"width": 200, "height": 100}},
        "objects.json": ["person", "sky"],
    }
    for name, content in files.items():
        write(origin / "data/VRD" / name, json.dumps(content))
        for step in (
            ["init"],
            ["config", "uploadpack.allowFilter", "true"],
            ["add", "."],
            ["commit", "-m", name],
        ):
            git(origin, *step)
        commits.append(git(origin, "rev-parse", "HEAD"))
    vrd = DATASETS["vrd"]
    local = dataclasses.replace(
        vrd, repository=str(origin), commit=commits[1], extra=(commits[2], vrd.extra[1])
    )
    for _ in range(2):  # the second time, it is already there
        assert boxes_of(read(fetch(local, tmp_path / "vrd"))) == {"a": {"sky": [[0, 0, 0.5, 0.5]]}}
