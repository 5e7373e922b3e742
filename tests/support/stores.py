"""Graphs, loader processes and a faulty network for the store's tests. As a script, this is the loader."""

import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import neo4j
import numpy as np

from reverie_graph.corpus import ReadOptions, count_label_sets
from reverie_graph.errors import StoreError
from reverie_graph.store.graph_store import GraphStore
from reverie_graph.store.settings import Neo4jSettings

PHASES = ["clearing", "labels", "edges", "images", "publishing", "deleting"]


@cache
def random_graph(seed, images=60):
    rng = np.random.default_rng(seed)
    label_sets = (map(str, labels) for labels in rng.zipf(1.4, (images, 7)) % images)
    return count_label_sets(label_sets, ReadOptions(min_labels=1)).graph


def write(settings, cypher, **parameters):
    """Use the database as someone other than Reverie."""
    with (
        neo4j.GraphDatabase.driver(settings.uri, auth=(settings.username, settings.password)) as driver,
        driver.session(database=settings.database, notifications_min_severity="OFF") as session,
    ):
        return session.run(cypher, parameters).values()


def value(store, cypher, **parameters):
    [[answer]] = store.query(cypher, parameters)[1]
    return answer


def arrays(rows):
    return rows.indptr, rows.indices, rows.data


def assert_whole(store, name, graph):
    """The graph is current, as servers read it and as people do."""
    assert store.read_graph(store.heads()[name].load).version == graph.version
    marked = value(store, "MATCH (l:ReverieLabel {graph: $name}) RETURN collect(l.name)", name=name)
    assert sorted(marked) == list(graph.labels)


def assert_no_debris(store, name):
    current = head.load if (head := store.heads().get(name)) else None
    loads = "MATCH (n:ReverieLoad {graph: $name}) RETURN collect(n.id)"
    assert value(store, loads, name=name) == ([current.id] if current else [])
    rows = "MATCH (n:ReverieRow {graph: $name}) RETURN count(n)"
    assert value(store, rows, name=name) == (current.labels if current else 0)
    orphans = """
    MATCH (image:ReverieImage) WITH DISTINCT image.load AS id
    WHERE NOT EXISTS { (:ReverieLoad {id: id}) } RETURN count(*)"""
    assert value(store, orphans) == 0


class Stop(Exception):
    pass


def once_at(phase, action):
    """Return a progress function that acts when the phase begins."""
    pending = [action]
    return lambda now, done, total: now == phase and pending and pending.pop()()


def leave_debris(store, name):
    def stop(phase, done, total):
        if phase == "publishing":
            raise Stop

    with suppress(Stop):
        store.publish(name, random_graph(99), source="debris", progress=stop)


@contextmanager
def loader(settings, name, seed, images=60):
    """A process that publishes `random_graph(seed, images)`, and prints each phase as it begins."""
    login = {"NEO4J_URI": settings.uri, "NEO4J_PASSWORD": settings.password}
    command = [sys.executable, "-m", __name__, name, str(seed), str(images)]
    with subprocess.Popen(
        command, env=os.environ | login, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(process, phase):
    assert f"{phase}\n" in process.stdout, f"the loader never reached {phase}"


class Relay:
    """Stands between a store and Neo4j, counts what the store sends, and can break at the next commit."""

    COMMIT = b"\x00\x02\xb0\x12\x00\x00"

    def __init__(self, server):
        self._port = server.bolt_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.settings = replace(server.settings, uri=f"bolt://127.0.0.1:{self._listener.getsockname()[1]}")
        self.sends = 0
        self.lose = None  # "query", "commit" or "reply"
        self.refusals = 0
        self._refused = b"", ""
        threading.Thread(target=self._accept, daemon=True).start()

    def refuse(self, words, code, times):
        """Make the next queries with these words fail with this code, which a lone Neo4j seldom gives."""
        self._refused, self.refusals = (words, code), times

    def close(self):
        _hang_up(self._listener)

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                far = socket.create_connection(("127.0.0.1", self._port))
                deaf = threading.Event()
                for copy in self._requests, self._replies:
                    threading.Thread(target=copy, args=(near, far, deaf), daemon=True).start()

    def _requests(self, near, far, deaf):
        with suppress(OSError):
            while data := near.recv(1 << 16):
                self.sends += 1
                if self.lose == "query" and b"CREATE" in data:
                    self.lose = None
                    break
                if self.lose in ("commit", "reply") and data.endswith(self.COMMIT):
                    lose, self.lose = self.lose, None
                    if lose == "commit":
                        break
                    deaf.set()
                if self.refusals and (words := self._refused[0]) in data:
                    self.refusals -= 1
                    data = data.replace(words, b"!" * len(words))  # Neo4j answers with a syntax error
                far.sendall(data)
        _hang_up(near, far)

    def _replies(self, near, far, deaf):
        with suppress(OSError):
            while (data := far.recv(1 << 16)) and not deaf.is_set():
                near.sendall(self._recoded(data))
        _hang_up(near, far)

    def _recoded(self, reply):
        """Put the wanted code in a Bolt reply that starts with a syntax error, as one chunk."""
        if b"SyntaxError" not in reply:
            return reply
        fields = {
            "neo4j_code": self._refused[1],
            "message": "the relay says no",
            "gql_status": "50N42",
            "description": "error",
        }
        texts = [text.encode() for field in fields.items() for text in field]
        failure = b"\xb1\x7f\xa4" + b"".join(bytes([0xD0, len(text)]) + text for text in texts)
        return len(failure).to_bytes(2) + failure + reply[2 + int.from_bytes(reply[:2]) :]


def _hang_up(*sockets):
    for end in sockets:
        with end, suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)


if __name__ == "__main__":

    def report(phase, done, total):
        if not done:
            print(phase, flush=True)

    with GraphStore(Neo4jSettings.from_environment(), change_served_seconds=0) as store:
        try:
            store.publish(sys.argv[1], random_graph(*map(int, sys.argv[2:])), source="test", progress=report)
        except StoreError as error:
            print(error)
            sys.exit(1)
