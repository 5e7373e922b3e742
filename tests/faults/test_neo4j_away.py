import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from reverie import Unavailable
from rigs.private_neo4j import private_neo4j
from rigs.servers import eventually, is_serving, neo4j_environment, publish, reverie, serve
from tests.support.corpora import demo_graph


def assert_degraded(server, cached, cold_cue):
    # The server gives up 0.8 s before this deadline, and before it takes a hung Neo4j for an outage.
    with server.client(timeout=4) as client:
        with pytest.raises(Unavailable, match="Neo4j"):  # and not DeadlineExceeded
            client.imagine(cold_cue)
        assert client.imagine("mouse", seed=1) == cached
        eventually(lambda: not is_serving(server))
        assert is_serving(server, "liveness")
        warm, cold = client.imagine_many(["mouse", cold_cue], seed=1)
        assert warm == cached and isinstance(cold, Unavailable)
    status = reverie("status", "--address", server.address)
    assert status.returncode == 1 and "Neo4j" in status.stdout


@pytest.mark.long
def test_the_service_outlives_a_hung_and_a_dead_neo4j(tmp_path):
    with private_neo4j(tmp_path) as neo4j:
        publish(neo4j.settings, "demo", demo_graph())
        with serve(neo4j.settings, tmp_path, "--no-warm") as server, server.client() as client:
            cached = client.imagine("mouse", seed=1)

            os.kill(neo4j.java_pid, signal.SIGSTOP)
            try:
                with server.client(timeout=60) as patient, ThreadPoolExecutor() as threads:
                    waiting = threads.submit(patient.imagine, "arrow")
                    assert_degraded(server, cached, "violin")
                    assert isinstance(waiting.exception(timeout=10), Unavailable)  # it gives up its place
            finally:
                os.kill(neo4j.java_pid, signal.SIGCONT)
            eventually(lambda: is_serving(server))
            assert client.imagine("violin").complete

            os.kill(neo4j.java_pid, signal.SIGKILL)
            assert_degraded(server, cached, "river")
            neo4j.stop()
            neo4j.start()
            eventually(lambda: is_serving(server))
            assert client.imagine("river").complete

            os.kill(neo4j.java_pid, signal.SIGSTOP)
            try:
                time.sleep(0.5)
                server.process.terminate()
                assert server.process.wait(20) == 0
            finally:
                os.kill(neo4j.java_pid, signal.SIGKILL)
    log = server.log.read_text()
    events = [json.loads(line)["event"] for line in log.splitlines()]
    assert events.count("neo4j_back") >= 2 and neo4j.settings.password not in log


def test_a_wrong_password_stops_the_server_without_showing_it(neo4j):
    env = neo4j_environment(neo4j.settings) | {
        "NEO4J_USERNAME": "nobody",
        "NEO4J_PASSWORD": "not-the-password",
    }
    done = reverie("serve", "--port", 0, env=env)
    assert done.returncode == 1 and "NEO4J_PASSWORD" in done.stderr and "not-the-password" not in done.stderr
