"""The client as notebooks, event loops and forked workers use it."""

import asyncio
import inspect
import os
import subprocess
import sys

import numpy as np
import pytest

from reverie import AsyncClient, Client, InvalidArgument, NotFound, Unavailable
from reverie.calls import Calls
from reverie_server import Engine
from rigs.private_neo4j import free_port
from rigs.servers import neo4j_environment

CALLS = [name for name in vars(Calls) if not name.startswith("_") and name != "graph"]


@pytest.mark.parametrize("name", CALLS)
def test_every_way_in_has_every_call(name):
    methods = [getattr(kind, name) for kind in (Client, AsyncClient, Engine)]
    assert len({str(inspect.signature(method)) for method in methods}) == 1
    assert all(method.__doc__ for method in methods)


def test_the_async_client_answers_as_the_other_does(service, client):
    on = {"graph": "demo", "seed": 1}

    async def main():
        async with later as api:
            scenes = await asyncio.gather(*(api.imagine(cue, seed=1) for cue in ("bat", "bow")))
            assert (
                scenes
                == await api.imagine_many(["bat", "bow"], seed=1)
                == client.imagine_many(["bat", "bow"], **on)
            )
            assert [step async for step in api.trace("bat", seed=1)] == list(client.trace("bat", **on))
            assert (await api.export("bat")).labels == client.export("bat", graph="demo").labels
            with pytest.raises(NotFound) as caught:
                await api.imagine("keybaord")
            assert caught.value.suggestions[0] == "keyboard"
            with pytest.raises(NotFound):
                await anext(api.trace("keybaord"))
        async with AsyncClient(f"127.0.0.1:{free_port()}") as absent:
            with pytest.raises(Unavailable):
                await absent.graphs()

    later = AsyncClient(service.address, graph="demo")  # made outside its event loop
    asyncio.run(main())


def test_results_are_hashable_and_print_briefly(api):
    on = {"graph": "demo"}
    results = [
        api.imagine("tree", alternatives=20, **on),
        list(api.trace("tree", solver="thagard", **on))[-1],
        api.neighbours("tree", **on),
        api.score([label.name for label in api.labels(limit=30, **on)], **on),
        api.predict("tree", 100, **on),
        api.surprise(["tree", "sky"], **on),
        api.associations(["tree", "sky"], **on),
        api.export("tree", **on),
        *api.senses("mouse", **on),
        *api.resolve("mice", **on),
        api.status(),
    ]
    assert len(set(results)) == len(results)
    assert max(len(repr(result)) for result in results) < 2000


def test_neighbours_are_a_sequence(api):
    found = api.neighbours("mouse", graph="demo", limit=3)
    assert list(found) == list(found.neighbours) and found[0] is found.neighbours[0] and len(found) == 3


def test_numpy_scalars_are_accepted(api):
    cues = np.array(["mouse", "desk"])
    assert (
        api.imagine(cues, graph="demo", solver="thagard", stabilised=np.True_).parameters["stabilised"]
        is True
    )
    assert api.score(cues, graph="demo", images=np.False_).images is None


def test_a_batch_with_failures_makes_a_table(api):
    rows = [result.to_dict() for result in api.imagine_many(["mouse", "nonesuch", ["bow", 3]], graph="demo")]
    assert [(row["cues"], row.get("code")) for row in rows] == [
        (("mouse",), None),
        (("nonesuch",), "NOT_FOUND"),
        ((["bow", 3],), "INVALID_ARGUMENT"),
    ]


@pytest.mark.parametrize("solver", [None, "coherencer"])
def test_a_misspelt_option_is_named_as_one(api, solver):
    with pytest.raises(InvalidArgument, match=r'no option or parameter "sead"\. Did you mean "seed"'):
        api.imagine("mouse", graph="demo", solver=solver, sead=1)


def test_a_scene_grows_to_fit_its_cues(api):
    scene = api.imagine(["mouse", "keyboard", "desk", "monitor", "screen"], graph="demo")
    assert scene.complete and len(scene.labels) == 6


@pytest.mark.parametrize("call", ["imagine", "imagine_many", "senses", "score", "neighbours", "associations"])
def test_weights_are_refused_and_not_dropped(engine, call):
    with pytest.raises(InvalidArgument, match="mapping"):
        getattr(engine, call)({"mouse": 1.0, "cheese": 0.0})


def test_a_scene_lists_unknown_labels_and_cues_that_never_meet(api):
    scene = api.imagine(
        ["keyboard", "cheese", "mouse"], graph="demo", exclude=["Keybaord", "desk"], allow=["cat", "gnu"]
    )
    assert (scene.unknown, scene.cues_apart) == (("keybaord", "gnu"), (("keyboard", "cheese"),))


def test_perceiving_goes_on_past_unknown_labels(api):
    seen = ["keyboard", "Gnu", "monitor", "desk", "whiskers", *(f"thing {n}" for n in range(100))]
    predictions, surprise = (
        api.predict(seen[:4], graph="demo", exclude="screen"),
        api.surprise(seen, graph="demo"),
    )
    assert predictions.unknown == ("gnu",) and len(surprise.unknown) == 101
    assert "mouse" in [each.label for each in predictions] and "screen" not in [
        each.label for each in predictions
    ]
    assert surprise.oddest == "whiskers"
    matrix = api.associations(seen[:5], graph="demo").matrix
    assert matrix[0, 2] > 0 > matrix[0, 4] and not matrix[1].any()


def test_an_engine_on_neo4j_works_in_forked_workers(neo4j, service, store, name):
    program = """
import multiprocessing, sys
from reverie_graph.store.graph_store import GraphStore
from reverie_graph.store.settings import Neo4jSettings
from reverie_server import Engine
from tests.support.corpora import graph_of
engine = Engine.from_neo4j()
def imagine(cue, graph="demo"):
    return engine.imagine(cue, graph=graph, seed=1, solver="top-n")
cues = [label.name for label in engine.labels(graph="demo", limit=120)]
with GraphStore(Neo4jSettings.from_environment()) as store:
    store.publish(sys.argv[1], graph_of([["cat", "sofa"]]), source="test")
    imagine("cat", sys.argv[1])
    with multiprocessing.get_context("fork").Pool(3) as pool:
        assert pool.map(imagine, cues, 1) == list(map(imagine, cues))
        store.publish(sys.argv[1], graph_of([["cat", "rug"]]), source="test")
        print(pool.apply(imagine, ("cat", sys.argv[1])).imagined)
"""
    env = os.environ | neo4j_environment(neo4j.settings)
    assert subprocess.check_output([sys.executable, "-c", program, name], env=env, text=True) == "('rug',)\n"
