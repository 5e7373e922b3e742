import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from reverie import Unavailable
from reverie_graph.changes import Change
from reverie_graph.errors import DiskFull, StoreError, StoreUnavailable
from reverie_graph.store import connection
from reverie_graph.store.graph_store import GraphStore
from reverie_graph.store.settings import Neo4jSettings
from reverie_server import Engine
from rigs.private_neo4j import free_port
from rigs.servers import eventually
from tests.support.stores import Relay, assert_whole, once_at, random_graph


def test_settings_come_from_the_environment(monkeypatch):
    assert Neo4jSettings.from_environment() is None
    monkeypatch.setenv("NEO4J_URI", "bolt://127.0.0.1:1")
    monkeypatch.setenv("NEO4J_PASSWORD", " secret ")
    monkeypatch.setenv("NEO4J_DATABASE", "")
    assert Neo4jSettings.from_environment() == Neo4jSettings(
        "bolt://127.0.0.1:1", "neo4j", " secret ", database=None
    )


def test_settings_import_nothing_heavy():
    check = "import sys, reverie_graph.store.settings; assert not {'neo4j', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.parametrize(
    "uri",
    [
        "127.0.0.1:1",
        "http://127.0.0.1:1",
        "bolt://127.0.0.1:port",
        "bolt://[::1",
        "bolt://neo4j:secret@127.0.0.1:1",
        "neo4j:secret@127.0.0.1:1",
        "bolt://127.0.0.1:1?password=secret",
    ],
)
def test_a_bad_uri_is_explained_without_secrets(uri):
    settings = Neo4jSettings(uri, password="secret")
    with pytest.raises(StoreError, match="NEO4J_URI should") as caught, GraphStore(settings) as store:
        store.heads()
    assert "secret" not in f"{caught.value} {settings!r} {settings.describe()}"


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_every_call_fails_soon_when_nothing_listens(scheme):
    started = time.monotonic()
    with GraphStore(Neo4jSettings(f"{scheme}://127.0.0.1:{free_port()}")) as store:
        for call in (
            store.heads,
            lambda: store.query("RETURN 1"),
            lambda: store.publish("g", random_graph(1), source="test"),
            lambda: store.drop("g"),
        ):
            with pytest.raises(StoreUnavailable, match=r"127\.0\.0\.1"):
                call()
    assert time.monotonic() - started < 10


def test_polling_with_a_wrong_password_does_not_lock_others_out(neo4j):
    with GraphStore(replace(neo4j.settings, password="wrong secret")) as store:
        for _ in range(5):
            with pytest.raises(StoreError, match="NEO4J_PASSWORD") as caught:
                store.heads()
            assert not isinstance(caught.value, StoreUnavailable)
            assert "secret" not in str(caught.value)
    with GraphStore(neo4j.settings) as store:
        assert store.query("RETURN 1 AS one") == (["one"], [[1]])


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_missing_database_is_named(neo4j, scheme):
    settings = replace(neo4j.settings, uri=neo4j.settings.uri.replace("bolt", scheme), database="absent")
    with GraphStore(settings) as store, pytest.raises(StoreError, match=r"'absent'.*NEO4J_DATABASE"):
        store.heads()


def test_the_browsers_port_is_recognised(neo4j):
    settings = replace(neo4j.settings, uri=f"bolt://127.0.0.1:{neo4j.browser_port}")
    with GraphStore(settings) as store, pytest.raises(StoreError, match="HTTP"):
        store.heads()


def test_rows_take_one_round_trip(neo4j, store, name):
    load = store.publish(name, random_graph(1, 600), source="test")
    sends = []
    with closing(Relay(neo4j)) as relay, GraphStore(relay.settings) as relayed:
        # The first call connects, and one after a pause checks its connection.
        for _ in range(4):
            relay.sends = 0
            relayed.read_rows(load, np.arange(load.labels, dtype=np.int32))
            sends.append(relay.sends)
    assert min(sends) == 1


def test_closing_lets_another_thread_finish_its_read(neo4j):
    slow = "UNWIND range(1, 5000000) AS n RETURN sum(n) AS unfinished"
    running = "SHOW TRANSACTIONS YIELD currentQuery WHERE currentQuery STARTS WITH 'UNWIND range(1, 5000000)'"
    with GraphStore(neo4j.settings) as watcher, ThreadPoolExecutor() as threads:
        watcher.query(running)
        with GraphStore(neo4j.settings) as store:
            read = threads.submit(store.query, slow)
            eventually(lambda: read.done() or watcher.query(running)[1])
        assert read.result() == (["unfinished"], [[5_000_000 * 5_000_001 // 2]])
    with pytest.raises(StoreUnavailable, match="closed"):
        store.heads()


def test_the_users_home_database_is_the_default(neo4j):
    with GraphStore(replace(neo4j.settings, database=None)) as store:
        assert store.query("SHOW HOME DATABASE YIELD name")[1] == store.query("CALL db.info() YIELD name")[1]
        assert "home database" in store.settings.describe()


def test_a_load_outlasts_the_loss_of_its_leader(neo4j, store, name):
    """A routing driver reports a connection that breaks before a commit as it does a change of leader."""
    with closing(Relay(neo4j)) as relay:
        routed = replace(relay.settings, uri=relay.settings.uri.replace("bolt", "neo4j"))
        with GraphStore(routed, change_served_seconds=0) as relayed:
            lose_a_query = once_at("edges", lambda: setattr(relay, "lose", "query"))
            relayed.publish(name, random_graph(1), source="test", progress=lose_a_query)
        assert relay.lose is None
    assert_whole(store, name, random_graph(1))


def test_a_write_is_refused_while_the_disk_is_within_its_reserve(store, name, monkeypatch):
    store.publish(name, random_graph(1), source="test")
    with monkeypatch.context() as patch:
        patch.setattr(connection, "RESERVE_BYTES", 2**62)
        with pytest.raises(DiskFull, match="Make room"):
            store.record(name, [Change("new", ("a", "b"))])
        assert_whole(store, name, random_graph(1))
    assert store.record(name, [Change("new", ("a", "b"))]).head.pending == 1


@pytest.mark.parametrize(
    "code",
    [
        "Neo.TransientError.Transaction.LeaderSwitch",
        "Neo.TransientError.Transaction.LeaseExpired",
        "Neo.TransientError.Cluster.ReplicationFailure",
        "Neo.TransientError.General.MemoryPoolOutOfMemoryError",
    ],
)
def test_what_the_driver_calls_retryable_is_retried(neo4j, store, name, code):
    store.publish(name, random_graph(1), source="test")
    with closing(Relay(neo4j)) as relay, GraphStore(relay.settings) as relayed:
        relay.refuse(b"CREATE (change", code, times=2)
        changes, head = relayed.record(name, [Change("new", ("a", "b"))])
        relay.refuse(b"change.origin = $origin", code, times=2)
        assert relayed.read_changes(head.load, head.load.sequence, head.sequence) == changes
        assert relay.refusals == 0


def test_a_log_that_cannot_be_read_is_not_taken_for_an_edited_one(neo4j, store, name):
    store.record(name, [Change("new", ("a", "b"))], create=True)
    with closing(Relay(neo4j)) as relay, Engine.from_neo4j(relay.settings) as engine:
        relay.refuse(b"change.origin = $origin", "Neo.TransientError.General.MemoryPoolOutOfMemoryError", 999)
        with pytest.raises(Unavailable, match="the relay says no"):
            engine.imagine("a", graph=name)
        relay.refusals = 0
        assert engine.imagine("a", graph=name).imagined == ("b",)
        assert engine.status().problems == ()
