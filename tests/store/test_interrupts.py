"""Ctrl-C or SIGTERM while a command waits for Neo4j."""

import os
import signal
import subprocess
from contextlib import contextmanager

import pytest
from neo4j import GraphDatabase

from rigs.servers import REVERIE, eventually, neo4j_environment
from tests.support.demo import SMALL_DEMO
from tests.support.stores import assert_whole, random_graph


@contextmanager
def started(neo4j, *arguments):
    env = os.environ | neo4j_environment(neo4j.settings)
    with subprocess.Popen([*REVERIE, *arguments], env=env, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def assert_stops_quietly(process, stop):
    process.send_signal(stop)
    errors = process.communicate(timeout=10)[1]
    assert process.returncode == 130 and "Traceback" not in errors, errors


def transactions(store, condition):
    return store.query(f"SHOW TRANSACTIONS YIELD currentQuery, status WHERE {condition}")[1]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_slow_query_ends_in_neo4j_too(neo4j, store, stop):
    endless = "UNWIND range(1, 99999) AS a UNWIND range(1, 99999) AS b RETURN sum(a + b)"
    running = "currentQuery STARTS WITH 'UNWIND range(1, 99999)'"
    with started(neo4j, "cypher", endless) as process:
        eventually(lambda: transactions(store, running))
        assert_stops_quietly(process, stop)
    eventually(lambda: not transactions(store, running), 10)


def test_a_load_that_waits_for_a_lock_leaves_the_old_graph(neo4j, store, name):
    store.publish(name, random_graph(1), source="test")
    login = neo4j.settings.username, neo4j.settings.password
    with (
        GraphDatabase.driver(neo4j.settings.uri, auth=login) as driver,
        driver.session() as session,
        session.begin_transaction() as holder,
    ):
        holder.run("MATCH (g:ReverieGraph {name: $name}) SET g.claim = g.claim", name=name).consume()
        with started(neo4j, "load", str(SMALL_DEMO), "--graph", name, "--replace") as process:
            eventually(lambda: transactions(store, "status STARTS WITH 'Blocked'"))
            assert_stops_quietly(process, signal.SIGINT)
    assert_whole(store, name, random_graph(1))
