"""From a file, through Neo4j, to a scene over gRPC: the same tests on every kind of stack."""

import json
import urllib.request

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from neo4j import GraphDatabase

from reverie import Client, InvalidArgument, NotFound, Scene
from reverie_server import Engine
from tests.support.demo import SMALL_DEMO
from tests.support.stacks import on_compose, on_private, on_testcontainers

IN_DOCKER = [pytest.mark.docker, pytest.mark.timeout(1800)]  # the first run pulls and builds images
OFFICE = "1\tmouse\tdesk\tlamp\tchair\tscreen\n2\tmouse\tdesk\tpen\tmug\tscreen\n"
BARN = "3\tmouse\tcat\thay\towl\tbarn\n"


def load(stack, text, graph, suffix="tsv"):
    (stack.corpus / f"{graph}.{suffix}").write_text(text, "utf-8")
    (stack.corpus / f"{graph}.{suffix}").chmod(0o644)
    return stack.reverie(
        "load", f"{stack.corpus_inside}/{graph}.{suffix}", "--graph", graph, "--replace", "--json"
    )


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(on_private, id="private"),
        pytest.param(on_testcontainers, id="testcontainers", marks=IN_DOCKER),
        pytest.param(on_compose, id="compose", marks=IN_DOCKER),
    ],
)
def stack(request, tmp_path_factory):
    with request.param(request, tmp_path_factory.mktemp("stack")) as stack:
        yield stack


@pytest.fixture(scope="module")
def client(stack):
    done = load(stack, SMALL_DEMO.read_text("utf-8"), "stack-demo", "jsonl")
    assert done.returncode == 0, done.stderr
    with Client(stack.address) as client:
        yield client


def test_a_file_becomes_conditional_probabilities_in_neo4j(stack):
    done = load(stack, OFFICE + BARN, "stack-counts")
    assert done.returncode == 0, done.stderr
    assert {"images": 3, "labels": 11, "edges": 54}.items() <= json.loads(done.stdout).items()

    query = """MATCH (a:ReverieLabel {graph: 'stack-counts'})-[r:CO_OCCURS]->(b)
               WHERE a.name IN ['mouse', 'desk'] AND b.name IN ['mouse', 'desk'] RETURN a.name, r.p"""
    with GraphDatabase.driver(stack.neo4j.uri, auth=(stack.neo4j.username, stack.neo4j.password)) as driver:
        edges = dict(map(tuple, driver.execute_query(query, database_=stack.neo4j.database).records))
    assert edges == pytest.approx({"mouse": 2 / 3, "desk": 1})


def test_every_solver_gives_the_scene_that_it_gives_in_process(client):
    with Engine.from_corpus(SMALL_DEMO, graph="stack-demo") as engine:
        for solver in engine.solvers():
            request = {"graph": "stack-demo", "solver": solver.name, "seed": 1}
            scene = client.imagine("mouse", **request)
            assert len(scene.imagined) == 4
            assert scene.imagined == engine.imagine("mouse", **request).imagined


def test_layouts_predictions_and_words_are_as_in_process(client):
    office, on = ["keyboard", "monitor", "desk"], {"graph": "stack-demo"}
    with Engine.from_corpus(SMALL_DEMO, **on) as engine:
        assert client.layout(office, **on).order == engine.layout(office).order
        assert client.predict(office, **on)[0].label == engine.predict(office)[0].label
    assert client.surprise([*office, "elephant"], **on).oddest == "elephant"
    assert client.imagine(text="two mice", **on).cues == ("mouse",)


def test_a_graph_learns_and_cypher_catches_up(stack, client):
    on = {"graph": "stack-learning"}
    client.observe(["cup", "tea"], "first", create=True, **on)
    client.observe_many([["cup", "saucer"]] * 2, **on)
    client.forget("first", **on)
    assert client.imagine("cup", **on).imagined == ("saucer",)
    assert client.consolidate(**on).pending == 0
    query = "MATCH (:ReverieLabel {graph: 'stack-learning', name: 'cup'})-[r]->() RETURN r.images AS images"
    assert json.loads(stack.reverie("cypher", query, "--json").stdout) == {"images": 2}
    assert stack.reverie("drop", "stack-learning", "--discard-observed").returncode == 0


def test_mistakes_come_back_as_errors_and_spare_the_rest_of_a_batch(client):
    results = client.imagine_many(["mouse", "mouze", "bow"], graph="stack-demo")
    assert [type(result) for result in results] == [Scene, NotFound, Scene]
    with pytest.raises(InvalidArgument, match="threshold"):
        client.imagine("mouse", graph="stack-demo", solver="coherencer", threshold=7)


def test_a_reload_and_a_drop_are_served_at_once_and_a_failed_load_changes_nothing(stack, client):
    def neighbours():
        return {each.label for each in client.neighbours("mouse", graph="stack-reload").neighbours}

    assert load(stack, OFFICE, "stack-reload").returncode == 0
    assert "desk" in neighbours()
    assert load(stack, BARN, "stack-reload").returncode == 0
    assert neighbours() == {"cat", "hay", "owl", "barn"}
    assert load(stack, "", "stack-reload").returncode == 1
    assert neighbours() == {"cat", "hay", "owl", "barn"}
    assert stack.reverie("drop", "stack-reload").returncode == 0
    with pytest.raises(NotFound):
        neighbours()


def test_the_health_check_and_the_explorer_answer(stack):
    with grpc.insecure_channel(stack.address) as channel:
        health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), timeout=30)
    assert health.status == health_pb2.HealthCheckResponse.SERVING
    with urllib.request.urlopen(stack.explorer_url) as page:
        assert b"Reverie" in page.read()
