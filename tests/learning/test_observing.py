import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial

import grpc
import numpy as np
import pytest

from reverie import Client, FailedPrecondition, InvalidArgument, NotFound
from reverie.images import image_message
from reverie.requests import WRITTEN_HEADER
from reverie_graph.corpus import ReadOptions, count_label_sets
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_protos.v1.reverie_pb2_grpc import ReverieStub
from reverie_server import Engine
from rigs.servers import eventually, serve
from tests.support.corpora import graph_of
from tests.support.stores import value

PETS = {"1": ["cat", "sofa"], "2": ["cat", "rug"]}


@pytest.fixture(params=["engine", "client"])
def api(request, name):
    if request.param == "engine":
        api = Engine.from_label_sets(PETS, graph=name)
    else:
        request.getfixturevalue("store").publish(name, graph_of(PETS), source="test")
        api = request.getfixturevalue("service").client(graph=name)
    with api:
        yield api


@pytest.fixture(scope="module")
def replica(neo4j, tmp_path_factory):
    with serve(neo4j.settings, tmp_path_factory.mktemp("replica"), "--no-warm") as server:
        yield server


def test_an_observation_counts_once_and_can_be_undone(api):
    before = api.imagine("cat").version
    receipt = api.observe([" Cat", "Vet"])
    assert (receipt.changed, api.imagine("vet").imagined) == (1, ("cat",))
    assert api.imagine("cat").version == receipt.version != before
    assert api.observe(["vet", "cat"], receipt.id).changed == 0
    assert [api.forget(receipt.id).changed for _ in range(2)] == [1, 0]
    assert api.imagine("cat").version == before
    with pytest.raises(NotFound):
        api.imagine("vet")


def test_a_contradiction_refuses_its_whole_batch(api):
    with pytest.raises(InvalidArgument, match="'2' is already known, with other labels") as caught:
        api.observe_many({"3": ["dog", "rug"], 2: ["dog"]})
    assert caught.value.ids == ("3", "2")
    assert [image.id for image in api.images()] == ["1", "2"]


def test_an_empty_batch_has_no_id(api):
    receipt = api.observe_many([])
    assert (receipt.id, receipt.changed) == ("", 0)


@pytest.mark.parametrize("stored", [False, True])
def test_the_loads_rules_apply_to_observations(store, service, name, stored):
    rules = {"merge_labels": {"Couch": "sofa", "mat": "carpet"}, "drop_labels": ["photo"]}
    corpus = count_label_sets(PETS | {"3": ["couch", "photo"]}, ReadOptions(**rules))
    if stored:
        store.publish(name, corpus.graph, source="test")
    with service.client(graph=name) if stored else Engine.over(corpus, name) as api:
        boxes = {"couch": (0, 0, 0.5, 0.5), "sofa": (0, 0, 1, 1), "photo": (0, 0, 1, 1)}
        assert [api.observe(["couch", "sofa", "mat", "photo"], "4", boxes).changed for _ in range(2)] == [
            1,
            0,
        ]
        assert api.observe(["photo"]).changed == 0
        *_, image = api.images()
        assert (image.labels, image.synonyms) == (("carpet", "sofa"), {"carpet": ("mat",)})
        assert image.boxes == {"sofa": ((0, 0, 1, 1), (0, 0, 0.5, 0.5))}


def test_boxes_are_kept_and_clipped(api):
    api.observe(["cat", "rug"], 3, {"Cat": np.array([-0.1, 0.2, 0.5, 0.6]), "rug": [(0, 0.5, 1, 1)]})
    assert list(api.images())[2].boxes == {"cat": ((0, 0.2, 0.5, 0.6),), "rug": ((0, 0.5, 1, 1),)}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (([],), "labels"),
        (([" "],), "empty"),
        (({"cat": 0.9},), "mapping"),
        ((list(map(str, range(1001))),), "1,000"),
        ((["cat"], ""), "id"),
        ((["cat"], 1.5), "id"),
        ((["cat"], None, {"dog": (0, 0, 1, 1)}), "not among"),
        ((["cat"], None, {"cat": (10, 20, 300, 200)}), "fractions"),
        ((["cat"], None, {"cat": (0, 0, float("nan"), 1)}), "fractions"),
        ((["cat"], None, {"cat": (0.5, 0.5, 0.2, 0.2)}), "empty"),
        ((["cat"], None, {"cat": (0, 1)}), "xmin"),
    ],
)
def test_bad_observations_are_refused(arguments, words):
    with Engine.from_label_sets(PETS) as engine, pytest.raises(InvalidArgument, match=words):
        engine.observe(*arguments)


def test_a_batch_of_strings_is_not_taken_for_images():
    with Engine.empty() as engine, pytest.raises(InvalidArgument, match="Image 1: It is one string"):
        engine.observe_many(["cat", "sofa"])


