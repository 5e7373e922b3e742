"""Half of Tate loaded and half observed, through kills of the server and of Neo4j."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from reverie import Client, ReverieError
from reverie_graph.changes import observation_of
from reverie_graph.store.graph_store import GraphStore
from rigs.private_neo4j import free_port, private_neo4j
from rigs.servers import eventually, neo4j_environment, publish, running
from tests.support.corpora import graph_of, real_graph

CLIENTS = 8


@pytest.mark.long
@pytest.mark.timeout(1800)
def test_it_ends_in_the_version_of_one_load(tmp_path):
    whole, port = real_graph("tate"), free_port()
    images = [observation_of(whole, number) for number in range(whole.total_images)]
    waiting, acknowledged = images[1::2], []

    def observe(worker):
        mine = waiting[worker::CLIENTS]
        with Client(f"127.0.0.1:{port}", timeout=20) as client:
            while mine:
                part = mine[: 1 if worker % 2 else 5]
                try:
                    client.observe_many({image.id: image.labels for image in part})
                except ReverieError as error:
                    assert error.code in ("UNAVAILABLE", "DEADLINE_EXCEEDED"), error
                    time.sleep(0.2)
                else:
                    acknowledged.extend(part)
                    del mine[: len(part)]

    def reached(count):
        return len(acknowledged) >= count or any(worker.done() and worker.result() for worker in workers)

    with private_neo4j(tmp_path) as neo4j, ThreadPoolExecutor(CLIENTS) as threads:
        publish(neo4j.settings, "tate", graph_of({image.id: image.labels for image in images[::2]}))
        workers = [threads.submit(observe, worker) for worker in range(CLIENTS)]
        for round in range(1, 5):
            arguments = ["serve", "--port", port, "--writable"]
            with running(arguments, tmp_path, neo4j_environment(neo4j.settings)) as server:
                eventually(lambda: reached(len(waiting) * (2 * round - 1) / 8), 400)  # noqa: B023
                os.kill(neo4j.java_pid, signal.SIGKILL)
                neo4j.stop()
                neo4j.start()
                eventually(lambda: reached(len(waiting) * round / 4), 400)  # noqa: B023
                if round < 4:
                    server.process.kill()
                    continue
                with server.client() as client, GraphStore(neo4j.settings) as store:
                    served = client.graphs()[0]
                    assert (served.images, served.edges, served.mean_p) == (
                        len(images),
                        whole.edges,
                        whole.mean_p,
                    )
                    assert client.consolidate().version == whole.version
                    assert store.read_graph(store.heads()["tate"].load).version == whole.version
                    assert store.heads()["tate"].observed == len(waiting)
        assert "call_failed" not in "".join(log.read_text() for log in tmp_path.glob("server-*.log"))
