"""Whatever dies, and whenever, the old graph or the new one is whole, and the next load clears the rest."""

import os
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace

import psutil
import pytest

from reverie_graph.changes import Change
from reverie_graph.errors import DiskFull, StoreError, StoreUnavailable
from reverie_graph.store.connection import RESERVE_BYTES
from reverie_graph.store.graph_store import GraphStore
from rigs.private_neo4j import private_neo4j
from rigs.servers import eventually
from tests.support.stores import (
    PHASES,
    Relay,
    assert_no_debris,
    assert_whole,
    leave_debris,
    loader,
    random_graph,
    value,
    wait_for,
    write,
)

OLD, NEXT = random_graph(1), random_graph(3)
long = pytest.mark.long


def assert_recovers(store, name, *allowed):
    assert_whole(store, name, {graph.version: graph for graph in allowed}[store.heads()[name].load.version])
    store.publish(name, NEXT, source="test")
    assert_whole(store, name, NEXT)
    assert_no_debris(store, name)


def outcomes(phase, new):
    """A kill lands a little after its phase began, so only the last phase rules a graph out."""
    return [new] if phase == "deleting" else [OLD, new]


def kill(server):
    os.kill(server.java_pid, signal.SIGKILL)
    eventually(lambda: not server.running)


def test_first_loads_at_once_agree_on_the_constraints(own_neo4j):
    with GraphStore(own_neo4j.settings, 0) as store, ThreadPoolExecutor(4) as pool:
        store.heads()
        assert not store.drop("absent")
        for load in pool.map(lambda n: store.publish(f"first {n}", OLD, source="test"), range(4)):
            assert_whole(store, load.graph, OLD)
        assert value(store, "SHOW CONSTRAINTS YIELD name RETURN count(*)") == 10


@pytest.mark.parametrize("delay", [0.005, *(pytest.param(delay, marks=long) for delay in (0, 0.02, 0.06))])
@pytest.mark.parametrize("phase", PHASES)
def test_killing_the_loader(neo4j, store, name, phase, delay):
    store.publish(name, OLD, source="test")
    leave_debris(store, name)
    with loader(neo4j.settings, name, 2, 200) as process:
        wait_for(process, phase)
        time.sleep(delay)
        process.kill()
    # A commit that was already sent may still be under way.
    write(neo4j.settings, "MATCH (g:ReverieGraph {name: $name}) SET g.name = g.name", name=name)
    assert_recovers(store, name, *outcomes(phase, random_graph(2, 200)))


@long
@pytest.mark.parametrize("phase", PHASES)
def test_killing_neo4j(own_neo4j, phase):
    with GraphStore(own_neo4j.settings, 0) as store:
        store.publish(phase, OLD, source="test")
        leave_debris(store, phase)
        with loader(own_neo4j.settings, phase, 2, 1000) as process:
            wait_for(process, phase)
            time.sleep(0.01)
            kill(own_neo4j)
            try:
                said = process.communicate(timeout=30)[0]
                with pytest.raises(StoreUnavailable):
                    store.heads()
            finally:
                own_neo4j.start()
        new = random_graph(2, 1000)
        assert process.returncode == 0 or "Neo4j" in said
        assert_recovers(store, phase, *([new] if process.returncode == 0 else outcomes(phase, new)))


@long
def test_killing_neo4j_while_it_creates_a_constraint(tmp_path):
    with private_neo4j(tmp_path) as server, GraphStore(server.settings, 0) as store:
        # Only to make the constraint slow enough to catch.
        fill = "UNWIND range(1, 400000) AS i CALL { WITH i CREATE (:ReverieRow {load: 'x', index: i}) }"
        write(server.settings, f"{fill} IN TRANSACTIONS")
        unfinished = "SHOW INDEXES YIELD name, owningConstraint AS owner WHERE name = 'reverie_row_key' "
        with loader(server.settings, "g", 1):
            eventually(lambda: value(store, unfinished + "AND owner IS NULL RETURN count(*)"), 100)
            kill(server)
        server.start()
        store.publish("g", NEXT, source="test")
        assert_whole(store, "g", NEXT)
        assert value(store, "SHOW CONSTRAINTS YIELD name RETURN count(*)") == 10


