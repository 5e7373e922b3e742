import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from reverie import Client, DeadlineExceeded, ResourceExhausted, Scene, Unavailable
from reverie.requests import imagine_request
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_protos.v1.reverie_pb2_grpc import ReverieStub
from tests.servers import eventually, is_serving, serve

# A threshold of 1 is never met, so this runs all of its searches to their ends: far longer than any test.
ENDLESS = {
    "graph": "demo",
    "solver": "coherence-net",
    "size": 32,
    "threshold": 1,
    "max_iterations": 500,
    "alternatives": 20,
}


@pytest.fixture(scope="module")
def server(neo4j, service, tmp_path_factory):
    with serve(neo4j.settings, tmp_path_factory.mktemp("overload"), "--max-calls", 8, "--no-warm") as server:
        with server.client() as client:
            client.imagine_many(["tree", "mouse"], graph="demo")  # from here on, none waits for Neo4j
        yield server


def busy(server):
    return server.metric("reverie_calls_in_flight")


def test_an_expired_call_stops_its_solver(server):
    with server.client(timeout=0.5) as client, pytest.raises(DeadlineExceeded):
        client.imagine("tree", **ENDLESS)
    eventually(lambda: busy(server) == 0, 5)


def test_an_abandoned_trace_stops_its_solver(server):
    with server.client() as client:
        steps = client.trace("tree", **ENDLESS | {"alternatives": None})
        next(steps)
        steps.close()
        eventually(lambda: server.metric("reverie_calls_total", method="Trace", code="CANCELLED") == 1, 5)


def test_slow_calls_queue_then_are_refused_while_quick_ones_pass(server):
    with grpc.insecure_channel(server.address) as channel, server.client(timeout=5) as client:
        slow = [ReverieStub(channel).Imagine.future(imagine_request("tree", **ENDLESS)) for _ in range(20)]
        eventually(lambda: sum(not call.done() for call in slow) == 4)
        assert {call.code() for call in slow if call.done()} == {grpc.StatusCode.RESOURCE_EXHAUSTED}
        with pytest.raises(ResourceExhausted):
            client.imagine("tree", **ENDLESS)
        assert all(client.imagine("mouse", graph="demo").complete for _ in range(200))
        for call in slow:
            call.cancel()
        eventually(lambda: busy(server) == 0, 5)


def test_past_the_bound_calls_are_refused_but_health_is_answered(server):
    request = pb.TraceRequest(request=imagine_request("tree", graph="demo", solver="top-n"))
    # With no window to write into, each stream keeps its place until it is read.
    stalling = [("grpc.http2.lookahead_bytes", 1), ("grpc.http2.bdp_probe", 0)]
    with grpc.insecure_channel(server.address, stalling) as channel, server.client() as client:
        unread = [ReverieStub(channel).Trace(request) for _ in range(8)]
        eventually(lambda: busy(server) == 8)
        with pytest.raises(ResourceExhausted):
            client.graphs()
        assert is_serving(server, "liveness")
        for stream in unread:
            stream.cancel()
        eventually(lambda: busy(server) == 0, 5)


def test_sigterm_lets_calls_finish_and_a_replica_takes_the_rest(server, service):
    options = ENDLESS | {"alternatives": None, "max_iterations": 200}
    with (
        server.client() as client,
        Client([server.address, service.address]) as balanced,
        ThreadPoolExecutor() as threads,
    ):
        before = server.metric("reverie_calls_total", method="ListSolvers")
        eventually(
            lambda: balanced.solvers() and server.metric("reverie_calls_total", method="ListSolvers") > before
        )
        under_way = threads.submit(client.imagine_many, ["tree"] * 3, **options)
        eventually(lambda: busy(server) == 1)
        server.process.terminate()
        while server.process.poll() is None:
            assert balanced.imagine("mouse", graph="demo").complete
            time.sleep(0.01)
        assert [type(result) for result in under_way.result()] == [Scene] * 3
        assert server.process.returncode == 0
        with pytest.raises(Unavailable):
            client.graphs()
