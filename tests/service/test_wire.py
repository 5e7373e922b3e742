"""What a caller sees who has only the .proto, or not even that."""

import json
import signal
import subprocess
import threading
import time
from dataclasses import astuple

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from reverie import Client, InvalidArgument, Unavailable
from reverie.requests import filled
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_protos.v1.reverie_pb2_grpc import ReverieStub
from rigs.private_neo4j import free_port
from rigs.servers import serve, with_plugin
from tests.support.tools import program


def test_grpcurl_works_by_reflection(service):
    def grpcurl(method, request):
        command = [program("grpcurl"), "-plaintext", "-d", json.dumps(request), service.address, method]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    request = {"cues": ["mouse"], "graph": "demo", "solver": "coherencer", "parameters": {"threshold": 0.5}}
    assert len(grpcurl("reverie.v1.Reverie/Imagine", request)["scene"]["imagined"]) == 4
    assert grpcurl("grpc.health.v1.Health/Check", {}) == {"status": "SERVING"}


def test_errors_have_canonical_codes(service):
    with grpc.insecure_channel(service.address) as channel:
        stub = ReverieStub(channel)
        with pytest.raises(grpc.RpcError) as unknown:
            stub.Imagine(pb.ImagineRequest(cues=["mose"], graph="demo"))
        with pytest.raises(grpc.RpcError) as long_name:
            stub.Imagine(pb.ImagineRequest(cues=["mouse"], graph="𝕘" * 10**5))
        with pytest.raises(grpc.RpcError) as too_many:
            next(stub.ImagineMany(pb.ImagineManyRequest(cues=[pb.LabelList(labels=["mouse"])] * 10_001)))
    assert unknown.value.code() == long_name.value.code() == grpc.StatusCode.NOT_FOUND
    assert '"mouse"' in unknown.value.details()
    assert too_many.value.code() == grpc.StatusCode.INVALID_ARGUMENT


def test_calls_are_counted(service, client):
    before = service.metric("reverie_calls_total", method="Imagine", code="OK")
    client.imagine("mouse", graph="demo")
    assert service.metric("reverie_calls_total", method="Imagine", code="OK") == before + 1
    assert service.metric("reverie_call_seconds_count", method="Imagine") > before
    assert service.metric("reverie_neo4j_read_seconds_count", kind="rows") > 0
    assert service.metric("reverie_cache_bytes") > 0


def test_a_slow_reader_gets_the_whole_batch(service):
    with service.client(timeout=1) as client:
        scenes = client.imagine_each(["mouse"] * 1000, graph="demo")
        next(scenes)
        time.sleep(1.2)
        assert sum(scene.complete for scene in scenes) == 999


def test_an_absent_service_is_named():
    address = f"127.0.0.1:{free_port()}"
    with Client(address) as client, pytest.raises(Unavailable, match=address):
        client.graphs()


@pytest.mark.parametrize(
    "address", ["", "http://127.0.0.1:50051", "127.0.0.1:port", "50051", "127.0.0.1:99999"]
)
def test_a_bad_address_is_refused(address):
    with pytest.raises(InvalidArgument, match="HOST:PORT"):
        Client(address)


def test_an_open_health_watch_does_not_delay_shutdown(neo4j, tmp_path):
    with (
        serve(neo4j.settings, tmp_path, "--no-warm") as server,
        grpc.insecure_channel(server.address) as channel,
    ):
        watch = health_pb2_grpc.HealthStub(channel).Watch(health_pb2.HealthCheckRequest())
        next(watch)
        server.process.terminate()
        assert server.process.wait(20) == 0


@pytest.mark.long
def test_a_server_that_freezes_late_in_a_call_is_noticed(neo4j, service, tmp_path):
    with (
        serve(neo4j.settings, tmp_path, env=with_plugin(tmp_path)) as server,
        server.client(timeout=90) as client,
    ):
        threading.Timer(18, server.process.send_signal, [signal.SIGSTOP]).start()
        try:
            with pytest.raises(Unavailable):
                client.imagine("tree", graph="demo", solver="alphabet", steps=80, pause=1)
        finally:
            server.process.send_signal(signal.SIGCONT)


def test_compact_answers_say_what_plain_ones_do(service, client):
    options = {"graph": "demo", "solver": "thagard", "seed": 1}
    with grpc.insecure_channel(service.address) as channel:
        stub = ReverieStub(channel)
        plain = stub.GetNeighbourhood(pb.GetNeighbourhoodRequest(cues=["tree"], graph="demo")).neighbours
        responses = list(
            stub.Trace(pb.TraceRequest(request=filled(pb.ImagineRequest(), cues="tree", **options)))
        )
    assert [(n.label, n.p, n.reverse_p, n.images) for n in plain] == list(
        map(astuple, client.neighbours("tree", graph="demo"))
    )
    steps = [step for response in responses for step in response.steps]
    assert [
        dict(zip(responses[0].labels, step.vectors["activation"].values, strict=True)) for step in steps
    ] == [step.vectors["activation"] for step in client.trace("tree", **options)]