@pytest.mark.parametrize("lose", ["commit", "reply"])
def test_a_lost_commit_is_reported_as_it_turned_out(neo4j, store, name, lose):
    store.publish(name, OLD, source="test")
    new = random_graph(2)
    with closing(Relay(neo4j)) as relay, GraphStore(relay.settings, 0) as relayed:

        def arm(phase, done, total):
            if (phase, done) == ("publishing", 0):
                relay.lose = lose

        if lose == "reply":
            relayed.publish(name, new, source="test", progress=arm)
        else:
            with pytest.raises(StoreUnavailable, match="was not changed"):
                relayed.publish(name, new, source="test", progress=arm)
        assert relay.lose is None
    assert_recovers(store, name, new if lose == "reply" else OLD)


@long
def test_a_frozen_loader_does_not_keep_the_graph_locked(neo4j, store, name):
    store.publish(name, OLD, source="test")
    with loader(neo4j.settings, name, 2, 20_000) as process:
        wait_for(process, "edges")
        while True:
            process.send_signal(signal.SIGSTOP)
            if value(store, "SHOW TRANSACTIONS YIELD activeLockCount AS n WHERE n > 9 RETURN count(*)"):
                break
            process.send_signal(signal.SIGCONT)
            time.sleep(0.05)
        store.publish(name, NEXT, source="test")
        process.send_signal(signal.SIGCONT)
        assert process.wait() == 1
    assert_recovers(store, name, NEXT)


@long
@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_hung_neo4j_is_unavailable_until_it_wakes(own_neo4j, scheme):
    with GraphStore(replace(own_neo4j.settings, uri=own_neo4j.settings.uri.replace("bolt", scheme))) as store:
        before = store.heads()
        java = psutil.Process(own_neo4j.java_pid)
        java.suspend()
        try:
            for _ in "on an open connection", "on a new one":
                started = time.monotonic()
                with pytest.raises(StoreUnavailable):
                    store.heads()
                assert time.monotonic() - started < 15
        finally:
            java.resume()
        assert store.heads() == before


@pytest.fixture
def small_disk(tmp_path):
    """Yield a folder on a disk of its own, or skip where this user may not mount one."""
    with suppress(FileNotFoundError):
        if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", tmp_path]).returncode == 0:
            yield tmp_path
            subprocess.run(["umount", "--lazy", tmp_path], check=True)
            return
    pytest.skip("cannot mount a tmpfs")


@long
def test_writes_stop_short_of_a_full_disk_and_go_on_when_there_is_room(small_disk):
    filler, stored = small_disk / "filler", 0

    def observe():
        store.record("g", [Change(f"{stored + n}", ("a", f"b {n}")) for n in range(200)], create=True)

    with private_neo4j(small_disk / "home") as server, GraphStore(server.settings, 0) as store:
        filler.write_bytes(bytes(shutil.disk_usage(small_disk).free - RESERVE_BYTES - 1_000_000))
        with pytest.raises(DiskFull, match="Make room"):
            while True:
                observe()
                stored += 200
        assert store.heads()["g"].observed == stored > 0
        filler.unlink()
        observe()
        assert store.heads()["g"].observed == stored + 200


@long
@pytest.mark.parametrize("phase", ["edges", "publishing", "deleting"])
def test_a_full_disk(small_disk, phase):
    filler, new = small_disk / "filler", random_graph(2, 5000)

    def fill(now, done, total):
        if now == phase and not filler.exists():
            with suppress(OSError), filler.open("wb", buffering=0) as file:
                while True:
                    file.write(bytes(1 << 16))

    with private_neo4j(small_disk / "home") as server, GraphStore(server.settings, 0) as store:
        old = random_graph(1, 5000)
        store.publish("g", old, source="test")
        if phase == "deleting":
            store.publish("g", new, source="test", progress=fill)
        else:
            with pytest.raises(StoreError, match="disk"):
                store.publish("g", new, source="test", progress=fill)
        server.stop()
        filler.unlink()
        server.start()
        assert_recovers(store, "g", new if phase == "deleting" else old)
