import subprocess
import sys

import networkx
import pytest

from reverie_server.cli import COMMANDS, main
from rigs.servers import publish, reverie
from tests.support.corpora import graph_of
from tests.support.demo import SMALL_DEMO


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert "--json" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "words", "key"),
    [
        ("imagine mouse", "keyboard", "imagined"),
        ("imagine mouse --sense 2 --exclude tail --solver top-n", "cheese", "imagined"),
        ("senses mouse", "Sense 2", "share"),
        ("score mouse cheese keyboard", "Never together: cheese, keyboard", "missing_pairs"),
        ("trace mouse --solver thagard --param stabilised=true", "mouse 1.00", "vectors"),
        ("layout bed lamp --pin bed=0,0.5,1,1", "pinned", "boxes"),
        ("imagine bed --layout", "back to front", "layout"),
        ("predict keyboard mouse", "monitor", "predictions"),
        ("surprise keyboard mouse desk cheese", "bits", "labels"),
        ("associations keyboard cheese", "-", "strengths"),
        ("resolve mice", "inflection", "matches"),
        ("imagine --text mice", "keyboard", "phrases"),
        ("labels mice --loose", "mouse", "images"),
        ("neighbours mouse", "keyboard", "reverse_p"),
        ("labels mous", "mousetrap", "images"),
        ("solvers", "threshold=0.23", "parameters"),
        ("graphs", "demo", "version"),
        ("status", "All is well", "healthy"),
        ("export mouse", "source,target,p,images", "target"),
    ],
)
def test_commands_are_readable_or_json(run, arguments, words, key):
    assert words in run(*arguments.split())
    assert key in run(*arguments.split(), "--json")[0]


def test_a_corpus_gives_the_service_s_scene(run):
    arguments = "imagine", "bow", "--solver", "coherencer", "--param", "threshold=0.6", "--seed", 3, "--json"
    assert run(*arguments) == run(*arguments, "--corpus", SMALL_DEMO)


def test_alternatives_come_one_a_line(run):
    scenes = run("imagine", "mouse", "--alternatives", 3, "--json")
    assert len({frozenset(scene["imagined"]) for scene in scenes}) == len(scenes) == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_keeps_its_order_past_a_bad_cue(run, tmp_path, encoding):
    (tmp_path / "cues.txt").write_text("Mouse\r\n\r\nnonesuch\r\nbow\r\n", encoding)
    lines = run("imagine", "--each", tmp_path / "cues.txt", "--json", status=1)
    assert [(line["cues"], line.get("code")) for line in lines] == [
        (["mouse"], None),
        (["nonesuch"], "NOT_FOUND"),
        (["bow"], None),
    ]


def test_each_reads_standard_input(service):
    done = reverie(
        "imagine", "--each", "-", "--graph", "demo", "--address", service.address, stdin="bat\nbow"
    )
    assert [line.partition(":")[0] for line in done.stdout.splitlines()] == ["bat", "bow"]


def test_export_writes_a_file_but_not_over_one(run, tmp_path):
    path = tmp_path / "mouse.GraphML"
    run("export", "mouse", "-o", path)
    assert networkx.read_graphml(path).has_edge("mouse", "cheese")
    assert "--force" in run("export", "bow", "-o", path, status=1)


def test_a_drawing_replaces_only_an_earlier_drawing(run, tmp_path):
    path = tmp_path / "scene.svg"
    for cue in "bed", "mouse":
        run("imagine", cue, "--svg", path)
        assert f'data-label="{cue}"' in path.read_text("utf-8")
    path.write_text("<svg>precious</svg>")
    assert "--force" in run("layout", "bed", "--svg", path, status=1)


def test_cypher_reads_and_never_writes(run):
    query = "MATCH (l:ReverieLabel {graph: 'demo', name: $cue}) RETURN l.name AS name"
    assert run("cypher", query, "--param", "cue=mouse", "--json") == [{"name": "mouse"}]
    assert "read" in run("cypher", "CREATE (:Intruder)", status=1).lower()


def test_hostile_labels_stay_text_until_their_graph_is_dropped(run, neo4j):
    labels = ["cue", "\x1b[2Jwipe", "\u202egnirts", "'}) DETACH DELETE n //", "\x9b31m"]
    publish(neo4j.settings, "hostile", graph_of([labels]))
    for command in ("imagine cue", "senses cue", "trace cue", "neighbours cue", "labels", "export"):
        printed = run(*command.split(), "--graph", "hostile")
        assert "\\x1b[2jwipe" in printed and not set(printed) & {"\x1b", "\u202e", "\x9b"}
    assert neo4j.settings.uri in run("drop", "hostile")
    assert "no graph" in run("imagine", "cue", "--graph", "hostile", status=1)
    assert "no graph" in run("drop", "hostile", status=1)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("imagine", "--each"),
        ("imagine mouse", "reverie up"),
        ("imagine mouse --drop-labels stop.txt", "--corpus"),
        ("graphs", "reverie up"),
        ("status", ""),
        ("cypher RETURN", "NEO4J_URI"),
        ("serve", "NEO4J_URI"),
        ("imagine --each absent.txt", "absent.txt"),
        ("imagine mouse --corpus absent.tsv", "absent.tsv"),
        ("imagine mouse --address 127.0.0.1:1 --timeout nan", "timeout"),
        ("imagine mouse --corpus demo --solver coherencer --param threshold=nan", "threshold"),
    ],
)
def test_a_mistake_gets_words(arguments, words, capsys):
    assert main(arguments.split()) == 1
    assert words in capsys.readouterr().err


def test_calling_a_service_imports_nothing_heavy(service):
    command = [sys.executable, "-X", "importtime", "-m", "reverie_server", "imagine", "mouse"]
    done = subprocess.run(
        [*command, "--graph", "demo", "--address", service.address], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "grpc" in imported
    assert not imported & {"numpy", "numba", "neo4j", "scipy"}
