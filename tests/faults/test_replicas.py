from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from reverie import Cancelled, Client, Unavailable
from rigs.servers import eventually, serve
from tests.support.corpora import demo_graph


def test_a_client_survives_losing_a_replica_in_mid_stream(neo4j, service, tmp_path):
    cues = list(demo_graph().labels[:400])
    options = {"graph": "demo", "solver": "coherence-net", "threshold": 1, "max_iterations": 10, "seed": 1}
    with (
        serve(neo4j.settings, tmp_path, "--no-warm") as doomed,
        Client(f"{doomed.address},{service.address}") as client,
    ):
        for _ in range(100):
            stream = client.imagine_each(cues, **options)
            first = next(stream)
            if doomed.metric("reverie_calls_in_flight"):
                break
            stream.close()
        else:
            raise AssertionError("no call reached the second replica")
        doomed.process.kill()
        scenes = [first, *stream]
        assert [scene.cues for scene in scenes] == [(cue,) for cue in cues]
        assert all(
            client.imagine(cue, **options) == scene for cue, scene in zip(cues[:20], scenes, strict=False)
        )


def call_while_stopping(server, client):
    """Keep calls queued at the server as it is told to stop, and return the errors that end the callers."""

    def keep_calling():
        while server.process.poll() is None:
            client.imagine("mouse", graph="demo")

    with ThreadPoolExecutor(24) as threads:
        callers = [threads.submit(keep_calling) for _ in range(24)]
        try:
            eventually(lambda: server.metric("reverie_calls_total", method="Imagine") > 200)
        finally:
            server.process.terminate()
    return {type(caller.exception()) for caller in callers if caller.exception()}


def test_calls_that_a_stopping_replica_never_began_go_to_another(neo4j, service, tmp_path):
    with (
        serve(neo4j.settings, tmp_path, "--no-warm") as leaving,
        Client([leaving.address, service.address]) as client,
    ):
        assert call_while_stopping(leaving, client) == set()


def test_calls_that_the_only_server_never_began_say_that_it_is_unavailable(neo4j, service, tmp_path):
    with serve(neo4j.settings, tmp_path, "--no-warm") as leaving, leaving.client() as client:
        assert call_while_stopping(leaving, client) <= {Unavailable}


def test_closing_a_client_cancels_its_calls(service):
    endless = {
        "solver": "coherence-net",
        "size": 32,
        "threshold": 1,
        "max_iterations": 500,
        "alternatives": 20,
    }
    eventually(lambda: not service.metric("reverie_calls_in_flight"))  # of earlier tests
    with ThreadPoolExecutor() as threads, service.client() as client:
        under_way = threads.submit(client.imagine, "tree", graph="demo", **endless)
        eventually(lambda: service.metric("reverie_calls_in_flight"))
        client.close()
        with pytest.raises(Cancelled):
            under_way.result()


def test_a_large_batch_is_retried_on_another_replica(service, name):
    class Away(grpc.GenericRpcHandler):
        """A replica that has lost Neo4j."""

        refused = 0

        def service(self, details):
            return grpc.unary_unary_rpc_method_handler(self.refuse)

        def refuse(self, request, context):
            self.refused += 1
            context.abort(grpc.StatusCode.UNAVAILABLE, "Neo4j is away.")

    with ThreadPoolExecutor() as threads:
        replica = grpc.server(threads, [away := Away()])
        port = replica.add_insecure_port("127.0.0.1:0")
        replica.start()
        batch = {f"{n} {'x' * 900}": ["cat", "sofa"] for n in range(600)}
        with Client([f"127.0.0.1:{port}", service.address], graph=name) as client:
            eventually(lambda: client.observe_many(batch, create=True) and away.refused > 1)
        replica.stop(0)
