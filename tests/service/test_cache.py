import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from reverie_graph.memory import MemorySource
from reverie_server import Engine
from reverie_server.graphs.catalogue import Catalogue
from reverie_server.runtime import metrics
from reverie_server.solvers.registry import solver_names
from rigs.servers import eventually
from tests.support.corpora import demo_graph, graph_of
from tests.support.worlds import made_up


def rows_read():
    return metrics.REGISTRY.get_sample_value("reverie_neo4j_rows_total")


@pytest.mark.parametrize("budget", [0, 3000, 30_000])
def test_scenes_do_not_depend_on_the_cache_which_keeps_to_its_budget(neo4j, service, engine, budget):
    cues = random.Random(budget).choices(demo_graph().labels, k=60)
    options = {"graph": "demo", "solver": "coherencer", "threshold": 0.6, "seed": 1}
    with Engine.from_neo4j(neo4j.settings, cache_bytes=budget) as small, ThreadPoolExecutor(4) as threads:
        scenes = list(threads.map(lambda cue: small.imagine(cue, **options), cues))
        assert small.status().cache_bytes <= budget
    assert scenes == engine.imagine_many(cues, **options)


@pytest.mark.parametrize("solver", solver_names())
def test_answers_are_the_same_from_a_full_cache_and_a_small_one(solver):
    source, rng = MemorySource({"graph": made_up().counts}), random.Random(solver)
    with Engine(Catalogue.holding(source)) as whole, Engine(Catalogue(source, cache_bytes=12_000)) as mixed:
        for _ in range(25):
            cues = rng.sample(made_up().counts.labels, rng.choice([1, 1, 2, 3]))
            options = {"solver": solver, "seed": 1, "size": rng.randint(4, 7)}
            assert mixed.imagine(cues, **options) == whole.imagine(cues, **options)
            assert mixed.senses(cues[0], seed=1) == whole.senses(cues[0], seed=1)
            scene = rng.sample(made_up().counts.labels, 4)
            assert mixed.score(scene) == whole.score(scene)


def test_a_row_that_was_read_for_a_pool_serves_as_a_cue_too():
    with Engine(Catalogue(MemorySource({"graph": graph_of([["cup", "saucer", "spoon"]])}))) as engine:
        engine.imagine("cup")
        before = rows_read()
        assert set(engine.imagine("spoon").labels) == {"cup", "saucer", "spoon"}
        assert rows_read() == before


def test_an_engine_that_has_read_still_reads_in_a_forked_process():
    program = """
import os, time
from reverie_server import Engine
engine = Engine.from_corpus("demo")
before = engine.score(["mouse", "desk"])
time.sleep(0.1)
if not os.fork():
    print(engine.score(["mouse", "desk"]) == before)
    os._exit(0)
os.wait()
"""
    assert subprocess.check_output([sys.executable, "-uc", program], text=True, timeout=100) == "True\n"


def test_what_is_in_use_outlasts_what_is_not(neo4j, service):
    with Engine.from_neo4j(neo4j.settings, cache_bytes=40_000) as engine:
        engine.imagine("mousetrap", graph="demo")
        for cue in demo_graph().labels[:200]:
            engine.neighbours(cue, graph="demo")
            engine.score([cue, "tree" if cue != "tree" else "sky"], graph="demo", images=False)
            before = rows_read()
            engine.imagine("mousetrap", graph="demo")
            assert rows_read() == before


def test_a_crowd_at_a_cold_hub_reads_each_row_once(neo4j, real_loads):
    with Engine.from_neo4j(neo4j.settings) as engine, ThreadPoolExecutor(24) as threads:
        before = rows_read()
        scenes = list(
            threads.map(
                lambda _: engine.imagine("wall", graph="ade20k", seed=1, allow_padding=True), range(24)
            )
        )
        assert rows_read() - before == 1 + engine.neighbours("wall", graph="ade20k").total
    assert all(scene == scenes[0] for scene in scenes)


def test_the_server_warms_what_fits(client):
    eventually(lambda: client.status().cache_bytes >= sum(8 * graph.edges for graph in client.graphs()), 100)


def test_loops_compile_where_nothing_can_be_written(tmp_path):
    (tmp_path / "__pycache__").touch()  # a file in each folder's way stops even root
    (tmp_path / "loop.py").write_text(
        "from reverie_server.runtime.jit import kernel\nadd = kernel(lambda a: a + 1)"
    )
    nowhere = str(tmp_path / "__pycache__" / "home")
    env = os.environ | {"HOME": nowhere, "XDG_CACHE_HOME": nowhere, "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-c", "import loop; print(loop.add(1))"]
    assert subprocess.check_output(command, cwd=tmp_path, env=env, text=True) == "2\n"
