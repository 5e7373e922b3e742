import psutil
import pytest

from reverie import Scene
from reverie_server import Engine
from reverie_server.solvers.registry import solver_names
from tests.support.corpora import real_graph, shared_file


@pytest.fixture(scope="module", params=[("ade20k", "mouse"), ("tate", "man")], ids=["ade20k", "tate"])
def case(request, real_loads):
    name, cue = request.param
    return Engine.from_corpus(shared_file(f"{name}.tsv"), min_labels=5), name, cue


@pytest.mark.parametrize("solver", solver_names())
def test_every_solver_answers_as_it_does_in_process(case, client, solver):
    engine, graph, cue = case
    scene = client.imagine(cue, graph=graph, solver=solver, seed=1)
    assert scene.complete and scene == engine.imagine(cue, solver=solver, seed=1)
    for step in client.trace(cue, graph=graph, solver=solver, seed=1):
        last = step
    assert last.scene == scene


def test_the_other_calls_answer_as_they_do_in_process(case, client):
    engine, graph, cue = case
    steered = {"seed": 1, "exclude": ["wall", "woman"], "alternatives": 3, "sense": 1}
    scene = client.imagine(cue, graph=graph, **steered)
    assert len(scene.alternatives) == 3 and scene == engine.imagine(cue, **steered)
    assert client.senses(cue, graph=graph, seed=1) == engine.senses(cue, seed=1)
    assert client.score(scene.labels, graph=graph) == engine.score(scene.labels)
    assert client.neighbours(cue, graph=graph) == engine.neighbours(cue)
    assert list(client.export(cue, graph=graph).edges()) == list(engine.export(cue).edges())


def test_distinctiveness_brings_the_desk_to_the_mouse(client, real_loads):
    scene = client.imagine("mouse", graph="ade20k", solver="evidence", distinctiveness=0.7)
    assert {"keyboard", "monitor"} & set(scene.imagined)


def test_all_of_tate_fits_in_a_gigabyte(service, client, real_loads):
    assert client.neighbours("man", graph="tate", limit=0).total == 7514
    scenes = client.imagine_many(real_graph("tate").labels, graph="tate")
    assert all(isinstance(scene, Scene) for scene in scenes)
    short = [scene.cues for scene in scenes if not scene.complete]  # their pools had two names for one thing
    assert all(scene.complete for scene in client.imagine_many(short, graph="tate", allow_padding=True))
    assert psutil.Process(service.process.pid).memory_info().rss < 10**9
