import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import pytest

from reverie import Client, DeadlineExceeded, ResourceExhausted, Scene, Unavailable
from reverie.requests import filled
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_protos.v1.reverie_pb2_grpc import ReverieStub
from rigs.servers import eventually, is_serving, serve, with_plugin

# A threshold of 1 is never met, so this runs all of its searches to their ends: far longer than any test.
ENDLESS = {
    "graph": "demo",
    "solver": "coherence-net",
    "size": 32,
    "threshold": 1,
    "max_iterations": 500,
    "alternatives": 20,
}
# With no window to write into, a long stream stays open on the server until it is read.
STALLING = [("grpc.http2.lookahead_bytes", 1), ("grpc.http2.bdp_probe", 0)]


@pytest.fixture(scope="module")
def server(neo4j, service, tmp_path_factory):
    folder = tmp_path_factory.mktemp("overload")
    plugin = with_plugin(folder, ["Alphabet", "Gated"])
    with serve(neo4j.settings, folder, "--max-calls", 8, "--no-warm", env=plugin) as server:
        with server.client() as client:
            client.imagine_many(["tree", "mouse"], graph="demo")  # from here on, none waits for Neo4j
        yield server


@pytest.fixture
def gate(tmp_path):
    """The file that the solver "gated" waits for."""
    yield tmp_path / "gate"
    (tmp_path / "gate").touch()


@contextmanager
def caller(server, options=()):
    """Yield a stub on a connection of its own."""
    with grpc.insecure_channel(server.address, [("grpc.use_local_subchannel_pool", 1), *options]) as channel:
        yield ReverieStub(channel)


def busy(server):
    return server.metric("reverie_calls_in_flight")


def test_an_expired_call_stops_its_solver(server):
    with server.client(timeout=0.5) as client, pytest.raises(DeadlineExceeded):
        client.imagine("tree", **ENDLESS)
    eventually(lambda: busy(server) == 0, 5)


def test_an_abandoned_trace_stops_its_solver(server):
    with server.client() as client:
        steps = client.trace("tree", graph="demo", solver="alphabet", steps=10**9, pause=0.001)
        next(steps)
        steps.close()
        eventually(lambda: server.metric("reverie_calls_total", method="Trace", code="CANCELLED") == 1, 5)


def test_slow_calls_queue_then_are_refused_while_quick_ones_pass(server):
    with caller(server) as first, caller(server) as second, server.client(timeout=5) as client:
        slow = [first.Imagine.future(filled(pb.ImagineRequest(), cues="tree", **ENDLESS)) for _ in range(20)]
        eventually(lambda: sum(not call.done() for call in slow) == 3)
        slow += [
            second.Imagine.future(filled(pb.ImagineRequest(), cues="tree", **ENDLESS)) for _ in range(20)
        ]
        eventually(lambda: sum(not call.done() for call in slow) == 4)
        assert {call.code() for call in slow if call.done()} == {grpc.StatusCode.RESOURCE_EXHAUSTED}
        with pytest.raises(ResourceExhausted):
            client.imagine("tree", **ENDLESS)
        # The quickest solver, which is far below QUICK_SECONDS on a slow machine too.
        assert all(client.imagine("mouse", graph="demo", solver="top-n").complete for _ in range(200))
        for call in slow:
            call.cancel()
        eventually(lambda: busy(server) == 0, 5)


def test_past_the_bound_calls_are_refused_but_health_is_answered(server, gate):
    request = filled(pb.ImagineRequest(), cues="tree", graph="demo", solver="gated", gate=str(gate))
    with caller(server) as first, caller(server) as second, server.client() as client:
        held = [first.Imagine.future(request) for _ in range(8)]
        eventually(lambda: busy(server) == 6 and sum(call.done() for call in held) == 2)
        assert client.graphs()
        held += [second.Imagine.future(request) for _ in range(2)]
        eventually(lambda: busy(server) == 8)
        with pytest.raises(ResourceExhausted):
            client.graphs()
        assert is_serving(server, "liveness")
        gate.touch()
        assert [call.code() for call in held].count(grpc.StatusCode.OK) == 8
        assert client.graphs()


def test_one_callers_slow_calls_leave_room_for_anothers(service):
    with caller(service) as greedy, service.client() as client:
        slow = [greedy.Imagine.future(filled(pb.ImagineRequest(), cues="tree", **ENDLESS)) for _ in range(70)]
        eventually(lambda: sum(call.done() for call in slow) == 70 - 48)
        for _ in range(3):
            assert client.imagine("tree", **ENDLESS | {"alternatives": None, "max_iterations": 5}).complete
            assert client.senses("mouse", graph="demo")
        for call in slow:
            call.cancel()
    eventually(lambda: busy(service) == 0)


def test_one_caller_keeps_only_so_many_unread_traces(service):
    request = pb.TraceRequest(
        request=filled(pb.ImagineRequest(), cues="tree", graph="demo", solver="thagard")
    )
    with caller(service, STALLING) as greedy, service.client() as client:
        unread = [greedy.Trace(request) for _ in range(64)]
        eventually(lambda: busy(service) == 16 and sum(stream.done() for stream in unread) == 64 - 16)
        assert list(client.trace("tree", graph="demo", solver="thagard"))[-1].scene.complete
        for stream in unread:
            stream.cancel()
    eventually(lambda: busy(service) == 0)


def test_sigterm_lets_calls_finish_and_a_replica_takes_the_rest(server, service, gate):
    """This stops the module's server, so it comes last."""

    def refuses_calls():
        assert balanced.imagine("mouse", graph="demo").complete
        try:
            client.graphs()
        except Unavailable:
            return True
        return False

    with (
        server.client() as client,
        Client([server.address, service.address]) as balanced,
        ThreadPoolExecutor() as threads,
    ):
        before = server.metric("reverie_calls_total", method="ListSolvers")
        eventually(
            lambda: balanced.solvers() and server.metric("reverie_calls_total", method="ListSolvers") > before
        )
        options = {"graph": "demo", "solver": "gated", "gate": str(gate)}
        under_way = threads.submit(client.imagine_many, ["tree"] * 3, **options)
        eventually(lambda: busy(server) == 1)
        server.process.terminate()
        eventually(refuses_calls)
        assert not under_way.done()
        gate.touch()
        while server.process.poll() is None:
            assert balanced.imagine("mouse", graph="demo").complete
            time.sleep(0.01)
        assert [type(result) for result in under_way.result()] == [Scene] * 3
        assert server.process.returncode == 0
        assert refuses_calls()