def test_a_graph_can_be_forgotten_whole_and_learn_again(api):
    api.forget(["1", "2"])
    assert api.consolidate().images == 0 and api.labels() == [] and not api.predict("cat")
    api.observe(["cup", "tea"])
    assert api.imagine("tea").imagined == ("cup",)


def test_a_graph_is_created_only_on_request(service, name):
    with service.client(graph=name) as client, ThreadPoolExecutor(4) as threads:
        with pytest.raises(NotFound, match="create=True"):
            client.observe(["cup", "tea"])
        list(threads.map(lambda _: client.observe(["cup", "tea"], create=True), range(4)))
        assert client.score(["cup", "tea"]).images == 4


def test_concurrent_observers_lose_nothing_and_repeat_nothing(service, store, name):
    store.publish(name, graph_of(PETS), source="test")

    def observe(worker):
        with service.client(graph=name) as client:
            return sum(
                client.observe(["cat", f"toy {n % 7}"], f"{worker // 2} {n}").changed for n in range(15)
            )

    with ThreadPoolExecutor(8) as threads, service.client(graph=name) as client:
        assert sum(threads.map(observe, range(8))) == 60
        assert client.labels("cat")[0].images == 62


def test_the_caller_sees_its_change_through_any_replica_and_others_soon(service, replica, store, name):
    store.publish(name, graph_of(PETS), source="test")
    with service.client(graph=name) as writer, replica.client(graph=name) as other:
        other.imagine("cat")
        for number in range(8):
            change = (
                ReverieStub(channel(service))
                .Observe(
                    pb.ObserveRequest(
                        images=[image_message(["cat", f"toy {number}"], None, None)], graph=name
                    )
                )
                .change
            )
            written = pb.Written(sequences={name: change.sequence}).SerializeToString()
            request = pb.ImagineRequest(cues=[f"toy {number}"], graph=name)
            scene = ReverieStub(channel(replica)).Imagine(request, metadata=[(WRITTEN_HEADER, written)]).scene
            assert scene.version == change.version
        version = writer.observe(["cat", "vet"]).version
        with Client([service.address, replica.address], graph=name) as balanced:
            eventually(lambda: other.imagine("cat").version == version, 5)
            receipt = eventually(lambda: written_by(balanced))
            assert all(balanced.imagine("basket").version == receipt.version for _ in range(6))


def channel(server):
    return grpc.insecure_channel(server.address)


def written_by(balanced):
    with suppress(FailedPrecondition):  # only one of the two is writable
        return balanced.observe(["cat", "basket"])


def test_only_a_writable_service_writes_and_never_the_web_port(service, replica, neo4j):
    with replica.client(graph="demo") as client, Engine.from_neo4j(neo4j.settings) as engine:
        for api in client, engine:
            for call in partial(api.observe, ["a"], create=True), partial(api.forget, "1"), api.consolidate:
                with pytest.raises(FailedPrecondition, match="--writable"):
                    call(graph="demo")
    for method in "Observe", "Forget", "Consolidate", "ExportImages", "ListRows":
        request = urllib.request.Request(
            f"{service.url}api/{method}", b"{}", {"Content-Type": "application/json"}
        )
        with pytest.raises(urllib.error.HTTPError, match="404"):
            urllib.request.urlopen(request)


def test_cypher_catches_up_by_itself(service, store, name):
    store.publish(name, graph_of(PETS), source="test")
    changes = "MATCH (o:ReverieObservation {graph: $name}) RETURN collect(o.labels)"
    edges = "MATCH (:ReverieLabel {graph: $name, name: 'vet'})-[r:CO_OCCURS]->() RETURN count(r)"
    with service.client(graph=name) as client:
        client.observe(["cat", "vet"], "3")
        assert value(store, changes, name=name) == [["cat", "vet"]]
        eventually(lambda: value(store, edges, name=name) == 1 and not value(store, changes, name=name), 60)
        eventually(lambda: client.imagine("cat").version == graph_of(PETS | {"3": ["cat", "vet"]}).version)
    assert store.heads()[name].observed == 1


def test_a_graph_of_probabilities_says_why_it_cannot_learn(service, store, name):
    store.publish(name, replace(graph_of(PETS), images=None), source="test")
    with service.client(graph=name) as client, pytest.raises(FailedPrecondition, match="from probabilities"):
        client.observe(["cat", "vet"])


def test_an_engine_exports_what_it_has_learnt(tmp_path):
    with Engine.from_label_sets(PETS) as engine:
        engine.observe(["cat", 'a, "b"; #n/a', "1e+5"], "7", {"cat": (0.1, 0.2, 1 / 3, 0.9)})
        assert engine.export_images(tmp_path / "memory.jsonl") == 3
        with Engine.from_corpus(tmp_path / "memory.jsonl") as again:
            assert again.graphs()[0].version == engine.consolidate().version
