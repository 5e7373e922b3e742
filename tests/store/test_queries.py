import json
import re
from pathlib import Path

import pytest

from reverie_graph.errors import StoreError
from reverie_graph.store.graph_store import GraphStore
from tests.support.corpora import demo_graph, graph_of
from tests.support.stores import value

PAGE = Path(__file__).parents[2] / "docs" / "graph.md"
COOKBOOK = re.findall(r"```cypher\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)


@pytest.fixture(scope="module")
def cookbook_graph(neo4j):
    with GraphStore(neo4j.settings, change_served_seconds=0) as store:
        yield store.publish("cookbook", demo_graph(), source="demo").graph
        store.drop("cookbook")


def test_every_query_in_the_docs_finds_something(store, cookbook_graph):
    assert len(COOKBOOK) >= 7
    for query in COOKBOOK:
        _, rows = store.query(query.replace("'demo'", f"'{cookbook_graph}'"))
        assert rows, query
        assert None not in rows[0], query


def test_values_come_out_as_strict_json(store):
    columns, [row] = store.query(
        """RETURN 0.0 / 0.0 AS nan, [1.0 / 0.0, -1.0 / 0.0, 0.5] AS far, {a: [null, true]} AS map,
        $text AS text,
        [date('2020-02-29'), duration('P1DT2H'), datetime('2020-02-29T12:00Z'), localtime('12:30')] AS times,
        point({x: 1, y: 2}) AS point""",
        {"text": "'}) \x1b"},
    )
    assert json.loads(json.dumps(dict(zip(columns, row, strict=True)), allow_nan=False)) == {
        "nan": "NaN",
        "far": ["Infinity", "-Infinity", 0.5],
        "map": {"a": [None, True]},
        "text": "'}) \x1b",
        "times": ["2020-02-29", "P1DT2H", "2020-02-29T12:00:00.000000000+00:00", "12:30:00.000000000"],
        "point": {"srid": 7203, "coordinates": [1.0, 2.0]},
    }


def test_nodes_relationships_and_paths(store, name):
    store.publish(name, graph_of([["a", "b"], ["a"]]), source="test")
    query = "MATCH path = (a:ReverieLabel {graph: $name, name: 'a'})-[r]->(b) RETURN a, r, b, path"
    [[a, edge, b, path]] = store.query(query, {"name": name})[1]
    assert (a["labels"], a["properties"]["name"]) == (["ReverieLabel", "ReverieRow"], "a")
    assert edge == {"type": "CO_OCCURS", "properties": {"p": 0.5, "images": 1, "entry": 3}}
    assert path == {"nodes": [a, b], "relationships": [edge]}


@pytest.mark.parametrize(
    "query",
    [
        "CREATE (:Forbidden)",
        "profile CREATE (:Forbidden)",
        "CALL { CREATE (:Forbidden) } IN TRANSACTIONS",
        "CREATE INDEX forbidden FOR (n:Forbidden) ON n.x",
        "CALL db.createLabel('Forbidden')",
        "CREATE USER forbidden SET PASSWORD 'long enough'",
        "ALTER USER neo4j SET PASSWORD CHANGE NOT REQUIRED",
        "ALTER CURRENT USER SET PASSWORD FROM $password TO 'long enough'",
        "TERMINATE TRANSACTIONS 'neo4j-transaction-0'",
        "CALL dbms.killConnection('none')",
    ],
)
def test_changes_are_refused(neo4j, store, query):
    with pytest.raises(StoreError, match="Only queries that read"):
        store.query(query, {"password": neo4j.settings.password})
    assert value(store, "MATCH (n:Forbidden) RETURN count(n)") == 0


@pytest.mark.parametrize(
    "query", ["SHOW USERS", "SHOW INDEXES", "CALL dbms.components()", "PROFILE RETURN 1", "RETURN 'CREATE';"]
)
def test_looking_is_allowed(store, query):
    assert store.query(query)[1]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("RETRN 1", r"RETRN.*line 1, column 1"),
        ("", "empty"),
        ("RETURN $absent", "absent"),
        ("UNWIND [1, 0] AS n RETURN 1 / n", "by zero"),
        ("RETURN '\udcff'", "encode"),
    ],
    ids=range(5),
)
def test_mistakes_are_explained(store, query, message):
    with pytest.raises(StoreError, match=message):
        store.query(query)
