"""A row without an id counts once, whichever way it comes in, or the command stops and says what to do."""

import json
from collections import Counter
from functools import partial
from pathlib import Path

import pytest

from reverie_graph.changes import Change, observation_of
from reverie_graph.store.graph_store import GraphStore

WAYS = ["observe", "append"]


def save(path, *rows):
    """Write a row for each word, which has that word and "tea" as its labels."""
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("".join(json.dumps({"labels": [str(row), "tea"]}) + "\n" for row in rows))
    return path


def words(count):
    return [f"cup {n}" for n in range(count)]


@pytest.fixture
def graph(run, store, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("REVERIE_GRAPH", name)
    monkeypatch.setattr("reverie_server.cli.loader.GraphStore", partial(GraphStore, change_served_seconds=0))

    class Graph:
        def give(self, way, path, *options, status=0):
            commands = {
                "load": ["load", path],
                "observe": ["observe", "--each", path, "--create"],
                "append": ["load", path, *["--append"] * (name in store.heads())],
                "replace": ["load", path, "--replace", "--keep-observed"],
            }
            return run(*commands[way], "--graph", name, *options, status=status)

        def rows(self):
            """Each image's own word, by id."""
            whole = store.read_head(store.heads()[name])
            images = (observation_of(whole, at) for at in range(whole.total_images))
            return {image.id: image.labels[0] for image in images}

        def forget(self, word):
            store.record(name, [id for id, own in self.rows().items() if own == word])

        def holds(self, *rows):
            assert Counter(self.rows().values()) == Counter(rows)

    return Graph()


@pytest.mark.parametrize("first", ["load", "observe"])
@pytest.mark.parametrize("then", [*WAYS, "replace"])
def test_a_file_again_adds_only_its_new_rows_and_not_its_forgotten_ones(graph, first, then):
    graph.give(first, save("log.jsonl", "a", "a", "b", "c"))
    graph.forget("c")
    graph.give(then, "./log.jsonl")
    graph.holds("a", "a", "b")
    for way in then, "observe":
        graph.give(way, save("log.jsonl", "a", "a", "b", "c", "a", "d"))
        graph.holds("a", "a", "b", "a", "d")


def test_appending_again_after_forgetting_other_images_adds_nothing(graph):
    graph.give("load", save("base.jsonl", "a", "b"))
    graph.give("append", save("more.jsonl", "c", "d"))
    graph.forget("a"), graph.forget("b")
    graph.give("append", "more.jsonl")
    graph.holds("c", "d")


def test_kept_rows_never_overwrite_a_new_corpus(graph, run, name):
    Path("base.tsv").write_text("x\ta\ttea\ny\ta\ttea\n")
    graph.give("load", "base.tsv")
    graph.give("append", save("extra.jsonl", "b", "c"))
    run("observe", "d", "tea", "--id", "2")
    for _ in range(2):
        graph.give("replace", save("new.jsonl", "e", "f", "g"))
        graph.holds(*"bcdefg")


def test_a_forgotten_row_does_not_take_the_row_of_that_number_from_another_file(graph):
    graph.give("load", save("old.jsonl", "a", "b", "c"))
    graph.forget("b")
    graph.give("replace", save("new.jsonl", "d", "e", "f"))
    graph.holds(*"def")
    assert "forgotten" in graph.give("replace", "old.jsonl", status=1)
    graph.give("replace", "old.jsonl", "--as-corrected")
    graph.holds(*"ac")


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("monday", "tuesday"), [("abc", "abd"), ("a", "ab")])
def test_another_file_that_starts_alike_is_asked_about(graph, way, monday, tuesday):
    graph.give(way, save("mon/log.jsonl", *monday))
    assert "--as-new" in graph.give(way, save("tue/log.jsonl", *tuesday), status=1)
    graph.holds(*monday)
    for options in ["--as-new"], ["--as-new"], []:
        graph.give(way, "tue/log.jsonl", *options)
        graph.holds(*monday, *tuesday)


@pytest.mark.parametrize("way", WAYS)
def test_a_corrected_file_is_asked_about(graph, way):
    graph.give(way, save("log.jsonl", *words(100)))
    for rows in ["mug", *words(100)[1:]], words(100)[2:]:
        assert "--as-corrected" in graph.give(way, save("log.jsonl", *rows), status=1)
        graph.give(way, "log.jsonl", "--as-corrected")
        graph.holds(*rows)
    graph.give(way, save("log.jsonl", *rows, "jug", "pot"))
    graph.holds(*rows, "jug", "pot")


@pytest.mark.parametrize("way", WAYS)
def test_a_long_file_is_known_when_moved_and_a_rewritten_one_is_new(graph, run, way):
    graph.give(way, save("log.jsonl", *words(12)))
    graph.give(way, save("archive/old.jsonl", *words(13)))
    for _ in range(2):
        graph.give(way, save("log.jsonl", "a", "b"))
        graph.holds(*words(13), "a", "b")


def test_each_file_of_a_corpus_is_known_by_itself(graph):
    save("logs/a.jsonl", "a", "b"), save("logs/b.jsonl", "c", "d", "e")
    graph.give("load", "logs")
    graph.give("observe", save("logs/b.jsonl", "c", "d", "e", "f"))
    graph.give("append", "logs")
    graph.holds(*"abcdef")


def test_rows_that_an_earlier_release_hashed_are_not_doubled(graph, store, name):
    store.record(name, [Change(f"{n + 10:024x}"[::-1], (word, "tea")) for n, word in enumerate("abc")], True)
    assert "--as-corrected" in graph.give("observe", save("log.jsonl", *"abcd"), status=1)
    graph.give("observe", "log.jsonl", "--as-corrected")
    graph.holds(*"abcd")


def test_a_window_does_not_take_a_files_early_rows_for_new_ones(graph):
    for rows in "abcde", "abcde", "abcdef":
        graph.give("observe", save("log.jsonl", *rows), "--window", 3)
        graph.holds(*rows[-3:])


def test_ids_that_only_look_like_the_graphs_own_can_be_kept_apart(graph):
    Path("one.tsv").write_text("1\ta\ttea\n2\tb\ttea\n")
    Path("two.tsv").write_text("1\tc\ttea\n2\tb\ttea\n")
    graph.give("load", "one.tsv")
    for _ in range(2):
        graph.give("append", "two.tsv", "--shared-ids", "separate")
        graph.holds(*"abcb")


def test_a_bad_line_stops_the_whole_file(graph, store, name):
    Path("seen.jsonl").write_text('["a", "tea"]\n["a", "tea"]\n[]\n')
    assert "Image 3" in graph.give("observe", "seen.jsonl", status=1)
    assert name not in store.heads()
