"""Requests that work, but may not be what was meant."""

import subprocess

import pytest

from reverie_server.cli import main
from rigs.servers import REVERIE, reverie


@pytest.mark.parametrize("command", ["imagine mouse", "senses mouse", "trace mouse", "predict mouse"])
@pytest.mark.parametrize(
    ("steering", "words"),
    [("--exclude keybaord", 'Did you mean "keyboard"'), ("--exclude keyboard,desk", "comma")],
)
def test_an_unknown_label_is_named_with_its_likely_cause(run, command, steering, words):
    run(*command.split(), *steering.split())
    assert words in run.notes


def test_unknown_labels_have_no_surprise(run):
    assert "no answer" in run("surprise", "gnu", "yak", status=1)


def test_a_short_scene_blames_the_allow_list(run):
    assert "--allow" in run("imagine", "mouse", "--allow", "cat,cheese")
    assert "comma" in run.notes


def test_cues_that_never_meet_are_remarked(run):
    assert '"keyboard" and "cheese" never share an image' in run("imagine", "keyboard", "cheese")


def test_text_says_what_it_took(run):
    [scene] = run("imagine", "--text", "two mice and a zxqj, without a keyboard", "--json")
    assert scene["cues"] == ["mouse"] and "keyboard" not in scene["imagined"]
    assert 'Took "mouse" (inflection)' in run.notes and 'No label matches "zxqj"' in run.notes


def test_a_rare_cue_points_at_a_commoner_label(tmp_path):
    rows = ["piano\tdust", *["instrument, piano\tstool"] * 30]
    (tmp_path / "art.tsv").write_text("".join(f"i{n}\t{row}\n" for n, row in enumerate(rows)))
    done = reverie("imagine", "piano", "--corpus", tmp_path / "art.tsv")
    assert done.stdout.startswith("piano: dust") and '"instrument, piano", which is on 30' in done.stderr


def test_each_answers_while_its_input_is_open(service):
    command = [*REVERIE, "imagine", "--each", "-", "--graph", "demo", "--address", service.address]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for cue in "bat", "bow":
            print(cue, file=process.stdin, flush=True)
            assert process.stdout.readline().startswith(f"{cue}: ")
        process.stdin.close()
        assert process.wait(30) == 0


@pytest.mark.parametrize("command", ["imagine a", "export", "evaluate --solver top-n --quick --workers 1"])
def test_a_corpus_read_in_process_shows_the_readers_warnings(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.tsv").write_text("x\ta\tb\tc\td\te\ny\ta\tb\tc\td\tf\nz\n")
    assert main([*command.split(), "--corpus", "t.tsv"]) == 0
    assert "Warning: 1 of 3 images were dropped" in capsys.readouterr().err


def test_an_unknown_flag_is_named_in_one_line():
    done = reverie("imagine", "mouse", "--temperature", "1")
    [line] = done.stderr.splitlines()
    assert done.returncode == 2
    assert "--temperature" in line and "reverie imagine --help" in line


def test_a_parameter_without_its_solver_names_the_flag_to_add(run):
    drawn = "imagine", "mouse", "--corpus", "demo", "--param", "temperature=1"
    assert "--solver evidence" in run(*drawn, status=1)
    assert run(*drawn, "--solver", "evidence", "--json")[0]["complete"]
