"""Other packages' solvers, beginning with the very example in the docs."""

import itertools
import re
import subprocess
import sys
import time
from pathlib import Path

import numba
import pytest

from reverie_graph.corpus import read_corpus
from reverie_server import Engine
from reverie_server.solvers import Step
from reverie_server.solvers.top_n import TopN
from rigs.servers import publish, reverie, serve
from tests.support.evaluations import Output, command, evaluate, imagined

PAGE = Path(__file__).parents[2] / "docs" / "methods" / "solvers.md"


def test_the_example_in_the_docs_is_served_and_evaluated(neo4j, corpus, tmp_path):
    files = dict(re.findall(r"`(greedy/\S+)`:\n\n```\w+\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL))
    assert len(files) == 2 and sum(text.count("\n") for text in files.values()) < 30
    (tmp_path / "greedy").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    install = "pip", "install", "--python", sys.executable, "--target", tmp_path / "site", tmp_path / "greedy"
    pytest.importorskip("uv")
    subprocess.run([sys.executable, "-m", "uv", *install], check=True)
    env = {"PYTHONPATH": str(tmp_path / "site")}

    flags = "--solver", "greedy:shortlist=40", "--sample", 20, "--held-out", "none", "--workers", 1
    done = reverie("evaluate", "--corpus", corpus, *flags, "--output", tmp_path / "out", env=env)
    assert done.returncode == 0, done.stderr
    output = Output(tmp_path / "out")
    assert output.summary["versions"]["reverie-greedy"] == "1.0"
    assert output.score()["totals"][0]["coherent"]["share"] > 0.5

    publish(neo4j.settings, "for-greedy", read_corpus([corpus]).graph)
    with serve(neo4j.settings, tmp_path, "--no-warm", env=env) as server, server.client() as client:
        assert "greedy" in [solver.name for solver in client.solvers()]
        for row in output.rows():
            scene = client.imagine(row["cue"], graph="for-greedy", solver="greedy", shortlist=40, seed=0)
            assert list(scene.imagined) == imagined(row)


def test_a_trace_names_the_label_that_a_step_acted_on(monkeypatch):
    def search(self, neighbourhood, size, rng, stride):
        yield Step(1, neighbourhood.pool[: size - 1], places={"tried": 2})

    monkeypatch.setattr(TopN, "search", search)
    with Engine.from_label_sets([list("abcdefg")]) as engine:
        (step,) = engine.trace("a", solver="top-n")
    assert (step.labels, step.numbers) == ({"tried": "c"}, {})


def at_tenth_search(monkeypatch, action):
    """Make top-n stand in for a solver that does something unusual long after it has started."""
    searches = itertools.count(1)

    def search(self, neighbourhood, size, rng, stride):
        if next(searches) == 10:
            action()
        yield Step(None, neighbourhood.pool[: size - 1])

    monkeypatch.setattr(TopN, "search", search)


def test_compilation_is_left_out_of_the_time(corpus, tmp_path, monkeypatch):
    compiling = []

    def compile_something():
        started = time.thread_time()
        numba.njit(lambda number: number + 1)(1)
        compiling.append(time.thread_time() - started)

    at_tenth_search(monkeypatch, compile_something)
    output = evaluate(tmp_path, "--corpus", corpus, "--solver", "top-n", "--held-out", "none")
    assert 0 < output.score()["totals"][0]["seconds"]["slowest"] < compiling[0]


def test_a_solver_that_fails_is_named_with_its_cue_and_seed(corpus, tmp_path, monkeypatch):
    at_tenth_search(monkeypatch, lambda: 1 / 0)
    status, _, errors = command("evaluate", "--corpus", corpus, "--workers", 1, "--output", tmp_path / "out")
    assert status == 1
    assert re.search(r'top-n failed on the cue "label \d+" with seed 0: ZeroDivisionError', errors)
    assert not list(tmp_path.iterdir())
